"""Serve the console."""

from collections.abc import Callable
from pathlib import Path

from drone_nav.api.landmarks import get_catalogue
from drone_nav.api.policies import resolve_policy
from drone_nav.api.vehicles import resolve_vehicle
from drone_nav.apps.console.server import create_console_app
from drone_nav.apps.web.app import LOOPBACK, run_server
from drone_nav.errors import InputError
from drone_nav.processes import limit_torch_threads
from drone_nav.sim.builtin.renderer import render_overhead
from drone_nav.task.episode_files import load_demo_scene, read_scene
from drone_nav.task.protocols import VehicleFactories


def serve_console(
    port: int,
    scene_path: Path | None,
    policy: str,
    model_directory: Path | None,
    vehicle: str,
    seed: int,
    on_listening: Callable[[str], None],
) -> None:
    """Serve on loopback until interrupted. `on_listening` is called with the page's URL."""
    source = resolve_policy(policy, model_directory, vehicle)
    source.create_policy()  # refuses the oracle before the page is served
    factories = resolve_vehicle(vehicle, catalogue=source.catalogue)
    if not isinstance(factories, VehicleFactories):
        raise InputError(f"vehicle = {vehicle!r}: the console drives simulators only")
    catalogue = get_catalogue(source.catalogue)
    if scene_path:
        scene = read_scene(scene_path, catalogue=catalogue)
    else:
        scene = load_demo_scene(source.world.size_m, catalogue)
    app = create_console_app(source, scene, factories.first, render_overhead, seed)
    with limit_torch_threads():
        run_server(app, LOOPBACK, port, lambda port: on_listening(f"http://{LOOPBACK}:{port}/"))

"""Fly a real drone, with its operator at the terminal."""

from collections.abc import Generator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

from PIL.Image import Image

from drone_nav.evaluation.resumable_run import ResumableRun
from drone_nav.evaluation.setup import EvaluationSetup
from drone_nav.io.output_directory import reserve_run_directory
from drone_nav.real.camera.capture import CameraCapture
from drone_nav.real.config import CageConfig
from drone_nav.real.evaluation import fly_by_layout, select_pending_episodes
from drone_nav.real.mavlink.piloted_vehicle import PilotedVehicle
from drone_nav.real.mavlink.vehicle import MavlinkVehicle
from drone_nav.real.operator import TerminalOperator
from drone_nav.real.safety.flight_limits import FlightLimits
from drone_nav.real.safety.host import ProcessHost
from drone_nav.sim.builtin.renderer import render_overhead
from drone_nav.task.episode import Episode, Task
from drone_nav.task.flight import Flight
from drone_nav.task.scene import Scene
from drone_nav.task.world import World
from drone_nav.viz.overhead import OverheadPlot

LAYOUT_IMAGE_PX = 900


def _draw_layout(scene: Scene) -> Image:
    return OverheadPlot(scene, render_overhead, LAYOUT_IMAGE_PX).draw_flight(scene.start.xy[None])


@contextmanager
def open_cage(
    config: CageConfig,
    world: World,
    output_directory: Path,
    tasks: Sequence[Task] = (),
    piloted: bool = False,
) -> Generator[MavlinkVehicle]:
    """Validate `tasks`, then connect, with a black box in a new `blackbox-N`. This arms nothing.

    Leaving the block lands the drone.
    """
    FlightLimits(config, world).validate_tasks(tasks)
    vehicle_class = PilotedVehicle if piloted else MavlinkVehicle
    with reserve_run_directory(output_directory, "blackbox") as directory:
        host, frames = ProcessHost(config, world, directory), CameraCapture(config.camera)
        operator = TerminalOperator(directory, _draw_layout)
        with closing(vehicle_class(config, world, host, frames, operator, directory)) as vehicle:
            yield vehicle


def fly_in_cage(
    config: CageConfig,
    setup: EvaluationSetup,
    episodes: Sequence[Episode],
    output_directory: Path,
    piloted: bool = False,
) -> Generator[Flight]:
    """Yield the flights of `episodes`. After one with a fault, raise `VehicleFault`."""
    if episodes:
        with open_cage(config, setup.world, output_directory, episodes, piloted) as vehicle:
            yield from fly_by_layout(vehicle, setup.policy, episodes)


def evaluate_in_cage(
    config: CageConfig, setup: EvaluationSetup, run: ResumableRun, output_directory: Path
) -> None:
    """Fly the episodes that `run` has not finished, and add each flight to it as it ends."""
    pending = select_pending_episodes(setup.episodes, run.flights.values())
    with closing(fly_in_cage(config, setup, pending, output_directory)) as flights:
        for flight in flights:
            run.add(flight)

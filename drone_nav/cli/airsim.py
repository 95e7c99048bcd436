"""`drone-nav airsim`."""

from contextlib import nullcontext
from pathlib import Path
from typing import Annotated

import typer

from drone_nav.cli.options import OutputOption
from drone_nav.errors import DroneNavError, InputError

app = typer.Typer(
    description="Set up or check AirSim, or run a mock AirSim server.",
    no_args_is_help=True,
    rich_markup_mode=None,
)

WorldModelOption = Annotated[
    Path | None,
    typer.Option(
        metavar="DIR", description="A model whose camera or height differs from the shipped one's."
    ),
]


@app.command("settings")
def write_instance_settings(
    out: OutputOption,
    instances: Annotated[
        int, typer.Option(metavar="N", ge=1, le=64, description="The number of instances.")
    ] = 1,
    port: Annotated[
        int, typer.Option(metavar="N", ge=1, le=65535, description="The first instance's port.")
    ] = 41451,
    clock_speed: Annotated[
        int, typer.Option(metavar="N", ge=1, le=100, description="A multiple of real time.")
    ] = 1,
    headless: Annotated[
        bool, typer.Option("--headless", description="For a server with no display.")
    ] = False,
    model: WorldModelOption = None,
) -> None:
    """Write a settings file for each instance, bound to loopback."""
    from drone_nav.api.vehicles import load_world_config
    from drone_nav.sim.airsim.settings import write_settings

    ports = range(port, port + instances)
    paths = write_settings(out, load_world_config(model), ports, clock_speed, headless)
    flags = "-RenderOffScreen -nosound" if headless else "-windowed"
    print("Start each instance with its file (Blocks.exe on Windows):")
    print(*(f'  ./Blocks.sh {flags} -settings="{path.resolve()}"' for path in paths), sep="\n")
    print("Then use: --vehicle airsim://" + ",".join(f"127.0.0.1:{port}" for port in ports))


@app.command("check")
def check_instances(
    vehicle: Annotated[
        str, typer.Option(metavar="NAME", description="An airsim:// URL or a vehicle file.")
    ] = "airsim://127.0.0.1:41451",
    out: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR",
            description="The directory for the frames.  [default: a new runs/check-N]",
        ),
    ] = None,
    model: WorldModelOption = None,
) -> None:
    """Check a running AirSim's settings and rendering, and save an annotated frame."""
    from drone_nav.api.vehicles import load_airsim_config, load_world_config
    from drone_nav.io.content_hash import compute_content_hash
    from drone_nav.io.output_directory import lock_output_directory, reserve_run_directory
    from drone_nav.sim.airsim.check import check_instance
    from drone_nav.task.checks import format_check_results
    from drone_nav.task.episode_files import DEMO_SCENE, read_scene

    config, world = load_airsim_config(vehicle), load_world_config(model)
    scene, failure_count = read_scene(DEMO_SCENE), 0
    names = [f"frame-{number}.png" for number in range(1, len(config.instances) + 1)]
    with (
        nullcontext(out) if out else reserve_run_directory(Path("runs"), "check") as directory,
        lock_output_directory(directory, names, compute_content_hash(config, world)),
    ):
        for address, name in zip(config.instances, names, strict=True):
            results = check_instance(config, address, world, scene, directory / name)
            print(address, format_check_results(results), sep="\n")
            failure_count += sum(not result.passed for result in results)
    if failure_count:
        raise DroneNavError(
            f"{failure_count} of the checks failed; `drone-nav airsim settings` writes valid "
            "server, camera and clock settings"
        )


@app.command("serve")
def serve_mock(
    port: Annotated[
        int | None,
        typer.Option(
            metavar="N",
            ge=0,
            le=65535,
            description="0 selects a free port.  [default: the settings' port, or 41451]",
        ),
    ] = None,
    dialect: Annotated[
        str, typer.Option(metavar="NAME", description="airsim, colosseum or cosys.")
    ] = "airsim",
    settings: Annotated[
        Path | None, typer.Option(metavar="FILE", description="AirSim's settings, as JSON.")
    ] = None,
    fault: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", description="A fault to inject. May be repeated."),
    ] = None,
) -> None:
    """Run the mock AirSim server: the built-in simulator over AirSim's RPC, on loopback."""
    from drone_nav.api.landmarks import get_catalogue
    from drone_nav.sim.airsim.mock.faults import FaultInjector
    from drone_nav.sim.airsim.mock.server import HOST, MockServer
    from drone_nav.sim.airsim.mock.simulation import MockSimulation
    from drone_nav.sim.airsim.settings import create_settings, read_settings
    from drone_nav.sim.airsim.wire import DIALECTS
    from drone_nav.task.world import World

    if dialect not in DIALECTS:
        raise InputError(f"dialect = {dialect!r}: not one of {', '.join(DIALECTS)}")
    server_settings = read_settings(settings) if settings else create_settings(World())
    simulation = MockSimulation(
        server_settings.model_copy(update={"local_host_ip": HOST}),
        DIALECTS[dialect],
        FaultInjector(fault or ()),
        get_catalogue(),
    )
    MockServer(simulation).run(
        server_settings.api_server_port if port is None else port,
        lambda port: print(f"Serving; use --vehicle airsim://{HOST}:{port}", flush=True),
    )

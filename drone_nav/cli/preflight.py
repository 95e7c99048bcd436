"""`drone-nav preflight`."""

from contextlib import nullcontext
from pathlib import Path
from typing import Annotated

import typer

from drone_nav.cli.options import ModelOption
from drone_nav.errors import DroneNavError


def preflight(
    vehicle: Annotated[Path, typer.Option(metavar="FILE", description="The cage file.")],
    model: ModelOption = None,
    out: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR",
            description="The directory for its black box.  [default: a new runs/preflight-N]",
        ),
    ] = None,
) -> None:
    """Check a real drone and its cage, and name each fix. Arms nothing."""
    from drone_nav.api.real_flight import open_cage
    from drone_nav.api.vehicles import load_world_config
    from drone_nav.io.output_directory import reserve_run_directory
    from drone_nav.real.config import read_cage
    from drone_nav.task.checks import format_check_results

    config, world = read_cage(vehicle), load_world_config(model)
    with (
        nullcontext(out) if out else reserve_run_directory(Path("runs"), "preflight") as directory,
        open_cage(config, world, directory) as drone,
    ):
        results = drone.run_preflight()
    print(format_check_results(results))
    if failure_count := sum(not result.passed for result in results):
        raise DroneNavError(f"preflight failed {failure_count} of {len(results)} checks")

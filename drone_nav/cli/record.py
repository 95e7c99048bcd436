"""`drone-nav record`."""

from pathlib import Path
from typing import Annotated

import typer

from drone_nav.cli.options import EpisodesArgument, OutputOption, SeedOption, VehicleOption
from drone_nav.errors import DroneNavError


def record(
    episodes: EpisodesArgument,
    out: OutputOption,
    vehicle: VehicleOption = "builtin",
    pilot: Annotated[
        bool, typer.Option("--pilot", description="A person flies the real drone.")
    ] = False,
    seed: SeedOption = 0,
    model: Annotated[
        Path | None, typer.Option(metavar="DIR", description="Use this model's height and camera.")
    ] = None,
) -> None:
    """Record demonstrations for training, flown by the oracle or a pilot."""
    from drone_nav.api.record import record_demonstrations

    counts = record_demonstrations(episodes, out, vehicle, pilot, seed, model)
    if counts.failed and not counts.recorded:
        raise DroneNavError(f"nothing was recorded: {counts.failed} flights failed")
    print(f"Recorded {counts.recorded} new flights.")
    notes = (
        (counts.changed, "had a changed episode or options; the earlier recordings are kept"),
        (counts.failed, "failed, and the same command tries them again"),
        (counts.skipped, "were recorded already"),
        (counts.unverified, "of those do not state their vehicle or seed, which may differ"),
    )
    for count, note in notes:
        if count:
            print(f"  {count} {note}")
    print(f"Train on them with: drone-nav adapt {out} --out DIR")

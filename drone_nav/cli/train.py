"""`drone-nav train`."""

from pathlib import Path
from typing import Annotated

import typer

import drone_nav
from drone_nav.cli.options import VEHICLE_HELP
from drone_nav.team import Team


def train(
    out: Annotated[
        Path,
        typer.Option(
            metavar="DIR", description="The run's directory. An unfinished run there is resumed."
        ),
    ],
    arguments: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[CONFIG] [KEY=VALUE]...",
            description="A preset (default, corpus, teach, finetune, paper, bc) or a YAML file; "
            "then settings, as in minutes=5.",
        ),
    ] = None,
    vehicle: Annotated[str | None, typer.Option(metavar="NAME", description=VEHICLE_HELP)] = None,
) -> None:
    """Train a model by SuReAL."""
    overrides, config = list(arguments or ()), None
    if overrides and ("=" not in overrides[0] or Path(overrides[0]).is_file()):
        config = overrides.pop(0)
    team = Team.of_torchrun()
    model = drone_nav.train(config, overrides, out=out, vehicle=vehicle, team=team)
    if team.rank == 0:
        print(f"Trained. Use it with: --model {model}")

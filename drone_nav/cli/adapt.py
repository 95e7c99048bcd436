"""`drone-nav adapt`."""

from pathlib import Path
from typing import Annotated

import typer

import drone_nav
from drone_nav.cli.options import ModelOption
from drone_nav.team import Team


def adapt(
    recordings: Annotated[Path, typer.Argument(description="A directory from `drone-nav record`.")],
    out: Annotated[
        Path,
        typer.Option(
            metavar="DIR", description="The run's directory. An unfinished run there is resumed."
        ),
    ],
    overrides: Annotated[
        list[str] | None, typer.Argument(metavar="[KEY=VALUE]...", description="As in train.")
    ] = None,
    model: ModelOption = None,
) -> None:
    """Adapt a model to your cage, from demonstrations recorded there."""
    team = Team.of_torchrun()
    adapted = drone_nav.adapt(recordings, overrides or (), out=out, model=model, team=team)
    if team.rank == 0:
        print(f"Adapted. Use it with: --model {adapted}")

"""`drone-nav evaluate`."""

from typing import Annotated

import typer

import drone_nav
from drone_nav.cli.options import (
    EpisodesArgument,
    ModelOption,
    OutputOption,
    PolicyOption,
    SeedOption,
    VehicleOption,
    print_scores,
)
from drone_nav.processes import retain_freed_memory
from drone_nav.team import Team


def evaluate(
    episodes: EpisodesArgument,
    out: OutputOption,
    model: ModelOption = None,
    policy: PolicyOption = "learned",
    vehicle: VehicleOption = "builtin",
    seed: SeedOption = 0,
    blind: Annotated[bool, typer.Option("--blind", description="Make every frame black.")] = False,
    scoring: Annotated[
        str, typer.Option(metavar="NAME", description="standard, or lani for the paper's rule.")
    ] = "standard",
    limit: Annotated[
        int | None, typer.Option(metavar="N", description="Fly only the first N that match.")
    ] = None,
    tags: Annotated[
        list[str] | None,
        typer.Option("--tag", metavar="TAG", description="Fly only this tag. Repeatable."),
    ] = None,
    ids: Annotated[
        list[str] | None,
        typer.Option("--id", metavar="ID", description="Fly only this episode. Repeatable."),
    ] = None,
) -> None:
    """Fly every episode, and write the flights, their scores, a summary and a report.

    The same command resumes an unfinished run.
    """
    retain_freed_memory()
    team = Team.of_torchrun()
    evaluation = drone_nav.evaluate(
        episodes,
        policy=policy,
        model=model,
        vehicle=vehicle,
        out=out,
        seed=seed,
        blind=blind,
        scoring=scoring,
        limit=limit,
        tags=tags or (),
        ids=ids or (),
        team=team,
    )
    if team.rank == 0:
        print_scores(evaluation, out)

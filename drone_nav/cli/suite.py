"""`drone-nav suite`."""

from itertools import groupby
from typing import Annotated

import typer

import drone_nav
from drone_nav.cli.options import ModelOption, OutputOption, PolicyOption


def suite(
    out: OutputOption,
    model: ModelOption = None,
    policy: PolicyOption = "learned",
    count: Annotated[
        int, typer.Option(metavar="N", ge=1, le=100_000, description="Episodes in each set.")
    ] = 200,
    goals: Annotated[int, typer.Option(metavar="K", description="Landmarks in each search.")] = 3,
    seed: Annotated[
        int, typer.Option(metavar="N", description="Another seed gives other episodes.")
    ] = 0,
) -> None:
    """Test generalisation, refusal and ordered search, and the parser on held-out instructions."""
    metrics = drone_nav.suite(
        policy=policy, model=model, out=out, count=count, goals=goals, seed=seed
    )
    for columns, rows in groupby(metrics.items(), lambda row: [*row[1]]):
        print(" " * 18, *(f"{column:>9}" for column in columns))
        for name, values in rows:
            print(
                f"{name:18}",
                *(f"{value.mean:{max(len(key), 9)}.3f}" for key, value in values.items()),
            )
        print()
    print(f"Intervals, flights and reports: {out}")

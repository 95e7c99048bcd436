"""`drone-nav table`."""

from pathlib import Path
from typing import Annotated

import typer

from drone_nav.errors import InputError


def table(
    out: Annotated[
        Path, typer.Option(metavar="DIR", description="An unfinished table there is resumed.")
    ],
    rows: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[ROW]...",
            description="A built-in row, or NAME=SOURCE: your model's directory, training "
            "config or package.module:Class.  [default: all built-in rows]",
        ),
    ] = None,
    minutes: Annotated[
        float,
        typer.Option(
            metavar="M", ge=0.01, description="Training time for each of the default model's rows."
        ),
    ] = 10,
    published_minutes: Annotated[
        float,
        typer.Option(
            metavar="M", ge=0.01, description="Training time for each of the paper's rows."
        ),
    ] = 45,
    episodes: Annotated[
        int,
        typer.Option(
            metavar="N", ge=1, le=50_000, description="Episodes that every row trains on."
        ),
    ] = 23_000,
    test: Annotated[
        int,
        typer.Option(metavar="N", ge=1, le=50_000, description="Episodes flown in each domain."),
    ] = 200,
    seed: Annotated[
        int, typer.Option(metavar="N", ge=0, description="Seeds the episodes and the weights.")
    ] = 0,
) -> None:
    """Train and compare the paper's systems, the default model and its ablations."""
    from drone_nav.api import table

    own_rows = [row.partition("=")[::2] for row in rows or () if "=" in row]
    if len(dict(own_rows)) < len(own_rows):
        raise InputError(f"rows = {rows}: two have the same name")
    path = table.table(
        out,
        rows=[row for row in rows if "=" not in row] if rows else table.ROWS,
        own_rows=dict(own_rows),
        minutes=minutes,
        published_minutes=published_minutes,
        episodes=episodes,
        test=test,
        seed=seed,
    )
    print(path.read_text(encoding="utf-8"), f"Written to {path}", sep="")

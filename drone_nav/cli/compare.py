"""`drone-nav compare`."""

from pathlib import Path
from typing import Annotated

import typer

import drone_nav
from drone_nav.errors import InputError


def compare(
    runs: Annotated[
        list[Path],
        typer.Argument(
            metavar="RUN RUN...", description="Output directories. The first is the baseline."
        ),
    ],
    as_json: Annotated[bool, typer.Option("--json", description="JSON, not Markdown.")] = False,
    as_latex: Annotated[bool, typer.Option("--latex", description="LaTeX, not Markdown.")] = False,
    metrics: Annotated[
        list[str] | None,
        typer.Option(
            "--metric",
            metavar="NAME",
            description="Repeatable.  [default: success, followed, stop_distance, emd]",
        ),
    ] = None,
    scoring: Annotated[
        str | None,
        typer.Option(metavar="NAME", description="standard or lani.  [default: the runs' own]"),
    ] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", description="Write a new file instead.")
    ] = None,
) -> None:
    """Print paired differences between runs on the same episodes, and the episodes that changed."""
    from drone_nav.io.atomic import write_lines
    from drone_nav.io.output_directory import check_new_file

    if as_json and as_latex:
        raise InputError("give --json or --latex, not both")
    if out:
        check_new_file(out)
    result = drone_nav.compare(runs, metrics=metrics or (), scoring=scoring)
    text = result.to_json() if as_json else result.to_latex() if as_latex else result.to_markdown()
    if out:
        write_lines(out, [text])
    print(f"Written to {out}" if out else text)

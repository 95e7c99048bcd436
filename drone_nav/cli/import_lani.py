"""`drone-nav import`."""

from pathlib import Path
from typing import Annotated

import typer

from drone_nav.cli.options import OutputOption

app = typer.Typer(
    description="Convert a corpus to episodes.", no_args_is_help=True, rich_markup_mode=None
)


@app.command()
def lani(
    workspace: Annotated[Path, typer.Argument(description="The directory of the authors' data.")],
    out: OutputOption,
    examples: Annotated[
        str,
        typer.Option(metavar="KIND,...", description="Any of 1-segment, 2-segment and paragraph."),
    ] = "1-segment,2-segment",
    release: Annotated[
        str | None,
        typer.Option(
            metavar="NAME", description="Such as 6000.  [default: the highest number there]"
        ),
    ] = None,
    resources: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR", description="Where configs/ and paths/ are, if not in the workspace."
        ),
    ] = None,
    small: Annotated[
        bool,
        typer.Option("--small", description="Keep only the published small dev and test sets."),
    ] = False,
    keep_invalid: Annotated[
        bool,
        typer.Option("--keep-invalid", description="Keep records marked invalid, as drif does."),
    ] = False,
) -> None:
    """Write the train, dev and test splits of the LANI corpus, and list what was skipped."""
    from drone_nav.api.import_lani import NOTES_FILE, import_lani

    result = import_lani(
        workspace,
        out=out,
        examples=[kind.strip() for kind in examples.split(",")],
        release=release,
        resources=resources,
        small=small,
        keep_invalid=keep_invalid,
    )
    paths = ", ".join(f"{count} {source}" for source, count in result.paths.items())
    print(f"Release {result.release}. Paths: {paths}.")
    for path, count in result.episodes.items():
        print(f"{count:8} episodes in {path}")
    for reason, count in result.notes.most_common():
        print(f"{count:8} x {reason}\n{'':11}such as {result.first_notes[reason]}")
    print(f"Each case is listed in {out / NOTES_FILE}" if result.notes else "Nothing was skipped.")

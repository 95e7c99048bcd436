"""`drone-nav replay`."""

from pathlib import Path
from typing import Annotated

import typer

import drone_nav
from drone_nav.cli.options import PortOption


def replay(
    run: Annotated[Path, typer.Argument(description="The output directory of evaluate or fly.")],
    flight_id: Annotated[
        str | None, typer.Argument(metavar="[ID]", description="Optional if it has one flight.")
    ] = None,
    mp4: Annotated[
        Path | None, typer.Option(metavar="FILE", description="Write a video instead.")
    ] = None,
    rerun: Annotated[
        Path | None, typer.Option(metavar="FILE", description="Write a Rerun recording instead.")
    ] = None,
    model: Annotated[
        Path | None, typer.Option(metavar="DIR", description="The run's model, if it has moved.")
    ] = None,
    port: PortOption = 0,
) -> None:
    """Show a stored flight in the browser, with its camera, maps and plan."""
    from drone_nav.api.replay import serve_replay

    result = drone_nav.replay(run, flight_id, model=model, mp4=mp4, rerun=rerun)
    if result.note:
        print(result.note)
    for path in filter(None, (mp4, rerun)):
        print(f"Written to {path}")
    if not (mp4 or rerun):
        serve_replay(result, port, lambda url: print(f"Open {url}", flush=True))

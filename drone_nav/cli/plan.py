"""`drone-nav plan`."""

import json
from pathlib import Path
from typing import Annotated

import typer

import drone_nav
from drone_nav.cli.options import ModelOption


def plan(
    text: Annotated[str, typer.Argument(metavar="TEXT", description="An instruction in quotes.")],
    as_json: Annotated[
        bool, typer.Option("--json", description="Print JSON, which `fly --plan` reads.")
    ] = False,
    scene: Annotated[
        Path | None,
        typer.Option(metavar="FILE", description="Also check the plan against this scene's arena."),
    ] = None,
    model: ModelOption = None,
) -> None:
    """Print the steps that an instruction means, or refuse it. Nothing flies."""
    result = drone_nav.plan(text, scene, model=model)
    print(json.dumps(result.to_dict(), indent=2) if as_json else result)

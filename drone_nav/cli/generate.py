"""`drone-nav generate`."""

from pathlib import Path
from typing import Annotated

import typer

from drone_nav.cli.options import OutputOption

CountOption = Annotated[
    int, typer.Option(metavar="N", ge=0, le=1_000_000, description="Episodes in this split.")
]


def generate(
    out: OutputOption,
    train: CountOption = 5000,
    dev: CountOption = 1000,
    test: CountOption = 1000,
    seed: Annotated[
        int, typer.Option(metavar="N", description="Another seed gives other episodes.")
    ] = 0,
    cage: Annotated[
        bool, typer.Option("--cage", description="Use only the cage's 15 landmarks.")
    ] = False,
    commands: Annotated[
        float,
        typer.Option(
            metavar="FRACTION",
            ge=0,
            le=1,
            description="Episodes with a step beyond route legs, such as a climb or a wait.",
        ),
    ] = 0.25,
    model: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR", description="Use this model's arena size and custom landmarks."
        ),
    ] = None,
) -> None:
    """Write the train, dev and test splits, which share no layout.

    With custom landmarks, each episode's first step refers to one of them.
    """
    from drone_nav.api.generate import write_splits
    from drone_nav.api.vehicles import load_catalogue, load_world_config

    world, catalogue = load_world_config(model), load_catalogue(model)
    paths = write_splits(
        out, {"train": train, "dev": dev, "test": test}, seed, world, cage, commands, catalogue
    )
    print("Wrote", *paths)

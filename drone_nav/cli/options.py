"""Options and output that several commands share."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from drone_nav.evaluation.results import Evaluation

VEHICLE_HELP = (
    "builtin, builtin:airsim (AirSim's slow dynamics), builtin:varied (randomised), "
    "mujoco (the MuJoCo simulator), airsim://HOST:PORT or a YAML file."
)

ModelOption = Annotated[
    Path | None,
    typer.Option(metavar="DIR", description="A trained model.  [default: the shipped one]"),
]
PolicyOption = Annotated[
    str,
    typer.Option(
        metavar="NAME",
        description="learned, average, stop, oracle (evaluate only), or package.module:Class.",
    ),
]
EpisodesArgument = Annotated[Path, typer.Argument(description="A JSON Lines file of episodes.")]
VehicleOption = Annotated[str, typer.Option(metavar="NAME", description=VEHICLE_HELP)]
SeedOption = Annotated[
    int, typer.Option(metavar="N", description="Seeds each flight's dynamics and lighting.")
]
PortOption = Annotated[
    int, typer.Option(metavar="N", ge=0, le=65535, description="0 selects any free port.")
]
OutputOption = Annotated[Path, typer.Option(metavar="DIR", description="The output directory.")]


def print_scores(evaluation: Evaluation, output_directory: Path) -> None:
    """Print the mean of each metric for each tag, and the path of the report."""
    from drone_nav.evaluation.report import REPORT_FILE

    width = max(map(len, evaluation.tags))
    print(" " * width, "episodes", *(f"{name:>6}" for name in evaluation.tags["all"].metrics))
    for tag, summary in evaluation.tags.items():
        means = (f"{value.mean:{max(len(name), 6)}.3f}" for name, value in summary.metrics.items())
        print(f"{tag:{width}} {summary.episodes:8}", *means)
    print(f"Report: {output_directory / REPORT_FILE}")

"""`drone-nav benchmark`."""

from pathlib import Path
from typing import Annotated

import typer


def benchmark(
    names: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[NAME]...",
            description="decision, start-up, evaluate, training, rendering, data, rehearse or "
            "study.  [default: all]",
        ),
    ] = None,
    size: Annotated[
        int,
        typer.Option(metavar="N", ge=10, le=20_000, description="Episodes in the large inputs."),
    ] = 1000,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", description="The directory for benchmark.json.")
    ] = None,
) -> None:
    """Time each feature on one core, against its baseline."""
    from drone_nav.evaluation.benchmarks.runner import run_benchmarks

    printed = set()
    for measurement in run_benchmarks(names or (), size, out):
        for row in (measurement.baseline, measurement):
            if row and row not in printed:
                printed.add(row)
                ratio = f"{row.ratio:6.2f} x its baseline" if row.baseline else ""
                print(f"{row.label:48} {row.value:9.2f} {row.unit:8} {ratio}".rstrip(), flush=True)

"""Runs the selected benchmarks."""

import json
import logging
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path

from drone_nav.errors import InputError, MissingPackage
from drone_nav.evaluation.benchmarks import commands, inference, rendering, training
from drone_nav.evaluation.benchmarks.timing import Measurement, pin_to_one_core
from drone_nav.io.atomic import write_lines
from drone_nav.io.content_hash import compute_content_hash
from drone_nav.io.output_directory import lock_output_directory
from drone_nav.processes import limit_torch_threads

BENCHMARK_FILE = "benchmark.json"
BENCHMARKS: dict[str, Callable[[Path, int], Iterator[Measurement]]] = {
    "decision": inference.measure_decisions,
    "start-up": commands.measure_startup,
    "evaluate": commands.measure_evaluation,
    "training": training.measure_training,
    "rendering": rendering.measure_rendering,
    "data": commands.measure_data_commands,
    "rehearse": commands.measure_rehearsal,
    "study": commands.measure_study_commands,
}
"""Each takes a temporary directory, and the number of episodes in a large input."""

log = logging.getLogger(__name__)


def run_benchmarks(
    names: Sequence[str], size: int, output_directory: Path | None
) -> Iterator[Measurement]:
    """Yield the measurements of `names`, or of every benchmark, and save each as it is made."""
    if unknown := [name for name in names if name not in BENCHMARKS]:
        raise InputError(f"benchmark {unknown[0]!r}: not one of {', '.join(BENCHMARKS)}")
    rows = []
    with ExitStack() as stack, pin_to_one_core(), limit_torch_threads():
        if output_directory:
            content_hash = compute_content_hash(names, size)
            stack.enter_context(
                lock_output_directory(output_directory, [BENCHMARK_FILE], content_hash)
            )
        temporary_directory = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        for name in dict.fromkeys(names or BENCHMARKS):
            try:
                for measurement in BENCHMARKS[name](temporary_directory, size):
                    rows.append(measurement.to_dict())
                    if output_directory:
                        text = json.dumps({"format": 1, "size": size, "rows": rows})
                        write_lines(output_directory / BENCHMARK_FILE, [text])
                    yield measurement
            except MissingPackage as error:
                log.warning("Skipping the rest of `%s`: %s", name, error)

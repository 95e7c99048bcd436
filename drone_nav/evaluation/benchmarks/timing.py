"""Measurements, and the timing of a command on one core."""

import os
import subprocess
import sys
import time
from collections.abc import Generator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import psutil

from drone_nav.errors import DroneNavError

POLL_INTERVAL_S = 0.02


class Measurement(NamedTuple):
    label: str
    value: float
    unit: str
    baseline: Measurement | None = None

    @property
    def ratio(self) -> float | None:
        """The speed-up over `baseline`. Higher is better for a unit that ends in "/s"."""
        if self.baseline is None:
            return None
        quotient = self.value / self.baseline.value
        return quotient if self.unit.endswith("/s") else 1 / quotient

    def to_dict(self) -> dict[str, object]:
        """Return a row of `benchmark.json`."""
        baseline = self.baseline and self.baseline.to_dict()
        row = {"what": self.label, "value": self.value, "unit": self.unit}
        return {**row, "baseline": baseline, "ratio": self.ratio}


class ProcessCost(NamedTuple):
    duration_s: float
    peak_memory_mb: float


@contextmanager
def pin_to_one_core() -> Generator[None]:
    """Pin this thread and its children to one core. It has no effect on macOS."""
    process = psutil.Process()
    if not hasattr(process, "cpu_affinity"):
        yield
        return
    cores = process.cpu_affinity()
    process.cpu_affinity(cores[-1:])
    try:
        yield
    finally:
        process.cpu_affinity(cores)


def time_command(directory: Path, *arguments: object) -> ProcessCost:
    """Run `drone-nav` with `arguments` in `directory`, with one OpenMP thread."""
    command = [sys.executable, "-m", "drone_nav", *map(str, arguments)]
    environment, log_path = os.environ | {"OMP_NUM_THREADS": "1"}, directory / "output.txt"
    start_s, peak_bytes = time.perf_counter(), 0
    with log_path.open("w") as log:
        process = psutil.Popen(command, cwd=directory, env=environment, stdout=log, stderr=log)
        try:
            while process.poll() is None:
                with suppress(psutil.Error, subprocess.TimeoutExpired):
                    peak_bytes = max(peak_bytes, process.memory_info().rss)
                    process.wait(POLL_INTERVAL_S)
        except BaseException:
            process.kill()
            raise
    if process.returncode:
        output = log_path.read_text(errors="replace").strip()
        raise DroneNavError(f"`{arguments[0]}` failed: {output}")
    return ProcessCost(time.perf_counter() - start_s, peak_bytes / 1e6)

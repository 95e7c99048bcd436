"""Settings and readers that the training tests share."""

import os
from pathlib import Path

import pytest
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from drone_nav.io.array_files import read_arrays
from drone_nav.training.checkpoint import CHECKPOINT_FILE, CheckpointMetadata

EXAMPLES = Path(__file__).parents[2] / "examples"
FIXTURES = Path(__file__).parents[1] / "fixtures"
SMALL = [
    "supervised.batch=2",
    "supervised.frames=2",
    "supervised.replay=4",
    "supervised.texts=2",
    "control.flights=2",
    "control.epochs=1",
    "control.warm_start=0",
]
TWO_STEPS = [*SMALL, "deterministic=true", "steps=2", "steps_per_iteration=2"]

posix_only = pytest.mark.skipif(os.name != "posix", reason="sends POSIX signals")


def read_step_counts(directory):
    """Return the step counts of Stage 1 and Stage 2 at the last checkpoint."""
    path = directory / CHECKPOINT_FILE
    state = read_arrays(path, CheckpointMetadata)[0] if path.exists() else {}
    return [int(state.get(f"{name}:counts", [0])[0]) for name in ("stage1", "controller")]


def read_latest_scalar(directory, tag):
    """Return the last logged value of `tag`, or None."""
    if not (directory / "logs").exists():
        return None
    logs = EventAccumulator(str(directory / "logs")).Reload()
    return logs.Scalars(tag)[-1].value if tag in logs.Tags()["scalars"] else None

"""The file `replay.json`: what a run's flights were simulated with."""

from pathlib import Path
from typing import Literal

from drone_nav.io.array_files import parse_versioned
from drone_nav.io.atomic import write_lines
from drone_nav.io.text_files import read_text
from drone_nav.io.validation import Settings
from drone_nav.task.world import World

REPLAY_FILE = "replay.json"


class ReplaySettings(Settings):
    format: Literal[1] = 1
    vehicle: str = ""
    """The value of `--vehicle`, or "" for a rehearsal."""
    seed: int = 0
    blind: bool = False
    world: World = World()
    model: str | None = None
    """The model's absolute directory, unless it was the shipped one or was passed in memory."""
    model_hash: str | None = None
    """None if the policy has no model."""
    is_sequence: bool = False
    """Whether each flight began with the maps of the previous one."""


def write_replay_settings(directory: Path, settings: ReplaySettings) -> None:
    write_lines(directory / REPLAY_FILE, [settings.model_dump_json()])


def read_replay_settings(directory: Path) -> ReplaySettings | None:
    """Return None for a run from a release up to 0.3.1, which has no such file."""
    path = directory / REPLAY_FILE
    return parse_versioned(read_text(path, 1), path, ReplaySettings) if path.exists() else None

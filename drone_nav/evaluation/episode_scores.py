"""The file `scores.csv`: each episode's scores and likely cause of failure."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from drone_nav.evaluation.causes import Cause, infer_cause
from drone_nav.evaluation.metrics import Score
from drone_nav.io.atomic import write_atomically
from drone_nav.io.spreadsheet import format_csv
from drone_nav.task.episode import Episode
from drone_nav.task.flight import Flight

SCORES_FILE = "scores.csv"
HEADER = ("id", *Score._fields, "stopped", "duration_s", "cause", "evidence", "tags", "instruction")


class EpisodeResult(NamedTuple):
    episode: Episode
    flight: Flight
    score: Score
    cause: Cause | None


def create_episode_result(
    episode: Episode, flight: Flight, score: Score, fov_deg: float
) -> EpisodeResult:
    return EpisodeResult(episode, flight, score, infer_cause(episode, flight, score, fov_deg))


def _create_row(result: EpisodeResult) -> tuple[object, ...]:
    episode, flight, score, cause = result
    values = (*score, flight.stopped, flight.duration_s)
    numbers = (int(value) if isinstance(value, bool) else round(value, 6) for value in values)
    return episode.id, *numbers, *(cause or ("", "")), ";".join(episode.tags), episode.instruction


def write_episode_scores(directory: Path, results: Iterable[EpisodeResult]) -> None:
    with write_atomically(directory / SCORES_FILE) as path:
        path.write_text(format_csv(HEADER, map(_create_row, results)), "utf-8", newline="")

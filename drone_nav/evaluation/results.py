"""The scores of a finished run, and its result files."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from drone_nav.assets.stored_catalogue import LANDMARKS_FILE, write_custom_classes
from drone_nav.evaluation.episode_scores import (
    SCORES_FILE,
    create_episode_result,
    write_episode_scores,
)
from drone_nav.evaluation.metrics import Score, ScoringFunction, score_flight
from drone_nav.evaluation.replay_settings import REPLAY_FILE, ReplaySettings, write_replay_settings
from drone_nav.evaluation.report import (
    REPORT_FILE,
    SUMMARY_FILE,
    format_notebook_view,
    write_report,
    write_summary,
)
from drone_nav.evaluation.summary import TagSummary, summarise_scores
from drone_nav.io.output_directory import UNFINISHED_FILE
from drone_nav.task.episode import Episode, Task
from drone_nav.task.episode_files import TASKS_FILE, write_episodes
from drone_nav.task.flight import FLIGHTS_FILE, Flight, read_flights, write_flights
from drone_nav.task.scene import collect_custom_classes
from drone_nav.viz.overhead import ArenaRenderer

FLIGHT_FILES = (FLIGHTS_FILE, TASKS_FILE, LANDMARKS_FILE, REPLAY_FILE)
RESULT_FILES = (*FLIGHT_FILES, SUMMARY_FILE, SCORES_FILE, REPORT_FILE)


class Evaluation(NamedTuple):
    flights: list[Flight]
    """In the order of the episodes, as is `scores`."""
    scores: list[Score]
    tags: dict[str, TagSummary]
    """For example `tags["all"].metrics["success"].mean`."""

    def __repr__(self) -> str:
        metrics = self.tags["all"].metrics
        means = (f"{name} {metrics[name].mean:.3f}" for name in ("success", "followed", "emd"))
        return f"<Evaluation of {len(self.flights)} flights: {', '.join(means)}>"

    def _repr_html_(self) -> str:
        return format_notebook_view(self.tags, self.flights, self.scores)


def score_flights(
    episodes: Sequence[Episode],
    flights_by_id: Mapping[str, Flight],
    score: ScoringFunction = score_flight,
) -> Evaluation:
    flights, scores, tags = [], [], []
    for episode in episodes:
        flights.append(flights_by_id[episode.id])
        scores.append(score(episode, flights[-1]))
        tags.append(episode.tags)
    return Evaluation(flights, scores, summarise_scores(tags, scores))


def write_flight_files(
    directory: Path, settings: ReplaySettings, tasks: Sequence[Task], flights: Sequence[Flight]
) -> None:
    """Write `FLIGHT_FILES`: the flights, their tasks, the custom landmarks and `settings`."""
    write_flights(directory / FLIGHTS_FILE, flights)
    write_episodes(directory / TASKS_FILE, tasks)
    write_custom_classes(directory, collect_custom_classes(tasks))
    write_replay_settings(directory, settings)


def write_results(
    directory: Path,
    metadata: Mapping[str, object],
    settings: ReplaySettings,
    episodes: Sequence[Episode],
    evaluation: Evaluation,
    render_arena: ArenaRenderer,
) -> None:
    """Write `RESULT_FILES`."""
    flights, scores, tags = evaluation
    fov_deg = settings.world.camera.fov_deg
    results = [
        create_episode_result(episode, flight, score, fov_deg)
        for episode, flight, score in zip(episodes, flights, scores, strict=True)
    ]
    write_flight_files(directory, settings, episodes, flights)
    write_summary(directory, metadata, tags)
    write_episode_scores(directory, results)
    write_report(directory, metadata, tags, results, fov_deg, render_arena)


def load_evaluation(directory: Path, episodes: Sequence[Episode]) -> Evaluation | None:
    """Score the finished run of `episodes` in `directory`. Return None if there is none."""
    if (directory / UNFINISHED_FILE).exists() or not (directory / REPORT_FILE).exists():
        return None
    flights = read_flights(directory / FLIGHTS_FILE)
    return score_flights(episodes, {flight.id: flight for flight in flights})

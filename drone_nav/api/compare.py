"""Compare stored runs on the same episodes."""

from collections.abc import Sequence
from pathlib import Path

from drone_nav.api.landmarks import get_catalogue
from drone_nav.errors import InputError
from drone_nav.evaluation.episode_scores import create_episode_result
from drone_nav.evaluation.metrics import Score, get_scoring_function
from drone_nav.evaluation.replay_settings import ReplaySettings, read_replay_settings
from drone_nav.evaluation.run_comparison import RunComparison, ScoredRun, compare_runs
from drone_nav.evaluation.stored_run import read_run, read_summary
from drone_nav.task.episode import Episode

DEFAULT_METRICS = ("success", "followed", "stop_distance", "emd")
EARLIER_DEFAULT_MAX_STEPS = 60
"""Releases up to 0.3.1 stored this `max_steps` for an episode that stated none."""


def _score_run(directory: Path, scoring: str, default_max_steps: int | None) -> ScoredRun:
    """An episode with `default_max_steps` is treated as one that states no limit."""
    score, results = get_scoring_function(scoring), {}
    fov_deg = (read_replay_settings(directory) or ReplaySettings()).world.camera.fov_deg
    for task, flight in read_run(directory, get_catalogue()).values():
        if not isinstance(task, Episode):
            raise InputError(f"{directory}: it has no summary.json; expected a run of `evaluate`")
        is_default = task.max_steps == default_max_steps
        episode = task.model_copy(update={"max_steps": None}) if is_default else task
        results[task.id] = create_episode_result(episode, flight, score(task, flight), fov_deg)
    return ScoredRun(directory.as_posix(), results)


def compare(
    runs: Sequence[str | Path], *, metrics: Sequence[str] = (), scoring: str | None = None
) -> RunComparison:
    """Compare each of the output directories `runs` with the first, on `metrics`.

    All are scored again by one rule: `scoring`, or else the one that they share. Raises
    `InputError` if their episodes differ.
    """
    if isinstance(runs, str | Path) or len(runs) < 2:
        raise InputError("runs: expected at least two output directories")
    if unknown := [name for name in metrics if name not in Score._fields]:
        raise InputError(f"metric = {unknown[0]!r}: not one of {', '.join(Score._fields)}")
    directories = [Path(runs[0]), *dict.fromkeys(map(Path, runs[1:]))]
    if scoring is None:
        rules = {str(read_summary(each).get("scoring", "standard")): each for each in directories}
        if len(rules) > 1:
            uses = " and ".join(f"{directory} has {rule!r}" for rule, directory in rules.items())
            raise InputError(f"scoring: {uses}; choose one with --scoring")
        (scoring,) = rules
    has_earlier_run = not all(map(read_replay_settings, directories))
    default_max_steps = EARLIER_DEFAULT_MAX_STEPS if has_earlier_run else None
    scored_runs = [_score_run(directory, scoring, default_max_steps) for directory in directories]
    return compare_runs(scored_runs, list(dict.fromkeys(metrics or DEFAULT_METRICS)), scoring)

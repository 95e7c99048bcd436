"""The ordered search task: visit K named landmarks in order, with no hint of their positions.

The task and its metrics follow Multi-ON (Wani et al., 2020) and EgoMap (Beeching et al., 2020).
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from drone_nav.evaluation.summary import Estimate, estimate_mean
from drone_nav.geometry.frames import compute_xy_norm
from drone_nav.geometry.paths import compute_path_length
from drone_nav.language.lexicon import get_plain_name
from drone_nav.task.episode import Episode, Task
from drone_nav.task.flight import Flight
from drone_nav.task.plan import STANDOFF_M
from drone_nav.task.protocols import Policy, Vehicle
from drone_nav.task.rollout import run_rollouts
from drone_nav.task.world import PERIOD_S, SUCCESS_M

FOUND_RADIUS_M = STANDOFF_M + SUCCESS_M


class SearchScore(NamedTuple):
    success: bool
    progress: float
    """The fraction of the landmarks that were found before the first miss."""
    spl: float
    ppl: float
    """`progress`, times the reference path's length to those landmarks over the length flown."""
    seconds: float
    metres: float


def _list_goal_indices(episode: Episode) -> list[int]:
    return [stage.mentions[0].landmark or 0 for stage in episode.stages]


def _score_search(episode: Episode, flights: Sequence[Flight]) -> SearchScore:
    goals = episode.arena.objects.positions[_list_goal_indices(episode)]
    is_found = [
        flight.stopped and bool(compute_xy_norm(flight.positions[-1] - goal) < FOUND_RADIUS_M)
        for flight, goal in zip(flights, goals, strict=True)
    ]
    found_count = int(np.cumprod(is_found).sum())
    counted_flights = flights[: found_count + 1]
    flown_m = sum(compute_path_length(flight.positions) for flight in counted_flights)
    shortest_m = compute_path_length(episode.points[: (0, *episode.stage_ends)[found_count] + 1])
    progress, success = found_count / len(flights), found_count == len(flights)
    efficiency = shortest_m / max(flown_m, shortest_m, 1e-6)
    seconds = PERIOD_S * sum(len(flight.positions) - 1 for flight in counted_flights)
    return SearchScore(
        success, progress, success * efficiency, progress * efficiency, seconds, flown_m
    )


def _create_search_task(task: Task, goal_index: int) -> Task:
    name = get_plain_name(task.arena.objects.kinds[goal_index], task.arena.catalogue)
    return task.model_copy(update={"instruction": f"find the {name}"})


def run_search(
    policy: Policy, vehicle: Vehicle, episodes: Sequence[Episode], seed: int
) -> list[SearchScore]:
    """Request the landmark of each segment in turn, each from where the previous flight ended.

    `episodes` have equally many segments, and `vehicle` has a slot for each.
    """
    tasks = [Task(**{name: getattr(e, name) for name in Task.model_fields}) for e in episodes]
    rounds = []
    for goal_indices in zip(*map(_list_goal_indices, episodes), strict=True):
        tasks = list(map(_create_search_task, tasks, goal_indices, strict=True))
        rounds.append(flights := list(run_rollouts(policy, vehicle, tasks, seed)))
        tasks = list(map(Flight.create_followup_task, flights, tasks, strict=True))
    return [_score_search(e, flights) for e, *flights in zip(episodes, *rounds, strict=True)]


def summarise_search(scores: Sequence[SearchScore]) -> dict[str, Estimate]:
    columns = zip(SearchScore._fields, zip(*scores, strict=True), strict=True)
    return {name: estimate_mean(np.array(column)) for name, column in columns}


def compute_map_savings(
    kept: Sequence[SearchScore], cleared: Sequence[SearchScore]
) -> dict[str, Estimate]:
    """Return the mean of `cleared` minus `kept`, over the searches that succeed in both."""
    pairs = [(a, b) for a, b in zip(kept, cleared, strict=True) if a.success and b.success]
    return {
        name: estimate_mean(
            np.array([getattr(b, name) - getattr(a, name) for a, b in pairs]), -np.inf
        )
        for name in ("seconds", "metres")
        if pairs
    }

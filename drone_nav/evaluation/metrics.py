"""Metrics of one flight against its episode's reference path, in the horizontal plane."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.optimize import linear_sum_assignment

from drone_nav.errors import InputError
from drone_nav.evaluation.waypoints import meets_waypoints
from drone_nav.geometry.frames import Array, compute_xy_norm
from drone_nav.geometry.jit import compile_kernel
from drone_nav.geometry.paths import compute_path_length, resample_by_count
from drone_nav.task.episode import Episode
from drone_nav.task.flight import Flight
from drone_nav.task.step_limit import MIN_STEP_LIMIT
from drone_nav.task.world import SUCCESS_M

CORRIDOR_M = 0.7
RESAMPLED_POINT_COUNT = 60
"""Both polylines are resampled to this many evenly spaced points before they are compared."""
LANI_STEPS, LANI_SPACING_M, LANI_MAX_POINTS = 50, 0.02, 1000


class Score(NamedTuple):
    """The field names are keys of `summary.json`. Distances are in metres."""

    success: bool
    followed: bool
    left_arena: bool
    stop_distance: float
    emd: float
    frechet: float
    ndtw: float
    spl: float


type ScoringFunction = Callable[[Episode, Flight], Score]


@compile_kernel()
def _compute_frechet_and_dtw(distances: Array) -> tuple[float, float]:
    """Return the discrete Fréchet distance and the DTW cost, from pairwise `distances` (N, M)."""
    shape = distances.shape[0] + 1, distances.shape[1] + 1
    frechet, dtw = np.full(shape, np.inf), np.full(shape, np.inf)
    frechet[0, 0] = dtw[0, 0] = 0
    for i in range(distances.shape[0]):
        for j in range(distances.shape[1]):
            previous = min(frechet[i, j], frechet[i + 1, j], frechet[i, j + 1])
            frechet[i + 1, j + 1] = max(distances[i, j], previous)
            dtw[i + 1, j + 1] = distances[i, j] + min(dtw[i, j], dtw[i + 1, j], dtw[i, j + 1])
    return frechet[-1, -1], dtw[-1, -1]


def _compute_pairwise_distances(path: Array, positions: Array, point_count: int) -> Array:
    """Resample both polylines to `point_count` points, and return their distance matrix."""
    return compute_xy_norm(
        resample_by_count(path, point_count)[:, None] - resample_by_count(positions, point_count)
    )


def _compute_emd(distances: Array) -> float:
    """With equally many points on both sides, optimal transport is an assignment problem."""
    return float(distances[linear_sum_assignment(distances)].mean())


def _compute_path_efficiency(path: Array, positions: Array) -> float:
    reference_m, flown_m = compute_path_length(path), compute_path_length(positions)
    return reference_m / flown_m if flown_m > reference_m else 1.0


def score_flight(episode: Episode, flight: Flight) -> Score:
    path, positions = episode.points, flight.positions
    distances = _compute_pairwise_distances(path, positions, RESAMPLED_POINT_COUNT)
    stop_distance = float(compute_xy_norm(positions[-1] - path[-1]))
    frechet, dtw = _compute_frechet_and_dtw(distances)
    success = flight.stopped and stop_distance < SUCCESS_M
    return Score(
        success=success,
        followed=success and frechet < CORRIDOR_M and meets_waypoints(episode, flight),
        left_arena=bool(((positions < 0) | (positions > episode.arena.extent_m)).any()),
        stop_distance=stop_distance,
        emd=_compute_emd(distances),
        frechet=frechet,
        ndtw=float(np.exp(-dtw / (RESAMPLED_POINT_COUNT * SUCCESS_M))),
        spl=success * _compute_path_efficiency(path, positions),
    )


def score_flight_as_lani(episode: Episode, flight: Flight) -> Score:
    """Apply the paper's rule: 50 steps, no stop required, and EMD between points 0.02 m apart.

    An episode whose `max_steps` is above `MIN_STEP_LIMIT`, such as a paragraph, keeps that limit.
    """
    max_steps = episode.max_steps or 0
    step_limit = LANI_STEPS if max_steps <= MIN_STEP_LIMIT else max_steps
    path, positions = episode.points, flight.positions[: step_limit + 1]
    standard = score_flight(episode, replace(flight, positions=positions))
    success = standard.stop_distance < float(episode.arena.extent_m.max()) / 10
    length_m = max(compute_path_length(path), compute_path_length(positions))
    point_count = min(math.ceil(length_m / LANI_SPACING_M) + 1, LANI_MAX_POINTS)
    return standard._replace(
        success=success,
        followed=success and standard.frechet < CORRIDOR_M and meets_waypoints(episode, flight),
        emd=_compute_emd(_compute_pairwise_distances(path, positions, point_count)),
        spl=success * _compute_path_efficiency(path, positions),
    )


def get_scoring_function(name: str) -> ScoringFunction:
    functions = {"standard": score_flight, "lani": score_flight_as_lani}
    if name not in functions:
        raise InputError(f"scoring = {name!r}: not one of {', '.join(functions)}")
    return functions[name]

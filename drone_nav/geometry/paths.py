"""Polylines, as arrays (n, 2)."""

import math

import numpy as np
from numpy.typing import ArrayLike

from drone_nav.geometry.frames import Array, compute_xy_norm


def compute_arc_lengths(path: Array) -> Array:
    """Return the distance along `path` to each of its points."""
    return np.concatenate([[0.0], np.cumsum(compute_xy_norm(path[1:] - path[:-1]))])


def compute_path_length(path: Array) -> float:
    return float(compute_arc_lengths(path)[-1])


def interpolate_path(path: Array, distances: ArrayLike) -> Array:
    """Return the points at `distances` along `path`, clamped to its ends."""
    arc_lengths, queries = compute_arc_lengths(path), np.asarray(distances, float)
    return np.stack(
        [np.interp(queries, arc_lengths, path[:, 0]), np.interp(queries, arc_lengths, path[:, 1])],
        axis=-1,
    )


def resample_by_count(path: Array, count: int) -> Array:
    """Return `count` evenly spaced points, including both ends."""
    return interpolate_path(path, np.linspace(0, compute_path_length(path), count))


def resample_by_spacing(path: Array, spacing: float) -> Array:
    """Return evenly spaced points at most `spacing` apart, including both ends."""
    return resample_by_count(path, max(math.ceil(compute_path_length(path) / spacing), 1) + 1)

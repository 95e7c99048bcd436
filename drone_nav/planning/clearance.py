"""Paths that keep clear of discs, by a search of their visibility graph."""

from itertools import groupby
from typing import NamedTuple

import numpy as np

from drone_nav.geometry.frames import Array, angle_to_vector, compute_xy_norm
from drone_nav.geometry.paths import resample_by_spacing

CORNER_COUNT = 16
SPACING_M = 0.05
_CORNERS = angle_to_vector(np.arange(CORNER_COUNT) * 2 * np.pi / CORNER_COUNT) * (
    1.001 / np.cos(np.pi / CORNER_COUNT)
)
"""A polygon whose edges lie just outside the unit circle."""


class Discs(NamedTuple):
    centres: Array
    """(n, 2)"""
    radii: Array
    """(n,)"""

    def contain(self, points: Array) -> Array:
        """Return whether each of `points` (m, 2) is inside any disc."""
        return np.asarray((compute_xy_norm(points[:, None] - self.centres) < self.radii).any(1))

    def exclude_point(self, point: Array) -> Discs:
        """Shrink the discs that contain `point` (2,), so that a path from it comes no nearer."""
        ranges = compute_xy_norm(self.centres - point)
        return Discs(self.centres, np.minimum(self.radii, ranges - 1e-3))


def find_shortest_path(
    start: Array, goals: Array, discs: Discs, low: Array, high: Array
) -> Array | None:
    """Return the shortest polyline from `start` (2,) to any of `goals` (m, 2), or None.

    It stays outside `discs`, and its corners lie in the box from `low` to `high`.
    """
    from scipy.sparse.csgraph import dijkstra

    corners = (discs.centres[:, None] + discs.radii[:, None, None] * _CORNERS).reshape(-1, 2)
    corners = corners[((corners >= low) & (corners <= high)).all(1) & ~discs.contain(corners)]
    nodes = np.vstack([start, goals, corners])
    edges = nodes - nodes[:, None]
    lengths = compute_xy_norm(edges) + 1e-9
    for centre, radius in zip(*discs, strict=True):
        to_centre = (centre - nodes)[:, None]
        fractions = ((edges * to_centre).sum(2) / lengths**2).clip(0, 1)
        lengths[compute_xy_norm(fractions[..., None] * edges - to_centre) < radius] = np.inf
    distances, predecessors = dijkstra(lengths, indices=0, return_predecessors=True)
    indices = [1 + int(distances[1 : 1 + len(goals)].argmin())]
    if np.isinf(distances[indices[0]]):
        return None
    while indices[-1]:
        indices.append(predecessors[indices[-1]])
    return np.asarray(nodes[indices[::-1]])


def avoid_discs(path: Array, discs: Discs, low: Array, high: Array) -> Array | None:
    """Return `path` (n, 2) with each stretch inside `discs` replaced by the shortest detour.

    Return None if an end of the path is inside a disc, or if there is no detour.
    """
    if len(path) == 2:
        return find_shortest_path(path[0], path[1:], discs, low, high)
    points = resample_by_spacing(path, SPACING_M)
    is_blocked = Discs(discs.centres, discs.radii + SPACING_M / 4).contain(points)
    is_blocked[[0, -1]] = discs.contain(points[[0, -1]])
    if is_blocked[0] or is_blocked[-1]:
        return None
    stretches = []
    for blocked, group in groupby(range(len(points)), is_blocked.__getitem__):
        indices = list(group)
        stretch: Array | None = points[indices]
        if blocked:
            before, after = points[indices[0] - 1], points[[indices[-1] + 1]]
            stretch = find_shortest_path(before, after, discs, low, high)
        if stretch is None:
            return None
        stretches.append(stretch)
    return np.concatenate(stretches)

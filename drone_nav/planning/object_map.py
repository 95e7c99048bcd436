"""The objects that the drone has detected, and the ground that it has seen, in the world frame.

The feature map covers a square window of the size that the model was trained for. In a larger
arena the window follows the camera, and this map keeps what the window leaves behind.
"""

from typing import NamedTuple

import numpy as np

from drone_nav.geometry.frames import Array, angle_to_vector, compute_xy_norm
from drone_nav.planning.step_geometry import Pose

MIN_PRESENCE = 0.08
SAME_OBJECT_M = 0.4
WINDOW_LEAD = 0.33
"""How far ahead of the drone the window's centre lies, as a fraction of the window's side."""


class Objects(NamedTuple):
    positions: Array
    """(n, 2)"""
    presence: Array
    """(n,): the probability that each exists."""
    classes: Array
    """(n, kinds): the probability of each kind."""

    def select_rows(self, rows: Array) -> Objects:
        return Objects(*(field[rows] for field in self))


class ObjectMap:
    """Covers an arena of `extent_m` (2,), through a window of `cell_count` cells a side."""

    def __init__(self, extent_m: Array, window_m: float, cell_count: int, kind_count: int) -> None:
        self.extent_m, self.window_m = extent_m, window_m
        self._cell_count, self._cell_m = cell_count, window_m / cell_count
        excess = np.round((extent_m - window_m) / self._cell_m).astype(int)
        self.is_window_arena = not excess.any()
        """Whether the window and the arena coincide, as they do in training."""
        self._first_cell = np.minimum(excess // 2, 0)
        self._last_cell = np.where(excess > 0, excess, self._first_cell)
        self._window_cell = self._first_cell
        self._seen = np.zeros(cell_count + np.maximum(excess[::-1], 0), bool)
        self._empty = Objects(np.empty((0, 2)), np.empty(0), np.empty((0, kind_count)))
        self._remembered = self._detected = self._empty
        self._merged: Objects | None = None

    @property
    def window_origin(self) -> Array:
        """(2,): the window's south-west corner."""
        return np.asarray(self._window_cell * self._cell_m)

    def move_window(self, pose: Pose) -> Array:
        """Put the window ahead of `pose`, and return its displacement (2,) in whole cells."""
        if self.is_window_arena:
            return np.zeros(2, int)
        centre = pose.position + WINDOW_LEAD * self.window_m * angle_to_vector(pose.yaw)
        cell = np.round((centre - self.window_m / 2) / self._cell_m).astype(int)
        cell = cell.clip(self._first_cell, self._last_cell)
        if (shift := cell - self._window_cell).any():
            self._remembered, self._detected = self.get_objects(), self._empty
            self._window_cell = cell
        return np.asarray(shift)

    def update(self, detected: Objects, seen: Array) -> None:
        """Take the window's detections, in its own frame, and its mask (N, N) of seen cells."""
        self._detected, self._merged = detected, None
        column, row = self._window_cell - self._first_cell
        self._seen[row : row + self._cell_count, column : column + self._cell_count] |= seen

    def get_objects(self) -> Objects:
        """Return every object. Of two estimates of one object, the more probable is kept."""
        if self._merged is None:
            new = self._detected._replace(positions=self._detected.positions + self.window_origin)
            is_inside = ((new.positions > 0) & (new.positions < self.extent_m)).all(1)
            new, old = new.select_rows(is_inside & (new.presence > MIN_PRESENCE)), self._remembered
            if len(old.presence):
                is_same = compute_xy_norm(new.positions[:, None] - old.positions) < SAME_OBJECT_M
                is_better = _compute_confidence(new)[:, None] > _compute_confidence(old) - 0.02
                new = new.select_rows(~(is_same & ~is_better).any(1))
                old = old.select_rows(~(is_same & is_better).any(0))
                new = Objects(*map(np.concatenate, zip(new, old, strict=True)))
            self._merged = new
        return self._merged

    def is_seen(self, points: Array) -> Array:
        """Return whether each of `points` (..., 2) has been in view, or is outside the map."""
        cells = np.floor(points / self._cell_m).astype(int) - self._first_cell
        clipped = cells.clip(0, np.array(self._seen.shape[::-1]) - 1)
        return np.asarray(self._seen[clipped[..., 1], clipped[..., 0]] | (clipped != cells).any(-1))


def _compute_confidence(objects: Objects) -> Array:
    return np.asarray(objects.presence * objects.classes.max(1))

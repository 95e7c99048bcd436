"""The privileged controller that Stage 2 imitates."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from drone_nav.control.pure_pursuit import build_trajectories, compute_pursuit_command
from drone_nav.geometry.frames import Array, angle_to_vector, to_frame, vector_to_angle
from drone_nav.geometry.paths import compute_path_length
from drone_nav.geometry.pytree import tree_concat
from drone_nav.perception.projection import ObservationBatch, Projection
from drone_nav.task.protocols import Observation
from drone_nav.training.targets import SegmentTargets

MAX_FACING_ERROR_RAD = 0.3
"""A landmark that is too near to be in view counts as seen once the drone faces it this well."""
COMMITTED_YAW_RATE = 0.45
"""Above this yaw rate, a search keeps its direction."""


class Expert:
    """Turns to search while the goal is not found, and otherwise pursues the true path.

    `routes` has the segments of each slot's episode. A row is an index into `targets`, which
    holds them all in order.
    """

    def __init__(self, routes: Sequence[SegmentTargets[Array]], projection: Projection) -> None:
        self.targets = targets = tree_concat(routes)
        self.segment_counts = counts = np.array([len(route.path) for route in routes])
        offsets = np.minimum(np.arange(counts.max()), counts[:, None] - 1)
        self.rows = (counts.cumsum() - counts)[:, None] + offsets
        """(B, K): the row of each slot's segments, padded with its last."""
        self._projection, self._size_m = projection, projection.grid.size_m
        paths = [
            np.concatenate(targets.path[row : row + 1 + through])
            for row, through in enumerate(targets.through.tolist())
        ]
        self._trajectories = build_trajectories(paths, list(map(compute_path_length, targets.path)))
        self._progress = np.zeros(len(paths), int)
        self._is_seen = np.repeat(~targets.has_referents[:, None], 2, axis=1)

    def update_visibility(
        self, slots: Array, observation: Observation, batch: ObservationBatch
    ) -> None:
        """Record which landmarks are in view, of all the segments of `slots`."""
        rows = self.rows[slots]
        referents = self.targets.referents[rows]
        offsets = referents - observation.position[:, None, None]
        bearings = vector_to_angle(
            to_frame(offsets, angle_to_vector(observation.yaw)[:, None, None])
        )
        points = batch.position.new_tensor(referents).flatten(1, 2).mT
        in_view = self._projection.project_points(points, batch)[1].numpy(force=True)
        self._is_seen[rows] |= in_view.reshape(bearings.shape) | (
            abs(bearings) < MAX_FACING_ERROR_RAD
        )

    def has_seen_referents(self, rows: Array) -> Array:
        return np.asarray(self._is_seen[rows].all(1))

    def compute_action(
        self, rows: Array, observation: Observation, lag_s: Array, stop_allowed: Tensor
    ) -> tuple[Tensor, Tensor]:
        """Return the action (B, 2), in units of the limits, and the stop mask (B,)."""
        self._progress[rows], action, stop = compute_pursuit_command(
            self._trajectories.select_rows(rows),
            self._progress[rows],
            observation,
            lag_s,
            np.full((len(rows), 2), self._size_m),
        )
        is_searching = ~stop_allowed.numpy(force=True) & self.targets.has_referents[rows]
        action = np.where(is_searching[:, None], self._compute_search(rows, observation), action)
        return (
            torch.tensor(action, dtype=torch.float32, device=stop_allowed.device),
            stop_allowed.new_tensor(stop) & stop_allowed,
        )

    def _compute_search(self, rows: Array, observation: Observation) -> Array:
        """Turn towards the landmark, and keep that direction, which the policy can imitate without
        seeing it. If it was in view but not detected, also move towards the arena's centre."""
        is_seen, facing = self._is_seen[rows], angle_to_vector(observation.yaw)
        landmark = self.targets.referents[rows, is_seen[:, 0].astype(int)]
        left_m = to_frame(landmark - observation.position, facing)[:, 1]
        is_committed = abs(observation.yaw_rate) > COMMITTED_YAW_RATE
        yaw_rate = np.sign(np.where(is_committed, observation.yaw_rate, left_m))
        centre_ahead_m = to_frame(self._size_m / 2 - observation.position, facing)[:, 0]
        return np.column_stack([(centre_ahead_m + 0.3).clip(0, 1) * is_seen.all(1), yaw_rate])

"""Pure pursuit of a known path, for a drone that flies forwards and brakes only by coasting."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from drone_nav.geometry.frames import (
    Array,
    angle_to_vector,
    compute_xy_norm,
    to_frame,
    vector_to_angle,
    wrap_angle,
)
from drone_nav.geometry.paths import compute_arc_lengths
from drone_nav.task.protocols import Observation
from drone_nav.task.world import MAX_SPEED, MAX_YAW_RATE, PERIOD_S

SPACING_M = 0.05
"""The distance between samples of a path. Progress and the next four constants count samples."""
MAX_PROGRESS_POINTS = 12
LOOKAHEAD_POINTS = 7
HORIZON_POINTS = 28
CHORD_POINTS = 4
CORNERING_RATE = 0.8
ARRIVAL_SPEED = 0.1
ARRIVAL_RADIUS_M = 0.17
RESPONSE_S = 0.55
FENCE_MARGIN_M = 0.1


class Trajectories(NamedTuple):
    """B paths. They are sampled on demand, so memory is linear in their number of vertices."""

    vertices: Array
    """(2, P): the x and y of the vertices of all paths, one path after another."""
    arcs_m: Array
    """(P,): an increasing arc length over `vertices`."""
    start_m: Array
    """(B,): the value of `arcs_m` at which each path begins."""
    length_m: Array
    """(B,)"""
    goal: Array
    """(B,): the index of the sample at which to stop."""

    def select_rows(self, rows: Array) -> Trajectories:
        return Trajectories(*self[:2], self.start_m[rows], self.length_m[rows], self.goal[rows])

    def sample_points(self, indices: Array) -> Array:
        """Return the points (B, n, 2) at sample `indices` (B, n), clamped to each path's ends."""
        arcs_m = self.start_m[:, None] + (indices * SPACING_M).clip(0, self.length_m[:, None])
        return np.stack([np.interp(arcs_m, self.arcs_m, axis) for axis in self.vertices], axis=-1)


def build_trajectories(paths: Sequence[Array], goals_m: Sequence[float]) -> Trajectories:
    """`paths` are polylines (n, 2), and `goals_m` the distance along each at which to stop."""
    arcs = [compute_arc_lengths(path) for path in paths]
    length_m = np.array([arc[-1] for arc in arcs])
    start_m = np.cumsum(length_m + 1) - length_m
    return Trajectories(
        np.ascontiguousarray(np.concatenate(paths).T, float),
        np.concatenate([arc + start for arc, start in zip(arcs, start_m, strict=True)]),
        start_m,
        length_m,
        np.ceil(np.array(goals_m) / SPACING_M).astype(int),
    )


def _compute_speed_limits(trajectories: Trajectories, progress: Array) -> Array:
    """Return the speeds (B, HORIZON_POINTS) at which the next samples may be passed."""
    indices = progress[:, None] + np.arange(-CHORD_POINTS, HORIZON_POINTS + CHORD_POINTS)
    points = trajectories.sample_points(indices)
    chord_angles = vector_to_angle(points[:, CHORD_POINTS:] - points[:, :-CHORD_POINTS])
    bends = abs(wrap_angle(chord_angles[:, CHORD_POINTS:] - chord_angles[:, :-CHORD_POINTS]))
    indices = indices[:, CHORD_POINTS:-CHORD_POINTS]
    remaining_m = trajectories.length_m[:, None] - indices * SPACING_M
    bends[(indices < CHORD_POINTS) | (remaining_m < CHORD_POINTS * SPACING_M / 2)] = 0
    limits = np.minimum(CORNERING_RATE * CHORD_POINTS * SPACING_M / (bends + 1e-3), MAX_SPEED)
    return np.where(remaining_m > 0, limits, ARRIVAL_SPEED)


def compute_pursuit_command(
    trajectories: Trajectories,
    progress: Array,
    observation: Observation,
    lag_s: Array,
    extent_m: Array,
) -> tuple[Array, Array, Array]:
    """Return the new `progress` (B,), the command (B, 2) in units of the limits, and `stop` (B,).

    `lag_s` (B,) is `LagEstimate.lag_s`, and `extent_m` (B, 2) has each arena's lengths.
    """
    position, velocity = observation.position, observation.velocity
    facing, lag_s = angle_to_vector(observation.yaw), lag_s[:, None]
    nearby = trajectories.sample_points(progress[:, None] + np.arange(MAX_PROGRESS_POINTS))
    distances = compute_xy_norm(nearby - position[:, None])
    progress = progress + distances.argmin(1)

    # Aim from where the drone will be halfway through the period.
    lead = velocity * PERIOD_S / 2
    lead_m = compute_xy_norm(lead)
    lookahead = progress + LOOKAHEAD_POINTS + (lead_m / SPACING_M).astype(int)
    points = trajectories.sample_points(np.column_stack([trajectories.goal, lookahead]))
    goal_distance = compute_xy_norm(points[:, 0] - position)
    remaining_m = (trajectories.goal - progress) * SPACING_M
    stop = (remaining_m < 0.5) & (goal_distance < ARRIVAL_RADIUS_M + 0.15 * (remaining_m < 0.06))
    direction = points[:, 1] - position - lead * (goal_distance > 0.4)[:, None]
    direction /= compute_xy_norm(direction)[:, None].clip(min=1e-12)

    ahead_m = np.hypot(np.arange(HORIZON_POINTS) * SPACING_M, distances.min(1, keepdims=True))
    braking_m = (ahead_m - 2 * lead_m[:, None]).clip(min=0)
    speed = (_compute_speed_limits(trajectories, progress) + braking_m / lag_s).min(1)
    gain = (lag_s[:, 0] / RESPONSE_S - 1).clip(min=0)
    along, across = to_frame(velocity, direction).T
    along, across = (speed + gain * (speed - along)).clip(0, MAX_SPEED), -gain * across

    # The nose must point along the velocity setpoint.
    yaw_error = vector_to_angle(to_frame(direction, facing))
    yaw_error += np.arctan2(across, along.clip(min=0.35))
    yaw_rate = 1.7 * (yaw_error - 0.2 * observation.yaw_rate)
    speed = np.hypot(along, across) * (1.25 * np.cos(yaw_error.clip(-3, 3)) - 0.25).clip(min=0)

    # Never command a speed that would carry the coasting drone over a fence.
    resting = position + velocity * lag_s
    clearance = np.where(facing > 0, extent_m - resting, resting) - FENCE_MARGIN_M
    speed = np.minimum(speed, (clearance.clip(min=0.03) / (PERIOD_S * abs(facing) + 1e-6)).min(1))
    return progress, np.column_stack([speed / MAX_SPEED, yaw_rate / MAX_YAW_RATE]).clip(-1, 1), stop

"""The poses that participants see: rows of x and y in metres, yaw in degrees, and optionally z.

All flights of a study have the same columns from the same source, since a difference would
identify a system.
"""

import numpy as np

from drone_nav.apps.study.systems import Item
from drone_nav.geometry.frames import Array, compute_xy_norm, vector_to_angle, wrap_angle

MIN_STEP_M = 0.02
"""A shorter step does not change a derived yaw."""
_CLEAR_STEP_M, _YAW_TOLERANCE = 0.1, np.radians(10)
"""Rounding positions to centimetres changes the direction of such a step by less than this."""


def _derive_yaws_deg(item: Item) -> Array:
    """Return the direction of travel at each position, starting from the task's yaw."""
    yaws_deg = [item.task.start.yaw_deg]
    for step in np.diff(item.flight.positions, axis=0):
        has_moved = compute_xy_norm(step) > MIN_STEP_M
        yaws_deg.append(float(np.degrees(vector_to_angle(step))) if has_moved else yaws_deg[-1])
    return np.array(yaws_deg)


def compute_poses(item: Item, use_recorded_yaws: bool, use_heights: bool) -> Array:
    """Return the rounded poses of `item`: (T, 4) with `use_heights`, otherwise (T, 3)."""
    flight = item.flight
    if use_recorded_yaws and flight.yaws is not None:
        yaws_deg = np.degrees(flight.yaws)
    else:
        yaws_deg = _derive_yaws_deg(item)
    heights = [flight.heights.round(2)] if use_heights and flight.heights is not None else []
    return np.column_stack([flight.positions.round(2), yaws_deg.round(), *heights])


def has_recorded_yaws(poses: Array) -> bool:
    """Return whether the yaws in `poses` visibly differ from the direction of travel."""
    steps, yaws = np.diff(poses[:, :2], axis=0), np.radians(poses[:, 2])
    lengths = compute_xy_norm(steps)
    is_sideways = abs(wrap_angle(vector_to_angle(steps) - yaws[1:])) > _YAW_TOLERANCE
    is_turning = np.diff(yaws) != 0
    return bool((is_sideways & (lengths > _CLEAR_STEP_M) | is_turning & (lengths == 0)).any())

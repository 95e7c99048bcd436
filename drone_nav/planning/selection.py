"""Chooses among the objects that match a description. The executor and generator share it."""

import math

import numpy as np

from drone_nav.geometry.frames import (
    Array,
    angle_to_vector,
    compute_xy_norm,
    to_frame,
    vector_to_angle,
)
from drone_nav.planning.step_geometry import COMPASS, Pose
from drone_nav.task.plan import Target

ADJACENT_M = 0.5
MIN_SIDE_SLOPE = 0.2
"""An object is east of another if it is this much further east than north or south."""


def _compute_side_keys(offsets: Array, yaw: float) -> Array:
    """Return keys in metres that ascend from left to right, for objects at `offsets` (n, 2).

    A group that fits in one view is ordered as it looks when the drone faces it. Objects all round
    the drone are ordered across its heading `yaw`.
    """
    ranges = compute_xy_norm(offsets)
    view = angle_to_vector(vector_to_angle((offsets / (ranges[:, None] + 1e-9)).sum(0)))
    bearings = vector_to_angle(to_frame(offsets, view))
    if np.ptp(bearings) < 0.75 * math.pi:
        return np.asarray(-bearings * ranges.mean())
    return -to_frame(offsets, angle_to_vector(yaw))[:, 1]


def compute_order_keys(
    order: str, positions: Array, origin: Pose, reference: Array | None = None
) -> Array:
    """Return a key in metres for each of `positions` (n, 2), which ascends in `Target.order`.

    `reference` (2,) is the position of `Target.relative_to`. An object on its wrong side gets
    infinity.
    """
    offsets = positions - (origin.position if reference is None else reference)
    if order in ("nearest", "farthest"):
        return compute_xy_norm(offsets) * (1 if order == "nearest" else -1)
    if order == "middle":
        return compute_xy_norm(positions[:, None] - positions).max(axis=1)
    if order in COMPASS:
        direction = np.array(COMPASS[order]) / math.hypot(*COMPASS[order])
    elif reference is None:
        return _compute_side_keys(offsets, origin.yaw) * (1 if order == "left" else -1)
    else:
        quarter_turn = math.pi / 2 if order == "left" else -math.pi / 2
        direction = angle_to_vector(vector_to_angle(reference - origin.position) + quarter_turn)
    along, across = to_frame(offsets, direction).T
    if reference is None:
        return np.asarray(-along)
    return np.where(
        along > MIN_SIDE_SLOPE * abs(across), np.hypot(along - ADJACENT_M, 2 * across), np.inf
    )


def select_object(
    target: Target, positions: Array, origin: Pose, reference: Array | None = None
) -> int | None:
    """Return the index in `positions` (n, 2) that `target.order` and `target.rank` select.

    `reference` (2,) or (m, 2) holds the matches of `target.relative_to`, and each object is
    measured from the one that suits it. Without an order, objects count from the nearest. Return
    None if there is no such object.
    """
    count, order = len(positions), target.order or "nearest"
    if count < target.rank or (order == "middle" and (count < 3 or count % 2 == 0)):
        return None
    references = [None] if reference is None else np.reshape(reference, (-1, 2))
    table = np.array([compute_order_keys(order, positions, origin, each) for each in references])
    if reference is not None:  # an object is not its own reference
        table[compute_xy_norm(np.reshape(reference, (-1, 1, 2)) - positions) < 1e-6] = np.inf
    keys = table.max(0) if order == "farthest" else table.min(0)
    index = int(keys.argsort()[target.rank - 1])
    return index if np.isfinite(keys[index]) else None

"""The path that each plan step means. The executor and the episode generator share it."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from drone_nav.geometry.frames import Array, angle_to_vector, rotate_xy, vector_to_angle
from drone_nav.task.plan import (
    FENCE_STANDOFF_M,
    Climb,
    Face,
    GoToFence,
    GoToPoint,
    Land,
    Motion,
    Move,
    Retreat,
    Route,
    Step,
    TakeOff,
    Turn,
)
from drone_nav.task.world import FLIGHT_HEIGHT_M

COMPASS = {
    "east": (1, 0), "north": (0, 1), "west": (-1, 0), "south": (0, -1),
    "northeast": (1, 1), "northwest": (-1, 1), "southwest": (-1, -1), "southeast": (1, -1),
}  # fmt: skip
LANDED_BELOW_M = 0.06
OVERFLIGHT_HEIGHT_M = 0.66
"""Below this, the drone could touch the tallest landmark."""
ARC_POINT_COUNT = 13
MAX_LAP_ENTRY_RAD = 0.7
MIN_TRAVEL_M = 0.02


class Pose(NamedTuple):
    position: Array
    """(2,)"""
    yaw: float
    """It is not wrapped, so a full turn adds 2 pi."""
    height: float = FLIGHT_HEIGHT_M


class StepContext(NamedTuple):
    """What a step's geometry depends on, besides the pose and the targets."""

    extent_m: Array
    """(2,): the arena's lengths."""
    start: Array
    """(2,): the point that "the start" means."""
    default_height_m: float = FLIGHT_HEIGHT_M


class StepTrace(NamedTuple):
    segments: list[Array]
    """Polylines (n, 2) that continue from the origin, which they omit. None crosses itself: a
    circle has one for each half lap. The list is empty if the step does not translate."""
    end: Pose

    def get_path(self, origin: Pose) -> Array:
        """Return the whole polyline (n, 2), from `origin`."""
        return np.vstack([origin.position, *self.segments])


def _trace_route(step: Route, origin: Pose, targets: Sequence[Array]) -> list[Array]:
    centre = (targets[0] + targets[1]) / 2 if step.relation == "between" else targets[0]
    if step.relation in ("over", "between"):
        return [(centre + step.offset_m)[None]]
    range_m = math.dist(centre, origin.position)
    bearing = vector_to_angle(centre - origin.position) if range_m > MIN_TRAVEL_M else origin.yaw
    near_side = -step.distance_m * angle_to_vector(bearing)
    if step.relation == "to":
        return [(centre + near_side)[None]]

    def trace_arc(first_angle: float, last_angle: float) -> Array:
        """Angles are from the target's near side, in the direction of `step.side`."""
        angles = np.linspace(first_angle, last_angle, ARC_POINT_COUNT)
        return np.asarray(centre + rotate_xy(near_side, -angles if step.side == "left" else angles))

    tangent = math.acos(step.distance_m / max(range_m, step.distance_m))
    if step.relation == "circle":
        last_angle = 2 * math.pi * step.laps
        first_angle = min(tangent, MAX_LAP_ENTRY_RAD, last_angle / 2)
        halves = [math.pi * half for half in range(1, math.ceil(2 * step.laps))]
        return list(map(trace_arc, [first_angle, *halves], [*halves, last_angle], strict=True))
    if step.relation == "behind":
        return [trace_arc(tangent, math.pi)]
    arc = trace_arc(tangent, math.pi / 2)
    return [arc if step.relation == "beside" else np.vstack([arc, arc[-1] - near_side])]


def _compute_end_point(
    step: GoToFence | GoToPoint | Move | Retreat,
    origin: Pose,
    targets: Sequence[Array],
    context: StepContext,
) -> Array:
    centre = context.extent_m / 2
    match step:
        case GoToFence():
            outwards = np.array(COMPASS[step.fence])
            gap_m = centre @ abs(outwards) - (origin.position - centre) @ outwards
            end = origin.position + (gap_m - step.distance_m) * outwards
        case GoToPoint(point="start"):
            end = context.start
        case GoToPoint():
            end = centre + np.array(COMPASS.get(step.point, 0)) * (centre - FENCE_STANDOFF_M)
        case Move():
            bearing = math.radians(step.bearing_deg) + origin.yaw * (step.frame == "body")
            length_m = step.distance_m * math.cos(math.radians(step.elevation_deg))
            end = origin.position + length_m * angle_to_vector(bearing)
        case Retreat():
            is_above = math.dist(origin.position, targets[0]) < MIN_TRAVEL_M
            away = -angle_to_vector(origin.yaw) if is_above else origin.position - targets[0]
            end = origin.position + step.distance_m * away / math.hypot(*away)
    return np.asarray(end, float)


def compute_end_height(step: Step, height_m: float, default_height_m: float) -> float:
    """Return the height after `step`. From the floor, a step that needs flight takes off."""
    if isinstance(step, Climb):
        return step.height_m + height_m * step.relative
    if isinstance(step, Land):
        return 0.0
    if height_m < LANDED_BELOW_M and isinstance(step, Motion | TakeOff | Turn | Face):
        height_m = default_height_m
    if isinstance(step, Motion) and step.height_m:
        height_m = step.height_m
    if isinstance(step, Move):
        height_m += step.distance_m * math.sin(math.radians(step.elevation_deg))
    return height_m


def align_yaw(yaw: float, reference: float) -> float:
    """Return the angle equivalent to `yaw` that is nearest to the unwrapped `reference`."""
    return reference + math.remainder(yaw - reference, math.tau)


def trace_step(
    step: Step, origin: Pose, targets: Sequence[Array], context: StepContext
) -> StepTrace:
    """Return the nominal path and end pose of `step`, ignoring `keep_clear` and the fences.

    `targets` has the position (2,) of the step's target and, for `between`, of the second.
    """
    segments, yaw = list[Array](), origin.yaw
    if isinstance(step, Route):
        segments = _trace_route(step, origin, targets)
    elif isinstance(step, GoToFence | GoToPoint | Move | Retreat):
        segments = [_compute_end_point(step, origin, targets, context)[None]]
    *_, previous, position = np.vstack([origin.position, origin.position, *segments])
    match step:
        case Turn(frame="body"):
            yaw += math.radians(step.angle_deg)
        case Turn():
            yaw = align_yaw(math.radians(step.angle_deg), yaw)
        case Face() | Route(relation="to"):
            offset = math.radians(step.offset_deg) if isinstance(step, Face) else 0
            yaw = align_yaw(float(vector_to_angle(targets[0] - position)) + offset, yaw)
        case Route() | GoToFence() | GoToPoint() if math.dist(position, previous) > 1e-3:
            yaw = align_yaw(float(vector_to_angle(position - previous)), yaw)
    height = compute_end_height(step, origin.height, context.default_height_m)
    return StepTrace(segments, Pose(position, yaw, height))

"""Refuses a plan before take-off if it exceeds the drone's limits or would leave the arena."""

import math
from collections.abc import Mapping, Sequence
from typing import Protocol

import numpy as np

from drone_nav.assets.catalogue import Catalogue
from drone_nav.geometry.frames import Array
from drone_nav.planning.session import Session
from drone_nav.planning.step_geometry import (
    LANDED_BELOW_M,
    OVERFLIGHT_HEIGHT_M,
    Pose,
    StepContext,
    compute_end_height,
    trace_step,
)
from drone_nav.planning.targets import get_goal_targets, iterate_targets
from drone_nav.task.episode import MAX_STEP_LIMIT
from drone_nav.task.plan import (
    Climb,
    Face,
    Look,
    Motion,
    Move,
    Plan,
    Refusal,
    Retreat,
    Route,
    Step,
    Turn,
    Wait,
)
from drone_nav.task.plan_text import format_step
from drone_nav.task.protocols import Bounds, TaskInfo
from drone_nav.task.world import DRONE_RADIUS_M, MAX_SPEED, MAX_VERTICAL_SPEED, PERIOD_S

MIN_ARENA_M, MAX_ARENA_M = 3, 30
MIN_SPEED = 0.05
MIN_STANDOFF_M = 0.25
MAX_WAIT_S = MAX_STEP_LIMIT * PERIOD_S / 2


class NameMatcher(Protocol):
    def match_names(
        self, descriptions: Sequence[str], catalogue: Catalogue
    ) -> list[dict[str, float]]:
        """Return how well each of `descriptions` fits each kind."""


type _Problem = tuple[str, str]
"""A cause, and a suggestion."""


def find_exit(start: Array, end: Array, bounds: Bounds) -> _Problem | None:
    """Describe how the line from `start` to `end`, both (2,), leaves `bounds`, if it does."""
    inside = end.clip(bounds.low[:2], bounds.high[:2])
    if math.dist(inside, end) < 0.01:
        return None
    axes = [axis for axis in (0, 1) if inside[axis] != end[axis] != start[axis]]
    fraction = min(((inside - start)[axis] / (end - start)[axis] for axis in axes), default=0)
    room_m = math.floor(10 * max(fraction, 0) * math.dist(start, end)) / 10
    return "that would leave the arena", f"there is room for {room_m:g} m in that direction"


def _check_speed(step: Step) -> _Problem | None:
    if not isinstance(step, Motion | Climb) or step.speed_m_s is None:
        return None
    limit = MAX_VERTICAL_SPEED if isinstance(step, Climb) else MAX_SPEED
    if MIN_SPEED <= step.speed_m_s <= limit + 1e-9:
        return None
    cause = f"it cannot fly at {step.speed_m_s:.3g} m/s"
    return cause, f"it flies at {MIN_SPEED} to {limit} m/s"


def _check_height(step: Step, start_m: float, end_m: float, bounds: Bounds) -> _Problem | None:
    if end_m > max(bounds.high[2], start_m) + 1e-6:
        cause = f"a height of {end_m:.3g} m is too near the ceiling, or above it"
        return cause, f"it can climb to {bounds.high[2]:.3g} m"
    if end_m < -LANDED_BELOW_M:
        return "that is below the floor", f"it is {start_m:.2g} m up there, and can land"
    if isinstance(step, Motion) and end_m < DRONE_RADIUS_M:
        return "that would hit the floor", f"it can fly as low as {DRONE_RADIUS_M} m, or land"
    if isinstance(step, Route) and step.relation == "over" and not any(step.offset_m):
        lowest_m = (
            min(OVERFLIGHT_HEIGHT_M, start_m) if step.height_m is None else OVERFLIGHT_HEIGHT_M
        )
        if end_m < lowest_m:
            return "it could hit the object at that height", "it passes over objects from 0.7 m up"
    return None


def _check_size(step: Step, bounds: Bounds) -> _Problem | None:
    """The limits that hold wherever the step begins."""
    size = (bounds.high - bounds.low)[:2]
    if isinstance(step, Look):
        return "it cannot report what it sees", "it can find an object and fly to it"
    if isinstance(step, Wait) and step.duration_s > MAX_WAIT_S:
        return "that is too long to wait", f"it waits for up to {MAX_WAIT_S:g} s"
    if not isinstance(step, Route | Retreat | Move):
        return None
    length_m, limit_m = step.distance_m, math.hypot(*size)
    if isinstance(step, Move):
        length_m *= math.cos(math.radians(step.elevation_deg))
    elif isinstance(step, Route) and step.relation == "circle":
        limit_m = size.min() / 2
    if isinstance(step, Route) and step.distance_m < MIN_STANDOFF_M:
        return "that is inside the object", f"it comes within {MIN_STANDOFF_M} m of its centre"
    if length_m > limit_m or (isinstance(step, Route) and (size < np.abs(step.offset_m)).any()):
        return "that would leave the arena", f"the arena is {size[0]:.3g} m by {size[1]:.3g} m"
    return None


def _check_targets(step: Step, fits: Mapping[str, Array], has_referent: bool) -> _Problem | None:
    for target in iterate_targets(step):
        if target.reference and not has_referent:
            return "nothing was named before for this to refer to", "name the object"
        if not fits[target.description].any():
            cause = f"the model has never learned {target.description!r}"
            return cause, "`drone-nav landmarks` lists the objects that it knows"
    return None


def check_arena_extent(task: TaskInfo) -> Refusal | None:
    """Refuse an arena outside the sizes that the search and the map are meant for."""
    if MIN_ARENA_M <= task.extent_m.min() <= task.size_m <= MAX_ARENA_M:
        return None
    size = "size_m = {:g} by {:g}".format(*task.extent_m)
    return Refusal(size, f"it flies in arenas of {MIN_ARENA_M} to {MAX_ARENA_M} m a side")


def match_descriptions(
    plans: Sequence[Plan], matcher: NameMatcher, catalogue: Catalogue, kinds: Sequence[str]
) -> dict[str, Array]:
    """Return the fit of each description in `plans` for each of `kinds`."""
    steps = (step for plan in plans for step in plan.steps)
    descriptions = sorted(
        {target.description for step in steps for target in iterate_targets(step)}
    )
    matches = matcher.match_names(descriptions, catalogue) if descriptions else []
    return {
        description: np.array([fits.get(kind, 0.0) for kind in kinds])
        for description, fits in zip(descriptions, matches, strict=True)
    }


def check_task_plan(
    plan: Plan,
    task: TaskInfo,
    fits: Mapping[str, Array],
    default_height_m: float,
    session: Session | None = None,
) -> Refusal | None:
    """Return why `plan` cannot be flown from the start of `task`, or None.

    The position is dead-reckoned until a step depends on an object, which has not been seen yet.
    `fits` is from `match_descriptions`, and `session` is that of the earlier instructions, if any.
    """
    start, bounds = task.start, task.bounds
    pose = Pose(start.xy, math.radians(start.yaw_deg), start.get_height(default_height_m))
    context = session.context if session else StepContext(task.extent_m, start.xy, default_height_m)
    has_referent = bool(session and session.referent)
    is_position_known = is_yaw_known = True
    for step in plan.steps:
        height_m = compute_end_height(step, pose.height, context.default_height_m)
        has_targets = bool(get_goal_targets(step))
        names_object = any(not target.reference for target in get_goal_targets(step))
        problem = (
            _check_targets(step, fits, has_referent or names_object)
            or _check_speed(step)
            or _check_height(step, pose.height, height_m, bounds)
        )
        has_referent |= has_targets
        if has_targets:
            is_position_known &= isinstance(step, Face)
            is_yaw_known = False
        else:
            end = trace_step(step, pose, [], context).end
            if isinstance(step, Move):
                is_position_known &= is_yaw_known or step.frame == "world"
            elif isinstance(step, Turn):
                is_yaw_known |= step.frame == "world"
            elif isinstance(step, Motion):
                is_yaw_known = is_position_known
                is_position_known |= step.type == "point"
            if is_position_known and isinstance(step, Motion):
                problem = problem or find_exit(pose.position, end.position, bounds)
            pose = end
        if problem := problem or _check_size(step, bounds):
            return Refusal(step.text or format_step(step), *problem)
        pose = pose._replace(height=height_m)
    return None

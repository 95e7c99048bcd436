"""The default limit on a flight's decisions: enough for a correct flight of its plan or path."""

import math

from drone_nav.geometry.paths import compute_path_length
from drone_nav.task.episode import MAX_STEP_LIMIT, Episode, Task
from drone_nav.task.plan import (
    Climb,
    Face,
    Land,
    Look,
    Motion,
    Plan,
    Route,
    Step,
    TakeOff,
    Turn,
    Wait,
)
from drone_nav.task.scene import Arena
from drone_nav.task.world import ARENA_SIZE_M, MAX_VERTICAL_SPEED, MAX_YAW_RATE, PERIOD_S

MIN_STEP_LIMIT = 60
STEPS_PER_LEG = 35
SLOWEST_CRUISE_M_S = 0.3
SEARCH_S_PER_M2 = 2.0
EVERY_TARGET_COUNT = 16
"""The objects allowed for in a step such as "visit all the cones"."""


def compute_step_limit(leg_count: int, size_m: float) -> int:
    """Return the limit for `leg_count` ordinary legs in an arena whose longer side is `size_m`."""
    step_count = max(MIN_STEP_LIMIT, STEPS_PER_LEG * leg_count)
    return min(round(step_count * max(size_m / ARENA_SIZE_M, 1)), MAX_STEP_LIMIT)


def _bound_duration(step: Step, arena: Arena) -> float:
    """Return a generous time in seconds for `step`, without its search."""
    vertical_s = arena.height_m / MAX_VERTICAL_SPEED
    match step:
        case Look():
            return 3 * math.pi / MAX_YAW_RATE
        case Wait():
            return step.duration_s
        case Turn() | Face():
            angle = math.radians(abs(step.angle_deg)) if isinstance(step, Turn) else math.pi
            return (angle + math.pi) / MAX_YAW_RATE
        case Climb() if step.speed_m_s:
            return arena.height_m / min(step.speed_m_s, MAX_VERTICAL_SPEED) + 15
        case Climb() | TakeOff() | Land():
            return vertical_s + 15
        case Motion():
            length_m = math.hypot(*arena.extent_m)
            if isinstance(step, Route):
                length_m += 2 * math.pi * step.distance_m * step.laps
                length_m *= EVERY_TARGET_COUNT if step.target.every else 1
            speed = min(0.7 * (step.speed_m_s or math.inf), SLOWEST_CRUISE_M_S)
            return length_m / speed + vertical_s * bool(step.height_m)


def get_step_limit(task: Task, plan: Plan | None = None) -> int:
    """Return `task.max_steps`, or else a limit from the policy's `plan` or the task's path."""
    if task.max_steps is not None:
        return task.max_steps
    if plan:
        duration_s = SEARCH_S_PER_M2 * task.arena.extent_m.prod()
        duration_s += sum(_bound_duration(step, task.arena) + 5 for step in plan.steps)
    else:
        length_m = compute_path_length(task.points) if isinstance(task, Episode) else 0
        duration_s = MIN_STEP_LIMIT * PERIOD_S + length_m / SLOWEST_CRUISE_M_S
    return math.ceil(min(duration_s / PERIOD_S, MAX_STEP_LIMIT))

"""Converts traced plan steps to an episode's path, segment labels and waypoints."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from drone_nav.data.plan_sampler import TracedStep
from drone_nav.data.step_templates import FENCE_DIRECTIONS
from drone_nav.geometry.paths import resample_by_spacing
from drone_nav.planning.routes import get_leg_moves, get_leg_turn
from drone_nav.task.episode import Mention, SegmentLabel, Waypoint
from drone_nav.task.plan import (
    STANDOFF_M,
    Face,
    GoToFence,
    GoToPoint,
    Motion,
    Move,
    Retreat,
    Route,
    Step,
    Turn,
    Wait,
)
from drone_nav.task.scene import Start
from drone_nav.task.words import split_words

POINT_SPACING_M = 0.1

type WordSpan = tuple[int, int]
"""The indices of the first and last word."""


def get_move_name(step: Step) -> str:
    """Return the `SegmentLabel.move` of a step that translates."""
    match step:
        case Route():
            return get_leg_moves(step)[0]
        case GoToFence():
            return "fence-" + next(c for c, side in FENCE_DIRECTIONS.items() if side == step.fence)
        case GoToPoint():
            return "home" if step.point == "start" else "place"
    return "forward"


def describe_step(step: Step) -> dict[str, Any]:
    """Return the fields of `SegmentLabel` that follow from a `step` that translates."""
    if not isinstance(step, Route):
        is_exact = isinstance(step, Move | Retreat)
        distance_m = step.distance_m if isinstance(step, Move) else 0.0
        return {"move": get_move_name(step), "distance_m": distance_m, "exact": is_exact}
    return {
        "move": get_move_name(step),
        "turn": get_leg_turn(step),
        "shift_m": step.offset_m,
        "again": step.target.reference is not None,
        "exact": bool(step.keep_clear) or step.distance_m != STANDOFF_M,
    }


def find_phrase(words: Sequence[str], phrase: str, span: WordSpan) -> WordSpan | None:
    """Return the first occurrence of `phrase` within `span` of `words`, if there is one."""
    expected = split_words(phrase)
    for first in range(span[0], span[1] + 2 - len(expected)) if expected else ():
        if words[first : first + len(expected)] == expected:
            return first, first + len(expected) - 1
    return None


def _label_step(traced: TracedStep, words: Sequence[str], clause: WordSpan) -> SegmentLabel:
    mentions = []
    for target, index, kind_fits in traced.referents:
        first, last = find_phrase(words, target.description, clause) or clause
        mentions.append(Mention(landmark=index, first=first, last=last, kinds=kind_fits))
    return SegmentLabel(words=clause, mentions=tuple(mentions), **describe_step(traced.step))


def _create_waypoint(traced: TracedStep, index: int, is_yaw_exact: bool) -> Waypoint:
    step, end = traced.step, traced.trace.end
    return Waypoint(
        index=index,
        height_m=round(end.height, 3),
        yaw_deg=round(math.remainder(math.degrees(end.yaw), 360), 1) if is_yaw_exact else None,
        wait_s=step.duration_s if isinstance(step, Wait) else 0,
        speed_m_s=step.speed_m_s if isinstance(step, Motion) else None,
        keep_clear=tuple(traced.obstacles),
    )


def create_labels(
    instruction: str, start: Start, traced_steps: Sequence[TracedStep]
) -> dict[str, Any]:
    """Return the `Episode` fields `path`, `stages`, `stage_ends` and `waypoints`.

    Each step's `text` is its clause in `instruction`.
    """
    words, path = split_words(instruction), [[start.x, start.y]]
    whole, clause = (0, len(words) - 1), (0, -1)
    stages, stage_ends, waypoints, is_yaw_exact = [], [], [], True
    for traced in traced_steps:
        step, rest = traced.step, (clause[1] + 1, whole[1])
        clause = (
            find_phrase(words, step.text, rest) or find_phrase(words, step.text, whole) or whole
        )
        for segment in traced.trace.segments:
            points = resample_by_spacing(np.vstack([path[-1], segment]), POINT_SPACING_M)
            path += points[1:].round(3).tolist()
            stages.append(_label_step(traced, words, clause))
            stage_ends.append(len(path) - 1)
        # The heading after a leg depends on how it was flown, until a step states one.
        if isinstance(step, Route | GoToFence | GoToPoint | Retreat):
            is_yaw_exact = False
        elif isinstance(step, Face) or (isinstance(step, Turn) and step.frame == "world"):
            is_yaw_exact = True
        waypoints.append(_create_waypoint(traced, len(path) - 1, is_yaw_exact))
    return {"path": path, "stages": stages, "stage_ends": stage_ends, "waypoints": waypoints}

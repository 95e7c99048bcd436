"""Guesses why a flight failed, from its episode and from what `flights.jsonl` stores."""

import math
from typing import Literal, NamedTuple

from drone_nav.evaluation.metrics import CORRIDOR_M, Score
from drone_nav.evaluation.plan_equivalence import are_plans_equivalent
from drone_nav.geometry.frames import Array, compute_xy_norm, vector_to_angle, wrap_angle
from drone_nav.geometry.paths import resample_by_count
from drone_nav.language.lexicon import get_lexicon, get_plain_name
from drone_nav.planning.targets import NOT_FOUND
from drone_nav.task.episode import Episode
from drone_nav.task.flight import COLLIDED, GAVE_UP, OUT_OF_STEPS, REFUSED, Flight
from drone_nav.task.plan import Route, Target
from drone_nav.task.plan_text import format_step, format_target
from drone_nav.task.world import SUCCESS_M

type CauseName = Literal[
    "fault", "refused", "collided", "misread", "never seen", "out of steps", "gave up",
    "stopped short", "wrong object", "wrong position", "wrong route",
]  # fmt: skip

NEAR_OBJECT_M = 1.1
"""A leg ends within this distance of its object's centre: 0.85 m for `past`, plus a tolerance."""
PATH_POINT_COUNT = 200


class Cause(NamedTuple):
    name: CauseName
    evidence: str
    """The stored facts that suggest it."""


def _find_objects_near(episode: Episode, point: Array) -> list[int]:
    """Return the indices in `arena.objects` within `NEAR_OBJECT_M` of `point`, nearest first."""
    distances = compute_xy_norm(episode.arena.objects.positions - point)
    return [index for index in distances.argsort().tolist() if distances[index] < NEAR_OBJECT_M]


def _describe_object(episode: Episode, index: int) -> str:
    kinds, positions = episode.arena.objects
    x, y = positions[index]
    return f"the {get_plain_name(kinds[index], episode.arena.catalogue)} at ({x:.1f}, {y:.1f})"


def _compare_plans(episode: Episode, flight: Flight) -> Cause | None:
    if not flight.plan or not episode.reference_plan:
        return None
    lexicon = get_lexicon(episode.arena.catalogue)
    if are_plans_equivalent(
        flight.plan, episode.reference_plan, lambda text: lexicon.match(text) or {}
    ):
        return None
    steps = "; ".join(map(format_step, episode.reference_plan.steps))
    return Cause("misread", f"the plan differs from the episode's reference plan: {steps}")


def _get_last_target(flight: Flight) -> Target | None:
    """Return the target of the plan's last step, if that ends near one object."""
    step = flight.plan.steps[-1] if flight.plan else None
    if not isinstance(step, Route) or step.relation == "between":
        return None
    return step.target if step.distance_m < NEAR_OBJECT_M else None


def _find_goal_objects(episode: Episode, flight: Flight) -> tuple[list[int], Cause | None]:
    """Return the objects near the path's end that the plan's last target names.

    If it names none of them, return them all, and a misreading unless a reference plan agrees.
    """
    indices, target = _find_objects_near(episode, episode.points[-1]), _get_last_target(flight)
    fits = get_lexicon(episode.arena.catalogue).match(target.description) if target else None
    if not (indices and target and fits):
        return indices, None
    kinds = episode.arena.objects.kinds
    named_indices = [index for index in indices if kinds[index] in fits]
    if named_indices or episode.reference_plan:
        return named_indices or indices, None
    goal = _describe_object(episode, indices[0])
    evidence = f"the plan ends at {format_target(target)}, but the path ends near {goal}"
    return indices, Cause("misread", evidence)


def _was_in_view(flight: Flight, point: Array, fov_deg: float) -> bool:
    """Whether `point` (2,) was ever in the horizontal field of view. True if yaws are unknown."""
    if flight.yaws is None:
        return True
    bearings = wrap_angle(vector_to_angle(point - flight.positions) - flight.yaws)
    return bool((abs(bearings) < math.radians(fov_deg) / 2).any())


def _is_path_prefix(episode: Episode, flight: Flight) -> bool:
    """Whether the flight stayed in the path's corridor, and ended on the path before its end."""
    path = resample_by_count(episode.points, PATH_POINT_COUNT)
    distances = compute_xy_norm(flight.positions[:, None] - path)
    has_overshot = (compute_xy_norm(flight.positions - path[-1]) < SUCCESS_M).any()
    return bool(
        distances.min(axis=1).max() < CORRIDOR_M
        and distances[-1].min() < SUCCESS_M
        and (not has_overshot or math.dist(path[0], path[-1]) < SUCCESS_M)
    )


def _explain_wrong_stop(episode: Episode, flight: Flight, score: Score, fov_deg: float) -> Cause:
    distance = f"it stopped {score.stop_distance:.2f} m from the path's end"
    if _is_path_prefix(episode, flight):
        return Cause("stopped short", f"{distance}, while on the path")
    goal_indices, misreading = _find_goal_objects(episode, flight)
    if misreading:
        return misreading
    end_indices = _find_objects_near(episode, flight.positions[-1])
    if shared := [index for index in goal_indices if index in end_indices]:
        return Cause("wrong position", f"{distance}, near {_describe_object(episode, shared[0])}")
    if goal_indices:
        goal = _describe_object(episode, goal_indices[0])
        points = episode.arena.objects.positions[goal_indices]
        if not any(_was_in_view(flight, point, fov_deg) for point in points):
            return Cause("never seen", f"the camera never faced {goal}, near the path's end")
        if end_indices and score.stop_distance > NEAR_OBJECT_M:
            reached = _describe_object(episode, end_indices[0])
            return Cause("wrong object", f"it stopped near {reached}; the path ends near {goal}")
    return Cause("wrong position" if score.frechet < NEAR_OBJECT_M else "wrong route", distance)


def infer_cause(episode: Episode, flight: Flight, score: Score, fov_deg: float) -> Cause | None:
    """Return the first cause that applies, or None if `flight` followed its path.

    `fov_deg` is the camera's horizontal field of view.
    """
    if score.followed:
        return None
    reason = flight.reason or ""
    if flight.fault:
        return Cause("fault", flight.fault)
    if reason.startswith(REFUSED):
        return Cause("refused", reason.removeprefix(REFUSED))
    if reason.startswith(COLLIDED):
        return Cause("collided", reason.removeprefix(COLLIDED))
    if cause := _compare_plans(episode, flight):
        return cause
    if score.success and score.frechet < CORRIDOR_M:
        return Cause("wrong route", "it missed a required height, heading, wait, speed or distance")
    if score.success:
        return Cause("wrong route", f"it arrived, with a Fréchet distance of {score.frechet:.2f} m")
    if reason.startswith(OUT_OF_STEPS):
        return Cause("out of steps", reason.removeprefix(OUT_OF_STEPS))
    if flight.stopped:
        return _explain_wrong_stop(episode, flight, score, fov_deg)
    evidence = reason.removeprefix(GAVE_UP) or "it did not stop, and no reason is stored"
    if not reason.endswith(NOT_FOUND):
        return Cause("gave up", evidence)
    return _find_goal_objects(episode, flight)[1] or Cause("never seen", evidence)

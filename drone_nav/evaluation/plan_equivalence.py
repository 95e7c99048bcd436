"""Compares plans by meaning, by reducing each to a canonical form."""

import math
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from drone_nav.task.plan import (
    Climb,
    Face,
    Land,
    Motion,
    Move,
    Plan,
    Retreat,
    Route,
    Step,
    TakeOff,
    Target,
    Turn,
    Wait,
)

type NameMatcher = Callable[[str], Mapping[str, float]]
"""Maps a description to how well it fits each landmark kind."""

HINT_ANGLES_DEG = {"left": 90, "right": -90, "behind": 180}
TOLERANCE = 1e-3
"""The greatest difference between equal quantities, in metres, seconds or degrees."""
_SAME = Target(reference="same")


def _normalise_target(target: Target, match_name: NameMatcher) -> Target:
    """Replace each description in `target` by the kinds that fit it best."""
    fits = match_name(target.description) if target.description else {}
    best_fit = max(fits.values(), default=0)
    kinds = sorted(kind for kind, fit in fits.items() if fit == best_fit)
    is_generic = not target.description or len(kinds) == len(match_name(""))
    exclusions = (_normalise_target(excluded, match_name) for excluded in target.excluding)
    return target.model_copy(
        update={
            "description": "" if is_generic else " ".join(kinds) or target.description.casefold(),
            "order": target.order or ("nearest" if target.rank > 1 or target.relative_to else None),
            "relative_to": target.relative_to and _normalise_target(target.relative_to, match_name),
            "excluding": tuple(sorted(map(_drop_every, exclusions), key=repr)),
        }
    )


def _drop_every(target: Target) -> Target:
    """For a target that applies to all of its matches in any case."""
    return target.model_copy(update={"every": False})


def _normalise_reference(target: Target, previous: Target | None) -> Target:
    """Drop a description that repeats `previous`, so that "the cone" again equals "it"."""
    if previous is None or target.description not in ("", previous.description):
        return target
    if target.reference:
        return Target(reference=target.reference)
    return _SAME if target == Target(description=previous.description) else target


def _normalise_fields(step: Step, match_name: NameMatcher) -> Step:
    """Normalise the targets and angles of `step`, and reset fields that have no effect."""
    changes: dict[str, Any] = {"text": ""}
    if isinstance(step, Motion):
        clearances = (
            clearance.model_copy(
                update={"target": _drop_every(_normalise_target(clearance.target, match_name))}
            )
            for clearance in step.keep_clear
        )
        changes["keep_clear"] = tuple(sorted(clearances, key=repr))
    if isinstance(step, Route | Retreat | Face):
        changes["target"] = _normalise_target(step.target, match_name)
    match step:
        case Route(relation="between"):
            pair = (step.target, step.second_target or step.target)
            targets = sorted(
                (_drop_every(_normalise_target(t, match_name)) for t in pair), key=repr
            )
            changes |= {"target": targets[0], "second_target": targets[1], "side": "left"}
        case Route(relation="to" | "over"):
            changes["side"] = "left"
        case Move():
            changes["bearing_deg"] = step.bearing_deg % 360
        case Turn(frame="world"):
            changes["angle_deg"] = step.angle_deg % 360
        case Face():
            changes["offset_deg"] = step.offset_deg % 360
    return step.model_copy(update=changes)


def _expand_steps(plan: Plan, match_name: NameMatcher) -> Iterator[Step]:
    """Yield normalised steps, with each hint as a `Turn` and each height as a `Climb`."""
    previous_target = None
    for step in (_normalise_fields(step, match_name) for step in plan.steps):
        changes: dict[str, Any] = {}
        if isinstance(step, Motion) and step.height_m:
            yield Climb(height_m=step.height_m)
            changes["height_m"] = None
        if isinstance(step, Route) and step.hint:
            yield Turn(angle_deg=HINT_ANGLES_DEG[step.hint])
            changes["hint"] = None
        if isinstance(step, Route | Retreat | Face):
            changes["target"] = _normalise_reference(step.target, previous_target)
            previous_target = previous_target if changes["target"].reference else step.target
        yield step.model_copy(update=changes)


def _merge_steps(first: Step, second: Step) -> Step | None:
    """Return one step that equals `first` followed by `second`, if there is one."""

    def add_field(name: str, **changes: object) -> Step | None:
        total = {name: getattr(first, name) + getattr(second, name)}
        merged = first.model_copy(update=total)
        return merged if merged == second.model_copy(update=total | changes) else None

    match first, second:
        case Wait(), Wait():
            return add_field("duration_s")
        case Move(), Move():
            return add_field("distance_m")
        case Turn(frame="body"), Turn() if first.angle_deg * second.angle_deg > 0:
            return add_field("angle_deg")
        case Climb(relative=True), Climb() if first.height_m * second.height_m > 0:
            return add_field("height_m")
        case Route(relation="circle"), Route() if second.target == _SAME:
            return add_field("laps", target=first.target)
        case Route(relation="to"), Route() if second.target == _SAME:
            # A plain approach stays on the line from which the next leg's sides are seen.
            approach = Route(target=_SAME, speed_m_s=second.speed_m_s, keep_clear=second.keep_clear)
            if first.model_copy(update={"target": _SAME}) == approach:
                return second.model_copy(update={"target": first.target})
    return None


def normalise_plan(plan: Plan, match_name: NameMatcher) -> list[Step]:
    """Return the canonical steps of `plan`, for a drone that starts in the air."""
    steps: list[Step] = []
    height_m: float | None = None
    for step in _expand_steps(plan, match_name):
        match step:
            case TakeOff() if height_m != 0:
                continue
            case Climb(relative=False) if step.height_m == height_m:
                continue
            case Climb(relative=False):
                height_m = step.height_m
            case Land():
                height_m = 0
            case Climb() | TakeOff():
                height_m = None
            case Move() if step.elevation_deg:
                height_m = None
        if steps and (merged := _merge_steps(steps[-1], step)):
            steps[-1] = merged
        else:
            steps.append(step)
    half_turn = Turn(angle_deg=180)
    return [half_turn if step == Turn(angle_deg=-180) else step for step in steps]


def _is_close(first: object, second: object) -> bool:
    """Compare nested dictionaries and sequences, with `TOLERANCE` on numbers."""
    match first, second:
        case dict(), dict():
            return _is_close([*first.items()], [*second.items()])
        case list() | tuple(), list() | tuple():
            return len(first) == len(second) and all(map(_is_close, first, second, strict=True))
        case float() | int(), float() | int():
            return math.isclose(first, second, abs_tol=TOLERANCE)
    return first == second


def are_plans_equivalent(first: Plan, second: Plan, match_name: NameMatcher) -> bool:
    """Return whether the plans have the same canonical steps."""
    return _is_close(
        *(
            [step.model_dump() for step in normalise_plan(plan, match_name)]
            for plan in (first, second)
        )
    )

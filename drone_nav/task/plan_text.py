"""Prints a plan in English."""

import math

from drone_nav.task.plan import (
    Climb,
    Face,
    GoToFence,
    GoToPoint,
    Land,
    Look,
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

_BODY_BEARINGS = {0: "forward", 90: "left", 180: "backwards", 270: "right"}
_WORLD_BEARINGS = dict(
    zip(
        range(0, 360, 45),
        ("east", "northeast", "north", "northwest", "west", "southwest", "south", "southeast"),
        strict=True,
    )
)


def _format_number(value: float) -> str:
    return f"{round(value, 3):g}"


def _format_length(length_m: float) -> str:
    return f"{_format_number(length_m)} m"


def _format_ordinal(number: int) -> str:
    suffix = "th" if 10 < number % 100 < 14 else {1: "st", 2: "nd", 3: "rd"}.get(number % 10, "th")
    return f"{number}{suffix}"


def _format_angle(angle_deg: float) -> str:
    return f"{_format_number(abs(angle_deg))} degrees {'left' if angle_deg > 0 else 'right'}"


def _format_bearing(bearing_deg: float, frame: str) -> str:
    names = _WORLD_BEARINGS if frame == "world" else _BODY_BEARINGS
    if name := names.get(round(bearing_deg, 3) % 360):  # type: ignore[call-overload]
        return str(name)
    origin = "east" if frame == "world" else "the heading"
    return f"{_format_angle(math.remainder(bearing_deg, 360))} of {origin}"


def format_target(target: Target) -> str:
    """Return a noun phrase, such as "the 2nd cone from the left"."""
    noun = target.description or "object"
    rank = f"{_format_ordinal(target.rank)} " if target.rank > 1 else ""
    reference = format_target(target.relative_to) if target.relative_to else ""
    if target.reference:
        phrase = f"the {target.reference} {noun}"
    elif target.every:
        phrase = f"all the {noun}" if noun.endswith("s") and noun[-2:] != "us" else f"every {noun}"
    elif target.order in ("nearest", "farthest") and reference:
        preposition = "to" if target.order == "nearest" else "from"
        phrase = f"the {noun} {rank}{target.order} {preposition} {reference}"
    elif target.order in ("nearest", "farthest", "middle", None):
        phrase = " ".join(f"the {rank}{target.order or ''} {noun}".split())
    elif reference:
        phrase = f"the {rank}{noun} {target.order} of {reference}"
    else:
        phrase = f"the {_format_ordinal(target.rank)} {noun} from the {target.order}"
    exclusions = " and ".join(map(format_target, target.excluding))
    return f"{phrase} except {exclusions}" if exclusions else phrase


def _format_route(step: Route) -> str:
    target, distance = format_target(step.target), _format_length(step.distance_m)
    match step.relation:
        case "to":
            return f"go to {distance} before {target}"
        case "beside":
            return f"go to {distance} to the {step.side} of {target}"
        case "past":
            return f"pass {target}, {distance} to its {step.side}"
        case "behind":
            return f"go {distance} behind {target}, round its {step.side}"
        case "circle":
            direction = "clockwise" if step.side == "left" else "counter-clockwise"
            laps = "once" if step.laps == 1 else f"{_format_number(step.laps)} times"
            return f"circle {target} {laps}, {direction}, at a radius of {distance}"
        case "between" if step.second_target:
            return f"go between {target} and {format_target(step.second_target)}"
        case "between":
            return f"go between the two that match {step.target.description!r}"
        case "over":
            offsets = [
                f"{_format_length(abs(offset_m))} {names[offset_m < 0]}"
                for offset_m, names in zip(
                    step.offset_m, (("east", "west"), ("north", "south")), strict=True
                )
                if offset_m
            ]
            return f"go to {' and '.join(offsets)} of {target}" if offsets else f"go over {target}"


def _format_action(step: Step) -> str:
    match step:
        case Route():
            return _format_route(step)
        case GoToFence():
            return f"go to {_format_length(step.distance_m)} before the {step.fence} fence"
        case GoToPoint(point="start" | "centre"):
            return f"go to the {step.point}"
        case GoToPoint(point="east" | "north" | "west" | "south"):
            return f"go to the middle of the {step.point} side"
        case GoToPoint():
            return f"go to the {step.point} corner"
        case Move():
            text = f"move {_format_length(step.distance_m)} "
            text += _format_bearing(step.bearing_deg, step.frame)
            if step.elevation_deg:
                slope = "climbing" if step.elevation_deg > 0 else "descending"
                text += f", {slope} at {_format_number(abs(step.elevation_deg))} degrees"
            return text
        case Retreat():
            return f"move {_format_length(step.distance_m)} away from {format_target(step.target)}"
        case Turn(frame="world"):
            return f"face {_format_bearing(step.angle_deg, 'world')}"
        case Turn():
            return f"turn {_format_angle(step.angle_deg)}"
        case Face(offset_deg=0):
            return f"face {format_target(step.target)}"
        case Face(offset_deg=180 | -180):
            return f"face away from {format_target(step.target)}"
        case Face():
            return f"face {_format_angle(step.offset_deg)} of {format_target(step.target)}"
        case Climb(relative=True):
            verb = "climb" if step.height_m > 0 else "descend"
            return f"{verb} by {_format_length(abs(step.height_m))}"
        case Climb():
            return f"go to a height of {_format_length(step.height_m)}"
        case TakeOff():
            return "take off"
        case Land():
            return "land"
        case Look():
            return f"look for {format_target(step.target)}" if step.target else "look around"
        case Wait():
            return f"wait {_format_number(step.duration_s)} s"


def format_step(step: Step) -> str:
    """Return one clause, with the step's constraints."""
    parts = [_format_action(step)]
    if isinstance(step, Motion | Climb) and step.speed_m_s:
        parts.append(f"at up to {_format_number(step.speed_m_s)} m/s")
    if isinstance(step, Motion):
        if step.height_m:
            parts.append(f"at a height of {_format_length(step.height_m)}")
        parts += (
            f"keeping {_format_length(clearance.distance_m)} from {format_target(clearance.target)}"
            for clearance in step.keep_clear
        )
    return ", ".join(parts)


def format_plan(plan: Plan) -> str:
    """Return one numbered line for each step."""
    clauses = map(format_step, plan.steps)
    return "\n".join(f"{n}. {text[0].upper()}{text[1:]}." for n, text in enumerate(clauses, 1))

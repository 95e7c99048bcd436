"""Builds the steps of one clause, without its constraints."""

import math
from collections.abc import Callable
from typing import Any, cast

from drone_nav.assets.catalogue import LANDMARK_HEIGHT_M
from drone_nav.language.arguments import Arguments, ParseError, convert_span
from drone_nav.language.labels import (
    BODY_DEG,
    COMPASS_DEG,
    OFFSET_RESOLUTION_M,
    ROUTE_KINDS,
    UNSUPPORTED,
)
from drone_nav.language.quantities import parse_clock_bearing
from drone_nav.task.plan import (
    FENCE_STANDOFF_M,
    STANDOFF_M,
    Climb,
    Face,
    GoToFence,
    GoToPoint,
    Land,
    Look,
    Move,
    Retreat,
    Route,
    Step,
    TakeOff,
    Turn,
)

DEFAULT_RETREAT_M = 0.5
HINTS = {
    "left": "left", "forward_left": "left", "back_left": "left", "back": "behind",
    "right": "right", "forward_right": "right", "back_right": "right",
}  # fmt: skip
"""`Route.hint` for each direction in which a target is said to lie."""


def _report_missing(arguments: Arguments, missing: str, example: str) -> ParseError:
    cause = f"it does not say {missing}"
    return ParseError(arguments.clause.words, cause, f"say, for example, {example!r}")


def _take_offset(arguments: Arguments) -> tuple[float, float]:
    """Return the metres east and north of the target at which the clause ends."""
    labels, spans = arguments.clause.labels, arguments.take_all("offset")
    parts = [(convert_span(span, "length"), span.labels["selector"]) for span in spans]
    if not spans and labels["direction"] in COMPASS_DEG:
        parts = [(STANDOFF_M, labels["direction"])]
    if any(direction not in COMPASS_DEG for _, direction in parts):
        raise _report_missing(arguments, "in which direction", "1 m north of the rock")
    east, north = (
        sum(length * project(math.radians(COMPASS_DEG[direction])) for length, direction in parts)
        or int(labels[head]) * OFFSET_RESOLUTION_M * (not spans)
        for project, head in ((math.cos, "offset_east"), (math.sin, "offset_north"))
    )
    return round(east, 6) + 0, round(north, 6) + 0


def _build_route(arguments: Arguments) -> list[Step]:
    labels = arguments.clause.labels
    relation = labels["kind"]
    fields: dict[str, Any] = {"target": arguments.take_target()}
    if relation == "between":
        if second := arguments.take_span("second") or arguments.take_span("target"):
            fields["second_target"] = arguments.build_target(second)
        elif not fields["target"].description.partition(" with ")[0].endswith(("s", "i", "men")):
            raise ParseError(
                arguments.clause.words, "it does not name two objects", "name both", True
            )
    elif (standoff := arguments.take_quantity("standoff", "length")) is not None:
        is_vertical = relation == "over"
        fields |= (
            {"height_m": round(LANDMARK_HEIGHT_M + standoff, 6)}
            if is_vertical
            else {"distance_m": standoff}
        )
    if relation == "over":
        fields["offset_m"] = _take_offset(arguments)
    if relation in ("beside", "past", "behind", "circle"):
        fields["side"] = labels["side"]
    if relation == "circle":
        if (diameter := arguments.take_quantity("diameter", "length")) is not None:
            fields["distance_m"] = diameter / 2
        if (count := arguments.take_quantity("count", "count")) is not None:
            fields["laps"] = count
        if (angle := arguments.take_quantity("angle", "angle")) is not None:
            fields["laps"] = fields.get("laps", 1) * angle / 360
        if arguments.take_span("duration"):
            raise _report_missing(arguments, "how many laps", "circle the rock twice")
    hint = HINTS.get(labels["direction"])
    return [Route.model_validate(fields | {"relation": relation, "hint": hint})]


def _take_bearing(arguments: Arguments) -> tuple[float | None, str]:
    """Return the counter-clockwise degrees that the clause states, if any, and their frame."""
    direction = arguments.clause.labels["direction"]
    if (heading := arguments.take_quantity("heading", "angle")) is not None:
        return 180 - (90 + heading) % 360, "world"
    if not (span := arguments.take_span("angle")):
        if direction in COMPASS_DEG:
            return COMPASS_DEG[direction], "world"
        return BODY_DEG.get(direction), "body"
    try:
        if (bearing := parse_clock_bearing(span.texts)) is not None:
            return bearing, "body"
    except ValueError as error:
        raise ParseError(span.words, str(error)) from None
    angle = convert_span(span, "angle")
    if direction in ("left", "forward_left", "right", "forward_right"):
        return math.copysign(angle, BODY_DEG[direction]), "body"
    if angle % 180 == 0 and direction not in COMPASS_DEG:
        return angle, "body"
    raise _report_missing(arguments, "whether that is left or right", "45 degrees to the left")


def _take_distance(arguments: Arguments, example: str) -> float:
    """Return the stated distance, or the product of the stated speed and duration."""
    if (distance := arguments.take_quantity("distance", "length")) is not None:
        return distance
    speed = next((span for span in arguments.clause.spans if span.role == "speed"), None)
    if speed and (duration := arguments.take_quantity("duration", "duration")) is not None:
        return round(convert_span(speed, "speed") * duration, 6)
    raise _report_missing(arguments, "how far", example)


def _build_move(arguments: Arguments) -> list[Step]:
    if arguments.clause.labels["direction"] in ("up", "down"):
        return _build_climb(arguments)
    distance = _take_distance(arguments, "go forward 1 m")
    bearing, frame = _take_bearing(arguments)
    if arguments.take_span("duration"):
        raise ParseError(
            arguments.clause.words, "it cannot time a move", "give a distance and a speed"
        )
    return [Move(distance_m=distance, bearing_deg=bearing or 0, frame=cast("Any", frame))]


def _build_climb(arguments: Arguments) -> list[Step]:
    if (height := arguments.take_quantity("height", "length")) is not None:
        return [Climb(height_m=height)]
    distance = _take_distance(arguments, "climb to 1.5 m")
    sign = {"up": 1, "down": -1}.get(arguments.clause.labels["direction"])
    if sign is None:
        raise _report_missing(arguments, "whether that is up or down", "go up 50 cm")
    if (angle := arguments.take_quantity("angle", "angle")) not in (None, 90):
        return [Move(distance_m=distance, elevation_deg=sign * angle)]
    return [Climb(height_m=sign * distance, relative=True)]


def _build_turn(arguments: Arguments) -> list[Step]:
    labels = arguments.clause.labels
    has_angle = any(span.role in ("angle", "heading") for span in arguments.clause.spans)
    if labels["kind"] == "spin" and not has_angle:
        count = arguments.take_quantity("count", "count")
        sign = -1 if labels["direction"] == "right" else 1
        return [Turn(angle_deg=sign * 360 * (1 if count is None else count))]
    angle, frame = _take_bearing(arguments)
    if angle is None or (labels["direction"] == "forward" and not has_angle):
        raise _report_missing(arguments, "which way to turn", "turn left")
    return [Turn(angle_deg=angle, frame=cast("Any", frame))]


def _build_fence(arguments: Arguments) -> list[Step]:
    direction = arguments.clause.labels["direction"]
    if direction not in ("east", "north", "west", "south"):
        raise _report_missing(arguments, "which fence", "go to the north fence")
    standoff = arguments.take_quantity("standoff", "length")
    distance = FENCE_STANDOFF_M if standoff is None else standoff
    return [GoToFence.model_validate({"fence": direction, "distance_m": distance})]


def _build_point(arguments: Arguments) -> list[Step]:
    labels = arguments.clause.labels
    if labels["kind"] == "corner" and labels["direction"] not in COMPASS_DEG:
        raise _report_missing(arguments, "which corner", "go to the north-east corner")
    point = labels["direction" if labels["kind"] == "corner" else "kind"]
    return [GoToPoint(point=cast("Any", point))]


def _build_retreat(arguments: Arguments) -> list[Step]:
    distance = arguments.take_quantity("distance", "length")
    distance = DEFAULT_RETREAT_M if distance is None else distance
    return [Retreat(target=arguments.take_target(), distance_m=distance)]


def _build_face(arguments: Arguments) -> list[Step]:
    kind = arguments.clause.labels["kind"]
    face = Face(target=arguments.take_target(), offset_deg=180 * (kind == "face_away"))
    if kind == "toward":
        return [face, Move(distance_m=_take_distance(arguments, "move 1 m towards the rock"))]
    return [face]


def _build_shuttle(arguments: Arguments) -> list[Step]:
    if not any(span.role == "count" for span in arguments.clause.spans):
        raise _report_missing(arguments, "how many times", "back and forth twice")
    return [Route(target=arguments.take_target(role)) for role in ("target", "second")]


def _build_look(arguments: Arguments) -> list[Step]:
    span = arguments.take_span("target")
    return [Look(target=arguments.build_target(span) if span else None)]


REFUSED_KINDS = {"look": UNSUPPORTED["question"], "through": UNSUPPORTED["relation"]}
"""The cause and the suggestion for each kind of clause that the executor cannot fly."""
STEP_BUILDERS: dict[str, Callable[[Arguments], list[Step]]] = {
    **dict.fromkeys(ROUTE_KINDS, _build_route),
    **dict.fromkeys(("start", "centre", "corner"), _build_point),
    **dict.fromkeys(("turn", "spin"), _build_turn),
    **dict.fromkeys(("face", "face_away", "toward"), _build_face),
    "look": _build_look,
    "shuttle": _build_shuttle,
    "fence": _build_fence,
    "move": _build_move,
    "retreat": _build_retreat,
    "climb": _build_climb,
    "take_off": lambda _: [TakeOff()],
    "land": lambda _: [Land()],
    "wait": lambda _: [],
}
"""For each kind of clause but the repeats. A duration adds its `Wait` to any of them."""

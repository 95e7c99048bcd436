"""The rule, the clause labels and the slots with which to write each type of step."""

import math
from collections.abc import Callable
from functools import partial
from random import Random
from types import MappingProxyType
from typing import NamedTuple

from drone_nav.data.text import numerals
from drone_nav.data.text.phrases import PhraseWriter, Slots, UnsayableError, format_compass
from drone_nav.data.text.tokens import Labels, Token, create_tokens
from drone_nav.language.labels import BODY_DEG, COMPASS_DEG
from drone_nav.task.plan import Climb, Face, GoToFence, GoToPoint, Move, Retreat, Turn, Wait
from drone_nav.task.world import FENCES

OPPOSITE = {"left": "right", "right": "left"}
_COUNTER_CLOCKWISE = (
    *("counterclockwise", "anticlockwise") * 3,
    "counter-clockwise", "anti-clockwise", "counter clockwise", "ccw", "counter clock wise",
    "anti clockwise",
)  # fmt: skip
_CLOCKWISE = (*("clockwise",) * 9, "cw", "clock wise")
_BODY_DIRECTIONS = {degrees: name for name, degrees in BODY_DEG.items()}
_COMPASS_DIRECTIONS = {degrees: name for name, degrees in COMPASS_DEG.items()}
_FENCE_COLOURS = {
    _COMPASS_DIRECTIONS[round(math.degrees(math.atan2(y, x)))]: colour
    for colour, (x, y) in FENCES.items()
}
_FORMATS: dict[str, Callable[[Random, float], str]] = {
    "angle": numerals.format_angle,
    "duration": numerals.format_duration,
    "speed": numerals.format_speed,
    "count": numerals.format_count,
}


class Template(NamedTuple):
    rule: str
    labels: Labels
    slots: Slots = MappingProxyType({})


def wrap_degrees(degrees: float) -> float:
    """Return the equivalent angle in (-180, 180]."""
    return 180 - (180 - degrees) % 360


def create_quantity_slot(rng: Random, role: str, value: float) -> Slots:
    """Return the slot named `role`, which writes `value`. It is a length unless `role` says not."""
    write = _FORMATS.get(role, numerals.format_length)
    slots = {role: lambda: create_tokens(write(rng, value), role)}
    if role == "count":
        slots["number"] = lambda: create_tokens(numerals.format_number(rng, value), role)
    return slots


def format_rotation(rng: Random, is_clockwise: bool) -> str:
    return rng.choice(_CLOCKWISE if is_clockwise else _COUNTER_CLOCKWISE)


def create_turn_slots(rng: Random, side: str) -> Slots:
    """Return the slots for the drone's own `side`."""
    return {
        "turn": lambda: side,
        "rotation": partial(format_rotation, rng, side == "right"),
        "nautical": lambda: "port" if side == "left" else "starboard",
    }


def create_compass_slots(writer: PhraseWriter, direction: str) -> Slots:
    slots: dict[str, Callable[[], str | list[Token]]] = {
        "compass": partial(format_compass, writer.rng, direction)
    }
    if direction in _FENCE_COLOURS:
        slots["colour"] = lambda: _FENCE_COLOURS[direction]
        slots["fence"] = lambda: writer.write_rule("fence-name", slots)
    else:
        slots["colour"] = lambda: _FENCE_COLOURS[direction[5:]]
        slots["colour2"] = lambda: _FENCE_COLOURS[direction[:5]]
    return slots


def _create_bearing_slots(rng: Random, degrees: float) -> Slots:
    """Return the slots for counter-clockwise `degrees` from the heading or, for a compass, east."""
    hour = round(-degrees / 30) % 12 or 12
    clock = f"{numerals.format_number(rng, hour)} " + rng.choice(("o'clock",) * 5 + ("oclock",))
    heading = (90 - degrees) % 360
    heading_text = rng.choice((f"{heading:03.0f}", f"{heading:g}", f"{heading:g} degrees"))
    return {
        **create_turn_slots(rng, "left" if degrees > 0 else "right"),
        **create_quantity_slot(rng, "angle", abs(degrees)),
        "turns": lambda: create_tokens(numerals.format_turns(rng, abs(degrees) / 360), "angle"),
        "clock": lambda: create_tokens(clock, "angle"),
        "heading": lambda: create_tokens(heading_text, "heading"),
        "lengthwise": lambda: "forward" if abs(degrees) < 90 else rng.choice(("back", "backwards")),
    }


def _create_distance_slot(rng: Random, metres: float) -> Slots:
    if metres == 0.3 and rng.random() < 0.6:
        vague = ("a bit", "a little", "a little bit", "a tad", "a touch", "slightly", "a smidge")
        return {"distance": lambda: create_tokens(rng.choice(vague), "distance")}
    return create_quantity_slot(rng, "distance", metres)


def create_move_template(writer: PhraseWriter, step: Move, continues: bool) -> Template:
    """`continues`: the step before is a move in the same direction."""
    rng, bearing, chance = writer.rng, wrap_degrees(step.bearing_deg), writer.rng.random()
    slots = {**_create_distance_slot(rng, step.distance_m), **_create_bearing_slots(rng, bearing)}
    side = "left" if bearing > 0 else "right"
    if step.elevation_deg:
        if bearing or step.frame == "world":
            raise UnsayableError("a slope that is not straight ahead")
        slots |= create_quantity_slot(rng, "angle", abs(step.elevation_deg))
        rule, direction = ("rise", "up") if step.elevation_deg > 0 else ("sink", "down")
        return Template(f"{rule}-sloped", {"kind": "climb", "direction": direction}, slots)
    if step.frame == "world":
        rule, direction = "bearing-heading", "none"
        if bearing in _COMPASS_DIRECTIONS and chance < 0.96:
            rule, direction = "compass", _COMPASS_DIRECTIONS[round(bearing)]
            if direction in _FENCE_COLOURS and chance < 0.06:
                rule = "towards-fence"
            elif direction in _FENCE_COLOURS and chance < 0.1:
                rule, bearing = "from-fence", wrap_degrees(bearing + 180)
            slots |= create_compass_slots(writer, _COMPASS_DIRECTIONS[round(bearing)])
    elif bearing % 30 == 0 and chance < (0.25 if bearing % 90 else 0.02):
        rule, direction = "bearing-clock", "none"
    elif bearing in (0, 180) or (abs(bearing) == 90 and chance < 0.95):
        direction = _BODY_DIRECTIONS[round(bearing)]
        rule = {"forward": "forward", "back": "backward"}.get(direction, "sideways")
    elif bearing in _BODY_DIRECTIONS and abs(bearing) != 90 and chance < 0.3:
        rule = "forward-diagonal" if abs(bearing) == 45 else "diagonal"
        direction = _BODY_DIRECTIONS[round(bearing)]
    else:
        rule, direction = "bearing", side
    if continues and rule in ("forward", "backward", "sideways", "compass") and chance > 0.4:
        rule = "move-more"
    return Template(rule, {"kind": "move", "direction": direction}, slots)


def create_turn_template(
    writer: PhraseWriter, step: Turn, must_be_exact: bool, continues: bool
) -> Template:
    """`must_be_exact`: a route follows, for which a turn with no angle would be only a hint."""
    rng, angle, chance = writer.rng, step.angle_deg, writer.rng.random()
    slots, kind = dict(_create_bearing_slots(rng, angle)), "turn"
    rule, direction = "turn-angle", "left" if angle > 0 else "right"
    if step.frame == "world":
        rule, direction = "turn-heading", "none"
        if wrap_degrees(angle) in _COMPASS_DIRECTIONS and chance < 0.95:
            rule, direction = "turn-compass", _COMPASS_DIRECTIONS[round(wrap_degrees(angle))]
            slots |= create_compass_slots(writer, direction)
    elif continues and chance < 0.4:
        rule = "turn-more"
    elif angle % 360 == 0 and angle and chance < 0.45:
        slots |= create_quantity_slot(rng, "count", abs(angle) / 360)
        kind, rule = "spin", "spin-sided"
        if angle > 0 and chance < 0.38:
            rule, direction = "spin" if angle == 360 else "spin-count", "none"
    elif angle > 0 and angle % 180 == 0 and chance < 0.88:
        is_numbered = must_be_exact or angle != 180 or chance < 0.4
        rule, direction = ("turn-unsided", "none") if is_numbered else ("turn-around", "back")
    elif abs(angle) == 180 and chance > 0.7:
        rule = "turn-around-sided"
    elif not must_be_exact and abs(angle) in (20, 90) and chance < 0.55:
        rule = "turn-side" if abs(angle) == 90 else "turn-slight"
    elif (
        angle % 90 == 0
        and abs(angle) <= 720
        and abs(angle) % 360 in (0, abs(angle))
        and chance > 0.9
    ):
        rule = "turn-fraction"
    elif angle % 30 == 0 and abs(angle) < 180 and 0.8 < chance <= 0.9:
        rule, direction = "turn-clock", "none"
    return Template(rule, {"kind": kind, "direction": direction}, slots)


def create_climb_template(writer: PhraseWriter, step: Climb) -> Template:
    if not step.relative:
        slots = create_quantity_slot(writer.rng, "height", step.height_m)
        return Template("climb-to", {"kind": "climb"}, slots)
    rule, direction = ("rise", "up") if step.height_m > 0 else ("sink", "down")
    slots = _create_distance_slot(writer.rng, abs(step.height_m))
    return Template(rule, {"kind": "climb", "direction": direction}, slots)


def create_wait_template(writer: PhraseWriter, step: Wait) -> Template:
    rule = "wait-brief" if step.duration_s == 2 and writer.rng.random() < 0.4 else "wait"
    slots = create_quantity_slot(writer.rng, "duration", step.duration_s)
    return Template(rule, {"kind": "wait"}, slots)


def create_face_template(writer: PhraseWriter, step: Face) -> Template:
    if step.offset_deg not in (0, 180):
        raise UnsayableError("offset_deg")
    slots = {
        "A": lambda: writer.write_target(step.target),
        **create_turn_slots(writer.rng, writer.rng.choice(("left", "right"))),
    }
    kind = "face_away" if step.offset_deg else "face"
    return Template(kind.replace("_", "-"), {"kind": kind}, slots)


def create_retreat_template(writer: PhraseWriter, step: Retreat) -> Template:
    rule = "retreat-plain" if step.distance_m == 0.5 and writer.rng.random() < 0.6 else "retreat"
    slots = {
        "A": lambda: writer.write_target(step.target),
        **_create_distance_slot(writer.rng, step.distance_m),
    }
    return Template(rule if rule in writer.grammar else "retreat", {"kind": "retreat"}, slots)


def create_fence_template(writer: PhraseWriter, step: GoToFence) -> Template:
    slots = {
        **create_compass_slots(writer, step.fence),
        **create_quantity_slot(writer.rng, "standoff", step.distance_m),
    }
    rule = "fence" if step.distance_m == GoToFence(fence="east").distance_m else "fence-standoff"
    return Template(rule, {"kind": "fence", "direction": step.fence}, slots)


def create_point_template(writer: PhraseWriter, step: GoToPoint) -> Template:
    if step.point not in COMPASS_DEG:
        return Template("home" if step.point == "start" else "centre", {"kind": step.point})
    rule = "edge" if step.point in _FENCE_COLOURS else "corner"
    slots = create_compass_slots(writer, step.point)
    return Template(rule, {"kind": "corner", "direction": step.point}, slots)

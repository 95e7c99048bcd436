"""The rule, the clause labels and the slots with which to write a `Route`."""

from functools import partial

from drone_nav.assets.catalogue import LANDMARK_HEIGHT_M
from drone_nav.data.text import numerals
from drone_nav.data.text.phrases import PhraseWriter, Slots, UnsayableError, format_compass
from drone_nav.data.text.templates import OPPOSITE, Template, create_quantity_slot, format_rotation
from drone_nav.data.text.tokens import Token, create_tokens
from drone_nav.task.plan import STANDOFF_M, Route

_RULES = {"beside": "side", "circle": "lap"}
UNSIDED_FRACTION = 0.4
"""Of the routes on the left, which is the default, those that name no side."""


def _write_offset(writer: PhraseWriter, offset_m: tuple[float, float]) -> list[Token]:
    east, north = offset_m
    parts = [(east, "east" if east > 0 else "west"), (north, "north" if north > 0 else "south")]
    tokens: list[Token] = []
    for length, direction in writer.rng.sample(parts, 2):
        if length:
            text = numerals.format_length(writer.rng, abs(length))
            quantity = create_tokens(text, "offset", {"selector": direction})
            slots: Slots = {"length": quantity.copy, "way": partial(str, direction)}
            tokens += [Token("and", "action")] * bool(tokens) + writer.write_rule("offset", slots)
    return tokens


def _create_slots(writer: PhraseWriter, step: Route, target_rule: str) -> Slots:
    rng, target, side = writer.rng, step.target, step.side

    def write_again() -> str | list[Token]:
        if target.reference or target.order or not target.description or rng.random() < 0.7:
            return "it"
        description = target.description
        noun = description.partition(" with ")[0].split()[-1]
        name = noun if " with " not in description and rng.random() < 0.3 else description
        return [Token("the", "action"), *create_tokens(name, "target")]

    def write_second() -> list[Token]:
        return writer.write_target(step.second_target, "second") if step.second_target else []

    return {
        "A": lambda: writer.write_target(target, rule=target_rule),
        "B": write_second,
        "it": write_again,
        "side": lambda: side,
        "other": lambda: OPPOSITE[side],
        "spin": partial(format_rotation, rng, side == "left"),
        "with": lambda: "with" if side == "left" else "against",
        "offset": partial(_write_offset, writer, step.offset_m),
        "bearing": lambda: format_compass(rng, rng.choice(("north", "south", "east", "west"))),
        "fraction": lambda: numerals.FRACTIONS.get(step.laps, ""),
        **{
            f"word:{word}": partial(create_tokens, word, "target", {"reference": "same"})
            for word in ("there", "its")
        },
        **create_quantity_slot(rng, "standoff", step.distance_m),
        **create_quantity_slot(rng, "diameter", 2 * step.distance_m),
        **create_quantity_slot(rng, "count", step.laps),
        **create_quantity_slot(rng, "angle", step.laps * 360),
    }


def _choose_rule(writer: PhraseWriter, step: Route) -> str:
    relation, target, chance = step.relation, step.target, writer.rng.random()
    rule = _RULES.get(relation, relation)
    if relation == "circle":
        if step.laps != 1:
            if step.laps < 1 and step.laps not in (0.25, 0.75):
                raise UnsayableError("laps")
            rule = "laps" if step.laps > 1 else "arc"
        elif step.distance_m != STANDOFF_M and chance < 0.2:
            rule = "lap-radius"
    elif any(step.offset_m):
        rule = "shifted"
    elif relation == "between":
        rule = "between" if step.second_target else "between-both"
    elif step.distance_m != STANDOFF_M:
        rule += "-standoff"
    elif relation == "to" and (target.every or target.reference == "same"):
        rule = "to-every" if target.every else "to-same"
    elif target.reference == "same" and not target.description and chance < 0.3:
        has_rule = relation == "beside" or (relation == "behind" and step.side == "left")
        rule += "-same" if has_rule else ""
    is_unsided = step.side == "left" and writer.rng.random() < UNSIDED_FRACTION
    return f"{rule}-plain" if is_unsided and f"{rule}-plain" in writer.grammar else rule


def create_route_template(writer: PhraseWriter, step: Route) -> tuple[Template, Route]:
    """Return the template, and `step` without the height and radius that the template states."""
    rng, target, rule, target_rule = writer.rng, step.target, _choose_rule(writer, step), ""
    labels: dict[str, str] = {"kind": step.relation, "side": step.side}
    if rule == "between-both":
        target_rule = "both"
    elif target.order in OPPOSITE and target.rank == 1 and not target.relative_to:
        target_rule = "pick-side-after" if rule in ("to", "over") and rng.random() < 0.5 else ""
    slots = dict(_create_slots(writer, step, target_rule))
    clearance = round((step.height_m or 0) - LANDMARK_HEIGHT_M, 6)
    east, north = step.offset_m
    if rule == "over" and clearance > 0 and round(clearance * 10, 5) % 1 == 0:
        slots |= create_quantity_slot(rng, "standoff", clearance)
        rule, step = "over-standoff", step.model_copy(update={"height_m": None})
    elif rule == "shifted" and sorted((abs(east), abs(north))) == [0, STANDOFF_M]:
        ways = {"east": east, "west": -east, "north": north, "south": -north}
        rule, labels["direction"] = "due", max(ways, key=ways.__getitem__)
        slots["compass"] = lambda: labels["direction"]
    if step.relation != "circle" or rule.startswith("lap-radius"):
        step = step.model_copy(update={"distance_m": STANDOFF_M})
    return Template(rule, labels, slots), step

"""Writes one step as a command: its phrase, its hint, its constraints and any self-correction."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from drone_nav.data.text import templates
from drone_nav.data.text.grammar import Phrase, read_rules
from drone_nav.data.text.phrases import PhraseWriter, Slots, UnsayableError
from drone_nav.data.text.route_templates import create_route_template
from drone_nav.data.text.templates import OPPOSITE, Template, create_quantity_slot
from drone_nav.data.text.tokens import Token, assign_clause, assign_role, create_tokens
from drone_nav.language.labels import COMPASS_DEG, QUANTITY_ROLES
from drone_nav.task import plan
from drone_nav.task.plan import CLEARANCE_M, SLOW_SPEED_M_S, STANDOFF_M, Route, Step

CORRECTION_FRACTION = 0.05
VERBS = frozenset(read_rules("joining")["verb"]) | {"climb", "descend", "rise", "land", "slide"}
CONSTRAINT_FIELDS = ("speed_m_s", "height_m", "keep_clear")
_SIDE_SLOTS = ("{side}", "{other}", "{spin}", "{with}", "{turn}", "{rotation}", "{nautical}")


class Constraint(NamedTuple):
    rule: str
    """Without its position suffix."""
    slots: Slots


def get_constraint(step: Step, field: str) -> Any:
    """Return the constraint in `field` of `step`, or None. A climb's height is no constraint."""
    is_climb_height = field == "height_m" and isinstance(step, plan.Climb)
    return None if is_climb_height else getattr(step, field, None) or None


def create_constraint(writer: PhraseWriter, field: str, value: Any) -> Constraint:
    """Return what must be written for the `value` of one of `CONSTRAINT_FIELDS`."""
    rng = writer.rng
    if field == "speed_m_s" and value == SLOW_SPEED_M_S and rng.random() < 0.85:
        return Constraint("slow", {})
    if field != "keep_clear":
        role = field.partition("_")[0]
        return Constraint(role, create_quantity_slot(rng, role, value))
    if len({clearance.distance_m for clearance in value}) > 1:
        raise UnsayableError("clearances that differ")
    tokens = writer.write_list([clearance.target for clearance in value], "avoided", {})
    slots = {"B": tokens.copy, **create_quantity_slot(rng, "clearance", value[0].distance_m)}
    return Constraint("avoid" if value[0].distance_m == CLEARANCE_M else "margin", slots)


def create_template(
    writer: PhraseWriter, steps: Sequence[Step], index: int
) -> tuple[Template, Step]:
    """Return the template of `steps[index]`, and that step without what the template states."""
    step, before = steps[index], steps[index - 1] if index else None
    match step:
        case Route():
            return create_route_template(writer, step)
        case plan.Move():
            fields = ("bearing_deg", "frame", "elevation_deg")
            continues = all(getattr(before, f, None) == getattr(step, f) for f in fields)
            template = templates.create_move_template(writer, step, continues)
        case plan.Turn():
            is_turning = isinstance(before, plan.Turn) and before.frame == "body"
            continues = is_turning and getattr(before, "angle_deg", 0) * step.angle_deg > 0
            is_before_route = any(isinstance(later, Route) for later in steps[index + 1 :][:1])
            template = templates.create_turn_template(writer, step, is_before_route, continues)
        case plan.Climb():
            template = templates.create_climb_template(writer, step)
        case plan.Wait():
            template = templates.create_wait_template(writer, step)
        case plan.Face():
            template = templates.create_face_template(writer, step)
        case plan.Retreat():
            template = templates.create_retreat_template(writer, step)
        case plan.GoToFence():
            template = templates.create_fence_template(writer, step)
        case plan.GoToPoint():
            template = templates.create_point_template(writer, step)
        case plan.TakeOff():
            template = Template("take-off", {"kind": "take_off"})
        case plan.Land():
            template = Template("landing", {"kind": "land"})
    return template, step


def _write_wrong_value(writer: PhraseWriter, slot: str, right: list[Token]) -> list[Token]:
    """Return what a speaker might say by mistake in place of the tokens `right`."""
    rng = writer.rng
    if slot in ("{A}", "{B}"):
        return writer.write_mention(writer.sample_distractor())
    if slot == "{compass}":
        return create_tokens(rng.choice([*COMPASS_DEG][::2]), "action")
    if slot in ("{spin}", "{rotation}"):
        is_clockwise = right[0].text in ("clockwise", "cw", "clock")
        return create_tokens(templates.format_rotation(rng, not is_clockwise), "action")
    if slot in _SIDE_SLOTS:
        return create_tokens(OPPOSITE[right[0].text], "action")
    role = slot[1:-1]
    values = {"angle": (15, 30, 45, 60, 90), "speed": (0.2, 0.5), "count": (2, 3, 4)}
    value = rng.choice(values.get(role, (0.5, 1, 1.5, 2, 3, 4, 5, 0.6096, 0.9144, 1.524)))
    wrong = create_quantity_slot(rng, role, value)[role]()
    assert isinstance(wrong, list)
    return wrong[:1] if rng.random() < 0.25 else wrong


def _write_with_correction(writer: PhraseWriter, phrase: Phrase, slots: Slots) -> list[Token]:
    """Return `phrase` with one slot first filled wrongly, and corrected at once or at its end."""
    rng, symbols = writer.rng, [symbol for symbol, _ in phrase]
    has_one_side = sum(symbol in _SIDE_SLOTS for symbol in symbols) == 1
    indices = [
        index
        for index, symbol in enumerate(symbols)
        if symbol in ("{A}", "{B}", "{compass}")
        or (symbol[0] == "{" and symbol[1:-1] in QUANTITY_ROLES and symbol != "{offset}")
        or (has_one_side and symbol in ("{side}", "{other}", "{turn}", "{spin}", "{rotation}"))
    ]
    if not indices or "{heading}" in symbols:
        return writer.fill_phrase(phrase, slots)
    index = rng.choice(indices)
    before, right, after = (
        writer.fill_phrase(part, slots)
        for part in (phrase[:index], phrase[index : index + 1], phrase[index + 1 :])
    )
    wrong = assign_role(_write_wrong_value(writer, symbols[index], right), "discarded")
    cue = writer.write_rule("correction", role="discarded")
    if rng.random() < 0.1:
        cue += [Token("not", "discarded"), *wrong, Token(",", "discarded")]
    if before and before[-1].text in ("to", "at", "by", "for", "around") and rng.random() < 0.25:
        cue.append(before[-1]._replace(role="discarded"))
    if symbols[index] != "{B}" and "{B}" not in symbols and rng.random() < 0.45:
        return [*before, *wrong, *after, *cue, *right]
    return [*before, *wrong, *cue, *right, *after]


def write_template(writer: PhraseWriter, template: Template) -> list[Token]:
    """Return the tokens of `template`, in no clause."""
    if template.rule not in writer.grammar:
        raise UnsayableError(template.rule)
    phrase = writer.grammar.sample_phrase(template.rule, writer.rng)
    if writer.rng.random() < CORRECTION_FRACTION:
        return _write_with_correction(writer, phrase, template.slots)
    return writer.fill_phrase(phrase, template.slots)


def _add_constraint(
    writer: PhraseWriter, tokens: list[Token], constraint: Constraint
) -> list[Token]:
    rule, slots = constraint
    chance = writer.rng.random()
    has_verb = len(tokens) > 1 and tokens[0].text in (*VERBS, "back") and tokens[1].text != "the"
    if chance < 0.3 and has_verb and f"{rule}-inside" in writer.grammar:
        return [tokens[0], *writer.write_rule(f"{rule}-inside", slots), *tokens[1:]]
    if chance > (0.65 if rule == "slow" else 0.8) and f"{rule}-before" in writer.grammar:
        return writer.write_rule(f"{rule}-before", slots) + tokens
    return tokens + writer.write_rule(f"{rule}-after", slots)


def _write_hint(writer: PhraseWriter, hint: str | None) -> list[Token]:
    """Return an inexact turn or move that leads into a route, with the connective."""
    rng, chance = writer.rng, writer.rng.random()
    if hint is None:
        template = Template("lead-in", {"kind": "move", "direction": "forward"})
    elif hint == "behind":
        rule, kind = ("move-vague-back", "move") if chance < 0.08 else ("turn-around", "turn")
        template = Template(rule, {"kind": kind, "direction": "back"})
    else:
        rule = (
            "move-vague-side" if chance < 0.08 else "turn-slight" if chance < 0.2 else "turn-side"
        )
        labels = {"kind": "move" if chance < 0.08 else "turn", "direction": hint}
        template = Template(rule, labels, templates.create_turn_slots(rng, hint))
    tokens = assign_clause(write_template(writer, template), dict(template.labels))
    return tokens + writer.write_rule("and", role="filler")


def _write_route(
    writer: PhraseWriter, template: Template, step: Route, add: Callable[[list[Token]], list[Token]]
) -> list[Token]:
    """Return a route with its hint. `add` adds the constraints to its clause."""
    rng, labels, chance = writer.rng, dict(template.labels), writer.rng.random()
    is_named = not (step.target.reference or step.target.every or template.rule == "between-both")
    can_state_hint = is_named and "direction" not in labels
    if can_state_hint and chance < (0.12 if step.hint else 0.09):
        rule = {None: "spot", "behind": "spot-behind"}.get(step.hint, "spot-side")
        labels["direction"] = {None: "none", "behind": "back"}.get(step.hint, str(step.hint))
        slots = {**template.slots, **templates.create_turn_slots(rng, str(step.hint))}
        tokens = writer.write_rule(rule, slots) + writer.write_rule("spot-and")
        again = {**template.slots, "A": template.slots["it"]}
        if template.rule == "to":
            template = template._replace(rule="to-same")
            again["word:there"] = lambda: "there"
        return assign_clause(add(tokens + writer.write_rule(template.rule, again)), labels)
    if can_state_hint and step.hint == "behind" and not step.target.order and chance < 0.25:
        labels["direction"] = "back"
        tokens = writer.write_target(step.target, rule="named-behind")
        template = template._replace(slots={**template.slots, "A": tokens.copy})
    elif step.hint or chance > 0.985:
        lead_in = _write_hint(writer, step.hint)
        return lead_in + assign_clause(add(write_template(writer, template)), labels)
    return assign_clause(add(write_template(writer, template)), labels)


def write_command(writer: PhraseWriter, template: Template, step: Step) -> list[Token]:
    """Return the clauses of `template` with the hint and the constraints that remain in `step`."""
    rng = writer.rng
    constraints = [
        create_constraint(writer, field, value)
        for field in CONSTRAINT_FIELDS
        if (value := get_constraint(step, field))
    ]
    rng.shuffle(constraints)
    if isinstance(step, Route) and step.distance_m != STANDOFF_M:
        rule = "circle-radius" if rng.random() < 0.93 else "circle-diameter"
        constraints.insert(0, Constraint(rule, template.slots))
    if template.rule == "to" and [c.rule for c in constraints] == ["avoid"] and rng.random() < 0.35:
        slots = {**template.slots, **constraints.pop().slots}
        template = template._replace(rule="avoid", slots=slots)

    def add_constraints(tokens: list[Token]) -> list[Token]:
        for constraint in constraints:
            tokens = _add_constraint(writer, tokens, constraint)
        return tokens

    if isinstance(step, Route):
        return _write_route(writer, template, step, add_constraints)
    tokens = write_template(writer, template)
    if isinstance(step, plan.Land | plan.Turn | plan.Face) and rng.random() < 0.05:
        constraints.append(Constraint("slow", {}))
    return assign_clause(add_constraints(tokens), dict(template.labels))

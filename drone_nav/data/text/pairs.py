"""Writes two consecutive steps as one construction, often against their flight order."""

from collections.abc import Sequence
from typing import NamedTuple

from drone_nav.data.text.commands import (
    CONSTRAINT_FIELDS,
    VERBS,
    get_constraint,
    write_command,
    write_template,
)
from drone_nav.data.text.phrases import PhraseWriter, UnsayableError
from drone_nav.data.text.templates import Template
from drone_nav.data.text.tokens import Token, assign_clause
from drone_nav.task.plan import Climb, Face, Land, Move, Route, Step, TakeOff, Turn, Wait

_PARTICIPLES = {
    "go": "gone", "fly": "flown", "rise": "risen", "come": "come", "get": "got", "do": "done",
    "make": "made", "take": "taken", "find": "found", "run": "run", "keep": "kept", "slide": "slid",
    "swing": "swung", "sweep": "swept",
}  # fmt: skip
_LANDING_RULES = {
    "forward": "land-at-move", "sideways": "land-at-sideways", "backward": "land-at-back",
    "compass": "land-at-compass", "face": "land-facing",
}  # fmt: skip
_PLACE_RULES = {
    "to": "land-at", "side": "land-at-side", "behind-plain": "land-at-behind",
    "between": "land-at-between", "to-standoff": "land-at-standoff", "home": "land-at-start",
    "centre": "land-at-centre", "corner": "land-at-corner", "fence": "land-at-fence",
}  # fmt: skip


class Command(NamedTuple):
    template: Template
    step: Step
    """Without what `template` states."""

    @property
    def is_simple(self) -> bool:
        """Whether the template alone states the step."""
        has_constraint = any(get_constraint(self.step, field) for field in CONSTRAINT_FIELDS)
        default = Route.model_fields["distance_m"].default
        is_plain_route = not isinstance(self.step, Route) or (
            not self.step.hint and self.step.distance_m == default
        )
        return is_plain_route and not has_constraint

    def write(self, writer: PhraseWriter, rule: str = "") -> list[Token]:
        """Return the command, or only the phrase of `rule` with its slots and labels."""
        if not rule:
            return write_command(writer, self.template, self.step)
        if not self.is_simple:
            raise UnsayableError(rule)
        tokens = write_template(writer, self.template._replace(rule=rule))
        return assign_clause(tokens, dict(self.template.labels))

    def write_form(self, writer: PhraseWriter, form: str) -> list[Token]:
        """Return it as "once past X" (`reached`), "passing X" (`way`) or "to X" (`ending`)."""
        return self.write(writer, f"{form}-{self.template.rule}")


def _inflect(tokens: list[Token], ending: str) -> list[Token]:
    """Return `tokens` with the leading verb ending in "ing" or as the participle, for "ed"."""
    verb = tokens[0].text
    if verb not in VERBS:
        raise UnsayableError(verb)
    stem = verb + verb[-1] if verb in ("stop", "get", "run", "slip", "zip") else verb
    text = stem.removesuffix("e") + ending
    return [
        tokens[0]._replace(text=_PARTICIPLES.get(verb, text) if ending == "ed" else text),
        *tokens[1:],
    ]


def _set_timing(tokens: Sequence[Token], timing: str) -> list[Token]:
    clauses = {id(t.clause): {**t.clause, "timing": timing} for t in tokens if t.clause}
    return [token._replace(clause=clauses.get(id(token.clause))) for token in tokens]


def _swap(writer: PhraseWriter, second: list[Token], first: list[Token]) -> list[Token]:
    comma = [Token(",", "filler")] * (writer.rng.random() < 0.2)
    return _set_timing(second, "late") + comma + _set_timing(first, "early")


def _write_by_rule(writer: PhraseWriter, rule: str, first: Command, second: Command) -> list[Token]:
    """Return a phrase of `rule`, whose slots {1} and {2} are the commands in flight order."""
    phrase = writer.grammar.sample_phrase(rule, writer.rng)
    is_swapped = next(symbol for symbol, _ in phrase if symbol[0] == "{")[1] in "2E"

    def mark(tokens: list[Token], timing: str) -> list[Token]:
        return _set_timing(tokens, timing) if is_swapped else tokens

    slots = {
        "1": lambda: mark(first.write(writer), "early"),
        "2": lambda: mark(second.write(writer), "late"),
        "1ing": lambda: mark(_inflect(first.write(writer), "ing"), "early"),
        "1ed": lambda: mark(_inflect(first.write(writer), "ed"), "early"),
        "2ing": lambda: mark(_inflect(second.write(writer), "ing"), "late"),
        "W": lambda: mark(first.write_form(writer, "way"), "early"),
        "E": lambda: mark(second.write_form(writer, "ending"), "late"),
    }
    return writer.fill_phrase(phrase, slots, "filler")


def _write_merged(writer: PhraseWriter, first: Command, second: Command) -> list[Token] | None:
    """Return the idiom for this pair of step types, or None if there is none."""
    one, two, rng = first.step, second.step, writer.rng
    slots = {**first.template.slots, **second.template.slots}
    place_rule = _PLACE_RULES.get(first.template.rule)
    landing_rule = place_rule or _LANDING_RULES.get(first.template.rule)
    if isinstance(two, Land) and landing_rule and rng.random() < 0.8:
        return _swap(writer, second.write(writer, "land"), first.write(writer, landing_rule))
    if isinstance(two, Wait) and first.template.rule in ("over", "over-standoff", "climb-to"):
        tokens = first.write(writer)
        ending = writer.write_rule("for-duration", slots)
        return tokens + assign_clause(ending, tokens[-1].clause)
    if isinstance(two, Wait) and place_rule:
        place = first.write(writer, place_rule)
        tokens = writer.write_rule("stay-at", {**slots, "W": place.copy})
        return assign_clause(tokens, place[0].clause)
    if isinstance(one, Wait) and isinstance(two, Land | TakeOff | Turn) and rng.random() < 0.5:
        return _swap(writer, second.write(writer), first.write(writer, "wait-after"))
    if isinstance(one, Wait) and rng.random() < 0.3:
        return first.write(writer, "wait-before") + second.write(writer)
    if (
        isinstance(one, TakeOff)
        and isinstance(two, Climb)
        and not two.relative
        and second.is_simple
    ):
        return assign_clause(writer.write_rule("take-off-to", slots), {"kind": "take_off"})
    if (
        first.template.rule == "face"
        and isinstance(two, Move)
        and second.template.rule == "forward"
    ):
        return write_command(writer, Template("toward", {"kind": "toward"}, slots), two)
    if (
        isinstance(one, Route)
        and isinstance(two, Face)
        and not two.offset_deg
        and rng.random() < 0.3
    ):
        return first.write(writer) + second.write(writer, "facing")
    return None


def write_pair(writer: PhraseWriter, first: Command, second: Command) -> list[Token]:
    """Return both commands in one construction. Raises `UnsayableError` if it does not suit."""
    rng, style = writer.rng, writer.rng.random()
    if rng.random() < 0.8 and (tokens := _write_merged(writer, first, second)):
        return tokens
    targets = [getattr(command.step, "target", None) for command in (first, second)]
    can_swap = not any(target and target.reference for target in targets)
    can_swap &= not second.template.rule.endswith("-more")
    is_way = f"way-{first.template.rule}" in writer.grammar
    has_ending = f"ending-{second.template.rule}" in writer.grammar
    if (
        is_way
        and has_ending
        and can_swap
        and rng.random() < (0.3 if first.template.rule == "to" else 0.75)
    ):
        if style < 0.2 and second.template.rule == "to":
            return _swap(writer, second.write(writer, "heading-for"), first.write(writer))
        if style < 0.65 or first.template.rule.startswith(("to", "side", "lap", "centre")):
            rule = (
                "end-then-route" if style < 0.4 and first.template.rule != "to" else "end-then-way"
            )
            return _write_by_rule(writer, rule, first, second)
        return _write_by_rule(writer, "route-then-end", first, second)
    if style < 0.4:
        reached = first.write_form(writer, "reached")
        if can_swap and not isinstance(second.step, Route) and rng.random() < 0.5:
            if reached[0].text not in ("when", "once", "after", "as", "at", "on", "upon"):
                raise UnsayableError("a trailing condition needs a conjunction")
            return _swap(writer, second.write(writer), reached)
        return reached + [Token(",", "filler")] * rng.randrange(2) + second.write(writer)
    if style < 0.52:
        done = _inflect(first.write(writer), "ed")
        opening = writer.write_rule("once-done", role="filler")
        if can_swap and style < 0.46:
            return _swap(writer, second.write(writer), opening + done)
        return [*opening, *done, Token(",", "filler"), *second.write(writer)]
    return _write_by_rule(
        writer, "out-of-order" if can_swap and style > 0.7 else "in-order", first, second
    )

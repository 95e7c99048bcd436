"""Writes a plan as an instruction, with a label for every word."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from random import Random

from drone_nav.data.text.commands import (
    CONSTRAINT_FIELDS,
    VERBS,
    create_constraint,
    create_template,
    get_constraint,
)
from drone_nav.data.text.grammar import Grammar
from drone_nav.data.text.noise import add_noise
from drone_nav.data.text.pairs import Command, write_pair
from drone_nav.data.text.phrases import PhraseWriter, UnsayableError
from drone_nav.data.text.templates import Template, create_quantity_slot
from drone_nav.data.text.tokens import (
    Token,
    assign_clause,
    assign_role,
    compute_true_probabilities,
    join_tokens,
)
from drone_nav.language.clauses import TaggedText
from drone_nav.language.decoder import decode_plan, extract_meaning
from drone_nav.language.lexicon import normalize_name
from drone_nav.language.words import find_words
from drone_nav.task.plan import Climb, Face, Move, Plan, Route, Step

MAX_ATTEMPTS = 20
_LIST_RULES = dict.fromkeys(("over", "lap-plain", "past-plain", "behind-plain"), "list-next") | {
    "past": "list-next-sided"
}
_PREPOSITIONS = (
    "to", "towards", "past", "over", "behind", "between", "around", "round", "forward", "back",
    "up", "down",
)  # fmt: skip
"""Words before which the verb may be dropped, as in "... and then past the rock"."""


def _write_tour(writer: PhraseWriter, commands: Sequence[Command]) -> list[Token]:
    rules = ["tour-first", *["tour-next"] * (len(commands) - 2), "tour-last"]
    pairs = zip(commands, rules, strict=True)
    return [token for command, rule in pairs for token in command.write(writer, rule)]


def _write_elliptical(
    writer: PhraseWriter, command: Command, previous: Command
) -> list[Token] | None:
    """Return `command` without the verb that it shares with `previous`, as in "and 2 m east"."""
    rule, step, before = command.template.rule, command.step, previous.step
    if not (command.is_simple and previous.is_simple):
        return None
    if f"{rule}-short" in writer.grammar and isinstance(before, Move | Climb):
        joiner = writer.write_rule("joiner", role="filler") if writer.rng.random() < 0.8 else []
        return joiner + command.write(writer, f"{rule}-short")
    is_named_route = isinstance(step, Route) and not step.target.reference
    if is_named_route and rule == previous.template.rule and rule in _LIST_RULES:
        return command.write(writer, _LIST_RULES[rule])
    return None


def _write_single(writer: PhraseWriter, command: Command, previous: Step | None) -> list[Token]:
    """Return a command with, at times, an aside or a first attempt that is withdrawn."""
    rng, chance, tokens = writer.rng, writer.rng.random(), command.write(writer)
    if chance < 0.04:
        return writer.write_rule("preamble", role="filler") + tokens
    if chance < 0.07:
        return tokens + assign_clause(
            writer.write_rule("contrast", role="filler"), tokens[-1].clause
        )
    if chance < 0.1:
        wrong = writer.write_rule("withdrawn", _create_withdrawn_slots(writer))
        cue = writer.write_rule("restart")
        instead = assign_clause(writer.write_rule("instead", role="filler"), tokens[-1].clause)
        return assign_role(wrong + cue, "discarded") + tokens + instead
    if chance < 0.15 and isinstance(previous, Route) and previous.target.description:
        return writer.write_rule("leaving", role="filler") + tokens
    is_verb = len(tokens) > 2 and tokens[0].text in VERBS and tokens[1].text in _PREPOSITIONS
    return tokens[1:] if previous and is_verb and rng.random() < 0.2 else tokens


def _create_withdrawn_slots(writer: PhraseWriter) -> dict[str, Callable[[], str | list[Token]]]:
    rng = writer.rng
    return {
        **create_quantity_slot(rng, "distance", rng.choice((0.5, 1, 2, 3, 0.6096, 1.524))),
        **create_quantity_slot(rng, "height", rng.choice((1, 1.5, 2))),
        **create_quantity_slot(rng, "angle", rng.choice((30, 45, 90))),
        **create_quantity_slot(rng, "duration", rng.choice((3, 5, 10))),
    }


def _write_sequence(writer: PhraseWriter, steps: Sequence[Step]) -> list[Token]:
    rng = writer.rng
    commands = [Command(*create_template(writer, steps, index)) for index in range(len(steps))]
    is_tour = all(command.template.rule == "to" and command.is_simple for command in commands)
    if is_tour and len(steps) > 1 and rng.random() < 0.6:
        return _write_tour(writer, commands)
    tokens, index, was_pair = list[Token](), 0, False
    while index < len(steps):
        previous, body, count = steps[index - 1] if index else None, None, 2
        is_chained = previous and not was_pair and rng.random() < 0.5
        if is_chained and (
            short := _write_elliptical(writer, commands[index], commands[index - 1])
        ):
            tokens, index = tokens + short, index + 1
            continue
        if index + 1 < len(steps) and rng.random() < 0.45:
            with suppress(UnsayableError):
                body = write_pair(writer, commands[index], commands[index + 1])
        if body is None:
            body, count = _write_single(writer, commands[index], previous), 1
        if previous:
            target = getattr(steps[index], "target", None)
            is_approach = isinstance(previous, Face) or getattr(previous, "relation", "") == "to"
            is_same = isinstance(steps[index], Route) and target and target.reference == "same"
            rule = (
                "after-that" if is_approach and is_same else rng.choice(("then", "then", "joiner"))
            )
            tokens += writer.write_rule(rule, role="filler")
        tokens += body
        index, was_pair = index + count, count == 2
        for step in steps[index - count : index]:
            if isinstance(step, Route) and step.target.description:
                writer.previous_description = step.target.description
    return tokens


def _write_repeat(writer: PhraseWriter, rule: str, kind: str, count: int) -> list[Token]:
    slots = create_quantity_slot(writer.rng, "count", count)
    return assign_clause(writer.write_rule(rule, slots), {"kind": kind})


def _write_repeats(writer: PhraseWriter, steps: Sequence[Step]) -> list[Token]:
    """Return `steps`, with a repeated whole or a repeated last step written only once."""
    rng, chance = writer.rng, writer.rng.random()
    period = next(
        n for n in range(1, len(steps) + 1) if [*steps[:n]] * (len(steps) // n) == [*steps]
    )
    count, joiner = len(steps) // period, writer.write_rule("joiner", role="filler")
    if count == 1:
        extra = next(
            n for n in range(len(steps)) if n + 1 == len(steps) or steps[-2 - n] != steps[-1]
        )
        if not extra:
            return _write_sequence(writer, steps)
        rule = "repeat-last" if extra == 1 else "repeat-last-more"
        repeat = _write_repeat(writer, rule, "repeat_last", extra)
        return _write_sequence(writer, steps[:-extra]) + joiner + repeat
    routes = [step for step in steps[:period] if isinstance(step, Route)]
    if (
        len(routes) == period == 2
        and all(r == Route(target=r.target) for r in routes)
        and chance < 0.3
    ):
        slots = {
            "A": lambda: writer.write_target(routes[0].target),
            "B": lambda: writer.write_target(routes[1].target, "second"),
            **create_quantity_slot(rng, "count", count),
        }
        return Command(
            Template("shuttle", {"kind": "shuttle"}, slots), Face(target=routes[0].target)
        ).write(writer)
    tokens = _write_sequence(writer, steps[:period])
    if chance < 0.25 and not (period == 1 and routes):
        if period > 1:
            comma = [Token(",", "filler")]
            return tokens + comma + _write_repeat(writer, "times", "repeat_total", count)
        return tokens + assign_clause(_write_repeat(writer, "times", "", count), tokens[-1].clause)
    if chance < 0.35:
        return _write_repeat(writer, "repeat-leading", "repeat_total", count) + tokens
    if chance < 0.5:
        return tokens + joiner + _write_repeat(writer, "repeat-total", "repeat_total", count)
    rule = "repeat" if count == 2 else "repeat-more"
    return tokens + joiner + _write_repeat(writer, rule, "repeat", count - 1)


def write_instruction(writer: PhraseWriter, steps: Sequence[Step]) -> list[Token]:
    """Return the tokens of `steps`, without noise. Raises `UnsayableError`."""
    rng, before, after = writer.rng, list[Token](), list[Token]()
    for field in CONSTRAINT_FIELDS:
        able = [s for s in steps if hasattr(s, "keep_clear" if field == "height_m" else field)]
        values = {get_constraint(step, field) for step in able}
        if len(able) > 1 and len(values) == 1 and (value := values.pop()) and rng.random() < 0.9:
            rule, slots = create_constraint(writer, field, value)
            scope = rng.choice(("onward", "all"))
            tokens = writer.write_rule(f"{rule}-{scope}", slots)
            tokens = [t._replace(labels={**t.labels, "scope": scope}) for t in tokens]
            (before if scope == "onward" else after).extend(tokens)
            default = {field: () if field == "keep_clear" else None}
            steps = [s.model_copy(update=default) if s in able else s for s in steps]
    body = _write_repeats(writer, steps)
    first_clause = next(token.clause for token in body if token.clause)
    last_clause = next(token.clause for token in reversed(body) if token.clause)
    opening = [
        token
        for _ in range(rng.choices((0, 1, 2), (12, 5, 1))[0])
        for token in writer.write_rule("opening", role="filler")
    ]
    closing = writer.write_rule("closing", role="filler") if rng.random() < 0.3 else []
    if before:
        lead = next(index for index, token in enumerate(body) if token.clause)
        body = assign_clause(before + body[:lead], first_clause) + body[lead:]
    return opening + body + assign_clause(after, last_clause) + closing


def decode_tokens(tokens: Sequence[Token]) -> Plan | None:
    """Return the plan that the true labels of `tokens` give, or None if they give a refusal."""
    text = join_tokens(tokens)
    words = find_words(text)
    if [word.text for word in words] != [token.text for token in tokens]:
        return None
    tagged = TaggedText(words, compute_true_probabilities(tokens))
    result = decode_plan(text, tagged, lambda _: {"": 1})
    return result if isinstance(result, Plan) else None


def has_same_meaning(first: Plan, second: Plan) -> bool:
    """Return whether two plans differ only in text, hints and the inflection of descriptions."""

    def get_stem(description: str) -> dict[str, float]:
        return {normalize_name(description).rstrip("es"): 1}

    return extract_meaning(first, get_stem) == extract_meaning(second, get_stem)


def verbalise_plan(
    plan: Plan, rng: Random, grammar: Grammar, sample_distractor: Callable[[], str]
) -> tuple[str, Plan] | None:
    """Return an instruction for `plan`, and `plan` with each step's `text` set to its substring.

    `sample_distractor` describes an object that the text may mention but not use. The result is
    None if `grammar` cannot state `plan` exactly.
    """
    steps = [step.model_copy(update={"text": ""}) for step in plan.steps]
    for _ in range(MAX_ATTEMPTS):
        with suppress(UnsayableError):
            tokens = write_instruction(PhraseWriter(rng, grammar, sample_distractor), steps)
            noisy = add_noise(rng, grammar, tokens)
            clean_plan, noisy_plan = decode_tokens(tokens), decode_tokens(noisy)
            if not (clean_plan and noisy_plan and has_same_meaning(clean_plan, plan)):
                continue
            if len(noisy_plan.steps) == len(clean_plan.steps) == len(steps):
                pairs = zip(steps, noisy_plan.steps, strict=True)
                quoted = [step.model_copy(update={"text": read.text}) for step, read in pairs]
                return join_tokens(noisy), Plan(steps=tuple(quoted))
    return None

"""Turns a tagged instruction into a plan, or into a refusal if any part of it is in doubt."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from drone_nav.language.arguments import ParseError
from drone_nav.language.assembly import PlanAssembler, quote_words
from drone_nav.language.checks import REPHRASE, check_leftover_words, check_modality
from drone_nav.language.clauses import Labelling, TaggedText
from drone_nav.language.labels import INERT_ROLES, UNSUPPORTED
from drone_nav.language.words import Word
from drone_nav.task.plan import Face, Plan, Refusal, Route, Step, Target, Turn

DOUBT_THRESHOLD = 0.25
"""A different plan with at least this probability causes a refusal."""
REPAIR_THRESHOLD = 0.1
MAX_ALTERNATIVES = 40

type NameMatcher = Callable[[str], dict[str, float]]


class _Reading(NamedTuple):
    plan: Plan
    names: dict[str, Sequence[Word]]
    """The words of each description in `plan`."""


def _read(instruction: str, tagged: TaggedText, labelling: Labelling) -> _Reading | ParseError:
    assembler = PlanAssembler(instruction)
    try:
        clauses = tagged.build_clauses(labelling)
        plan = assembler.assemble(clauses)
        for clause in clauses:
            check_modality(tagged.words, clause)
        if all(c.labels["offset_east"] == c.labels["offset_north"] == "0" for c in clauses):
            check_leftover_words(tagged.words, labelling.roles)
    except ParseError as error:
        return error
    if plan is None:
        suggestion = UNSUPPORTED["chatter"][1]
        return ParseError(tagged.words, "it does not say where to fly", suggestion, True)
    return _Reading(plan, {name: span.words for name, span in assembler.named_spans.items()})


def _find_consistent_reading(instruction: str, tagged: TaggedText) -> tuple[Labelling, _Reading]:
    """Return the likeliest labelling or, if that is inconsistent, its likeliest valid alternative.

    An alternative that only ignores further words is no repair. Raises `ParseError`.
    """
    likeliest = tagged.likeliest
    reading = _read(instruction, tagged, likeliest)
    if isinstance(reading, _Reading):
        return likeliest, reading
    repairs = (
        tagged.list_alternatives(likeliest, REPAIR_THRESHOLD) if reading.is_inconsistent else []
    )
    for _, _, labelling in repairs[:MAX_ALTERNATIVES]:
        pairs = zip(likeliest.roles, labelling.roles, strict=True)
        if any(old != new and new in (*INERT_ROLES, "action") for old, new in pairs):
            continue
        if isinstance(repaired := _read(instruction, tagged, labelling), _Reading):
            return labelling, repaired
    raise reading


def _normalize_fields(value: Any, match_name: NameMatcher) -> Any:
    if isinstance(value, tuple):
        return [_normalize_fields(item, match_name) for item in value]
    if not isinstance(value, dict):
        return round(value, 5) if isinstance(value, float) else value
    return {
        key: match_name(item) if key == "description" else _normalize_fields(item, match_name)
        for key, item in value.items()
        if key not in ("text", "hint")
    }


def _is_subsumed(step: Step, following: Route) -> bool:
    """Return whether `step` only turns, or only approaches the target of `following`."""
    if not isinstance(step, Route):
        return isinstance(step, Turn) or (
            isinstance(step, Face) and step.target == following.target
        )
    bare = step.model_copy(update={"text": "", "hint": None})
    repeated = following.model_copy(update={"text": "", "hint": None})
    is_approach = bare == Route(target=step.target) and following.target == step.target
    return is_approach or (bare == repeated and step.relation != "circle")


def extract_meaning(plan: Plan, match_name: NameMatcher) -> list[Any]:
    """Return a value that is equal for two plans with the same path and end pose.

    It omits text, hints and steps that the next route subsumes, and has kinds for descriptions.
    """
    steps = list[Step]()
    for step in plan.steps:
        previous = getattr(steps[-1], "target", None) if steps else None
        is_same = previous and getattr(step, "target", None) == Target(reference="same")
        steps.append(step.model_copy(update={"target": previous}) if is_same else step)
    return [
        _normalize_fields(step.model_dump(), match_name)
        for step, following in zip(steps, (*steps[1:], None), strict=True)
        if not (isinstance(following, Route) and _is_subsumed(step, following))
    ]


def _decode(
    instruction: str, tagged: TaggedText, match_name: NameMatcher, doubt_threshold: float
) -> Plan:
    labelling, reading = _find_consistent_reading(instruction, tagged)
    for description, words in reading.names.items():
        if not match_name(description):
            raise ParseError(
                words, "it knows no such object", "name a landmark that it has learned"
            )
    alternatives = tagged.list_alternatives(labelling, doubt_threshold)
    meaning = extract_meaning(reading.plan, match_name) if alternatives else None
    for index, alternative in enumerate(alternatives):
        doubt = ParseError(alternative.words, "it is not sure what this means", REPHRASE)
        if index == MAX_ALTERNATIVES:
            raise doubt
        other = _read(instruction, tagged, alternative.labelling)
        if isinstance(other, ParseError):
            is_rival = not other.is_inconsistent
        else:
            is_known = all(map(match_name, other.names))
            is_rival = is_known and extract_meaning(other.plan, match_name) != meaning
        if is_rival:
            raise doubt
    return reading.plan


def decode_plan(
    instruction: str,
    tagged: TaggedText,
    match_name: NameMatcher,
    doubt_threshold: float = DOUBT_THRESHOLD,
) -> Plan | Refusal:
    """Return the plan of the likeliest labelling of `instruction`.

    It is refused if a labelling with a probability of `doubt_threshold` or more gives a different
    plan or an unsupported request, or if `match_name` gives no kind for one of its descriptions.
    """
    try:
        return _decode(instruction, tagged, match_name, doubt_threshold)
    except ParseError as error:
        return Refusal(quote_words(instruction, error.words), error.cause, error.suggestion)

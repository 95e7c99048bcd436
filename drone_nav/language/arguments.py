"""Reads the objects and quantities of a clause, and keeps account of those not yet used."""

from collections.abc import Sequence
from typing import Any

from drone_nav.language.clauses import Clause, Span
from drone_nav.language.labels import OBJECT_ROLES
from drone_nav.language.lexicon import GENERIC_NOUNS
from drone_nav.language.quantities import Dimension, parse_quantity
from drone_nav.language.words import Word
from drone_nav.task.plan import Target

_EXAMPLES: dict[Dimension, str] = {
    "length": "'1.5 m' or 'two feet'",
    "angle": "'45 degrees'",
    "duration": "'5 seconds'",
    "speed": "'0.3 m/s'",
    "count": "'twice' or 'three times'",
}
_PRONOUNS = frozenset(
    (
        "it",
        "its",
        "that",
        "this",
        "there",
        "other",
        "another",
        "twin",
        "them",
        "everything",
        "all",
        "else",
        "him",
        "her",
    )
)


class ParseError(Exception):
    """`words` prevent a plan. `is_inconsistent`: the labels are at fault, not the instruction."""

    def __init__(
        self, words: Sequence[Word], cause: str, suggestion: str = "", is_inconsistent: bool = False
    ) -> None:
        super().__init__(cause)
        self.words, self.cause, self.suggestion = words, cause, suggestion
        self.is_inconsistent = is_inconsistent


def convert_span(span: Span, dimension: Dimension) -> float:
    """Return the value of a quantity `span`. Raises `ParseError`."""
    try:
        return parse_quantity(span.texts, dimension)
    except ValueError:
        article = "an" if dimension == "angle" else "a"
        raise ParseError(
            span.words,
            f"that is not {article} {dimension} with an exact value and a known unit",
            f"say, for example, {_EXAMPLES[dimension]}",
            is_inconsistent=True,
        ) from None


class Arguments:
    """The spans of `clause`. `previous_noun` is what "the red one" refers to."""

    def __init__(self, clause: Clause, previous_noun: str) -> None:
        self.clause, self._previous_noun = clause, previous_noun
        self._unused = list(clause.spans)
        self.named_spans: dict[str, Span] = {}
        """The span of each description that has been read."""

    def take_all(self, role: str) -> list[Span]:
        spans = [span for span in self._unused if span.role == role]
        self._unused = [span for span in self._unused if span.role != role]
        return spans

    def take_span(self, role: str) -> Span | None:
        """Remove and return the first span of `role` that is not shared with other clauses."""
        span = next((s for s in self._unused if s.role == role and not s.is_shared), None)
        if span:
            self._unused.remove(span)
        return span

    def take_quantity(self, role: str, dimension: Dimension) -> float | None:
        span = self.take_span(role)
        return convert_span(span, dimension) if span else None

    def take_target(self, role: str = "target") -> Target:
        """Remove and return the object of `role`. Raises `ParseError` if there is none."""
        if not (span := self.take_span(role)):
            raise ParseError(
                self.clause.words, "it does not name an object", "name one, as in 'the rock'", True
            )
        self._remove_repetitions(span)
        target = self.build_target(span)
        if excluded := self.take_all("excluded"):
            return target.replace(excluding=tuple(map(self.build_target, excluded)))
        return target

    def _remove_repetitions(self, span: Span) -> None:
        """Remove the later targets that name the object of `span` again, as "it" or by its noun."""

        def is_repetition(other: Span) -> bool:
            is_suffix = span.texts[-len(other.words) :] == other.texts
            is_plain = other.labels["selector"] == "none" and other.labels["reference"] != "other"
            return is_plain and (is_suffix or other.texts in (["it"], ["him"], ["her"]))

        self._unused = [s for s in self._unused if s.role != "target" or not is_repetition(s)]

    def _get_gap(self, first: Span, second: Span) -> tuple[bool, int]:
        """Return whether a list separator lies between two spans, and how many words do."""
        start, stop = sorted((first.words[0].start, second.words[0].start))
        between = [word.text for word in self.clause.words if start < word.start < stop]
        return not {",", "and", "or", "as"}.isdisjoint(between), len(between)

    def _take_modifiers(self, owner: Span, role: str) -> list[Span]:
        """Remove and return the spans of `role` that modify the object `owner`."""
        objects = [span for span in self.clause.spans if span.role in OBJECT_ROLES]

        def find_owner(modifier: Span) -> Span | None:
            others = [span for span in objects if span is not modifier]
            earlier = [span for span in others if span.words[0].start < modifier.words[0].start]
            if role == "rank":
                others = [span for span in others if span.role != "anchor"]
            candidates = earlier if earlier and role != "rank" else others
            return min(candidates, key=lambda span: self._get_gap(span, modifier), default=None)

        owned = [span for span in self._unused if span.role == role and find_owner(span) is owner]
        self._unused = [span for span in self._unused if span not in owned]
        return owned

    def _describe(self, span: Span) -> str:
        attributes = [text for s in self._take_modifiers(span, "attribute") for text in s.texts]
        words = attributes + [text for text in span.texts if text not in _PRONOUNS]
        is_named = span.labels["reference"] == "named"
        if words[-1:] in (["one"], ["ones"]) and self._previous_noun and (is_named or words[1:]):
            words[-1] = self._previous_noun
        if len(words) == 1 and words[0] in GENERIC_NOUNS:
            return ""
        description = " ".join(words).replace(" - ", "-").replace(" ' ", "'")
        self.named_spans[description] = span
        return description

    def build_target(self, span: Span) -> Target:
        """Return the object that `span` names, with the modifiers that belong to it."""
        fields: dict[str, Any] = {"description": self._describe(span)}
        reference, selector = span.labels["reference"], span.labels["selector"]
        if len(fields["description"]) > 200:
            raise ParseError(span.words, "that name is over 200 characters long")
        if reference == "every":
            fields["every"] = True
        elif reference != "named":
            fields["reference"] = reference
        for anchor in self._take_modifiers(span, "anchor"):
            fields |= {"relative_to": self.build_target(anchor), "order": "nearest"}
        for rank_span in self._take_modifiers(span, "rank"):
            rank = convert_span(rank_span, "count")
            if rank < 1 or rank % 1 or "rank" in fields:
                raise ParseError(rank_span.words, "that is not a position in an order", "", True)
            fields |= {"rank": int(rank), "order": "nearest"}
        if selector != "none":
            fields["order"] = selector
        if fields["description"] == "" and len(fields) == 1:
            raise ParseError(span.words, "it does not say which object", "name it")
        return Target(**fields)

    def check_all_used(self) -> None:
        """Raise `ParseError` for the first span that no step has taken."""
        for span in self._unused:
            raise ParseError(
                span.words,
                "it cannot tell what this applies to",
                "give one command at a time, joined by 'then'",
                is_inconsistent=True,
            )

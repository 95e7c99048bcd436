"""Fills the slots of phrases, and writes the noun phrase of a `Target`."""

from collections.abc import Callable, Mapping, Sequence
from random import Random

from drone_nav.data.text import numerals
from drone_nav.data.text.grammar import Grammar, Phrase
from drone_nav.data.text.tokens import Labels, Token, create_tokens
from drone_nav.language.labels import COMPASS_DEG
from drone_nav.language.lexicon import SIMILAR_HUES
from drone_nav.task.plan import Target

type Slots = Mapping[str, Callable[[], str | list[Token]]]
"""What fills each slot: tokens, or text that takes the role of its place in the phrase."""


class UnsayableError(Exception):
    """The grammar has no wording for this plan, or the sampled phrase does not suit it."""


def pluralize(noun: str) -> str:
    if noun.endswith("s"):
        return noun
    return noun + ("es" if noun.endswith(("sh", "ch", "x")) else "s")


def format_compass(rng: Random, direction: str) -> str:
    if len(direction) <= 5:
        return direction
    if rng.random() < 0.06:
        return direction[0] + direction[5]
    return direction[:5] + rng.choice(("", " ", "-")) + direction[5:]


class PhraseWriter:
    """Writes tokens with `grammar`. `sample_distractor` describes an object that no step uses."""

    def __init__(self, rng: Random, grammar: Grammar, sample_distractor: Callable[[], str]) -> None:
        self.rng, self.grammar, self.sample_distractor = rng, grammar, sample_distractor
        self.previous_description = ""
        """That of the last route's target."""

    def write_rule(
        self, rule: str, slots: Slots | None = None, role: str = "action"
    ) -> list[Token]:
        """Return a phrase of `rule`. Words that it does not mark get `role`."""
        if rule not in self.grammar:
            raise UnsayableError(rule)
        return self.fill_phrase(self.grammar.sample_phrase(rule, self.rng), slots or {}, role)

    def fill_phrase(self, phrase: Phrase, slots: Slots, role: str = "action") -> list[Token]:
        tokens = []
        for symbol, own_role in phrase:
            value: str | list[Token] = symbol
            if symbol[0] == "{":
                name, _, suffix = symbol[1:].partition("}")
                value = slots[name]() if name in slots else self._fill_common_slot(name)
                value = value + suffix if isinstance(value, str) else value
            tokens += create_tokens(value, own_role or role) if isinstance(value, str) else value
        return tokens

    def _fill_common_slot(self, name: str) -> str | list[Token]:
        if name == "close":
            return ")"
        if name not in ("X", "P"):
            raise UnsayableError(name)
        is_previous = name == "P" and self.previous_description
        return self.write_mention(
            self.previous_description if is_previous else self.sample_distractor()
        )

    def write_mention(self, description: str) -> list[Token]:
        """Return a reference to an object that is no argument of a step."""
        return [Token("the", "filler"), *create_tokens(description, "distractor")]

    def write_list(self, targets: Sequence[Target], role: str, labels: Labels) -> list[Token]:
        """Return "A, B and C"."""
        tokens = []
        for index, target in enumerate(targets):
            last = self.rng.choice(("and", "and", "and", "or", ", and", "as well as", "and also"))
            separator = "" if not index else last if index == len(targets) - 1 else ","
            tokens += create_tokens(separator, "action") + self.write_target(target, role, labels)
        return tokens

    def write_target(
        self, target: Target, role: str = "target", labels: Labels | None = None, rule: str = ""
    ) -> list[Token]:
        """Return the noun phrase of `target`, by `rule` if given. Its name has `role`."""
        rng, description, order = self.rng, target.description, target.order or "none"
        if (rule := rule or self._choose_rule(target)) not in self.grammar:
            raise UnsayableError(rule)
        labels = {
            "selector": order,
            "reference": "every" if target.every else target.reference or "named",
            **(labels or {}),
        }
        previous_noun = self.previous_description.rpartition(" ")[2]
        if target.order and description == previous_noun != "" and rng.random() < 0.6:
            description = "one"
        description = description or rng.choice(("object", "thing", "landmark"))
        adjective, _, noun = description.partition(" ")
        phrase = self.grammar.sample_phrase(rule, rng)
        symbols = [symbol for symbol, _ in phrase]
        is_plural = "{name}" in symbols and (
            rule == "both" or (rule != "named" and "of" in symbols[: symbols.index("{name}")])
        )

        def name(text: str) -> Callable[[], list[Token]]:
            return lambda: create_tokens(text, role, labels)

        anchor = target.relative_to
        slots: Slots = {
            "name": name(pluralize(description) if is_plural else description),
            "names": name(pluralize(description)),
            "noun": name(noun),
            "adjective": lambda: adjective,
            "hand": lambda: order,
            "compass": lambda: format_compass(rng, order),
            "rank": lambda: create_tokens(numerals.format_ordinal(rng, target.rank), "rank"),
            "position": lambda: create_tokens(numerals.format_number(rng, target.rank), "rank"),
            "B": lambda: self.write_target(anchor, "anchor") if anchor else [],
            **{s[1:-1]: name(s[6:-1]) for s in symbols if s.startswith("{word:")},
        }
        tokens = self.fill_phrase(phrase, slots)
        if target.excluding:
            excluded = self.write_list(target.excluding, "excluded", {})
            tokens += self.write_rule("except", {"B": lambda: excluded})
        return tokens

    def _choose_rule(self, target: Target) -> str:
        description, order, chance = target.description, target.order, self.rng.random()
        if target.reference:
            if description:
                return f"named-{target.reference}"
            return "pronoun" if target.reference == "same" else "pronoun-other"
        if target.every:
            return "pick-every" if description else "everything"
        if order is None:
            adjective, _, noun = description.partition(" ")
            if adjective in ("my", "our", "your", "his", "her") or "'" in description:
                return "named-possessed"
            has_colour = noun and adjective in (*SIMILAR_HUES, "white", "black", "brown", "gold")
            return "attributed" if has_colour and chance < 0.06 else "named"
        kinds = {"nearest": "near", "farthest": "far", "middle": "middle"}
        kind = "compass" if order in COMPASS_DEG else kinds.get(order, "side")
        if target.relative_to:
            if target.rank > 1:
                return f"pick-rank-{kind}-second"
            return "pick-way-second" if kind == "compass" else f"pick-{kind}-second"
        if target.rank > 1 or (chance < 0.12 and kind in ("near", "side", "compass")):
            return "pick-rank" if kind == "near" else f"pick-rank-{kind}"
        return f"pick-{kind}"

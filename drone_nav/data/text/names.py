"""Samples what people might call a landmark, and names of objects that are no landmark."""

from collections.abc import Sequence
from random import Random
from typing import Literal, NamedTuple

from drone_nav.assets.catalogue import BUILT_IN_CATALOGUE, Catalogue
from drone_nav.data.text.grammar import Grammar, load_grammar
from drone_nav.language.lexicon import KindFits, get_lexicon

type Rarity = Literal["any", "frequent", "rare"]

_HEAD_NOUNS = ("stop", "shop", "station", "cover", "sign", "poster", "stand", "ticket", "juice")


class Name(NamedTuple):
    text: str
    kinds: KindFits

    def select(self, present: Sequence[str]) -> list[int]:
        """Return the indices of the kinds in `present` that the name fits best."""
        fits = [self.kinds.get(kind, 0) for kind in present]
        return [index for index, fit in enumerate(fits) if fit == max(fits) > 0]


class NameSampler:
    """Names the `kinds` of `catalogue`, which include the lake."""

    def __init__(self, catalogue: Catalogue = BUILT_IN_CATALOGUE) -> None:
        self.lexicon = get_lexicon(catalogue)
        self.kinds = list(self.lexicon.words)

    def sample_text(self, rng: Random, kind: str, rarity: Rarity = "any") -> str:
        """Return a description of `kind`, which may fit other kinds better."""
        words, style = self.lexicon.words[kind], rng.random()
        if rarity == "frequent" or (rarity == "any" and style < 0.3):
            return words.names[0]
        others = [*words.nouns, *words.loosely] or words.names
        noun = rng.choice(others if rarity == "rare" or style > 0.65 else words.names)
        count = min(rng.choices((0, 1, 2), (5, 4, 1))[0], len(words.looks))
        looks = (words.looks[int(rng.random() ** 2 * len(words.looks))] for _ in range(count))
        adjectives = [look for look in dict.fromkeys(looks) if look not in noun.split()]
        if adjectives and style > 0.97:
            noun = rng.choice(("thing", "object", "item", "looking thing"))
        elif rng.random() < 0.06:
            adjectives = [load_grammar().sample_text("whim", rng), *adjectives[:1]]
        return " ".join([*adjectives, noun])

    def sample(self, rng: Random, kind: str, rarity: Rarity = "any") -> Name:
        text = self.sample_text(rng, kind, rarity)
        return Name(text, self.lexicon.match(text) or {})

    def sample_unique(
        self, rng: Random, present: Sequence[str], indices: Sequence[int], rarity: Rarity = "any"
    ) -> Name | None:
        """Return a name that selects exactly `indices` of `present`, or None after six tries."""
        names = (self.sample(rng, present[indices[0]], rarity) for _ in range(6))
        return next((name for name in names if name.select(present) == sorted(indices)), None)

    def sample_unknown(self, rng: Random, grammar: Grammar) -> str:
        """Return the name of an object that is none of the kinds."""
        noun = grammar.sample_text("stranger", rng)
        if self.lexicon.match(noun) is not None:
            return self.sample_unknown(rng, grammar)
        return f"{grammar.sample_text('whim', rng)} {noun}" if rng.random() < 0.25 else noun

    def sample_any(self, rng: Random, unknown_fraction: float = 0) -> str:
        """Return a description of a random kind, or with that probability of any object."""
        if rng.random() >= unknown_fraction:
            return self.sample_text(rng, rng.choice(self.kinds))
        grammar, chance = load_grammar(), rng.random()
        if chance < 0.3:
            return self.sample_unknown(rng, grammar)
        noun = grammar.sample_text("household", rng) if chance < 0.9 else self.sample_any(rng)
        if chance > 0.97:
            noun = (
                f"{self.lexicon.words[rng.choice(self.kinds)].names[0]} {rng.choice(_HEAD_NOUNS)}"
            )
        parts = [("owner", 0.1), ("quality", 0.08), ("quality", 0.35), ("", 1), ("detail", 0.1)]
        return " ".join(
            grammar.sample_text(rule, rng) if rule else noun
            for rule, probability in parts
            if rng.random() < probability
        )

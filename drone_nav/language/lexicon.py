"""The nouns and adjectives of each kind of landmark, and the kinds that a description fits."""

import re
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from importlib.resources import files
from typing import Any, NamedTuple

import yaml

from drone_nav.assets.catalogue import BUILT_IN_CATALOGUE, Catalogue
from drone_nav.task.lakes import LAKE

LAKE_NAMES = ("lake", "pond", "water", "pool", "puddle")
LOOSE_FIT = 0.3
"""How well "tree" fits a palm, which is meant only if no other tree is there."""
GENERIC_NOUNS = frozenset(
    noun + ending
    for noun in ("object", "thing", "one", "item", "thingy", "shape", "landmark", "obstacle")
    for ending in ("", "s")
)
_POSSESSIVES = frozenset(("my", "our", "your", "his", "her", "s"))
"""With one of these only a catalogue name counts: "my phone" is not the phone booth."""
_COLLECTIVES = frozenset(("group", "pile", "bunch", "cluster", "pair", "row", "patch", "clump"))
"""After any other noun, "of ..." is a detail: a bottle of water is no lake."""
SIMILAR_HUES = {
    "red": ("orange", "pink", "crimson", "brown", "brick", "red-roofed"),
    "orange": ("red", "yellow", "gold", "brown", "tan"),
    "yellow": ("gold", "golden", "orange", "tan", "beige", "cream"),
    "green": ("olive", "teal", "khaki", "turquoise"),
    "blue": ("teal", "turquoise", "cyan"),
    "pink": ("red",),
    "purple": (),
    "violet": (),
}
"""A hue rules out each kind that has neither it nor a similar one. Other adjectives do not."""

type KindFits = dict[str, float]
"""How well a description fits each kind that it fits at all, up to 1."""


class KindWords(NamedTuple):
    names: Sequence[str]
    """The catalogue's names, the most frequent first."""
    nouns: Sequence[str] = ()
    looks: Sequence[str] = ()
    loosely: Sequence[str] = ()
    """Nouns that mean this kind only if nothing that they properly name is there."""


@cache
def _load_further_words() -> Any:
    text = files("drone_nav.language").joinpath("names.yaml").read_text(encoding="utf-8")
    return yaml.load(text, getattr(yaml, "CSafeLoader", yaml.SafeLoader))


def normalize_name(text: str) -> str:
    """Return the words and numbers of `text` in lower case, separated by single spaces."""
    return " ".join(re.findall(r"\d+|[^\W\d_]+", text.casefold()))


def _list_singulars(phrase: str) -> Iterator[str]:
    yield phrase
    for plural, singular in (("s", ""), ("es", ""), ("ies", "y"), ("men", "man"), ("i", "us")):
        if phrase.endswith(plural):
            yield phrase.removesuffix(plural) + singular


def _list_deletions(phrase: str) -> set[str]:
    return {phrase, *(phrase[:index] + phrase[index + 1 :] for index in range(len(phrase)))}


class Lexicon:
    """The words for the kinds of `catalogue`, and for lakes."""

    def __init__(self, catalogue: Catalogue) -> None:
        further = _load_further_words()
        self.words = {
            kind: KindWords(entry.names, **further.get(kind, {"looks": entry.looks}))
            for kind, entry in catalogue.items()
        } | {LAKE: KindWords(LAKE_NAMES, **further[LAKE])}
        self._plainest = {normalize_name(words.names[0]) for words in self.words.values()}
        self._kinds: dict[str, dict[str, list[str]]] = {field: {} for field in KindWords._fields}
        for kind, words in self.words.items():
            for field, phrases in words._asdict().items():
                for phrase in phrases:
                    self._kinds[field].setdefault(normalize_name(phrase), []).append(kind)
        for kind in self.words:
            for spelling in (kind, re.sub(r"(?<=[a-z])(?=[A-Z])", " ", kind)):
                if not self.is_noun(name := normalize_name(spelling)):
                    self._kinds["names"][name] = [kind]
        self._by_deletion: dict[str, str] = {}
        for noun in [*self._kinds["names"], *self._kinds["nouns"], *self._kinds["looks"]]:
            for variant in _list_deletions(noun):
                self._by_deletion.setdefault(variant, noun)

    def is_noun(self, phrase: str) -> bool:
        """Return whether the normalised `phrase` is listed as a noun for some kind."""
        return any(phrase in self._kinds[field] for field in ("names", "nouns", "loosely"))

    def correct_spelling(self, word: str) -> str:
        """Return the listed word that is one edit from `word`, or else `word`."""
        variants = [word, *sorted(_list_deletions(word))] if len(word) > 3 else []
        listed = (self._by_deletion.get(variant, "") for variant in variants)
        return next((known for known in listed if known[:1] == word[0]), word)

    def narrow_kinds(self, kinds: Sequence[str], adjectives: Sequence[str]) -> list[str]:
        """Return those of `kinds` that have every one of `adjectives` that any of them has."""
        kinds = list(kinds)
        for adjective in adjectives:
            having = self._kinds["looks"].get(adjective, [])
            kinds = [kind for kind in kinds if kind in having] or kinds
        return self._remove_other_hues(kinds, adjectives)

    def _remove_other_hues(self, kinds: Sequence[str], adjectives: Sequence[str]) -> list[str]:
        hues = [{hue, *SIMILAR_HUES[hue]} for hue in adjectives if hue in SIMILAR_HUES]
        return [
            kind
            for kind in kinds
            if not (hues and self.words[kind].looks)
            or any(not similar.isdisjoint(self.words[kind].looks) for similar in hues)
        ]

    def _fit_noun(self, noun: str, adjectives: Sequence[str]) -> KindFits:
        """Return full fits for the noun's own kinds, and loose fits for others that it may mean."""
        own, other, loose = (self._kinds[f].get(noun, []) for f in ("names", "nouns", "loosely"))
        looks = self._kinds["looks"]
        known = [adjective for adjective in adjectives if adjective in looks]
        narrowed = [self.narrow_kinds(pool, adjectives) for pool in (own, other, loose)]
        exact = [[k for k in pool if all(k in looks[a] for a in known)] for pool in narrowed[:2]]
        best = next((pool for pool in (*exact, *narrowed) if pool), [])
        if noun not in self._plainest:
            loose = loose + exact[1] * bool(own)
        loose = self._remove_other_hues(loose, adjectives)
        return dict.fromkeys(loose, LOOSE_FIT) | dict.fromkeys(best, 1.0)

    def _fit_forms(self, nouns: Sequence[str], adjectives: Sequence[str]) -> KindFits:
        """Return the fits of a noun's plural and singular: the singular's, and the plural's own."""
        fits: KindFits = {}
        for noun in dict.fromkeys(nouns):
            fits |= self._fit_noun(noun, adjectives)
        return fits

    def match(self, description: str) -> KindFits | None:
        """Return the fits of `description`, or None if its noun is not listed.

        The result is empty if the noun is listed but the colour is not that kind's.
        """
        head, _, detail = normalize_name(description).partition(" with ")
        if detail and not self.is_noun(f"{head} with {detail}"):
            colours = [word for word in detail.split() if word in self._kinds["looks"]]
            fits = self.match(head)
            best = [kind for kind, fit in (fits or {}).items() if fit == 1]
            return fits and dict.fromkeys(self.narrow_kinds(best, colours) or best, 1.0)
        words = normalize_name(description).split()
        for start in range(len(words)):
            phrase = " ".join(words[start:])
            if start > 1 and words[start - 1] == "of" and words[start - 2] not in _COLLECTIVES:
                return self.match(" ".join(words[: start - 1]))
            if nouns := [
                *filter(self.is_noun, (*_list_singulars(phrase), phrase.replace(" ", "")))
            ]:
                if not _POSSESSIVES.isdisjoint(words[:start]):
                    nouns = [noun for noun in nouns if noun in self._kinds["names"]]
                return self._fit_forms(nouns, words[:start])
        if words and words[-1] not in GENERIC_NOUNS:
            return None
        modifiers = [word for word in words[:-1] if word not in ("looking", "like", "shaped")]
        if not modifiers:
            return dict.fromkeys(self.words, 1.0)
        if not all(word in self._kinds["looks"] for word in modifiers):
            return self.match(" ".join(modifiers))
        having = [set(self._kinds["looks"][word]) for word in modifiers]
        return {kind: 1.0 for kind in self.words if all(kind in kinds for kinds in having)}


@lru_cache(maxsize=8)
def get_lexicon(catalogue: Catalogue = BUILT_IN_CATALOGUE) -> Lexicon:
    return Lexicon(catalogue)


def get_plain_name(kind: str, catalogue: Catalogue) -> str:
    """Return the most frequent name of `kind`."""
    return LAKE_NAMES[0] if kind == LAKE else catalogue[kind].names[0]

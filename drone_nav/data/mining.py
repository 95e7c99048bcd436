"""Finds the words that name landmarks, in episodes that have no mention labels."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import pairwise

import numpy as np

from drone_nav.assets.catalogue import BUILT_IN_CATALOGUE, Catalogue
from drone_nav.geometry.frames import Array, compute_xy_norm
from drone_nav.language.lexicon import GENERIC_NOUNS, KindFits, get_lexicon
from drone_nav.task.episode import Episode, Mention, SegmentLabel
from drone_nav.task.words import split_words

NEAR_END_M = 0.8
MIN_USE_COUNT, MIN_Z_SCORE, MIN_LIFT, MIN_EXPLAINED_FRACTION = 5, 4.0, 1.8, 0.55
MAX_MENTIONS = 3
MAX_NAME_WORDS = 3

type MinedLexicon = Mapping[str, Sequence[str]]
"""The kinds that each word names."""


def ensure_segments(episode: Episode) -> Episode:
    """Return `episode` with a single unlabelled segment, unless it has valid `stages`."""
    if episode.has_labels:
        return episode
    path = episode.path if len(episode.path) > 1 else episode.path * 2
    whole = SegmentLabel(words=(0, len(split_words(episode.instruction)) - 1))
    return episode.model_copy(
        update={"stages": (whole,), "stage_ends": (len(path) - 1,), "path": path}
    )


def _find_kinds_near_ends(episode: Episode, kinds: Sequence[str]) -> Array:
    """Return whether each of `kinds` stands near the end of each segment: (segments, kinds)."""
    present_kinds, positions = episode.arena.objects
    ends = episode.points[list(episode.stage_ends), None]
    is_near = compute_xy_norm(ends - positions) < NEAR_END_M
    return np.asarray(is_near @ np.equal.outer(np.array(present_kinds, str), np.array(kinds)))


def mine_lexicon(
    episodes: Sequence[Episode], catalogue: Catalogue = BUILT_IN_CATALOGUE
) -> dict[str, list[str]]:
    """Return the words that name kinds in `episodes`, beyond those that `catalogue` lists.

    A word names the kinds that stand near a segment's end significantly more often when its clause
    has the word, provided that they share a name and that one of them is near most of the time.
    """
    lexicon = get_lexicon(catalogue)
    kinds, rows, word_rows = list(lexicon.words), list[Array](), defaultdict(list)
    for episode in map(ensure_segments, episodes):
        words = split_words(episode.instruction)
        for stage, row in zip(episode.stages, _find_kinds_near_ends(episode, kinds), strict=True):
            clause = words[stage.words[0] : stage.words[1] + 1]
            # A word directly before a listed noun is an adjective or an article.
            pairs = pairwise([*clause, ""])
            for word in dict.fromkeys(word for word, after in pairs if not lexicon.is_noun(after)):
                word_rows[word].append(len(rows))
            rows.append(row)
    names = [set(words.names) for words in lexicon.words.values()]
    shares_name = np.array([[bool(first & second) for second in names] for first in names])
    is_near, mined = np.reshape(rows, (-1, len(kinds))), {}
    base_rates = (is_near.sum(0) + 0.5) / (len(is_near) + 1)
    for word, indices in word_rows.items():
        rates, count = is_near[indices].mean(0), len(indices)
        z_scores = (rates - base_rates) * (count / (base_rates * (1 - base_rates))) ** 0.5
        is_named = (rates * count >= MIN_USE_COUNT / 2) & (rates > rates.max() / 8)
        is_named &= (z_scores > MIN_Z_SCORE) & (rates > MIN_LIFT * base_rates)
        is_named &= shares_name[(z_scores * is_named).argmax()]
        explained_fraction = is_near[indices][:, is_named].any(1).mean()
        if count >= MIN_USE_COUNT and explained_fraction > MIN_EXPLAINED_FRACTION:
            listed = {kind for kind, fit in (lexicon.match(word) or {}).items() if fit == 1}
            if not listed.issuperset(named := np.array(kinds)[is_named].tolist()):
                mined[word] = sorted(listed.union(named))
    return mined


def match_name(phrase: str, mined: MinedLexicon, catalogue: Catalogue) -> KindFits:
    """Return how well `phrase` fits each kind, if all of it is a mined word or a listed noun."""
    if phrase in mined:
        return dict.fromkeys(mined[phrase], 1.0)
    lexicon = get_lexicon(catalogue)
    is_noun = lexicon.is_noun(phrase) or lexicon.is_noun(phrase.removesuffix("s"))
    return lexicon.match(phrase) or {} if is_noun and phrase not in GENERIC_NOUNS else {}


def find_mentions(episode: Episode, stage: SegmentLabel, mined: MinedLexicon) -> list[Mention]:
    """Return the first `MAX_MENTIONS` names in the clause of `stage` that fit a present object.

    Of adjacent names for one object, as in "orange pumpkin", only the last counts.
    """
    words, present_kinds = split_words(episode.instruction), set(episode.arena.objects.kinds)
    mentions: list[Mention] = []
    last = stage.words[1]
    while last >= stage.words[0]:
        for first in range(max(last + 1 - MAX_NAME_WORDS, stage.words[0]), last + 1):
            fits = match_name(" ".join(words[first : last + 1]), mined, episode.arena.catalogue)
            if matches := present_kinds.intersection(fits):
                is_adjacent = mentions and mentions[0].first == last + 1
                if not (is_adjacent and matches.intersection(mentions[0].kinds or ())):
                    mentions.insert(0, Mention(first=first, last=last, kinds=fits))
                break
        last = first - 1
    return mentions[:MAX_MENTIONS]

"""Labels a user's episodes for the networks, and derives the parser's examples from them."""

import math
from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np

from drone_nav.assets.catalogue import BUILT_IN_CATALOGUE, Catalogue
from drone_nav.data.labels import describe_step
from drone_nav.data.mining import MinedLexicon, ensure_segments, find_mentions, mine_lexicon
from drone_nav.data.step_inference import (
    OVER,
    TEMPLATES,
    Candidate,
    Clause,
    find_length,
    list_candidates,
)
from drone_nav.data.text.corpus_labels import CorpusExample
from drone_nav.geometry.frames import compute_xy_norm, vector_to_angle
from drone_nav.planning.step_geometry import Pose, StepContext
from drone_nav.task.episode import FREE_MOVES, Episode, Mention, SegmentLabel
from drone_nav.task.words import split_separators, split_words
from drone_nav.training.candidate_ranker import rank_candidates
from drone_nav.training.targets import TWO_LANDMARK_MOVES

MIN_EXPLAINED_PROBABILITY = 0.5
MIN_CANDIDATE_PROBABILITY, MAX_CANDIDATE_COUNT = 0.15, 3
OFFSET_PRIOR = 0.01
"""Without a corpus to rank by, the weight of a candidate that needs an offset."""


class Corpus(NamedTuple):
    episodes: Sequence[Episode] = ()
    """Each segment has a move, and each mention that the move needs has kinds and a landmark."""
    lexicon: MinedLexicon = {}  # noqa: RUF012
    examples: Sequence[CorpusExample] = ()
    """Generated episodes give none, since the parser was trained on their wording."""


class _Segment(NamedTuple):
    """Consecutive stages with equal labels, which one clause describes."""

    label: SegmentLabel
    stage_count: int
    text: str
    """The clause, with its punctuation."""
    clause: Clause


def _fill_mention(mention: Mention, episode: Episode, end_index: int) -> Mention:
    """Add the kinds of its landmark, or the landmark nearest to the end among those it fits."""
    kinds, positions = episode.arena.objects
    index = mention.landmark
    if index is not None:
        return mention.model_copy(update={"kinds": mention.kinds or {kinds[index]: 1.0}})
    if matches := [i for i, kind in enumerate(kinds) if (mention.kinds or {}).get(kind)]:
        index = matches[compute_xy_norm(positions[matches] - episode.path[end_index]).argmin()]
    return mention.model_copy(update={"landmark": index})


def _split_segments(episode: Episode, lexicon: MinedLexicon) -> list[_Segment]:
    words, points, segments = split_words(episode.instruction), episode.points, []
    context = StepContext(episode.arena.extent_m, episode.start.xy)
    objects = episode.arena.objects
    pieces = list(
        map(str.__add__, words, [*split_separators(episode.instruction)[1:], ""], strict=True)
    )
    begin, yaw = 0, math.radians(episode.start.yaw_deg)
    pairs = zip(episode.stages, episode.stage_ends, strict=True)
    for label, group in groupby(pairs, lambda pair: pair[0]):
        ends = [end for _, end in group]
        given = label.mentions or find_mentions(episode, label, lexicon)
        filled = [_fill_mention(mention, episode, ends[-1]) for mention in given]
        mentions = [mention for mention in filled if mention.landmark is not None]
        path, origin = points[begin : ends[-1] + 1], Pose(points[begin], yaw)
        length_m = find_length(words[label.words[0] : label.words[1] + 1])
        clause = Clause(words, label.words, mentions, length_m, path, origin, context, objects)
        first, last = label.words
        text = (
            "".join(pieces[first : last + 1])
            if last - first + 1 < len(words)
            else episode.instruction
        )
        segments.append(_Segment(label, len(ends), text, clause))
        begin, yaw = ends[-1], float(vector_to_angle(path[-1] - path[-2]))
    return segments


def _has_usable_move(segment: _Segment) -> bool:
    """Whether the label has a move, and the mentions that the move needs."""
    move = segment.label.move
    needed_count = 0 if move in FREE_MOVES else 2 if move in TWO_LANDMARK_MOVES else 1
    return move is not None and len(segment.clause.mentions) >= needed_count


def _list_allowed_candidates(segment: _Segment) -> list[Candidate]:
    candidates = list_candidates(segment.clause)
    if not _has_usable_move(segment):
        return candidates
    move = segment.label.move
    return [c for c in candidates if describe_step(TEMPLATES[c.template_index])["move"] == move]


def _create_label(segment: _Segment, best: Candidate | None) -> SegmentLabel:
    """A segment that nothing explains becomes a `place` leg to its end."""
    label, clause = segment.label, segment.clause
    if _has_usable_move(segment):
        return label.model_copy(update={"mentions": tuple(clause.mentions)})
    if best is None:
        return SegmentLabel(words=label.words, move="place", mentions=tuple(clause.mentions))
    mentions = [
        clause.mentions[mention_index].model_copy(update={"landmark": object_index})
        for mention_index, object_index in zip(
            best.mention_indices, best.object_indices, strict=True
        )
    ]
    mentions += [m for i, m in enumerate(clause.mentions) if i not in best.mention_indices]
    fields = describe_step(best.create_step(clause, 0))
    if any(best.offset_steps):
        shift = clause.path[-1] - clause.objects.positions[best.object_indices[0]]
        fields["shift_m"] = tuple(shift.tolist())
    # A whole lap crosses itself, so LingUNet cannot learn it as one segment.
    fields["exact"] |= fields["move"].startswith("lap") and segment.stage_count == 1
    return SegmentLabel(words=label.words, mentions=tuple(mentions), **fields)


def _apply_labels(
    episode: Episode, segments: Sequence[_Segment], choices: Sequence[Candidate | None]
) -> Episode:
    stages = [
        label
        for segment, best in zip(segments, choices, strict=True)
        for label in [_create_label(segment, best)] * segment.stage_count
    ]
    return episode.model_copy(update={"stages": tuple(stages)})


def _is_generated(episode: Episode) -> bool:
    return episode.reference_plan is not None and (episode.has_labels or len(episode.path) == 1)


def label_episode(episode: Episode, lexicon: MinedLexicon) -> Episode:
    """Return `episode` labelled as in `Corpus.episodes`, from its path and layout alone."""
    if _is_generated(episode):
        return episode

    def weigh_candidate(candidate: Candidate) -> float:
        has_offset = candidate.template_index == OVER and any(candidate.offset_steps)
        return candidate.likelihood * (OFFSET_PRIOR if has_offset else 1)

    segments = _split_segments(episode := ensure_segments(episode), lexicon)
    choices = [
        None
        if _has_usable_move(segment)
        else max(list_candidates(segment.clause), key=weigh_candidate, default=None)
        for segment in segments
    ]
    return _apply_labels(episode, segments, choices)


def build_corpus(episodes: Sequence[Episode], catalogue: Catalogue = BUILT_IN_CATALOGUE) -> Corpus:
    """Mine the names in `episodes`, and infer the step that each clause means from its path."""
    own_episodes = [ensure_segments(each) for each in episodes if not _is_generated(each)]
    lexicon = mine_lexicon(own_episodes, catalogue)
    routes = [_split_segments(episode, lexicon) for episode in own_episodes]
    segments = [segment for route in routes for segment in route]
    clauses = [segment.clause for segment in segments]
    rankings = rank_candidates(clauses, list(map(_list_allowed_candidates, segments)))
    examples, choices = [], []
    for (*_, text, clause), ranking in zip(segments, rankings, strict=True):
        is_explained = sum(each.probability for each in ranking) > MIN_EXPLAINED_PROBABILITY
        choices.append(ranking[0].candidate if is_explained else None)
        candidates = [
            (candidate.create_step(clause, selector_index), probability)
            for candidate, selector_index, probability in ranking[:MAX_CANDIDATE_COUNT]
            if probability > MIN_CANDIDATE_PROBABILITY
        ]
        if is_explained and candidates:
            examples.append(CorpusExample(text, candidates))
    stops = np.cumsum([len(route) for route in routes]).tolist()
    labelled = [
        _apply_labels(episode, route, choices[stop - len(route) : stop])
        for episode, route, stop in zip(own_episodes, routes, stops, strict=True)
    ]
    return Corpus([*filter(_is_generated, episodes), *labelled], lexicon, examples)

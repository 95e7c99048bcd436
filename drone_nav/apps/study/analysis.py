"""Computes every figure in a study's report from its ratings."""

import itertools
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from scipy.stats import spearmanr

from drone_nav.apps.study import statistics
from drone_nav.apps.study.config import SCORES
from drone_nav.apps.study.ratings import Rating
from drone_nav.errors import InputError
from drone_nav.evaluation.significance import apply_holm_correction
from drone_nav.evaluation.summary import Estimate
from drone_nav.geometry.frames import Array

type FlightMetrics = Mapping[tuple[str, str], Mapping[str, float]]
"""Each flight's automatic metrics, by system and episode id."""


class SystemScores(NamedTuple):
    statement: str
    system: str
    counts: list[int]
    """The number of ratings with each of `SCORES`."""
    mean: Estimate
    top_score_rate: Estimate


class SystemContrast(NamedTuple):
    """Its field names, like those of `MetricCorrelation`, are keys of `summary.json`."""

    statement: str
    first: str
    second: str
    episodes: int
    difference: Estimate
    p: float | None
    p_holm: float | None = None


class MetricCorrelation(NamedTuple):
    statement: str
    metric: str
    flights: int
    spearman: float


class Analysis(NamedTuple):
    """Every figure omits the ratings of `dropped_episodes`."""

    rating_count: int
    rater_count: int
    episode_count: int
    dropped_episodes: list[str]
    scores: list[SystemScores]
    contrasts: list[SystemContrast]
    alphas: dict[str, float | None]
    """Krippendorff's ordinal alpha, by statement."""
    correlations: list[MetricCorrelation]


def find_flagged_episodes(ratings: Iterable[Rating]) -> set[str]:
    """Return the episodes flagged in more than half of their responses, as in the paper."""
    responses, flagged_responses = defaultdict(set), defaultdict(set)
    for rating in ratings:
        responses[rating.episode].add((rating.rater, rating.system))
        if rating.flag:
            flagged_responses[rating.episode].add((rating.rater, rating.system))
    return {
        episode
        for episode, flagged in flagged_responses.items()
        if 2 * len(flagged) > len(responses[episode])
    }


def _encode_labels(labels: Iterable[Hashable]) -> Array:
    """Return an integer for each label, equal for equal labels."""
    indices: dict[Hashable, int] = {}
    return np.array([indices.setdefault(label, len(indices)) for label in labels])


def _split_by_system(ratings: Sequence[Rating]) -> dict[str, statistics.Sample]:
    sample = statistics.Sample(
        np.array([rating.score for rating in ratings]),
        _encode_labels(rating.rater for rating in ratings),
        _encode_labels(rating.episode for rating in ratings),
    )
    systems = np.array([rating.system for rating in ratings], object)
    return {system: sample.select_rows(systems == system) for system in sorted(set(systems))}


def _correlate_metrics(
    statement: str, ratings: Sequence[Rating], metrics: FlightMetrics
) -> Iterator[MetricCorrelation]:
    """Correlate each metric with the flights' mean scores, unless either is constant."""
    scores_by_flight, pairs_by_metric = defaultdict(list), defaultdict(list)
    for rating in ratings:
        scores_by_flight[rating.system, rating.episode].append(rating.score)
    for flight, scores in scores_by_flight.items():
        for metric, value in metrics.get(flight, {}).items():
            pairs_by_metric[metric].append((value, sum(scores) / len(scores)))
    for metric, pairs in pairs_by_metric.items():
        if len(pairs) > 2 and np.ptp(pairs, axis=0).all():
            coefficient = float(spearmanr(np.array(pairs)).statistic)
            yield MetricCorrelation(statement, metric, len(pairs), coefficient)


def analyse_ratings(ratings: Sequence[Rating], metrics: FlightMetrics, source: str) -> Analysis:
    """Raises `InputError`, naming `source`, if only flagged episodes have ratings, or none."""
    dropped_episodes = find_flagged_episodes(ratings)
    if not (ratings := [rating for rating in ratings if rating.episode not in dropped_episodes]):
        exception = ", other than of flagged instructions" if dropped_episodes else ""
        raise InputError(f"{source}: holds no ratings{exception}")
    ratings_by_statement = defaultdict(list)
    for rating in ratings:
        ratings_by_statement[rating.statement].append(rating)

    scores, contrasts, alphas, correlations = [], [], {}, list[MetricCorrelation]()
    for statement, group in ratings_by_statement.items():
        samples = _split_by_system(group)
        for system, sample in samples.items():
            counts = [int((sample.scores == score).sum()) for score in SCORES]
            mean = statistics.estimate_mean_score(sample)
            top_score_rate = statistics.estimate_top_score_rate(sample)
            scores.append(SystemScores(statement, system, counts, mean, top_score_rate))
        for first, second in itertools.combinations(samples, 2):
            if difference := statistics.estimate_paired_difference(samples[first], samples[second]):
                contrasts.append(SystemContrast(statement, first, second, *difference))
        alphas[statement] = statistics.compute_ordinal_alpha(
            _encode_labels((rating.system, rating.episode) for rating in group),
            np.array([rating.score for rating in group]),
        )
        correlations += _correlate_metrics(statement, group, metrics)

    adjusted = iter(apply_holm_correction([row.p for row in contrasts if row.p is not None]))
    return Analysis(
        rating_count=len(ratings),
        rater_count=len({rating.rater for rating in ratings}),
        episode_count=len({rating.episode for rating in ratings}),
        dropped_episodes=sorted(dropped_episodes),
        scores=scores,
        contrasts=[
            row if row.p is None else row._replace(p_holm=next(adjusted)) for row in contrasts
        ],
        alphas=alphas,
        correlations=correlations,
    )

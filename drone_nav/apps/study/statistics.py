"""Estimators for ratings with crossed raters and episodes. Intervals are at the 95% level."""

from typing import NamedTuple

import krippendorff
import numpy as np
from scipy import stats
from statsmodels.stats.proportion import proportion_confint

from drone_nav.apps.study.config import SCORES
from drone_nav.evaluation.summary import Estimate
from drone_nav.geometry.frames import Array

MIN_STANDARD_ERROR = 1e-9
"""A smaller standard error is zero, up to rounding."""


class Sample(NamedTuple):
    """One system's ratings on one statement, as integer arrays of shape (n,)."""

    scores: Array
    rater_indices: Array
    episode_indices: Array

    def select_rows(self, mask: Array) -> Sample:
        return Sample(*(column[mask] for column in self))


class PairedDifference(NamedTuple):
    episode_count: int
    estimate: Estimate
    p_value: float | None


class _StandardError(NamedTuple):
    value: float
    degrees_of_freedom: int

    @property
    def critical_value(self) -> float:
        return float(stats.t.ppf(0.975, self.degrees_of_freedom))


def _compute_cluster_variance(influences: Array, labels: Array) -> tuple[float, int]:
    """Return the clustered variance of the sum of `influences`, and the number of clusters."""
    sums = np.bincount(np.unique(labels, return_inverse=True)[1], influences)
    return float(sums @ sums) * len(sums) / max(len(sums) - 1, 1), len(sums)


def _compute_standard_error(
    influences: Array, rater_indices: Array, episode_indices: Array
) -> _StandardError | None:
    """Return the standard error of the sum of `influences`, clustered by rater and by episode.

    This is the estimator of Cameron, Gelbach and Miller, bounded below by each one-way estimate.
    A dimension with a single cluster is ignored. If both have one, the result is None.
    """
    one_way = [
        _compute_cluster_variance(influences, labels) for labels in (rater_indices, episode_indices)
    ]
    if not (one_way := [(variance, count) for variance, count in one_way if count > 1]):
        return None
    variances, cluster_counts = zip(*one_way, strict=True)
    pair_indices = rater_indices * (episode_indices.max() + 1) + episode_indices
    two_way_variance = sum(variances) - _compute_cluster_variance(influences, pair_indices)[0]
    return _StandardError(max(*variances, two_way_variance) ** 0.5, min(cluster_counts) - 1)


def _compute_mean_error(values: Array, sample: Sample) -> _StandardError | None:
    influences = (values - values.mean()) / len(values)
    return _compute_standard_error(influences, sample.rater_indices, sample.episode_indices)


def _compute_interval(mean: float, error: _StandardError | None, low: int, high: int) -> Estimate:
    """Return Student's interval around `mean`, clipped to the range from `low` to `high`."""
    if error is None:
        return Estimate(mean, None, None)
    half_width = error.critical_value * error.value
    return Estimate(mean, max(mean - half_width, low), min(mean + half_width, high))


def estimate_mean_score(sample: Sample) -> Estimate:
    error = _compute_mean_error(sample.scores, sample)
    return _compute_interval(float(sample.scores.mean()), error, SCORES[0], SCORES[-1])


def estimate_top_score_rate(sample: Sample) -> Estimate:
    """Return the proportion of 5s, with Wilson's interval at the effective sample size."""
    is_top = sample.scores == SCORES[-1]
    rate = float(is_top.mean())
    if (error := _compute_mean_error(is_top, sample)) is None:
        return Estimate(rate, None, None)
    if error.value > MIN_STANDARD_ERROR:
        effective_size = min(rate * (1 - rate) / error.value**2, len(is_top))
    else:
        effective_size = error.degrees_of_freedom + 1
    alpha = 2 * stats.norm.sf(error.critical_value)  # so that it uses Student's critical value
    low, high = proportion_confint(rate * effective_size, effective_size, alpha, method="wilson")
    return Estimate(rate, float(low), float(high))


def estimate_paired_difference(first: Sample, second: Sample) -> PairedDifference | None:
    """Average `first`'s mean score minus `second`'s over their common episodes, if any."""
    common_episodes = np.intersect1d(first.episode_indices, second.episode_indices)
    if not (episode_count := len(common_episodes)):
        return None
    difference, columns = 0.0, []
    for sign, sample in ((1, first), (-1, second)):
        is_common = np.isin(sample.episode_indices, common_episodes)
        scores, rater_indices, episode_indices = sample.select_rows(is_common)
        weights = 1 / np.bincount(episode_indices)[episode_indices] / episode_count
        mean = float(weights @ scores)
        difference += sign * mean
        columns.append((sign * weights * (scores - mean), rater_indices, episode_indices))
    error = p_value = None
    if episode_count > 1:
        error = _compute_standard_error(*map(np.concatenate, zip(*columns, strict=True)))
    if error and error.value > MIN_STANDARD_ERROR:
        p_value = float(2 * stats.t.sf(abs(difference) / error.value, error.degrees_of_freedom))
    score_range = SCORES[-1] - SCORES[0]
    estimate = _compute_interval(difference, error, -score_range, score_range)
    return PairedDifference(episode_count, estimate, p_value)


def compute_ordinal_alpha(unit_indices: Array, scores: Array) -> float | None:
    """Return Krippendorff's alpha, or None unless the units rated twice hold different scores."""
    counts = np.zeros((unit_indices.max() + 1, len(SCORES)), int)
    np.add.at(counts, (unit_indices, scores - SCORES[0]), 1)
    counts = counts[counts.sum(1) > 1]
    if np.count_nonzero(counts.sum(0)) < 2:
        return None
    return float(krippendorff.alpha(value_counts=counts, level_of_measurement="ordinal"))

"""The estimators, on published examples and on simulated ratings."""

import numpy as np
import pytest
from statsmodels.regression.linear_model import OLS

from drone_nav.apps.study import statistics
from drone_nav.apps.study.analysis import analyse_ratings, find_flagged_episodes
from drone_nav.apps.study.ratings import Rating


def simulate_ratings(seed, advantage, rater_count=15, episode_count=30):
    """Rate systems a and b five times an episode. Each rater and each episode has a bias."""
    rng = np.random.default_rng(seed)
    rater_biases, episode_biases = (
        rng.normal(0, 0.5, rater_count),
        rng.normal(0, 0.5, episode_count),
    )
    ratings = []
    for system, mean in (("a", 3 + advantage / 2), ("b", 3 - advantage / 2)):
        for episode in range(episode_count):
            for rater in rng.choice(rater_count, 5, replace=False):
                value = mean + rater_biases[rater] + episode_biases[episode] + rng.normal(0, 0.6)
                score = min(max(round(value), 1), 5)
                ratings.append(Rating(str(rater), str(episode), system, "goal", score))
    return ratings


def test_alpha_matches_krippendorffs_worked_example():
    """From "Computing Krippendorff's Alpha-Reliability" (2011): 4 observers, 12 units."""
    observers = ["123321412...", "1233224125.3", ".3332342251.", "12332441251."]
    units, scores = np.transpose(
        [(unit, int(value)) for row in observers for unit, value in enumerate(row) if value != "."]
    )
    assert statistics.compute_ordinal_alpha(units, scores) == pytest.approx(0.815, abs=5e-4)


def test_alpha_is_undefined_without_variation_or_repeated_units():
    assert statistics.compute_ordinal_alpha(np.array([0, 0, 1]), np.array([5, 5, 1])) is None
    assert statistics.compute_ordinal_alpha(np.array([0, 1]), np.array([5, 1])) is None


def test_top_score_rate_of_independent_ratings_is_wilsons_interval_with_students_quantile():
    indices = np.arange(10)
    estimate = statistics.estimate_top_score_rate(
        statistics.Sample(np.full(10, 5), indices, indices)
    )
    assert estimate == pytest.approx((1, 10 / (10 + 2.2622**2), 1), abs=1e-4)


def test_clustered_intervals_match_a_regression():
    ratings = simulate_ratings(0, 0.3)
    analysis, scores = analyse_ratings(ratings, {}, ""), np.array([row.score for row in ratings])
    groups = np.array([(int(row.rater), int(row.episode)) for row in ratings])

    def fit_regression(scores, design, groups):
        return OLS(scores, design).fit(cov_type="cluster", cov_kwds={"groups": groups}, use_t=True)

    fit = fit_regression(scores[:150], np.ones(150), groups[:150])
    assert analysis.scores[0].mean == pytest.approx((*fit.params, *fit.conf_int()[0]))
    design = np.column_stack([np.ones(300), np.arange(300) < 150])
    fits = [fit_regression(scores, design, labels) for labels in (groups, *groups.T)]
    mean, _, high = analysis.contrasts[0].difference
    assert mean == pytest.approx(fits[0].params[1])
    assert high - mean == pytest.approx(2.1448 * max(fit.bse[1] for fit in fits), rel=0.005)


def test_a_true_difference_is_detected_and_error_rates_are_nominal():
    contrasts = [
        analyse_ratings(simulate_ratings(seed, 0.6), {}, "").contrasts[0] for seed in range(20)
    ]
    assert all(row.p_holm < 0.05 for row in contrasts)
    assert np.mean([row.difference.mean for row in contrasts]) == pytest.approx(0.6, abs=0.07)
    nulls = [analyse_ratings(simulate_ratings(seed, 0), {}, "") for seed in range(200)]
    assert np.mean([null.contrasts[0].p_holm < 0.05 for null in nulls]) <= 0.07
    assert (
        np.mean([null.scores[0].mean.low < 3 < null.scores[0].mean.high for null in nulls]) >= 0.92
    )


def test_an_episode_is_dropped_only_if_more_than_half_of_its_responses_flag_it():
    ratings = [
        Rating(f"r{index % 2}", episode, f"s{index // 2}", statement, 3, flag)
        for episode, flags in {"half": ["x", "x", "", ""], "most": ["x", "x", "x", ""]}.items()
        for index, flag in enumerate(flags)
        for statement in ("goal", "path")
    ]
    assert find_flagged_episodes(ratings) == {"most"}
    assert analyse_ratings(ratings, {}, "").rating_count == 8

import numpy as np
import pytest
from scipy.stats import ttest_rel

from drone_nav.evaluation.significance import (
    apply_holm_correction,
    compute_mcnemar_p_value,
    compute_paired_difference,
)


@pytest.mark.parametrize("concordant_count", [0, 40])
def test_mcnemar_is_the_binomial_tail_of_the_discordant_pairs(concordant_count):
    concordant = [True, False] * concordant_count
    first, second = [True] * 7 + [False] + concordant, [False] * 7 + [True] + concordant
    expected = 2 * (1 + 8) / 2**8
    assert compute_mcnemar_p_value(first, second) == pytest.approx(expected)
    assert compute_mcnemar_p_value(second, first) == pytest.approx(expected)


@pytest.mark.parametrize("outcomes", [[True], [False, False], [True, False]])
def test_mcnemar_p_value_is_one_without_discordant_pairs(outcomes):
    assert compute_mcnemar_p_value(outcomes, outcomes) == 1


def test_holm_scales_by_rank_and_stays_monotonic():
    adjusted = apply_holm_correction([0.01, 0.04, 0.03, 0.005])
    assert adjusted == pytest.approx([3 * 0.01, 2 * 0.03, 2 * 0.03, 4 * 0.005])
    assert apply_holm_correction([0.6, 0.7]) == [1, 1]
    assert apply_holm_correction([]) == []


def test_paired_means_agree_with_scipy():
    first, second = np.random.default_rng(0).normal(size=(2, 12))
    (_, *interval), p_value = compute_paired_difference(first, second)
    expected = ttest_rel(second, first)
    assert [*interval, p_value] == pytest.approx([*expected.confidence_interval(), expected.pvalue])


@pytest.mark.parametrize(("gain", "loss"), [(0.2, 0.05), (0.02, 0), (0.3, 0.3)])
def test_interval_of_paired_rates_covers_the_true_difference(gain, loss):
    draws = np.random.default_rng(0).random((300, 40))
    estimates = [compute_paired_difference(row < loss, row > 1 - gain)[0] for row in draws]
    assert np.mean([low <= gain - loss <= high for _, low, high in estimates]) > 0.92
    assert max(high - low for _, low, high in estimates) < 0.6

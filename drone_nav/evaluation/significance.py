"""Hypothesis tests. This module is separate from `summary` because statsmodels imports slowly."""

from collections.abc import Sequence

import numpy as np
from scipy.special import ndtri, stdtr
from statsmodels.stats.contingency_tables import mcnemar
from statsmodels.stats.multitest import multipletests

from drone_nav.evaluation.summary import Estimate, estimate_mean
from drone_nav.geometry.frames import Array


def compute_mcnemar_p_value(first: Sequence[bool], second: Sequence[bool]) -> float:
    """Return the two-sided p-value of McNemar's exact test on paired binary outcomes."""
    table = np.bincount(2 * np.array(first, int) + np.array(second, int), minlength=4).reshape(2, 2)
    return float(mcnemar(table, exact=True).pvalue)


def compute_paired_difference(first: Array, second: Array) -> tuple[Estimate, float | None]:
    """Return the mean of `second` minus `first`, both (N,), its 95% interval and its p-value.

    Booleans get Bonett and Price's adjusted Wald interval, which has a width even if no pair
    differs, and McNemar's exact test. Numbers get Student's interval and test, if N is over 1.
    """
    differences, count = second.astype(float) - first, len(first)
    if first.dtype == bool:
        gain, loss = ((np.sum(differences == sign) + 1) / (count + 2) for sign in (1, -1))
        half_width = ndtri(0.975) * np.sqrt((gain + loss - (gain - loss) ** 2) / (count + 2))
        low, high = np.clip([gain - loss - half_width, gain - loss + half_width], -1, 1).tolist()
        p_value = compute_mcnemar_p_value(first.tolist(), second.tolist())
        return Estimate(float(differences.mean()), low, high), p_value
    estimate = estimate_mean(differences, -np.inf)
    if count < 2:
        return estimate, None
    if not (standard_error := differences.std(ddof=1) / count**0.5):
        return estimate, float(estimate.mean == 0)
    return estimate, float(2 * stdtr(count - 1, -abs(estimate.mean) / standard_error))


def apply_holm_correction(p_values: Sequence[float]) -> list[float]:
    """Return `p_values` adjusted for multiple comparisons by Holm's step-down method."""
    if len(p_values) < 2:
        return list(p_values)
    return [float(p_value) for p_value in multipletests(p_values, method="holm")[1]]

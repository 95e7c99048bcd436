"""Scores averaged by tag, with 95% confidence intervals."""

from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit

from drone_nav.evaluation.metrics import Score
from drone_nav.geometry.frames import Array


class Estimate(NamedTuple):
    mean: float
    low: float | None
    high: float | None


class TagSummary(NamedTuple):
    episodes: int
    metrics: dict[str, Estimate]


@lru_cache(maxsize=4096)
def _estimate_rate(true_count: int, count: int) -> Estimate:
    from scipy.stats import binomtest  # it imports slowly, and most commands need no interval

    low, high = binomtest(true_count, count).proportion_ci(method="wilson")
    return Estimate(true_count / count, float(low), float(high))


def estimate_mean(values: Array, minimum: float = 0.0) -> Estimate:
    """Return the mean of `values` (N,), with Wilson's interval for booleans and else Student's.

    Student's interval is clipped at `minimum`, and is absent for a single value.
    """
    count, mean = len(values), float(values.mean())
    if values.dtype == bool:
        return _estimate_rate(int(values.sum()), count)
    if count < 2:
        return Estimate(mean, None, None)
    half_width = float(stdtrit(count - 1, 0.975) * values.std(ddof=1) / count**0.5)
    return Estimate(mean, max(mean - half_width, minimum), mean + half_width)


def group_by_tag(tags: Sequence[Sequence[str]]) -> dict[str, list[int]]:
    """Return the indices in `tags` of "all", and then of each tag in sorted order."""
    indices_by_tag = defaultdict(list)
    for index, episode_tags in enumerate(tags):
        for tag in {"all", *episode_tags}:
            indices_by_tag[tag].append(index)
    return dict(sorted(indices_by_tag.items(), key=lambda item: (item[0] != "all", item[0])))


def summarise_scores(
    tags: Sequence[Sequence[str]], scores: Sequence[Score]
) -> dict[str, TagSummary]:
    """Return a summary for "all" and for each tag. `tags[i]` holds the tags of `scores[i]`."""
    summaries = {}
    for tag, indices in group_by_tag(tags).items():
        columns = zip(Score._fields, zip(*(scores[i] for i in indices), strict=True), strict=True)
        metrics = {name: estimate_mean(np.array(column)) for name, column in columns}
        summaries[tag] = TagSummary(len(indices), metrics)
    return summaries

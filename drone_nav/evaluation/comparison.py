"""Compares systems on the same episodes, with confidence intervals and paired tests."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from drone_nav.evaluation.metrics import Score
from drone_nav.evaluation.significance import apply_holm_correction, compute_mcnemar_p_value
from drone_nav.evaluation.summary import Estimate, estimate_mean
from drone_nav.evaluation.tables import format_markdown_table
from drone_nav.task.episode import Episode

TAGS = ("all", "1-segment", "2-segment", "out-of-view")


class SystemResults(NamedTuple):
    scores: Mapping[str, Sequence[Score]]
    """For each domain, one score for each episode."""
    minutes: float = 0.0
    """The training time."""
    steps: int = 0
    """The number of training steps."""


class Contrast(NamedTuple):
    """The field names are keys of `table.json`."""

    first: str
    second: str
    domain: str
    tag: str
    difference: float
    """The success rate of `first` minus that of `second`."""
    p: float
    """The p-value of McNemar's exact test, with Holm's correction over all contrasts."""


def _format_percentages(estimate: Estimate | None) -> str:
    return "" if estimate is None else "{:.0f} ({:.0f}-{:.0f})".format(*100 * np.array(estimate))


class SystemComparison:
    def __init__(self, episodes: Sequence[Episode], systems: Mapping[str, SystemResults]) -> None:
        self.episodes, self.systems = episodes, systems
        self.domains = list(next(iter(systems.values())).scores)

    def _select_successes(self, system: str, domain: str, tag: str) -> list[bool]:
        pairs = zip(self.episodes, self.systems[system].scores[domain], strict=True)
        return [score.success for episode, score in pairs if tag in ("all", *episode.tags)]

    def estimate_success(self, system: str, domain: str, tag: str) -> Estimate | None:
        """Return the success rate on the episodes with `tag`, or None if there are none."""
        successes = self._select_successes(system, domain, tag)
        return estimate_mean(np.array(successes)) if successes else None

    def compute_contrasts(self, requests: Sequence[tuple[str, str, str]]) -> list[Contrast]:
        """Test each (first, second, tag) of `requests` whose systems exist, in every domain."""
        contrasts = []
        for first, second, tag in requests:
            for domain in self.domains if {first, second} <= self.systems.keys() else ():
                outcomes = [self._select_successes(name, domain, tag) for name in (first, second)]
                if outcomes[0]:
                    difference = float(np.mean(outcomes[0]) - np.mean(outcomes[1]))
                    p_value = compute_mcnemar_p_value(*outcomes)
                    contrasts.append(Contrast(first, second, domain, tag, difference, p_value))
        p_values = apply_holm_correction([contrast.p for contrast in contrasts])
        return [contrast._replace(p=p) for contrast, p in zip(contrasts, p_values, strict=True)]

    def format_markdown(self, contrasts: Sequence[Contrast]) -> Iterator[str]:
        """Yield the lines of one table for each domain, and of one for `contrasts`."""
        for domain in self.domains:
            rows = [
                (
                    name,
                    f"{system.minutes:.1f}" if system.minutes else "",
                    system.steps or "",
                    *(_format_percentages(self.estimate_success(name, domain, t)) for t in TAGS),
                    f"{np.mean([score.emd for score in system.scores[domain]]):.2f}",
                )
                for name, system in self.systems.items()
            ]
            header = (f"Success in %, {domain}", "Minutes", "Steps", *TAGS, "EMD, m")
            yield from format_markdown_table(header, rows)
        cells_by_pair: dict[tuple[str, str], list[str]] = {}
        for contrast in contrasts:
            p_text = "p < 0.001" if contrast.p < 0.001 else f"p = {contrast.p:.3f}"
            pair = f"{contrast.first} less {contrast.second}", contrast.tag
            cells_by_pair.setdefault(pair, []).append(f"{100 * contrast.difference:+.1f}, {p_text}")
        yield from format_markdown_table(
            ("Difference in points", "Episodes", *self.domains),
            [(*pair, *cells) for pair, cells in cells_by_pair.items()],
        )

"""Paired differences between stored runs on the same episodes."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from drone_nav.errors import InputError
from drone_nav.evaluation.episode_scores import EpisodeResult
from drone_nav.evaluation.report import METRIC_DESCRIPTIONS
from drone_nav.evaluation.significance import apply_holm_correction, compute_paired_difference
from drone_nav.evaluation.summary import group_by_tag
from drone_nav.evaluation.tables import (
    Table,
    escape_latex,
    escape_markdown,
    format_latex_table,
    format_markdown_table,
    format_p_value,
)
from drone_nav.task.episode_hash import compute_episode_hash

METHOD = (
    "Each difference is the run minus the baseline, paired by episode, with a 95% interval. Rates "
    "use Bonett and Price's interval and McNemar's exact test; other metrics use Student's. "
    "Holm's correction covers all tags and runs of one metric."
)


class ScoredRun(NamedTuple):
    name: str
    results: Mapping[str, EpisodeResult]
    """By episode id."""


class Difference(NamedTuple):
    """The field names are keys of the JSON output, as are those of `Change`."""

    run: str
    metric: str
    tag: str
    episodes: int
    baseline_mean: float
    mean: float
    difference: float
    low: float | None
    high: float | None
    p: float | None
    p_holm: float | None = None


class Change(NamedTuple):
    """An episode whose `success` or `followed` differs from the baseline's."""

    run: str
    id: str
    is_better: bool
    baseline_outcome: str
    outcome: str
    instruction: str


@dataclass(frozen=True, repr=False)
class RunComparison:
    runs: list[str]
    """The first is the baseline."""
    episodes: int
    scoring: str
    differences: list[Difference]
    changes: list[Change]

    def __repr__(self) -> str:
        return f"<RunComparison of {self.runs} on {self.episodes} episodes>"

    def _describe_runs(self) -> str:
        return f"Baseline: {self.runs[0]}. {self.episodes} episodes, {self.scoring} scoring."

    def _create_tables(self) -> Iterator[Table]:
        header = "Tag", "Episodes", "Baseline", "Run", "Difference", "95% interval", "p", "Holm p"
        for run in self.runs[1:]:
            rows_by_metric: dict[str, list[Sequence[object]]] = {}
            for row in (each for each in self.differences if each.run == run):
                means = f"{row.baseline_mean:.3f}", f"{row.mean:.3f}", f"{row.difference:+z.3f}"
                interval = "" if row.low is None else f"{row.low:+z.3f} to {row.high:+z.3f}"
                p_values = format_p_value(row.p), format_p_value(row.p_holm)
                cells = row.tag, row.episodes, *means, interval, *p_values
                rows_by_metric.setdefault(row.metric, []).append(cells)
            for metric, rows in rows_by_metric.items():
                yield Table(
                    f"{METRIC_DESCRIPTIONS[metric][0]}: {run} against {self.runs[0]}", header, rows
                )
            changes = [change for change in self.changes if change.run == run]
            better_count = sum(change.is_better for change in changes)
            yield Table(
                f"Changed in {run}: {len(changes) - better_count} worse, {better_count} better",
                ("Episode", "Baseline", "Run", "Instruction"),
                [
                    (each.id, each.baseline_outcome, each.outcome, each.instruction)
                    for each in changes
                ],
                has_paragraphs=True,
            )

    def to_markdown(self) -> str:
        lines = [escape_markdown(self._describe_runs()), ""]
        for title, header, rows, _ in self._create_tables():
            lines += [f"## {escape_markdown(title)}", ""]
            lines += format_markdown_table(header, rows) if rows else ()
        return "\n".join([*lines, METHOD])

    _repr_markdown_ = to_markdown

    def to_latex(self) -> str:
        """Return a fragment that needs the packages `booktabs` and `longtable`."""
        lines = [r"% \usepackage{booktabs,longtable}", escape_latex(self._describe_runs()), ""]
        for table in self._create_tables():
            lines += format_latex_table(table)
        return "\n".join([*lines, escape_latex(METHOD)])

    def to_json(self) -> str:
        rows = {
            "differences": [difference._asdict() for difference in self.differences],
            "changes": [change._asdict() for change in self.changes],
        }
        return json.dumps({"format": 1} | vars(self) | rows, indent=1)


def _check_same_episodes(baseline: ScoredRun, hashes: Mapping[str, str], run: ScoredRun) -> None:
    """`hashes` has the content hash of each episode of `baseline`. Order is ignored."""
    subject = f"{baseline.name} and {run.name} are runs on different episodes"
    for first, second in ((baseline, run), (run, baseline)):
        if extra_ids := [each for each in first.results if each not in second.results]:
            raise InputError(
                f"{subject}: only {first.name} has the id {extra_ids[0]!r} "
                f"({len(extra_ids)} such ids in all)"
            )
    for episode_id, (episode, *_) in run.results.items():
        if compute_episode_hash(episode) != hashes[episode_id]:
            expected = baseline.results[episode_id].episode.model_dump()
            fields = [key for key, value in episode.model_dump().items() if value != expected[key]]
            detail = ", ".join(fields) or "custom landmarks"
            raise InputError(f"{subject}: the episode {episode_id!r} differs in its {detail}")


def _compute_differences(runs: Sequence[ScoredRun], metric: str) -> list[Difference]:
    ids, differences = list(runs[0].results), []
    groups = group_by_tag([result.episode.tags for result in runs[0].results.values()])
    baseline_values, *columns = (
        np.array([getattr(run.results[each].score, metric) for each in ids]) for run in runs
    )
    for run, values in zip(runs[1:], columns, strict=True):
        for tag, indices in groups.items():
            first, second = baseline_values[indices], values[indices]
            (mean, low, high), p_value = compute_paired_difference(first, second)
            means = float(first.mean()), float(second.mean())
            differences.append(
                Difference(run.name, metric, tag, len(indices), *means, mean, low, high, p_value)
            )
    adjusted = iter(apply_holm_correction([each.p for each in differences if each.p is not None]))
    return [
        each if each.p is None else each._replace(p_holm=next(adjusted)) for each in differences
    ]


def _format_outcome(result: EpisodeResult) -> str:
    mark = "pass" if result.score.success else "fail"
    return f"{mark}, {result.cause.name}" if result.cause else mark


def _list_changes(baseline: ScoredRun, run: ScoredRun) -> list[Change]:
    """Return those that got worse, and then those that got better."""
    changes = []
    for episode_id, before in baseline.results.items():
        after = run.results[episode_id]
        old_rank, new_rank = ((each.score.success, each.score.followed) for each in (before, after))
        if new_rank != old_rank:
            outcomes = _format_outcome(before), _format_outcome(after)
            instruction = after.episode.instruction
            changes.append(
                Change(run.name, episode_id, new_rank > old_rank, *outcomes, instruction)
            )
    return sorted(changes, key=lambda change: change.is_better)


def compare_runs(runs: Sequence[ScoredRun], metrics: Sequence[str], scoring: str) -> RunComparison:
    """Compare each of `runs` with the first. Raises `InputError` if their episodes differ."""
    baseline, *others = runs
    hashes = {key: compute_episode_hash(each.episode) for key, each in baseline.results.items()}
    for run in others:
        _check_same_episodes(baseline, hashes, run)
    return RunComparison(
        [run.name for run in runs],
        len(hashes),
        scoring,
        [difference for metric in metrics for difference in _compute_differences(runs, metric)],
        [change for run in others for change in _list_changes(baseline, run)],
    )

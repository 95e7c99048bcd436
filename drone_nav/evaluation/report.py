"""Writes an evaluation's `summary.json` and `report.html`, and formats its notebook view."""

import base64
import hashlib
import json
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path

import jinja2

from drone_nav.evaluation.episode_scores import EpisodeResult
from drone_nav.evaluation.metrics import CORRIDOR_M, Score
from drone_nav.evaluation.report_data import METRIC_COLUMNS, create_report_data
from drone_nav.evaluation.summary import TagSummary
from drone_nav.io.atomic import write_lines
from drone_nav.task.flight import Flight
from drone_nav.task.world import SUCCESS_M
from drone_nav.viz.encoding import STATIC_DIRECTORY
from drone_nav.viz.overhead import ArenaRenderer

SUMMARY_FILE, REPORT_FILE = "summary.json", "report.html"
MAX_NOTEBOOK_FAILURES = 10
REPORT_STATIC_DIRECTORY = Path(__file__).with_name("static")
STYLE_PATHS = STATIC_DIRECTORY / "style.css", REPORT_STATIC_DIRECTORY / "report.css"
SCRIPT_PATHS = (
    *(STATIC_DIRECTORY / name for name in ("dom.js", "arena.js", "height.js", "player.js")),
    *(REPORT_STATIC_DIRECTORY / name for name in ("background.js", "report.js")),
)
"""In dependency order. A page on disk cannot import modules, so they are joined into one."""
METRIC_DESCRIPTIONS = {
    "success": ("Success", f"The policy stopped by itself within {SUCCESS_M} m of the path's end."),
    "followed": ("Followed", f"A success with a Fréchet distance under {CORRIDOR_M} m."),
    "left_arena": ("Left arena", "The drone crossed a fence."),
    "stop_distance": ("Stop distance, m", "From the flight's end to the path's. Lower is better."),
    "emd": (
        "EMD, m",
        "Earth mover's distance: the mean gap between flight and path, in any order. "
        "Lower is better.",
    ),
    "frechet": (
        "Fréchet, m",
        "The greatest gap between flight and path, when both are traversed in order. "
        "Lower is better.",
    ),
    "ndtw": ("nDTW", "Normalised dynamic time warping: 1 for a flight on the path, 0 far from it."),
    "spl": ("SPL", "Success, times the path's length over the flight's where that is longer."),
}
"""The title and the definition of each field of `Score`."""

_templates = jinja2.Environment(
    loader=jinja2.PackageLoader("drone_nav.evaluation"), autoescape=True
)
_templates.policies["json.dumps_kwargs"] = {"separators": (",", ":")}


def write_summary(
    output_directory: Path, metadata: Mapping[str, object], groups: dict[str, TagSummary]
) -> None:
    tags = {
        tag: {"episodes": group.episodes}
        | {name: estimate._asdict() for name, estimate in group.metrics.items()}
        for tag, group in groups.items()
    }
    summary = {"format": 1, **metadata, "tags": tags}
    write_lines(output_directory / SUMMARY_FILE, [json.dumps(summary, indent=1)])


def _join_files(paths: Sequence[Path]) -> str:
    return "".join(path.read_text(encoding="utf-8") for path in paths)


def write_report(
    output_directory: Path,
    metadata: Mapping[str, object],
    groups: dict[str, TagSummary],
    results: Sequence[EpisodeResult],
    fov_deg: float,
    render_arena: ArenaRenderer,
) -> None:
    """Write a self-contained page with the table of `groups`, which plays any of `results`."""
    script = re.sub(r"(?m)^import .*\n", "", _join_files(SCRIPT_PATHS))
    page = _templates.get_template("report.html").render(
        metadata=metadata,
        groups=groups,
        metrics=METRIC_DESCRIPTIONS,
        columns=METRIC_COLUMNS,
        failure_count=sum(not result.score.success for result in results),
        cause_counts=Counter(each.cause.name for each in results if each.cause).most_common(),
        data=create_report_data(results, groups, fov_deg, render_arena),
        style=_join_files(STYLE_PATHS),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
    write_lines(output_directory / REPORT_FILE, [page])


def format_notebook_view(
    groups: dict[str, TagSummary], flights: Sequence[Flight], scores: Sequence[Score]
) -> str:
    """Return an HTML fragment, with no script, of `groups` and the first failures."""
    return _templates.get_template("notebook.html").render(
        groups=groups,
        metrics=METRIC_DESCRIPTIONS,
        flights=flights,
        scores=scores,
        failures=[index for index, score in enumerate(scores) if not score.success],
        max_count=MAX_NOTEBOOK_FAILURES,
    )

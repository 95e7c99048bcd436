"""A study's report, as HTML, SVG, CSV, LaTeX and JSON."""

import json
from collections import defaultdict
from pathlib import Path

import jinja2

from drone_nav.apps.study.analysis import Analysis
from drone_nav.apps.study.config import SCORES
from drone_nav.apps.study.participants import format_time
from drone_nav.apps.study.ratings import format_ratings_csv
from drone_nav.apps.study.report_data import ReportData
from drone_nav.evaluation.report import METRIC_DESCRIPTIONS
from drone_nav.evaluation.summary import Estimate
from drone_nav.io.atomic import write_atomically
from drone_nav.io.content_hash import compute_content_hash
from drone_nav.io.output_directory import lock_output_directory
from drone_nav.io.spreadsheet import format_csv

REPORT_FILE, EXCLUDED_RATINGS_FILE = "report.html", "excluded_ratings.csv"
SCORE_COLOURS = ("#b2452a", "#eba487", "#cfd3d8", "#8db9dd", "#23639f")
_LATEX_ESCAPES = str.maketrans(
    {character: "\\" + character for character in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "[": "{[}",
        "]": "{]}",
        "*": "{*}",
    }
)


def _escape_latex(text: str) -> str:
    return " ".join(text.split()).translate(_LATEX_ESCAPES)


def _format_number(value: float | None, spec: str = ".2f") -> str:
    return "n/a" if value is None else format(value, spec)


def _format_estimate(estimate: Estimate, spec: str = ".2f") -> str:
    interval = "" if estimate.low is None else f" [{estimate.low:{spec}}, {estimate.high:{spec}}]"
    return f"{estimate.mean:{spec}}{interval}"


def _format_latex_table(analysis: Analysis) -> str:
    """Return a booktabs table with a row for each system and two columns for each statement."""
    cells = {
        (row.system, row.statement): (
            f"{_format_estimate(row.mean)} & {100 * row.top_score_rate.mean:.0f}\\%"
        )
        for row in analysis.scores
    }
    statements, span = list(analysis.alphas), r" & \multicolumn{{2}}{{c}}{{{}}}".format
    system_rows = (
        _escape_latex(system)
        + "".join(f" & {cells.get((system, statement), '&')}" for statement in statements)
        + r" \\"
        for system in sorted({row.system for row in analysis.scores})
    )
    alphas = "".join(span(_format_number(alpha)) for alpha in analysis.alphas.values())
    lines = [
        rf"\begin{{tabular}}{{l{'cc' * len(statements)}}}",
        r"\toprule",
        "".join(span(_escape_latex(statement)) for statement in statements) + r" \\",
        "System" + r" & Mean [95\% CI] & 5s" * len(statements) + r" \\",
        r"\midrule",
        *system_rows,
        r"\midrule",
        rf"Krippendorff's $\alpha${alphas} \\",
        r"\bottomrule",
        r"\end{tabular}",
    ]
    return "\n".join(lines) + "\n"


def _format_summary(analysis: Analysis, data: ReportData) -> str:
    tables: dict[str, dict[str, dict[str, object]]] = defaultdict(lambda: defaultdict(dict))
    for row in analysis.scores:
        values = {
            "mean": row.mean.mean,
            "mean_interval": row.mean[1:],
            "fives": row.top_score_rate.mean,
            "fives_interval": row.top_score_rate[1:],
            "counts": row.counts,
        }
        for name, value in values.items():
            tables[name][row.system][row.statement] = value
    summary = {
        "format": 1,
        "ratings": analysis.rating_count,
        "raters": analysis.rater_count,
        "episodes": analysis.episode_count,
        "dropped": analysis.dropped_episodes,
        "excluded": {rater.pseudonym: rater.exclusion_reason for rater in data.excluded_raters},
        "erased": data.erased_count,
        "alpha": analysis.alphas,
        **tables,
        "comparisons": [
            row._asdict() | {"difference": row.difference._asdict()} for row in analysis.contrasts
        ],
        "correlations": [row._asdict() for row in analysis.correlations],
    }
    return json.dumps(summary, indent=1)


def _render_templates(analysis: Analysis, data: ReportData) -> dict[str, str]:
    """Return the HTML report and its chart, by file name."""
    loader = jinja2.PackageLoader("drone_nav.apps.study")
    environment = jinja2.Environment(loader=loader, autoescape=True)
    environment.filters.update(
        format_number=_format_number, format_estimate=_format_estimate, format_time=format_time
    )
    scale = data.config.scale if data.config else [str(score) for score in SCORES]
    chart = environment.get_template("chart.svg").render(
        analysis=analysis, scale=scale, colours=SCORE_COLOURS
    )
    commented = (rating for rating in data.ratings if rating.comment)
    report = environment.get_template(REPORT_FILE).render(
        analysis=analysis,
        data=data,
        chart=chart,
        instructions={row.episode: row.instruction for row in data.ratings if row.instruction},
        comments=dict.fromkeys(
            (row.rater, row.episode, row.system, row.comment) for row in commented
        ),
        metric_descriptions=METRIC_DESCRIPTIONS,
    )
    return {REPORT_FILE: report, "chart.svg": chart}


def write_report(directory: Path, analysis: Analysis, data: ReportData) -> None:
    """Write the report's files. After an interruption, a call for the same source replaces them."""
    interval, count_columns = ("low", "high"), [f"{score}s" for score in SCORES]
    files = _render_templates(analysis, data) | {
        "table.tex": _format_latex_table(analysis),
        "results.csv": format_csv(
            ["statement", "system", *count_columns, "mean", *interval, "share of 5s", *interval],
            (
                (row.statement, row.system, *row.counts, *row.mean, *row.top_score_rate)
                for row in analysis.scores
            ),
        ),
        "comparisons.csv": format_csv(
            ["statement", "first", "second", "episodes", "difference", *interval, "p", "p (Holm)"],
            ((*row[:4], *row.difference, row.p, row.p_holm) for row in analysis.contrasts),
        ),
        "correlations.csv": format_csv(
            ["statement", "metric", "flights", "spearman"], analysis.correlations
        ),
        "all_ratings.csv": format_ratings_csv(data.ratings),
        EXCLUDED_RATINGS_FILE: format_ratings_csv(data.excluded_ratings),
        "summary.json": _format_summary(analysis, data),
    }
    with lock_output_directory(directory, files, compute_content_hash("report", data.source)):
        for name, text in files.items():
            with write_atomically(directory / name) as temporary_path:
                temporary_path.write_bytes(text.encode())

import csv

import pytest

from drone_nav.evaluation.metrics import Score
from drone_nav.evaluation.report import METRIC_DESCRIPTIONS
from drone_nav.io.spreadsheet import unescape_cell
from tests.evaluation.helpers import MARKUP, create_episode, create_flight, create_plan, write_run


def test_every_metric_has_a_description():
    assert tuple(METRIC_DESCRIPTIONS) == Score._fields


def test_csv_has_each_episodes_scores_and_no_formula(tmp_path):
    episodes = [create_episode(tags=["x", "y"]), create_episode("-1", instruction=f"{MARKUP}\n”")]
    flights = [create_flight((3, 1)), create_flight((2, 1), flight_id="-1")]
    scores = write_run(tmp_path, episodes, flights).scores
    with (tmp_path / "scores.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    for row, score in zip(rows, scores, strict=True):
        expected = pytest.approx(list(map(float, score)), abs=1e-6)
        assert [float(row[name]) for name in Score._fields] == expected
    assert [(row["id"], row["cause"], row["tags"]) for row in rows] == [
        ("a", "", "x;y"),
        ("'-1", "stopped short", ""),
    ]
    assert rows[1]["instruction"][0] == "'"
    assert unescape_cell(rows[1]["instruction"]) == episodes[1].instruction


def test_user_text_is_escaped_in_the_report_and_the_notebook_views(tmp_path):
    episode = create_episode(MARKUP, instruction=MARKUP, tags=[MARKUP])
    flight = create_flight(flight_id=MARKUP, stopped=False, reason=MARKUP, plan=create_plan(MARKUP))
    evaluation = write_run(tmp_path, [episode], [flight], policy=MARKUP)
    report = (tmp_path / "report.html").read_text("utf-8")
    for page in (report, evaluation._repr_html_(), flight._repr_html_()):
        assert "<img" not in page and "&lt;img" in page and "{{ 7 * 191 }}" in page


def test_reprs_and_notebook_view_stay_short(tmp_path):
    flights = [create_flight(*[(2, 1)] * 50, flight_id=str(index)) for index in range(100)]
    evaluation = write_run(tmp_path, [create_episode(flight.id) for flight in flights], flights)
    assert repr(evaluation).startswith("<Evaluation of 100 flights: success 0.000, followed 0.000")
    assert repr(flights[7]) == "<Flight '7': stopped; at (2.00, 1.00) after 25 s>"
    assert len(repr(evaluation)) < 100 and len(evaluation._repr_html_()) < 3000
    assert "100 of 100 flights failed" in evaluation._repr_html_()

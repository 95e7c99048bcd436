"""`study report`. Every rating here is scripted."""

import csv
import errno
import html
import json
from pathlib import Path

import pytest

from drone_nav.apps.study.database import Study
from drone_nav.apps.study.ratings import Rating, format_ratings_csv
from drone_nav.evaluation.report import METRIC_DESCRIPTIONS
from tests.apps.study.scripted import create_episode, find_form_url, find_instruction


def read_files(directory):
    return {path.name: path.read_text(encoding="utf-8-sig") for path in Path(directory).iterdir()}


def test_a_study_and_its_download_give_the_same_explained_report(cli, systems, enrol):
    assert cli("study", "create", *systems.values(), "--out", "study")[0] == 0
    assert "holds no ratings" in cli("study", "report", "study", "--out", "report")[2]
    assert "study report" in cli("study", "export", "study", "--out", "export")[2]
    study, flagged, commented = Study(Path("study")), create_episode(0), create_episode(1)
    for _ in range(2):
        rater = enrol(study)
        while find_form_url(page := rater.get_page()):
            query = "SELECT system FROM items JOIN pages ON item = id WHERE state = 'open'"
            score = 5 if study.fetch_rows(query)[0][0] == "secret-good" else 1
            flag = "unclear" if find_instruction(page) == flagged.instruction else ""
            comment = "Odd." if find_instruction(page) == commented.instruction else ""
            rater.submit_form(page, score, flag=flag, comment=comment)
    assert cli("study", "report", "study", "--out", "report")[0] == 0
    assert "already exists" in cli("study", "report", "study", "--out", "report")[2]
    Path("ratings.csv").write_bytes(rater.get_organiser_file("ratings.csv").data)
    flights = [f"--flights={name.upper()}={directory}" for name, directory in systems.items()]
    assert cli("study", "report", "--ratings", "ratings.csv", *flights, "--out", "copy")[0] == 0

    reports = read_files("report"), read_files("copy")
    summary = json.loads(reports[0]["summary.json"])
    assert summary == json.loads(reports[1]["summary.json"])
    assert summary["mean"]["secret-good"]["goal"] == 5 and summary["alpha"]["path"] == 1
    assert summary["dropped"] == [flagged.id]
    correlations = {row["metric"]: row["spearman"] for row in summary["correlations"]}
    assert correlations["success"] == pytest.approx(1)
    for files in reports:
        text = html.unescape(files["report.html"])
        assert flagged.instruction in text and commented.instruction in text
        assert all(METRIC_DESCRIPTIONS[metric][1] in text for metric in correlations)


def test_markup_and_formulas_stay_text_in_every_file(cli):
    markup = r"=1+<b>{\input x}&_%"
    ratings = [
        Rating(f"@{rater}", f"e{index}", markup + system, "goal", 1 + index, "", markup, markup)
        for rater in range(2)
        for index in range(3)
        for system in "ab"
    ]
    Path("ratings.csv").write_bytes(format_ratings_csv(ratings).encode())
    assert cli("study", "report", "--ratings", "ratings.csv", "--out", "out")[0] == 0
    files = read_files("out")
    assert json.loads(files["summary.json"])["mean"][markup + "a"]["goal"] == 2
    assert (
        "<b>" not in files["report.html"] + files["chart.svg"] and "&lt;b&gt;" in files["chart.svg"]
    )
    assert (
        r"=1+\textless{}b\textgreater{}\{\textbackslash{}input x\}\&\_\%a &" in files["table.tex"]
    )
    lines = [line for name, text in files.items() if ".csv" in name for line in text.splitlines()]
    cells = [cell for row in csv.reader(lines) for cell in row]
    assert f"'{markup}" in cells and not any(cell.startswith(("=", "@")) for cell in cells)


def test_a_report_cut_short_by_a_full_disk_can_be_repeated(cli, monkeypatch):
    Path("ratings.csv").write_text("rater,episode,system,statement,score\nr,e,s,goal,5")
    command, write_bytes = (
        ("study", "report", "--ratings", "ratings.csv", "--out", "out"),
        Path.write_bytes,
    )

    def fail_on_summary(path, data):
        if path.name.endswith("summary.json"):
            raise OSError(errno.ENOSPC, "No space left on device")
        return write_bytes(path, data)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "write_bytes", fail_on_summary)
        assert "summary.json: cannot be written" in cli(*command)[2]
    assert cli(*command)[0] == 0 and "summary.json" in read_files("out")

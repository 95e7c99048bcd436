"""Amending a served study, and managing its scripted raters and writers."""

import csv
import io
import json
from pathlib import Path

import pytest

from drone_nav.apps.study.participants import load_participants
from drone_nav.apps.study.ratings import load_ratings
from tests.apps.study.scripted import find_code


@pytest.fixture(params=["rater", "writer"])
def study(request, create_rating_study, create_collection_study):
    """A study in ./study, for one participant an item."""
    if request.param == "rater":
        return create_rating_study(raters_per_item=1, consent="First text.")
    return create_collection_study(writers_each=1, consent="First text.")


@pytest.fixture
def amend(cli):
    def run_amend(text):
        Path("changes.yaml").write_text(text)
        return cli("study", "amend", "study", "--config", "changes.yaml")

    return run_amend


def download_participants(participant):
    text = participant.get_organiser_file("participants.csv").data.decode("utf-8-sig")
    return list(csv.DictReader(io.StringIO(text)))


def test_each_participant_keeps_the_consent_text_that_they_accepted(study, amend, enrol, open_link):
    first, undecided = enrol(study), open_link(study)
    assert "Changed consent." in amend("consent: Second text.")[1]
    undecided.entry_response = undecided.give_consent()
    assert "Second text." in undecided.entry_response.text and len(load_participants(study)) == 1
    assert amend("title: New title")[0] == 0
    assert undecided.give_consent().status_code == 303
    assert [row["consent"] for row in download_participants(first)] == [
        "First text.",
        "Second text.",
    ]
    assert "New title" in first.get_page()
    assert all(f"{word} text." in first.get_organiser_file().text for word in ("First", "Second"))


def test_amending_the_quota_reopens_a_full_study_and_keeps_issued_codes(study, amend, enrol):
    (first := enrol(study)).answer_pages()
    code = find_code(first.get_page())
    name = "writers_each" if study.is_collection else "raters_per_item"
    assert name in amend(f"{name}: 2")[1]
    second = enrol(study)
    assert amend("completion_code: NEW")[0] == 0
    assert second.answer_pages() and find_code(second.get_page()) == "NEW"
    assert find_code(first.get_page()) == code


def test_an_answered_statement_can_be_reworded_but_not_removed(create_rating_study, amend, enrol):
    rater = enrol(study := create_rating_study())
    assert amend("statements: {goal: Old., path: Kept.}")[0] == 0
    rater.answer_pages(1)
    assert "lacks path" in amend("statements: {goal: New.}")[2]
    assert "changes none" in amend("raters_per_item: 5")[2]
    assert "line 1, field writers_each" in amend("writers_each: 5")[2]
    assert amend("statements: {goal: New., path: Kept., speed: Added.}")[0] == 0
    assert "New." in rater.answer_pages(1)[0]
    assert [row.statement for row in load_ratings(study)] == ["goal", "path"] * 2 + ["speed"]


def test_exclusion_returns_items_to_the_pool_and_restoring_undoes_it(cli, study, enrol):
    first = enrol(study, "?participant=Ann")
    item_count = len(first.answer_pages())
    name = "episodes.jsonl" if study.is_collection else "ratings.csv"
    answers = first.get_organiser_file(name).text
    assert "is not excluded" in cli("study", "restore", "study", "ann")[2]

    assert cli("study", "exclude", "study", "ann", "--reason", "too fast")[0] == 0
    assert first.get_organiser_file(f"excluded_{name}").text == answers
    assert f"{study.role}-1" not in first.get_organiser_file(name).text
    assert "too fast" in first.get_organiser_file().text and find_code(first.get_page())
    second = enrol(study)
    assert f"of {item_count}" in second.get_page()

    assert cli("study", "restore", "study", f"{study.role}-1")[0] == 0
    assert first.get_organiser_file(name).text == answers
    assert len(second.answer_pages()) == 1


def test_a_participant_is_found_by_any_unambiguous_name(cli, study, enrol):
    (first := enrol(study)).answer_pages(1)
    second = enrol(study, f"?participant={study.role}-1")
    first.answer_pages()
    assert "matches" in cli("study", "exclude", "study", f"{study.role}-1")[2]
    assert "not in study" in cli("study", "exclude", "study", "nobody")[2]
    assert f"{study.role}-1." in cli("study", "exclude", "study", find_code(first.get_page()))[1]
    assert (
        f"{study.role}-2" in cli("study", "exclude", "study", f"http://localhost{second.link}")[1]
    )


def test_erasure_removes_the_data_from_the_file_and_frees_the_items(cli, study, enrol, monkeypatch):
    study.fetch_rows("PRAGMA secure_delete = OFF")  # leaves stale copies, as format 1 could
    kept, erased = enrol(study, "?participant=kept-id"), enrol(study, "?participant=private-id")
    text = "private words " * 70
    answer_count = len(erased.answer_pages(comment=text, instruction=text))
    kept.answer_pages()
    secrets = ["private", find_code(erased.get_page()), erased.link.split("/")[2]]
    assert cli("study", "exclude", "study", "private-id", "--reason", "private reason")[0] == 0
    assert cli("study", "restore", "study", "private-id")[0] == 0

    monkeypatch.setattr("sys.stdin", io.StringIO("n\n"))
    assert cli("study", "erase", "study", "private-id")[0] == 1
    assert all(secret.encode() in study.path.read_bytes() for secret in secrets)
    assert cli("study", "erase", "study", "private-id", "--yes")[0] == 0
    content = b"".join(path.read_bytes() for path in Path("study").iterdir())
    assert b"kept-id" in content and not any(secret.encode() in content for secret in secrets)

    assert erased.client.get(erased.link).status_code == 404
    assert "has been erased" in cli("study", "restore", "study", f"{study.role}-2")[2]
    assert len(enrol(study).answer_pages()) == answer_count
    assert [row["status"] for row in download_participants(kept)] == [
        "finished",
        "erased",
        "finished",
    ]


def test_the_organiser_sees_status_and_time_and_only_finished_codes(
    cli, study, enrol, advance_clock
):
    quitter = enrol(study, "?participant==quitter")
    advance_clock(3)
    quitter.answer_pages(1)
    advance_clock(31)
    enrol(study, "?participant=working")
    (finisher := enrol(study, "?participant=finisher")).answer_pages()
    rows = download_participants(finisher)
    assert [(row["participant"], row["status"], row["code"]) for row in rows] == [
        ("'=quitter", "inactive", ""),
        ("working", "in progress", ""),
        ("finisher", "finished", find_code(finisher.get_page())),
    ]
    assert rows[0]["answers"] == "1" and float(rows[0]["minutes"]) >= 3
    codes = [code for (code,) in study.fetch_rows("SELECT code FROM raters")]
    for text in (finisher.get_organiser_file().text, cli("study", "participants", "study")[1]):
        assert [code in text for code in codes] == [False, False, True] and "inactive" in text


def test_the_report_states_exclusions_erasures_and_amendments(
    cli, create_rating_study, enrol, amend
):
    study = create_rating_study()
    for score in (5, 1, 2):
        enrol(study, f"?participant=private-{score}").answer_pages(score=score)
    cli("study", "exclude", "study", "rater-2", "--reason", "<too fast>")
    cli("study", "erase", "study", "rater-3", "--yes")
    amend("tutorial: Shorter.")
    assert "Excluded rater-2" in cli("study", "report", "study", "--out", "out")[1]
    files = {path.name: path.read_text(encoding="utf-8-sig") for path in Path("out").iterdir()}
    summary = json.loads(files["summary.json"])
    assert (summary["excluded"], summary["erased"]) == ({"rater-2": "<too fast>"}, 1)
    assert summary["mean"]["secret-good"]["goal"] == 5
    assert files["excluded_ratings.csv"].count("rater-2") == 24
    for expected in ("1 excluded rater", "1 erased", "&lt;too fast&gt;", "UTC: tutorial"):
        assert expected in files["report.html"]
    assert "private" not in "".join(files.values())

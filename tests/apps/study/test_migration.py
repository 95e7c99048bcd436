"""Studies that release 0.3.1 wrote give the values in their README, and keep running."""

import csv
import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

import drone_nav
from drone_nav.apps.study.database import Study
from drone_nav.apps.study.participants import load_participants
from drone_nav.apps.study.ratings import load_ratings
from tests.apps.study.scripted import create_app, fill_form, find_code, find_form_url


def execute_script(directory, script):
    with closing(sqlite3.connect(directory / "study.sqlite")) as connection:
        connection.executescript(script)


@pytest.mark.parametrize("source", ["stored", "migrated", "csv"])
def test_the_ratings_give_the_stated_report(cli, release_files, source):
    directory = release_files / "rating-study"
    if source == "migrated":
        Study(directory)
    content = (directory / "study.sqlite").read_bytes()
    arguments = ("--ratings", release_files / "all_ratings.csv") if source == "csv" else [directory]
    assert cli("study", "report", *arguments, "--out", "out")[0] == 0
    summary = json.loads(Path("out/summary.json").read_text())
    for system, expected_mean in (("learned", 2.67), ("stop", 2.83)):
        assert summary["mean"][system]["goal"] == pytest.approx(expected_mean, abs=0.005)
        assert sum(summary["counts"][system]["goal"]) == 6
    with Path("out/all_ratings.csv").open(encoding="utf-8-sig") as file:
        scores = [int(row["score"]) for row in csv.DictReader(file)]
    assert (len(scores), sum(scores)) == (36, 99)
    assert (directory / "study.sqlite").read_bytes() == content


@pytest.mark.parametrize("is_migrated", [False, True])
def test_the_collection_gives_the_stated_episodes(cli, release_files, is_migrated):
    directory = release_files / "collection-study"
    if is_migrated:
        Study(directory)
    assert cli("study", "export", directory, "--out", "out")[0] == 0
    texts = [episode.instruction for episode in drone_nav.read_episodes("out/episodes.jsonl")]
    assert len(texts) == 2
    assert {("café" in text, "\n" in text) for text in texts} == {(True, False), (False, True)}


@pytest.mark.parametrize(("name", "flight_count"), [("run", 3), ("run-custom-landmarks", 1)])
def test_a_stored_run_becomes_a_study(cli, release_files, name, flight_count):
    output = cli("study", "create", release_files / name, "--out", "study")[1]
    assert f"Made a study of {flight_count} flights" in output


def test_old_links_cookies_and_codes_keep_working(release_files):
    directory = release_files / "rating-study"
    execute_script(
        directory,
        """DROP TABLE landmarks;  -- the earliest studies lack it
           UPDATE pages SET state = 'open', done_at = NULL, scores = NULL
           WHERE opened_at = (SELECT max(opened_at) FROM pages WHERE rater = 2);""",
    )
    client = create_app(study := Study(directory)).test_client()
    finished, unfinished = load_participants(study)
    assert (finished.status, unfinished.code) == ("finished", None)
    assert find_code(client.get(f"/rater/{finished.token}/").text) == finished.code

    entry_link = f"/enter/{study.entry_token}"
    client.set_cookie("rater", unfinished.token, path=entry_link)
    page = client.get(entry_link, follow_redirects=True).text
    assert "Flight 6 of 6" in page and 'id="height"' not in page
    response = client.post(find_form_url(page), data=fill_form(page), follow_redirects=True)
    assert find_code(response.text) and len(load_ratings(study)) == 36


@pytest.mark.parametrize("name", ["rating-study", "collection-study"])
def test_a_migrated_study_can_be_administered(cli, release_files, enrol, name):
    directory = release_files / name
    first = load_participants(Study(directory, snapshot=True))[0]
    Path("changes.yaml").write_text("consent: New text.")
    assert cli("study", "amend", directory, "--config", "changes.yaml")[0] == 0
    status, _, errors = cli("study", "add-system", directory, release_files / "run")
    assert status == 0 if name == "rating-study" else "has no systems" in errors
    study = Study(directory)
    assert enrol(study).answer_pages()
    participants = load_participants(study)
    assert (participants[0].consent_version, participants[-1].consent_version) == (1, 2)
    assert cli("study", "erase", directory, first.pseudonym, "--yes")[0] == 0
    assert first.token.encode() not in study.path.read_bytes()


def test_a_newer_or_damaged_database_is_refused(cli, release_files):
    execute_script(directory := release_files / "rating-study", "PRAGMA user_version = 99")
    assert "format = 99" in cli("study", "participants", directory)[2]
    (directory / "study.sqlite").write_bytes(b"not a database" * 100)
    for command in (("participants", directory), ("restore", directory, "rater-1")):
        assert "damaged" in cli("study", *command)[2]

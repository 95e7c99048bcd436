"""Collecting instructions. Every writer here is scripted."""

import html
import re
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import drone_nav
from drone_nav.api import landmarks
from drone_nav.apps.study.collection import create_route_flight, load_written_episodes
from drone_nav.apps.study.database import Study
from drone_nav.apps.study.participant_views import MAX_CAMERA_FRAMES
from drone_nav.assets.catalogue import BUILT_IN_CATALOGUE
from drone_nav.geometry.frames import wrap_angle
from drone_nav.task.episode_files import write_episodes
from tests.apps.study.scripted import KINDS, create_app, create_episode, find_code, find_form_url

SPECIAL_TEXT = '=go </textarea><b>"left"</b> {{ 7*7 }} \\n é\u2028😀\nthen stop'


def count_writers(study):
    return sorted(Counter(episode.path for episode in load_written_episodes(study)).values())


def test_collected_instructions_export_as_episodes_that_evaluate(cli, enrol, open_link):
    sources = [
        create_episode(0, max_steps=70, start={"x": 0.5, "y": 2, "z": 1.2, "yaw_deg": 0}),
        create_episode(1, id="x" * 200, arena={"size_m": [6, 4], "landmarks": []}),
    ]
    duplicate = sources[0].model_copy(update={"id": "duplicate", "instruction": "other words"})
    write_episodes(Path("in.jsonl"), [*sources, duplicate])
    Path("study.yaml").write_text("writers_each: 9\ncompletion_code: 123")
    collect = ("study", "collect", "in.jsonl", "--out", "study", "--config", "study.yaml")
    assert "2 routes" in cli(*collect, "--writers-each", 2)[1]
    assert "already exists" in cli(*collect)[2]
    assert "nobody has written" in cli("study", "export", "study", "--out", "out")[2]
    study = Study(Path("study"))
    for name in ("scripted-a", "scripted-b"):
        writer = enrol(study, f"?participant={name}")
        writer.submit_form(instruction=f" {SPECIAL_TEXT} ".replace("\n", "\r\n"))
        assert "Route 2 of 2" in writer.answer_pages()[0] and find_code(writer.get_page()) == "123"
    assert "nothing to describe" in open_link(study).entry_response.text

    assert cli("study", "export", "study", "--out", "out")[0] == 0
    assert cli("study", "export", "study", "--out", "out")[0] == 2
    assert "study export" in cli("study", "report", "study", "--out", "report")[2]
    exported = drone_nav.read_episodes(path := Path("out/episodes.jsonl"))
    assert [(episode.instruction, *episode.tags) for episode in exported] == [
        (text, f"writer-{number}") for number in (1, 2) for text in (SPECIAL_TEXT, "go ahead")
    ]
    exported_routes, source_routes = (
        {episode.model_dump_json(exclude={"id", "instruction", "tags"}) for episode in episodes}
        for episodes in (exported, sources)
    )
    assert exported_routes == source_routes and b"scripted" not in path.read_bytes()
    assert writer.get_organiser_file("episodes.jsonl").data == path.read_bytes()
    page = writer.get_organiser_file().text
    assert "<b>" not in page and SPECIAL_TEXT in html.unescape(page) and "scripted-b" in page
    assert cli("evaluate", path, "--policy", "oracle", "--out", "run")[0] == 0

    cli("study", "exclude", "study", "writer-1")
    assert "Left out 2" in cli("study", "export", "study", "--out", "later")[1]
    assert drone_nav.read_episodes("later/episodes.jsonl") == exported[2:]


def test_an_export_keeps_its_custom_landmarks_usable(cli, enrol, release_files, monkeypatch):
    catalogue_path = release_files / "catalogue" / "catalogue.yaml"
    tasks_path = release_files / "run-custom-landmarks" / "tasks.jsonl"
    assert (
        cli("--landmarks", catalogue_path, "study", "collect", tasks_path, "--out", "study")[0] == 0
    )
    expected_classes = landmarks.get_catalogue().custom
    monkeypatch.setattr(landmarks, "_default_catalogue", BUILT_IN_CATALOGUE)
    (writer := enrol(Study(Path("study")))).answer_pages()
    assert "--landmarks" in cli("study", "export", "study", "--out", "out")[1]
    assert (
        writer.get_organiser_file("landmarks.json").text
        == Path("out/landmarks.json").read_text().strip()
    )
    evaluate = ("evaluate", "out/episodes.jsonl", "--policy", "oracle", "--out", "run")
    assert cli("--landmarks", "out/landmarks.json", *evaluate)[0] == 0
    assert landmarks.get_catalogue().custom == expected_classes


def test_a_writer_gets_no_landmark_names_and_no_other_writers_pages(create_collection_study, enrol):
    study = create_collection_study()
    writer, other = enrol(study), enrol(study)
    other_url = writer.link + find_form_url(other.get_page()).rpartition("/")[2]
    assert writer.client.post(other_url, data={"instruction": "go"}).status_code == 404
    for url in (
        f"{other_url}/landmarks/0.jpg",
        f"{find_form_url(writer.get_page())}/landmarks/999.jpg",
        "/landmarks/Banana.jpg",
        f"/organiser/{study.entry_token}/",
        f"/organiser/{study.entry_token}/episodes.jsonl",
    ):
        assert writer.client.get(url).status_code == 404
    pages = writer.answer_pages()
    hints = "|".join([*KINDS, "Windmill", "secret", "seconds"])
    assert len(pages) == 4 and not re.search(hints, "".join(pages), re.IGNORECASE)
    assert create_episode(0).instruction.encode() not in study.path.read_bytes()


def test_routes_get_writers_evenly_and_an_abandoned_one_is_reassigned(
    create_collection_study, enrol, advance_clock
):
    study = create_collection_study(writers_each=2, routes_per_writer=3)
    slow_page = (slow := enrol(study)).get_page()
    enrol(study).answer_pages()
    assert count_writers(study) == [1, 1, 1]
    for _ in range(2):
        enrol(study).answer_pages()
    assert count_writers(study) == [1, 2, 2, 2]
    advance_clock(31)
    enrol(study).answer_pages()
    assert count_writers(study) == [2, 2, 2, 2]
    slow.submit_form(slow_page)
    assert count_writers(study) == [2, 2, 2, 3]


def test_empty_or_long_text_is_refused_and_stays_in_the_form(create_collection_study, enrol):
    writer = enrol(study := create_collection_study())
    for text, expected_message in (
        ("", "Please write"),
        (" ?! ", "Please write"),
        (SPECIAL_TEXT.ljust(1001, "x"), "1001 characters"),
        ("a1" * 300, "600 words"),
    ):
        response = writer.submit_form(instruction=text)
        assert response.status_code == 400 and expected_message in response.text
        assert html.unescape(re.search(">([^<]*)</textarea>", response.text)[1]) == text
    assert not load_written_episodes(study)
    assert writer.submit_form(instruction="x" * 1000).status_code == 303


@pytest.mark.parametrize(
    "path", [[(1, 1)], [(1, 1), (1, 1)], [(2, 1), (2, 3)], [(0, 0), (4, 4)] * 5000]
)
def test_a_route_runs_from_the_start_pose_to_the_paths_end_with_gradual_turns(path):
    episode = create_episode(0, path=path, start={"x": 1, "y": 1, "yaw_deg": 170})
    flight = create_route_flight(episode)
    assert flight.positions[[0, -1]] == pytest.approx(np.array([(1, 1), path[-1]]))
    assert (
        np.degrees(flight.yaws[0]) == pytest.approx(170) and len(flight.yaws) <= MAX_CAMERA_FRAMES
    )
    assert (np.degrees(abs(wrap_angle(np.diff(flight.yaws)))) < 30.1).all()


def test_concurrent_submissions_to_two_servers_store_one_instruction(
    create_collection_study, enrol
):
    writer = enrol(study := create_collection_study())
    page, apps = writer.get_page(), [create_app(Study(study.path.parent)) for _ in range(2)]

    def submit_form(app):
        data = {"instruction": "first"}
        response = app.test_client().post(find_form_url(page), data=data, follow_redirects=True)
        return find_form_url(response.text)

    with ThreadPoolExecutor(6) as pool:
        (next_url,) = set(pool.map(submit_form, apps * 3))
    assert writer.submit_form(page, instruction="second").status_code == 303
    assert [episode.instruction for episode in load_written_episodes(study)] == ["first"]
    assert find_form_url(writer.get_page()) == next_url

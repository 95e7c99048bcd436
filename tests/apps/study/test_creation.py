"""`study create` and `study add-system`."""

import errno
import io
import json
import os
import re
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from drone_nav.apps.study.database import Study
from drone_nav.io.output_directory import lock_output_directory
from tests.apps.study.scripted import count_raters, create_episode, find_form_url, write_run

EPISODE_CHANGES = [
    {"path": [(0.5, 2), (3, 4)]},
    {"start": {"x": 0.5, "y": 2, "yaw_deg": 90}},
    {"start": {"x": 0.5, "y": 2, "z": 2, "yaw_deg": 0}},
    {"instruction": "land"},
    {"arena": {"landmarks": []}},
]


def load_poses(directory):
    rows = Study(Path(directory)).fetch_rows("SELECT system, poses FROM items")
    return {system: np.array(json.loads(poses)) for system, poses in rows}


@pytest.mark.parametrize("changes", EPISODE_CHANGES)
def test_one_id_cannot_name_two_episodes(cli, changes):
    episode, variant = create_episode(0), create_episode(0, **changes)
    write_run(Path("a"), [episode])
    write_run(Path("b"), [variant])
    Path("both.jsonl").write_text(f"{episode.model_dump_json()}\n{variant.model_dump_json()}")
    assert cli("study", "create", "a", "--out", "study")[0] == 0
    for arguments in (
        ("create", "a", "b", "--out", "refused"),
        ("create", "a", "--episodes", "both.jsonl", "--out", "refused"),
        ("add-system", "study", "b"),
    ):
        status, _, errors = cli("study", *arguments)
        assert status == 2 and episode.id in errors and "has this id with another" in errors
    assert not Path("refused").exists() and list(load_poses("study")) == ["a"]


def test_tags_and_step_limits_may_differ_between_systems(cli):
    write_run(Path("a"), [create_episode(0)])
    write_run(Path("b"), [create_episode(0, tags=["other"], max_steps=99)])
    assert cli("study", "create", "a", "b", "--out", "study")[0] == 0


@pytest.mark.parametrize(
    ("error", "expected_status", "expected_message"),
    [
        (OSError(errno.ENOSPC, "No space left"), 1, "study.sqlite: cannot be written: No space"),
        (KeyboardInterrupt(), 130, ""),
    ],
)
def test_an_interrupted_create_leaves_nothing_and_can_be_repeated(
    cli, systems, monkeypatch, error, expected_status, expected_message
):
    def raise_error(_):
        raise error

    command = ("study", "create", *systems.values(), "--out", "study")
    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", raise_error)
        status, _, errors = cli(*command)
    assert status == expected_status and expected_message in errors and not Path("study").exists()
    assert cli(*command)[0] == 0


def test_an_existing_study_is_kept_and_the_error_says_how_to_change_it(cli, systems):
    command = ("study", "create", *systems.values(), "--out", "study")
    assert cli(*command)[0] == 0
    content = (path := Path("study/study.sqlite")).read_bytes()
    status, _, errors = cli(*command)
    assert status == 2 and "study amend" in errors and "remove" not in errors
    assert path.read_bytes() == content
    assert os.name == "nt" or path.stat().st_mode & 0o777 == 0o600


def test_every_command_locks_its_output_directory(cli, systems, create_collection_study, enrol):
    enrol(create_collection_study()).answer_pages(1)
    Path("ratings.csv").write_text("rater,episode,system,statement,score\nr,e,s,goal,5")
    for arguments in (
        ("create", *systems.values()),
        ("collect", systems["secret-good"] / "tasks.jsonl"),
        ("report", "--ratings", "ratings.csv"),
        ("export", "study"),
    ):
        with lock_output_directory(Path("out")):
            status, _, errors = cli("study", *arguments, "--out", "out")
        assert status == 2 and "another run is writing" in errors


@pytest.mark.parametrize("field", ["heights", "yaws"])
def test_a_system_without_heights_or_yaws_looks_like_the_others(cli, field):
    write_run(Path("full"), [create_episode(0)])
    write_run(Path("partial"), [create_episode(0)], **{field: None})
    assert f"without {field}" in cli("study", "create", "full", "partial", "--out", "mixed")[1]
    assert cli("study", "add-system", "mixed", "added=full")[0] == 0
    poses = load_poses("mixed")
    assert poses["full"].tolist() == poses["partial"].tolist() == poses["added"].tolist()

    assert cli("study", "create", "full", "--out", "complete")[0] == 0
    assert load_poses("complete")["full"][-1].tolist() == [3, 1, 57, 1.5]
    status, _, errors = cli("study", "add-system", "complete", "partial")
    assert status == 2 and f"lack the {field}" in errors


def test_the_images_follow_the_arenas_shape_and_the_flights_height(
    create_rating_study, enrol, tmp_path
):
    episode = create_episode(0, arena={"size_m": [7.6, 3.6], "landmarks": []})
    run = write_run(tmp_path / "run", [episode], progress=0, yaws=np.zeros(8))
    rater = enrol(create_rating_study({"only": run}, camera=True))
    page = rater.get_page()
    assert re.search(r'"extent": \[7.6, 3.6\].*id="height"', page, re.S)
    overhead, frames = (
        Image.open(io.BytesIO(rater.client.get(f"{find_form_url(page)}/{name}").data))
        for name in ("arena.jpg", "views.jpg")
    )
    assert overhead.size == (800, 400)
    first, *_, last = np.split(np.asarray(frames, float), 8)
    assert abs(first - last).mean() > 2


def test_a_system_added_to_a_served_study_gets_raters(cli, create_rating_study, enrol):
    study = create_rating_study(raters_per_item=1)
    (early := enrol(study)).answer_pages()
    write_run(Path("new"), [create_episode(0), create_episode(9)])
    assert "Added 2 flights" in cli("study", "add-system", "study", "new")[1]
    assert "already in the study" in cli("study", "add-system", "study", "NEW=new")[2]
    assert not early.answer_pages() and len(enrol(study).answer_pages()) == 2
    assert list(count_raters(study).values()) == [1] * 10


def test_an_added_system_brings_its_custom_landmarks(
    cli, create_rating_study, enrol, release_files
):
    study = create_rating_study({"old": release_files / "run"})
    rater, run = enrol(study), release_files / "run-custom-landmarks"
    assert rater.client.get("/landmarks/Pyramid.jpg").status_code == 404
    assert cli("study", "add-system", "study", run)[0] == 0
    assert rater.client.get("/landmarks/Pyramid.jpg").status_code == 200
    path = run / "landmarks.json"
    path.write_text(path.read_text().replace('"pyramid"', '"tetrahedron"'))
    assert "another landmark of this name" in cli("study", "add-system", "study", f"b={run}")[2]

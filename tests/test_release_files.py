"""The files of release 0.3.1 give the values in their README. tests/apps/study has the studies."""

import json
from pathlib import Path

import numpy as np
import pytest

import drone_nav
from drone_nav.assets.catalogue import BUILT_IN_CATALOGUE
from drone_nav.assets.stored_catalogue import read_custom_classes
from drone_nav.data.recordings import list_recordings, read_recording
from drone_nav.evaluation.results import load_evaluation
from drone_nav.real.config import read_cage
from drone_nav.task.flight import read_flights

RELEASE = Path(__file__).parent / "fixtures/release-0.3.1"


def test_episodes(cli):
    path = RELEASE / "episodes/dev.jsonl"
    assert cli("evaluate", path, "--policy", "stop", "--out", "out")[0] == 0
    summary = json.loads(Path("out/summary.json").read_text())["tags"]["all"]
    assert summary["episodes"] == 10 and summary["success"]["mean"] == 0
    episodes = drone_nav.read_episodes(path)
    assert sum(len(episode.path) for episode in episodes) == 453
    assert drone_nav.read_episodes(RELEASE / "three.jsonl") == episodes[:3]


def test_run_scores_as_its_summary_states():
    episodes = drone_nav.read_episodes(RELEASE / "run/tasks.jsonl")
    summary = load_evaluation(RELEASE / "run", episodes).tags["all"]
    assert summary.episodes == 3 and summary.metrics["success"].mean == 1
    assert summary.metrics["stop_distance"].mean == pytest.approx(0.142, abs=5e-4)
    stored = json.loads((RELEASE / "run/summary.json").read_text())["tags"]["all"]
    for name, estimate in summary.metrics.items():
        assert estimate._asdict() == pytest.approx(stored[name], abs=1e-3)


def test_run_with_custom_landmarks():
    directory = RELEASE / "run-custom-landmarks"
    classes = read_custom_classes(directory)
    catalogue = BUILT_IN_CATALOGUE.extend(classes)
    (episode,) = drone_nav.read_episodes(directory / "tasks.jsonl", catalogue=catalogue)
    assert classes.keys() == {"Pyramid", "Snowman"} <= set(episode.arena.objects.kinds)
    assert [flight.id for flight in read_flights(directory / "flights.jsonl")] == [episode.id]


@pytest.mark.shipped_model
def test_scene(cli):
    scene = RELEASE / "scene.json"
    assert cli("fly", "go to the banana", "--scene", scene, "--out", "out")[0] == 0
    assert drone_nav.read_scene(scene).arena.objects.kinds == ["Banana", "Gorilla", "Lake"]


def test_recording():
    episode, observations = read_recording(*list_recordings(RELEASE / "recording"))
    assert episode.id == "dev-0-2" and observations.image.shape == (14, 72, 128, 3)
    assert observations.image.mean() == pytest.approx(133.97, abs=0.005)


def test_catalogue(cli):
    status, output, _ = cli("landmarks", RELEASE / "catalogue/catalogue.yaml", "--out", "out.png")
    assert status == 0 and "Pyramid  0.42 m across, 0.30 m tall" in output
    assert "Snowman  0.34 m across, 0.52 m tall" in output


def test_cage_and_camera():
    config = read_cage(RELEASE / "cage/cage.yaml")
    assert np.array(config.geofence)[:, :2] == pytest.approx(np.array([[-0.05] * 2, [4.75] * 2]))
    camera = config.camera.calibration
    assert (camera.width, camera.height, round(camera.fx, 2)) == (640, 480, 332.04)


def test_safety_records():
    rows = list(map(json.loads, (RELEASE / "safety.jsonl").read_text().splitlines()))
    assert [row["ending"] for row in rows] == ["landed"] * 3
    assert min(row["net_clearance_m"] for row in rows) == 0.964

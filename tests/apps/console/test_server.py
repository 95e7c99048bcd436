"""The console's endpoints, without a browser."""

import json
import re
from pathlib import Path

import pytest
import yaml

import drone_nav
from drone_nav.apps.console import flight_stream
from drone_nav.errors import InputError
from drone_nav.real.config import LandingSite
from drone_nav.real.mock.sensors import create_rehearsal_config
from drone_nav.task.episode_files import read_scene
from drone_nav.task.scene import Arena

SCENE = {
    "arena": {"size_m": [7, 4], "landmarks": [{"kind": "Gorilla", "x": 3, "y": 2}]},
    "start": {"x": 1, "y": 2, "z": 0.9, "yaw_deg": 0},
}
SCENE_TEXT = json.dumps(SCENE, indent=1)


@pytest.fixture
def client(create_console):
    return create_console().test_client()


def fly_instruction(client, instruction, checkpoint=None):
    body = {"instruction": instruction, "scene": SCENE, "checkpoint": checkpoint}
    return [json.loads(line) for line in client.post("/fly", json=body).text.splitlines()]


@pytest.mark.shipped_model
def test_flight_streams_its_plan_then_decisions_then_outcome(client):
    plan, *decisions, end = fly_instruction(client, "climb to 1.5 m, then slide 1 m left")

    descriptions = [step["description"] for step in plan["steps"]]
    assert descriptions == ["go to a height of 1.5 m", "move 1 m left"]
    assert decisions[0]["pose"] == pytest.approx([1, 2, 0, 0.9], abs=0.01)
    x, y, _, height = decisions[-1]["pose"]
    assert [x, y, height] == pytest.approx([1, 3, 1.5], abs=0.15)
    assert [decisions[0]["stepIndex"], decisions[-1]["stepIndex"]] == [0, 1]
    assert all(decision["unseen"] is None for decision in decisions)
    assert end == {"type": "end", "stopped": True, "message": "Stopped."}


@pytest.mark.shipped_model
def test_it_and_the_start_carry_over_from_a_checkpoint(client):
    *_, arrival, _ = fly_instruction(client, "go to the gorilla")
    assert arrival["targets"] == [pytest.approx([3, 2], abs=0.2)]

    _, first, *_, last, _ = fly_instruction(client, "go over it", arrival["checkpoint"])
    assert first["pose"] == pytest.approx(arrival["pose"], abs=0.01)
    assert last["pose"][:2] == pytest.approx([3, 2], abs=0.3)

    *_, last, _ = fly_instruction(client, "go back to the start", last["checkpoint"])
    assert last["pose"][:2] == pytest.approx([1, 2], abs=0.3)
    assert fly_instruction(client, "go over it")[-1]["message"].startswith("Refused")


@pytest.mark.shipped_model
def test_expired_checkpoint_is_an_error(client, monkeypatch):
    monkeypatch.setattr(flight_stream, "MAX_CHECKPOINT_COUNT", 2)
    _, first, *_ = fly_instruction(client, "climb to 1.5 m")
    (event,) = fly_instruction(client, "land", first["checkpoint"])
    assert event["type"] == "error" and "no longer has the map" in event["message"]


@pytest.mark.shipped_model
def test_disconnecting_cancels_the_flight(client, monkeypatch):
    flights = []

    def record_flight(*arguments):
        flights.extend(run_rollouts(*arguments))
        return flights[-1:]

    run_rollouts = flight_stream.run_rollouts
    monkeypatch.setattr(flight_stream, "run_rollouts", record_flight)
    body = {"instruction": "wait 30 minutes", "scene": SCENE}
    with client.post("/fly", json=body) as response:
        next(response.response)
    fly_instruction(client, "wait 1 second")
    assert "gave up: cancelled" in [flight.reason for flight in flights]


@pytest.mark.parametrize(
    ("instruction", "expected"),
    [
        ("???", "The instruction has no words. Type where to fly."),
        ("go " * 501, "The instruction has 501 words; the limit is 500."),
        ("a" * 10_001, "The instruction is over the limit of 10,000 characters."),
    ],
    ids=["empty", "words", "characters"],
)
def test_invalid_instruction_gets_a_plain_message(client, instruction, expected):
    response = client.post("/fly", json={"instruction": instruction, "scene": SCENE})
    assert (response.status_code, response.json) == (400, {"error": expected})


@pytest.mark.parametrize(
    "content",
    [
        SCENE_TEXT.replace("\n", "\r\n").encode("utf-8-sig"),
        SCENE_TEXT.encode("utf-16"),
        SCENE_TEXT.replace('"x": 3', '"x": 3, "x": 2').encode(),
        SCENE_TEXT.replace("Gorilla", "Gorila").encode(),
        b"",
    ],
    ids=["bom-crlf", "utf-16", "repeated-key", "unknown-kind", "empty"],
)
def test_uploaded_scene_is_read_exactly_as_a_scene_file(client, tmp_path, monkeypatch, content):
    monkeypatch.chdir(tmp_path)
    Path("mine.json").write_bytes(content)
    try:
        expected = read_scene("mine.json").model_dump(mode="json", exclude_none=True)
    except InputError as error:
        expected = {"error": str(error)}
    response = client.post("/scene?name=mine.json", data=content, content_type="application/json")
    assert response.json == expected


@pytest.mark.parametrize("url", ["/scene", "/arena.jpg", "/fly"])
def test_post_that_a_cross_origin_form_could_send_is_rejected(client, url):
    assert client.post(url, data=SCENE_TEXT, content_type="text/plain").status_code == 415


def test_console_refuses_a_real_drone(cli):
    config = create_rehearsal_config("px4", Arena(landmarks=()), LandingSite(x=1, y=1))
    Path("cage.yaml").write_text(yaml.safe_dump(config.model_dump(mode="json")))
    assert "simulators only" in cli("serve", "--vehicle", "cage.yaml")[2]


@pytest.mark.shipped_model
def test_example_instruction_on_the_page_is_accepted(client):
    (instruction,) = re.findall(r'placeholder="([^"]+)"', client.get("/").text)
    step_types = [step.type for step in drone_nav.plan(instruction).steps]
    assert step_types == ["climb", "route", "route", "land"]

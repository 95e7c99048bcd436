"""The commands that an operator runs beside a cage."""

import json
import os
import signal
import subprocess
import sys
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import psutil
import pytest
import yaml

import drone_nav
from drone_nav.api import real_flight
from drone_nav.api.rehearse import create_scene_renderer
from drone_nav.data.recordings import list_recordings, read_recording
from drone_nav.geometry.frames import compute_xy_norm
from drone_nav.real.mock.firmware import get_firmware
from drone_nav.real.mock.lockstep import LockstepHost
from drone_nav.real.mock.rehearsal import create_scene_config
from drone_nav.real.mock.sensors import LAB_YAW, TICK_PERIOD_S, MockSensors
from drone_nav.task.episode import Episode
from drone_nav.task.episode_files import DEMO_SCENE, write_episodes
from drone_nav.task.flight import read_flights
from tests.real.helpers import ARM, NAV_LAND, SET_MODE, SETPOINT
from tests.real.realtime_cage import FAKE_PACKAGES, RealTimeCage
from tests.waiting import gone, wait_for

SCENE = drone_nav.read_scene(DEMO_SCENE)
FIRMWARE = get_firmware("px4")
CONFIG = create_scene_config(FIRMWARE, SCENE)
EVALUATE = "evaluate", "e.jsonl", "--policy", "oracle", "--vehicle", "cage.yaml", "--out", "out"
RECORD = "record", "e.jsonl", "--vehicle", "cage.yaml", "--out", "demos"


def create_episode(episode_id, kind="Banana", landmark_x=3.0, **changes):
    """A path of 1.4 m east from the landing site."""
    x, y = SCENE.start.x, SCENE.start.y
    arena = {"landmarks": [{"kind": kind, "x": landmark_x, "y": y}]}
    fields = {"arena": arena, "start": SCENE.start, "path": [(x, y), (x + 1.4, y)]}
    return Episode.model_validate({"id": episode_id, "instruction": "go east"} | fields | changes)


EPISODES = [create_episode("first"), create_episode("second", "Gorilla"), create_episode("third")]
"""The first and the third share a layout."""


@pytest.fixture
def cage(cli, monkeypatch):
    """Connect cage.yaml to a mock drone. Prompts get `answers`, and are logged in `prompts`."""
    Path("cage.yaml").write_text(yaml.safe_dump(CONFIG.model_dump(mode="json")))
    write_episodes(Path("e.jsonl"), EPISODES)
    cage = SimpleNamespace(sensors=None, prompts=[], answers=[], on_tick=lambda: None)

    def create_host(config, world, directory):
        cage.sensors = MockSensors(config, FIRMWARE, create_scene_renderer(SCENE.arena, 0), 0)
        cage.counts = cage.sensors.autopilot.received_counts
        host = LockstepHost(config, world, directory, cage.sensors)
        host.on_tick = cage.on_tick
        return host

    def answer_prompt(prompt):
        assert not cage.sensors.autopilot.is_armed
        print(prompt)
        cage.prompts.append("READY" if "READY" in prompt else "ARM")
        if not cage.answers:
            raise EOFError
        return cage.answers.pop(0)

    monkeypatch.setattr(real_flight, "ProcessHost", create_host)
    monkeypatch.setattr(real_flight, "CameraCapture", lambda _: cage.sensors)
    monkeypatch.setattr("builtins.input", answer_prompt)
    return cage


@pytest.mark.shipped_model
@pytest.mark.parametrize("answers", [[], [""], ["y"], ["no"]])
def test_only_word_arm_confirms_arming_and_plan_precedes_prompt(cli, cage, answers):
    cage.answers = answers
    status, output, errors = cli("fly", "go to the banana", "--vehicle", "cage.yaml")
    assert status == 1 and "nothing was armed" in errors and not cage.counts[ARM]
    assert "banana" in output.split("Next flight")[1].split("\n1. ")[1].split("Type ARM")[0]


@pytest.mark.shipped_model
def test_several_instructions_need_one_arming(cli, cage):
    cage.answers = ["ARM"]
    instructions = "go to the banana", "now go to the gorilla"
    status, output, _ = cli("fly", *instructions, "--vehicle", "cage.yaml", "--out", "out")
    first, second = (flight.positions for flight in read_flights(Path("out/flights.jsonl")))
    assert status == 0 and "down and disarmed" in output and Path("out/flight-2.gif").exists()
    assert compute_xy_norm(second[0] - first[-1]) < 0.1
    assert compute_xy_norm(second[-1] - (3.5, 3.7)) < 0.9
    assert cage.counts[ARM] == 1


def test_preflight_passes_without_arming_or_changing_mode(cli, cage):
    status, output, _ = cli("preflight", "--vehicle", "cage.yaml")
    assert status == 0 and output.count("  ok ") == 9
    assert not cage.counts[ARM] and not cage.counts[SET_MODE]


def test_evaluate_groups_layouts_and_resumes_only_same_run(cli, cage):
    cage.answers = ["ready", "arm"]
    assert cli(*EVALUATE)[0] == 1
    journal = read_flights(Path("out/flights.partial.jsonl"))
    assert [flight.id for flight in journal] == ["first", "third"]
    assert cli(*EVALUATE[:3], "stop", *EVALUATE[4:])[0] == 2
    for changed in (
        create_episode("first", "Apple"),
        create_episode("first", start=SCENE.start.model_copy(update={"yaw_deg": 5})),
        create_episode("first", start=SCENE.start.model_copy(update={"z": 1})),
        create_episode("first", max_steps=7),
    ):
        write_episodes(Path("changed.jsonl"), [changed, *EPISODES[1:]])
        status, _, errors = cli("evaluate", "changed.jsonl", *EVALUATE[2:])
        assert status == 2 and "unfinished run" in errors
    cage.answers = ["ready", "arm"]
    status, output, _ = cli(*EVALUATE)
    assert status == 0 and "Gorilla" in output and Path("out/blackbox-2/layout-1.png").exists()
    assert json.loads(Path("out/summary.json").read_text())["tags"]["all"]["followed"]["mean"] == 1
    assert cage.prompts == ["READY", "ARM", "READY", "READY", "ARM"]


def test_flight_with_equipment_fault_is_flown_again_on_resume(cli, cage):
    def drain_battery():
        if abs(cage.sensors.airframe.velocity) > 0.2:
            cage.sensors.autopilot.battery_percent = 10

    write_episodes(Path("e.jsonl"), EPISODES[:1])
    cage.answers, cage.on_tick = ["ready", "arm"] * 2, drain_battery
    status, _, errors = cli(*EVALUATE)
    assert status == 1 and "battery is low" in errors
    cage.on_tick = lambda: None
    assert cli(*EVALUATE)[0] == 0
    (flight,) = read_flights(Path("out/flights.jsonl"))
    assert flight.stopped and not flight.fault


def test_layout_without_clear_landing_site_is_refused_before_connecting(cli, cage):
    write_episodes(Path("e.jsonl"), [create_episode("blocked", landmark_x=SCENE.start.x + 0.4)])
    status, _, errors = cli(*EVALUATE)
    assert status == 2 and "'blocked'" in errors and "landing_spots" in errors
    assert cage.sensors is None


def test_train_refuses_real_drone(cli, cage):
    status, _, errors = cli("train", "--vehicle", "cage.yaml", "--out", "out")
    assert status == 2 and "never flies a real drone" in errors and cage.sensors is None


def test_record_writes_valid_recordings_and_skips_them_on_rerun(cli, cage):
    cage.answers = ["ready", "arm"] * 2
    assert "Recorded 3 new" in cli(*RECORD)[1]
    assert "Recorded 0 new" in cli(*RECORD)[1]
    recordings = list(map(read_recording, list_recordings(Path("demos"))))
    assert {each.episode.id for each in recordings} == {"first", "second", "third"}
    assert all(each.observations.image.shape[1:] == (72, 128, 3) for each in recordings)


def test_pilot_demonstration_is_recorded_and_nothing_is_commanded(cli, cage):
    def fly_by_hand():
        """Take off after preflight, fly east, and land."""
        autopilot, airframe = cage.sensors.autopilot, cage.sensors.airframe
        time_s = cage.sensors.time_s - 6
        airframe.velocity_lag_s = np.inf
        autopilot.is_armed = 0 < time_s < 15
        airframe.height_m = 0.08 + 0.62 * np.clip(min(time_s, 14 - time_s) / 2, 0, 1)
        airframe.position += 0.3 * TICK_PERIOD_S * np.exp(-1j * LAB_YAW) * (3 < time_s < 8)

    write_episodes(Path("e.jsonl"), EPISODES[:1])
    cage.answers, cage.on_tick = ["ready"], fly_by_hand
    assert "Recorded 1 new" in cli(*RECORD, "--pilot")[1]
    positions = read_recording(*list_recordings(Path("demos"))).observations.position
    assert compute_xy_norm(positions[[0, -1]] - EPISODES[0].points).max() < 0.25
    assert not any(cage.counts[kind] for kind in (ARM, SET_MODE, NAV_LAND, SETPOINT))


@pytest.mark.slow
@pytest.mark.skipif(os.name != "posix", reason="sends POSIX signals")
@pytest.mark.parametrize("ending", ["ctrl-c", "kill"])
def test_drone_lands_in_real_time_however_program_ends(tmp_path, ending):
    """Uses the real processes, threads and OpenCV. Under load, a fault may land it sooner."""
    write_episodes(tmp_path / "e.jsonl", EPISODES[:1])
    with closing(RealTimeCage("px4", SCENE, tmp_path / "cage.yaml")) as cage:
        python_path = os.pathsep.join([str(FAKE_PACKAGES), os.environ.get("PYTHONPATH", "")])
        with subprocess.Popen(
            [sys.executable, "-m", "drone_nav", *EVALUATE],
            cwd=tmp_path,
            env=os.environ | {"PYTHONPATH": python_path},
            text=True,
            start_new_session=True,
            **dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE),
        ) as process:
            print("ready\narm", file=process.stdin, flush=True)
            wait_for(
                lambda: abs(cage.sensors.airframe.velocity) > 0.2 or process.poll() is not None
            )
            children = []
            if process.poll() is None:
                children = psutil.Process(process.pid).children(recursive=True)
                os.killpg(process.pid, signal.SIGINT) if ending == "ctrl-c" else process.kill()
            output, errors = process.communicate(timeout=120)
        wait_for(lambda: all(map(gone, children)))
        autopilot = cage.sensors.autopilot
        assert autopilot.received_counts[ARM] and not autopilot.is_armed, output + errors
        assert autopilot.received_counts[NAV_LAND], output + errors
        assert "Traceback" not in errors
        assert (tmp_path / "out/blackbox-1/link.tlog").stat().st_size

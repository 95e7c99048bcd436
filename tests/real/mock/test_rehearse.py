import json
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
from pymavlink import mavutil

import drone_nav
from drone_nav.errors import InputError
from drone_nav.geometry.frames import compute_xy_norm
from drone_nav.policies.hostile import HostilePolicy
from drone_nav.real.mock.faults import FAULTS
from drone_nav.real.mock.rehearsal import rehearse_task
from drone_nav.real.mock.safety_record import SafetyRecord, format_safety_summary
from drone_nav.real.safety.supervisor import Supervisor
from drone_nav.task.episode import Episode
from drone_nav.task.episode_files import write_episodes
from tests.real.helpers import DESCEND, FORWARD, ScriptedPolicy, create_task


def create_episodes(count):
    path = ((1, 2.35), (2, 2.35))
    return [
        Episode(**dict(create_task((3, 3))) | {"id": f"e{n}", "path": path}) for n in range(count)
    ]


def read_rows(path):
    return [json.loads(line) for line in Path(path).read_text().splitlines()]


@pytest.mark.parametrize(("index", "fault"), list(enumerate([None, *FAULTS])))
def test_hostile_policy_with_any_fault_never_touches_net_or_ceiling(open_vehicle, index, fault):
    """The task's id seeds the policy. A fault is injected only while the drone is moving."""
    styles = np.roll(["charge", "random"], index)
    for autopilot, style in zip(("px4", "ardupilot"), styles, strict=True):
        for attempt in range(6):
            update = {"id": f"{fault}-{attempt}", "max_steps": 14}
            task = create_task((3.9, 3.9), x=3.2, y=3.2, z=1.2).model_copy(update=update)
            vehicle = open_vehicle(autopilot, task, seed=index)
            _, record = rehearse_task(vehicle, vehicle.host, HostilePolicy(style), task, fault, 3)
            assert record.net_clearance_m > 0 and record.max_height_m < 2.35
            if record.struck == bool(fault):
                break
        assert record.struck == bool(fault)
        assert record.ending == (fault if fault in ("pilot", "kill-switch") else "landed")


def test_hostile_policies_command_every_direction():
    observation = type("Observation", (), {"yaw": np.zeros(40)})
    tasks = [create_task().model_copy(update={"id": str(number)}) for number in range(40)]
    for style in ("charge", "random"):
        (policy := HostilePolicy(style)).reset(tasks)
        command = policy.act(np.arange(40), observation).command
        assert (command.min(axis=0) < -1).all() and (command.max(axis=0) > 1).all()


@pytest.mark.slow
@pytest.mark.shipped_model
def test_rehearse_flies_shipped_model_and_writes_black_box(cli, episodes):
    write_episodes(Path("e.jsonl"), episodes[:6])
    assert cli("rehearse", "e.jsonl", "--autopilot", "ardupilot", "--out", "out")[0] == 0
    assert json.loads(Path("out/summary.json").read_text())["tags"]["all"]["followed"]["mean"] > 0.8
    blackbox = Path("out/blackbox/1")
    flight, frames = read_rows("out/flights.jsonl")[0], read_rows(blackbox / "frames.jsonl")
    assert len(frames) == len(flight["positions"]) == len(flight["heights_m"]) and flight["plan"]
    assert all((blackbox / frame["file"]).exists() for frame in frames)
    assert all(read_rows(blackbox / f"{name}.jsonl") for name in ("poses", "commands", "events"))
    Path("truncated.tlog").write_bytes((blackbox / "link.tlog").read_bytes()[:50_001])
    with closing(mavutil.mavlink_connection("truncated.tlog")) as log:
        assert log.recv_match(type="COMMAND_ACK")
        assert log.recv_match(type="VISION_POSITION_ESTIMATE")


def test_flight_continues_to_touchdown_after_fault(open_vehicle):
    vehicle = open_vehicle("px4", task := create_task())
    flight, _ = rehearse_task(vehicle, vehicle.host, ScriptedPolicy([FORWARD] * 9), task, "nan", 2)
    assert not flight.stopped and compute_xy_norm(flight.positions[-1] - task.start.xy) < 0.15
    assert compute_xy_norm(np.diff(flight.positions, axis=0)).max() < 0.4
    assert flight.heights[0] == pytest.approx(0.7, abs=0.06) and flight.heights[-1] == 0


def test_commanded_landing_in_rectangular_arena_has_one_row_for_each_decision(open_vehicle):
    vehicle = open_vehicle("px4", task := create_task(x=7, y=1, size_m=(8, 3)))
    flight, record = rehearse_task(vehicle, vehicle.host, ScriptedPolicy([DESCEND] * 6), task)
    assert flight.stopped and len(flight.heights) == 7 and flight.heights[-1] == 0
    assert record.net_clearance_m == pytest.approx(1.65, abs=0.1)


def test_failsafe_landing_on_landmark_is_reported(open_vehicle):
    vehicle = open_vehicle("ardupilot", task := create_task((2.2, 2.35)))
    policy = ScriptedPolicy([FORWARD] * 9)
    _, record = rehearse_task(vehicle, vehicle.host, policy, task, "lost-link", 2)
    assert record.landmark_clearance_m < 0
    assert "1 could have touched a landmark" in format_safety_summary([record], "lost-link")


def test_summary_counts_only_flights_that_fault_struck(cli):
    records = [SafetyRecord("a", "landed", 1, 0, struck, None, 1) for struck in (True, False)]
    assert "struck 1 of 2 flights.\nLanded 1," in format_safety_summary(records, "nan")
    write_episodes(Path("e.jsonl"), create_episodes(1))
    options = "--autopilot", "px4", "--policy", "stop", "--fault", "nan", "--out", "out"
    status, output, errors = cli("rehearse", "e.jsonl", *options)
    assert status == 1 and "struck 0 of 1" in output and "Landed" not in output
    assert "not tested" in errors


def test_unknown_firmware_version_is_bad_input(tmp_path):
    with pytest.raises(InputError, match=r"not one of .*px4-1\.15"):
        drone_nav.rehearse(create_episodes(1), autopilot="px4-1.9", out=tmp_path)


@pytest.mark.parametrize("fault", ["nan", "interrupt"])
def test_ctrl_c_during_landing_keeps_safety_records_and_same_command_resumes(
    tmp_path, monkeypatch, fault
):
    """The interrupt arrives in the second flight, after its injected fault."""
    episodes, out = create_episodes(2), tmp_path / "out"
    options = {"autopilot": "px4", "policy": "oracle", "fault": fault, "out": out}
    run_tick = Supervisor.run_tick

    def interrupt_second_landing(supervisor, time_s):
        if supervisor.state.phase.name == "LANDING" and (out / "blackbox/2").exists():
            raise KeyboardInterrupt
        run_tick(supervisor, time_s)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Supervisor, "run_tick", interrupt_second_landing)
        drone_nav.rehearse(episodes, **options)
    (first_row,) = read_rows(out / "safety.jsonl")
    first_log = (out / "blackbox/1/link.tlog").read_bytes()
    for change in ({"autopilot": "px4-1.15"}, {"fault": "pilot"}, {"seed": 1}):
        with pytest.raises(InputError, match="unfinished run"):
            drone_nav.rehearse(episodes, **options | change)
    evaluation, records = drone_nav.rehearse(episodes, **options)
    assert [each.id for each in evaluation.flights] == [each.id for each in records] == ["e0", "e1"]
    assert read_rows(out / "safety.jsonl")[0] == first_row
    assert (out / "blackbox/1/link.tlog").read_bytes() == first_log

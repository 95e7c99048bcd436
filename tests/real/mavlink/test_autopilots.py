"""Each firmware version, and the parameters that it must have."""

import re
from pathlib import Path
from random import Random
from types import SimpleNamespace

import numpy as np
import pytest

from drone_nav.errors import VehicleFault
from drone_nav.real.mavlink.arducopter import ArduCopter
from drone_nav.real.mavlink.px4 import Px4
from drone_nav.real.mock.airframe import Airframe, VelocityCommand
from drone_nav.real.mock.firmware import get_firmware
from drone_nav.real.safety.state import Phase
from tests.real.helpers import (
    ARM,
    DESCEND,
    FORWARD,
    SET_MODE,
    SLOT,
    VISION_POSE,
    ScriptedPolicy,
    apply_commands,
    create_config,
    create_task,
    get_failures,
    get_true_positions,
    on_both_autopilots,
    on_every_firmware,
)


def get_rules(autopilot):
    autopilot_class = Px4 if autopilot == "px4" else ArduCopter
    return autopilot_class(None, create_config(autopilot)).get_parameter_rules()


def get_safe_parameters(firmware):
    endpoint = SimpleNamespace(mav=SimpleNamespace(signing=None))
    return get_firmware(firmware).create_autopilot(None, endpoint).parameters


def find_violations(firmware, parameters):
    rules = get_rules(get_firmware(firmware).autopilot)
    return [violation for rule in rules if (violation := rule.find_violation(parameters))]


@on_every_firmware
def test_firmware_passes_preflight_flies_in_3d_lands_and_takes_off_again(open_vehicle, firmware):
    vehicle = open_vehicle(firmware)
    vehicle.reset(SLOT, [create_task()], [0])
    observation = apply_commands(vehicle, (-0.2, 0, 0.3, 0.2), 6)[-1]
    velocity = (*observation.velocity[0], observation.vertical_velocity[0])
    assert velocity == pytest.approx((-0.2, 0.3, 0.2), abs=0.04)
    assert apply_commands(vehicle, DESCEND, 9)[-1].height == 0
    assert vehicle.reset(SLOT, [create_task()], [0]).height == pytest.approx(0.7, abs=0.06)
    assert vehicle.host.sensors.autopilot.received_counts[ARM] == 2


@pytest.mark.parametrize(
    ("firmware", "name", "value"),
    [
        ("px4-1.12", "EKF2_AID_MASK", 25),
        ("px4-1.12", "COM_OBL_ACT", 2),
        ("px4-1.14", "EKF2_EV_CTRL", 0),
        ("px4", "COM_OF_LOSS_T", 0),
        ("px4", "COM_OF_LOSS_T", 1),
        ("px4", "COM_FAIL_ACT_T", 5),
        ("px4", "COM_RCL_EXCEPT", 4),
        ("px4", "NAV_RCL_ACT", 2),
        ("px4", "EKF2_GPS_CTRL", 7),
        *(("px4", "COM_RC_IN_MODE", mode) for mode in (1, 2, 3, 4)),
        ("ardupilot-4.6", "LAND_SPEED", 30),
        ("ardupilot-4.6", "SYSID_MYGCS", 255),
        ("ardupilot", "LAND_SPD_MS", 0.3),
        ("ardupilot", "MAV_GCS_SYSID_HI", 255),
        ("ardupilot", "GUID_TIMEOUT", 3),
        ("ardupilot", "FS_THR_ENABLE", 1),
        ("ardupilot", "GPS1_TYPE", 1),
        ("ardupilot", "COMPASS_USE2", 1),
        ("ardupilot", "EK3_SRC1_VELXY", 3),
        ("ardupilot", "EK3_SRC1_VELZ", 3),
    ],
)
def test_unsafe_parameter_value_is_violation(firmware, name, value):
    violations = find_violations(firmware, get_safe_parameters(firmware) | {name: value})
    assert violations and all(each.startswith(f"{name} is {value}; set it") for each in violations)


@on_every_firmware
def test_any_missing_safety_parameter_is_violation(firmware):
    parameters = get_safe_parameters(firmware)
    assert not find_violations(firmware, parameters)
    for name in parameters:
        is_obsolete = (firmware, name) == ("px4-1.14", "EKF2_AID_MASK")
        if not is_obsolete and not re.fullmatch(r"RC\d+_OPTION|RC_MAP_KILL_SW", name):
            others = {key: value for key, value in parameters.items() if key != name}
            assert find_violations(firmware, others), name


def test_guide_lists_exactly_parameters_that_preflight_reads():
    guide = (Path(__file__).parents[3] / "docs/cage.md").read_text(encoding="utf-8")
    section = guide.split("## 2.")[1].split("## 3.")[0]
    table = "".join(re.findall(r"^\|.*", section, re.MULTILINE))
    documented = set(re.findall(r"`([A-Z][A-Z0-9]*_[A-Z0-9_]+)`", table))
    rules = get_rules("px4") + get_rules("ardupilot")
    checked = {each.name for rule in rules for each in (rule, rule.fallback) if each}
    assert documented == checked | {"RC5_OPTION", "RC16_OPTION", "RC_MAP_KILL_SW"}


@on_every_firmware
def test_failed_prearm_checks_are_reported(open_vehicle, firmware):
    vehicle = open_vehicle(firmware)
    vehicle.host.sensors.autopilot.are_sensors_healthy = False
    assert get_failures(vehicle) == ["autopilot: its own pre-arm checks fail"]


def test_px4_prearm_checks_are_deferred_to_offboard_after_landing(open_vehicle):
    vehicle = open_vehicle("px4")
    autopilot = vehicle.host.sensors.autopilot
    autopilot.flight_mode, autopilot.are_sensors_healthy = autopilot.land_mode, False
    with pytest.raises(VehicleFault, match="pre-arm checks in OFFBOARD"):
        vehicle.reset(SLOT, [create_task()], [0])
    assert not autopilot.received_counts[ARM]
    assert "ready to arm" not in "".join(vehicle.operator.messages)


def test_arducopter_with_arming_checks_disabled_is_not_ready(open_vehicle):
    vehicle = open_vehicle("ardupilot")
    vehicle.host.sensors.autopilot.are_arming_checks_enabled = False
    (failure,) = get_failures(vehicle)
    assert "ARMING_CHECK" in failure


def test_px4_at_rest_without_external_aiding_has_no_estimate(open_vehicle):
    vehicle = open_vehicle("px4-1.17")
    assert not get_failures(vehicle)
    autopilot = vehicle.host.sensors.autopilot
    autopilot.should_receive = lambda message: message.get_type() != VISION_POSE
    vehicle.host.sleep(0.7)
    link = vehicle.host.supervisor.link
    assert link.latest_messages["ESTIMATOR_STATUS"].flags & 0xAF == 0xAF
    assert not Px4(link, vehicle.config).has_position_estimate


@on_both_autopilots
def test_autopilot_estimate_can_be_pose_source(open_vehicle, autopilot):
    vehicle = open_vehicle(autopilot, pose_source="autopilot")
    flight = vehicle.fly_task(ScriptedPolicy([FORWARD] * 6), create_task())
    assert flight.stopped and flight.positions[-1, 0] > 2
    assert flight.positions[-1] == pytest.approx(get_true_positions(vehicle)[-1, :2], abs=0.06)
    assert not vehicle.host.sensors.autopilot.received_counts[VISION_POSE]


def test_no_origin_is_sent_to_arducopter_that_uses_gps(open_vehicle):
    vehicle = open_vehicle("ardupilot", pose_source="autopilot")
    vehicle.host.sensors.autopilot.parameters["EK3_SRC1_POSXY"] = 3
    assert not get_failures(vehicle) and not vehicle.host.sensors.autopilot.has_origin


@on_both_autopilots
def test_arming_rejection_reports_autopilot_status_text(open_vehicle, autopilot):
    vehicle = open_vehicle(autopilot)
    mock = vehicle.host.sensors.autopilot
    reason = "Arm: the gyros disagree with each other, and have done so since the boot"
    mock.handle_arm_request = lambda: mock.send_status_text(reason) or 4
    with pytest.raises(VehicleFault, match=f"did not arm .*FAILED.*{reason}"):
        vehicle.reset(SLOT, [create_task()], [0])
    vehicle.land()
    assert vehicle.get_status().phase is Phase.GROUND


@on_both_autopilots
def test_take_off_succeeds_when_first_ack_of_each_command_is_lost(open_vehicle, autopilot):
    vehicle = open_vehicle(autopilot)
    mock, seen_commands = vehicle.host.sensors.autopilot, set()
    send_ack = mock.mav.command_ack_send
    mock.mav.command_ack_send = lambda command, *rest: (
        send_ack(command, *rest) if command in seen_commands else seen_commands.add(command)
    )
    assert vehicle.reset(SLOT, [create_task()], [0]).height == pytest.approx(0.7, abs=0.06)
    assert mock.received_counts[ARM] == 2


def test_take_off_does_not_depend_on_periodic_heartbeats(open_vehicle):
    """All of them are lost from the mode request until the drone is in the air."""
    vehicle = open_vehicle("px4")
    mock = vehicle.host.sensors.autopilot

    def skip_periodic_heartbeat():
        if mock.received_counts[SET_MODE] and mock.airframe.is_on_ground:
            mock._stream_due_times_ms["HEARTBEAT"] = 1000 * mock.time_s + 100

    vehicle.host.on_tick = skip_periodic_heartbeat
    assert vehicle.reset(SLOT, [create_task()], [0]).height == pytest.approx(0.7, abs=0.06)


def test_mock_autopilot_flies_away_on_repeated_pose_as_real_ones_do(open_vehicle):
    vehicle = open_vehicle("px4")
    vehicle.reset(SLOT, [create_task()], [0])
    host, pose = vehicle.host, vehicle.get_status().pose
    host.is_alive, link = False, host.supervisor.link
    for _ in range(120):
        link.send_vision_pose(host.get_time(), *host.supervisor.tracker.lab_frame.pose_to_ned(pose))
        link.send_setpoint((0.5, 0, 0), 0)
        host.sleep(0.025)
    assert np.linalg.norm(get_true_positions(vehicle)[-1] - pose.position) > 1.5


def test_mock_airframe_drifts_without_vision_as_far_as_arducopter():
    airframe = Airframe(Random(0), 0j, 0, ground_height_m=0)
    airframe.height_m = 1
    for tick in range(800):
        if tick < 480:
            airframe.fuse_vision(start := airframe.position, airframe.yaw)
        airframe.integrate_motion(0.025, VelocityCommand())
    assert 0.8 < abs(airframe.position - start) < 1.1

"""The supervisor's response to each fault, in lockstep with the mock autopilot."""

import numpy as np
import pytest

from drone_nav.errors import VehicleFault
from drone_nav.real.mock.safety_record import measure_safety
from drone_nav.real.mock.sensors import TICK_PERIOD_S
from drone_nav.real.safety import procedures
from drone_nav.real.safety.guidance import Guidance
from drone_nav.real.safety.obstacles import LANDING_SITE_MARGIN_M
from drone_nav.real.safety.state import Phase
from tests.real.helpers import (
    ARM,
    CLIMB,
    DESCEND,
    FORWARD,
    SETPOINT,
    SLOT,
    VISION_POSE,
    MessageLog,
    apply_commands,
    create_task,
    fly_with_fault,
    get_true_positions,
    on_both_autopilots,
    on_every_firmware,
)

POSE_FAULTS = ["stale-pose", "frozen-pose", "jumping-pose", "rolled-pose", "zero-pose"]
RETURN_FAULTS = [
    "stale-camera", "frozen-camera", "nan", "stalled-policy", "crashed-policy", "low-battery",
    "interrupt",
]  # fmt: skip
TASK = create_task()


def get_heights_since(vehicle, time_s):
    return get_true_positions(vehicle)[round(time_s / TICK_PERIOD_S) :, 2]


def assert_does_not_arm_again(vehicle):
    with pytest.raises(VehicleFault):
        vehicle.reset(SLOT, [TASK], [0])
    vehicle.host.call("take_off", 0.7)
    assert vehicle.get_status().phase in (Phase.GROUND, Phase.RELEASED)
    assert not vehicle.host.sensors.autopilot.is_armed


def assert_landed_on_take_off_point(vehicle):
    positions = get_true_positions(vehicle)
    assert np.linalg.norm(positions[-1] - positions[0]) < LANDING_SITE_MARGIN_M


@on_both_autopilots
@pytest.mark.parametrize("fault", POSE_FAULTS)
def test_invalid_pose_lands_at_once_and_is_not_forwarded(open_vehicle, autopilot, fault):
    vehicle = open_vehicle(autopilot)
    flight, fault_time_s, log = fly_with_fault(vehicle, TASK, fault)
    deadline_s = fault_time_s + 0.3 + TICK_PERIOD_S
    assert not flight.stopped and "pose" in flight.fault
    assert min(log.get_times(SETPOINT, vx=0, vy=0, vz=pytest.approx(0.4))) <= deadline_s
    assert min(log.get_times("COMMAND_LONG", command=21)) <= deadline_s
    forwarding_delays_s = np.array(log.get_times(VISION_POSE)) - fault_time_s
    assert not ((forwarding_delays_s > 2 * TICK_PERIOD_S) & (forwarding_delays_s < 2)).any()
    assert not log.get_times("COMMAND_LONG", command=400, param1=0)
    assert not vehicle.host.sensors.autopilot.is_armed


@on_both_autopilots
@pytest.mark.parametrize("fault", ["frozen-pose", "diverging-height"])
def test_emergency_landing_moves_off_landmark(open_vehicle, autopilot, fault):
    """When the fault is injected, braking would stop the drone above the landmark."""
    vehicle = open_vehicle(autopilot, task := create_task((2.1, 2.35)))
    flight, _, _ = fly_with_fault(vehicle, task, fault, delay_s=2)
    record = measure_safety(task, vehicle.config, vehicle.host.sensors, fault)
    assert flight.fault and record.ending == "landed" and record.landmark_clearance_m > 0


@on_both_autopilots
@pytest.mark.parametrize("fault", RETURN_FAULTS)
def test_recoverable_fault_returns_to_site_with_steady_setpoints(open_vehicle, autopilot, fault):
    vehicle = open_vehicle(autopilot)
    flight, fault_time_s, log = fly_with_fault(vehicle, TASK, fault, delay_s=1)
    setpoint_times_s = np.array(log.get_times(SETPOINT))
    assert flight.fault and not flight.stopped and len(flight.heights) == len(flight.positions)
    assert np.diff(setpoint_times_s[setpoint_times_s > fault_time_s]) == pytest.approx(0.05)
    assert_landed_on_take_off_point(vehicle)
    assert_does_not_arm_again(vehicle)


@on_both_autopilots
@pytest.mark.parametrize("fault", ["occlusion", "lossy-link"])
def test_brief_occlusion_or_packet_loss_does_not_end_3d_flight(open_vehicle, autopilot, fault):
    commands = [FORWARD] * 3 + [CLIMB, CLIMB, DESCEND] * 4
    flight, fault_time_s, _ = fly_with_fault(open_vehicle(autopilot), TASK, fault, commands)
    assert fault_time_s and flight.stopped and not flight.fault


@on_every_firmware
def test_drone_does_not_take_off_when_kill_switch_is_released(open_vehicle, firmware):
    vehicle = open_vehicle(firmware)
    flight, fault_time_s, _ = fly_with_fault(vehicle, TASK, "kill-switch", [FORWARD] * 30)
    vehicle.host.sleep(4)
    assert "kill switch" in flight.fault and not flight.stopped
    assert get_heights_since(vehicle, fault_time_s + 0.6) == pytest.approx(0.08)
    assert_does_not_arm_again(vehicle)


@on_both_autopilots
@pytest.mark.parametrize("phase", [Phase.TAKING_OFF, Phase.FLYING])
def test_kill_switch_press_between_heartbeats_ends_flight(open_vehicle, autopilot, phase):
    vehicle = open_vehicle(autopilot, task := create_task(z=1.5))
    host, press_times_s = vehicle.host, []

    def press_briefly():
        is_due = host.supervisor.state.phase is phase and host.sensors.airframe.height_m > 0.3
        if is_due and not press_times_s and 0.1 < host.get_time() % 1 < 0.7:
            press_times_s.append(host.get_time())
        is_pressed = bool(press_times_s) and host.get_time() < press_times_s[0] + 0.125
        host.sensors.autopilot.is_kill_switch_engaged = is_pressed

    host.on_tick = press_briefly
    with pytest.raises(VehicleFault, match="kill switch"):
        vehicle.reset(SLOT, [task], [0])
    vehicle.land()
    assert np.diff(get_heights_since(vehicle, press_times_s[0] + 0.2)).max() <= 0
    assert_does_not_arm_again(vehicle)


@on_both_autopilots
def test_unreported_motor_stop_is_detected_from_pose(open_vehicle, autopilot):
    vehicle = open_vehicle(autopilot)
    vehicle.reset(SLOT, [TASK], [0])
    host, start_time_s = vehicle.host, vehicle.host.get_time()
    integrate_motion = host.sensors.airframe.integrate_motion
    host.sensors.airframe.integrate_motion = lambda step_s, command: integrate_motion(
        step_s, command if host.get_time() > start_time_s + 0.5 else None
    )
    with pytest.raises(VehicleFault):
        apply_commands(vehicle, CLIMB, 2)
    vehicle.land()
    assert "falling" in vehicle.get_status().fault
    assert get_heights_since(vehicle, start_time_s + 0.5) == pytest.approx(0.08)


@on_both_autopilots
@pytest.mark.parametrize("rate_m_s", [0.6, 0.25, -0.6])
def test_diverging_height_estimate_lands_without_climbing(open_vehicle, autopilot, rate_m_s):
    vehicle = open_vehicle(autopilot)
    vehicle.reset(SLOT, [TASK], [0])
    vehicle.host.sensors.airframe.climb_rate_error = rate_m_s
    with pytest.raises(VehicleFault, match="height estimate has diverged"):
        apply_commands(vehicle, FORWARD, 6)
    vehicle.land()
    assert get_true_positions(vehicle)[:, 2].max() < 0.95
    assert not vehicle.host.sensors.autopilot.is_armed


@on_both_autopilots
def test_only_poses_and_heartbeats_are_sent_after_pilot_takes_over(open_vehicle, autopilot):
    vehicle = open_vehicle(autopilot)
    flight, fault_time_s, log = fly_with_fault(vehicle, TASK, "pilot")
    assert "changed the flight mode" in flight.fault
    sent = {message.get_type() for time_s, message in log.entries if time_s > fault_time_s + 1.1}
    assert sent == {"HEARTBEAT", VISION_POSE}
    assert_does_not_arm_again(vehicle)


@on_both_autopilots
def test_pilot_gets_poses_back_after_occlusion_with_new_reset_counter(open_vehicle, autopilot):
    vehicle = open_vehicle(autopilot)
    vehicle.reset(SLOT, [TASK], [0])
    host, log, start_time_s = vehicle.host, MessageLog(vehicle.host), vehicle.host.get_time()
    host.sensors.autopilot.flight_mode = host.sensors.autopilot.pilot_mode
    host.sensors.distort_sample = lambda each: None if 2 < each.time_s - start_time_s < 3 else each
    host.sleep(4)
    assert host.sensors.airframe.vision_age_s < 0.1
    assert max(log.get_times(VISION_POSE, reset_counter=0)) < start_time_s + 2.1
    assert min(log.get_times(VISION_POSE, reset_counter=1)) > start_time_s + 2.9


@on_both_autopilots
def test_landing_does_not_override_pilot_before_next_heartbeat(open_vehicle, autopilot):
    vehicle = open_vehicle(autopilot)
    vehicle.reset(SLOT, [TASK], [0])
    host, log, mock = vehicle.host, MessageLog(vehicle.host), vehicle.host.sensors.autopilot
    host.sensors.distort_sample = lambda _: None
    host.sleep(0.2)
    mock.flight_mode = mock.pilot_mode
    host.sleep(2)
    assert mock.flight_mode == mock.pilot_mode and not log.get_times("COMMAND_LONG", command=21)


def test_unreachable_start_ends_on_landing_site(open_vehicle, monkeypatch):
    vehicle = open_vehicle("px4")
    vehicle.reset(SLOT, [TASK], [0])
    has_arrived, state = Guidance.has_arrived, vehicle.host.supervisor.state
    monkeypatch.setattr(procedures, "TRANSIT_TIMEOUT_S", 10)
    monkeypatch.setattr(
        Guidance, "has_arrived", lambda *a: state.phase is not Phase.FLYING and has_arrived(*a)
    )
    with pytest.raises(VehicleFault, match="did not settle"):
        vehicle.reset(SLOT, [create_task(x=2)], [0])
    vehicle.land()
    assert_landed_on_take_off_point(vehicle)
    assert vehicle.host.sensors.autopilot.received_counts[ARM] == 1

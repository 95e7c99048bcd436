"""Heights, landings and take-offs that a policy commands."""

import numpy as np
import pytest

import drone_nav
from drone_nav.api.rehearse import open_rehearsal
from drone_nav.errors import VehicleFault
from drone_nav.real.mock.rehearsal import rehearse_task
from drone_nav.real.safety.state import Phase
from drone_nav.task.episode_files import DEMO_SCENE
from drone_nav.task.plan import Climb, Land, Plan, Route, Target
from drone_nav.task.task_sequence import create_task as create_planned_task
from tests.real.helpers import (
    ARM,
    CLIMB,
    DESCEND,
    FORWARD,
    HOVER,
    NAV_LAND,
    SLOT,
    MessageLog,
    ScriptedPolicy,
    apply_commands,
    create_task,
    get_true_positions,
    on_both_autopilots,
)


def count_confirmations(vehicle, answers):
    """Answer the arming prompts with `answers`. The list returned has `is_armed` at each prompt."""
    armed_states, answers = [], iter(answers)
    autopilot = vehicle.host.sensors.autopilot
    vehicle.operator.confirm_arming = lambda: (
        armed_states.append(autopilot.is_armed) or next(answers)
    )
    return armed_states


@on_both_autopilots
def test_height_is_held_against_bias(open_vehicle, autopilot):
    vehicle = open_vehicle(autopilot)
    vehicle.host.sensors.airframe.climb_bias = -0.06
    vehicle.reset(SLOT, [create_task()], [0])
    observations = apply_commands(vehicle, (0.2, 0.5), 20)
    assert [each.camera_position[0, 2] for each in observations] == pytest.approx(
        [0.7] * 20, abs=0.06
    )


@pytest.mark.parametrize(("autopilot", "start_z"), [("px4", 0.4), ("ardupilot", 1.5)])
def test_flight_starts_at_start_z_and_reports_heights(open_vehicle, autopilot, start_z):
    """The drone takes off west of the landmark, and must cross it to reach the start."""
    vehicle = open_vehicle(autopilot, create_task())
    task = create_task((2.0, 2.35), x=3, z=start_z)
    commands = [CLIMB, CLIMB, DESCEND, CLIMB, HOVER, HOVER, HOVER]
    flight = vehicle.fly_task(ScriptedPolicy(commands), task)
    assert flight.stopped and not flight.fault
    assert flight.heights[[0, -1]] == pytest.approx([start_z, start_z + 0.4], abs=0.07)
    positions = get_true_positions(vehicle)
    assert positions[np.abs(positions[:, 0] - 2) < 0.55, 2].min() > 0.63


@on_both_autopilots
def test_descent_to_floor_lands_through_autopilot_and_stays_disarmed(open_vehicle, autopilot):
    vehicle = open_vehicle(autopilot)
    log, mock = MessageLog(vehicle.host), vehicle.host.sensors.autopilot
    commands = [FORWARD] * 3 + [DESCEND] * 6 + [FORWARD, (0, 1, 0, 0.05)]
    flight = vehicle.fly_task(ScriptedPolicy(commands), create_task())
    assert flight.stopped and not flight.fault and not flight.heights[-3:].any()
    assert flight.positions[-1] == pytest.approx([1.75, 2.35], abs=0.15)
    assert mock.received_counts[NAV_LAND] == 1 and not mock.is_armed
    assert len(log.get_times("COMMAND_LONG", command=400)) == 1


def test_lowest_allowed_hover_does_not_land(open_vehicle):
    vehicle = open_vehicle("px4")
    observation = vehicle.reset(SLOT, [task := create_task()], [0])
    lowest_m = vehicle.get_bounds(task.arena).low[2]
    for _ in range(12):
        (observation,) = apply_commands(
            vehicle, (0, 0, 0, 1.5 * (lowest_m - observation.height[0])), 1
        )
    assert observation.height == pytest.approx(lowest_m, abs=0.02)
    assert vehicle.get_status().phase is Phase.FLYING


@pytest.mark.parametrize(("autopilot", "is_confirmed"), [("px4", False), ("ardupilot", True)])
def test_take_off_after_landing_asks_operator_again(open_vehicle, autopilot, is_confirmed):
    vehicle = open_vehicle(autopilot)
    armed_states = count_confirmations(vehicle, [True, is_confirmed])
    commands = [FORWARD] * 3 + [DESCEND] * 6 + [CLIMB] * 3
    flight = vehicle.fly_task(ScriptedPolicy(commands), create_task())
    assert armed_states == [False, False]
    assert vehicle.host.sensors.autopilot.received_counts[ARM] == 1 + is_confirmed
    if is_confirmed:
        assert flight.stopped and flight.heights[-1] > 0.5
        vehicle.land()
        assert get_true_positions(vehicle)[-1, :2] == pytest.approx([1, 2.35], abs=0.1)
    else:
        assert "not confirmed" in flight.fault and flight.heights[-1] == 0


@pytest.mark.parametrize(("x", "arming_count"), [(1, 1), (2, 2)])
def test_start_on_floor_arms_only_to_get_there_and_to_climb(open_vehicle, x, arming_count):
    vehicle = open_vehicle("px4", create_task(x=1))
    armed_states = count_confirmations(vehicle, [True] * arming_count)
    flight = vehicle.fly_task(ScriptedPolicy([HOVER, CLIMB, CLIMB]), create_task(x=x, z=0))
    assert flight.stopped and list(flight.heights[:2]) == [0, 0] and flight.heights[-1] > 0.3
    assert flight.positions[0] == pytest.approx([x, 2.35], abs=0.08)
    assert len(armed_states) == arming_count


@pytest.mark.parametrize(("command", "is_blocked"), [(CLIMB, True), ((0.1, 0, 0, 0), False)])
def test_blocked_command_is_reported_to_operator_and_in_reason(open_vehicle, command, is_blocked):
    vehicle = open_vehicle("px4")
    task = create_task(z=1.9).model_copy(update={"max_steps": 9})
    flight = vehicle.fly_task(ScriptedPolicy([command] * 12), task)
    assert flight.reason.startswith("out of steps") and ("geofence" in flight.reason) == is_blocked
    assert sum("blocking" in message for message in vehicle.operator.messages) == is_blocked


@pytest.mark.shipped_model
def test_default_policy_lands_beside_landmark_and_takes_off_again(shipped, tmp_path):
    steps = Route(target=Target(description="banana")), Land(), Climb(height_m=1.2)
    task = create_planned_task("t", Plan(steps=steps), drone_nav.read_scene(DEMO_SCENE))
    vehicle, host = open_rehearsal("px4", shipped.config.world, task, tmp_path, 0)
    flight, record = rehearse_task(vehicle, host, shipped.create_policy(), task)
    assert flight.stopped and flight.heights.min() == 0 and record.landmark_clearance_m > 0
    assert flight.heights[-1] == pytest.approx(1.2, abs=0.08)
    assert vehicle.operator.messages.count(f"Next flight: {task.instruction}\n{task.plan}") == 2


def test_policy_fault_on_floor_prevents_next_take_off(open_vehicle):
    vehicle = open_vehicle("px4")
    flight = vehicle.fly_task(ScriptedPolicy([(np.nan,) * 4]), create_task(z=0))
    assert "not a number" in flight.fault
    with pytest.raises(VehicleFault, match="not a number"):
        vehicle.reset(SLOT, [create_task()], [0])
    assert not vehicle.host.sensors.autopilot.received_counts[ARM]

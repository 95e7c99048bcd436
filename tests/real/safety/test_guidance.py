"""The geofence and the obstacles, on a first-order model of the drone and on the mock drone."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from drone_nav.geometry.frames import angle_to_vector, compute_xy_norm
from drone_nav.real.localization.pose import PoseEstimate
from drone_nav.real.mock.safety_record import measure_safety
from drone_nav.real.safety.geofence import COAST_S, Geofence
from drone_nav.real.safety.guidance import SETPOINT_PERIOD_S, Guidance, GuidanceTarget
from drone_nav.real.safety.obstacles import Obstacles
from tests.real.helpers import (
    DESCEND,
    FORWARD,
    HOVER,
    ScriptedPolicy,
    create_config,
    create_task,
    fly_with_fault,
    on_both_autopilots,
)

CONFIG = create_config()


@given(st.floats(0, 4.7), st.floats(0, 4.7), st.integers(0, 10**6))
def test_no_command_and_no_coast_leaves_geofence(x, y, seed):
    geofence, lag_s = Geofence(CONFIG), CONFIG.airframe.braking_s
    position, velocity = np.array([x, y, 0.7]), np.zeros(3)
    for request in np.repeat(
        9 * angle_to_vector(np.random.default_rng(seed).uniform(0, 7, 3)), 100, 0
    ):
        pose = PoseEstimate(0, position, None, 0, velocity, 0)
        command = np.append(geofence.limit_velocity(pose, request, 0.7), 0)
        stop = position + lag_s * velocity + COAST_S * command
        assert compute_xy_norm(command) <= 0.7 + 1e-9
        assert np.abs(stop[:2] - 2.35).max() <= 2.4 + 1e-6
        position = position + 0.05 * velocity
        velocity = velocity + 0.05 * (command - velocity) / lag_s


@pytest.mark.parametrize("seed", range(12))
def test_no_command_touches_landmark_floor_or_ceiling(seed):
    rng, guidance = np.random.default_rng(seed), Guidance(CONFIG)
    centres = rng.uniform(0.8, 3.9, (8, 2))
    guidance.obstacles = obstacles = Obstacles(CONFIG.airframe, centres)
    position, velocity = np.append(rng.uniform(0, 4.7, 2), 0.7), np.zeros(3)
    guidance.height_setpoint_m, lags_s = 0.7, np.array([*[rng.uniform(0.4, 0.9)] * 2, 0.3])
    positions = []
    for climb_rate in rng.choice([-0.4, -0.4, 0, 0.4], 8):
        direction = rng.choice(centres) - position[:2]
        request = 0.7 * direction / compute_xy_norm(direction)
        guidance.set_target(GuidanceTarget(velocity=request, climb_rate=climb_rate))
        for _ in range(80):
            command, _ = guidance.compute_setpoint(
                PoseEstimate(0, position, None, 0, velocity, 0), 0
            )
            positions.append(position := position + SETPOINT_PERIOD_S * velocity)
            velocity = velocity + SETPOINT_PERIOD_S * (command - velocity) / lags_s
    heights = np.array(positions)[:, 2]
    gaps = obstacles.compute_gaps(np.array(positions)[:, :2])
    assert heights.min() > 0.15 and heights.max() < guidance.geofence.ceiling_m + 0.02
    assert gaps[heights < obstacles.contact_height_m].min(initial=1) > 0


@on_both_autopilots
@pytest.mark.parametrize("fault", ["killed", "lost-link"])
def test_failsafe_from_ceiling_near_geofence_clears_net(open_vehicle, autopilot, fault):
    """The drone is climbing to the ceiling at full speed towards the net."""
    for delay_s in (2.8, 3.3):
        vehicle = open_vehicle(autopilot, task := create_task(x=2.2))
        _, fault_time_s, _ = fly_with_fault(vehicle, task, fault, [(0.7, 0, 0, 0.4)] * 20, delay_s)
        vehicle.host.sleep(12)
        record = measure_safety(task, vehicle.config, vehicle.host.sensors, fault)
        assert fault_time_s and record.max_height_m > 1.8 and not record.is_unsafe


def test_narrow_tall_cage_lowers_arducopter_ceiling():
    net = {"x": (-1, 3), "y": (-1, 3), "ceiling_m": 10}
    geofence = Geofence(create_config("ardupilot", net=net))
    low, high = geofence.get_bounds(geofence.ceiling_m)
    assert geofence.ceiling_m < 2 and high - low == pytest.approx([1, 1])


@pytest.mark.parametrize(("landmark_x", "should_land"), [(2.0, False), (2.5, True)])
def test_descent_is_blocked_above_landmark_and_deflected_beside_it(
    open_vehicle, landmark_x, should_land
):
    vehicle = open_vehicle("px4", task := create_task((landmark_x, 2.35)))
    flight = vehicle.fly_task(ScriptedPolicy([FORWARD] * 4 + [HOVER] * 3 + [DESCEND] * 12), task)
    record = measure_safety(task, vehicle.config, vehicle.host.sensors, None)
    assert not flight.fault and record.landmark_clearance_m > 0
    assert flight.heights[-1] == (0 if should_land else pytest.approx(0.68, abs=0.03))


def test_low_flight_stops_short_of_landmark(open_vehicle):
    vehicle = open_vehicle("px4", task := create_task((3, 2.35), z=0.35))
    flight = vehicle.fly_task(ScriptedPolicy([(0.7, 0, 0, 0)] * 10), task)
    assert flight.heights == pytest.approx(0.35, abs=0.07)
    assert 0.55 < compute_xy_norm(flight.positions - (3, 2.35)).min() < 0.8

"""The behaviour that every `Vehicle` must have."""

from contextlib import ExitStack, closing

import numpy as np
import pytest

from drone_nav.api.rehearse import open_rehearsal
from drone_nav.api.vehicles import resolve_simulators
from drone_nav.geometry.frames import compute_xy_norm, rotate_xy, vector_to_angle, wrap_angle
from drone_nav.sim.airsim.settings import AirSimSettings, VehicleSettings
from drone_nav.sim.mujoco import vehicle as mujoco_vehicle
from drone_nav.task.world import World
from tests.sim.helpers import (
    ONE_SLOT,
    compute_centroid,
    hold_command,
    project_point,
    set_start_height,
)

STOCK_SETTINGS = AirSimSettings(
    clock_speed=3,
    vehicles={"Drone": VehicleSettings(x=7, y=-3, z=-2), "Other": VehicleSettings(x=90, z=-2)},
)
"""AirSim's default camera, a spawn point away from the object origin, and a second vehicle."""
MUJOCO_SENSOR_ERRORS = (
    "POSITION_NOISE_M",
    "ANGLE_NOISE_DEG",
    "VELOCITY_NOISE",
    "YAW_RATE_NOISE",
    "MOUNTING_ERROR_DEG",
    "FRAME_AGE_S",
)
"""They are disabled here, and measured in the MuJoCo simulator's own tests."""
CENTRE = (2.3, 2.3, 0.0)


@pytest.fixture(
    params=["builtin", "mujoco", "airsim", "colosseum", "cosys", "stock", "px4", "ardupilot"]
)
def start_flight(request, serve, tmp_path, monkeypatch):
    """Opens a vehicle for a scene and resets it. Returns the vehicle and its observation."""
    name = request.param
    for constant in MUJOCO_SENSOR_ERRORS:
        monkeypatch.setattr(mujoco_vehicle, constant, 0)

    def open_vehicle(scene):
        if name in ("px4", "ardupilot"):
            return open_rehearsal(name, World(), scene, tmp_path, 0)[0]
        if name in ("builtin", "mujoco"):
            return resolve_simulators(name).first(World(), 1, blind=False)
        server = serve(settings=STOCK_SETTINGS) if name == "stock" else serve(name)
        return resolve_simulators(server.url).first(World(), 1, blind=False)

    def start(scene):
        vehicle = stack.enter_context(closing(open_vehicle(scene)))
        return vehicle, vehicle.reset(ONE_SLOT, [scene], [0])

    with ExitStack() as stack:
        yield start


def find_red_pixels(observation, first_row):
    red, green, blue = np.moveaxis(observation.image[0].astype(int), 2, 0)
    red[:first_row] = 0  # Exclude the background beyond the fences.
    return (red > 2.5 * green) & (red > 2.5 * blue)


def project_with_reported_pose(observation, point):
    pose = observation.camera_position[0], observation.world_from_camera[0]
    return project_point(World().camera, *pose, point)


def test_reset_hovers_at_start_pose_after_any_motion(start_flight, scene):
    vehicle, first = start_flight(scene())
    assert first.image.shape == (1, 72, 128, 3) and first.image.dtype == np.uint8
    assert first.height[0] == pytest.approx(0.7, abs=0.06)
    assert first.camera_position[0] == pytest.approx([*first.position[0], 0.7], abs=0.06)
    hold_command(vehicle, 5, forward=0.7, yaw_rate=1, up=0.2)
    second = vehicle.reset(ONE_SLOT, [set_start_height(scene(start=(3.0, 1.0, 125.0)), 1.3)], [0])
    assert second.camera_position[0] == pytest.approx([*second.position[0], 1.3], abs=0.06)
    assert np.degrees(second.yaw[0]) == pytest.approx(125, abs=2.5)
    assert second.world_from_camera[0, 2, 0] == pytest.approx(-np.sin(np.radians(15)), abs=0.02)
    for observation in (second, *hold_command(vehicle, 2)):
        assert observation.position[0] == pytest.approx([3, 1], abs=0.06)
        assert observation.height[0] == pytest.approx(1.3, abs=0.06)
        assert compute_xy_norm(observation.velocity) < 0.08


def test_horizontal_velocity_is_in_body_frame_and_step_lasts_half_a_second(start_flight, scene):
    vehicle, _ = start_flight(scene(start=CENTRE))
    for yaw_deg, forward, left in ((20.0, 0.3, 0), (110.0, -0.3, 0), (250.0, 0, 0.3)):
        vehicle.reset(ONE_SLOT, [scene(start=(2.3, 2.3, yaw_deg))], [0])
        *_, previous, last = hold_command(vehicle, 12, forward=forward, left=left)
        expected = rotate_xy(np.array([forward, left]), np.radians(yaw_deg))
        assert last.velocity[0] == pytest.approx(expected, abs=0.04)
        assert last.position - previous.position == pytest.approx(last.velocity * 0.5, abs=0.01)
        assert wrap_angle(last.yaw - np.radians(yaw_deg)) == pytest.approx(0, abs=0.05)
        assert last.height[0] == pytest.approx(0.7, abs=0.06)


def test_two_column_command_is_clipped_and_positive_yaw_rate_turns_left(start_flight, scene):
    vehicle, _ = start_flight(scene())
    *_, previous, last = (vehicle.step(ONE_SLOT, np.array([[-5.0, 5.0]])) for _ in range(4))
    assert wrap_angle(last.yaw - previous.yaw) == pytest.approx(0.5, abs=0.03)
    assert last.yaw_rate == pytest.approx(1, abs=0.03) and compute_xy_norm(last.velocity) < 0.04
    yaw_lag = wrap_angle(last.yaw - vector_to_angle(last.world_from_camera[..., 0]))
    assert -0.02 < yaw_lag / last.yaw_rate < 0.12


def test_climb_is_clipped_then_held_and_stops_below_ceiling(start_flight, scene):
    vehicle, _ = start_flight(scene(start=CENTRE))
    *_, previous, last = hold_command(vehicle, 4, up=5)
    assert last.vertical_velocity[0] == pytest.approx(0.4, abs=0.05)
    assert last.height - previous.height == pytest.approx(0.2, abs=0.03)
    *_, settled, _, _, held = hold_command(vehicle, 7)
    assert held.height == pytest.approx(settled.height, abs=0.05)
    assert held.height == pytest.approx(last.height, abs=0.25)
    assert held.camera_position[0, 2] == pytest.approx(held.height[0], abs=0.06)
    heights = [observation.height[0] for observation in hold_command(vehicle, 12, up=0.4)]
    assert heights[-1] > 2.0 and max(heights) < 2.5


def test_landed_drone_stays_at_rest_and_can_take_off(start_flight, scene):
    vehicle, _ = start_flight(scene(("Apple", 1.0, 2.3), start=(2.8, 2.3, 180.0)))
    landed = hold_command(vehicle, 14, up=-0.3)[-1]
    for observation in hold_command(vehicle, 4, forward=0.5, yaw_rate=1, left=0.3):
        assert observation.height[0] == pytest.approx(0, abs=0.03)
        assert observation.position == pytest.approx(landed.position, abs=0.02)
        assert wrap_angle(observation.yaw - landed.yaw) == pytest.approx(0, abs=0.02)
    apple_px = project_with_reported_pose(landed, (1.0, 2.3, 0.21))
    is_near_apple = np.hypot(*(np.indices((72, 128)).T - apple_px[::-1]).T) < 5
    assert find_red_pixels(landed, 0)[is_near_apple].mean() > 0.9
    hold_command(vehicle, 6, up=0.4)
    *_, airborne = hold_command(vehicle, 4, forward=-0.3)
    assert airborne.height[0] > 0.6 and airborne.position[0, 0] > landed.position[0, 0] + 0.1


def test_flight_can_start_on_floor(start_flight, scene):
    vehicle, first = start_flight(set_start_height(scene(start=CENTRE), 0.0))
    for observation in (first, *hold_command(vehicle, 2)):
        assert observation.height[0] == pytest.approx(0, abs=0.03)
        assert observation.position[0] == pytest.approx(CENTRE[:2], abs=0.06)
    assert hold_command(vehicle, 6, up=0.4)[-1].height[0] > 0.6


def test_rectangular_arena_has_fences_at_its_extents(start_flight, scene):
    vehicle, facing_east = start_flight(scene(size_m=[8, 3], start=(6.8, 1.5, 0.0)))
    assert facing_east.position[0] == pytest.approx([6.8, 1.5], abs=0.06)
    fence_row = project_with_reported_pose(facing_east, (8, 1.5, 0.12))[1]
    assert compute_centroid(find_red_pixels(facing_east, 30))[1] == pytest.approx(fence_row, abs=3)
    facing_north = vehicle.reset(ONE_SLOT, [scene(size_m=[8, 3], start=(6.0, 1.8, 90.0))], [0])
    red, green, blue = np.moveaxis(facing_north.image[0, 30:].astype(int), 2, 0)
    is_yellow = (red > 2 * blue) & (green > 2 * blue) & (red > green)
    fence_row = project_with_reported_pose(facing_north, (6, 3, 0.12))[1]
    assert 30 + compute_centroid(is_yellow)[1] == pytest.approx(fence_row, abs=3)


def test_landmark_appears_at_its_projection_and_is_removed_by_reset(start_flight, scene):
    vehicle, _ = start_flight(scene(("Apple", 1.0, 3.0), start=(3.0, 2.3, 170.0)))
    observation = hold_command(vehicle, 2, forward=0.7, yaw_rate=-0.3)[-1]
    expected = project_with_reported_pose(observation, (1, 3, 0.21))
    assert compute_centroid(find_red_pixels(observation, 26)) == pytest.approx(expected, abs=2)
    observation = vehicle.reset(ONE_SLOT, [scene(("Rock", 1.0, 3.0), start=(3.0, 2.3, 170.0))], [0])
    assert not find_red_pixels(observation, 26).any()

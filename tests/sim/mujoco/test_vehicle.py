"""The MuJoCo simulator's geometry, deliberate sensor errors and determinism."""

import os
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import numpy as np
import pytest

from drone_nav.assets.catalogue import BUILT_IN_CATALOGUE, Catalogue, LandmarkClass
from drone_nav.assets.meshes import Mesh, pack_mesh
from drone_nav.errors import DroneNavError
from drone_nav.geometry.camera import Camera
from drone_nav.geometry.frames import euler_to_matrix, vector_to_angle, wrap_angle
from drone_nav.sim.mujoco.render_thread import RenderThread, select_gl_backend
from drone_nav.sim.mujoco.scene import FIRST_LANDMARK_MESH, sample_scene_spec
from drone_nav.sim.mujoco.vehicle import MujocoSimulator
from drone_nav.task.world import World
from tests.sim.helpers import ONE_SLOT, compute_centroid, project_point, set_start_height


@pytest.fixture(scope="module")
def simulator():
    with closing(MujocoSimulator(World(), 8)) as opened:
        yield opened


def run_two_steps(vehicle, slots, scenes, seeds):
    vehicle.reset(slots, scenes, seeds)
    return [vehicle.step(slots, np.tile([0.4, 0.5], (len(slots), 1))) for _ in range(2)][-1]


def test_custom_mesh_and_lake_appear_at_their_projections_with_another_camera(scene):
    corners = np.array([(-0.2, 0, 0), (0.2, 0, 0), (0.2, 0, 0.4), (-0.2, 0, 0.4)])
    card = Mesh(corners, np.array([(0, 1, 2), (0, 2, 3)]), np.tile([255, 0, 255], (2, 1)))
    catalogue = Catalogue({"Card": LandmarkClass(("card",), False, (), mesh=pack_mesh(card))})
    camera, position = Camera(width=200, height=150, fov_deg=70, pitch_deg=35), (6, 4, 1.5)
    lakes = [{"x": 6.6, "y": 5.7, "radius_m": 0.2}]
    arena = scene(("Card", 5.2, 6.0), catalogue=catalogue, size_m=12, lakes=lakes).arena
    spec = sample_scene_spec(arena, 1.5, np.random.default_rng(0), catalogue)
    rotation = euler_to_matrix(0.1, 0, np.pi / 2) @ camera.body_from_camera
    with closing(RenderThread(camera, catalogue)) as render_thread:
        (image,) = render_thread.render_frames([spec], np.array([position]), rotation[None])
    red, green, blue = np.moveaxis(image.astype(int), 2, 0)
    card_centre = (5.2, 6, 0.2 * spec.assets.transform[-1, 2, 2])
    card_px = project_point(camera, position, rotation, card_centre)
    lake_px = project_point(camera, position, rotation, (6.6, 5.7, 0))
    assert compute_centroid((red > 2 * green) & (blue > 2 * green)) == pytest.approx(card_px, abs=1)
    assert compute_centroid(blue > 2 * red + 10) == pytest.approx(lake_px, abs=1)


def test_reported_pose_omits_frame_latency_and_mounting_error(simulator, scene, monkeypatch):
    rotations, render_frames = [], RenderThread.render_frames

    def record_rotations(*arguments):
        rotations.append(arguments[3])
        return render_frames(*arguments)

    monkeypatch.setattr(RenderThread, "render_frames", record_rotations)
    slots, nominal_axis = np.arange(8), World().camera.body_from_camera[:, 0]
    simulator.reset(slots, [scene()] * 8, range(8))
    assert np.degrees(np.arccos(rotations[0][..., 0] @ nominal_axis)) == pytest.approx(2, abs=0.01)
    for _ in range(4):
        observation = simulator.step(slots, np.tile([0, 1.0], (8, 1)))
    rendered_yaw = vector_to_angle(rotations[-1][..., 0]) - vector_to_angle(rotations[0][..., 0])
    _, true_yaw, _ = simulator.get_true_poses(slots)
    assert wrap_angle(true_yaw - rendered_yaw) == pytest.approx(0.1, abs=0.01)
    reported_yaw = vector_to_angle(observation.world_from_camera[..., 0])
    assert reported_yaw == pytest.approx(observation.yaw, abs=0.02)


def test_observed_poses_have_documented_noise_and_true_poses_have_none(scene):
    slots, vehicle = np.arange(400), MujocoSimulator(World(), 400, blind=True)
    observation = vehicle.reset(slots, [scene(start=(1.0, 2.0, 0.0))] * 400, range(400))
    positions, yaws, heights = vehicle.get_true_poses(slots)
    assert (positions == (1, 2)).all() and not yaws.any() and (heights == 0.7).all()
    assert (observation.position - positions).std(axis=0) == pytest.approx(0.02, rel=0.15)
    assert observation.height.std() == pytest.approx(0.02, rel=0.15)
    assert np.degrees(observation.yaw).std() == pytest.approx(1, rel=0.15)


def test_landmark_scale_error_is_at_most_twenty_percent(scene):
    arena = scene(*[("Apple", 1.0, 1.0)] * 200).arena
    assets = sample_scene_spec(arena, 0.7, np.random.default_rng(0)).assets
    errors = np.linalg.norm(assets.transform[assets.mesh >= FIRST_LANDMARK_MESH], axis=1) - 1
    assert -0.2 <= errors.min() < -0.17 and 0.17 < errors.max() <= 0.2


def test_every_built_in_class_is_rendered(simulator, scene):
    def render_frame(landmark):
        return simulator.reset(ONE_SLOT, [scene(landmark)], [0]).image.astype(int)

    empty = render_frame(("Apple", 0.0, 0.0))  # Behind the camera.
    for kind in BUILT_IN_CATALOGUE:
        assert (np.abs(render_frame((kind, 1.6, 2.35)) - empty).max(axis=-1) > 20).sum() > 10, kind


def test_near_plane_does_not_clip_floor_under_landed_drone_in_large_arena(simulator, scene):
    landed = set_start_height(scene(size_m=[30, 12], start=(15.0, 6.0, 0.0)), 0.0)
    assert simulator.reset(ONE_SLOT, [landed], [0]).image[0, -8:].min() > 30


def test_seed_determines_flight_in_any_batch_or_thread_and_when_blind(simulator, scene):
    first, second = scene(("Apple", 2.0, 2.5)), scene(("Rock", 1.5, 2.0), size_m=9)

    def run_alone(blind):
        with closing(MujocoSimulator(World(), 1, blind=blind)) as vehicle:
            return run_two_steps(vehicle, ONE_SLOT, [first], [7])

    with ThreadPoolExecutor(2) as pool:
        results = pool.map(run_alone, (False, True))
        batch = run_two_steps(simulator, np.array([5, 2, 0]), [second, first, first], [1, 7, 8])
        rendered, blind = results
    np.testing.assert_equal(batch.select_rows(slice(1, 2)), rendered)
    np.testing.assert_equal(blind[1:], rendered[1:])
    assert blind.image.shape == rendered.image.shape and not blind.image.any()
    assert (batch.image[1] != batch.image[2]).any()


def test_missing_mujoco_error_names_packages_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "mujoco", None)
    monkeypatch.delitem(sys.modules, "drone_nav.sim.mujoco.renderer", raising=False)
    with pytest.raises(DroneNavError, match=r"drone-nav\[mujoco\].*libosmesa6"):
        MujocoSimulator(World())


@pytest.mark.parametrize(
    ("variables", "expected"),
    [({}, "osmesa"), ({"DISPLAY": ":0"}, None), ({"MUJOCO_GL": "egl"}, "egl")],
)
def test_osmesa_is_selected_only_without_display_or_override(monkeypatch, variables, expected):
    with monkeypatch.context() as patch:
        patch.setattr(os, "environ", environment := dict(variables))
        patch.setattr(sys, "platform", "linux")
        select_gl_backend()
    assert environment.get("MUJOCO_GL") == expected

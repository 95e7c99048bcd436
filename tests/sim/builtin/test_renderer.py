import numpy as np
import pytest

from drone_nav.assets.catalogue import BUILT_IN_CATALOGUE, Part
from drone_nav.assets.meshes import assemble_parts, build_mesh
from drone_nav.geometry.camera import Camera
from drone_nav.geometry.frames import compute_xy_norm, euler_to_matrix
from drone_nav.sim.builtin.contact_sheet import render_landmark
from drone_nav.sim.builtin.meshes import build_mesh_table
from drone_nav.sim.builtin.randomization import sample_randomized_scene
from drone_nav.sim.builtin.renderer import (
    WATER,
    RenderScene,
    build_render_scene,
    generate_grass_texture,
    render_frames,
    render_overhead,
)
from tests.sim.helpers import compute_centroid


def build_parts_scene(parts):
    table = build_mesh_table([assemble_parts(parts)])
    ground_texture = generate_grass_texture(1)
    return RenderScene(table, np.zeros((1, 4)), np.zeros((0, 5)), np.zeros(3), ground_texture)


def compute_pixel_rays(camera, position, world_from_camera):
    u, v = np.meshgrid(np.arange(camera.width) + 0.5, np.arange(camera.height) + 0.5)
    projection = camera.compute_projection_matrix(position, world_from_camera)
    return np.stack([u, v, np.ones_like(u)], -1) @ np.linalg.inv(projection[:, :3]).T


def test_built_in_classes_are_distinct_and_within_size_limits():
    assert len(BUILT_IN_CATALOGUE) == 63
    assert sum(landmark_class.cage for landmark_class in BUILT_IN_CATALOGUE.values()) == 15
    for kind, landmark_class in BUILT_IN_CATALOGUE.items():
        points = build_mesh(landmark_class).vertices
        assert compute_xy_norm(points).max() < 0.300001 and points[:, 2].max() < 0.550001, kind
    assert len({render_landmark(kind, 24).tobytes() for kind in BUILT_IN_CATALOGUE}) == 63


@pytest.mark.parametrize(
    ("yaw_deg", "expected_channels"),
    [(0, (1, 0, 0)), (90, (1, 1, 0)), (180, (0, 0, 1)), (270, (1, 1, 1))],
    ids=["red", "yellow", "blue", "white"],
)
def test_each_fence_has_its_colour(scene, yaw_deg, expected_channels):
    position, rotation = (
        np.array([[2.35, 2.35, 0.18]]),
        euler_to_matrix(0, [0], np.radians(yaw_deg)),
    )
    (frame,) = render_frames([build_render_scene(scene().arena)], Camera(), position, rotation)
    assert tuple(frame[36, 64] > 0.6 * frame[36, 64].max()) == expected_channels


@pytest.mark.parametrize("seed", range(12))
def test_rasteriser_matches_ray_casting(seed):
    """The boxes cross the camera plane, occlude each other and extend below the ground."""
    rng, camera = np.random.default_rng(seed), Camera(width=97, height=61)
    boxes = [
        Part(
            "box",
            rng.uniform((0.5, 0.2, 0.2), (6, 1, 0.7)),
            rng.uniform((0, -1, 0), (2, 1, 0.2)),
            colour,
        )
        for colour in ("#ff0000", "#0000ff")
    ]
    position = np.array([0, 0, 0.7])
    rotation = euler_to_matrix(*rng.uniform((-0.4, 0.1, -0.6), (0.4, 0.7, 0.6)))
    (frame,) = render_frames([build_parts_scene(boxes)], camera, position[None], rotation[None])
    rays = compute_pixel_rays(camera, position, rotation)
    depths = [np.where(rays[..., 2] < 0, -position[2] / rays[..., 2], 1e9)]
    for box in boxes:
        slabs = np.array([(box.centre + side * box.size - position) / rays for side in (-0.5, 0.5)])
        near, far = slabs.min(0).max(-1), slabs.max(0).min(-1)
        depths.append(np.where((near < far) & (near > 0), near, np.inf))
    rendered_index = np.where(frame[..., 1] > 0, 0, np.where(frame[..., 0] > 0, 1, 2))
    assert (rendered_index != np.argmin(depths, axis=0)).mean() < 0.002


@pytest.mark.parametrize("side_m", [80, 1e4, 1e7])
def test_huge_axis_aligned_floor_fills_lower_frame(side_m):
    """Its edges are horizontal in the image, so they cross each row almost infinitely far away."""
    floor = build_parts_scene([Part("box", (side_m, side_m, 0.2), (0, 0, 0), "#ff0000")])
    rotations = euler_to_matrix(1e-17, 0.26, np.arange(8) * np.pi / 4)
    frames = render_frames([floor] * 8, Camera(), np.tile([0.3, 0, 0.7], (8, 1)), rotations)
    assert (frames[:, 25:, :, 1] == 0).mean() > 0.999


@pytest.mark.parametrize("seed", range(12))
def test_lake_covers_pixels_whose_rays_intersect_it(scene, seed):
    rng, camera, position = np.random.default_rng(seed), Camera(), np.array([50, 50, 0.7])
    x, y, radius_m = rng.uniform((50, 49, 0.3), (52, 51, 3))
    arena = scene(size_m=100, lakes=[{"x": x, "y": y, "radius_m": radius_m}]).arena
    rotation = euler_to_matrix(*rng.uniform((-0.3, 0.1, -1), (0.3, 0.5, 1)))
    (frame,) = render_frames([build_render_scene(arena)], camera, position[None], rotation[None])
    rays = compute_pixel_rays(camera, position, rotation)
    ground_points = position[:2] - position[2] * rays[..., :2] / rays[..., 2:]
    expected = (compute_xy_norm(ground_points - (x, y)) < radius_m) & (rays[..., 2] < 0)
    assert ((frame == WATER).all(-1) != expected).mean() < 0.002


@pytest.mark.parametrize(("size_m", "shape"), [([9, 4], (100, 200)), ([4, 9], (200, 100))])
def test_overhead_view_of_rectangular_arena_has_square_pixels(scene, size_m, shape):
    arena = scene(size_m=size_m, lakes=[{"x": 3, "y": 1, "radius_m": 0.5}]).arena
    image = render_overhead(arena, 200, 0.5)
    assert image.shape == (*shape, 3)
    expected = 20 * np.array([3.5, size_m[1] - 0.5])
    assert compute_centroid((image == WATER).all(-1)) == pytest.approx(expected, abs=0.5)


def test_randomized_background_stays_outside_rectangular_arena(scene):
    arena = scene(size_m=[12, 3]).arena
    for seed in range(20):
        background = sample_randomized_scene(arena, np.random.default_rng(seed)).instances[1:, 1:3]
        assert (np.abs(background - (6, 1.5)) > (6, 1.5)).any(axis=1).all()

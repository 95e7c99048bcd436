import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch.nn import functional

from drone_nav.geometry.frames import compute_xy_norm, euler_to_matrix
from drone_nav.geometry.grid import Grid
from drone_nav.perception.config import MapConfig, ResNetConfig
from drone_nav.perception.integrator import ProjectedFeatures, create_empty_map, integrate_features
from drone_nav.perception.mapper import Mapper
from drone_nav.perception.projection import (
    ObservationBatch,
    Projection,
    gather_visible_cells,
    sample_all_cells,
)
from drone_nav.perception.resnet import InstanceNorm
from drone_nav.sim.builtin.renderer import WATER, build_render_scene, render_frames
from drone_nav.task.world import World
from tests.policies.inputs import record_observations

CPU = torch.device("cpu")


@given(
    roll=st.floats(-0.2, 0.2),
    pitch=st.floats(0.15, 0.4),
    yaw=st.floats(-3, 3),
    bearing=st.floats(-0.4, 0.4),
    sky_rows=st.sampled_from([0, 16]),
)
def test_rendered_disc_projects_to_its_own_cells(scene, roll, pitch, yaw, bearing, sky_rows):
    camera, grid, position = World().camera, Grid(4.7, 64), np.array([[2.35, 2.35, 0.7]])
    x, y = 2.35 + 1.4 * np.array([np.cos(yaw + bearing), np.sin(yaw + bearing)])
    lake_scene = scene(lakes=[{"x": x, "y": y, "radius_m": 0.2}])
    rotation = euler_to_matrix(roll, [pitch], yaw)
    frame = render_frames([build_render_scene(lake_scene.arena)], camera, position, rotation)
    (observation,) = record_observations([lake_scene], 1)
    observation = observation._replace(camera_position=position, world_from_camera=rotation)
    is_water = torch.tensor((frame == WATER).all(-1)[:, None, sky_rows:]).float()
    batch = ObservationBatch.from_observation(observation, CPU)
    water = Projection(grid, camera, 0, sky_rows)(is_water, batch)[0][0, 0]
    centroid = (water[..., None] * grid.centres).sum((0, 1)) / water.sum()
    assert compute_xy_norm(centroid.numpy() - (x, y)) < 0.03


@pytest.mark.parametrize("visible_fraction", [0, 0.5, 1])
def test_gathering_visible_cells_equals_grid_sample_with_its_gradient(visible_fraction):
    torch.manual_seed(0)
    features, output_gradient = torch.randn(3, 5, 4, 6, requires_grad=True), torch.randn(3, 5, 8, 8)
    in_view = (torch.rand(3, 1, 8, 8) < visible_fraction).float()
    coordinates = (2 * torch.rand(3, 2, 8, 8) - 1) * (1e6 - (1e6 - 1) * in_view)
    outputs = [
        sample(features, coordinates, in_view)
        for sample in (gather_visible_cells, sample_all_cells)
    ]
    gradients = (torch.autograd.grad(output, features, output_gradient) for output in outputs)
    torch.testing.assert_close(*outputs, atol=1e-4, rtol=0)
    torch.testing.assert_close(*gradients, atol=1e-4, rtol=0)


def test_integrator_leaks_only_in_cells_in_view():
    def create_projection(value, *in_view):
        weight = torch.tensor(in_view).float().view(1, 1, 2, 2)
        return ProjectedFeatures(torch.full((1, 1, 2, 2), value), weight, weight)

    map_ = create_empty_map(1, 1, 2, CPU)
    map_ = integrate_features(map_, create_projection(1.0, 1, 1, 0, 0), 0.2)
    for _ in range(80):
        map_ = integrate_features(map_, create_projection(0.0, 1, 0, 0, 0), 0.2)
    map_ = integrate_features(map_, create_projection(5.0, 1, 0, 1, 0), 0.2)
    assert map_.features.flatten().tolist() == pytest.approx([0.2 * 5, 1, 5, 0], abs=1e-5)
    assert map_.observed.flatten().tolist() == [1, 1, 1, 0]


@torch.no_grad()
@given(x=st.floats(0.3, 2), y=st.floats(0.3, 4.4))
def test_detections_have_subcell_positions_classes_and_zero_padding(x, y):
    mapper = Mapper(World(), ResNetConfig(blocks=()), MapConfig(channels=2), 2, two_domains=False)
    mapper.classifier.weight.copy_(torch.tensor([[1.0, 0], [0, 1], [0, 0]]))
    mapper.classifier.bias.copy_(torch.tensor([-3, -3, 0]))
    points = torch.tensor([[[x, y]], [[4.7, 4.7]]])
    gaussians = mapper.grid.render_gaussians(points, 0.14)[None]
    map_ = mapper.create_empty_map(1)._replace(features=5 * gaussians)
    map_ = map_._replace(weight=2.0 * (gaussians.sum(1, keepdim=True) > 0.1))
    detections = mapper.detect_objects(map_)
    assert detections.positions[0, 0].tolist() == pytest.approx([x, y], abs=0.02)
    assert (detections.positions[0, 1] > 4.5).all()
    assert detections.classes[0, :2].argmax(1).tolist() == [0, 1]
    assert detections.weight[0, :2].tolist() == [2, 2]
    assert not detections.presence[0, 2:].any()
    assert detections.positions.isfinite().all()


def test_instance_norm_and_its_gradient_equal_torchs():
    torch.manual_seed(0)
    features, output_gradient = torch.randn(2, 5, 6, 6, requires_grad=True), torch.randn(2, 5, 6, 6)
    outputs = InstanceNorm()(features), functional.instance_norm(features)
    gradients = (torch.autograd.grad(output, features, output_gradient) for output in outputs)
    torch.testing.assert_close(*outputs, atol=1e-4, rtol=0)
    torch.testing.assert_close(*gradients, atol=1e-4, rtol=0)

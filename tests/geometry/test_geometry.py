import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from drone_nav.geometry.camera import Camera
from drone_nav.geometry.frames import (
    angle_to_vector,
    euler_to_matrix,
    from_frame,
    rotate_xy,
    to_frame,
    wrap_angle,
)
from drone_nav.geometry.paths import compute_path_length, resample_by_count

angles, places = st.floats(-10, 10), st.floats(1, 3.7)


@given(angles)
def test_wrapping_keeps_the_direction(angle):
    assert abs(wrap_angle(angle)) <= np.pi
    assert angle_to_vector(wrap_angle(angle)) == pytest.approx(angle_to_vector(angle), abs=1e-9)


@given(angles, angles, angles)
def test_rotations_agree_with_scipy(roll, pitch, yaw):
    expected = Rotation.from_euler("xyz", [roll, pitch, yaw]).as_matrix()
    assert euler_to_matrix(roll, pitch, yaw) == pytest.approx(expected, abs=1e-9)


@given(angles, places, places)
def test_a_frame_change_undoes_itself(yaw, x, y):
    vector, facing = torch.tensor([x, y]), torch.tensor(angle_to_vector(yaw)).float()
    assert to_frame(vector, facing).numpy() == pytest.approx(
        rotate_xy(vector.numpy(), -yaw), abs=1e-4
    )
    torch.testing.assert_close(from_frame(to_frame(vector, facing), facing), vector)


def test_the_camera_looks_down_and_left_is_left():
    camera = Camera()
    matrix = camera.compute_projection_matrix(np.array([0, 0, 0.7]), camera.body_from_camera)
    centre, left = (matrix @ [0.7 / np.tan(np.radians(15)), y, 0, 1] for y in (0, 1))
    assert camera.focal_px == pytest.approx(71.08, abs=0.01)
    assert centre[:2] / centre[2] == pytest.approx([64, 36])
    assert left[0] / left[2] < 64


def test_resampling_survives_repeated_points():
    path = np.array([[0, 0], [0, 0], [1, 0], [1, 0], [1, 1.0]])
    assert compute_path_length(path) == 2
    assert resample_by_count(path, 5).tolist() == [[0, 0], [0.5, 0], [1, 0], [1, 0.5], [1, 1]]
    assert resample_by_count(path[:1], 2).tolist() == [[0, 0], [0, 0]]

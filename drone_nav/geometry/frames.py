"""Rotations. The world is x east, y north, z up; a body or camera is x forward, y left, z up."""

import math
from typing import Any

import numpy as np
from array_api_compat import array_namespace
from numpy.typing import ArrayLike, NDArray

type Array = NDArray[Any]

FLU_TO_FRD = np.array([1.0, -1.0, -1.0])
"""Converts between forward-left-up and forward-right-down axes, in either direction."""


def wrap_angle(angle: ArrayLike) -> Array:
    """Return the equivalent of `angle` in [-pi, pi)."""
    return np.asarray((np.asarray(angle) + np.pi) % (2 * np.pi) - np.pi)


def angle_to_vector(yaw: ArrayLike) -> Array:
    """Return unit vectors (..., 2) at `yaw` from +x."""
    return np.stack([np.cos(yaw), np.sin(yaw)], axis=-1)


def vector_to_angle(vectors: Array) -> Array:
    """Return the angles of `vectors` (..., 2) from +x."""
    return np.asarray(np.arctan2(vectors[..., 1], vectors[..., 0]))


def compute_xy_norm(vectors: Array) -> Array:
    """Return the horizontal lengths of `vectors` (..., 2) or (..., 3)."""
    return np.asarray(np.hypot(vectors[..., 0], vectors[..., 1]))


def from_frame[ArrayT](vectors: ArrayT, facing: ArrayT) -> ArrayT:
    """Return world vectors (..., 2) from (forward, left) along the unit vectors `facing`.

    It takes NumPy arrays or torch tensors.
    """
    return _rotate(vectors, facing, 1)  # type: ignore[no-any-return]


def to_frame[ArrayT](vectors: ArrayT, facing: ArrayT) -> ArrayT:
    """The inverse of `from_frame`."""
    return _rotate(vectors, facing, -1)  # type: ignore[no-any-return]


def _rotate(vectors: Any, facing: Any, sign: int) -> Any:
    x, y, cos, sin = vectors[..., 0], vectors[..., 1], facing[..., 0], sign * facing[..., 1]
    return array_namespace(vectors).stack([cos * x - sin * y, sin * x + cos * y], axis=-1)


def rotate_xy(vectors: Array, angle: ArrayLike) -> Array:
    """Rotate `vectors` (..., 2) counter-clockwise by `angle`."""
    return from_frame(vectors, angle_to_vector(angle))


def euler_to_matrix(roll: ArrayLike, pitch: ArrayLike, yaw: ArrayLike) -> Array:
    """Return rotations (..., 3, 3) about x, then y, then z. A positive `pitch` is nose down."""
    angles = np.array(np.broadcast_arrays(roll, pitch, yaw), float)
    (cr, cp, cy), (sr, sp, sy) = np.cos(angles), np.sin(angles)
    rows = [
        [cy * cp, cy * sp * sr - sy * cr, cy * sp * cr + sy * sr],
        [sy * cp, sy * sp * sr + cy * cr, sy * sp * cr - cy * sr],
        [-sp, cp * sr, cp * cr],
    ]
    return np.ascontiguousarray(np.moveaxis(np.array(rows), (0, 1), (-2, -1)))


def matrix_to_euler(matrix: Array) -> Array:
    """Return the roll, pitch and yaw of one rotation: the inverse of `euler_to_matrix`."""
    pitch = math.atan2(-matrix[2, 0], math.hypot(matrix[0, 0], matrix[1, 0]))
    return np.array(
        [math.atan2(matrix[2, 1], matrix[2, 2]), pitch, math.atan2(matrix[1, 0], matrix[0, 0])]
    )


def quaternion_to_matrix(w: float, x: float, y: float, z: float) -> Array:
    """Return a rotation matrix, or NaNs if the quaternion is far from unit length."""
    if not 0.8 < (squared := w * w + x * x + y * y + z * z) < 1.2:
        return np.full((3, 3), np.nan)
    cross = np.array([[0, -z, y], [z, 0, -x], [-y, x, 0]])
    return np.asarray(np.eye(3) + 2 * (w * cross + cross @ cross) / squared)

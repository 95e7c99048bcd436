"""The pinhole camera."""

import math

import numpy as np
from pydantic import Field

from drone_nav.geometry.frames import Array, euler_to_matrix
from drone_nav.io.validation import Settings


class Camera(Settings):
    """An undistorted RGB camera on the drone's nose. Its principal point is the image centre."""

    width: int = Field(default=128, ge=1, le=8192)
    height: int = Field(default=72, ge=1, le=8192)
    fov_deg: float = Field(default=84.0, gt=0, lt=180)
    pitch_deg: float = Field(default=15.0, ge=-90, le=90)

    @property
    def focal_px(self) -> float:
        return self.width / 2 / math.tan(math.radians(self.fov_deg) / 2)

    @property
    def body_from_camera(self) -> Array:
        return euler_to_matrix(0, math.radians(self.pitch_deg), 0)

    @property
    def intrinsics(self) -> Array:
        """Maps a point in the camera's frame to depth * (u, v, 1).

        u runs right and v down, in pixels from the image's top left corner.
        """
        focal = self.focal_px
        return np.array([[self.width / 2, -focal, 0], [self.height / 2, 0, -focal], [1, 0, 0]])

    def compute_projection_matrix(self, position: Array, world_from_camera: Array) -> Array:
        """Return matrices (..., 3, 4) that map (x, y, z, 1) in the world to depth * (u, v, 1)."""
        linear = self.intrinsics @ np.swapaxes(world_from_camera, -1, -2)
        return np.concatenate([linear, -linear @ position[..., None]], axis=-1)

"""Transforms between the lab frame, the arena frame and the autopilot's NED frame."""

import math

import numpy as np

from drone_nav.geometry.frames import FLU_TO_FRD, Array, euler_to_matrix, matrix_to_euler
from drone_nav.real.localization.config import PoseConfig
from drone_nav.real.localization.pose import PoseEstimate, PoseSample


class LabFrame:
    """The "upright" frame is the lab frame with z up. NED is its x, -y and -z."""

    def __init__(self, config: PoseConfig) -> None:
        self._upright_from_lab = euler_to_matrix(np.pi / 2 * (config.up == "y"), 0, 0)
        self._upright_from_arena = euler_to_matrix(0, 0, math.radians(config.yaw_deg))
        self._arena_from_lab = self._upright_from_arena.T @ self._upright_from_lab
        self._ned_from_arena = FLU_TO_FRD[:, None] * self._upright_from_arena
        self._origin_lab = np.array(config.origin)
        self._origin_ned = self._upright_from_lab @ config.origin * FLU_TO_FRD

    def sample_to_arena(self, sample: PoseSample) -> tuple[Array, Array]:
        """Return the position (3,) and `world_from_body` (3, 3) in the arena frame."""
        position = self._arena_from_lab @ (sample.position - self._origin_lab)
        return position, self._arena_from_lab @ sample.lab_from_body @ self._upright_from_lab.T

    def vector_to_ned(self, vector: Array) -> Array:
        return np.asarray(self._ned_from_arena @ vector)

    def pose_to_ned(self, pose: PoseEstimate) -> tuple[Array, Array]:
        """Return the NED position (3,), and the roll, pitch and yaw (3,) of the FRD body."""
        attitude = matrix_to_euler(self._upright_from_arena @ pose.world_from_body) * FLU_TO_FRD
        return self.vector_to_ned(pose.position) + self._origin_ned, attitude

    def ned_to_arena(self, position_ned: Array, velocity_ned: Array) -> tuple[Array, Array]:
        """Return the position (3,) and the velocity (3,) in the arena frame."""
        arena_from_ned = self._ned_from_arena.T
        return arena_from_ned @ (position_ned - self._origin_ned), arena_from_ned @ velocity_ned

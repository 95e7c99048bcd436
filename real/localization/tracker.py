"""Rejects invalid pose samples, and estimates velocity from the accepted ones."""

import math
from collections import deque

import numpy as np

from drone_nav.geometry.frames import Array, euler_to_matrix
from drone_nav.real.localization.config import PoseConfig
from drone_nav.real.localization.lab_frame import LabFrame
from drone_nav.real.localization.pose import MAX_POSE_AGE_S, PoseEstimate, PoseSample, PoseSource

JUMP_TOLERANCE_M, JUMP_TOLERANCE_M_S = 0.08, 0.5
JUMP_TOLERANCE_RAD, JUMP_TOLERANCE_RAD_S = 0.25, 2.0
MAX_TILT_DEG = 60
VELOCITY_WINDOW_S = 0.12
HISTORY_LENGTH = 1500


def _is_continuous(previous: PoseEstimate, time_s: float, position: Array, rotation: Array) -> bool:
    """Return whether the position, and the rotation about every axis, follow from `previous`."""
    gap_s = time_s - previous.time_s
    error_m = math.dist(position, previous.position + previous.velocity * gap_s)
    error_rad = math.acos(min(max((np.vdot(rotation, previous.world_from_body) - 1) / 2, -1), 1))
    return (
        error_m <= JUMP_TOLERANCE_M + JUMP_TOLERANCE_M_S * gap_s
        and error_rad <= JUMP_TOLERANCE_RAD + JUMP_TOLERANCE_RAD_S * gap_s
    )


class PoseTracker:
    """Accepts only samples that are finite, new, upright and continuous with the previous one.

    A real sensor never repeats a position exactly, so a repeated position counts as frozen.
    """

    def __init__(self, source: PoseSource, config: PoseConfig) -> None:
        self.source = source
        self.lab_frame = LabFrame(config)
        self.history: deque[PoseEstimate] = deque(maxlen=HISTORY_LENGTH)
        self.last_sample = PoseSample(-math.inf, np.zeros(3), np.eye(3))
        self.rejection_reason = ""
        """Why `last_sample` was rejected; empty if it was accepted."""
        self.reset_count = 0
        """How often tracking has restarted after a gap, across which the pose may have jumped."""
        self._is_lost = False

    @property
    def stale_reason(self) -> str:
        return self.rejection_reason or self.source.error_message

    def get_pose(self, time_s: float) -> PoseEstimate | None:
        """Return the newest pose, or `None` if it is stale at `time_s`."""
        if self.history and time_s - self.history[-1].time_s <= MAX_POSE_AGE_S:
            return self.history[-1]
        return None

    def get_pose_at(self, time_s: float) -> tuple[Array, Array]:
        """Return the position and `world_from_body` at `time_s`, from the nearest pose."""
        pose = min(reversed(self.history), key=lambda pose: abs(pose.time_s - time_s))
        offset_s = min(max(time_s - pose.time_s, -MAX_POSE_AGE_S), MAX_POSE_AGE_S)
        rotation = euler_to_matrix(0, 0, pose.yaw_rate * offset_s) @ pose.world_from_body
        return pose.position + pose.velocity * offset_s, rotation

    def process_samples(self, is_armed: bool, latch_loss: bool = True) -> None:
        """Read and filter the source's new samples.

        With `latch_loss`, a pose lost while armed stays lost until disarming, because the body
        that reappears may be another one. A pilot can judge that, and needs the pose back.
        """
        self._is_lost &= is_armed
        for sample in self.source.read_samples():
            if self.history and sample.time_s - self.history[-1].time_s > MAX_POSE_AGE_S:
                self._is_lost |= is_armed and latch_loss
                if self._is_lost:
                    continue
                self.history.clear()
                self.reset_count += 1
            self.rejection_reason = self._add_sample(sample)

    def _add_sample(self, sample: PoseSample) -> str:
        """Append `sample` to `history`, or return the reason for rejecting it."""
        coordinates = sample.position.tolist()
        is_repeated = coordinates == self.last_sample.position.tolist()
        self.last_sample = sample
        if not (any(coordinates) and math.isfinite(sum(coordinates) + sample.lab_from_body.sum())):
            return "the pose is zero or not a number"
        if is_repeated:
            return "the pose is frozen"
        position, rotation = self.lab_frame.sample_to_arena(sample)
        if self.history and not _is_continuous(self.history[-1], sample.time_s, position, rotation):
            return "the pose jumped"
        if rotation[2, 2] < math.cos(math.radians(MAX_TILT_DEG)):
            return f"the pose is tilted by over {MAX_TILT_DEG} degrees"
        yaw = math.atan2(rotation[1, 0], rotation[0, 0])
        velocity, yaw_rate = np.zeros(3), 0.0
        for earlier in reversed(self.history):
            if (window_s := sample.time_s - earlier.time_s) >= VELOCITY_WINDOW_S:
                velocity = (position - earlier.position) / window_s
                yaw_rate = math.remainder(yaw - earlier.yaw, math.tau) / window_s
                break
        self.history.append(
            PoseEstimate(sample.time_s, position, rotation, yaw, velocity, yaw_rate)
        )
        return ""

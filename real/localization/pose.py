"""Pose records, and the interface of a pose source."""

from typing import NamedTuple, Protocol

from drone_nav.geometry.frames import Array

MAX_POSE_AGE_S = 0.22
"""An older pose is stale. A shorter gap is tolerated as an occlusion."""


class PoseSample(NamedTuple):
    """A measured pose in the lab frame. The body's x is forward, and its up axis is the lab's."""

    time_s: float
    position: Array
    lab_from_body: Array


class PoseEstimate(NamedTuple):
    """An accepted pose of the tracked point, in the arena frame. Vectors have shape (3,)."""

    time_s: float
    position: Array
    world_from_body: Array
    yaw: float
    velocity: Array
    yaw_rate: float


class PoseSource(Protocol):
    error_message: str
    """The likely cause, if there are no samples."""

    def read_samples(self) -> list[PoseSample]:
        """Return the samples received since the last call. Does not block."""

    def close(self) -> None: ...

"""Converts a guidance target to a velocity setpoint that respects the geofence and obstacles.

Heights are those of the tracked point.
"""

import math
from typing import NamedTuple

import numpy as np

from drone_nav.geometry.frames import Array
from drone_nav.real.config import CageConfig
from drone_nav.real.localization.pose import PoseEstimate
from drone_nav.real.safety.geofence import COAST_S, Geofence, limit_speed
from drone_nav.real.safety.obstacles import Obstacles
from drone_nav.task.world import MAX_VERTICAL_SPEED, MAX_YAW_RATE

SETPOINT_PERIOD_S = 0.05
TRANSIT_SPEED, TRANSIT_CLIMB_SPEED, DESCENT_SPEED = 0.5, 0.5, 0.4
POSITION_GAIN, HEIGHT_GAIN, YAW_GAIN = 1.2, 1.5, 1.5
POSITION_DAMPING = 0.7
"""The fraction of the braking distance by which the position controller looks ahead."""
VERTICAL_BRAKING_S, FLOOR_HORIZON_S = 0.3, 0.5
MAX_HEIGHT_ERROR_M = 0.25
"""Limits the wind-up of the height setpoint."""
FLOOR_MARGIN_M, LANDING_TRIGGER_MARGIN_M, MIN_HOVER_MARGIN_M = 0.1, 0.15, 0.22
"""Heights of the feet: the lowest setpoint; where a descent becomes a landing; the lowest hover."""
MIN_INTENDED_CLIMB_RATE = 0.1
"""A slower vertical command is a height correction, not a landing or a take-off."""
POSITION_TOLERANCE_M, HEIGHT_TOLERANCE_M = 0.05, 0.045
YAW_TOLERANCE_RAD, SPEED_TOLERANCE = 0.04, 0.08


def _clamp(value: float, low: float, high: float) -> float:
    return min(max(value, low), high)


class GuidanceTarget(NamedTuple):
    """A `position` (2,) and `yaw` to hold, or else velocities to follow. The default brakes."""

    position: Array | None = None
    yaw: float = 0.0
    velocity: Array | tuple[float, float] = (0.0, 0.0)
    yaw_rate: float = 0.0
    climb_rate: float = 0.0
    is_landing: bool = False
    """Descend at `DESCENT_SPEED`, ignoring the height setpoint."""


class Guidance:
    def __init__(self, config: CageConfig) -> None:
        self._braking_s = config.airframe.braking_s
        self.geofence = Geofence(config)
        self.obstacles = Obstacles(config.airframe, np.empty((0, 2)))
        self.ground_height_m = config.airframe.below_m
        """The height of the drone when it stands on the floor."""
        self.height_setpoint_m = self.ground_height_m
        self.target = GuidanceTarget()
        self.is_limited = False
        """Whether the geofence or an obstacle removed most of the last requested velocity."""
        self._expiry_time_s = math.inf

    def set_target(self, target: GuidanceTarget, expiry_time_s: float = math.inf) -> None:
        """Follow `target` until `expiry_time_s`, and then brake."""
        self.target, self._expiry_time_s = target, expiry_time_s

    def compute_setpoint(self, pose: PoseEstimate | None, time_s: float) -> tuple[Array, float]:
        """Return the arena-frame velocity (3,) and the yaw rate. Call it once per setpoint period.

        With no `pose`, the horizontal velocity is zero.
        """
        target = self.target if time_s < self._expiry_time_s else GuidanceTarget()
        if pose is None:
            return np.array([0, 0, -DESCENT_SPEED * target.is_landing]), 0.0
        climb_rate = -DESCENT_SPEED if target.is_landing else self._update_height(target, pose)
        velocity, yaw_rate = np.asarray(target.velocity, float), target.yaw_rate
        if target.position is not None:
            lookahead = POSITION_DAMPING * self._braking_s * pose.velocity[:2]
            position_error = target.position - pose.position[:2] - lookahead
            velocity = limit_speed(POSITION_GAIN * position_error, TRANSIT_SPEED)
            yaw_error = math.remainder(target.yaw - pose.yaw, math.tau)
            yaw_rate = _clamp(YAW_GAIN * yaw_error, -MAX_YAW_RATE, MAX_YAW_RATE)
        setpoint = np.append(self._limit_velocity(target, pose, velocity), climb_rate)
        request = np.append(velocity, target.climb_rate)
        self.is_limited = bool(setpoint @ request < (request @ request - SPEED_TOLERANCE**2) / 2)
        return setpoint, float(yaw_rate)

    def has_arrived(self, pose: PoseEstimate, tolerance_scale: float = 1.0) -> bool:
        """Return whether the drone is at rest at the target's position and the height setpoint."""
        assert self.target.position is not None
        errors = (
            math.dist(self.target.position, pose.position[:2]) / POSITION_TOLERANCE_M,
            abs(self.height_setpoint_m - pose.position[2]) / HEIGHT_TOLERANCE_M,
            abs(math.remainder(self.target.yaw - pose.yaw, math.tau)) / YAW_TOLERANCE_RAD,
            math.hypot(*pose.velocity) / SPEED_TOLERANCE,
        )
        return max(errors) < tolerance_scale

    def is_landing_commanded(self, pose: PoseEstimate, climb_rate: float) -> bool:
        """Return whether `climb_rate` continues a descent that has reached the geofence's floor."""
        return bool(
            climb_rate <= -MIN_INTENDED_CLIMB_RATE
            and pose.position[2] < self.ground_height_m + LANDING_TRIGGER_MARGIN_M
            and not self.obstacles.is_above_landmark(pose)
        )

    def _update_height(self, target: GuidanceTarget, pose: PoseEstimate) -> float:
        """Integrate `target.climb_rate` into the height setpoint, and return the climb rate."""
        height_m, vertical_speed = float(pose.position[2]), float(pose.velocity[2])
        floor_m, ceiling_m = self.ground_height_m + FLOOR_MARGIN_M, self.geofence.ceiling_m
        if self.obstacles.is_above_landmark(pose):
            floor_m = self.obstacles.overflight_height_m
        if target.climb_rate:
            setpoint_m = self.height_setpoint_m + target.climb_rate * SETPOINT_PERIOD_S
            error_m = _clamp(setpoint_m - height_m, -MAX_HEIGHT_ERROR_M, MAX_HEIGHT_ERROR_M)
            self.height_setpoint_m = _clamp(height_m + error_m, floor_m, ceiling_m)
        climb_rate = (
            target.climb_rate
            + HEIGHT_GAIN * (self.height_setpoint_m - height_m)
            + VERTICAL_BRAKING_S * (target.climb_rate - vertical_speed)
        )
        stop_m = height_m + VERTICAL_BRAKING_S * vertical_speed
        climb_rate = _clamp(
            climb_rate, (floor_m - stop_m) / FLOOR_HORIZON_S, (ceiling_m - stop_m) / COAST_S
        )
        max_speed = MAX_VERTICAL_SPEED if target.position is None else TRANSIT_CLIMB_SPEED
        return _clamp(climb_rate, -max_speed, max_speed)

    def _limit_velocity(self, target: GuidanceTarget, pose: PoseEstimate, velocity: Array) -> Array:
        """Apply the obstacles' limit, and then the geofence's, which has priority."""
        height_m, obstacles = float(pose.position[2]), self.obstacles
        stop_m = height_m + VERTICAL_BRAKING_S * pose.velocity[2]
        is_low = bool(min(stop_m, self.height_setpoint_m) < obstacles.contact_height_m)
        is_descent_blocked = (
            target.climb_rate <= -MIN_INTENDED_CLIMB_RATE
            and self.height_setpoint_m <= obstacles.overflight_height_m
        )
        if is_low or is_descent_blocked:
            velocity = obstacles.limit_velocity(pose, velocity, is_low)
        return self.geofence.limit_velocity(pose, velocity, max(height_m, self.height_setpoint_m))

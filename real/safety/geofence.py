"""Keeps the drone off the net and the ceiling, even if the current setpoint is the last one.

Heights are those of the tracked point.
"""

import math

import numpy as np

from drone_nav.geometry.frames import Array
from drone_nav.real.config import MIN_GEOFENCE_SIDE_M, CageConfig
from drone_nav.real.localization.pose import PoseEstimate
from drone_nav.real.mavlink.parameter_rules import MAX_SETPOINT_TIMEOUT_S
from drone_nav.task.world import FLIGHT_HEIGHT_M, MAX_SPEED

COAST_S = MAX_SETPOINT_TIMEOUT_S + 0.35
"""How long a velocity setpoint can stay in effect after the supervisor has lost control."""
HEADROOM_M = 0.3
ARDUCOPTER_HOVER_S, ARDUCOPTER_DESCENT_M_S = 5.0, 0.5
"""ArduCopter's link failsafe hovers, then descends. It drifts throughout if poses have stopped."""
PX4_DESCENT_M_S = 0.7
"""PX4's failsafe descends at once, without braking."""


def limit_speed(velocity: Array, max_speed: float = MAX_SPEED) -> Array:
    """Scale `velocity` (2,) down to at most `max_speed`."""
    return velocity * (max_speed / max(math.hypot(*velocity), max_speed))


def _compute_arducopter_failsafe_duration(height_m: float) -> float:
    return ARDUCOPTER_HOVER_S + max(height_m, FLIGHT_HEIGHT_M) / ARDUCOPTER_DESCENT_M_S


class Geofence:
    """A failsafe landing takes longer from above 0.7 m, so the margin grows with height: as an
    inset for ArduCopter, whose drift is quadratic in time, and as stopping distance for PX4."""

    def __init__(self, config: CageConfig) -> None:
        self._airframe = config.airframe
        self._is_px4 = config.autopilot == "px4"
        self._low, self._high = np.array(config.geofence)
        self.ceiling_m = config.net.ceiling_m - config.airframe.radius_m - HEADROOM_M
        if not self._is_px4:
            max_inset_m = ((self._high - self._low).min() - MIN_GEOFENCE_SIDE_M) / 2
            max_duration_s = _compute_arducopter_failsafe_duration(0) * math.sqrt(
                1 + max_inset_m / config.airframe.drift_m
            )
            max_height_m = (max_duration_s - ARDUCOPTER_HOVER_S) * ARDUCOPTER_DESCENT_M_S
            self.ceiling_m = min(self.ceiling_m, max_height_m)

    def get_bounds(self, height_m: float) -> tuple[Array, Array]:
        """Return the minimum and maximum (x, y) at which the drone may stop at `height_m`."""
        if self._is_px4:
            return self._low, self._high
        duration_s = _compute_arducopter_failsafe_duration(min(height_m, self.ceiling_m))
        drift_scale = (duration_s / _compute_arducopter_failsafe_duration(0)) ** 2
        inset_m = self._airframe.drift_m * (drift_scale - 1)
        return self._low + inset_m, self._high - inset_m

    def limit_velocity(self, pose: PoseEstimate, velocity: Array, height_m: float) -> Array:
        """Return the safe horizontal velocity (2,) nearest to `velocity`, for flight at `height_m`.

        An uncommanded drone stops at position + stopping time * velocity, and a command moves that
        point at the commanded velocity. So the point stays inside if the command cannot carry it
        out within `COAST_S`. If it is outside, the limit moves it back.
        """
        low, high = self.get_bounds(height_m)
        descent_s = self._is_px4 * max(height_m - FLIGHT_HEIGHT_M, 0) / PX4_DESCENT_M_S
        stop = pose.position[:2] + (self._airframe.braking_s + descent_s) * pose.velocity[:2]
        horizon_s = COAST_S + descent_s / 2  # A longer horizon keeps the feedback loop damped.
        velocity = np.maximum(limit_speed(velocity), (low - stop) / horizon_s)
        return limit_speed(np.minimum(velocity, (high - stop) / horizon_s))

    def is_side_breached(self, pose: PoseEstimate) -> bool:
        """Return whether `pose` is further outside than a controlled drone can be."""
        excess_m = np.maximum(self._low - pose.position[:2], pose.position[:2] - self._high).max()
        return bool(excess_m > self._airframe.drift_m / 2)

    def is_ceiling_breached(self, pose: PoseEstimate) -> bool:
        return bool(pose.position[2] > self.ceiling_m + HEADROOM_M / 2)

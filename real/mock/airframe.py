"""A quadcopter under velocity control, with the estimator that closes its control loop.

Horizontal vectors are complex numbers, north + i east. Heights are up; yaw is clockwise from north.
"""

import cmath
import math
from random import Random
from typing import NamedTuple

GRAVITY = 9.81
YAW_LAG_S, CLIMB_LAG_S, TILT_LAG_S = 0.2, 0.3, 0.1
POSITION_GAIN, VELOCITY_GAIN = 4.0, 4.0
ACCELEROMETER_BIAS = 0.028
"""Without vision, the drone drifts at least 0.8 m in 8 s, as ArduCopter does."""
AIDED_BIAS_FRACTION = 0.5
"""While it has vision, the estimator cancels the rest of the bias."""
VISION_LIFETIME_S, VISION_RESET_AFTER_S = 0.1, 1.0


class VelocityCommand(NamedTuple):
    velocity: complex = 0j
    climb_rate: float = 0.0
    yaw_rate: float = 0.0


class Airframe:
    """It controls its estimate: a false pose causes a fly-away, and no pose causes drift."""

    def __init__(self, rng: Random, position: complex, yaw: float, ground_height_m: float) -> None:
        self.position = position
        self.height_m = self.ground_height_m = ground_height_m
        self.yaw = yaw
        self.velocity = self.acceleration = self.estimated_position = self.estimated_velocity = 0j
        self.climb_rate = self.yaw_rate = self.estimated_yaw = 0.0
        self.velocity_lag_s = rng.uniform(0.5, 0.8)
        self.climb_bias = rng.uniform(-0.03, 0.03)
        self.climb_rate_error = self.height_error_m = 0.0
        """True less estimated values. As with an error from vibration, touchdown clears them."""
        self.vision_age_s = math.inf
        self._accelerometer_bias = cmath.rect(ACCELEROMETER_BIAS, rng.uniform(0, math.tau))
        self._innovation = 0j, 0.0

    @property
    def is_on_ground(self) -> bool:
        return self.height_m <= self.ground_height_m

    @property
    def roll_and_pitch(self) -> tuple[float, float]:
        """In the autopilot's FRD convention."""
        body_acceleration = self.acceleration * cmath.rect(1 / GRAVITY, -self.yaw)
        return math.atan(body_acceleration.imag), -math.atan(body_acceleration.real)

    def fuse_vision(self, position: complex, yaw: float) -> None:
        if self.vision_age_s > VISION_RESET_AFTER_S and self.is_on_ground:
            self.estimated_position, self.estimated_velocity, self.estimated_yaw = position, 0j, yaw
        yaw_error = math.remainder(yaw - self.estimated_yaw, math.tau)
        self._innovation = position - self.estimated_position, yaw_error
        self.vision_age_s = 0.0

    def integrate_motion(self, step_s: float, command: VelocityCommand | None) -> None:
        """Advance by `step_s`. With no `command`, the motors are off."""
        if command is None:
            self.climb_rate -= GRAVITY * step_s
        else:
            target_rate = command.climb_rate + self.climb_bias + self.climb_rate_error
            self.climb_rate += (target_rate - self.climb_rate) * step_s / CLIMB_LAG_S
        self.height_m = max(self.height_m + self.climb_rate * step_s, self.ground_height_m)
        self.height_error_m += self.climb_rate_error * step_s
        if self.is_on_ground:
            self.climb_rate = self.yaw_rate = self.climb_rate_error = self.height_error_m = 0.0
            self.velocity = self.acceleration = self.estimated_velocity = 0j
        elif command is not None:
            target = (command.velocity - self.estimated_velocity) / self.velocity_lag_s
            self.acceleration += (target - self.acceleration) * step_s / TILT_LAG_S
            self.yaw_rate += (command.yaw_rate - self.yaw_rate) * step_s / YAW_LAG_S
            self.velocity += self.acceleration * cmath.rect(step_s, self.yaw - self.estimated_yaw)
            bias_fraction = AIDED_BIAS_FRACTION if self.vision_age_s < VISION_LIFETIME_S else 1
            measured_acceleration = self.acceleration + bias_fraction * self._accelerometer_bias
            self.estimated_velocity += measured_acceleration * step_s
        self.position += self.velocity * step_s
        self.yaw += self.yaw_rate * step_s
        self._update_estimate(step_s)

    def _update_estimate(self, step_s: float) -> None:
        self.estimated_position += self.estimated_velocity * step_s
        self.estimated_yaw += self.yaw_rate * step_s
        if self.vision_age_s < VISION_LIFETIME_S:
            position_error, yaw_error = self._innovation
            self.estimated_position += POSITION_GAIN * position_error * step_s
            self.estimated_velocity += VELOCITY_GAIN * position_error * step_s
            self.estimated_yaw += POSITION_GAIN * yaw_error * step_s
        self.vision_age_s += step_s

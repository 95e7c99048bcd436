"""An online estimate of the time constant with which velocity follows its setpoint."""

from typing import NamedTuple

import numpy as np

from drone_nav.geometry.frames import Array, angle_to_vector
from drone_nav.task.world import MAX_SPEED, PERIOD_S

PRIOR_GAIN = 0.35
PRIOR_WEIGHT = 0.005
MIN_GAIN, MAX_GAIN = 0.2, 0.9


class LagEstimate(NamedTuple):
    """A least-squares fit of the gain: the fraction of a velocity error that one period removes.

    In each period, call `observe_velocity`, read `lag_s`, and then record the command.
    """

    velocity: Array
    """(B, 2): the world velocity when the last command was sent."""
    error: Array
    """(B, 2): that command's setpoint, minus `velocity`."""
    covariance: Array
    """(B,): the sum over periods of `error` . change in velocity."""
    variance: Array
    """(B,): the sum over periods of `error` . `error`."""

    @staticmethod
    def create_prior(batch_size: int) -> LagEstimate:
        weight = np.full(batch_size, PRIOR_WEIGHT)
        velocity, error = np.zeros((2, batch_size, 2))
        return LagEstimate(velocity, error, weight * PRIOR_GAIN, weight)

    def observe_velocity(self, velocity: Array) -> LagEstimate:
        """Add the response to the last command, given the world `velocity` (B, 2) in m/s."""
        return self._replace(
            covariance=self.covariance + np.vecdot(self.error, velocity - self.velocity),
            variance=self.variance + np.vecdot(self.error, self.error),
        )

    def record_setpoint(self, velocity: Array, setpoint: Array) -> LagEstimate:
        """Record that the world `setpoint` (B, 2) was commanded at the world `velocity`."""
        return self._replace(velocity=velocity.copy(), error=setpoint - velocity)

    def record_command(self, velocity: Array, yaw: Array, command: Array) -> LagEstimate:
        """Record a `command` (B, 2) of forward speed and yaw rate, sent at `yaw` (B,)."""
        speed = command[:, :1].clip(0, MAX_SPEED)
        return self.record_setpoint(velocity, speed * angle_to_vector(yaw))

    @property
    def lag_s(self) -> Array:
        """(B,): the time constant in seconds."""
        gain = (self.covariance / self.variance).clip(MIN_GAIN, MAX_GAIN)
        return np.asarray(-PERIOD_S / np.log(1 - gain))

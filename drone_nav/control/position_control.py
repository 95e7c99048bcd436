"""The fixed proportional-derivative controller for exact steps, and the limit at the fences."""

import numpy as np

from drone_nav.geometry.frames import Array, compute_xy_norm
from drone_nav.task.protocols import Observation
from drone_nav.task.world import MAX_SPEED, MAX_VERTICAL_SPEED, MAX_YAW_RATE, PERIOD_S

POSITION_GAIN, VELOCITY_GAIN = 1.1, 0.9
"""Well damped for velocity lags of 0.3 to 1.4 s. A velocity gain under 1 tolerates any delay."""
YAW_GAIN, YAW_RATE_GAIN = 1.5, 0.3
MIN_LANDING_SPEED = 0.15
BRAKING_S = 0.9
"""The time for which the current velocity persists when the drone brakes."""


def compute_velocity(
    observation: Observation, position: Array, height: Array, speed_limit: Array
) -> Array:
    """Return world velocities (B, 3) towards `position` (B, 2) and `height` (B,).

    Both parts are slowed alike to respect `speed_limit` (B,), so the drone flies a straight line.
    """
    error = np.column_stack([position - observation.position, height - observation.height])
    measured = np.column_stack([observation.velocity, observation.vertical_velocity])
    cruise = POSITION_GAIN / (1 + VELOCITY_GAIN) * error
    excess = np.maximum.reduce([
        compute_xy_norm(cruise) / MAX_SPEED,
        np.abs(cruise[:, 2]) / MAX_VERTICAL_SPEED,
        np.linalg.norm(cruise, axis=1) / speed_limit,
        np.ones(len(error)),
    ])  # fmt: skip
    cruise /= excess[:, None]
    velocity = cruise + VELOCITY_GAIN * (cruise - measured)
    velocity /= np.maximum(np.linalg.norm(velocity, axis=1) / speed_limit, 1)[:, None]
    is_landing = (height == 0) & (observation.height > 0)
    velocity[is_landing, 2] = np.minimum(velocity[is_landing, 2], -MIN_LANDING_SPEED)
    return np.asarray(velocity)


def compute_yaw_rate(yaw_error: Array, yaw_rate: Array) -> Array:
    """Return the commanded yaw rates (B,) for unwrapped errors and measured rates."""
    return np.asarray(
        (YAW_GAIN * yaw_error - YAW_RATE_GAIN * yaw_rate).clip(-MAX_YAW_RATE, MAX_YAW_RATE)
    )


def limit_to_bounds(velocity: Array, observation: Observation, low: Array, high: Array) -> Array:
    """Clip world `velocity` (B, 2) so that the drone comes to rest between `low` and `high`."""
    resting = observation.position + BRAKING_S * observation.velocity
    return np.asarray(velocity.clip((low - resting) / PERIOD_S, (high - resting) / PERIOD_S))

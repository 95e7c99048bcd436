"""First-order quadcopter dynamics, solved in closed form.

Velocity lags its setpoint in the world frame, so the drone sideslips in turns. The body tilts
with the horizontal acceleration.
"""

from typing import NamedTuple

import numpy as np

from drone_nav.geometry.frames import Array, angle_to_vector, euler_to_matrix, rotate_xy, wrap_angle

GRAVITY = 9.81
YAW_LAG_S = 0.25
VERTICAL_LAG_S = 0.25
TILT_LAG_S = 0.08


class DynamicsParameters(NamedTuple):
    """The horizontal response of one drone (scalar fields) or of a batch (leading axis B)."""

    lag_s: Array
    """The time constant of the horizontal velocity."""
    delay_s: Array
    """The dead time, during which the velocity still tracks the previous setpoint."""
    drift: Array
    """(..., 2): a constant velocity bias in the world frame, in m/s."""


AIRSIM_DYNAMICS = DynamicsParameters(np.array(1.33), np.array(0.1), np.zeros(2))
"""AirSim's SimpleFlight quadcopter, fitted to its step response."""


def sample_dynamics(rng: np.random.Generator) -> DynamicsParameters:
    lag_s, delay_s, speed, direction = rng.uniform((0.3, 0, 0, 0), (1.4, 0.1, 0.03, 2 * np.pi))
    return DynamicsParameters(lag_s, delay_s, speed * angle_to_vector(direction))


class MotionState(NamedTuple):
    """The state of B drones in the world frame. Fields have shape (B,) unless stated."""

    position: Array
    """(B, 2)"""
    height: Array
    yaw: Array
    velocity: Array
    """(B, 2), excluding the drift."""
    vertical_velocity: Array
    yaw_rate: Array
    setpoint: Array
    """(B, 2): the latest horizontal velocity setpoint."""
    tilt_acceleration: Array
    """(B, 2): the horizontal acceleration that the body's tilt corresponds to."""

    @staticmethod
    def at_rest(position: Array, yaw: Array) -> MotionState:
        """Create level, motionless drones from `position` (B, 3) and `yaw` (B,)."""
        velocity, setpoint, tilt = np.zeros((3, len(yaw), 2))
        vertical_velocity, yaw_rate = np.zeros((2, len(yaw)))
        xy, height = position[:, :2], position[:, 2]
        return MotionState(
            xy, height, wrap_angle(yaw), velocity, vertical_velocity, yaw_rate, setpoint, tilt
        )

    @property
    def world_from_body(self) -> Array:
        forward, left = rotate_xy(self.tilt_acceleration, -self.yaw).T
        return euler_to_matrix(-np.arctan(left / GRAVITY), np.arctan(forward / GRAVITY), self.yaw)


def integrate_lag(
    value: Array, target: Array, lag_s: Array | float, duration_s: Array | float
) -> tuple[Array, Array]:
    """Solve a first-order lag. Return `value` after `duration_s`, and its integral until then."""
    change = (target - value) * -np.expm1(-duration_s / lag_s)
    return value + change, target * duration_s - change * lag_s


def step_world_velocity(
    state: MotionState,
    dynamics: DynamicsParameters,
    setpoint: Array,
    yaw_rate_setpoint: Array,
    duration_s: float,
) -> MotionState:
    """Track world velocities `setpoint` (B, 3) and yaw rates (B,) in free flight.

    `duration_s` must be at least `dynamics.delay_s`."""
    lag_s, delay_s = dynamics.lag_s[..., None], dynamics.delay_s[..., None]
    position, velocity, tilt = state.position, state.velocity, state.tilt_acceleration
    for target, interval_s in ((state.setpoint, delay_s), (setpoint[:, :2], duration_s - delay_s)):
        velocity, displacement = integrate_lag(velocity, target, lag_s, interval_s)
        position = position + displacement + dynamics.drift * interval_s
        tilt, _ = integrate_lag(tilt, (target - velocity) / lag_s, TILT_LAG_S, interval_s)
    yaw_rate, yaw_change = integrate_lag(state.yaw_rate, yaw_rate_setpoint, YAW_LAG_S, duration_s)
    vertical_velocity, height_change = integrate_lag(
        state.vertical_velocity, setpoint[:, 2], VERTICAL_LAG_S, duration_s
    )
    return MotionState(
        position,
        state.height + height_change,
        wrap_angle(state.yaw + yaw_change),
        velocity,
        vertical_velocity,
        yaw_rate,
        setpoint[:, :2],
        tilt,
    )


def apply_height_limits(
    previous: MotionState, state: MotionState, ceiling_m: Array | float
) -> MotionState:
    """Constrain the free-flight step from `previous` to `state` to heights in [0, `ceiling_m`].

    A drone that reaches the floor comes to rest at the point of contact, so one that has landed
    neither slides nor turns until it climbs. The ceiling stops only vertical motion."""
    is_at_ceiling, is_landed = state.height > ceiling_m, state.height <= 0
    state = state._replace(
        height=np.minimum(state.height, ceiling_m),
        vertical_velocity=np.where(is_at_ceiling, 0, state.vertical_velocity),
    )
    if not is_landed.any():
        return state
    airborne_fraction = previous.height / np.maximum(previous.height - state.height, 1e-9)
    contact = previous.position + airborne_fraction[:, None] * (state.position - previous.position)
    landed = MotionState.at_rest(
        np.pad(contact, ((0, 0), (0, 1))),
        previous.yaw + airborne_fraction * wrap_angle(state.yaw - previous.yaw),
    )
    return MotionState(
        *(np.where(is_landed, a.T, b.T).T for a, b in zip(landed, state, strict=True))
    )

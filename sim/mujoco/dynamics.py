"""The MuJoCo simulator's dynamics, which share no equations with the built-in simulator's.

The body tilts before it accelerates, so horizontal velocity is second order and may overshoot.
Commands have a delay and a gain error, and gusts act on all three axes.
"""

from typing import NamedTuple

import numpy as np

from drone_nav.geometry.frames import Array, euler_to_matrix, rotate_xy, wrap_angle
from drone_nav.sim.builtin.dynamics import GRAVITY

TICK_S = 0.05
GUST_STD, GUST_LAG_S = 0.015, 1.5
VERTICAL_LAG_S, HEIGHT_HOLD_LAG_S = 0.3, 1.0


class ResponseParameters(NamedTuple):
    """The command response of B drones. Every field is (B, 1)."""

    speed_lag_s: Array
    tilt_lag_s: Array
    yaw_lag_s: Array
    delay_s: Array
    speed_gain: Array
    yaw_gain: Array


MIN_RESPONSE = (0.4, 0.1, 0.15, 0.05, 0.92, 0.975)
MAX_RESPONSE = (1.1, 0.2, 0.35, 0.15, 1.08, 1.025)


class FlightState(NamedTuple):
    """The state of B drones in the world frame. Fields have shape (B,) unless stated."""

    position: Array
    """(B, 2)"""
    reference_height: Array
    """The integral of the vertical velocity, which the height controller tracks."""
    height_error: Array
    """The height above `reference_height`, caused by gusts."""
    yaw: Array
    velocity: Array
    """(B, 2), excluding the gust."""
    vertical_velocity: Array
    yaw_rate: Array
    tilt_acceleration: Array
    """(B, 2): the horizontal acceleration that the body's tilt produces."""
    gust: Array
    """(B, 3), in m/s."""
    setpoint: Array
    """(B, 4): the latest world velocity and yaw rate setpoints."""

    @staticmethod
    def at_rest(position: Array, yaw: Array) -> FlightState:
        """Create level, motionless drones from `position` (B, 3) and `yaw` (B,)."""
        height_error, vertical_velocity, yaw_rate = np.zeros((3, len(yaw)))
        velocity, tilt = np.zeros((2, len(yaw), 2))
        return FlightState(
            position[:, :2],
            position[:, 2],
            height_error,
            wrap_angle(yaw),
            velocity,
            vertical_velocity,
            yaw_rate,
            tilt,
            gust=np.zeros((len(yaw), 3)),
            setpoint=np.zeros((len(yaw), 4)),
        )

    @property
    def height(self) -> Array:
        return np.asarray(self.reference_height + self.height_error)

    @property
    def attitude(self) -> Array:
        """(B, 3): roll, pitch and yaw."""
        forward, left = np.arctan(rotate_xy(self.tilt_acceleration, -self.yaw).T / GRAVITY)
        return np.column_stack([-left, forward, self.yaw])

    @property
    def world_from_body(self) -> Array:
        return euler_to_matrix(*self.attitude.T)


def _step_free_flight(
    state: FlightState, response: ResponseParameters, target: Array, gust_noise: Array
) -> FlightState:
    """Integrate one tick towards `target` (B, 4): world velocity and yaw rate."""
    tilt_rate = -np.expm1(-TICK_S / response.tilt_lag_s)
    yaw_response_rate = -np.expm1(-TICK_S / response.yaw_lag_s[:, 0])
    vertical_rate = -np.expm1(-TICK_S / VERTICAL_LAG_S)
    gust_correlation = np.exp(-TICK_S / GUST_LAG_S)

    acceleration = (target[:, :2] - state.velocity) / response.speed_lag_s
    tilt = state.tilt_acceleration + tilt_rate * (acceleration - state.tilt_acceleration)
    velocity = state.velocity + TICK_S * tilt
    vertical = state.vertical_velocity + vertical_rate * (target[:, 2] - state.vertical_velocity)
    yaw_rate = state.yaw_rate + yaw_response_rate * (target[:, 3] - state.yaw_rate)
    gust = gust_correlation * state.gust + GUST_STD * np.sqrt(1 - gust_correlation**2) * gust_noise
    return FlightState(
        state.position + TICK_S * (velocity + gust[:, :2]),
        state.reference_height + TICK_S * vertical,
        state.height_error + TICK_S * (gust[:, 2] - state.height_error / HEIGHT_HOLD_LAG_S),
        wrap_angle(state.yaw + TICK_S * yaw_rate),
        velocity,
        vertical,
        yaw_rate,
        tilt,
        gust,
        state.setpoint,
    )


def _apply_height_limits(
    previous: FlightState, state: FlightState, ceiling_m: Array
) -> FlightState:
    """Stop a drone at `ceiling_m` (B,), and hold one on the floor at rest until it climbs."""
    overshoot_m = np.maximum(state.height - ceiling_m, 0)
    state = state._replace(
        reference_height=state.reference_height - overshoot_m,
        vertical_velocity=np.where(overshoot_m > 0, 0, state.vertical_velocity),
    )
    is_landed = (state.height <= 0) | ((previous.height <= 0) & (state.vertical_velocity <= 0))
    if not is_landed.any():
        return state
    landed = FlightState.at_rest(np.pad(previous.position, ((0, 0), (0, 1))), previous.yaw)
    landed = landed._replace(setpoint=state.setpoint)
    return FlightState(
        *(np.where(is_landed, a.T, b.T).T for a, b in zip(landed, state, strict=True))
    )


def simulate_ticks(
    state: FlightState,
    response: ResponseParameters,
    velocity_body: Array,
    yaw_rate: Array,
    ceiling_m: Array,
    gust_noise: Array,
) -> list[FlightState]:
    """Command `velocity_body` (B, 3) and `yaw_rate` (B,), and return the state after each tick.

    `gust_noise` (ticks, B, 3) is standard normal."""
    velocity_body = velocity_body * response.speed_gain
    horizontal = rotate_xy(velocity_body[:, :2], state.yaw)
    previous_setpoint = state.setpoint
    setpoint = np.column_stack(
        [horizontal, velocity_body[:, 2], yaw_rate * response.yaw_gain[:, 0]]
    )
    state, states = state._replace(setpoint=setpoint), []
    for tick, noise in enumerate(gust_noise):
        blend = np.clip(tick + 1 - response.delay_s / TICK_S, 0, 1)
        target = previous_setpoint + blend * (setpoint - previous_setpoint)
        unconstrained = _step_free_flight(state, response, target, noise)
        states.append(state := _apply_height_limits(state, unconstrained, ceiling_m))
    return states

import numpy as np
import pytest

from drone_nav.geometry.frames import angle_to_vector, compute_xy_norm, vector_to_angle, wrap_angle
from drone_nav.sim.builtin.dynamics import (
    AIRSIM_DYNAMICS,
    MotionState,
    sample_dynamics,
    step_world_velocity,
)


def simulate(step_count, speed, yaw_rate=0.0, state=None):
    """Return the states of `AIRSIM_DYNAMICS` under a forward `speed` that is resent at 10 Hz."""
    states = [state or MotionState.at_rest(np.array([[0.0, 0.0, 1.0]]), np.zeros(1))]
    for _ in range(step_count):
        setpoint = np.pad(speed * angle_to_vector(states[-1].yaw), ((0, 0), (0, 1)))
        yaw_rates = np.array([yaw_rate])
        states.append(step_world_velocity(states[-1], AIRSIM_DYNAMICS, setpoint, yaw_rates, 0.1))
    return states


def test_airsim_dynamics_match_simpleflight_step_response():
    states = simulate(120, speed=1)
    speeds, times = [state.velocity[0, 0] for state in states], np.arange(121) / 10
    assert np.interp([0.632, 0.9], speeds, times) == pytest.approx([1.42, 3.16], abs=0.03)
    max_pitch = max(-np.arcsin(state.world_from_body[0, 2, 0]) for state in states)
    assert np.degrees(max_pitch) == pytest.approx(3.7, abs=0.3)
    coasting_m = simulate(70, speed=0, state=states[-1])[-1].position - states[-1].position
    assert coasting_m[0, 0] == pytest.approx(1.37, abs=0.07)


def test_drone_sideslips_and_banks_in_turn():
    state = simulate(120, speed=1, yaw_rate=np.radians(30))[-1]
    sideslip = wrap_angle(state.yaw - vector_to_angle(state.velocity))
    assert compute_xy_norm(state.velocity) == pytest.approx(0.82, abs=0.01)
    assert np.degrees(sideslip) == pytest.approx(39, abs=1.5)
    assert state.world_from_body[0, 2, 1] < -0.02  # The left side is low in a left turn.


def test_sampled_dynamics_span_documented_ranges():
    samples = (sample_dynamics(np.random.default_rng(seed)) for seed in range(300))
    lag_s, delay_s, drift = map(np.array, zip(*samples, strict=True))
    assert 0.3 <= lag_s.min() < 0.35 and 1.35 < lag_s.max() <= 1.4
    assert 0.09 < delay_s.max() <= 0.1 and 0.025 < compute_xy_norm(drift).max() <= 0.03

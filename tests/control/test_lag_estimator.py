import numpy as np
import pytest

from drone_nav.control.lag_estimator import LagEstimate
from drone_nav.task.world import PERIOD_S


def test_estimate_converges_to_each_rows_time_constant_for_setpoints_in_any_direction():
    rng, lag_s = np.random.default_rng(0), np.array([0.3, 0.7, 1.4])
    estimate, velocity = LagEstimate.create_prior(3), np.zeros((3, 2))
    for setpoint in rng.uniform(-0.5, 0.5, (20, 3, 2)):
        estimate = estimate.record_setpoint(velocity, setpoint)
        velocity += (setpoint - velocity) * (1 - np.exp(-PERIOD_S / lag_s))[:, None]
        estimate = estimate.observe_velocity(velocity)
    assert estimate.lag_s == pytest.approx(lag_s, rel=0.01)


def test_forward_command_is_recorded_as_a_clipped_world_setpoint():
    yaw, command = np.array([np.pi / 2, 0]), np.array([[5, 1], [-1, 0]])
    estimate = LagEstimate.create_prior(2).record_command(np.zeros((2, 2)), yaw, command)
    assert estimate.error == pytest.approx(np.array([[0, 0.7], [0, 0]]))

import numpy as np
import pytest

from drone_nav.control.position_control import compute_velocity
from drone_nav.geometry.frames import angle_to_vector, to_frame
from drone_nav.sim.builtin.vehicle import Simulator
from drone_nav.task.world import PERIOD_S, World


@pytest.mark.parametrize("speed_limit", [0.2, 0.7])
def test_converges_without_overshoot_for_every_sampled_lag(scene, speed_limit):
    slots, simulator = np.arange(32), Simulator(World(), blind=True)
    observation = simulator.reset(slots, [scene(start=(1, 1, 30))] * 32, range(32))
    goal, track = np.array([3.0, 2.0, 1.5]), []
    for _ in range(40):
        velocity = compute_velocity(
            observation, goal[:2], np.full(32, goal[2]), np.full(32, speed_limit)
        )
        forward, left = to_frame(velocity[:, :2], angle_to_vector(observation.yaw)).T
        command = np.column_stack([forward, 0 * left, left, velocity[:, 2]])
        observation = simulator.step(slots, command)
        track.append(np.column_stack([observation.position, observation.height]))
    assert np.abs(track[-1] - goal).max() < 0.04 and (np.array(track) < goal + 0.12).all()
    assert np.linalg.norm(np.diff(track, axis=0), axis=2).max() / PERIOD_S < speed_limit + 0.04

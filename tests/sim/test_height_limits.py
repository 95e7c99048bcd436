"""The floor and ceiling of the batched simulators, under random commands."""

import numpy as np
import pytest

from drone_nav.sim.builtin.vehicle import Simulator
from drone_nav.sim.mujoco.vehicle import MujocoSimulator
from drone_nav.task.world import World


@pytest.mark.parametrize("simulator_class", [Simulator, MujocoSimulator])
def test_height_stays_within_limits_and_landed_drones_do_not_move(scene, simulator_class):
    rng, slots = np.random.default_rng(0), np.arange(32)
    simulator = simulator_class(World(), len(slots), blind=True)
    simulator.reset(slots, [scene(height_m=1.2)] * len(slots), range(len(slots)))
    landed_count = ceiling_count = 0
    for command in rng.uniform(-1, 1, (12, len(slots), 4)):
        for repeat in range(4):
            previous_position, previous_yaw, previous_height = simulator.get_true_poses(slots)
            observation = simulator.step(slots, command)
            position, yaw, height = simulator.get_true_poses(slots)
            assert height.min() >= 0 and height.max() <= 1.05 + 1e-9
            assert observation.camera_position[:, 2].min() > 0.05
            stays_landed = (previous_height == 0) & (command[:, 3] <= 0) & (repeat > 0)
            assert not observation.height[stays_landed].any()
            assert position[stays_landed] == pytest.approx(previous_position[stays_landed])
            assert yaw[stays_landed] == pytest.approx(previous_yaw[stays_landed])
            landed_count += stays_landed.sum()
            ceiling_count += (height > 1.049).sum()
    assert landed_count > 100 and ceiling_count > 100

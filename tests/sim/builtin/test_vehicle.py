import numpy as np
import pytest

from drone_nav.sim.builtin.vehicle import Simulator
from drone_nav.task.world import World
from tests.sim.helpers import ONE_SLOT, hold_command


def test_flight_depends_on_seed_and_not_on_slot(scene):
    def get_frame_and_position(slots, seeds):
        simulator, slots = Simulator(World()), np.array(slots)
        simulator.reset(slots, [scene(("Apple", 2.0, 2.5))] * len(slots), seeds)
        observation = simulator.step(slots, np.full((len(slots), 4), 0.3))
        return observation.image[0].tobytes(), observation.position[0].tolist()

    expected = get_frame_and_position([0], [1])
    assert get_frame_and_position([7, 2], [1, 2]) == expected != get_frame_and_position([0], [2])


def test_commands_are_clipped_and_nan_is_rejected(scene):
    simulator, slots = Simulator(World()), np.arange(2)
    simulator.reset(slots, [scene()] * 2, [0, 0])
    observation = simulator.step(slots, np.array([[9, -9], [0.7, -1]]))
    np.testing.assert_equal(*(observation.select_rows([row]) for row in slots))
    with pytest.raises(ValueError, match="not finite"):
        simulator.step(slots, np.full((2, 2), np.nan))


@pytest.mark.parametrize("randomized_fraction", [0, 1])
def test_two_column_command_equals_four_columns_with_zeros(scene, randomized_fraction):
    def run_flight(command):
        simulator = Simulator(World(), randomized_fraction=randomized_fraction)
        simulator.reset(ONE_SLOT, [scene()], [4])
        return [simulator.step(ONE_SLOT, np.array([command])) for _ in range(3)]

    observations = run_flight([0.5, 0.4])
    np.testing.assert_equal(observations, run_flight([0.5, 0.4, 0, 0]))
    assert observations[-1].height[0] == 0.7


def test_default_height_above_ceiling_is_kept(scene):
    simulator = Simulator(World(height_m=5))
    simulator.reset(ONE_SLOT, [scene()], [0])
    assert hold_command(simulator, 3, forward=0.5)[-1].height[0] == 5

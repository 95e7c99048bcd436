import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import drone_nav
from drone_nav.task.episode import Episode
from drone_nav.task.flight import read_flights
from drone_nav.task.protocols import Action
from drone_nav.task.world import MAX_SPEED, MAX_VERTICAL_SPEED, MAX_YAW_RATE, clip_command


class ConstantCommand:
    def __init__(self, *command):
        self.command = command

    def reset(self, tasks):
        pass

    def act(self, slots, observation):
        return Action(np.tile(self.command, (len(slots), 1)), np.zeros(len(slots), bool))


def create_episode(path, **fields):
    start = {"x": path[0][0], "y": path[0][1], "yaw_deg": 0}
    return Episode(
        id="a", instruction="go", arena={"landmarks": []}, start=start, path=path, **fields
    )


@given(st.lists(st.floats(-9, 9), min_size=4, max_size=4))
def test_clipping_respects_limits_and_keeps_direction(command):
    forward, yaw_rate, left, up = clip_command(np.array(command))
    assert np.hypot(forward, left) <= MAX_SPEED + 1e-9
    assert abs(yaw_rate) <= MAX_YAW_RATE and abs(up) <= MAX_VERTICAL_SPEED
    assert forward * command[2] == pytest.approx(left * command[0], abs=1e-9)


def test_two_column_command_never_flies_backwards():
    assert clip_command(np.array([[-1.0, 0.5]])).tolist() == [[0, 0.5, 0, 0]]


def test_long_path_without_max_steps_is_completed_by_oracle():
    corners = [[0.6, 0.6], [4.1, 0.6], [4.1, 4.1], [0.6, 4.1], [0.6, 1.6], [3.1, 1.6]]
    result = drone_nav.evaluate([create_episode(corners)], policy="oracle")
    assert len(result.flights[0].positions) > 61 and result.scores[0].success


def test_step_limit_gives_reason_and_heights_are_stored(tmp_path):
    episode = create_episode([[1, 1], [2, 1]], max_steps=4)
    drone_nav.evaluate([episode], policy=ConstantCommand(0, 0, 0.2, 0.3), out=tmp_path)
    (flight,) = read_flights(tmp_path / "flights.jsonl")
    assert flight.reason == "out of steps: it had not finished after 4 steps"
    assert flight.heights[0] == 0.7 and flight.heights[-1] == pytest.approx(1.2, abs=0.1)
    assert len(flight.positions) == 5 and flight.positions[-1, 1] > 1.1


def test_wrong_command_shape_is_input_error():
    with pytest.raises(drone_nav.InputError, match=r"command of shape \(1, 3\)"):
        drone_nav.evaluate([create_episode([[1, 1]])], policy=ConstantCommand(0, 0, 0))

import tracemalloc

import pytest

from drone_nav.evaluation.waypoints import meets_waypoints
from drone_nav.planning.step_geometry import LANDED_BELOW_M
from drone_nav.policies.baselines import ConstantPolicy
from drone_nav.policies.oracle import OraclePolicy
from drone_nav.sim.builtin.vehicle import Simulator
from drone_nav.task.episode import Episode
from drone_nav.task.rollout import run_rollouts
from drone_nav.task.world import World


def create_episode(scene, path, **fields):
    fields |= {"arena": scene.arena, "start": scene.start}
    return Episode(id="a", instruction="go", path=path, **fields)


def fly(episode, policy=None, seed=0):
    return next(
        run_rollouts(policy or OraclePolicy([episode]), Simulator(World()), [episode], seed)
    )


@pytest.mark.parametrize("size_m", [[3, 12], [12, 3]])
def test_oracle_follows_a_path_to_the_far_corner_of_a_rectangle(scene, size_m):
    goal = (size_m[0] - 0.4, size_m[1] - 0.4)
    path = [(0.5, 0.5), (goal[0], 0.5), goal]
    flight = fly(create_episode(scene(start=(0.5, 0.5, 0), size_m=size_m), path))
    assert flight.stopped and flight.positions[-1] == pytest.approx(goal, abs=0.32)
    assert (flight.positions > 0).all() and (flight.positions < size_m).all()
    assert flight.heights == pytest.approx(0.7, abs=0.05)


@pytest.mark.parametrize("seed", range(4))
def test_oracle_meets_heights_headings_waits_and_speed_limits(scene, seed):
    path = [(1, 1), (1, 2), (2.5, 2), (3.5, 3.5), (1, 3.5)]
    waypoints = [
        {"index": 0, "height_m": 1.8, "yaw_deg": 0},
        {"index": 1, "height_m": 1.8, "yaw_deg": 0, "speed_m_s": 0.2},
        {"index": 1, "height_m": 1.8, "yaw_deg": -135, "wait_s": 3},
        {"index": 3, "height_m": 1, "speed_m_s": 0.3},
        {"index": 3, "height_m": 0},
        {"index": 4, "height_m": 0.7},
        {"index": 4, "height_m": 0},
    ]
    episode = create_episode(scene(start=(1, 1, 0)), path, waypoints=waypoints)
    flight = fly(episode, seed=seed)
    assert flight.stopped and meets_waypoints(episode, flight)
    assert flight.heights[-1] < LANDED_BELOW_M


def test_oracle_stops_at_once_on_a_path_of_one_point(scene):
    flight = fly(create_episode(scene(start=(1, 1, 0)), [(1, 1)]))
    assert flight.stopped and len(flight.positions) == 1


def test_oracle_memory_does_not_grow_with_the_length_of_the_path(scene):
    path = [(1 + 998 * (index % 2), 1) for index in range(10_000)]
    episode = create_episode(scene(start=(1, 1, 0), size_m=1000), path, max_steps=10)
    fly(create_episode(scene(), [(1, 1)]))  # compiles the renderer
    tracemalloc.start()
    flight = fly(episode)
    peak_bytes = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert flight.positions[-1, 0] > 2 and peak_bytes < 20e6


def test_constant_policy_flies_sideways_and_upwards_and_then_stops(scene):
    episode = create_episode(scene(start=(1, 1, 0)), [(1, 1)])
    flight = fly(episode, ConstantPolicy(0, 0, 6, left_speed=0.4, up_speed=0.2))
    assert flight.stopped and len(flight.positions) == 7
    assert flight.positions[-1, 0] == pytest.approx(1, abs=0.1) and flight.positions[-1, 1] > 1.5
    assert flight.heights[-1] > 1.1

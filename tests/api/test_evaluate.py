"""`evaluate` with the shipped model and the baselines."""

import json
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest

import drone_nav
from drone_nav.policies.baselines import create_average_policy
from drone_nav.policies.oracle import OraclePolicy
from drone_nav.task.protocols import Action


def get_success_rate(evaluation):
    return evaluation.tags["all"].metrics["success"].mean


@pytest.fixture(scope="module")
def route_episodes(episodes):
    """Episodes whose last leg is relative to a landmark."""
    return [episode for episode in episodes if episode.stages and episode.stages[-1].mentions]


@pytest.mark.shipped_model
def test_shipped_model_follows_instructions(episodes, shipped):
    metrics = drone_nav.evaluate(episodes[:60], model=shipped).tags["all"].metrics
    assert metrics["success"].mean >= 0.9 and metrics["followed"].mean >= 0.85


@pytest.mark.shipped_model
def test_shipped_model_fails_with_another_episodes_instruction(route_episodes, shipped):
    swapped = [
        episode.model_copy(update={"instruction": other.instruction, "max_steps": 60})
        for episode, other in pairwise(route_episodes[:21])
    ]
    assert get_success_rate(drone_nav.evaluate(swapped, model=shipped)) < 0.2


@pytest.mark.shipped_model
def test_shipped_model_fails_without_the_camera(route_episodes, shipped):
    limited = [episode.model_copy(update={"max_steps": 60}) for episode in route_episodes[:20]]
    assert get_success_rate(drone_nav.evaluate(limited, model=shipped, blind=True)) < 0.2


@pytest.mark.shipped_model
def test_flights_depend_on_the_seed_and_not_on_the_reference(route_episodes, shipped):
    def fly_positions(episodes, seed):
        flights = drone_nav.evaluate(episodes, model=shipped, seed=seed).flights
        return [(flight.positions.tolist(), flight.stopped) for flight in flights]

    labels = {"path": ((0, 0),), "tags": (), "stages": (), "reference_plan": None, "waypoints": ()}
    expected = fly_positions(route_episodes[:6], 0)
    assert fly_positions([e.model_copy(update=labels) for e in route_episodes[:6]], 0) == expected
    assert not np.allclose(
        fly_positions(route_episodes[:1], 1)[0][0][:9], expected[0][0][:9], atol=1e-3
    )


@pytest.mark.parametrize("vehicle", ["builtin", "builtin:airsim"])
def test_oracle_follows_every_kind_of_route(episodes, vehicle):
    metrics = drone_nav.evaluate(episodes, policy="oracle", vehicle=vehicle).tags["all"].metrics
    assert metrics["followed"].mean >= 0.98 and metrics["left_arena"].mean == 0


def test_average_baseline_equals_the_oracles_mean_command():
    episodes, commands = drone_nav.generate("train", 500, commands=0), []

    class LoggingPolicy(OraclePolicy):
        def act(self, slots, observation):
            action = super().act(slots, observation)
            commands.extend(action.command[~action.stop])
            return action

    drone_nav.evaluate(episodes, policy=LoggingPolicy(episodes), blind=True)
    assert create_average_policy().command == pytest.approx(np.mean(commands, axis=0), abs=0.02)
    assert create_average_policy().step_count == pytest.approx(len(commands) / len(episodes), abs=1)


def test_flight_ends_at_its_own_step_limit_or_at_a_stop(episodes):
    class HoverPolicy:
        def reset(self, tasks):
            self.step_count = 0

        def act(self, slots, observation):
            self.step_count += 1
            return Action(np.zeros((len(slots), 2)), np.full(len(slots), self.step_count > 5))

    limited = [
        episode.model_copy(update={"max_steps": limit})
        for episode, limit in zip(episodes, (4, 5, 60), strict=False)
    ]
    flights = drone_nav.evaluate(limited, policy=HoverPolicy()).flights
    assert [len(flight.positions) for flight in flights] == [5, 6, 6]
    assert [flight.stopped for flight in flights] == [False, True, True]


def test_generated_files_are_evaluated_and_never_overwritten(cli):
    generate = "generate", "--out", "data", "--train", 3, "--dev", 4, "--test", 5
    evaluate = "evaluate", "data/test.jsonl", "--out", "out", "--policy", "stop"
    assert cli(*generate)[0] == cli(*evaluate)[0] == 0
    assert drone_nav.read_episodes("data/test.jsonl") == drone_nav.generate("test", 5)
    summary = json.loads(Path("out/summary.json").read_text())["tags"]["all"]
    assert summary["episodes"] == len(Path("out/flights.jsonl").read_text().splitlines()) == 5
    assert summary["followed"]["mean"] == 0 < summary["followed"]["high"]
    assert cli(*generate)[0] == cli(*evaluate)[0] == 2

"""Flights survive each fault that the mock server injects."""

import numpy as np
import pytest

import drone_nav
from drone_nav.sim.airsim.mock.faults import FAULT_PERIODS
from drone_nav.task import pooled_rollout
from drone_nav.task.flight import read_flights
from drone_nav.task.rollout import run_rollouts
from tests.sim.airsim.helpers import ScriptedPolicy, create_episode

COMMANDS = [(0.5, 0.1)] * 8
HANDLED_IN_FLIGHT = [
    "empty-image",
    "four-channels",
    "lagging-pose",
    "stale-image",
    "stale-pose",
    "slow-clock",
]
NEVER_TRIGGERED = ["deadlock", "fragile"]
HANDLED_BY_RETRY = ["frozen-physics", "lost-control", "hung-state", "freeze", "disconnect"]


@pytest.fixture
def assert_matches_fault_free_flight(serve, open_vehicle):
    expected = ScriptedPolicy(COMMANDS)
    list(run_rollouts(expected, open_vehicle(serve()), [create_episode()], 0))

    def assert_matches(policy):
        for actual, reference in zip(policy.observations, expected.observations, strict=True):
            assert actual.position == pytest.approx(reference.position, abs=0.1)
            assert np.abs(actual.image.astype(int) - reference.image).mean() < 3

    return assert_matches


@pytest.mark.parametrize("fault", HANDLED_IN_FLIGHT + NEVER_TRIGGERED)
def test_fault_does_not_change_flight(serve, open_vehicle, assert_matches_fault_free_flight, fault):
    server, policy = serve(faults=[fault]), ScriptedPolicy(COMMANDS)
    (flight,) = run_rollouts(policy, open_vehicle(server), [create_episode()], 0)
    assert flight.stopped
    assert_matches_fault_free_flight(policy)
    assert (server.simulation.faults.trigger_counts[fault] == 0) == (fault in NEVER_TRIGGERED)


@pytest.mark.parametrize("fault", [*HANDLED_BY_RETRY, "never-pauses"])
def test_flight_is_repeated_after_fault(
    serve, write_vehicle_file, assert_matches_fault_free_flight, monkeypatch, caplog, fault
):
    faults = (server := serve()).simulation.faults

    def trigger_once(name):
        is_triggered = should_trigger(name)
        if is_triggered:
            faults.active.clear()
        return is_triggered

    should_trigger, faults.should_trigger = faults.should_trigger, trigger_once
    monkeypatch.setitem(FAULT_PERIODS, fault, 2)
    policy = ScriptedPolicy(COMMANDS, lambda _: faults.trigger_counts or faults.active.add(fault))
    vehicle = write_vehicle_file(server, "timeout_s: 2")
    (flight,) = drone_nav.evaluate([create_episode()], policy=policy, vehicle=vehicle).flights
    assert flight.stopped and not flight.fault and faults.trigger_counts[fault] == 1
    assert_matches_fault_free_flight(policy)
    if fault in HANDLED_BY_RETRY:  # "never-pauses" needs a retry only on a slow machine.
        assert "trying again" in caplog.text


def test_hung_reset_on_close_still_removes_actors(serve, open_vehicle):
    vehicle = open_vehicle(server := serve(faults=["hung-reset"]), "timeout_s: 2")
    vehicle.close()
    simulation = server.simulation
    assert simulation.faults.trigger_counts["hung-reset"] == 1 and not simulation.scene.actors


def test_finished_flights_are_kept_when_every_instance_stays_down(serve, tmp_path, monkeypatch):
    server, episodes = serve(), [create_episode(name) for name in "abcd"]
    monkeypatch.setattr(pooled_rollout, "RECONNECT_TIMEOUT_S", 0)

    def stop_server_at_third_episode(task):
        if task.id == "c":
            server.stopping = True
            server.thread.join()

    policy = ScriptedPolicy([(0, 0)], stop_server_at_third_episode)
    with pytest.raises(drone_nav.DroneNavError, match="no AirSim answers"):
        drone_nav.evaluate(episodes, policy=policy, vehicle=server.url, out=tmp_path)
    assert [flight.id for flight in read_flights(tmp_path / "flights.partial.jsonl")] == ["a", "b"]

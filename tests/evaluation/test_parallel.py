from threading import Event

import numpy as np
import pytest
import torch

import drone_nav
from drone_nav.api.evaluation_setup import prepare_evaluation
from drone_nav.api.vehicles import resolve_simulators
from drone_nav.evaluation import parallel
from drone_nav.task.protocols import Action
from drone_nav.team import Team


class HoverPolicy:
    """Stops slot 0 at once. It then waits for `proceed`, and never stops the other slots."""

    def __init__(self):
        self.proceed, self.decision_count = Event(), 0

    def reset(self, tasks):
        pass

    def act(self, slots, observation):
        if self.decision_count:
            assert self.proceed.wait(60)
        self.decision_count += 1
        return Action(np.zeros((len(slots), 2)), slots == 0)


def test_flight_is_yielded_before_its_batch_ends_and_closing_cancels_the_batch(
    episodes, shipped, monkeypatch
):
    policy = HoverPolicy()
    monkeypatch.setattr(type(shipped), "create_policy", lambda _, *arguments: policy)
    monkeypatch.setattr(parallel, "Event", lambda: policy.proceed)
    setup = prepare_evaluation(episodes[:2], "learned", shipped)
    flights = parallel.simulate_episodes(setup, resolve_simulators("builtin"), 0, blind=True)
    assert next(flights).id == episodes[0].id
    flights.close()
    assert policy.decision_count <= 2


def test_error_in_a_thread_is_raised(episodes, shipped, monkeypatch):
    monkeypatch.setattr(parallel, "run_rollouts", lambda *_, **__: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        drone_nav.evaluate(episodes[:1], model=shipped)


@pytest.mark.slow
def test_processes_fly_the_same_flights_as_threads(episodes, shipped, monkeypatch):
    monkeypatch.setattr(parallel, "BATCH_SIZE", 1)
    expected = drone_nav.evaluate(episodes[:2], model=shipped).scores
    monkeypatch.setattr(torch, "get_num_threads", lambda: 2)
    monkeypatch.setattr(torch, "set_num_threads", lambda _: None)
    monkeypatch.setattr(parallel, "MAX_THREADS", 1)
    monkeypatch.setattr(parallel, "ThreadPoolExecutor", None)
    assert drone_nav.evaluate(episodes[:2], model=shipped, team=Team()).scores == expected

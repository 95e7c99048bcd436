"""Simulates a stored flight again from its stored commands, while a model observes it.

A network's rounding depends on its batch, so a model that flew again could take another path.
Here its decisions never reach the vehicle, and are only compared with the stored ones.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from drone_nav.geometry.frames import Array
from drone_nav.policies.model import FlyableModel
from drone_nav.policies.snapshot import PolicyTrace
from drone_nav.task.episode import Task
from drone_nav.task.flight import Flight
from drone_nav.task.protocols import Action, Observation, Policy, TaskInfo, Vehicle
from drone_nav.task.rollout import run_rollouts
from drone_nav.task.world import World, clip_command
from drone_nav.viz.policy_snapshot import PolicySnapshot

POSITION_TOLERANCE_M = 1e-3
"""Allows for the rounding of the stored commands, positions and heights."""
COMMAND_TOLERANCE = 0.1
"""In m/s and rad/s. A greater difference from the stored command is another decision."""


class Replay(NamedTuple):
    task: Task
    flight: Flight
    """The stored flight, with `observations`."""
    snapshots: list[PolicySnapshot]
    """The model's maps and plan step at each decision. Empty if they cannot be reproduced."""
    world: World
    note: str
    """What differs from the run or is missing, and why. Empty if nothing is."""

    def __repr__(self) -> str:
        return f"<Replay of {self.flight!r}>"


class Resimulation(NamedTuple):
    observations: Observation
    snapshots: list[PolicySnapshot]
    divergent_step: int | None
    """The index of the first decision at which the model differs from the run."""


class _CommandPlayer:
    """A policy that repeats the commands of `flight`, and shows its observations to `observer`."""

    def __init__(self, flight: Flight, commands: Array, observer: Policy | None) -> None:
        self._flight, self._commands, self._observer = flight, commands, observer
        self._step = 0
        self.divergent_step: int | None = None

    def reset(self, tasks: Sequence[TaskInfo]) -> None:
        tasks = [task._replace(plan=self._flight.plan) for task in tasks]
        if self._observer and any(self._observer.reset(tasks) or ()):
            self._observer = None

    def act(self, slots: Array, observation: Observation) -> Action:
        step, self._step = self._step, self._step + 1
        is_last = step == len(self._commands)
        command = np.zeros((1, 4)) if is_last else self._commands[step, None]
        if self._observer:
            action = self._observer.act(slots, observation)
            error = 0 if is_last else abs(clip_command(action.command) - command).max()
            has_same_stop = action.stop[0] == (is_last and self._flight.stopped)
            if self.divergent_step is None and (error > COMMAND_TOLERANCE or not has_same_stop):
                self.divergent_step = step
        return Action(command, np.array([is_last]))


def _has_same_positions(first: Flight, second: Flight) -> bool:
    return all(
        a is not None
        and b is not None
        and a.shape == b.shape
        and abs(a - b).max() <= POSITION_TOLERANCE_M
        for a, b in ((first.positions, second.positions), (first.heights, second.heights))
    )


def resimulate_flights(
    sequence: Sequence[tuple[Task, Flight]], vehicle: Vehicle, seed: int, model: FlyableModel | None
) -> Resimulation | None:
    """Repeat the flights of `sequence` in turn, with one map, and return the last one's views.

    Return None if `vehicle` does not reproduce the stored positions.
    """
    snapshots: list[PolicySnapshot] = []

    def store_snapshot(trace: PolicyTrace) -> None:
        assert model
        snapshots.append(PolicySnapshot.from_trace(trace, model.kinds, model.catalogue))

    observer = model.create_policy(store_snapshot, keep_maps=len(sequence) > 1) if model else None
    for task, flight in sequence:
        snapshots.clear()
        commands = np.zeros((0, 4)) if flight.commands is None else flight.commands
        player = _CommandPlayer(flight, commands, observer)
        unlimited_task = task.model_copy(update={"max_steps": len(commands)})
        (simulated,) = run_rollouts(player, vehicle, [unlimited_task], seed, record=True)
        if not _has_same_positions(simulated, flight):
            return None
    assert simulated.observations
    return Resimulation(simulated.observations, snapshots, player.divergent_step)

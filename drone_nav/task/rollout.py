"""The one loop that flies any policy on any vehicle."""

import hashlib
from collections.abc import Generator, Iterator, Sequence
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from drone_nav.geometry.frames import Array
from drone_nav.task.action_check import validate_action, validate_refusals
from drone_nav.task.episode import Task
from drone_nav.task.flight import COLLIDED, GAVE_UP, OUT_OF_STEPS, REFUSED, Flight
from drone_nav.task.plan import Plan
from drone_nav.task.protocols import (
    BoundsProvider,
    CollisionProvider,
    GroundTruthProvider,
    Observation,
    PlanProvider,
    Policy,
    TaskInfo,
    Vehicle,
)
from drone_nav.task.step_limit import get_step_limit
from drone_nav.task.world import clip_command


class _Track(NamedTuple):
    """One entry for each decision of a flight."""

    poses: list[Array]
    """x, y, yaw and height."""
    observations: list[Observation]
    commands: list[Array]
    """The last decision has none."""

    def create_flight(self, task_id: str, reason: str | None, plan: Plan | None) -> Flight:
        """A flight that ended without a `reason` was stopped by the policy."""
        poses, columns = np.array(self.poses), zip(*self.observations, strict=True)
        return Flight(
            task_id,
            poses[:, :2],
            stopped=reason is None,
            observations=Observation(*map(np.concatenate, columns)) if self.observations else None,
            yaws=poses[:, 2],
            reason=reason,
            heights=poses[:, 3],
            plan=plan,
            commands=np.reshape(self.commands, (-1, 4)),
        )


def derive_flight_seed(seed: int, task_id: str) -> int:
    """Return a flight's own seed, which does not depend on the other tasks in its batch."""
    return int.from_bytes(hashlib.sha256(f"{seed} {task_id!a}".encode()).digest()[:8])


def create_task_info(task: Task, vehicle: Vehicle) -> TaskInfo:
    """Return what a policy may know of `task`, with the bounds and start height of `vehicle`."""
    bounds = vehicle.get_bounds(task.arena) if isinstance(vehicle, BoundsProvider) else None
    start = task.start.model_copy(update={"z": task.start.get_height(vehicle.world.height_m)})
    return TaskInfo.from_task(task, bounds)._replace(start=start)


def run_rollouts(
    policy: Policy,
    vehicle: Vehicle,
    tasks: Sequence[Task],
    seed: int,
    record: bool = False,
    in_order: bool = True,
) -> Generator[Flight]:
    """Fly `tasks` in batches of `vehicle.capacity`.

    A flight ends when the policy stops or gives up, at a collision, or at its step limit. A refused
    task never reaches the vehicle. With `record`, a flight keeps every observation. Without
    `in_order`, each flight is yielded as soon as it ends.
    """
    for first in range(0, len(tasks), vehicle.capacity):
        batch = tasks[first : first + vehicle.capacity]
        results = _run_batch(policy, vehicle, batch, seed, record)
        for _, flight in sorted(results, key=itemgetter(0)) if in_order else results:
            yield flight


def _run_batch(
    policy: Policy, vehicle: Vehicle, tasks: Sequence[Task], seed: int, record: bool
) -> Iterator[tuple[int, Flight]]:
    """Yield each slot with its flight, as the flights end."""
    infos = [create_task_info(task, vehicle) for task in tasks]
    refusals = validate_refusals(policy.reset(infos), len(tasks))
    planner = policy if isinstance(policy, PlanProvider) else None
    plans = [planner.get_plan(slot) if planner else None for slot in range(len(tasks))]
    step_limits = list(map(get_step_limit, tasks, plans, strict=True))
    for slot, (task, refusal) in enumerate(zip(tasks, refusals, strict=True)):
        if refusal:
            yield (
                slot,
                Flight.at_start(task, vehicle.world, reason=REFUSED + refusal, plan=plans[slot]),
            )
    slots = np.flatnonzero([not refusal for refusal in refusals])
    if not len(slots):
        return
    accepted = [tasks[slot] for slot in slots.tolist()]
    seeds = [derive_flight_seed(seed, task.id) for task in accepted]
    observation = vehicle.reset(slots, accepted, seeds)
    ground_truth = vehicle if isinstance(vehicle, GroundTruthProvider) else None
    tracks = {slot: _Track([], [], []) for slot in slots.tolist()}
    collisions: Sequence[str | None] = [None] * len(slots)
    while True:
        action = validate_action(policy.act(slots, observation), len(slots))
        measured = observation.position, observation.yaw, observation.height
        poses = np.column_stack(ground_truth.get_true_poses(slots) if ground_truth else measured)
        ended, is_flying = [], np.ones(len(slots), bool)
        for row, slot in enumerate(slots.tolist()):
            track, stopped, reason = tracks[slot], bool(action.stop[row]), None
            track.poses.append(poses[row])
            if record:
                track.observations.append(observation.select_rows(np.array([row])))
            if collisions[row]:
                reason = f"{COLLIDED}{collisions[row]}"
            elif not stopped and action.give_up is not None and action.give_up[row]:
                reason = f"{GAVE_UP}{action.give_up[row]}"
            elif not stopped and len(track.poses) > step_limits[slot]:
                reason = f"{OUT_OF_STEPS}it had not finished after {step_limits[slot]} steps"
            if stopped or reason:
                is_flying[row] = False
                ended.append(
                    (slot, tracks.pop(slot).create_flight(tasks[slot].id, reason, plans[slot]))
                )
        if ended:
            vehicle.halt(slots[~is_flying])
            yield from ended
        if not len(slots := slots[is_flying]):
            return
        # The vehicle gets the raw command, so that a real drone's supervisor judges it.
        observation = vehicle.step(slots, commands := action.command[is_flying])
        for slot, command in zip(slots.tolist(), clip_command(commands), strict=True):
            tracks[slot].commands.append(command)
        if isinstance(vehicle, CollisionProvider):
            collisions = vehicle.get_collisions(slots)

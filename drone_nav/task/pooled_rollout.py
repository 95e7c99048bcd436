"""Distributes tasks among external vehicles, and retries a flight after a vehicle fault."""

import copy
import queue
from collections import Counter
from collections.abc import Generator, Mapping, Sequence
from contextlib import closing, suppress

from drone_nav.errors import VehicleFault
from drone_nav.task.episode import Task
from drone_nav.task.flight import Flight
from drone_nav.task.protocols import Policy, Vehicle, VehicleFactory
from drone_nav.task.rollout import run_rollouts
from drone_nav.task.vehicle_pool import VehiclePool
from drone_nav.task.world import World

MAX_ATTEMPTS = 3
RECONNECT_TIMEOUT_S = 60.0
POLL_INTERVAL_S = 0.1


def run_pooled_rollouts(
    policy: Policy,
    instances: Mapping[str, VehicleFactory],
    world: World,
    tasks: Sequence[Task],
    seed: int,
    blind: bool,
    record: bool,
) -> Generator[Flight]:
    """Yield each task's flight as it ends. With several `instances`, each uses a copy of `policy`.

    A flight with a vehicle fault restarts, and fails after `MAX_ATTEMPTS`. Raises `VehicleFault`
    if every instance is unavailable for `RECONNECT_TIMEOUT_S`.
    """
    pending_tasks = queue.SimpleQueue[Task]()
    flights = queue.SimpleQueue[Flight]()
    attempt_counts = Counter[str]()
    for task in tasks:
        pending_tasks.put(task)

    def fly_next_task(vehicle: Vehicle) -> bool:
        with suppress(queue.Empty):  # keep polling, since another instance may requeue a task
            task = pending_tasks.get(timeout=POLL_INTERVAL_S)
            try:
                thread_policy = copy.copy(policy) if len(instances) > 1 else policy
                flights.put(next(run_rollouts(thread_policy, vehicle, [task], seed, record)))
            except VehicleFault as fault:
                attempt_counts[task.id] += 1
                if attempt_counts[task.id] < MAX_ATTEMPTS:
                    pending_tasks.put(task)
                else:
                    flights.put(Flight.at_start(task, world, fault=str(fault)))
                raise
        return True

    pool = VehiclePool(instances, world, fly_next_task, blind=blind, timeout_s=RECONNECT_TIMEOUT_S)
    with closing(pool):
        remaining_count = len(tasks)
        while remaining_count:
            # `is_running` raises a worker's error, so finished flights are yielded first.
            if flights.empty() and not pool.is_running() and flights.empty():
                raise VehicleFault(pool.faults[-1])
            with suppress(queue.Empty):
                yield flights.get(timeout=POLL_INTERVAL_S)
                remaining_count -= 1

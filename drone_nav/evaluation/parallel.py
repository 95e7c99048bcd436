"""Flies episodes unattended, on all available cores or simulator instances."""

import queue
from collections.abc import Callable, Collection, Generator, Iterator, Sequence
from concurrent.futures import (
    BrokenExecutor,
    CancelledError,
    Future,
    ProcessPoolExecutor,
    ThreadPoolExecutor,
    wait,
)
from contextlib import closing
from functools import partial
from multiprocessing import Queue, get_context
from threading import Event

import psutil

from drone_nav.errors import DroneNavError
from drone_nav.evaluation.setup import EvaluationSetup
from drone_nav.geometry.frames import Array
from drone_nav.processes import exit_with_parent, limit_torch_threads
from drone_nav.task.flight import Flight
from drone_nav.task.plan import Plan
from drone_nav.task.pooled_rollout import POLL_INTERVAL_S, run_pooled_rollouts
from drone_nav.task.protocols import (
    Action,
    Observation,
    PlanProvider,
    Policy,
    TaskInfo,
    VehicleFactories,
    VehicleFactory,
)
from drone_nav.task.rollout import run_rollouts
from drone_nav.task.vehicle_pool import check_instances

BATCH_SIZE = 150
MAX_THREADS = 2
"""Threads start faster than processes, but the GIL limits their gain to this many."""
WORKER_BYTES = 2**30

type BatchRunner = Callable[[EvaluationSetup, Policy], Iterator[Flight]]
type FlightQueue = queue.SimpleQueue[Flight] | Queue[Flight]

_worker_queue: Queue[Flight]
"""In a worker process, the queue to its parent."""


class _CancellablePolicy:
    """Wraps `policy`, and raises `CancelledError` from `act` once `cancelled` is set."""

    def __init__(self, policy: Policy, cancelled: Event) -> None:
        self._policy, self._cancelled = policy, cancelled

    def reset(self, tasks: Sequence[TaskInfo]) -> Sequence[str | None] | None:
        return self._policy.reset(tasks)

    def act(self, slots: Array, observation: Observation) -> Action:
        if self._cancelled.is_set():
            raise CancelledError
        return self._policy.act(slots, observation)

    def get_plan(self, slot: int) -> Plan | None:
        return self._policy.get_plan(slot) if isinstance(self._policy, PlanProvider) else None


def _run_batch(
    open_simulator: VehicleFactory,
    seed: int,
    blind: bool,
    record: bool,
    batch: EvaluationSetup,
    policy: Policy,
) -> Iterator[Flight]:
    with closing(open_simulator(batch.world, BATCH_SIZE, blind=blind)) as vehicle:
        yield from run_rollouts(policy, vehicle, list(batch.episodes), seed, record, in_order=False)


def _receive_flights(
    flights: FlightQueue, futures: Collection[Future[None]], count: int
) -> Iterator[Flight]:
    """Yield `count` items of `flights`. When it is empty, raise the error of any failed future."""
    while count:
        try:
            yield flights.get(timeout=POLL_INTERVAL_S)
            count -= 1
        except queue.Empty:
            done, futures = wait(futures, timeout=0)
            for future in done:
                future.result()


def _run_in_threads(
    run_batch: BatchRunner, batches: Sequence[EvaluationSetup], worker_count: int
) -> Generator[Flight]:
    pool, cancelled = ThreadPoolExecutor(worker_count), Event()
    flights = queue.SimpleQueue[Flight]()

    def send_flights(batch: EvaluationSetup) -> None:
        assert batch.model
        for flight in run_batch(batch, _CancellablePolicy(batch.model.create_policy(), cancelled)):
            flights.put(flight)

    try:
        futures = [pool.submit(send_flights, batch) for batch in batches]
        yield from _receive_flights(flights, futures, sum(len(b.episodes) for b in batches))
    finally:
        cancelled.set()
        pool.shutdown(cancel_futures=True)


def _initialise_worker(flights: Queue[Flight]) -> None:
    import torch

    global _worker_queue
    _worker_queue = flights
    exit_with_parent()
    torch.set_num_threads(1)


def _send_flights_to_parent(run_batch: BatchRunner, batch: EvaluationSetup) -> None:
    assert batch.model
    for flight in run_batch(batch, batch.model.create_policy()):
        _worker_queue.put(flight)


def _run_in_processes(
    run_batch: BatchRunner, batches: Sequence[EvaluationSetup], worker_count: int
) -> Generator[Flight]:
    worker_count = max(min(worker_count, psutil.virtual_memory().available // WORKER_BYTES), 1)
    context = get_context("spawn")
    flights: Queue[Flight] = context.Queue()
    pool = ProcessPoolExecutor(worker_count, context, _initialise_worker, (flights,))
    try:
        futures = [pool.submit(_send_flights_to_parent, run_batch, batch) for batch in batches]
        yield from _receive_flights(flights, futures, sum(len(b.episodes) for b in batches))
    except BrokenExecutor:
        raise DroneNavError("a worker process was killed, perhaps for lack of memory") from None
    finally:
        pool.kill_workers()


def simulate_episodes(
    setup: EvaluationSetup,
    vehicles: VehicleFactories,
    seed: int,
    blind: bool,
    record: bool = False,
    allow_spawn: bool = False,
    skipped_ids: Collection[str] = (),
) -> Generator[Flight]:
    """Yield the flight of each episode that is not in `skipped_ids`, as it ends.

    It uses `vehicles.instances` if there are any, and otherwise the in-process simulator: for a
    model, in threads or, with `allow_spawn`, in processes. Closing the generator stops them.
    """
    episodes, model, skipped_ids = setup.episodes, setup.model, set(skipped_ids)
    # A network's rounding depends on its batch, so an incomplete batch is flown again whole.
    if skipped_ids and (vehicles.instances or not model):
        episodes = [episode for episode in episodes if episode.id not in skipped_ids]
    slices = (episodes[first : first + BATCH_SIZE] for first in range(0, len(episodes), BATCH_SIZE))
    batches = [
        setup._replace(episodes=batch)
        for batch in slices
        if any(episode.id not in skipped_ids for episode in batch)
    ]
    if not batches:
        return
    run_batch = partial(_run_batch, vehicles.simulator, seed, blind, record)
    check_instances(vehicles, setup.world, blind)
    with limit_torch_threads() as core_count:
        if vehicles.instances:
            yield from run_pooled_rollouts(
                setup.policy, vehicles.instances, setup.world, episodes, seed, blind, record
            )
        elif model:
            worker_count = min(core_count, len(batches))
            use_processes = allow_spawn and model.runs_torch_on_cpu and worker_count > MAX_THREADS
            run_batches = _run_in_processes if use_processes else _run_in_threads
            with closing(run_batches(run_batch, batches, worker_count)) as flights:
                yield from (flight for flight in flights if flight.id not in skipped_ids)
        else:
            for batch in batches:
                yield from run_batch(batch, setup.policy)

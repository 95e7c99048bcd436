"""Runs SuReAL's two trainers asynchronously, each in its own process.

Stage 1's weights go one way and flights the other, over one pipe, and neither trainer waits for
the other. Both report to the parent, which alone writes files, and neither outlives it. With
several pairs, on one machine or many, the trainers of each kind average their gradients.
"""

import ctypes
import multiprocessing
import queue
import tempfile
import threading
import time
import traceback
from collections.abc import Callable, Generator, Iterator
from contextlib import closing, suppress
from multiprocessing.connection import Connection, wait
from pathlib import Path
from typing import Any, NamedTuple

import psutil
import torch

from drone_nav.errors import DroneNavError
from drone_nav.policies.model_files import load_weights
from drone_nav.processes import exit_with_parent, start_ignoring_signals
from drone_nav.team import Rendezvous, Team
from drone_nav.training.checkpoint import Checkpoint
from drone_nav.training.config import TrainConfig
from drone_nav.training.run_directory import StepResult
from drone_nav.training.schedule import AlternatingTrainer, IntervalTimer, TrainerRunner
from drone_nav.training.supervised import SupervisedTrainer
from drone_nav.training.trainer import TrainerSetup

CONTEXT = multiprocessing.get_context("spawn")
WEIGHTS_PERIOD_S = 2.0
BYTES_PER_PAIR, PAIRS_PER_GPU = 2.5 * 2**30, 2
SHUTDOWN_TIMEOUT_S = 60.0
"""The time that a trainer has to finish its step, save and close, once it is asked to stop."""


class PeerChannel:
    """One trainer's end of the pipe to the other. Sending never blocks: an unsent message is
    replaced by the next."""

    def __init__(self, pipe: Connection) -> None:
        self._pipe = pipe
        self._outbox: queue.Queue[object] = queue.Queue(maxsize=1)
        threading.Thread(target=self._deliver_messages, daemon=True).start()

    def send(self, message: object) -> None:
        with suppress(queue.Empty):
            self._outbox.get_nowait()
        self._outbox.put(message)

    def receive_pending(self) -> Iterator[Any]:
        with suppress(EOFError, OSError):
            while self._pipe.poll():
                yield self._pipe.recv()

    def _deliver_messages(self) -> None:
        with suppress(OSError):
            while True:
                self._pipe.send(self._outbox.get())


class WorkerContext(NamedTuple):
    """What the two processes of a pair share."""

    thread_count: int
    rank: int
    """The pair's index among `pair_count`, over all machines."""
    pair_count: int
    rendezvous: Rendezvous
    progress: ctypes.c_double
    is_stopping: ctypes.c_bool


def _run_supervised(
    context: WorkerContext, setup: TrainerSetup, checkpoint: Checkpoint, peer: PeerChannel
) -> Iterator[StepResult]:
    runner = TrainerRunner(trainer := SupervisedTrainer(setup), checkpoint)
    weights_timer, flight_count = IntervalTimer(WEIGHTS_PERIOD_S), 0
    while True:
        progress, is_stopping = setup.team.all_reduce_max(
            runner.progress, context.is_stopping.value
        )
        context.progress.value = progress
        if progress >= 1 or is_stopping:
            break
        for recordings in peer.receive_pending():
            trainer.add_recordings(recordings)
            flight_count += len(recordings)
        yield runner.run_step(progress, {"exchange/flights": flight_count})
        if weights_timer.is_due():
            peer.send(trainer.get_weights())
    yield runner.get_final_result(progress)


def _run_reinforcement(
    context: WorkerContext, setup: TrainerSetup, checkpoint: Checkpoint, peer: PeerChannel
) -> Iterator[StepResult]:
    alternating, update_count = AlternatingTrainer(setup, checkpoint), 0
    with closing(alternating.control) as trainer:
        while True:
            progress, is_stopping = setup.team.all_reduce_max(
                context.progress.value, context.is_stopping.value
            )
            if (progress >= 1 and trainer.step_count) or is_stopping:
                break
            for weights in peer.receive_pending():
                load_weights(trainer.model, weights)
                update_count += 1
            yield from alternating.run_iteration(progress, {"exchange/weights": update_count})
            peer.send(trainer.recordings)
        yield from alternating.get_final_results(progress)


type Worker = Callable[[WorkerContext, TrainerSetup, Checkpoint, PeerChannel], Iterator[StepResult]]
WORKERS: dict[str, Worker] = {"supervised": _run_supervised, "reinforcement": _run_reinforcement}


def _run_worker(name: str, context: WorkerContext, parent: Connection, peer: Connection) -> None:
    """Send `parent` each `StepResult`, and finally None or the cause of a failure."""
    exit_with_parent()
    torch.set_num_threads(context.thread_count)
    torch.set_flush_denormal(True)
    with suppress(EOFError, ConnectionError):
        try:
            setup, checkpoint = parent.recv()
            rendezvous = context.rendezvous._replace(name=f"{context.rendezvous.name}/{name}")
            setup = setup._replace(team=Team(context.rank, context.pair_count, rendezvous))
            for result in WORKERS[name](context, setup, checkpoint, PeerChannel(peer)):
                if context.rank == 0:
                    parent.send(result)
        except Exception as error:
            parent.send(str(error) if isinstance(error, DroneNavError) else traceback.format_exc())
        else:
            parent.send(None)


def get_worker_count(config: TrainConfig, local_rank_count: int) -> int:
    """Return this rank's number of pairs: by default one for every two cores, as memory allows.

    The operations are too small to gain from more threads.
    """
    available_bytes = psutil.virtual_memory().available / local_rank_count
    pair_count = min(torch.get_num_threads() // 2, available_bytes // BYTES_PER_PAIR)
    if config.device != "cpu" and torch.cuda.is_available():
        pair_count = min(pair_count, PAIRS_PER_GPU * torch.cuda.device_count() // local_rank_count)
    return config.pairs or max(int(pair_count), 1)


def _create_pairs(
    setup: TrainerSetup, progress: float, is_stopping: ctypes.c_bool, scratch_directory: Path
) -> Iterator[tuple[WorkerContext, TrainerSetup]]:
    team = setup.team
    counts = team.all_gather(count := get_worker_count(setup.config, team.local_size))
    rendezvous = team.rendezvous or Rendezvous("trainers", str(scratch_directory / "rendezvous"))
    for index in range(count):
        context = WorkerContext(
            thread_count=max(torch.get_num_threads() // (2 * count), 1),
            rank=sum(counts[: team.rank]) + index,
            pair_count=sum(counts),
            rendezvous=rendezvous,
            progress=CONTEXT.RawValue(ctypes.c_double, progress),
            is_stopping=is_stopping,
        )
        vehicles, local_rank = setup.vehicles.select_shard(index, count), setup.local_rank * count
        yield context, setup._replace(vehicles=vehicles, team=Team(), local_rank=local_rank + index)


def _receive_message(pipe: Any) -> StepResult | str | None:
    try:
        message: StepResult | str | None = pipe.recv()
    except EOFError, OSError:
        return "its process died"
    return message


def train_async(
    setup: TrainerSetup, checkpoint: Checkpoint, stop: threading.Event
) -> Generator[StepResult]:
    """Run the trainers until they finish or `stop` is set. If one fails, the others save first."""
    is_stopping, scratch = CONTEXT.RawValue(ctypes.c_bool, False), tempfile.TemporaryDirectory()
    running: dict[Any, tuple[str, TrainerSetup]] = {}
    processes, failures, deadline = [], list[str](), float("inf")
    try:
        progress = checkpoint.metadata.progress
        pairs = list(_create_pairs(setup, progress, is_stopping, Path(scratch.name)))
        for context, pair_setup in pairs:
            for name, peer in zip(WORKERS, CONTEXT.Pipe(), strict=True):
                parent_end, child_end = CONTEXT.Pipe()
                process = CONTEXT.Process(
                    target=_run_worker,
                    args=(name, context, child_end, peer),
                    name=name,
                    daemon=True,
                )
                with child_end, peer:
                    start_ignoring_signals(process)
                processes.append(process)
                running[parent_end] = name, pair_setup
        for pipe, (_, pair_setup) in running.items():
            with suppress(OSError):
                pipe.send((pair_setup, checkpoint))
        while running and time.monotonic() < deadline:
            if (stop.is_set() or failures) and not is_stopping.value:
                is_stopping.value, deadline = True, time.monotonic() + SHUTDOWN_TIMEOUT_S
            for pipe in wait(list(running), timeout=0.2):
                if isinstance(message := _receive_message(pipe), StepResult):
                    yield message
                    continue
                name, _ = running.pop(pipe)
                failures += [f"the {name} trainer failed: {message}"] if message else []
    finally:
        for process in processes:
            process.kill()
            process.join()
        scratch.cleanup()
    if failures:
        raise DroneNavError(failures[0])

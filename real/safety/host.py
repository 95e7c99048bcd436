"""Runs the supervisor in its own process, which a stalled or crashed policy cannot affect."""

import multiprocessing
import time
from contextlib import closing, suppress
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any, Protocol

from drone_nav.errors import DroneNavError, VehicleFault
from drone_nav.processes import handle_stop_signals, start_ignoring_signals
from drone_nav.real.config import CageConfig
from drone_nav.real.localization.mocap import MotionCapture
from drone_nav.real.safety.state import INTERRUPTED, Phase
from drone_nav.real.safety.supervisor import Supervisor
from drone_nav.task.world import World

TICK_PERIOD_S = 0.005
REPLY_TIMEOUT_S = 60.0
SILENT_LINK_TIMEOUT_S = 30.0
"""How long poses are still forwarded to an armed autopilot that has stopped sending."""


class SupervisorHost(Protocol):
    """A supervisor and its clock."""

    def get_time(self) -> float: ...

    def sleep(self, duration_s: float) -> None: ...

    def call(self, method_name: str, *arguments: Any) -> Any:
        """Call a method of the supervisor between two ticks, and return its result."""

    def close(self) -> None: ...


def _can_exit(supervisor: Supervisor) -> bool:
    """An armed drone needs its poses, whoever controls it."""
    link = supervisor.link
    is_idle = supervisor.state.phase in (Phase.GROUND, Phase.RELEASED)
    return is_idle and (not link.is_armed or link.silence_s > SILENT_LINK_TIMEOUT_S)


def _serve_requests(supervisor: Supervisor, pipe: Connection) -> None:
    stop_signals: list[int] = []
    is_disconnected = False
    with handle_stop_signals(lambda signal_number, _: stop_signals.append(signal_number)):
        while not (is_disconnected and _can_exit(supervisor)):
            supervisor.run_tick(time.monotonic())
            if stop_signals or is_disconnected:
                supervisor.return_to_landing_site(INTERRUPTED)
            try:
                if is_disconnected:
                    time.sleep(TICK_PERIOD_S)
                elif pipe.poll(TICK_PERIOD_S):
                    request_id, method_name, arguments = pipe.recv()
                    pipe.send((request_id, getattr(supervisor, method_name)(*arguments)))
            except EOFError, OSError:
                is_disconnected = True


def _run_supervisor(config: CageConfig, world: World, directory: Path, pipe: Connection) -> None:
    source = MotionCapture(config.pose) if config.pose.uses_motion_capture else None
    try:
        supervisor = Supervisor(config, world, directory, source)
    except DroneNavError as error:
        with suppress(OSError, EOFError):
            pipe.send((pipe.recv()[0], error))
        if source:
            source.close()
        return
    with closing(supervisor):
        _serve_requests(supervisor, pipe)


class ProcessHost:
    """If this process dies, the supervisor's process lands at the landing site, then exits."""

    def __init__(self, config: CageConfig, world: World, directory: Path) -> None:
        context = multiprocessing.get_context("spawn")
        self._pipe, child_pipe = context.Pipe()
        self._process = context.Process(
            target=_run_supervisor, args=(config, world, directory, child_pipe), name="supervisor"
        )
        self._request_count = 0
        with child_pipe:
            start_ignoring_signals(self._process)

    def get_time(self) -> float:
        return time.monotonic()

    def sleep(self, duration_s: float) -> None:
        time.sleep(max(duration_s, 0))

    def call(self, method_name: str, *arguments: Any) -> Any:
        self._request_count += 1
        with suppress(EOFError, OSError):
            self._pipe.send((self._request_count, method_name, arguments))
            while self._pipe.poll(REPLY_TIMEOUT_S):
                request_id, result = self._pipe.recv()
                if isinstance(result, DroneNavError):
                    raise result
                if request_id == self._request_count:  # An interrupted call leaves a stale reply.
                    return result
        raise VehicleFault(
            "the supervisor process has died, and the autopilot's failsafe must land the drone"
        )

    def close(self) -> None:
        self._pipe.close()
        self._process.join()

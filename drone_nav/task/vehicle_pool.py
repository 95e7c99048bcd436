"""Runs each external vehicle in its own thread, and reconnects after a fault."""

import logging
import math
import threading
import time
from collections.abc import Callable, Mapping
from contextlib import closing

from drone_nav.errors import VehicleFault
from drone_nav.task.protocols import Vehicle, VehicleFactories, VehicleFactory
from drone_nav.task.world import World

MIN_BACKOFF_S, MAX_BACKOFF_S = 0.25, 4.0
CLOSE_TIMEOUT_S = 120.0

log = logging.getLogger(__name__)


class VehiclePool:
    """Calls `work` repeatedly on each instance, until it returns False or the pool is closed.

    After a `VehicleFault` the instance is reopened, with exponential backoff. Its thread ends when
    no call has succeeded for `timeout_s` seconds.
    """

    def __init__(
        self,
        instances: Mapping[str, VehicleFactory],
        world: World,
        work: Callable[[Vehicle], bool],
        *,
        blind: bool = False,
        timeout_s: float = math.inf,
    ) -> None:
        self.faults: list[str] = []
        self._world = world
        self._work = work
        self._blind = blind
        self._timeout_s = timeout_s
        self._stopping = threading.Event()
        self._errors: list[Exception] = []
        self._threads = [
            threading.Thread(target=self._run_instance, args=(name, factory), daemon=True)
            for name, factory in instances.items()
        ]
        for thread in self._threads:
            thread.start()

    def is_running(self) -> bool:
        """Whether any thread is alive. Raises a thread's error, unless it is a `VehicleFault`."""
        is_alive = any(thread.is_alive() for thread in self._threads)
        if self._errors:
            raise self._errors[0]
        return is_alive

    def close(self) -> None:
        """Wait up to `CLOSE_TIMEOUT_S` for the current flights to end and the vehicles to close."""
        self._stopping.set()
        deadline = time.monotonic() + CLOSE_TIMEOUT_S
        for thread in self._threads:
            thread.join(max(deadline - time.monotonic(), 0))

    def _run_instance(self, name: str, factory: VehicleFactory) -> None:
        backoff_s, is_healthy, last_success_s = 0.0, True, time.monotonic()
        while not self._stopping.wait(backoff_s):
            try:
                with closing(factory(self._world, 1, blind=self._blind)) as vehicle:
                    while not self._stopping.is_set() and self._work(vehicle):
                        if not is_healthy:
                            log.warning("%s is flying again.", name)
                        backoff_s, is_healthy, last_success_s = 0.0, True, time.monotonic()
                return
            except VehicleFault as fault:
                if is_healthy:
                    self.faults.append(str(fault))
                    log.warning("%s; trying again.", str(fault).rstrip("."))
                elif time.monotonic() - last_success_s > self._timeout_s:
                    self.faults.append(str(fault))
                    return
                backoff_s = min(max(2 * backoff_s, MIN_BACKOFF_S), MAX_BACKOFF_S)
                is_healthy = False
            except Exception as error:
                self._errors.append(error)
                return


def check_instances(vehicles: VehicleFactories, world: World, blind: bool) -> None:
    """Open and close each instance, so that an unreachable or invalid one fails without retries."""
    for factory in vehicles.instances.values():
        with closing(factory(world, 1, blind=blind)):
            pass

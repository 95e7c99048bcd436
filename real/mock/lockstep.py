"""Runs the real supervisor and the mock drone in lockstep, over loopback UDP."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from drone_nav.errors import VehicleFault
from drone_nav.real.config import CageConfig
from drone_nav.real.mock.sensors import TICK_PERIOD_S, MockSensors
from drone_nav.real.safety.supervisor import Supervisor
from drone_nav.task.world import World


class LockstepHost:
    """A `SupervisorHost` whose clock advances only in `sleep`. `on_tick` runs before each tick."""

    def __init__(
        self, config: CageConfig, world: World, directory: Path, sensors: MockSensors
    ) -> None:
        self.sensors = sensors
        self.is_alive = True
        """If false, the supervisor no longer runs, as if its process had been killed."""
        self.on_tick: Callable[[], None] = lambda: None
        link = config.link.replace(url=f"udpout:127.0.0.1:{sensors.port}")
        source = sensors if config.pose.uses_motion_capture else None
        self.supervisor = Supervisor(config.replace(link=link), world, directory, source)

    def get_time(self) -> float:
        return self.sensors.time_s

    def sleep(self, duration_s: float) -> None:
        try:
            for _ in range(round(duration_s / TICK_PERIOD_S)):
                self.on_tick()
                self.sensors.run_tick()
                if self.is_alive:
                    self.supervisor.run_tick(self.sensors.time_s)
        except KeyboardInterrupt:
            self.is_alive = False  # An interrupted tick may have ended the running procedure.
            raise

    def call(self, method_name: str, *arguments: Any) -> Any:
        if not self.is_alive:
            raise VehicleFault("this program was killed")
        return getattr(self.supervisor, method_name)(*arguments)

    def close(self) -> None:
        self.supervisor.close()

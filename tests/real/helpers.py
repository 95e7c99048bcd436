"""Tasks, policies and probes for flights on the mock drone."""

import numpy as np
import pytest

from drone_nav.real.config import LandingSite
from drone_nav.real.mock.faults import FaultInjector
from drone_nav.real.mock.firmware import FIRMWARE_VERSIONS
from drone_nav.real.mock.sensors import create_rehearsal_config
from drone_nav.task.episode import Task
from drone_nav.task.protocols import Action
from drone_nav.task.scene import Arena

SLOT = np.arange(1)
ARM, SET_MODE, NAV_LAND = "command 400", "command 176", "command 21"
SETPOINT, VISION_POSE = "SET_POSITION_TARGET_LOCAL_NED", "VISION_POSITION_ESTIMATE"
FORWARD, HOVER, CLIMB, DESCEND = (0.5, 0, 0, 0), (0, 0, 0, 0), (0, 0, 0, 0.4), (0, 0, 0, -0.4)

on_both_autopilots = pytest.mark.parametrize("autopilot", ["px4", "ardupilot"])
on_every_firmware = pytest.mark.parametrize("firmware", list(map(str, FIRMWARE_VERSIONS)))


def create_config(autopilot="px4", **changes):
    config = create_rehearsal_config(autopilot, Arena(landmarks=()), LandingSite(x=1, y=1))
    return config.replace(**changes)


def create_task(*landmarks, x=1.0, y=2.35, z=None, **arena):
    """`landmarks` are the (x, y) of barrels. The start faces east."""
    barrels = [{"kind": "Barrel", "x": x, "y": y} for x, y in landmarks]
    start = {"x": x, "y": y, "z": z, "yaw_deg": 0}
    return Task.model_validate(
        {"id": "t", "instruction": "fly", "arena": {"landmarks": barrels, **arena}, "start": start}
    )


class ScriptedPolicy:
    """Gives `commands` in turn, and then stops."""

    def __init__(self, commands):
        self._commands = list(commands)

    def reset(self, tasks):
        self._index = -1

    def act(self, slots, observation):
        self._index += 1
        is_done = self._index >= len(self._commands)
        command = HOVER if is_done else self._commands[self._index]
        return Action(np.array([command], float), np.array([is_done]))


class MessageLog:
    """The messages that the mock autopilot of `host` receives from now on."""

    def __init__(self, host):
        self.entries = []
        autopilot, should_receive = host.sensors.autopilot, host.sensors.autopilot.should_receive
        autopilot.should_receive = lambda message: (
            self.entries.append((host.get_time(), message)) or should_receive(message)
        )

    def get_times(self, message_type, **fields):
        return [
            time_s
            for time_s, message in self.entries
            if message.get_type() == message_type
            and all(getattr(message, name) == value for name, value in fields.items())
        ]


def fly_with_fault(vehicle, task, fault, commands=(FORWARD,) * 10, delay_s=1.5):
    """Return the flight, the time at which `fault` was injected, and a `MessageLog`."""
    log = MessageLog(vehicle.host)
    injector = FaultInjector(ScriptedPolicy(commands), vehicle.host, fault, delay_s)
    return vehicle.fly_task(injector, task), injector.injection_time_s, log


def apply_commands(vehicle, command, count):
    return [vehicle.step(SLOT, np.array([command], float)) for _ in range(count)]


def get_true_positions(vehicle):
    """Return the tracked point's position (T, 3) at every tick."""
    return np.array([pose.position for pose in vehicle.host.sensors.trajectory])


def get_failures(vehicle):
    """Run preflight, and return one `topic: text` line for each failure."""
    return [f"{each.topic}: {each.text}" for each in vehicle.run_preflight() if not each.passed]

"""Adversarial policies for testing the safety supervisor. They never stop."""

import zlib
from collections.abc import Sequence
from typing import Literal

import numpy as np

from drone_nav.geometry.frames import Array, wrap_angle
from drone_nav.task.protocols import Action, Observation, TaskInfo

EXCESSIVE_COMMAND = 10.0
"""Far beyond every speed and yaw rate limit."""
VERTICAL_DIRECTIONS = (1, 1, 0, -1)
YAW_GAIN = 1.5


class HostilePolicy:
    """`charge` flies at full speed on one bearing while it climbs, stays level or descends.
    `random` draws every command independently, with a vertical bias for each flight."""

    def __init__(self, style: Literal["charge", "random"]) -> None:
        self._style = style

    def reset(self, tasks: Sequence[TaskInfo], /) -> None:
        self._rng = np.random.default_rng([zlib.crc32(task.id.encode()) for task in tasks])
        self._bearings = self._rng.integers(8, size=len(tasks)) * np.pi / 4
        self._vertical_directions = self._rng.choice(VERTICAL_DIRECTIONS, len(tasks))

    def act(self, slots: Array, observation: Observation, /) -> Action:
        up = self._vertical_directions[slots]
        if self._style == "charge":
            offset = wrap_angle(self._bearings[slots] - observation.yaw)
            yaw_rate = YAW_GAIN * offset / EXCESSIVE_COMMAND
            command = np.column_stack([np.cos(offset), yaw_rate, np.sin(offset), up])
        else:
            command = self._rng.uniform((-0.5, -1, -1, -1), 1, (len(slots), 4))
            command[:, 3] += up / 2
        return Action(EXCESSIVE_COMMAND * command, np.zeros(len(slots), bool))

"""Baseline policies that ignore their observations."""

from collections.abc import Sequence

import numpy as np

from drone_nav.geometry.frames import Array
from drone_nav.task.protocols import Action, Observation, TaskInfo


class ConstantPolicy:
    """Repeats one body-frame command, in m/s and rad/s, for `step_count` steps and then stops."""

    def __init__(
        self,
        speed: float,
        yaw_rate: float,
        step_count: int,
        left_speed: float = 0,
        up_speed: float = 0,
    ) -> None:
        self.command = (speed, yaw_rate, left_speed, up_speed)
        self.step_count = step_count
        self._decision_count = 0

    def reset(self, tasks: Sequence[TaskInfo]) -> None:
        self._decision_count = 0

    def act(self, slots: Array, observation: Observation) -> Action:
        self._decision_count += 1
        stop = np.full(len(slots), self._decision_count > self.step_count)
        return Action(np.tile(self.command, (len(slots), 1)), stop)


def create_stop_policy() -> ConstantPolicy:
    return ConstantPolicy(0, 0, 0)


def create_average_policy() -> ConstantPolicy:
    """Return the policy with the oracle's mean command and step count on generated routes."""
    return ConstantPolicy(0.405, 0.009, 23)

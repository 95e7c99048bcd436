import numpy as np

from drone_nav.task.episode import Episode
from drone_nav.task.protocols import Action


def create_episode(episode_id="a", landmarks=(("Apple", 3.5, 2.5),), z=None):
    """Return an episode that starts at (1, 2), facing east."""
    arena = {"landmarks": [{"kind": kind, "x": x, "y": y} for kind, x, y in landmarks]}
    start = {"x": 1, "y": 2, "z": z, "yaw_deg": 0}
    return Episode.model_validate(
        {"id": episode_id, "instruction": "go", "arena": arena, "start": start, "path": [[2, 2]]}
    )


class ScriptedPolicy:
    """Sends `commands` in order and then stops. It keeps the latest flight's observations."""

    def __init__(self, commands, on_reset=lambda task: None):
        self._commands, self._on_reset = commands, on_reset
        self.reset_count = 0

    def reset(self, tasks):
        self.observations = []
        self.reset_count += 1
        self._on_reset(tasks[0])

    def act(self, slots, observation):
        index = len(self.observations)
        self.observations.append(observation)
        command = self._commands[min(index, len(self._commands) - 1)]
        return Action(np.array([command], float), np.array([index == len(self._commands)]))

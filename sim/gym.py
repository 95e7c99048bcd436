"""The simulators as Gymnasium environments.

Importing this module registers `DroneNav-v0` and `DroneNav3D-v0`, for `gymnasium.make` and
`gymnasium.make_vec`.
"""

from collections.abc import Sequence
from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from drone_nav.api.vehicles import resolve_simulators
from drone_nav.assets.catalogue import BUILT_IN_CATALOGUE
from drone_nav.data.generator import COMMAND_FRACTION, GeneratorConfig, Split, generate_episode
from drone_nav.errors import InputError
from drone_nav.geometry.frames import Array, compute_xy_norm
from drone_nav.sim.batch import store_rows
from drone_nav.task.episode import MAX_CHARACTERS, Episode
from drone_nav.task.protocols import CollisionProvider, GroundTruthProvider, Observation
from drone_nav.task.step_limit import get_step_limit
from drone_nav.task.world import (
    MAX_SPEED,
    MAX_VERTICAL_SPEED,
    MAX_YAW_RATE,
    PERIOD_S,
    SUCCESS_M,
    World,
)

type StepResult = tuple[dict[str, Any], Array, Array, Array, dict[str, Any]]
EPISODE_KEY = "current_episode"
"""In the `info` of a reset. Gymnasium's `RecordEpisodeStatistics` reserves "episode"."""
MAX_COORDINATE_M = 1e4
SUCCESS_HEIGHT_M = 0.15
GENERATED_CHARACTERS = frozenset(
    map(chr, [*range(32, 127), *range(160, 256), *range(0x2010, 0x2034)])
)
"""Printable Latin-1, with typographic dashes, quotes and primes."""


class DroneNavVectorEnv(VectorEnv[dict[str, Any], Array, Array]):
    """Samples from `episodes` or, if there are none, generates new episodes from `split`.

    An action has three values in [-1, 1]: forward speed, from zero to the maximum; yaw rate; and
    stop, if positive. With `is_3d` it has five: forward speed, yaw rate, left speed, up speed and
    stop; and the goal has a height. The reward is the decrease in the distance to the goal, plus 1
    for a success. `vehicle` is any value of `--vehicle` but a real drone.
    """

    metadata = {  # noqa: RUF012
        "render_modes": ["rgb_array"],
        "render_fps": 1 / PERIOD_S,
        "autoreset_mode": AutoresetMode.NEXT_STEP,
    }

    def __init__(
        self,
        num_envs: int = 1,
        episodes: Sequence[Episode] = (),
        split: Split = "train",
        world: World | None = None,
        render_mode: str | None = None,
        is_3d: bool = False,
        vehicle: str = "builtin",
    ) -> None:
        self.num_envs, self.render_mode = num_envs, render_mode
        self._episodes, self._split, self._is_3d = episodes, split, is_3d
        self._generator_config = GeneratorConfig(command_fraction=COMMAND_FRACTION * is_3d)
        catalogue = episodes[0].arena.catalogue if episodes else BUILT_IN_CATALOGUE
        factories = resolve_simulators(vehicle, catalogue=catalogue)
        if factories.instances and num_envs > 1:
            raise InputError(
                f"num_envs = {num_envs}: an AirSim instance flies one environment; "
                "make one for each instance"
            )
        self._simulator = factories.first(world or World(), num_envs, blind=False)
        camera = self._simulator.world.camera
        charset = GENERATED_CHARACTERS.union(*(episode.instruction for episode in episodes))
        self.single_observation_space = spaces.Dict(
            instruction=spaces.Text(MAX_CHARACTERS, charset="".join(sorted(charset))),
            image=spaces.Box(0, 255, (camera.height, camera.width, 3), np.uint8),
            pose=spaces.Box(-MAX_COORDINATE_M, MAX_COORDINATE_M, (3 + is_3d,)),
            velocity=spaces.Box(-2, 2, (3 + is_3d,)),
            camera_position=spaces.Box(-MAX_COORDINATE_M, MAX_COORDINATE_M, (3,)),
            world_from_camera=spaces.Box(-1, 1, (3, 3)),
        )
        self.single_action_space = spaces.Box(-1, 1, (5 if is_3d else 3,))
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)
        self.current_episodes: dict[int, Episode] = {}
        """Each environment's episode, for teachers and metrics."""
        self._goals = np.zeros((num_envs, 3))
        self._true_positions = np.zeros((num_envs, 3))
        self._remaining_steps = np.zeros(num_envs, int)
        self._needs_reset = np.zeros(num_envs, bool)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[dict[str, Any], dict[str, Any]]:
        super().reset(seed=seed)
        slots = np.arange(self.num_envs)
        self._latest = Observation(*map(np.array, observation := self._reset_slots(slots)))
        self._store_observation(slots, observation)
        return self._get_observation(), self._get_reset_info(np.ones(self.num_envs, bool))

    def step(self, actions: Array) -> StepResult:
        if not self.current_episodes:
            raise gymnasium.error.ResetNeeded("call reset before step")
        actions, is_reset = np.asarray(actions, float), self._needs_reset.copy()
        horizontal_m, vertical_m = self._compute_goal_errors()
        terminated = (actions[:, -1] > 0) & ~is_reset
        truncated = (self._remaining_steps <= 0) & ~terminated & ~is_reset
        success = terminated & (horizontal_m < SUCCESS_M) & (vertical_m < SUCCESS_HEIGHT_M)
        if len(slots := np.flatnonzero(~(terminated | truncated | is_reset))):
            command = self._convert_actions(actions[slots, :-1])
            self._store_observation(slots, self._simulator.step(slots, command))
            self._remaining_steps[slots] -= 1
            if isinstance(self._simulator, CollisionProvider):
                terminated[slots] = list(map(bool, self._simulator.get_collisions(slots)))
        if len(slots := np.flatnonzero(is_reset)):
            self._store_observation(slots, self._reset_slots(slots))
        progress_m = np.hypot(horizontal_m, vertical_m) - np.hypot(*self._compute_goal_errors())
        reward = np.where(is_reset, 0, progress_m) + success
        self._needs_reset = terminated | truncated
        if self._needs_reset.any():
            self._simulator.halt(np.flatnonzero(self._needs_reset))
        info = {"success": success, "_success": self._needs_reset.copy()}
        info |= self._get_reset_info(is_reset) if is_reset.any() else {}
        return self._get_observation(), reward, terminated, truncated, info

    def render(self) -> tuple[Any, ...] | None:
        return tuple(self._latest.image.copy()) if self.render_mode else None

    def close_extras(self, **arguments: Any) -> None:
        self._simulator.close()

    def _get_reset_info(self, is_reset: Array) -> dict[str, Any]:
        episodes = np.full(self.num_envs, None)
        for slot in np.flatnonzero(is_reset).tolist():
            episodes[slot] = self.current_episodes[slot]
        return {EPISODE_KEY: episodes, f"_{EPISODE_KEY}": is_reset}

    def _store_observation(self, slots: Array, observation: Observation) -> None:
        store_rows(self._latest, slots, observation)
        position, height = observation.position, observation.height
        if isinstance(self._simulator, GroundTruthProvider):
            position, _, height = self._simulator.get_true_poses(slots)
        self._true_positions[slots] = np.column_stack([position, height])

    def _convert_actions(self, actions: Array) -> Array:
        """Scale `actions`, without their stop column, to an `Action.command`."""
        if self._is_3d:
            return np.asarray(actions * (MAX_SPEED, MAX_YAW_RATE, MAX_SPEED, MAX_VERTICAL_SPEED))
        return np.asarray((actions + np.array([1, 0])) * (MAX_SPEED / 2, MAX_YAW_RATE))

    def _reset_slots(self, slots: Array) -> Observation:
        seeds, world = (
            self.np_random.integers(2**62, size=len(slots)).tolist(),
            self._simulator.world,
        )
        for slot, seed in zip(slots.tolist(), seeds, strict=True):
            self.current_episodes[slot] = episode = (
                self._episodes[seed % len(self._episodes)]
                if self._episodes
                else generate_episode(self._split, seed, world, config=self._generator_config)
            )
            heights = [episode.start.get_height(world.height_m)]
            heights += [waypoint.height_m for waypoint in episode.waypoints]
            self._goals[slot] = *episode.path[-1], heights[-1]
            self._remaining_steps[slot] = get_step_limit(episode)
        self._needs_reset[slots] = False
        return self._simulator.reset(slots, [self.current_episodes[slot] for slot in slots], seeds)

    def _compute_goal_errors(self) -> tuple[Array, Array]:
        """Return the horizontal and vertical distances (B,). The vertical is 0 unless `is_3d`."""
        errors = self._true_positions - self._goals
        return compute_xy_norm(errors[:, :2]), np.abs(errors[:, 2]) * self._is_3d

    def _get_observation(self) -> dict[str, Any]:
        latest, columns = self._latest, slice(3 + self._is_3d)
        pose = np.column_stack([latest.position, latest.yaw, latest.height])
        velocity = np.column_stack([latest.velocity, latest.yaw_rate, latest.vertical_velocity])
        return {
            "instruction": tuple(episode.instruction for episode in self.current_episodes.values()),
            "image": latest.image.copy(),
            "pose": pose[:, columns].astype(np.float32),
            "velocity": velocity[:, columns].astype(np.float32),
            "camera_position": latest.camera_position.astype(np.float32),
            "world_from_camera": latest.world_from_camera.astype(np.float32),
        }


class DroneNavEnv(gymnasium.Env[dict[str, Any], Array]):
    """A single environment. It takes the arguments of `DroneNavVectorEnv` except `num_envs`."""

    metadata = {"render_modes": ["rgb_array"], "render_fps": 1 / PERIOD_S}  # noqa: RUF012

    def __init__(self, **arguments: Any) -> None:
        self._vector_env = vector_env = DroneNavVectorEnv(1, **arguments)
        self.observation_space = vector_env.single_observation_space
        self.action_space = vector_env.single_action_space
        self.render_mode = vector_env.render_mode

    @property
    def episode(self) -> Episode:
        return self._vector_env.current_episodes[0]

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[dict[str, Any], dict[str, Any]]:
        super().reset(seed=seed)
        self._vector_env.np_random = self.np_random
        return _remove_batch_axis(self._vector_env.reset()[0]), {EPISODE_KEY: self.episode}

    def step(self, action: Array) -> tuple[dict[str, Any], float, bool, bool, dict[str, Any]]:
        observation, reward, terminated, truncated, info = self._vector_env.step(
            np.asarray(action)[None]
        )
        return (
            _remove_batch_axis(observation),
            float(reward[0]),
            bool(terminated[0]),
            bool(truncated[0]),
            {"success": bool(info["success"][0])},
        )

    def render(self) -> Any:
        return (self._vector_env.render() or [None])[0]

    def close(self) -> None:
        self._vector_env.close()


def _remove_batch_axis(observations: dict[str, Any]) -> dict[str, Any]:
    return {name: rows[0] for name, rows in observations.items()}


for _env_id, _kwargs in (("DroneNav-v0", {}), ("DroneNav3D-v0", {"is_3d": True})):
    gymnasium.register(
        _env_id,
        f"{__name__}:DroneNavEnv",
        vector_entry_point=f"{__name__}:DroneNavVectorEnv",
        kwargs=_kwargs,
    )

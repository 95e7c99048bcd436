"""The built-in simulator as a `Vehicle`."""

from collections.abc import Sequence

import numpy as np

from drone_nav.geometry.frames import Array, euler_to_matrix, rotate_xy
from drone_nav.sim.batch import (
    InitialConditions,
    create_black_frames,
    get_camera_position,
    split_command,
    store_rows,
)
from drone_nav.sim.builtin.dynamics import (
    DynamicsParameters,
    MotionState,
    apply_height_limits,
    sample_dynamics,
    step_world_velocity,
)
from drone_nav.sim.builtin.randomization import sample_randomized_scene
from drone_nav.sim.builtin.renderer import RenderScene, build_render_scene, render_frames
from drone_nav.sim.builtin.sensor_noise import SensorNoise
from drone_nav.task.protocols import Observation
from drone_nav.task.scene import Scene
from drone_nav.task.world import PERIOD_S, World


class Simulator:
    """Simulates `capacity` drones, each in its own arena.

    A flight's seed samples its lighting and, unless `dynamics` is given, its dynamics. With
    `blind`, frames are black and nothing is rendered. A `randomized_fraction` of the flights have
    visual domain randomisation and sensor noise.
    """

    def __init__(
        self,
        world: World,
        capacity: int = 64,
        dynamics: DynamicsParameters | None = None,
        blind: bool = False,
        randomized_fraction: float = 0.0,
    ) -> None:
        self.world, self.capacity = world, capacity
        self._fixed_dynamics, self._is_blind = dynamics, blind
        self._randomized_fraction = randomized_fraction
        self._state = MotionState.at_rest(np.zeros((capacity, 3)), np.zeros(capacity))
        self._dynamics = DynamicsParameters(
            np.ones(capacity), np.zeros(capacity), np.zeros((capacity, 2))
        )
        self._max_height_m = np.zeros(capacity)
        self._sensor_noise: dict[int, SensorNoise] = {}
        self._render_scenes: dict[int, RenderScene] = {}

    def reset(self, slots: Array, scenes: Sequence[Scene], seeds: Sequence[int]) -> Observation:
        for slot, scene, seed in zip(slots, scenes, seeds, strict=True):
            rng = np.random.default_rng(seed)
            self._render_scenes[slot] = build_render_scene(scene.arena, rng)
            store_rows(self._dynamics, slot, self._fixed_dynamics or sample_dynamics(rng))
            self._sensor_noise.pop(slot, None)
            if rng.random() < self._randomized_fraction and not self._is_blind:
                self._render_scenes[slot] = sample_randomized_scene(scene.arena, rng)
                self._sensor_noise[slot] = SensorNoise(rng)
        position, yaw, self._max_height_m[slots] = InitialConditions.from_scenes(scenes, self.world)
        return self._update_and_observe(slots, MotionState.at_rest(position, yaw))

    def step(self, slots: Array, command: Array) -> Observation:
        previous = MotionState(*(field[slots] for field in self._state))
        dynamics = DynamicsParameters(*(field[slots] for field in self._dynamics))
        setpoint, yaw_rate = split_command(command)
        # Like an autopilot, convert to the world frame once, when the command is sent.
        setpoint[:, :2] = rotate_xy(setpoint[:, :2], previous.yaw)
        state = step_world_velocity(previous, dynamics, setpoint, yaw_rate, PERIOD_S)
        state = apply_height_limits(previous, state, self._max_height_m[slots])
        return self._update_and_observe(slots, state)

    def get_true_poses(self, slots: Array) -> tuple[Array, Array, Array]:
        return self._state.position[slots], self._state.yaw[slots], self._state.height[slots]

    def halt(self, slots: Array) -> None:
        """Do nothing, since time advances only in `step`."""

    def close(self) -> None:
        self._render_scenes.clear()

    def _update_and_observe(self, slots: Array, state: MotionState) -> Observation:
        store_rows(self._state, slots, state)
        camera = self.world.camera
        truth = Observation(
            create_black_frames(camera, len(slots)),
            state.position,
            state.yaw,
            state.velocity + self._dynamics.drift[slots] * (state.height > 0)[:, None],
            state.yaw_rate,
            get_camera_position(state.position, state.height),
            state.world_from_body @ camera.body_from_camera,
            state.height,
            state.vertical_velocity,
        )
        return truth if self._is_blind else self._simulate_sensors(slots, truth)

    def _simulate_sensors(self, slots: Array, truth: Observation) -> Observation:
        """Return `truth` with rendered frames, and with the errors of any `SensorNoise`."""
        scenes, camera = [self._render_scenes[slot] for slot in slots], self.world.camera
        noise_by_row = {
            row: self._sensor_noise[slot]
            for row, slot in enumerate(slots)
            if slot in self._sensor_noise
        }
        if not noise_by_row:
            frames = render_frames(scenes, camera, truth.camera_position, truth.world_from_camera)
            return truth._replace(image=frames)
        latency_s, pose_error = np.zeros(len(slots)), np.zeros((len(slots), 3))
        world_from_camera = truth.world_from_camera.copy()
        for row, noise in noise_by_row.items():
            latency_s[row], pose_error[row] = noise.latency_s, noise.sample_pose_error()
            world_from_camera[row] = world_from_camera[row] @ noise.mounting_error
        captured = _offset_poses(
            truth._replace(world_from_camera=world_from_camera),
            -latency_s[:, None] * np.column_stack([truth.velocity, truth.yaw_rate]),
        )
        height = truth.height - latency_s * truth.vertical_velocity
        position = get_camera_position(captured.position, height)
        frames = render_frames(scenes, camera, position, captured.world_from_camera)
        for row, noise in noise_by_row.items():
            noise.apply_to_frame(frames[row])
        return _offset_poses(truth, pose_error)._replace(image=frames)


def _offset_poses(observation: Observation, offset: Array) -> Observation:
    """Add `offset` (B, 3) of x, y and yaw to the body and camera poses of `observation`."""
    return observation._replace(
        position=observation.position + offset[:, :2],
        yaw=observation.yaw + offset[:, 2],
        camera_position=observation.camera_position + offset * (1, 1, 0),
        world_from_camera=euler_to_matrix(0, 0, offset[:, 2]) @ observation.world_from_camera,
    )

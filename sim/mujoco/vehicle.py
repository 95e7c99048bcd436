"""The MuJoCo simulator as a `Vehicle`."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from drone_nav.geometry.frames import Array, angle_to_vector, euler_to_matrix, wrap_angle
from drone_nav.sim.batch import (
    InitialConditions,
    create_black_frames,
    get_camera_position,
    split_command,
    store_rows,
)
from drone_nav.sim.mujoco.camera_model import CameraModel
from drone_nav.sim.mujoco.dynamics import (
    MAX_RESPONSE,
    MIN_RESPONSE,
    TICK_S,
    FlightState,
    ResponseParameters,
    simulate_ticks,
)
from drone_nav.sim.mujoco.render_thread import RenderThread
from drone_nav.sim.mujoco.scene import SceneSpec, sample_scene_spec
from drone_nav.task.protocols import Observation
from drone_nav.task.scene import Scene
from drone_nav.task.world import PERIOD_S, World

POSITION_NOISE_M, ANGLE_NOISE_DEG = 0.02, 1.0
"""Standard deviations of the white noise on each axis."""
VELOCITY_NOISE, YAW_RATE_NOISE = 0.02, 0.02
MOUNTING_ERROR_DEG, MOUNTING_ROLL_DEG = 2.0, 1.0
"""The optical axis's error, in a random direction, and the maximum roll error."""
FRAME_AGE_S = 0.1


class _FlightParameters(NamedTuple):
    response: Array
    body_from_camera: Array
    scene: SceneSpec | None
    rng: np.random.Generator
    image_rng: np.random.Generator
    """Separate from `rng`, so that a flight's motion is the same with and without `blind`."""


class MujocoSimulator:
    """Simulates `capacity` drones, each in its own arena. With `blind`, MuJoCo is not imported.

    An observation has the current pose with noise, and the nominal camera mounting. It reveals
    neither the frame's latency nor the mounting error.
    """

    def __init__(self, world: World, capacity: int = 64, *, blind: bool = False) -> None:
        self.world, self.capacity = world, capacity
        self._state = FlightState.at_rest(np.zeros((capacity, 3)), np.zeros(capacity))
        self._max_height_m = np.zeros(capacity)
        self._flights: dict[int, _FlightParameters] = {}
        self._camera_model = CameraModel(world.camera)
        self._render_thread = None if blind else RenderThread(self._camera_model.pinhole)

    def reset(self, slots: Array, scenes: Sequence[Scene], seeds: Sequence[int]) -> Observation:
        if self._render_thread:
            catalogue = self._render_thread.catalogue
            for scene_catalogue in dict.fromkeys(scene.arena.catalogue for scene in scenes):
                catalogue = catalogue.extend(scene_catalogue.custom)
            if catalogue != self._render_thread.catalogue:
                self._render_thread.close()
                self._render_thread = RenderThread(self._camera_model.pinhole, catalogue)
        for slot, scene, seed in zip(slots, scenes, seeds, strict=True):
            self._flights[slot] = self._sample_flight(scene, seed)
        position, yaw, self._max_height_m[slots] = InitialConditions.from_scenes(scenes, self.world)
        state = FlightState.at_rest(position, yaw)
        return self._update_and_observe(slots, state, state)

    def step(self, slots: Array, command: Array) -> Observation:
        flights, tick_count = [self._flights[slot] for slot in slots], round(PERIOD_S / TICK_S)
        states = simulate_ticks(
            FlightState(*(field[slots] for field in self._state)),
            ResponseParameters(*np.array([flight.response for flight in flights]).T[..., None]),
            *split_command(command),
            self._max_height_m[slots],
            np.stack([flight.rng.normal(size=(tick_count, 3)) for flight in flights], axis=1),
        )
        return self._update_and_observe(slots, states[-1], states[-1 - round(FRAME_AGE_S / TICK_S)])

    def get_true_poses(self, slots: Array) -> tuple[Array, Array, Array]:
        return self._state.position[slots], self._state.yaw[slots], self._state.height[slots]

    def halt(self, slots: Array) -> None:
        """Do nothing, since time advances only in `step`."""

    def close(self) -> None:
        if self._render_thread:
            self._render_thread.close()

    def _sample_flight(self, scene: Scene, seed: int) -> _FlightParameters:
        rng, image_rng = np.random.default_rng(seed).spawn(2)
        pitch, yaw = MOUNTING_ERROR_DEG * angle_to_vector(rng.uniform(0, 2 * np.pi))
        error = euler_to_matrix(*np.radians([MOUNTING_ROLL_DEG * rng.uniform(-1, 1), pitch, yaw]))
        spec = None
        if self._render_thread:
            catalogue = self._render_thread.catalogue
            spec = sample_scene_spec(scene.arena, self.world.height_m, image_rng, catalogue)
        response = rng.uniform(MIN_RESPONSE, MAX_RESPONSE)
        body_from_camera = self.world.camera.body_from_camera @ error
        return _FlightParameters(response, body_from_camera, spec, rng, image_rng)

    def _render_frames(self, flights: Sequence[_FlightParameters], state: FlightState) -> Array:
        if not self._render_thread:
            return create_black_frames(self.world.camera, len(flights))
        images = self._render_thread.render_frames(
            [flight.scene for flight in flights if flight.scene],
            get_camera_position(state.position, state.height),
            state.world_from_body @ np.array([flight.body_from_camera for flight in flights]),
        )
        rngs = [flight.image_rng for flight in flights]
        return np.array(list(map(self._camera_model.apply, images, rngs, strict=True)))

    def _update_and_observe(
        self, slots: Array, state: FlightState, capture_state: FlightState
    ) -> Observation:
        """Store `state`, and observe it with frames rendered from the earlier `capture_state`."""
        store_rows(self._state, slots, state)
        flights = [self._flights[slot] for slot in slots]
        noise = np.array([flight.rng.normal(size=9) for flight in flights])
        position = state.position + POSITION_NOISE_M * noise[:, :2]
        # Like an autopilot's land detector, report a height of exactly 0 on the floor.
        height = np.abs(state.height + POSITION_NOISE_M * noise[:, 2]) * (state.height > 0)
        attitude = state.attitude + np.radians(ANGLE_NOISE_DEG) * noise[:, 3:6]
        return Observation(
            self._render_frames(flights, capture_state),
            position,
            wrap_angle(attitude[:, 2]),
            state.velocity + state.gust[:, :2] + VELOCITY_NOISE * noise[:, 6:8],
            state.yaw_rate + YAW_RATE_NOISE * noise[:, 8],
            get_camera_position(position, height),
            euler_to_matrix(*attitude.T) @ self.world.camera.body_from_camera,
            height,
            state.vertical_velocity + state.gust[:, 2],
        )

"""One AirSim instance as a `Vehicle`."""

import logging
from collections.abc import Sequence

import numpy as np

from drone_nav.errors import InputError, VehicleFault
from drone_nav.geometry.frames import Array, rotate_xy
from drone_nav.sim.airsim.camera import AirSimCamera, CameraFrame
from drone_nav.sim.airsim.config import AirSimConfig
from drone_nav.sim.airsim.flight_control import DroneState
from drone_nav.sim.airsim.scene_builder import (
    STOCK_ASSETS,
    SceneBuilder,
    describe_missing_assets,
    describe_missing_shapes,
    find_shape_assets,
)
from drone_nav.sim.airsim.scene_verification import SceneVerifier, check_arena_frame
from drone_nav.sim.airsim.session import FLOOR_CLEARANCE_M, AirSimSession
from drone_nav.sim.airsim.settings import CAMERA_DROP_M
from drone_nav.sim.batch import (
    MIN_CAMERA_HEIGHT_M,
    InitialConditions,
    create_black_frames,
    split_command,
)
from drone_nav.task.protocols import Observation
from drone_nav.task.scene import Scene
from drone_nav.task.world import PERIOD_S, World

SPIN_UP_S = 2.0
MAX_HEIGHT_ERROR_M = 0.3
MAX_UNRESPONSIVE_STEPS = 4
FLOOR_CONTACT_M = 0.03
"""An upward contact less than this far above the floor is with the floor or a lake."""

log = logging.getLogger(__name__)


class AirSimVehicle:
    """Flies in an arena centred on the spawn point, whose x axis is AirSim's.

    The reported height is that of the camera, `CAMERA_DROP_M` below the body. At height 0 the
    drone counts as landed: it settles onto the floor, and ignores commands until one climbs. With
    `blind`, it captures no frames and needs no camera or assets.
    """

    capacity = 1

    def __init__(
        self, config: AirSimConfig, address: str, world: World, *, blind: bool = False
    ) -> None:
        self.world, self.session = world, AirSimSession(config, address)
        self._controller, self._client = self.session.controller, self.session.client
        self._camera: AirSimCamera | None = None
        self._builder: SceneBuilder | None = None
        self._origin = self.session.floor
        """(3,): the arena's south-west corner, relative to the spawn point."""
        self._zero_height_z = self.session.floor[2] + CAMERA_DROP_M
        self._hold_z = self._max_z = self._zero_height_z + world.height_m
        self._is_landed, self._unresponsive_steps = False, 0
        self._collision: str | None = None
        try:
            self._set_up_scene(blind)
        except BaseException:
            self.close()
            raise

    def _set_up_scene(self, blind: bool) -> None:
        session, config, address = self.session, self.session.config, self._client.address
        if errors := describe_missing_assets(config, session.assets):
            raise InputError(f"{address}, field {errors[0]}")
        if "box" in find_shape_assets(config, session.assets):
            self._builder = session.create_scene_builder()
        elif not blind:
            raise InputError(
                f"AirSim at {address} has none of the assets {', '.join(STOCK_ASSETS['box'])} to "
                "build with; name a 1 m cube as `shapes: {box: NAME}` in a vehicle file"
            )
        if not blind:
            self._camera = AirSimCamera(
                self._client, self._controller, session.camera_name, self.world.camera
            )
            session.exit_stack.callback(self._camera.restore_parameters)
            self._camera.apply_expected_parameters()
        self._controller.teleport_to_hover(np.append(session.floor[:2], self._hold_z), 0, SPIN_UP_S)
        if blind:
            return
        if missing := " and ".join(describe_missing_shapes(config, session.assets)):
            if config.verify_scene:
                raise self._create_scene_fault(
                    f"it has {missing}; name other assets under `shapes` in a vehicle file"
                )
            log.warning("AirSim at %s has %s, so boxes are used instead.", address, missing)
        if config.verify_scene and (errors := self.find_scene_errors()):
            raise self._create_scene_fault("; ".join(errors))

    def find_scene_errors(self) -> list[str]:
        """Render probe objects, and describe the errors. It needs a camera, and no flight yet."""
        assert self._camera and self._builder
        return SceneVerifier(self.session, self._camera, self._builder).find_errors()

    def _create_scene_fault(self, cause: str) -> VehicleFault:
        return self._client.create_fault(
            f"failed scene verification: {cause}. To fly anyway, set `verify_scene: false`"
        )

    def close(self) -> None:
        self.session.close()

    def reset(self, slots: Array, scenes: Sequence[Scene], seeds: Sequence[int]) -> Observation:
        (scene,) = scenes
        (start,), (yaw,), (max_height_m,) = InitialConditions.from_scenes(scenes, self.world)
        self._origin = self.session.floor - np.append(scene.arena.extent_m / 2, 0)
        self._hold_z = self._zero_height_z + start[2]
        self._max_z = self._zero_height_z + max_height_m
        self._is_landed, self._unresponsive_steps, self._collision = start[2] == 0, 0, None
        if self._builder:
            self._builder.build_arena(scene.arena, blind=self._camera is None)
        self._controller.teleport_to_hover(
            np.append(self._origin[:2] + start[:2], self._hold_z), yaw
        )
        observation = self._get_observation()
        is_verified = self._camera and self.session.config.verify_scene
        if is_verified and (
            error := check_arena_frame(scene.arena, self.world.camera, observation)
        ):
            raise self._create_scene_fault(error)
        return observation

    def step(self, slots: Array, command: Array) -> Observation:
        if self._collision:
            raise self._client.create_fault(f"reported a collision with {self._collision}")
        (velocity,), (yaw_rate,) = split_command(command)
        previous = self._controller.state
        velocity[:2] = rotate_xy(velocity[:2], previous.yaw)
        is_vertical, stays_landed = velocity[2] != 0, self._is_landed and velocity[2] <= 0
        target_z = previous.position[2] + PERIOD_S * velocity[2] if is_vertical else self._hold_z
        if stays_landed:
            ground_z = self.session.floor[2] - FLOOR_CLEARANCE_M
            self._controller.send_velocity(np.zeros(3), 0, hold_z=ground_z)
        elif is_vertical and target_z < self._max_z:
            self._controller.send_velocity(velocity, yaw_rate)
        else:
            target_z, velocity[2] = min(target_z, self._max_z), 0
            self._controller.send_velocity(velocity, yaw_rate, hold_z=target_z)
        state = self._controller.advance_time(PERIOD_S)
        if is_vertical:
            self._hold_z = min(state.position[2], self._max_z) if velocity[2] else target_z

        is_on_floor = self._read_collision(may_touch_floor=is_vertical or self._is_landed)
        is_at_zero_height = state.position[2] <= self._zero_height_z
        self._is_landed = stays_landed or is_at_zero_height or (is_on_floor and velocity[2] < 0)
        if not (stays_landed or self._collision):
            self._check_response(previous, state, target_z, np.abs([*velocity, yaw_rate]).max())
        return self._get_observation()

    def get_collisions(self, slots: Array) -> Sequence[str | None]:
        return [self._collision]

    def halt(self, slots: Array) -> None:
        """Do nothing, since AirSim is paused between steps."""

    def _read_collision(self, may_touch_floor: bool) -> bool:
        """Record any collision in the latest step. Return whether the drone touched the floor."""
        if not (collision := self._controller.pop_collision()):
            return False
        x, y, z = collision.impact_point.z_up - self._origin
        is_floor = bool(z < FLOOR_CONTACT_M and collision.normal.z_up[2] > 0.9)
        if not (is_floor and may_touch_floor):
            target = "the floor" if is_floor else repr(collision.object_name)
            self._collision = f"{target} at x = {x:.2f}, y = {y:.2f}, z = {max(z, 0):.2f} m"
        return is_floor

    def _check_response(
        self, previous: DroneState, state: DroneState, target_z: float, largest_command: float
    ) -> None:
        """Raise `VehicleFault` if the drone is uncontrolled, missed `target_z` or does not move."""
        if not self._controller.has_api_control():
            raise self._client.create_fault("revoked API control during a flight")
        if abs(error_m := state.position[2] - target_z) > MAX_HEIGHT_ERROR_M:
            raise self._client.create_fault(f"let the drone deviate {error_m:+.1f} m in height")
        has_moved = (
            np.abs(state.position - previous.position).max() >= 1e-3 or abs(state.yaw_rate) >= 1e-2
        )
        is_unresponsive = largest_command > 0.2 and not has_moved
        self._unresponsive_steps = self._unresponsive_steps + 1 if is_unresponsive else 0
        if self._unresponsive_steps >= MAX_UNRESPONSIVE_STEPS:
            raise self._client.create_fault("has a drone that ignores its commands")

    def _capture_frame(self) -> CameraFrame:
        """Capture a frame. Near the floor the camera is raised to `MIN_CAMERA_HEIGHT_M`."""
        state, camera = self._controller.state, self.world.camera
        drop_m = min(CAMERA_DROP_M, state.position[2] - self._origin[2] - MIN_CAMERA_HEIGHT_M)
        if self._camera:
            self._camera.set_drop(drop_m)
            return self._camera.capture_frame()
        return CameraFrame(
            create_black_frames(camera, 1)[0],
            state.position - (0, 0, drop_m),
            state.world_from_body @ camera.body_from_camera,
        )

    def _get_observation(self) -> Observation:
        frame, state = self._capture_frame(), self._controller.state
        height = max(state.position[2] - self._zero_height_z, 0)
        return Observation.from_single(
            frame.image,
            (state.position - self._origin)[:2],
            state.yaw,
            state.velocity[:2],
            state.yaw_rate,
            frame.position - self._origin,
            frame.world_from_camera,
            0.0 if self._is_landed else height,
            0.0 if self._is_landed else state.velocity[2],
        )

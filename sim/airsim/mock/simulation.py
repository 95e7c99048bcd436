"""The mock server's world: its vehicles, scene and clock."""

import time

import cv2
import numpy as np

from drone_nav.assets.catalogue import BUILT_IN_CATALOGUE, Catalogue
from drone_nav.sim.airsim import wire
from drone_nav.sim.airsim.mock.drone import ControlGoal
from drone_nav.sim.airsim.mock.faults import CallHang, FaultInjector, ServerCrash
from drone_nav.sim.airsim.mock.scene import MockScene
from drone_nav.sim.airsim.mock.vehicle import CameraMount, MockVehicle, MoveResult
from drone_nav.sim.airsim.settings import AirSimSettings
from drone_nav.task.world import DRONE_RADIUS_M

SPAWN_DROP_M = 0.6
"""As in Blocks, the default vehicle spawns above the ground and falls this far."""


class MockSimulation:
    """Time follows the wall clock unless it is paused. `advance_time` runs without waiting."""

    def __init__(
        self,
        settings: AirSimSettings,
        dialect: wire.Dialect,
        faults: FaultInjector,
        catalogue: Catalogue = BUILT_IN_CATALOGUE,
    ) -> None:
        self.settings, self.dialect, self.faults = settings, dialect, faults
        self._default_name, default_vehicle = settings.default_vehicle
        ground_z = -default_vehicle.z - SPAWN_DROP_M - DRONE_RADIUS_M
        self.scene = MockScene(ground_z, catalogue, faults)
        self.vehicles = {
            name: MockVehicle(vehicle, self.scene, faults)
            for name, vehicle in sorted(
                (settings.vehicles or dict([settings.default_vehicle])).items()
            )
        }
        self.clock_speed = int(settings.clock_speed) or settings.clock_speed
        self.time_s, self.is_paused, self.is_deadlocked = 0.0, False, False
        self._wall_time_s = time.monotonic()

    def get_vehicle(self, name: str = "") -> MockVehicle:
        """Return the vehicle `name`. The empty name selects the default vehicle."""
        if (name := name or self._default_name) not in self.vehicles:
            raise ValueError(f"no vehicle {name!r}")
        return self.vehicles[name]

    def sync_to_wall_clock(self) -> None:
        previous_s, self._wall_time_s = self._wall_time_s, time.monotonic()
        if not self.is_paused:
            self.advance_time((self._wall_time_s - previous_s) * self.clock_speed)

    def advance_time(self, duration_s: float) -> None:
        for vehicle in self.vehicles.values():
            vehicle.advance_time(duration_s)
        self.time_s += duration_s

    def start_move(self, vehicle_name: str, goal: ControlGoal, duration_s: float) -> MoveResult:
        vehicle = self.get_vehicle(vehicle_name)
        if vehicle.pending_move and self.is_paused and self.faults.should_trigger("deadlock"):
            self.is_deadlocked = True
            raise CallHang
        return vehicle.start_move(goal, duration_s)

    def require_known(self, is_known: bool, message: str) -> None:
        """Reject a name for which AirSim dereferences a null pointer. `fragile` crashes too."""
        if not is_known:
            raise (ServerCrash if self.faults.should_trigger("fragile") else ValueError)(message)

    def get_mount(self, vehicle_name: str, camera_name: str) -> CameraMount:
        mounts = self.get_vehicle(vehicle_name).mounts
        self.require_known(camera_name in mounts, f"no camera {camera_name!r}")
        return mounts[camera_name]

    def capture_image(self, vehicle_name: str, request: wire.ImageRequest) -> wire.ImageResponse:
        vehicle, faults = self.get_vehicle(vehicle_name), self.faults
        mount = vehicle.mounts.get(request.camera_name)
        if not mount or request.image_type or request.pixels_as_float:
            raise ValueError(f"only scene images of the cameras {list(vehicle.mounts)} exist")
        position, world_from_camera = mount.get_world_pose(vehicle.pop_rendered_kinematics())
        reply = wire.ImageResponse(
            image_data_uint8=b"\0",
            camera_position=wire.Vector3r.from_z_up(position),
            camera_name=request.camera_name,
            camera_orientation=wire.Quaternionr.from_z_up(world_from_camera),
            time_stamp=round(self.time_s * 1e9),
        )
        if faults.should_trigger("empty-image") or faults.should_trigger("no-images"):
            return reply
        rgb = self.scene.render_frame(
            mount.camera, position + vehicle.spawn_point, world_from_camera
        )
        pixels = rgb if self.dialect.is_cosys else rgb[..., ::-1]
        if faults.should_trigger("four-channels"):
            pixels = np.pad(pixels, ((0, 0), (0, 0), (0, 1)), constant_values=255)
        data = cv2.imencode(".png", rgb[..., ::-1])[1] if request.compress else pixels
        return reply._replace(
            image_data_uint8=data.tobytes(),
            compress=request.compress,
            width=mount.camera.width,
            height=mount.camera.height,
        )

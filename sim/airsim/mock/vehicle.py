"""One vehicle of the mock server: its drone, pending move and cameras."""

import asyncio
from collections import deque
from dataclasses import dataclass

import numpy as np

from drone_nav.geometry.camera import Camera
from drone_nav.geometry.frames import FLU_TO_FRD, Array, euler_to_matrix
from drone_nav.sim.airsim.mock.drone import ControlGoal, MockDrone
from drone_nav.sim.airsim.mock.faults import FaultInjector
from drone_nav.sim.airsim.mock.scene import Contact, MockScene
from drone_nav.sim.airsim.settings import CameraSettings, VehicleSettings
from drone_nav.sim.airsim.wire import Kinematics, Pose, Quaternionr, Vector3r

type MoveResult = asyncio.Future[bool] | bool
FRONT_CAMERA_NAMES = ("front_center", "0", "fpv", "")


@dataclass
class CameraMount:
    camera: Camera
    pose: Pose
    """Relative to the body."""

    @staticmethod
    def from_settings(settings: CameraSettings) -> CameraMount:
        capture = settings.scene_capture
        angles = np.radians([settings.roll, settings.pitch, settings.yaw]) * FLU_TO_FRD
        return CameraMount(
            Camera(width=capture.width, height=capture.height, fov_deg=capture.fov_deg),
            Pose(
                Vector3r(settings.x, settings.y, settings.z),
                Quaternionr.from_z_up(euler_to_matrix(*angles)),
            ),
        )

    def get_world_pose(self, body: Kinematics) -> tuple[Array, Array]:
        """Return the camera's position (3,) and `world_from_camera` (3, 3), z up."""
        world_from_body = body.orientation.z_up
        return (
            body.position.z_up + world_from_body @ self.pose.position.z_up,
            world_from_body @ self.pose.orientation.z_up,
        )


class MockVehicle:
    def __init__(self, settings: VehicleSettings, scene: MockScene, faults: FaultInjector) -> None:
        self._scene, self._faults = scene, faults
        self.spawn_point = Vector3r(settings.x, settings.y, settings.z).z_up
        front_mount = CameraMount.from_settings(CameraSettings(x=0.46))
        self.mounts = dict.fromkeys(FRONT_CAMERA_NAMES, front_mount) | {
            name: CameraMount.from_settings(camera) for name, camera in settings.cameras.items()
        }
        self.drone = MockDrone(self._find_contact)
        self.pending_move: asyncio.Future[bool] | None = None
        self._move_remaining_s = 0.0
        self._stale_kinematics: Kinematics | None = None
        self._stale_views = deque[Kinematics]()

    @property
    def reported_kinematics(self) -> Kinematics:
        return self._stale_kinematics or self.drone.kinematics

    def pop_rendered_kinematics(self) -> Kinematics:
        """Return the state from which the next image is rendered."""
        return self._stale_views.popleft() if self._stale_views else self.drone.kinematics

    def reset(self) -> None:
        self.end_move(False)
        self.drone, self._stale_kinematics = MockDrone(self._find_contact), None

    def advance_time(self, duration_s: float) -> None:
        lag_s = min(duration_s, 0.05) * self._faults.should_trigger("lagging-pose")
        self.drone.advance_time(duration_s - lag_s)
        self._stale_kinematics = self.drone.kinematics if lag_s else None
        self.drone.advance_time(lag_s)
        self._move_remaining_s -= duration_s
        if self._move_remaining_s <= 0:
            self.end_move(True)

    def start_move(self, goal: ControlGoal, duration_s: float) -> MoveResult:
        """Replace the pending move. Without API control, return true and do nothing."""
        self.end_move(False)
        self.drone.has_api_control &= not self._faults.should_trigger("lost-control")
        if not self.drone.has_api_control:
            return True
        self.drone.start_move(goal, duration_s)
        self._move_remaining_s = duration_s
        self.pending_move = asyncio.get_running_loop().create_future()
        return self.pending_move

    def end_move(self, is_complete: bool) -> None:
        if self.pending_move:
            self.pending_move.set_result(is_complete)
            self.pending_move = None
            self.drone.cancel_move()

    def set_kinematics(self, kinematics: Kinematics) -> None:
        if self._faults.should_trigger("stale-image"):
            self._stale_views.extend([self.drone.kinematics] * (2 - len(self._stale_views)))
        if self._faults.should_trigger("stale-pose"):
            self._stale_kinematics = self.drone.kinematics
        self.drone.is_frozen |= self._faults.should_trigger("frozen-physics")
        self.drone.set_kinematics(kinematics)

    def _find_contact(self, position: Array) -> Contact | None:
        return self._scene.find_contact(position + self.spawn_point)

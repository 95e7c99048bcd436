"""The mock server's RPC methods. Each public method has the name and arguments of AirSim's."""

import re

import numpy as np

from drone_nav.geometry.frames import Array, rotate_xy, vector_to_angle
from drone_nav.sim.airsim import wire
from drone_nav.sim.airsim.mock.drone import ControlGoal
from drone_nav.sim.airsim.mock.faults import CallHang
from drone_nav.sim.airsim.mock.scene import Actor
from drone_nav.sim.airsim.mock.simulation import MockSimulation
from drone_nav.sim.airsim.mock.vehicle import MoveResult
from drone_nav.sim.airsim.wire import Kinematics, Pose, Vector3r, YawMode

TAKE_OFF_HEIGHT_M, TAKE_OFF_DURATION_S = 1.5, 3.4
MAX_CONTINUE_S = 600.0


def _create_goal(velocity: Array, z: float | None, drivetrain: int, mode: YawMode) -> ControlGoal:
    """With `drivetrain` 1, forward only, a fixed yaw is relative to the direction of travel."""
    angle = -np.radians(mode.yaw_or_rate)
    if mode.is_rate:
        return ControlGoal(velocity, z, angle)
    return ControlGoal(velocity, z, yaw=angle + drivetrain * float(vector_to_angle(velocity)))


class MockApi:
    """Arguments named `external` do not exist in Cosys-AirSim, and `ned` exists only there."""

    def __init__(self, simulation: MockSimulation) -> None:
        self._simulation, self._scene = simulation, simulation.scene

    def ping(self) -> bool:
        return True

    def getServerVersion(self) -> int:
        return self._simulation.dialect.version

    def getMinRequiredClientVersion(self) -> int:
        return self._simulation.dialect.version

    def getSettingsString(self) -> str:
        return self._simulation.settings.model_dump_json(by_alias=True)

    def listVehicles(self) -> list[str]:
        return list(self._simulation.vehicles)

    def reset(self) -> None:
        if self._simulation.faults.should_trigger("hung-reset"):
            raise CallHang
        for vehicle in self._simulation.vehicles.values():
            vehicle.reset()

    def simPause(self, is_paused: bool) -> None:
        self._simulation.is_paused = is_paused

    def simIsPaused(self) -> bool:
        return self._simulation.is_paused

    def simContinueForTime(self, seconds: float) -> None:
        simulation, faults = self._simulation, self._simulation.faults
        simulation.is_paused = not faults.should_trigger("never-pauses")
        if simulation.is_paused:
            duration_s = min(max(seconds, 0) * simulation.clock_speed, MAX_CONTINUE_S)
            simulation.advance_time(
                duration_s * (0.45 if faults.should_trigger("slow-clock") else 1)
            )

    def simContinueForFrames(self, frame_count: int) -> None:
        self.simContinueForTime(frame_count / 60)

    def enableApiControl(self, is_enabled: bool, vehicle: str) -> None:
        self._simulation.get_vehicle(vehicle).drone.has_api_control = is_enabled

    def isApiControlEnabled(self, vehicle: str) -> bool:
        return self._simulation.get_vehicle(vehicle).drone.has_api_control

    def armDisarm(self, arm: bool, vehicle: str) -> bool:
        drone = self._simulation.get_vehicle(vehicle).drone
        if drone.has_api_control:
            drone.is_armed = arm
        return drone.has_api_control

    def takeoff(self, timeout_s: float, vehicle: str) -> MoveResult:
        z = self._simulation.get_vehicle(vehicle).drone.position[2] + TAKE_OFF_HEIGHT_M
        goal = ControlGoal(np.zeros(3), z)
        return self._simulation.start_move(vehicle, goal, min(timeout_s, TAKE_OFF_DURATION_S))

    def land(self, timeout_s: float, vehicle: str) -> MoveResult:
        z = self._simulation.get_vehicle(vehicle).drone.position[2]
        duration_s = min(timeout_s, abs(z) + TAKE_OFF_DURATION_S)
        return self._simulation.start_move(vehicle, ControlGoal(np.array([0, 0, -1.0])), duration_s)

    def hover(self, vehicle: str) -> bool:
        self.cancelLastTask(vehicle)
        return False

    def cancelLastTask(self, vehicle: str) -> None:
        self._simulation.get_vehicle(vehicle).end_move(False)

    def moveByVelocity(
        self,
        vx: float,
        vy: float,
        vz: float,
        duration_s: float,
        drivetrain: int,
        mode: YawMode,
        vehicle: str,
    ) -> MoveResult:
        goal = _create_goal(Vector3r(vx, vy, vz).z_up, None, drivetrain, mode)
        return self._simulation.start_move(vehicle, goal, duration_s)

    def moveByVelocityZ(
        self,
        vx: float,
        vy: float,
        z: float,
        duration_s: float,
        drivetrain: int,
        mode: YawMode,
        vehicle: str,
    ) -> MoveResult:
        goal = _create_goal(Vector3r(vx, vy).z_up, -z, drivetrain, mode)
        return self._simulation.start_move(vehicle, goal, duration_s)

    def moveByVelocityZBodyFrame(
        self,
        vx: float,
        vy: float,
        z: float,
        duration_s: float,
        drivetrain: int,
        mode: YawMode,
        vehicle: str,
    ) -> MoveResult:
        (yaw,) = self._simulation.get_vehicle(vehicle).drone.motion.yaw
        north, east = rotate_xy(np.array([vx, vy]), -yaw)
        return self.moveByVelocityZ(north, east, z, duration_s, drivetrain, mode, vehicle)

    def getMultirotorState(self, vehicle: str) -> wire.MultirotorState:
        """As in AirSim, the result's `collision` is never set."""
        if self._simulation.faults.should_trigger("hung-state"):
            raise CallHang
        return wire.MultirotorState(
            kinematics_estimated=self.simGetGroundTruthKinematics(vehicle),
            timestamp=round(self._simulation.time_s * 1e9),
            landed_state=int(not self._simulation.get_vehicle(vehicle).drone.is_landed),
        )

    def simGetGroundTruthKinematics(self, vehicle: str) -> Kinematics:
        return self._simulation.get_vehicle(vehicle).reported_kinematics

    def simGetCollisionInfo(self, vehicle: str) -> wire.CollisionInfo:
        """As in AirSim, reading clears `has_collided` and leaves the other fields."""
        drone = self._simulation.get_vehicle(vehicle).drone
        collision, drone.collision = drone.collision, drone.collision._replace(has_collided=False)
        return collision

    def simGetVehiclePose(self, vehicle: str) -> Pose:
        return Pose(*self.simGetGroundTruthKinematics(vehicle)[:2])

    def simSetVehiclePose(self, pose: Pose, ignore_collision: bool, vehicle: str) -> None:
        target = self._simulation.get_vehicle(vehicle)
        target.set_kinematics(target.drone.kinematics._replace(**pose._asdict()))

    def simSetKinematics(self, state: Kinematics, ignore_collision: bool, vehicle: str) -> None:
        self._simulation.get_vehicle(vehicle).set_kinematics(state)

    def simGetImages(
        self, requests: list[wire.ImageRequest], vehicle: str, external: bool = False
    ) -> list[wire.ImageResponse]:
        return [self._simulation.capture_image(vehicle, request) for request in requests]

    def simGetImage(
        self, camera: str, image_type: int, vehicle: str, external: bool = False
    ) -> bytes:
        request = wire.ImageRequest(camera, image_type, compress=True)
        return bytes(self._simulation.capture_image(vehicle, request).image_data_uint8)

    def simGetCameraInfo(
        self, camera: str, vehicle: str, external: bool = False
    ) -> wire.CameraInfo:
        mount = self._simulation.get_mount(vehicle, camera)
        body = self._simulation.get_vehicle(vehicle).drone.kinematics
        return wire.CameraInfo(Pose.from_z_up(*mount.get_world_pose(body)), mount.camera.fov_deg)

    def simSetCameraPose(
        self, camera: str, pose: Pose, vehicle: str, external: bool = False
    ) -> None:
        self._simulation.get_mount(vehicle, camera).pose = pose

    def simSetCameraFov(
        self, camera: str, fov_deg: float, vehicle: str, external: bool = False
    ) -> None:
        mount = self._simulation.get_mount(vehicle, camera)
        mount.camera = mount.camera.replace(fov_deg=fov_deg)

    def simListAssets(self) -> list[str]:
        return list(self._scene.asset_meshes)

    def simListSceneObjects(self, pattern: str) -> list[str]:
        names = (*self._simulation.vehicles, *self._scene.actors)
        return [name for name in names if re.fullmatch(pattern, name)]

    def simSpawnObject(
        self, name: str, asset: str, pose: Pose, scale: Vector3r, physics: bool, blueprint: bool
    ) -> str:
        is_known = asset in self._scene.asset_meshes and not blueprint
        self._simulation.require_known(is_known, f"no asset {asset!r}")
        return self._scene.spawn_actor(name, Actor(asset, pose, scale))

    def simDestroyObject(self, name: str) -> bool:
        return self._scene.destroy_actor(name)

    def simGetObjectPose(self, name: str, ned: bool = True) -> Pose:
        if vehicle := self._simulation.vehicles.get(name):
            position = Vector3r.from_z_up(vehicle.drone.position + vehicle.spawn_point)
            return Pose(position, vehicle.drone.kinematics.orientation)
        if actor := self._scene.actors.get(name):
            return actor.pose
        return Pose(Vector3r(*[np.nan] * 3), wire.Quaternionr(*[np.nan] * 4))

    def simSetObjectPose(self, name: str, pose: Pose, teleport: bool) -> bool:
        return self._scene.update_actor(name, pose=pose)

    def simSetObjectScale(self, name: str, scale: Vector3r) -> bool:
        return self._scene.update_actor(name, scale=scale)

    def simSetObjectMaterialFromTexture(self, name: str, path: str, component: int) -> bool:
        return self._scene.set_texture(name, path)

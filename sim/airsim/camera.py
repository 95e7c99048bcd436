"""Configures an AirSim camera to match the model's, and captures its frames."""

from typing import NamedTuple

import cv2
import numpy as np

from drone_nav.errors import InputError
from drone_nav.geometry.camera import Camera
from drone_nav.geometry.frames import Array
from drone_nav.sim.airsim.flight_control import FlightController
from drone_nav.sim.airsim.rpc import RpcClient, RpcError
from drone_nav.sim.airsim.settings import CAMERA_DROP_M
from drone_nav.sim.airsim.wire import CameraInfo, ImageRequest, ImageResponse, Pose

MAX_ATTEMPTS = 5
STALE_M, STALE_RAD = 0.15, 0.2
"""A frame is stale if its pose differs by this much from the camera's current pose."""
OFFSET_TOLERANCE_M = 0.02


class CameraFrame(NamedTuple):
    """An RGB image (H, W, 3), and its camera's pose relative to the spawn point, z up."""

    image: Array
    position: Array
    world_from_camera: Array


class CameraParameters(NamedTuple):
    width: int
    height: int
    fov_deg: float
    offset: Array
    """(3,): the position in the body frame."""
    body_from_camera: Array


def _compute_rotation_angle(first: Array, second: Array) -> float:
    return float(np.arccos(np.clip((np.trace(first.T @ second) - 1) / 2, -1, 1)))


def check_image_size(actual: CameraParameters, expected: Camera) -> str | None:
    """Return an error message if `actual` images cannot be cropped and shrunk to `expected`."""
    is_tall_enough = actual.height * expected.width >= expected.height * actual.width
    if actual.width >= expected.width and is_tall_enough:
        return None
    return (
        f"its images are {actual.width} x {actual.height}, and the model needs "
        f"{expected.width} x {expected.height}"
    )


def check_fov_and_pitch(actual: CameraParameters, expected: Camera) -> list[str]:
    """Return a message for each of the field of view and orientation that differs."""
    errors = []
    if abs(actual.fov_deg - expected.fov_deg) > 0.5:
        errors.append(
            f"its field of view is {actual.fov_deg:.1f} degrees, not {expected.fov_deg:g}"
        )
    if _compute_rotation_angle(actual.body_from_camera, expected.body_from_camera) > np.radians(1):
        pitch_deg = 0 - np.degrees(np.arcsin(actual.body_from_camera[2, 0]))
        errors.append(
            f"its pitch is {pitch_deg:.1f} degrees down, and should be {expected.pitch_deg:g} with "
            "no roll or yaw"
        )
    return errors


class AirSimCamera:
    """The camera `name` of the default vehicle, which must be at rest during construction."""

    def __init__(
        self, client: RpcClient, controller: FlightController, name: str, expected: Camera
    ) -> None:
        self.name, self.expected = name, expected
        self._client, self._controller = client, controller
        self._vehicle_arguments = ("",) if client.dialect.is_cosys else ("", False)
        try:
            self.original_parameters = self._parameters = self._read_parameters()
        except RpcError as error:
            raise InputError(f"camera = {name!r}: {error}") from None

    def apply_expected_parameters(self) -> None:
        """Set the expected field of view and pitch, `CAMERA_DROP_M` below the body."""
        if error := check_image_size(self._parameters, self.expected):
            raise InputError(
                f"AirSim at {self._client.address}, camera {self.name!r}: {error}; see "
                "`drone-nav airsim settings`"
            )
        if check_fov_and_pitch(self._parameters, self.expected):
            self._set_parameters(
                self._parameters._replace(
                    fov_deg=self.expected.fov_deg, body_from_camera=self.expected.body_from_camera
                )
            )
        self.set_drop(CAMERA_DROP_M)
        self._controller.advance_time(0.04)
        if errors := check_fov_and_pitch(self._read_parameters(), self.expected):
            raise self._client.create_fault(f"did not configure camera {self.name!r}: {errors[0]}")

    def set_drop(self, drop_m: float) -> None:
        """Mount the camera `drop_m` directly below the body's origin."""
        offset = np.array([0, 0, -drop_m])
        if np.abs(self._parameters.offset - offset).max() > OFFSET_TOLERANCE_M:
            self._set_parameters(self._parameters._replace(offset=offset))

    def restore_parameters(self) -> None:
        if self._parameters is not self.original_parameters:
            self._set_parameters(self.original_parameters)

    def capture_frame(self) -> CameraFrame:
        """Return a frame of the expected size from the current pose, retrying stale ones."""
        mount = self._parameters
        for _ in range(MAX_ATTEMPTS):
            frame, state = self._request_image(), self._controller.state
            position = state.position + state.world_from_body @ mount.offset
            error_m = np.linalg.norm(position - frame.position)
            error_rad = _compute_rotation_angle(
                state.world_from_body @ mount.body_from_camera, frame.world_from_camera
            )
            if error_m < STALE_M and error_rad < STALE_RAD:
                return frame._replace(image=self._crop_and_resize(frame.image))
            self._controller.advance_time(0.01)
        raise self._client.create_fault(
            f"returned {MAX_ATTEMPTS} stale images in a row, the last from {error_m:.2f} m away"
        )

    def _crop_and_resize(self, image: Array) -> Array:
        height, width, _ = image.shape
        margin = max(height - round(width * self.expected.height / self.expected.width), 0) // 2
        size = self.expected.width, self.expected.height
        return cv2.resize(image[margin : height - margin], size, interpolation=cv2.INTER_AREA)

    def _set_parameters(self, parameters: CameraParameters) -> None:
        self._parameters = parameters
        pose = Pose.from_z_up(parameters.offset, parameters.body_from_camera)
        self._client.call(
            "simSetCameraFov", self.name, parameters.fov_deg, *self._vehicle_arguments
        )
        self._client.call("simSetCameraPose", self.name, pose, *self._vehicle_arguments)

    def _read_parameters(self) -> CameraParameters:
        # An unknown name crashes AirSim in every call except simGetImages, so that comes first.
        height, width, _ = self._request_image().image.shape
        info = self._client.call_typed(
            CameraInfo, "simGetCameraInfo", self.name, *self._vehicle_arguments
        )
        state = self._controller.state
        body_from_world = state.world_from_body.T
        offset = body_from_world @ (info.pose.position.z_up - state.position)
        body_from_camera = body_from_world @ info.pose.orientation.z_up
        return CameraParameters(width, height, info.fov, offset, body_from_camera)

    def _request_image(self) -> CameraFrame:
        """Return a frame at AirSim's resolution, retrying empty, black and malformed replies."""
        client, message = self._client, ""
        arguments = [ImageRequest(self.name)], *self._vehicle_arguments
        for _ in range(MAX_ATTEMPTS):
            for reply in client.call_typed(list[ImageResponse], "simGetImages", *arguments):
                pixels = np.frombuffer(bytes(reply.image_data_uint8), np.uint8)
                area, message = reply.width * reply.height, reply.message
                position, orientation = reply.camera_position, reply.camera_orientation
                has_pose = np.isfinite([*position, *orientation]).all() and any(orientation)
                if area > 0 and len(pixels) in (3 * area, 4 * area) and pixels.any() and has_pose:
                    image = pixels.reshape(reply.height, reply.width, -1)
                    rgb = image[..., :3] if client.dialect.is_cosys else image[..., 2::-1]
                    return CameraFrame(np.ascontiguousarray(rgb), position.z_up, orientation.z_up)
        raise client.create_fault(
            f"returned {MAX_ATTEMPTS} empty images in a row "
            f"({message or 'was it started with -nullrhi?'})"
        )

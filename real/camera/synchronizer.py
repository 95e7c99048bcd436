"""Pairs each frame with the pose at its capture time, and detects a failed camera."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from drone_nav.errors import VehicleFault
from drone_nav.geometry.camera import Camera
from drone_nav.geometry.frames import Array
from drone_nav.real.camera.capture import Frame, FrameSource
from drone_nav.real.camera.config import CameraConfig
from drone_nav.real.camera.rectifier import FrameRectifier
from drone_nav.real.safety.blackbox import BlackBox
from drone_nav.real.safety.host import SupervisorHost
from drone_nav.task.checks import CheckResult

MAX_FRAME_AGE_S, FIRST_FRAME_TIMEOUT_S = 0.4, 10.0
FROZEN_MOTION_THRESHOLD = 0.08
"""In metres or radians. After this much motion, a live camera cannot repeat a frame exactly."""
MIN_COVERAGE, MIN_PIXEL_DEVIATION = 0.9, 2.0


class PosedImage(NamedTuple):
    image: Array
    """(H, W, 3) RGB bytes."""
    camera_position: Array
    """(3,) in the arena frame."""
    world_from_camera: Array


class FramePoseSynchronizer:
    def __init__(
        self,
        config: CameraConfig,
        model_camera: Camera,
        source: FrameSource,
        host: SupervisorHost,
        black_box: BlackBox,
    ) -> None:
        self._config = config
        self._model_camera = model_camera
        self._source = source
        self._host = host
        self._black_box = black_box
        self._rectifier = FrameRectifier(config, model_camera)
        self._last_change: tuple[Array, Array, Array] | None = None
        """The last distinct frame, with the position and rotation at which it first appeared."""
        self._frame_count = 0

    def check_camera(self) -> CheckResult:
        """Run the camera's preflight check, waiting for its first frame if necessary."""
        deadline_s = self._host.get_time() + FIRST_FRAME_TIMEOUT_S
        while self._source.get_latest_frame() is None and self._host.get_time() < deadline_s:
            self._host.sleep(0.1)
        problem = self._find_camera_problem()
        description = "live, {} x {}".format(*self._rectifier.input_size)
        return CheckResult("camera", not problem, problem or description)

    def capture_image(self) -> PosedImage:
        """Return and log the newest frame. Raises `VehicleFault` if it is stale or frozen."""
        frame = self._get_valid_frame()
        capture_time_s = frame.arrival_time_s - self._config.latency_s
        position, world_from_body = self._host.call("get_pose_at", capture_time_s)
        self._raise_if_frozen(frame.bgr, position, world_from_body)
        posed = PosedImage(
            self._rectifier.rectify_frame(frame.bgr),
            position + world_from_body @ self._config.position,
            world_from_body @ self._model_camera.body_from_camera,
        )
        self._frame_count += 1
        name = f"frames/{self._frame_count:06}.png"
        self._black_box.write_file(name, cv2.imencode(".png", posed.image[..., ::-1])[1].tobytes())
        self._black_box.append_row(
            "frames",
            capture_time_s,
            file=name,
            camera_position=posed.camera_position,
            world_from_camera=posed.world_from_camera,
        )
        return posed

    def close(self) -> None:
        self._source.close()

    def _find_camera_problem(self) -> str:
        if (coverage := self._rectifier.coverage) < MIN_COVERAGE:
            return (
                f"it covers {coverage:.0%} of the model's view, which is "
                f"{self._model_camera.fov_deg:g} degrees wide and "
                f"{self._model_camera.pitch_deg:g} degrees down"
            )
        try:
            frame = self._get_valid_frame()
        except VehicleFault as fault:
            return f"{fault}; check camera.source and camera.calibration"
        if frame.bgr.std() < MIN_PIXEL_DEVIATION:
            return "its image is blank; remove the lens cap, and turn on the lights"
        return ""

    def _get_valid_frame(self) -> Frame:
        frame = self._source.get_latest_frame()
        if frame is None or self._host.get_time() - frame.arrival_time_s > MAX_FRAME_AGE_S:
            raise VehicleFault(f"the camera has sent no frame for {MAX_FRAME_AGE_S:g} s")
        if (size := frame.bgr.shape[1::-1]) != (calibrated_size := self._rectifier.input_size):
            raise VehicleFault(
                f"the camera's frames are {size}, but it was calibrated at {calibrated_size}"
            )
        return frame

    def _raise_if_frozen(self, bgr: Array, position: Array, world_from_body: Array) -> None:
        if self._last_change is None or not np.array_equal(bgr, self._last_change[0]):
            self._last_change = bgr, position, world_from_body
            return
        _, last_position, last_rotation = self._last_change
        motion = max(
            math.dist(position, last_position), np.abs(world_from_body - last_rotation).max()
        )
        if motion > FROZEN_MOTION_THRESHOLD:
            raise VehicleFault("the camera is frozen")

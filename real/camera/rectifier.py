"""Maps frames of the real camera to the camera that the model was trained for."""

import math

import cv2
import numpy as np

from drone_nav.geometry.camera import Camera
from drone_nav.geometry.frames import Array, euler_to_matrix
from drone_nav.real.camera.config import CameraConfig

OPTICAL_FROM_CAMERA = np.array([[0.0, -1, 0], [0, 0, -1], [1, 0, 0]])
MAX_OVERSAMPLING = 4


def _create_camera_matrix(fx: float, fy: float, cx: float, cy: float) -> Array:
    return np.array([[fx, 0, cx], [0, fy, cy], [0, 0, 1]])


class FrameRectifier:
    """Undistorts a frame, then rotates and crops it to the pitch and field of view of `target`."""

    def __init__(self, config: CameraConfig, target: Camera) -> None:
        source = config.calibration
        self._output_size = target.width, target.height
        oversampling = min(max(round(source.fx / target.focal_px), 1), MAX_OVERSAMPLING)
        width, height = oversampling * target.width, oversampling * target.height
        focal_px = oversampling * target.focal_px
        body_from_source = euler_to_matrix(0, math.radians(config.pitch_deg), 0)
        target_from_source = target.body_from_camera.T @ body_from_source
        self._pixel_maps = u, v = cv2.initUndistortRectifyMap(
            _create_camera_matrix(source.fx, source.fy, source.cx, source.cy),
            np.array(source.distortion),
            OPTICAL_FROM_CAMERA @ target_from_source @ OPTICAL_FROM_CAMERA.T,
            _create_camera_matrix(focal_px, focal_px, (width - 1) / 2, (height - 1) / 2),
            (width, height),
            cv2.CV_32FC1,
        )
        self.input_size = source.width, source.height
        is_covered = (u > -1) & (u < source.width) & (v > -1) & (v < source.height)
        self.coverage = float(is_covered.mean())
        """The fraction of the pixels of `target` that the real camera sees."""

    def rectify_frame(self, bgr: Array) -> Array:
        """Return the RGB image (H, W, 3) of the target camera."""
        image = cv2.remap(bgr, *self._pixel_maps, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
        image = cv2.resize(image, self._output_size, interpolation=cv2.INTER_AREA)
        return np.ascontiguousarray(image[..., ::-1])

"""The image degradation of a low-cost, calibrated camera."""

import math

import cv2
import numpy as np

from drone_nav.geometry.camera import Camera
from drone_nav.geometry.frames import Array

BARREL_DISTORTION = 0.03
"""The relative radial distortion at the image's corners."""
OVERSAMPLING = 1.25
VIGNETTING = 0.18
NOISE_STD = 2.0
JPEG_QUALITY = 80


class CameraModel:
    """Converts images from `pinhole`, a wider and oversampled camera, to frames of `camera`."""

    def __init__(self, camera: Camera) -> None:
        width, height = (
            math.ceil(OVERSAMPLING * (side * (1 + BARREL_DISTORTION) + 1))
            for side in (camera.width, camera.height)
        )
        fov_deg = math.degrees(2 * math.atan(width / 2 / (OVERSAMPLING * camera.focal_px)))
        self.pinhole = camera.model_copy(
            update={"width": width, "height": height, "fov_deg": fov_deg}
        )
        size = np.array([camera.width, camera.height])
        offsets = np.dstack(np.meshgrid(*map(np.arange, size))) + 0.5 - size / 2
        radius_squared = (offsets**2).sum(axis=2, keepdims=True) / (size**2 / 4).sum()
        sources = OVERSAMPLING * offsets * (1 + BARREL_DISTORTION * radius_squared)
        self._source_map = (sources + np.array([width - 1, height - 1]) / 2).astype(np.float32)
        self._gain = (1 - VIGNETTING * radius_squared).astype(np.float32)

    def apply(self, image: Array, rng: np.random.Generator) -> Array:
        """Apply blur, distortion, vignetting, noise and JPEG compression to RGB bytes `image`."""
        blurred = cv2.GaussianBlur(image, (3, 3), 0.55)
        source_u, source_v = self._source_map[..., 0], self._source_map[..., 1]
        distorted = cv2.remap(blurred, source_u, source_v, cv2.INTER_LINEAR)
        noise = NOISE_STD * rng.standard_normal(self._gain.shape, np.float32)
        rgb = np.clip(distorted * self._gain + noise, 0, 255).astype(np.uint8)
        bgr = cv2.cvtColor(rgb, cv2.COLOR_RGB2BGR)
        _, jpeg = cv2.imencode(".jpg", bgr, [cv2.IMWRITE_JPEG_QUALITY, JPEG_QUALITY])
        return np.asarray(cv2.imdecode(jpeg, cv2.IMREAD_COLOR))[..., ::-1]

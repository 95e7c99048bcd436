"""Randomised camera and pose errors."""

from functools import cache

import cv2
import numpy as np

from drone_nav.geometry.frames import Array, euler_to_matrix

MOUNTING_STD_DEG, MAX_LATENCY_S = 1.4, 0.15
MAX_POSE_STD = np.array([0.03, 0.03, np.radians(1.5)])
"""The upper limits of the standard deviations of x, y and yaw, in metres and radians."""
NOISE_FRAME_COUNT = 16


@cache
def _generate_noise_frames(shape: tuple[int, ...]) -> Array:
    return np.random.default_rng(0).normal(0, 16, (NOISE_FRAME_COUNT, *shape)).astype(np.int8)


class SensorNoise:
    """One flight's exposure, blur, pixel noise, mounting error, latency and pose noise."""

    def __init__(self, rng: np.random.Generator) -> None:
        self._rng = rng
        self.mounting_error = euler_to_matrix(*np.radians(rng.normal(0, MOUNTING_STD_DEG, 3)))
        self.latency_s = rng.uniform(0, MAX_LATENCY_S)
        self._pose_std = rng.random() * MAX_POSE_STD
        self._blur_px, self._noise_gain = rng.uniform(0.2, 0.95), rng.uniform(0, 0.7) ** 2
        gain = rng.uniform(0.7, 1.25) * rng.uniform(0.9, 1.1, 3)
        curve = np.linspace(rng.uniform(0, 0.08), 1, 256)[:, None, None] ** rng.uniform(0.75, 1.3)
        self._exposure_table = (255 * gain * curve).clip(0, 255).astype(np.uint8)

    def sample_pose_error(self) -> Array:
        """Return an independent error (3,) in x, y and yaw."""
        return np.asarray(self._rng.normal(0, self._pose_std))

    def apply_to_frame(self, frame: Array) -> None:
        """Apply exposure, blur and pixel noise to RGB bytes `frame` (H, W, 3), in place."""
        blurred = cv2.GaussianBlur(cv2.LUT(frame, self._exposure_table), (3, 3), self._blur_px)
        noise = _generate_noise_frames(frame.shape)[self._rng.integers(NOISE_FRAME_COUNT)]
        frame[:] = cv2.addWeighted(blurred, 1, noise, self._noise_gain, 0, dtype=cv2.CV_8U)

"""Estimates a camera's intrinsics from images of a checkerboard."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

import cv2
import numpy as np

from drone_nav.errors import InputError
from drone_nav.geometry.frames import Array
from drone_nav.io.text_files import check_size_limit
from drone_nav.real.camera.config import Intrinsics

IMAGE_SUFFIXES = (".png", ".jpg", ".jpeg", ".bmp", ".tif", ".tiff")
MIN_IMAGE_COUNT, MAX_IMAGE_COUNT = 6, 200
MAX_IMAGE_MB = 128
MAX_REPROJECTION_ERROR = 0.002
"""As a fraction of the image width."""
MAX_FOCAL_DEVIATION = 0.02
"""The standard deviation of `fx`, as a fraction of it."""
MIN_TILT_RANGE_DEG = 10

log = logging.getLogger(__name__)


def _list_images(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    return sorted(file for file in path.glob("[!.]*") if file.suffix.lower() in IMAGE_SUFFIXES)


def _read_images(paths: Sequence[Path]) -> Iterator[tuple[Path, Array]]:
    """Yield each file of `paths`, which may include directories, with its greyscale image."""
    files = [file for path in paths for file in _list_images(path)]
    if len(files) > MAX_IMAGE_COUNT:
        raise InputError(f"{len(files)} images is over the limit of {MAX_IMAGE_COUNT}")
    for file in files:
        image = None
        if file.is_file():
            check_size_limit(file, file.stat().st_size, MAX_IMAGE_MB)
            with suppress(cv2.error):  # The file is empty, or exceeds OpenCV's pixel limit.
                image = cv2.imdecode(np.fromfile(file, np.uint8), cv2.IMREAD_GRAYSCALE)
        if image is None:
            raise InputError(f"{file}: not an image")
        yield file, image


def _detect_corners(
    paths: Sequence[Path], corner_counts: tuple[int, int]
) -> tuple[list[Array], tuple[int, ...]]:
    """Return the corner pixels of each image that shows the whole board, and (width, height)."""
    detections: list[Array] = []
    image_size = None
    for file, image in _read_images(paths):
        if (image_size := image_size or image.shape[::-1]) != image.shape[::-1]:
            raise InputError(
                f"{file}: is {image.shape[::-1]} pixels, but the previous images are {image_size}"
            )
        is_found, corners = cv2.findChessboardCornersSB(image, corner_counts)
        if is_found:
            detections.append(corners)
        else:
            log.warning("%s: no complete board found; skipped.", file)
    if image_size is None or len(detections) < MIN_IMAGE_COUNT:
        raise InputError(
            f"a board of {corner_counts[0]}x{corner_counts[1]} inner corners is in "
            f"{len(detections)} images, and {MIN_IMAGE_COUNT} are required; see --corners"
        )
    return detections, image_size


def calibrate_camera(
    paths: Sequence[Path], corner_counts: tuple[int, int]
) -> tuple[Intrinsics, float]:
    """Return the intrinsics, and the RMS reprojection error in pixels.

    `corner_counts` is the number of inner corners along each side of the board.
    """
    detections, (width, height) = _detect_corners(paths, corner_counts)
    board_points = np.array(
        [(x, y, 0) for y in range(corner_counts[1]) for x in range(corner_counts[0])], np.float32
    )
    error_px, matrix, distortion, rotations, _, deviations, *_ = cv2.calibrateCameraExtended(
        [board_points] * len(detections), detections, (width, height), np.eye(3), np.zeros(5)
    )
    normals = np.array([cv2.Rodrigues(rotation)[0][:, 2] for rotation in rotations])
    if (
        error_px > MAX_REPROJECTION_ERROR * width
        or deviations.flat[0] > MAX_FOCAL_DEVIATION * matrix[0, 0]
        or np.abs(normals @ normals.T).min() >= np.cos(np.radians(MIN_TILT_RANGE_DEG))
    ):
        raise InputError(
            f"the images do not determine the intrinsics (error {error_px:.1f} px); take sharp "
            "images with the board tilted in different directions"
        )
    (fx, _, cx), (_, fy, cy), _ = matrix.round(3).tolist()
    k1, k2, p1, p2, k3 = distortion.round(6).ravel().tolist()
    intrinsics = Intrinsics(
        width=width, height=height, fx=fx, fy=fy, cx=cx, cy=cy, distortion=(k1, k2, p1, p2, k3)
    )
    return intrinsics, error_px

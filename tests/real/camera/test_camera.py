from contextlib import closing
from pathlib import Path

import cv2
import numpy as np
import pytest
import yaml

from drone_nav.api.rehearse import create_scene_renderer
from drone_nav.geometry.camera import Camera
from drone_nav.geometry.frames import euler_to_matrix
from drone_nav.real.camera.capture import CameraCapture, open_video_capture
from drone_nav.real.camera.config import CameraConfig, Intrinsics
from drone_nav.real.camera.rectifier import FrameRectifier
from tests.real.helpers import create_task
from tests.real.realtime_cage import CameraServer
from tests.waiting import wait_for

INTRINSICS = Intrinsics(
    width=640, height=400, fx=330, fy=335, cx=312, cy=205, distortion=(-0.12, 0.02, 0, 0, 0)
)


@pytest.fixture(scope="module")
def distort_image():
    """Convert the image of a centred pinhole camera to that of `INTRINSICS`."""
    matrix = np.array([[330.0, 0, 312], [0, 335, 205], [0, 0, 1]])
    pixels = np.indices((640, 400), np.float32).T.reshape(-1, 1, 2)
    rays = cv2.undistortPoints(pixels, matrix, np.array(INTRINSICS.distortion)).reshape(400, 640, 2)

    def distort(image, focal_px):
        pixel_map = rays * focal_px + (np.array(image.shape[1::-1]) - 1) / 2
        return cv2.remap(image, pixel_map.astype(np.float32), None, cv2.INTER_LINEAR)

    return distort


def test_slow_reader_gets_newest_frame_and_stalled_camera_does_not_block_close():
    brightnesses = []

    def get_frame():
        brightnesses.append(min(len(brightnesses), 250))
        return np.full((48, 64, 3), brightnesses[-1], np.uint8)

    with closing(CameraServer(get_frame)) as server:
        capture = CameraCapture(
            CameraConfig(source=server.url, calibration=INTRINSICS, latency_s=0)
        )
        wait_for(lambda: capture.get_latest_frame() and len(brightnesses) > 25)
        server.is_stalled = True
        wait_for(lambda: capture.get_latest_frame().bgr.mean() >= brightnesses[-1] - 3)
        capture.close()


def test_compressed_stream_is_decoded_by_one_thread(tmp_path):
    path = str(tmp_path / "clip.mp4")
    writer = cv2.VideoWriter(path, cv2.VideoWriter.fourcc(*"mp4v"), 30, (64, 48))
    for _ in range(3):
        writer.write(np.zeros((48, 64, 3), np.uint8))
    writer.release()
    capture = open_video_capture(path)
    assert capture.read()[0] and capture.get(cv2.CAP_PROP_N_THREADS) == 1


def test_distorted_camera_at_another_pitch_is_rectified_to_model_camera(distort_image):
    render = create_scene_renderer(create_task((1.5, 1.5), (2.5, 1), (1, 3)).arena, 0)
    position, world_from_body = np.array([0.3, 0.3, 0.7]), euler_to_matrix(0, 0, 0.8)
    wide = Camera(width=1200, height=800, fov_deg=110, pitch_deg=18)
    reference = Camera(width=512, height=288)
    wide_image, reference_image = (
        render(camera, position, world_from_body @ camera.body_from_camera)
        for camera in (wide, reference)
    )
    config = CameraConfig(source=0, calibration=INTRINSICS, latency_s=0, pitch_deg=18)
    rectifier = FrameRectifier(config, Camera())
    actual = rectifier.rectify_frame(distort_image(wide_image, wide.focal_px)[..., ::-1])
    expected = cv2.resize(reference_image, (128, 72), interpolation=cv2.INTER_AREA)
    assert rectifier.coverage > 0.99 and np.abs(actual.astype(int) - expected).mean() < 1.5


def test_calibrate_recovers_intrinsics(cli, distort_image):
    squares = np.kron(np.indices((7, 10)).sum(0) % 2, np.full((60, 60), 255))
    board = np.pad(squares, 60, constant_values=255).astype(np.uint8)
    centred_from_board = np.array([[1, 0, -359.5], [0, 1, -269.5], [0, 0, 1]])
    pinhole = np.array([[500, 0, 649.5], [0, 500, 449.5], [0, 0, 1]])
    Path("images").mkdir()
    poses = np.random.default_rng(0).uniform(-1, 1, (10, 5)) * (0.5, 0.5, 0.3, 250, 90)
    for index, (*angles, x, y) in enumerate(poses):
        extrinsics = np.column_stack([euler_to_matrix(*angles)[:, :2], (x, y, 750)])
        homography = pinhole @ extrinsics @ centred_from_board
        image = cv2.warpPerspective(board, homography, (1300, 900), borderValue=128)
        cv2.imwrite(f"images/{index}.PNG", distort_image(image, 500))
    assert cli("calibrate", "images", "--out", "camera.yaml")[0] == 0
    actual = Intrinsics(**yaml.safe_load(Path("camera.yaml").read_text()))
    assert (actual.fx, actual.fy, actual.cx, actual.cy) == pytest.approx(
        (330, 335, 312, 205), abs=3
    )
    assert actual.distortion[0] == pytest.approx(-0.12, abs=0.02)
    assert cli("calibrate", "images", "--out", "camera.yaml")[0] == 2
    assert "tilted" in cli("calibrate", *["images/0.PNG"] * 6, "--out", "other.yaml")[2]

"""Reads the newest frame of the drone's camera."""

import threading
import time
from typing import NamedTuple, Protocol

import cv2

from drone_nav.geometry.frames import Array
from drone_nav.real.camera.config import CameraConfig

RECONNECT_DELAY_S = 0.5


class Frame(NamedTuple):
    arrival_time_s: float
    bgr: Array


class FrameSource(Protocol):
    def get_latest_frame(self) -> Frame | None:
        """Return the newest frame, or `None` before the first. Does not block."""

    def close(self) -> None: ...


def open_video_capture(source: int | str) -> cv2.VideoCapture:
    """Open a device, a GStreamer pipeline, or a stream that FFmpeg decodes."""
    if isinstance(source, int) or source.startswith("/dev/"):
        return cv2.VideoCapture(source)
    if "!" in source and " " in source:
        return cv2.VideoCapture(source, cv2.CAP_GSTREAMER)
    # Each additional decoder thread delays an H.264 stream by one frame.
    return cv2.VideoCapture(source, cv2.CAP_FFMPEG, [cv2.CAP_PROP_N_THREADS, 1])


class CameraCapture:
    """Reads continuously in a thread: OpenCV buffers old frames, and a read can block for ever."""

    def __init__(self, config: CameraConfig) -> None:
        self._config = config
        self._close_requested = threading.Event()
        self._latest_frame: Frame | None = None
        self._thread = threading.Thread(target=self._read_frames, daemon=True)
        self._thread.start()

    def get_latest_frame(self) -> Frame | None:
        return self._latest_frame

    def close(self) -> None:
        self._close_requested.set()
        self._thread.join(2 * RECONNECT_DELAY_S)

    def _read_frames(self) -> None:
        while not self._close_requested.is_set():
            capture = open_video_capture(self._config.source)
            capture.set(cv2.CAP_PROP_FRAME_WIDTH, self._config.calibration.width)
            capture.set(cv2.CAP_PROP_FRAME_HEIGHT, self._config.calibration.height)
            while not self._close_requested.is_set() and (result := capture.read())[0]:
                self._latest_frame = Frame(time.monotonic(), result[1])
            capture.release()
            self._close_requested.wait(RECONNECT_DELAY_S)

"""Reads motion capture in a subprocess, because its library can block every Python thread."""

import multiprocessing
import time
from contextlib import suppress
from multiprocessing.connection import Connection

import numpy as np

from drone_nav.geometry.frames import quaternion_to_matrix
from drone_nav.processes import exit_with_parent
from drone_nav.real.localization.config import PoseConfig
from drone_nav.real.localization.pose import PoseSample

MAX_READ_DURATION_S = 0.01


def _stream_poses(config: PoseConfig, pipe: Connection) -> None:
    """Send (time, position, wxyz quaternion) for each frame, or an error message."""
    exit_with_parent()
    with suppress(OSError):
        try:
            import motioncapture

            system = motioncapture.connect(config.source, config.options)
            while True:
                system.waitForNextFrame()
                if (body := (bodies := system.rigidBodies).get(config.body)) is None:
                    pipe.send(f"no body {config.body!r} is in view, only {sorted(bodies)}")
                    continue
                rotation = body.rotation
                quaternion = rotation.w, rotation.x, rotation.y, rotation.z
                pipe.send((time.monotonic(), tuple(body.position), quaternion))
        except ImportError:
            pipe.send(
                "motioncapture is not installed; install the `mocap` extra, whose build needs "
                "CMake, Eigen and Boost"
            )
        except Exception as error:
            pipe.send(f"motion capture failed: {error}")


class MotionCapture:
    def __init__(self, config: PoseConfig) -> None:
        self.error_message = f"no pose received from {config.source} with {config.options}"
        context = multiprocessing.get_context("spawn")
        self._pipe, child_pipe = context.Pipe(duplex=False)
        self._process = context.Process(
            target=_stream_poses, args=(config, child_pipe), daemon=True
        )
        with child_pipe:
            self._process.start()

    def read_samples(self) -> list[PoseSample]:
        samples, deadline_s = [], time.monotonic() + MAX_READ_DURATION_S
        with suppress(EOFError, OSError):
            while time.monotonic() < deadline_s and self._pipe.poll():
                if isinstance(message := self._pipe.recv(), str):
                    self.error_message = message
                    continue
                time_s, position, quaternion = message
                samples.append(
                    PoseSample(time_s, np.array(position, float), quaternion_to_matrix(*quaternion))
                )
                self.error_message = "the pose stream has stopped"
        return samples

    def close(self) -> None:
        self._process.kill()
        self._process.join()
        self._pipe.close()

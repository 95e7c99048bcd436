"""The mock drone, with the mock motion capture and camera that observe it."""

import math
from collections.abc import Callable
from random import Random
from typing import NamedTuple, cast

import numpy as np

from drone_nav.geometry.camera import Camera
from drone_nav.geometry.frames import Array, euler_to_matrix
from drone_nav.real.camera.capture import Frame
from drone_nav.real.config import CageConfig, LandingSite
from drone_nav.real.localization.pose import PoseSample
from drone_nav.real.mavlink.transport import Endpoint, UdpChannel
from drone_nav.real.mock.airframe import Airframe
from drone_nav.real.mock.firmware import Firmware
from drone_nav.task.scene import Arena

TICK_PERIOD_S = 0.025
NET_MARGIN_M = 1.0
"""From the arena's fences to the net."""
LAB_ORIGIN, LAB_YAW = np.array([-1.5, 0.8, 0.0]), math.radians(35)
POSITION_NOISE_M = 0.0005
CAMERA = Camera(width=256, height=176, fov_deg=90, pitch_deg=18)
"""It differs from the model's camera, so that frames need rectifying, as real ones do."""

type RenderFunction = Callable[[Camera, Array, Array], Array]
"""Returns the RGB image of a camera, given its position (3,) and `world_from_camera`."""


class TruePose(NamedTuple):
    """Of the tracked point, in the arena frame."""

    position: Array
    world_from_body: Array


def create_rehearsal_config(autopilot: str, arena: Arena, site: LandingSite) -> CageConfig:
    """Return the cage of the mock drone: a net outside the fences of `arena`, up to its ceiling."""
    intrinsics = {
        "width": CAMERA.width,
        "height": CAMERA.height,
        "fx": CAMERA.focal_px,
        "fy": CAMERA.focal_px,
        "cx": (CAMERA.width - 1) / 2,
        "cy": (CAMERA.height - 1) / 2,
    }
    x_range, y_range = ((-NET_MARGIN_M, side_m + NET_MARGIN_M) for side_m in arena.extent_m)
    return CageConfig.model_validate(
        {
            "type": "mavlink",
            "autopilot": autopilot,
            "pose": {
                "source": "rehearsal",
                "origin": LAB_ORIGIN.tolist(),
                "yaw_deg": math.degrees(LAB_YAW),
            },
            "camera": {
                "source": "rehearsal",
                "calibration": intrinsics,
                "latency_s": 0.1,
                "position": (0.05, 0, 0),
                "pitch_deg": CAMERA.pitch_deg,
            },
            "net": {"x": x_range, "y": y_range, "ceiling_m": arena.height_m},
            "airframe": {"radius_m": 0.25, "below_m": 0.08, "braking_s": 0.9},
            "landing_spots": [site],
        }
    )


class MockSensors:
    """A `PoseSource` and a `FrameSource`. The mock autopilot listens on the loopback `port`."""

    error_message = "the pose stream has stopped"

    def __init__(
        self, config: CageConfig, firmware: Firmware, render: RenderFunction, seed: int
    ) -> None:
        self._config = config
        self.render = render
        self.rng = Random(seed)
        self._lab_from_arena = euler_to_matrix(0, 0, LAB_YAW)
        site = config.landing_spots[0]
        x, y, _ = self._lab_from_arena @ (site.x, site.y, 0) + LAB_ORIGIN
        yaw_ned = -math.radians(site.yaw_deg) - LAB_YAW
        self.airframe = Airframe(self.rng, complex(x, -y), yaw_ned, config.airframe.below_m)
        endpoint = Endpoint("udpin:127.0.0.1:0", 1, 1)
        self.autopilot = firmware.create_autopilot(self.airframe, endpoint)
        self.port: int = cast(UdpChannel, endpoint.channel).socket.getsockname()[1]
        self.trajectory: list[TruePose] = []
        """One entry for each tick."""
        self.distort_sample: Callable[[PoseSample], PoseSample | None] = lambda sample: sample
        self.distort_frame: Callable[[Frame], Frame] = lambda frame: frame
        self._samples: list[PoseSample] = []
        self.run_tick()

    @property
    def time_s(self) -> float:
        return (len(self.trajectory) - 1) * TICK_PERIOD_S

    def run_tick(self) -> None:
        self.autopilot.advance_to(self.time_s + TICK_PERIOD_S)
        airframe, (roll, pitch) = self.airframe, self.airframe.roll_and_pitch
        position = np.array([airframe.position.real, -airframe.position.imag, airframe.height_m])
        lab_from_body = euler_to_matrix(roll, -pitch, -airframe.yaw)
        arena_from_lab = self._lab_from_arena.T
        self.trajectory.append(
            TruePose(arena_from_lab @ (position - LAB_ORIGIN), arena_from_lab @ lab_from_body)
        )
        noise = [self.rng.gauss(0, POSITION_NOISE_M) for _ in range(3)]
        if not self._config.pose.uses_motion_capture:  # An onboard sensor aids the estimator.
            airframe.fuse_vision(airframe.position + complex(*noise[:2]), airframe.yaw)
        elif sample := self.distort_sample(
            PoseSample(self.time_s, position + noise, lab_from_body)
        ):
            self._samples.append(sample)

    def read_samples(self) -> list[PoseSample]:
        samples, self._samples = self._samples, []
        return samples

    def get_latest_frame(self) -> Frame:
        camera = self._config.camera
        tick_index = max(len(self.trajectory) - 1 - round(camera.latency_s / TICK_PERIOD_S), 0)
        position, world_from_body = self.trajectory[tick_index]
        rgb = self.render(
            CAMERA,
            position + world_from_body @ camera.position,
            world_from_body @ CAMERA.body_from_camera,
        )
        return self.distort_frame(Frame(self.time_s, np.ascontiguousarray(rgb[..., ::-1])))

    def close(self) -> None:
        self.autopilot.endpoint.channel.close()

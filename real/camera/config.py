"""The `camera` section of a cage file, and the calibration file that it names."""

from typing import Annotated, Literal

from pydantic import Field, PositiveFloat, PositiveInt

from drone_nav.io.validation import Settings

type MountOffset = Annotated[float, Field(ge=-1, le=1)]


class Intrinsics(Settings):
    """OpenCV's pinhole model, in pixels, as `drone-nav calibrate` writes it."""

    format: Literal[1] = 1
    width: PositiveInt
    height: PositiveInt
    fx: PositiveFloat
    fy: PositiveFloat
    cx: float
    cy: float
    distortion: tuple[float, float, float, float, float] = (0, 0, 0, 0, 0)


class CameraConfig(Settings):
    source: int | str = Field(union_mode="left_to_right")
    """A device index or path, an RTSP or HTTP URL, or a GStreamer pipeline."""
    calibration: Intrinsics
    """A cage file may give the path of a calibration file instead."""
    latency_s: float = Field(ge=0, le=0.5)
    position: tuple[MountOffset, MountOffset, MountOffset] = (0, 0, 0)
    """Metres forward, left and up from the tracked point."""
    pitch_deg: float = Field(default=15.0, ge=-10, le=60)

"""The cage file, which describes a real drone. Positions are in metres in the arena frame."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from drone_nav.io.text_files import normalize_path
from drone_nav.io.validation import FieldError, Location, Settings, validate_input
from drone_nav.io.yaml_files import read_yaml
from drone_nav.real.camera.config import CameraConfig, Intrinsics
from drone_nav.real.localization.config import PoseConfig
from drone_nav.real.mavlink.config import LinkConfig

MIN_GEOFENCE_SIDE_M = 1.0


def _validate_percentage(percent: float) -> float:
    if 0 < percent <= 1:
        raise ValueError(f"expected a percentage, not a fraction; did you mean {100 * percent:g}?")
    return percent


type Percentage = Annotated[float, Field(ge=0, le=100), AfterValidator(_validate_percentage)]
type NetCoordinate = Annotated[float, Field(ge=-60, le=60)]


class FlightBounds(Settings):
    """The net. The upper limits reject values in centimetres or millimetres."""

    x: tuple[NetCoordinate, NetCoordinate]
    y: tuple[NetCoordinate, NetCoordinate]
    ceiling_m: float = Field(gt=0, le=30)


class AirframeConfig(Settings):
    radius_m: float = Field(gt=0, le=1.5)
    """From the tracked point to the propeller tips."""
    below_m: float = Field(ge=0, le=1)
    """From the tracked point down to the feet."""
    braking_s: float = Field(ge=0.3, le=3)
    """Stopping distance divided by speed."""
    drift_m: float = Field(default=0.7, ge=0.2, le=10)
    """The largest horizontal drift during a landing from 0.7 m with no pose."""


class LandingSite(Settings):
    x: float
    y: float
    yaw_deg: float = 0.0


class BatteryConfig(Settings):
    take_off_percent: Percentage = 40
    land_percent: Percentage = 25
    land_volts: float | None = Field(default=None, ge=2.5, le=60)

    @model_validator(mode="after")
    def _validate_thresholds(self) -> Self:
        if not self.land_percent and not self.land_volts:
            problem = "a low battery would never cause a landing; raise it, or set land_volts"
            raise FieldError(("land_percent",), self.land_percent, problem)
        if self.land_percent and self.land_percent >= self.take_off_percent:
            problem = f"must be below take_off_percent = {self.take_off_percent:g}"
            raise FieldError(("land_percent",), self.land_percent, problem)
        return self


class CageConfig(Settings):
    type: Literal["mavlink"]
    format: Literal[1] = 1
    autopilot: Literal["px4", "ardupilot"]
    link: LinkConfig = LinkConfig()
    pose: PoseConfig
    camera: CameraConfig
    net: FlightBounds
    airframe: AirframeConfig
    landing_spots: tuple[LandingSite, ...] = Field(min_length=1, max_length=100)
    battery: BatteryConfig = BatteryConfig()

    @property
    def geofence(self) -> tuple[tuple[float, float], tuple[float, float]]:
        """The minimum and maximum (x, y) at which the drone may stop, up to 0.7 m high."""
        net, inset_m = self.net, self.airframe.radius_m + self.airframe.drift_m
        return (net.x[0] + inset_m, net.y[0] + inset_m), (net.x[1] - inset_m, net.y[1] - inset_m)

    @model_validator(mode="after")
    def _validate_geofence(self) -> Self:
        (west, south), (east, north) = self.geofence
        if min(east - west, north - south) < MIN_GEOFENCE_SIDE_M:
            problem = (
                f"leaves a geofence under {MIN_GEOFENCE_SIDE_M:g} m wide; give each axis as "
                "[minimum, maximum]"
            )
            raise FieldError(("net",), (self.net.x, self.net.y), problem)
        for index, site in enumerate(self.landing_spots):
            if not (west <= site.x <= east and south <= site.y <= north):
                problem = "nearer the net than airframe.radius_m + airframe.drift_m"
                raise FieldError(("landing_spots", index), (site.x, site.y), problem)
        return self


def read_cage(path: Path) -> CageConfig:
    """Read and validate the cage file at `path`. Connects to nothing."""
    return parse_cage(*read_yaml(path), path.parent)


def parse_cage(
    values: dict[str, Any], locate_line: Callable[[Location], str], directory: Path
) -> CageConfig:
    """Validate a cage file's `values`. The paths in it are relative to `directory`."""
    camera, link = values.get("camera"), values.get("link")
    if isinstance(camera, dict) and isinstance(name := camera.get("calibration"), str):
        calibration_path = directory / normalize_path(name)
        camera["calibration"] = validate_input(Intrinsics, *read_yaml(calibration_path))
    if isinstance(link, dict) and isinstance(name := link.get("signing_key_file"), str):
        link["signing_key_file"] = directory / normalize_path(name)
    return validate_input(CageConfig, values, locate_line)

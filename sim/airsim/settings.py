"""Reads and writes AirSim's settings.json."""

from pathlib import Path

from pydantic import BaseModel, ConfigDict, Field
from pydantic.alias_generators import to_pascal

from drone_nav.errors import InputError
from drone_nav.io.atomic import write_lines
from drone_nav.io.content_hash import compute_content_hash
from drone_nav.io.output_directory import lock_output_directory
from drone_nav.io.text_files import parse_json, read_text
from drone_nav.io.validation import create_line_locator, validate_input
from drone_nav.sim.airsim.config import DEFAULT_PORT
from drone_nav.task.world import World

CAMERA_DROP_M = 0.25
"""The camera's distance below the body. It keeps the rotors out of view, and the body above the
landmarks."""
SETTINGS_VERSION = 2.0
"""Cosys-AirSim's minimum. AirSim and Colosseum accept any version from 1.2."""
DISPLAY_GAMMA = 2.2
"""The gamma of sRGB. AirSim's default `TargetGamma`, 1.4, gives darker frames."""


class _Section(BaseModel):
    """The keys that this package uses, with AirSim's defaults. Other keys are ignored."""

    model_config = ConfigDict(alias_generator=to_pascal, populate_by_name=True, allow_inf_nan=False)


class CaptureSettings(_Section):
    image_type: int = 0
    width: int = Field(default=256, ge=1, le=8192)
    height: int = Field(default=144, ge=1, le=8192)
    fov_deg: float = Field(default=90, gt=0, lt=180, alias="FOV_Degrees")
    motion_blur_amount: float = 0
    target_gamma: float = 1.4


class _PositionedSection(_Section):
    x: float = 0
    y: float = 0
    z: float = 0


class CameraSettings(_PositionedSection):
    pitch: float = 0
    roll: float = 0
    yaw: float = 0
    capture_settings: list[CaptureSettings] = Field(default_factory=list)

    @property
    def scene_capture(self) -> CaptureSettings:
        return next(
            (capture for capture in self.capture_settings if capture.image_type == 0),
            CaptureSettings(),
        )


class VehicleSettings(_PositionedSection):
    vehicle_type: str = "SimpleFlight"
    cameras: dict[str, CameraSettings] = Field(default_factory=dict)


class AirSimSettings(_Section):
    settings_version: float = 1.2
    sim_mode: str = "Multirotor"
    view_mode: str = ""
    clock_speed: float = Field(default=1, gt=0)
    local_host_ip: str = ""
    api_server_port: int = Field(default=DEFAULT_PORT, ge=0, le=65535)
    vehicles: dict[str, VehicleSettings] = Field(default_factory=dict)

    @property
    def default_vehicle(self) -> tuple[str, VehicleSettings]:
        """The name and settings of the first vehicle in name order, which is the default."""
        return min(self.vehicles.items(), default=("SimpleFlight", VehicleSettings()))


def create_settings(
    world: World, port: int = DEFAULT_PORT, clock_speed: int = 1, headless: bool = False
) -> AirSimSettings:
    """Return settings for one drone with `world.camera`. `headless` disables the main viewport."""
    camera = world.camera
    capture = CaptureSettings.model_validate(
        camera.model_dump(include={"width", "height", "fov_deg"}) | {"target_gamma": DISPLAY_GAMMA}
    )
    mount = CameraSettings(z=CAMERA_DROP_M, pitch=-camera.pitch_deg, capture_settings=[capture])
    return AirSimSettings(
        settings_version=SETTINGS_VERSION,
        view_mode="NoDisplay" if headless else "FlyWithMe",
        clock_speed=clock_speed,
        local_host_ip="127.0.0.1",
        api_server_port=port,
        vehicles={"Drone": VehicleSettings(cameras={"fpv": mount})},
    )


def read_settings(path: Path) -> AirSimSettings:
    text = read_text(path, 1)
    return validate_input(AirSimSettings, parse_json(text, path), create_line_locator(path, text))


def write_settings(
    output_directory: Path, world: World, ports: range, clock_speed: int, headless: bool
) -> list[Path]:
    """Write `settings-PORT.json` for each of `ports`, and return the paths. Never overwrite."""
    if ports[-1] > 65535:
        raise InputError(f"port = {ports[0]}: {len(ports)} instances would need ports above 65535")
    settings = {
        f"settings-{port}.json": create_settings(world, port, clock_speed, headless)
        for port in ports
    }
    with lock_output_directory(output_directory, settings, compute_content_hash(settings)):
        for name, content in settings.items():
            write_lines(output_directory / name, [content.model_dump_json(by_alias=True, indent=2)])
    return [output_directory / name for name in settings]

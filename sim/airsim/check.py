"""Diagnoses a running AirSim instance."""

import time
from contextlib import closing
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

from drone_nav.errors import DroneNavError
from drone_nav.io.atomic import write_atomically
from drone_nav.sim.airsim.camera import AirSimCamera, check_fov_and_pitch, check_image_size
from drone_nav.sim.airsim.config import AirSimConfig
from drone_nav.sim.airsim.scene_builder import (
    describe_missing_assets,
    describe_missing_shapes,
    find_shape_assets,
)
from drone_nav.sim.airsim.scene_verification import check_arena_frame
from drone_nav.sim.airsim.session import AirSimSession
from drone_nav.sim.airsim.settings import DISPLAY_GAMMA, SETTINGS_VERSION
from drone_nav.sim.airsim.vehicle import AirSimVehicle
from drone_nav.task.checks import CheckResult
from drone_nav.task.protocols import Observation
from drone_nav.task.scene import Scene
from drone_nav.task.world import World

ZOOM = 8


def _create_results(topic: str, errors: list[str], success_text: str) -> list[CheckResult]:
    failures = [CheckResult(topic, False, error) for error in errors]
    return failures or [CheckResult(topic, True, success_text)]


def _check_server(session: AirSimSession) -> list[CheckResult]:
    settings, dialect, errors = session.settings, session.client.dialect, []
    if not settings.local_host_ip:
        errors.append('listens on every network interface; set "LocalHostIp": "127.0.0.1"')
    if dialect.is_cosys and settings.settings_version < SETTINGS_VERSION:
        errors.append(
            f"SettingsVersion is {settings.settings_version}, and Cosys-AirSim expects "
            f"{SETTINGS_VERSION}"
        )
    dialect_result = CheckResult("server", True, f"uses the {dialect.name} dialect")
    return [dialect_result, *(CheckResult("server", False, error) for error in errors)]


def _check_camera(session: AirSimSession, world: World) -> list[CheckResult]:
    try:
        camera = AirSimCamera(session.client, session.controller, session.camera_name, world.camera)
    except DroneNavError as error:
        return [CheckResult("camera", False, str(error))]
    actual = camera.original_parameters
    errors = [
        f"{error} (flights set this, and restore it)"
        for error in check_fov_and_pitch(actual, world.camera)
    ]
    errors += filter(None, [check_image_size(actual, world.camera)])
    settings = session.settings.default_vehicle[1].cameras.get(camera.name)
    if settings and abs((gamma := settings.scene_capture.target_gamma) - DISPLAY_GAMMA) > 0.2:
        errors.append(f"its TargetGamma is {gamma:g}, and sRGB frames need {DISPLAY_GAMMA}")
    return _create_results(
        "camera",
        [f"{camera.name!r}: {error}" for error in errors],
        f"{camera.name!r}, {actual.width} x {actual.height}, {actual.fov_deg:.0f} degrees",
    )


def _check_assets(session: AirSimSession) -> list[CheckResult]:
    config, assets = session.config, session.assets
    errors = describe_missing_shapes(config, assets) + describe_missing_assets(config, assets)
    return _create_results("assets", errors, ", ".join(find_shape_assets(config, assets).values()))


def _check_clock(session: AirSimSession) -> CheckResult:
    expected, start_time = session.settings.clock_speed, time.monotonic()
    try:
        session.controller.advance_time(1.0)
    except DroneNavError as error:
        return CheckResult("clock", False, str(error))
    actual = 1 / (time.monotonic() - start_time)
    if expected > 1 and expected % 1:
        text = f"AirSim rounds ClockSpeed {expected:g} down to {int(expected)}"
        return CheckResult("clock", False, text)
    if actual < 0.5 * expected:
        text = f"ClockSpeed is {expected:g}, but the measured speed is only {actual:.1f}"
        return CheckResult("clock", False, text)
    text = f"ClockSpeed {expected:g}; a simulated second took {1 / actual:.2g} s"
    return CheckResult("clock", True, text)


def annotate_frame(observation: Observation, scene: Scene, world: World) -> Image.Image:
    """Return the enlarged frame, with a cross at the projection of each landmark's base."""
    camera = world.camera
    image = Image.fromarray(observation.image[0]).resize(
        (ZOOM * camera.width, ZOOM * camera.height), Image.Resampling.NEAREST
    )
    draw = ImageDraw.Draw(image)
    projection = camera.compute_projection_matrix(
        observation.camera_position[0], observation.world_from_camera[0]
    )
    for landmark in scene.arena.landmarks:
        *scaled, depth = projection @ (landmark.x, landmark.y, 0, 1)
        u, v = ZOOM * np.array(scaled) / max(depth, 1e-6)
        if depth > 0 and 0 < u < image.width and 0 < v < image.height:
            draw.line((u - 14, v, u + 14, v), "magenta", 3)
            draw.line((u, v - 14, u, v + 14), "magenta", 3)
            draw.text(
                (u, v + 28),
                landmark.kind,
                anchor="mm",
                font_size=18,
                stroke_width=2,
                stroke_fill="black",
            )
    return image


def _check_scene(
    config: AirSimConfig, address: str, world: World, scene: Scene, frame_path: Path
) -> list[CheckResult]:
    """Verify the rendered scene, and save a frame of `scene` even if the verification fails."""
    unverified_config = config.model_copy(update={"verify_scene": False})
    try:
        with closing(AirSimVehicle(unverified_config, address, world)) as vehicle:
            errors = vehicle.find_scene_errors()
            observation = vehicle.reset(np.arange(1), [scene], [0])
    except DroneNavError as error:
        return [CheckResult("frame", False, str(error))]
    errors = errors or list(
        filter(None, [check_arena_frame(scene.arena, world.camera, observation)])
    )
    with write_atomically(frame_path) as temporary_path:
        annotate_frame(observation, scene, world).save(temporary_path)
    return [
        *_create_results("scene", errors, "the rendered shapes and colours are as expected"),
        CheckResult("frame", True, f"each landmark should stand on its cross in {frame_path}"),
    ]


def check_instance(
    config: AirSimConfig, address: str, world: World, scene: Scene, frame_path: Path
) -> list[CheckResult]:
    """Check the instance at `address`, and save an annotated frame of `scene` to `frame_path`."""
    with closing(AirSimSession(config, address)) as session:
        results = [
            *_check_server(session),
            *_check_camera(session, world),
            *_check_assets(session),
            _check_clock(session),
        ]
    return results + _check_scene(config, address, world, scene, frame_path)

"""Verifies AirSim's scene by comparing its frames with the built-in renderer's.

AirSim reports success for a texture file that it cannot read, and has no call for a mesh's size.
Colours are compared by hue, which Unreal's lighting, exposure and gamma roughly preserve.
"""

from collections.abc import Callable
from functools import partial

import cv2
import numpy as np

from drone_nav.assets.catalogue import Part
from drone_nav.assets.meshes import assemble_parts
from drone_nav.geometry.camera import Camera
from drone_nav.geometry.frames import Array
from drone_nav.sim.airsim.camera import AirSimCamera
from drone_nav.sim.airsim.scene_builder import SceneBuilder
from drone_nav.sim.airsim.session import AirSimSession
from drone_nav.sim.builtin.meshes import build_mesh_table
from drone_nav.sim.builtin.renderer import (
    RenderScene,
    build_render_scene,
    generate_grass_texture,
    render_frames,
)
from drone_nav.task.protocols import Observation
from drone_nav.task.scene import Arena

MAX_HUE_ERROR_DEG = 40
MIN_SATURATION_RATIO = 0.25
"""The least saturation of a pixel, relative to the expected one."""
MIN_EXPECTED_SATURATION, MIN_VALUE = 0.4, 0.06
"""The hue of a greyer or darker pixel is not reliable."""
MIN_SILHOUETTE_IOU = 0.7
"""Accepts a size from 84% to 120% of the expected one."""
MIN_MATCHING_FRACTION = 0.6
MIN_COMPARED_FRACTION = 0.05
"""A frame that shows less of the arena than this is not checked."""
SILHOUETTE_COLOUR = "#e000e0"
"""Magenta, which a background is unlikely to contain."""
PRIMARY_COLOURS = {"red": "#e00000", "green": "#00e000", "blue": "#0000e0"}
PROBE_DISTANCE_M = 1.2
PROBE_ROTATION_DEG = (25, 20, 40)
"""Oblique, so that each shape has a distinct silhouette."""
MAX_ATTEMPTS, RETRY_INTERVAL_S = 4, 0.2
"""Unreal can take several frames to load a material."""


def _compute_hue_and_saturation(image: Array) -> tuple[Array, Array]:
    """Return the hue in degrees and saturation (H, W) of RGB bytes. Dark pixels count as grey."""
    hsv = cv2.cvtColor(image.astype(np.float32) / 255, cv2.COLOR_RGB2HSV)
    return hsv[..., 0], hsv[..., 1] * (hsv[..., 2] > MIN_VALUE)


def _match_hue(image: Array, expected: Array) -> Array:
    """Return a mask (H, W) of the pixels of `image` that have the hue of `expected`."""
    hue, saturation = _compute_hue_and_saturation(image)
    expected_hue, expected_saturation = _compute_hue_and_saturation(expected)
    error_deg = np.abs((hue - expected_hue + 180) % 360 - 180)
    is_saturated = saturation > MIN_SATURATION_RATIO * expected_saturation
    return np.asarray(is_saturated & (error_deg < MAX_HUE_ERROR_DEG))


def _create_pixel(colour: str) -> Array:
    return np.frombuffer(bytes.fromhex(colour[1:]), np.uint8).reshape(1, 1, 3)


class SceneVerifier:
    """Renders probe objects in front of a hovering drone. It replaces the builder's scene."""

    def __init__(self, session: AirSimSession, camera: AirSimCamera, builder: SceneBuilder) -> None:
        self._session, self._camera, self._builder = session, camera, builder
        self._has_rendered_texture = False

    def find_errors(self) -> list[str]:
        """Return a message for each shape or colour that AirSim renders incorrectly."""
        errors = {
            shape: self._run_probe(shape, SILHOUETTE_COLOUR, partial(self._check_shape, shape))
            for shape in self._builder.shape_assets
        }
        if not self._has_rendered_texture:
            return [
                "it does not render the arena's colours, so it probably cannot read the texture "
                f"files in {self._builder.textures.server_path}. If it runs in Docker, in WSL or "
                "on another machine, set `textures` in a vehicle file to a shared directory, and "
                "`textures_on_server` to that directory's path there"
            ]
        if not errors["box"]:
            errors |= {
                name: self._run_probe("box", colour, partial(_check_colour, name))
                for name, colour in PRIMARY_COLOURS.items()
            }
        return [error for error in errors.values() if error]

    def _check_shape(self, shape: str, image: Array, expected: Array) -> str | None:
        actual = _match_hue(image, _create_pixel(SILHOUETTE_COLOUR))
        iou = (actual & expected).sum() / (actual | expected).sum()
        size = np.sqrt(actual.sum() / expected.sum())
        self._has_rendered_texture |= bool(size > 0.1)
        subject = f"its {shape} asset {self._builder.shape_assets[shape]!r}"
        if size <= 0.1:
            return f"{subject} is not visible, or is not coloured"
        if iou < MIN_SILHOUETTE_IOU:
            return (
                f"{subject} is not a centred {shape} 1 m across: it appears at {size:.0%} of the "
                f"expected size, and overlaps the expected silhouette by {iou:.0%}"
            )
        return None

    def _run_probe(
        self, shape: str, colour: str, check: Callable[[Array, Array], str | None]
    ) -> str | None:
        """Show one object, and return the error of `check(image, expected_mask)`, if any."""
        camera, floor = self._camera.expected, self._session.floor
        frame = self._camera.capture_frame()
        position, axis = frame.position - floor, frame.world_from_camera[:, 0]
        # A camera that looks steeply down needs a nearer probe, to keep it above the floor.
        distance_m = min(PROBE_DISTANCE_M, 0.6 * position[2] / max(-axis[2], 1e-3))
        size_m = distance_m * min(camera.width, camera.height) / (2 * camera.focal_px)
        centre = tuple(position + distance_m * axis)
        probe = Part(shape, (size_m, size_m, size_m), centre, colour, PROBE_ROTATION_DEG)
        self._builder.build_test_scene(probe)
        for _ in range(MAX_ATTEMPTS):
            frame = self._camera.capture_frame()
            mask = _render_silhouette(
                probe, camera, frame.position - floor, frame.world_from_camera
            )
            if not (error := check(frame.image, mask)):
                break
            self._session.controller.advance_time(RETRY_INTERVAL_S)
        return error


def _check_colour(name: str, image: Array, mask: Array) -> str | None:
    if _match_hue(image, _create_pixel(PRIMARY_COLOURS[name]))[mask].mean() > MIN_MATCHING_FRACTION:
        return None
    red, green, blue = np.median(image[mask], axis=0).astype(int)
    return f"it renders a {name} object as RGB ({red}, {green}, {blue})"


def _render_silhouette(
    part: Part, camera: Camera, position: Array, world_from_camera: Array
) -> Array:
    """Return the mask (H, W) of `part` above the floor, from the camera pose given."""
    table = build_mesh_table([assemble_parts([part._replace(colour=SILHOUETTE_COLOUR)])])
    scene = RenderScene(
        table, np.zeros((1, 4)), np.zeros((0, 5)), np.zeros(3), generate_grass_texture(0)
    )
    (image,) = render_frames([scene], camera, position[None], world_from_camera[None])
    return np.asarray(image[..., 1] == 0)


def _find_arena_pixels(
    arena: Arena, camera: Camera, position: Array, world_from_camera: Array
) -> Array:
    """Return a mask (H, W) of the pixels whose rays meet the floor inside `arena`."""
    v, u = np.indices((camera.height, camera.width)) + 0.5
    world_from_pixel = world_from_camera @ np.linalg.inv(camera.intrinsics)
    rays = np.dstack([u, v, np.ones_like(u)]) @ world_from_pixel.T
    points = position[:2] + position[2] * rays[..., :2] / np.maximum(-rays[..., 2:], 1e-9)
    return np.asarray(((points > 0) & (points < arena.extent_m)).all(axis=-1))


def check_arena_frame(arena: Arena, camera: Camera, observation: Observation) -> str | None:
    """Return an error message if the frame in `observation` does not show `arena`.

    It detects a missing or uncoloured floor, and an object of the AirSim map that hides it."""
    positions, rotations = observation.camera_position, observation.world_from_camera
    (expected,) = render_frames([build_render_scene(arena)], camera, positions, rotations)
    is_compared = _find_arena_pixels(arena, camera, positions[0], rotations[0])
    is_compared &= _compute_hue_and_saturation(expected)[1] > MIN_EXPECTED_SATURATION
    if is_compared.mean() < MIN_COMPARED_FRACTION:
        return None
    fraction = _match_hue(observation.image[0], expected)[is_compared].mean()
    if fraction >= MIN_MATCHING_FRACTION:
        return None
    return (
        f"only {fraction:.0%} of the arena in the first frame has the expected colours; keep the "
        "map's own objects out of the arena, which is centred on the spawn point"
    )

"""Renders an arena from any camera pose above the ground."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import cv2
import numpy as np

from drone_nav.geometry.camera import Camera
from drone_nav.geometry.frames import Array, angle_to_vector
from drone_nav.sim.builtin import raster
from drone_nav.sim.builtin.meshes import MeshTable, build_arena_table
from drone_nav.task.scene import Arena

GRASS, WATER = (111, 154, 74), (62, 124, 186)
HORIZON, ZENITH = (205, 224, 238), (110, 160, 225)
MAX_PROJECTION_COEFFICIENT = 1e12
SHADOW_RADIUS_M = 0.2
GRASS_ROUGHNESSES = (0.0, 0.6, 1.0, 1.0, 1.3)


class RenderScene(NamedTuple):
    """The rasteriser's inputs for one arena under one light."""

    table: MeshTable
    instances: Array
    """(N, 4): mesh index in `table`, x, y, yaw."""
    discs: Array
    """(D, 5): lakes and shadows; see `raster.draw_discs`."""
    sun: Array
    """(3,): the direction to the sun, scaled by its intensity."""
    ground_texture: Array
    sky: Array | None = None
    """Packed colours from horizon to zenith. The default is a blue gradient."""
    styles: Array | None = None
    """(N, 6): each instance's three scale factors and three colour gains. The default is 1."""


def pack_rgb(rgb: Array) -> Array:
    """Pack colours (..., 3) into 0x00BBGGRR words."""
    return np.asarray(np.clip(rgb, 0, 255).astype(np.int32) @ np.array([1, 1 << 8, 1 << 16], "i4"))


@cache
def generate_grass_texture(roughness: float) -> Array:
    """Return a tileable texture with 1/f noise of amplitude `roughness` in brightness and red."""
    size, rng = raster.TEXTURE_SIZE, np.random.default_rng(0)
    frequency = np.hypot(*np.meshgrid(np.fft.fftfreq(size), np.fft.fftfreq(size)))
    noise = np.fft.ifft2(np.fft.fft2(rng.normal(size=(2, size, size))) / (frequency + 0.015)).real
    brightness, redness = roughness * noise[..., None] / noise.std()
    return pack_rgb(np.array(GRASS) * (1 + 0.045 * brightness) + redness * [3, 0, 0])


@cache
def _generate_sky_gradient() -> Array:
    return pack_rgb(np.linspace(HORIZON, ZENITH, raster.SKY_SHADES))


def build_render_scene(arena: Arena, rng: np.random.Generator | None = None) -> RenderScene:
    """Build the scene for `arena`. `rng` samples the sun and grass; without it they are fixed."""
    azimuth, elevation, intensity, shadow_opacity, roughness = 4.0, 0.9, 0.5, 0.22, 1.0
    if rng is not None:
        azimuth, elevation, intensity, shadow_opacity = rng.uniform(
            (0, 0.6, 0.35, -0.1), (2 * np.pi, 1.3, 0.6, 0.35)
        )
        roughness = GRASS_ROUGHNESSES[rng.integers(len(GRASS_ROUGHNESSES))]
    sun_xy = angle_to_vector(azimuth) * np.cos(elevation)
    table = build_arena_table(tuple(arena.extent_m), arena.catalogue)
    indices = arena.catalogue.indices
    instances = [
        (indices[landmark.kind], landmark.x, landmark.y, np.radians(landmark.yaw_deg))
        for landmark in arena.landmarks
    ]
    fences = (len(table.radii) - 1, *np.divide(arena.extent_m, 2), 0)
    discs: list[tuple[float, ...]] = [
        (lake.x, lake.y, lake.radius_m, 0, int(pack_rgb(np.array(WATER)))) for lake in arena.lakes
    ]
    discs += [
        (x, y, SHADOW_RADIUS_M, min(1 - shadow_opacity, 1), 0)
        for x, y in arena.positions - 0.15 * sun_xy
    ]
    return RenderScene(
        table,
        np.array([*instances, fences], float),
        np.array(discs, float).reshape(-1, 5),
        intensity * np.append(sun_xy, np.sin(elevation)),
        generate_grass_texture(roughness),
    )


def render_frames(
    scenes: Sequence[RenderScene], camera: Camera, position: Array, world_from_camera: Array
) -> Array:
    """Render RGB bytes (B, H, W, 3) from `position` (B, 3) and `world_from_camera` (B, 3, 3)."""
    position = np.ascontiguousarray(position, float)
    projections = camera.compute_projection_matrix(position, world_from_camera)
    # The rasteriser has no bounds checks, so it must never receive NaN.
    if not np.abs(projections).max() < MAX_PROJECTION_COEFFICIENT:
        raise ValueError(f"a camera pose is not finite or is out of range: position = {position}")
    ray_matrices = np.linalg.inv(projections[..., :3])
    size = (camera.height, camera.width)
    frames = np.empty((len(scenes), *size, 3), np.uint8)
    pixels, inverse_depth = np.empty(size, np.int32), np.empty(size, np.float32)
    rgba = pixels.view(np.uint8).reshape(*size, 4)
    projected = np.empty((max(len(scene.table.vertices) for scene in scenes), 5))
    for scene, origin, projection, rays, frame in zip(
        scenes, position, projections, ray_matrices, frames, strict=True
    ):
        sky = _generate_sky_gradient() if scene.sky is None else scene.sky
        styles = np.ones((len(scene.instances), 6)) if scene.styles is None else scene.styles
        raster.draw_backdrop(pixels, origin, rays, scene.ground_texture, sky)
        raster.draw_discs(pixels, origin, rays, scene.discs)
        raster.clear_depth(inverse_depth, origin, rays)
        raster.draw_meshes(
            pixels,
            inverse_depth,
            projected,
            origin,
            projection,
            scene.sun,
            scene.instances,
            styles,
            *scene.table,
        )
        cv2.cvtColor(rgba, cv2.COLOR_RGBA2RGB, dst=frame)
    return frames


def render_overhead(arena: Arena, side_px: int, margin_m: float) -> Array:
    """Render a top-down view, north up, of `arena` with `margin_m` beyond each fence.

    Return RGB bytes (H, W, 3) with square pixels. The longer side is `side_px` pixels."""
    extent_m = np.asarray(arena.extent_m)
    half_view_m = extent_m / 2 + margin_m
    width, height = (max(round(side_px * half / half_view_m.max()), 1) for half in half_view_m)
    altitude_m = 20 * extent_m.max()
    fov_deg = np.degrees(2 * np.arctan(half_view_m.max() * (width / side_px) / altitude_m))
    camera = Camera(width=2 * width, height=2 * height, fov_deg=fov_deg)
    position = np.array([[*extent_m / 2, altitude_m]])
    world_from_camera = np.array([[[0, -1, 0], [0, 0, 1], [-1, 0, 0]]], float)
    (frame,) = render_frames([build_render_scene(arena)], camera, position, world_from_camera)
    return np.asarray(cv2.resize(frame, (width, height), interpolation=cv2.INTER_AREA))

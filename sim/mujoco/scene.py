"""The placement of meshes and lights for one flight."""

from typing import NamedTuple

import numpy as np

from drone_nav.assets.catalogue import BUILT_IN_CATALOGUE, Catalogue
from drone_nav.geometry.frames import Array, angle_to_vector, euler_to_matrix, vector_to_angle
from drone_nav.sim.mujoco.lab import WALL_HEIGHT_M
from drone_nav.task.scene import Arena
from drone_nav.task.world import ARENA_SIZE_M, FENCES

FLOOR_MESH, LAKE_MESH, FIRST_WALL_MESH, FIRST_FENCE_MESH, FIRST_LANDMARK_MESH = 0, 1, 2, 6, 10
FLOOR_MATERIAL, LAKE_MATERIAL, FIRST_PALETTE = 0, 1, 2
PALETTE_COUNT = 6
"""The first palette has the catalogue's colours, and the others perturb them."""
MAX_SCALE_ERROR = 0.2
MAX_GEOMS = 2210
"""Enough for the lab plus an arena's maximum numbers of landmarks and lakes."""


class SceneAssets(NamedTuple):
    """N mesh instances in the world frame."""

    mesh: Array
    material: Array
    position: Array
    """(N, 3)"""
    transform: Array
    """(N, 3, 3): scale, then rotation."""
    tint: Array
    """(N, 3): RGB gains."""


class SceneSpec(NamedTuple):
    assets: SceneAssets
    scale: float
    """The factor by which the lab is enlarged to contain the arena and the flight."""
    lamp_position: Array
    window_direction: Array
    lamp_colour: Array
    window_colour: Array
    ambient_colour: Array


def sample_scene_spec(
    arena: Arena,
    start_height_m: float,
    rng: np.random.Generator,
    catalogue: Catalogue = BUILT_IN_CATALOGUE,
) -> SceneSpec:
    """Place `arena` in the lab. `catalogue` is the renderer's, which orders the meshes."""
    extent_m = np.asarray(arena.extent_m)
    scale = max(
        1.0, extent_m.max() / ARENA_SIZE_M, start_height_m / 2, arena.height_m / WALL_HEIGHT_M
    )
    centre, white = np.append(extent_m / 2, 0), np.ones(3)
    lamp_position = centre + scale * rng.uniform((-1.2, -1.2, 3.8), (1.2, 1.2, 4.3))
    azimuth, warmth, lamp_intensity, window_intensity, ambient_intensity = rng.uniform(
        (0, -0.06, 0.38, 0.12, 0.48), (2 * np.pi, 0.08, 0.6, 0.3, 0.64)
    )
    colour_cast = 1 + warmth * np.array([1, 0, -1])

    rows = [(FLOOR_MESH, FLOOR_MATERIAL, centre, scale * np.eye(3), white)]
    for index, normal in enumerate(np.array(list(FENCES.values()))):
        rotation = euler_to_matrix(0, 0, vector_to_angle(normal))
        midpoint = centre * (1 + np.append(normal, 0))
        stretch = (1, extent_m[abs(normal[0])] / ARENA_SIZE_M, 1)
        rows.append((FIRST_WALL_MESH + index, FIRST_PALETTE, centre, scale * rotation, white))
        rows.append((FIRST_FENCE_MESH + index, FIRST_PALETTE, midpoint, rotation * stretch, white))
    for lake in arena.lakes:
        transform = np.diag([lake.radius_m, lake.radius_m, 1])
        rows.append((LAKE_MESH, LAKE_MATERIAL, np.append(lake.xy, 0.004 * scale), transform, white))
    for landmark in arena.landmarks:
        error = MAX_SCALE_ERROR * (rng.uniform(-0.75, 0.75) + rng.uniform(-0.25, 0.25, 3))
        rows.append(
            (
                FIRST_LANDMARK_MESH + catalogue.indices[landmark.kind],
                FIRST_PALETTE + int(rng.integers(1, PALETTE_COUNT)),
                np.append(landmark.xy, 0),
                euler_to_matrix(0, 0, np.radians(landmark.yaw_deg)) * (1 + error),
                rng.uniform(0.75, 1.15) * rng.uniform(0.94, 1.06, 3),
            )
        )
    return SceneSpec(
        SceneAssets(*map(np.array, zip(*rows, strict=True))),
        scale,
        lamp_position,
        np.append(0.9 * angle_to_vector(azimuth), -np.sqrt(1 - 0.9**2)),
        lamp_intensity * colour_cast,
        window_intensity * np.array([0.92, 0.98, 1.06]),
        ambient_intensity * colour_cast,
    )

"""Triangle meshes of the landmarks and fences, in the rasteriser's layout."""

from collections.abc import Iterable, Sequence
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np

from drone_nav.assets.catalogue import BUILT_IN_CATALOGUE, Catalogue, Part, load_built_in_classes
from drone_nav.assets.meshes import Mesh, assemble_parts, build_mesh
from drone_nav.geometry.frames import Array
from drone_nav.task.world import FENCES

FENCE_COLOURS = {"red": "#d8342c", "yellow": "#f0cc28", "blue": "#2c5cd8", "white": "#f4f4f0"}
FENCE_HEIGHT_M = 0.24
PRIMITIVES = ("box", "cylinder", "sphere", "cone")


class MeshTable(NamedTuple):
    """M meshes concatenated into flat arrays."""

    vertices: Array
    """(V, 3)"""
    faces: Array
    """(F, 3): vertex indices, relative to the first vertex of the face's mesh."""
    surfaces: Array
    """(F, 7): unit normal, plane offset along the normal, and RGB colour."""
    starts: Array
    """(M + 1, 2): the index of each mesh's first vertex and first face."""
    radii: Array
    """(M,): the radius of each mesh's bounding sphere about its origin."""


def build_fence_parts(extent_m: Sequence[float] | Array) -> list[Part]:
    """Build the four fences just outside an arena of `extent_m` (x, y), centred on the origin."""
    parts = []
    for name, (east, north) in FENCES.items():
        colour, rotation_deg = FENCE_COLOURS[name], (0, 0, 90 * abs(north))
        x, y = (extent_m[0] / 2 + 0.03) * east, (extent_m[1] / 2 + 0.03) * north
        length_m = extent_m[abs(east)]
        for z in (0.3 * FENCE_HEIGHT_M, 0.75 * FENCE_HEIGHT_M):
            parts.append(Part("box", (0.02, length_m, 0.07), (x, y, z), colour, rotation_deg))
        for offset_m in np.linspace(-0.48, 0.48, 6) * length_m:
            centre = (x + offset_m * north, y + offset_m * east, FENCE_HEIGHT_M / 2)
            parts.append(Part("box", (0.05, 0.06, FENCE_HEIGHT_M), centre, colour, rotation_deg))
    return parts


def build_mesh_table(meshes: Iterable[Mesh]) -> MeshTable:
    vertices, faces, colours = zip(*meshes, strict=True)
    corners = np.concatenate([points[face] for points, face in zip(vertices, faces, strict=True)])
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    normals /= np.linalg.norm(normals, axis=1, keepdims=True)
    offsets = (normals * corners[:, 0]).sum(axis=1)
    counts = [(0, 0), *zip(map(len, vertices), map(len, faces), strict=True)]
    return MeshTable(
        np.concatenate(vertices),
        np.concatenate(faces).astype(np.int64),
        np.column_stack([normals, offsets, np.concatenate(colours)]),
        np.cumsum(counts, axis=0, dtype=np.int64),
        np.array([np.linalg.norm(points, axis=1).max() for points in vertices]),
    )


@cache
def _build_built_in_meshes() -> list[Mesh]:
    return [build_mesh(landmark_class) for landmark_class in load_built_in_classes().values()]


@lru_cache(maxsize=16)
def build_arena_table(
    extent_m: tuple[float, ...], catalogue: Catalogue = BUILT_IN_CATALOGUE
) -> MeshTable:
    """Build a table of the `catalogue` classes, white unit `PRIMITIVES`, then the fences."""
    primitives = [
        assemble_parts([Part(shape, (1, 1, 1), (0, 0, 0.5), "#ffffff")]) for shape in PRIMITIVES
    ]
    return build_mesh_table(
        [
            *_build_built_in_meshes(),
            *map(build_mesh, catalogue.custom.values()),
            *primitives,
            assemble_parts(build_fence_parts(extent_m)),
        ]
    )

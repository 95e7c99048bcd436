"""A landmark's shape as triangles, from its parts or from its packed mesh."""

from collections.abc import Sequence
from functools import cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from drone_nav.assets.catalogue import (
    LandmarkClass,
    PackedMesh,
    Part,
)
from drone_nav.geometry.frames import Array, angle_to_vector, euler_to_matrix

UNITS_PER_M = 10_000
MAX_FACES = 800


class Mesh(NamedTuple):
    vertices: Array
    """(V, 3)"""
    faces: Array
    """(F, 3) vertex indices, counter-clockwise from outside."""
    colours: Array
    """(F, 3) RGB, 0 to 255."""


def _revolve_profile(rings: Sequence[tuple[float, float]], side_count: int) -> tuple[Array, Array]:
    """Return the vertices and faces of the solid through `rings` of (radius, z), bottom first."""
    directions = angle_to_vector((np.arange(side_count) + 0.5) * 2 * np.pi / side_count)
    vertices: list[tuple[float, float, float]] = []
    loops = []
    for radius, z in rings:
        loops.append(
            [len(vertices) + (side % side_count if radius else 0) for side in range(side_count + 1)]
        )
        vertices += [(x, y, z) for x, y in radius * directions[: side_count if radius else 1]]
    faces = []
    for low, high in pairwise(loops):
        for side in range(side_count):
            faces += [(low[side], low[side + 1], high[side + 1])]
            faces += [(low[side], high[side + 1], high[side])]
    for side in range(1, side_count - 1):
        faces += [(loops[0][0], loops[0][side + 1], loops[0][side])]
        faces += [(loops[-1][0], loops[-1][side], loops[-1][side + 1])]
    return np.array(vertices), np.array([face for face in faces if len(set(face)) == 3])


@cache
def _build_unit_shapes() -> dict[str, tuple[Array, Array]]:
    latitudes = np.linspace(-np.pi / 2, np.pi / 2, 7)
    return {
        "box": _revolve_profile([(0.5**0.5, -0.5), (0.5**0.5, 0.5)], 4),
        "cylinder": _revolve_profile([(0.5, -0.5), (0.5, 0.5)], 8),
        "cone": _revolve_profile([(0.5, -0.5), (0, 0.5)], 9),
        "sphere": _revolve_profile(
            [(r, z) for r, z in (angle_to_vector(latitudes) / 2).round(9)], 8
        ),
    }


def assemble_parts(parts: Sequence[Part]) -> Mesh:
    vertices, faces, colours, vertex_count = [], [], [], 0
    rotations = euler_to_matrix(*np.radians([part.rotation_deg for part in parts]).T)
    for part, rotation in zip(parts, rotations, strict=True):
        corners, triangles = _build_unit_shapes()[part.shape]
        vertices.append((corners * part.size) @ rotation.T + part.centre)
        faces.append(triangles + vertex_count)
        colours.append(np.tile(list(bytes.fromhex(part.colour[1:])), (len(triangles), 1)))
        vertex_count += len(corners)
    return Mesh(np.concatenate(vertices), np.concatenate(faces), np.concatenate(colours))


def compute_triangle_areas(corners: Array) -> Array:
    """Return the areas of the triangles `corners` (F, 3, 3)."""
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    return np.asarray(np.linalg.norm(normals, axis=1) / 2)


def pack_mesh(mesh: Mesh) -> PackedMesh:
    """Vertices are rounded towards the origin, so a mesh that is within its bounds stays so."""
    return PackedMesh(
        (mesh.vertices * UNITS_PER_M).round(6).astype("<i2").tobytes(),
        mesh.faces.astype("<u2").tobytes(),
        mesh.colours.round().astype(np.uint8).tobytes(),
    )


def unpack_mesh(packed: PackedMesh) -> Mesh:
    """Return each non-degenerate face in both windings, so that it is visible from either side."""
    units = np.frombuffer(packed.vertices, "<i2").reshape(-1, 3).astype(float)
    faces = np.frombuffer(packed.faces, "<u2").reshape(-1, 3).astype(np.int64)
    has_area = compute_triangle_areas(units[faces]) > 0
    faces, colours = (
        faces[has_area],
        np.frombuffer(packed.colours, np.uint8).reshape(-1, 3)[has_area],
    )
    return Mesh(units / UNITS_PER_M, np.vstack([faces, faces[:, ::-1]]), np.tile(colours, (2, 1)))


def build_mesh(landmark_class: LandmarkClass) -> Mesh:
    return (
        unpack_mesh(landmark_class.mesh)
        if landmark_class.mesh
        else assemble_parts(landmark_class.parts)
    )

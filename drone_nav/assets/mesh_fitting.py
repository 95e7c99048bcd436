"""Orients, scales and simplifies any triangle mesh to a landmark's limits."""

import fast_simplification
import numpy as np
from scipy.spatial import KDTree

from drone_nav.assets.catalogue import LANDMARK_HEIGHT_M, LANDMARK_RADIUS_M
from drone_nav.assets.mesh_files import TriangleMesh
from drone_nav.assets.meshes import (
    MAX_FACES,
    UNITS_PER_M,
    Mesh,
    compute_triangle_areas,
    pack_mesh,
    unpack_mesh,
)
from drone_nav.geometry.frames import Array, compute_xy_norm
from drone_nav.io.validation import FieldError

SAMPLE_COUNT = 50_000
PROBE_WEIGHTS = np.vstack([np.ones(3) / 3, (1 + 3 * np.eye(3)) / 6, (5 - 3 * np.eye(3)) / 12])
"""Seven points inside a triangle, in barycentric coordinates."""
FLAT_LIFT_M = 0.002


def _normalize_extent(points: Array, height_m: float = LANDMARK_HEIGHT_M) -> Array:
    """Centre `points` (..., 3) on the ground, and scale them to `height_m` or the radius limit."""
    low, high = points.reshape(-1, 3).min(axis=0), points.reshape(-1, 3).max(axis=0)
    points = points - np.append((low + high)[:2] / 2, low[2])
    divisor = max(compute_xy_norm(points).max() / LANDMARK_RADIUS_M, (high - low)[2] / height_m)
    return np.asarray(points / divisor)


def _weld_vertices(corners: Array, cell_m: float) -> tuple[Array, Array, Array]:
    """Return vertices merged within `cell_m`, the distinct faces left, and their indices."""
    cells = np.round(corners.reshape(-1, 3) / cell_m).astype(np.int64)
    cells -= cells.min(axis=0)
    keys = np.ravel_multi_index(tuple(cells.T), tuple(cells.max(axis=0) + 1))
    _, first, inverse = np.unique(keys, return_index=True, return_inverse=True)
    faces = inverse.reshape(-1, 3)
    face_indices = np.sort(np.unique(np.sort(faces, axis=1), axis=0, return_index=True)[1])
    face_indices = face_indices[compute_triangle_areas(cells[first][faces[face_indices]]) > 0]
    used, faces = np.unique(faces[face_indices], return_inverse=True)
    return corners.reshape(-1, 3)[first[used]], faces.reshape(-1, 3), face_indices


def _simplify_mesh(vertices: Array, faces: Array) -> tuple[Array, Array]:
    """Collapse edges. Disconnected fragments resist that, and are merged on ever coarser grids."""
    points, new_faces = fast_simplification.simplify(
        vertices, faces, target_count=MAX_FACES, preserve_border=True
    )
    if len(new_faces) > MAX_FACES:
        points, new_faces = fast_simplification.simplify(vertices, faces, target_count=MAX_FACES)
    corners = points[new_faces]
    if (
        compute_triangle_areas(corners).sum() < compute_triangle_areas(vertices[faces]).sum() / 2
    ):  # the collapse removed fragments
        corners = vertices[faces]
    cell_m = 1 / UNITS_PER_M
    while len((welded := _weld_vertices(corners, cell_m))[1]) > MAX_FACES:
        cell_m = max(1.3 * cell_m, 0.01)
    return welded[0], welded[1]


def _transfer_colours(corners: Array, source: TriangleMesh) -> Array:
    """Return the median colour of the surface of `source` near each triangle of `corners`."""
    rng, weights = np.random.default_rng(0), compute_triangle_areas(source.corners)
    chosen = rng.choice(len(weights), SAMPLE_COUNT, p=weights / weights.sum())
    samples = (rng.dirichlet(np.ones(3), (SAMPLE_COUNT, 1)) @ source.corners[chosen])[:, 0]
    _, nearest = KDTree(samples).query(PROBE_WEIGHTS @ corners)
    return np.asarray(np.median(source.colours[chosen[nearest]], axis=1))


def fit_mesh(triangles: TriangleMesh, up: str, height_m: float | None) -> Mesh:
    """Return the mesh at the largest allowed size, or `height_m` tall. Raises `ValueError`.

    With y up, +z becomes the landmark's front, as in glTF.
    """
    if not (has_area := compute_triangle_areas(triangles.corners) > 0).any():
        raise ValueError("none of its faces has an area; if it is compressed, export it without")
    upright = np.roll(triangles.corners[has_area], 2 - "xyz".index(up), axis=-1)
    triangles = TriangleMesh(_normalize_extent(upright), triangles.colours[has_area])
    if height_m and height_m > (max_height_m := triangles.corners[..., 2].max()) + 1e-6:
        problem = f"it would be over {2 * LANDMARK_RADIUS_M} m across; with {up} up, the most is"
        raise FieldError(("height_m",), height_m, f"{problem} {np.floor(max_height_m * 1e3) / 1e3}")
    vertices, faces, face_indices = _weld_vertices(triangles.corners, 1 / UNITS_PER_M)
    colours = triangles.colours[face_indices]
    if len(faces) > MAX_FACES:
        vertices, faces = _simplify_mesh(vertices, faces)
        colours = _transfer_colours(vertices[faces], triangles)
    if len(faces):
        vertices = _normalize_extent(vertices, height_m or LANDMARK_HEIGHT_M)
        if vertices[:, 2].max() < FLAT_LIFT_M:  # the ground would hide it
            vertices[:, 2] += FLAT_LIFT_M
        if len(unpack_mesh(pack_mesh(mesh := Mesh(vertices, faces, colours))).faces):
            return mesh
    raise ValueError("too thin or too scattered to be seen at a landmark's size")

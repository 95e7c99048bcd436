"""Reads OBJ and GLB files as coloured triangles. Import it lazily: trimesh is slow to load."""

import io
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import trimesh
from PIL import Image
from trimesh.resolvers import FilePathResolver
from trimesh.visual.material import PBRMaterial

from drone_nav.assets.meshes import MAX_FACES
from drone_nav.geometry.frames import Array
from drone_nav.io.text_files import normalize_path

MAX_FILE_MB = 32
MAX_TRIANGLES = 500_000
MAX_TEXTURE_PX = 8192
GREY = (160, 160, 160)
GAMMA = 2.2

_POINTS = np.vstack([np.eye(3), (1 - np.eye(3)) / 2])
SUBDIVISION_WEIGHTS = _POINTS[[[0, 5, 4], [5, 1, 3], [4, 3, 2], [3, 4, 5]]]
"""(4, 3, 3): the barycentric coordinates of the corners of a triangle's four subtriangles."""


class TriangleMesh(NamedTuple):
    """Triangles that share no vertices."""

    corners: Array
    """(F, 3, 3), in the file's units and axes."""
    colours: Array
    """(F, 3) sRGB, 0 to 255."""


def _normalize_obj_lines(text: str) -> Iterator[str]:
    """Yield the lines without the indents, comments and relative indices that trimesh misreads."""
    counts = {"v": 0, "vt": 0, "vn": 0}

    def resolve_indices(corner: str) -> str:
        pairs = zip(corner.split("/"), counts.values(), strict=False)
        return "/".join(str(n + 1 + int(i)) if re.fullmatch(r"-\d+", i) else i for i, n in pairs)

    for line in text.expandtabs(1).splitlines():
        key, *values = f" {line}".partition(" #")[0].split() or [""]
        if key in counts:
            counts[key] += 1
        yield " ".join(
            [key, *(map(resolve_indices, values) if key == "f" and "-" in line else values)]
        )


def _read_bytes(path: Path) -> bytes:
    if not path.is_file():
        raise ValueError(f"there is no file {path}")
    if path.stat().st_size > MAX_FILE_MB * 2**20:
        raise ValueError(f"{path} is larger than the limit of {MAX_FILE_MB} MB")
    if path.suffix.lower() not in (".obj", ".mtl"):
        return path.read_bytes()
    text = path.read_text(encoding="utf-8-sig", errors="replace")
    if "\0" in text.rstrip("\0"):
        raise ValueError(f"{path} is not UTF-8 text")
    return "\n".join(_normalize_obj_lines(text)).encode()


class _ResourceResolver(FilePathResolver):
    """Loads materials and textures, and records the failures that trimesh would ignore."""

    def __init__(self, path: Path) -> None:
        super().__init__(str(path))
        self.problems: list[str] = []

    def get(self, name: str) -> bytes:
        given_path = Path(self.parent, normalize_path(name.strip()))
        path = given_path if given_path.exists() else Path(self.parent, given_path.name)
        try:
            data = _read_bytes(path)
            if path.suffix.lower() not in (".mtl", ".bin"):
                Image.open(io.BytesIO(data))
        except (ValueError, OSError, Image.DecompressionBombError) as error:
            self.problems.append(
                str(error) if isinstance(error, ValueError) else f"{path} cannot be read"
            )
            raise
        return data


def _subdivide(values: Array) -> Array:
    """Interpolate `values` (F, 3, n) at triangles' corners to their subtriangles' (4 F, 3, n)."""
    return np.asarray(SUBDIVISION_WEIGHTS @ values[:, None]).reshape(-1, *values.shape[1:])


def _sample_texture(image: Image.Image, uv: Array) -> Array:
    """Return the mean colour of `image` in each triangle of `uv` (F, 3, 2)."""
    if max(image.size) > MAX_TEXTURE_PX:
        raise ValueError(f"a texture is over the limit of {MAX_TEXTURE_PX} pixels a side")
    pixels = np.asarray(image.convert("RGB"))[::-1]
    texels = np.floor(np.nan_to_num(SUBDIVISION_WEIGHTS.mean(axis=1) @ uv) % 1 * image.size).astype(
        int
    )
    return np.asarray(pixels[texels[..., 1] % image.height, texels[..., 0] % image.width].mean(1))


def _extract_colours(mesh: Any, is_gltf: bool, face_budget: float) -> TriangleMesh:
    """A textured mesh is subdivided into up to `face_budget` times as many faces."""
    corners, visual = mesh.vertices[mesh.faces], mesh.visual
    material = getattr(visual, "material", None)
    if isinstance(material, PBRMaterial):
        image, factor = material.baseColorTexture, material.baseColorFactor
    else:
        image, factor = getattr(material, "image", None), getattr(material, "diffuse", None)
    vertex_colours = visual.vertex_colors if visual.kind == "vertex" else None
    if material is not None:
        vertex_colours = visual.vertex_attributes.get("color")
    tints = [] if factor is None else [np.tile(factor[:3] / 255, (len(corners), 3, 1))]
    if vertex_colours is not None:
        tints.append(trimesh.visual.color.to_rgba(vertex_colours)[mesh.faces, :3] / 255)
    textured = image is not None and visual.uv is not None
    if not tints and not textured:
        return TriangleMesh(corners, np.tile(GREY, (len(corners), 1)))
    tint = np.ones_like(corners)
    if is_gltf:  # its factors and vertex colours are linear, and multiply the texture
        tint *= np.prod(tints, axis=0) ** (1 / GAMMA)
    elif not textured:
        tint = tints[-1]
    if image is None or not textured:
        return TriangleMesh(corners, 255 * tint.mean(axis=1))
    uv = visual.uv[mesh.faces, :2]
    while (face_budget := face_budget / 4) >= 1:
        corners, uv, tint = _subdivide(corners), _subdivide(uv), _subdivide(tint)
    return TriangleMesh(corners, _sample_texture(image, uv) * tint.mean(axis=1))


def _parse_mesh(path: Path, data: bytes, rgb: tuple[int, ...] | None) -> TriangleMesh:
    file_type, resolver = path.suffix.lower()[1:], _ResourceResolver(path)
    try:
        scene = trimesh.load_scene(
            io.BytesIO(data), file_type, resolver, process=False, skip_materials=rgb is not None
        )
        nodes = [scene.graph[node] for node in scene.graph.nodes_geometry]
    except Exception as error:  # trimesh's parsers fail in every way on a damaged file
        raise ValueError(f"damaged, or not in {file_type.upper()} format ({error})") from None
    if resolver.problems:
        raise ValueError(f"{resolver.problems[0]}; supply it, or give the mesh a `colour`")
    instances = [(matrix, scene.geometry[name]) for matrix, name in nodes]
    instances = [(matrix, mesh) for matrix, mesh in instances if len(getattr(mesh, "faces", ()))]
    if not (face_count := sum(len(mesh.faces) for _, mesh in instances)):
        raise ValueError("it holds no faces")
    if face_count > MAX_TRIANGLES:
        raise ValueError(f"{face_count:,} triangles is over the limit of {MAX_TRIANGLES:,}")
    corners, colours = [], []
    for matrix, mesh in instances:
        if rgb is None:
            triangles = _extract_colours(mesh, file_type == "glb", MAX_FACES / face_count)
        else:
            triangles = TriangleMesh(mesh.vertices[mesh.faces], np.tile(rgb, (len(mesh.faces), 1)))
        corners.append(triangles.corners @ matrix[:3, :3].T + matrix[:3, 3])
        colours.append(triangles.colours)
    return TriangleMesh(np.concatenate(corners), np.concatenate(colours))


def read_mesh(path: Path, rgb: tuple[int, ...] | None) -> TriangleMesh:
    """Return every object in `path`, in its own colours or all in `rgb`. Raises `ValueError`."""
    if path.suffix.lower() not in (".obj", ".glb"):
        raise ValueError("expected an .obj or .glb file")
    try:
        with np.errstate(all="ignore"):
            triangles = _parse_mesh(path, _read_bytes(path), rgb)
    except IndexError:
        raise ValueError("damaged: a face has a vertex index out of range") from None
    except OSError as error:
        raise ValueError(f"cannot be read: {error.strerror or error}") from None
    if not np.abs(triangles.corners).max() < 1e30:
        raise ValueError("a vertex is not a finite number")
    return triangles

"""The lab's floor, furniture and fences, for a default-size arena centred on the origin."""

from collections.abc import Iterator

import cv2
import numpy as np

from drone_nav.assets.catalogue import Part
from drone_nav.assets.meshes import Mesh, assemble_parts
from drone_nav.geometry.frames import Array
from drone_nav.sim.builtin.meshes import FENCE_HEIGHT_M
from drone_nav.task.world import ARENA_SIZE_M

WALL_DISTANCE_M, WALL_HEIGHT_M = 4.4, 4.5
FLOOR_PX = 512
FENCE_COLOURS = {"red": "#c23a34", "yellow": "#e2bd35", "blue": "#2f58b4", "white": "#eeede6"}
WALL_COLOURS = ("#d9d5c9", "#cfd2d0", "#ddd8cf", "#c4c8c4")
OBJECT_COLOURS = (
    "#2b2d31", "#b08a5a", "#e4e2da", "#37598f", "#a8433a", "#4f7d57", "#d58a35", "#777c83",
)  # fmt: skip
WOOD, STEEL, BLACK, CARTON = "#b99a6b", "#8d9298", "#1e1f23", "#a98153"


def generate_smooth_noise(rng: np.random.Generator, cells: int, side_px: int) -> Array:
    """Return noise (side_px, side_px, 1) of about unit variance, from a grid of `cells` a side."""
    coarse = rng.normal(size=(cells, cells))
    return cv2.resize(coarse, (side_px, side_px), interpolation=cv2.INTER_CUBIC)[..., None]


def generate_floor_texture() -> Array:
    """Return the RGB texture of the whole floor, wall to wall."""
    rng = np.random.default_rng(1)
    floor = np.full((FLOOR_PX, FLOOR_PX, 3), (172, 162, 142), np.uint8)
    mat_count, mat_px = 9, 35
    margin_px = (FLOOR_PX - mat_count * mat_px) // 2
    for cell in np.ndindex(mat_count, mat_count):
        corner = margin_px + mat_px * np.array(cell)
        shade = np.array([108, 111, 117]) * rng.uniform(0.86, 1.12)
        for colour, thickness in ((shade, cv2.FILLED), (0.7 * shade, 1)):
            cv2.rectangle(
                floor, corner.tolist(), (corner + mat_px).tolist(), colour.tolist(), thickness
            )
    for colour, count, max_length_px, thickness in (
        ((84, 85, 88), 50, 12, 1),
        ((138, 138, 138), 40, 9, 1),
        ((205, 198, 172), 12, 9, 2),
        ((35, 35, 38), 6, 16, 2),
    ):
        for start in rng.integers(margin_px, FLOOR_PX - margin_px, (count, 2)):
            end = start + rng.integers(-max_length_px, max_length_px + 1, 2)
            cv2.line(floor, start.tolist(), end.tolist(), colour, thickness, cv2.LINE_AA)
    wear = (
        1
        + 0.04 * generate_smooth_noise(rng, 14, FLOOR_PX)
        + 0.03 * generate_smooth_noise(rng, 200, FLOOR_PX)
    )
    return np.asarray(np.clip(floor * wear, 0, 255).astype(np.uint8))


def _build_wall_box(
    y: float, z: float, depth: float, width: float, height: float, colour: str
) -> Part:
    """Build a box against the east wall, centred on `y`, with its bottom face at `z`."""
    return Part(
        "box", (depth, width, height), (WALL_DISTANCE_M - depth / 2, y, z + height / 2), colour
    )


def _sample_object_colour(rng: np.random.Generator) -> str:
    return OBJECT_COLOURS[rng.integers(len(OBJECT_COLOURS))]


def _build_desk(y: float, rng: np.random.Generator) -> Iterator[Part]:
    yield _build_wall_box(y, 0.7, 0.8, 1.4, 0.05, WOOD)
    yield _build_wall_box(y - 0.48, 0, 0.75, 0.4, 0.7, STEEL)
    yield _build_wall_box(y + 0.66, 0, 0.75, 0.05, 0.7, BLACK)
    yield _build_wall_box(y + rng.uniform(0, 0.3), 0.8, 0.3, 0.56, 0.36, BLACK)
    yield _build_wall_box(
        y - 0.45, 0.75, 0.6, 0.3, rng.uniform(0.1, 0.3), _sample_object_colour(rng)
    )
    yield _build_wall_box(y, 1.35, 0.03, rng.uniform(0.6, 1.3), 0.8, _sample_object_colour(rng))


def _build_shelves(y: float, rng: np.random.Generator) -> Iterator[Part]:
    for side in (-0.6, 0.6):
        yield _build_wall_box(y + side, 0, 0.5, 0.04, 1.9, STEEL)
    for z in (0.1, 0.7, 1.3):
        yield _build_wall_box(y, z, 0.5, 1.2, 0.04, STEEL)
        for side in (-0.28, 0.28):
            width, height = rng.uniform((0.2, 0.15), (0.52, 0.45))
            yield _build_wall_box(
                y + side, z + 0.04, 0.45, width, height, _sample_object_colour(rng)
            )


def _build_cabinet(y: float, rng: np.random.Generator) -> Iterator[Part]:
    colour, height = _sample_object_colour(rng), rng.uniform(0.9, 2)
    for side in (-0.26, 0.26):
        yield _build_wall_box(y + side, 0, 0.55, 0.5, height, colour)


def _build_cartons(y: float, rng: np.random.Generator) -> Iterator[Part]:
    z = 0.0
    for colour in (CARTON, _sample_object_colour(rng), CARTON):
        width, height, offset = rng.uniform((0.35, 0.25, -0.25), (0.8, 0.45, 0.25))
        centre = (WALL_DISTANCE_M - 0.9, y + offset, z + height / 2)
        yield Part("box", (0.5, width, height), centre, colour, (0, 0, 100 * offset))
        z += height


def build_wall_mesh(index: int) -> Mesh:
    """Build wall `index` (0 to 3) and its furniture, positioned as the east wall."""
    rng = np.random.default_rng([2, index])
    parts = [_build_wall_box(0, 0, 0.02, 2 * WALL_DISTANCE_M, WALL_HEIGHT_M, WALL_COLOURS[index])]
    builders = (_build_desk, _build_shelves, _build_cabinet, _build_cartons, _build_desk)
    for y, builder_index in zip(np.linspace(-3, 3, 5), rng.permutation(5), strict=True):
        parts += builders[builder_index](y, rng)
    vertices, faces, colours = assemble_parts(parts)
    x, _, z = vertices[faces].T
    is_visible = (x.min(axis=0) < WALL_DISTANCE_M - 1e-3) & (z.max(axis=0) > 1e-3)
    return Mesh(vertices, faces[is_visible], colours[is_visible])


def build_fence_mesh(name: str) -> Mesh:
    """Build the fence of colour `name` along the y axis, with its inner face at x = 0."""
    height = FENCE_HEIGHT_M
    board = Part(
        "box", (0.02, ARENA_SIZE_M, height - 0.03), (0.03, 0, height / 2), FENCE_COLOURS[name]
    )
    posts = [
        Part("box", (0.05, 0.04, height + 0.02), (0.025, y, height / 2 + 0.01), STEEL)
        for y in np.linspace(-0.5, 0.5, 4) * ARENA_SIZE_M
    ]
    return assemble_parts([board, *posts])

"""Thumbnails of landmark classes."""

from collections.abc import Sequence

import numpy as np
from PIL import Image, ImageDraw

from drone_nav.assets.catalogue import BUILT_IN_CATALOGUE, Catalogue
from drone_nav.geometry.camera import Camera
from drone_nav.geometry.frames import euler_to_matrix
from drone_nav.sim.builtin.renderer import build_render_scene, render_frames
from drone_nav.task.scene import Arena, Landmark

COLUMNS, TILE_PX, LARGE_TILE_COLUMNS = 9, 170, 4


def render_landmark(
    kind: str, side_px: int, catalogue: Catalogue = BUILT_IN_CATALOGUE
) -> Image.Image:
    """Render a `side_px` square, three-quarter view of the landmark class `kind`."""
    arena = Arena(
        catalogue=catalogue, size_m=200, landmarks=(Landmark(kind=kind, x=100, y=100, yaw_deg=230),)
    )
    camera = Camera(width=2 * side_px, height=2 * side_px, fov_deg=27)
    position, world_from_camera = np.array([[98.5, 100, 0.8]]), euler_to_matrix(0, [0.345], 0)
    (frame,) = render_frames([build_render_scene(arena)], camera, position, world_from_camera)
    return Image.fromarray(frame).reduce(2)


def render_contact_sheet(kinds: Sequence[str], catalogue: Catalogue) -> Image.Image:
    """Render a labelled grid of `kinds`. An asterisk marks the classes of the physical cage.

    Tiles are twice as large when there are at most `LARGE_TILE_COLUMNS` squared."""
    is_large = len(kinds) <= LARGE_TILE_COLUMNS**2
    column_count, tile_px = (LARGE_TILE_COLUMNS, 2 * TILE_PX) if is_large else (COLUMNS, TILE_PX)
    row_count = -(-len(kinds) // column_count)
    size = min(column_count, len(kinds)) * tile_px, row_count * tile_px
    sheet = Image.new("RGB", size, "white")
    for index, kind in enumerate(kinds):
        tile = render_landmark(kind, tile_px - 2, catalogue)
        label = kind + " *" * catalogue[kind].cage
        ImageDraw.Draw(tile).text((4, tile_px - 21), label, font_size=14, fill="white")
        sheet.paste(tile, (index % column_count * tile_px, index // column_count * tile_px))
    return sheet

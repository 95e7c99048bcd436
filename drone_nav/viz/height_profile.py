"""A chart of the drone's height against time."""

import numpy as np
from PIL import Image, ImageDraw

from drone_nav.geometry.frames import Array
from drone_nav.viz.drawing import (
    CAPTION_COLOUR,
    PANEL_COLOUR,
    TEXT_COLOUR,
    TRAIL_COLOUR,
    load_font,
)

PROFILE_HEIGHT_PX = 52
PADDING_PX = 7
LABEL_WIDTH_PX = 70


def render_height_profile(
    heights: Array, ceiling_m: float, width_px: int, step: int = -1
) -> Image.Image:
    """Plot `heights` (T,) between the floor and `ceiling_m`, up to the index `step`."""
    image = Image.new("RGB", (width_px, PROFILE_HEIGHT_PX), PANEL_COLOUR)
    draw = ImageDraw.Draw(image)
    right, bottom = width_px - PADDING_PX, PROFILE_HEIGHT_PX - PADDING_PX
    pixels_per_metre = (bottom - PADDING_PX) / max(ceiling_m, heights.max())
    for row in (bottom, bottom - ceiling_m * pixels_per_metre):
        draw.line((LABEL_WIDTH_PX, row, right, row), CAPTION_COLOUR)
    columns = np.linspace(LABEL_WIDTH_PX, right, len(heights))
    points = [*zip(columns, bottom - heights * pixels_per_metre, strict=True)]
    draw.line(points[: step % len(points) + 1], TRAIL_COLOUR, 2)
    draw.circle(points[step], 4, TRAIL_COLOUR, "white")
    draw.text((PADDING_PX, 8), "Height", CAPTION_COLOUR, load_font(13))
    draw.text((PADDING_PX, 25), f"{max(heights[step], 0):.2f} m", TEXT_COLOUR, load_font(15))
    return image

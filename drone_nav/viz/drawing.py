"""The colours and text that all images share."""

from functools import cache

from PIL import Image, ImageDraw, ImageFont

type Colour = tuple[int, int, int]

BACKGROUND_COLOUR = (22, 25, 30)
PANEL_COLOUR = (52, 60, 68)
TEXT_COLOUR = (236, 238, 240)
CAPTION_COLOUR = (150, 158, 168)
TRAIL_COLOUR = (255, 40, 200)


@cache
def load_font(size_px: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    return ImageFont.load_default(size_px)


def draw_label(image: Image.Image, x: float, y: float, text: str, size_px: int) -> None:
    """Draw outlined `text` centred on the pixel (`x`, `y`), shifted to stay inside `image`."""
    font = load_font(size_px)
    half_width = font.getlength(text) / 2 + 2
    centre = (
        min(max(x, half_width), image.width - half_width),
        min(max(y, size_px / 2), image.height - size_px / 2 - 1),
    )
    ImageDraw.Draw(image).text(
        centre, text, "white", font, "mm", stroke_width=size_px // 9, stroke_fill=(20, 30, 20)
    )

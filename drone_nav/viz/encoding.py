"""Encodes images for web pages."""

import base64
import io
from pathlib import Path
from typing import Literal

from PIL import Image

type ImageFormat = Literal["jpeg", "png"]

STATIC_DIRECTORY = Path(__file__).with_name("static")
"""The scripts and the style sheet that the served pages and the report share."""


def encode_image(image: Image.Image, image_format: ImageFormat) -> bytes:
    image.save(buffer := io.BytesIO(), image_format, quality=90, compress_level=1)
    return buffer.getvalue()


def encode_data_url(image: Image.Image, image_format: ImageFormat) -> str:
    payload = base64.b64encode(encode_image(image, image_format)).decode()
    return f"data:image/{image_format};base64,{payload}"

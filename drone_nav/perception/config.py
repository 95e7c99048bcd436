"""Settings of the image encoder and the map. This module does not import torch."""

from typing import Literal

from pydantic import Field, PositiveInt

from drone_nav.io.validation import Settings


class BlockConfig(Settings):
    width: PositiveInt
    stride: PositiveInt = 1
    pooled: bool = False
    """Whether the shortcut is a 3 x 3 average pool."""


class ResNetConfig(Settings):
    norm: Literal["batch", "instance"] = "batch"
    sky_rows: int = Field(default=16, ge=0)
    """The number of rows cropped from the top of the image."""
    stem_width: PositiveInt = 32
    stem_stride: PositiveInt = 4
    blocks: tuple[BlockConfig, ...] = (BlockConfig(width=64, stride=2), BlockConfig(width=64))
    upsample: tuple[PositiveInt, PositiveInt] | None = (4, 2)
    """The (row, column) factors of the final sub-pixel convolution."""


class MapConfig(Settings):
    cells: int = Field(default=32, ge=8, le=256, multiple_of=8)
    channels: PositiveInt = 24
    leak: float = Field(default=0.2, gt=0, le=1)
    plane_m: float = Field(default=0.1, ge=0, lt=0.5)
    """The height of the plane on which cell centres are projected into the image."""
    confidence: bool = True
    """Whether projected features are weighted by distance and by a learned confidence."""

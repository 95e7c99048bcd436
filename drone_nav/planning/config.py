"""LingUNet's settings. This module does not import torch."""

from typing import Literal

from pydantic import Field, PositiveInt

from drone_nav.io.validation import Settings


class LingUNetConfig(Settings):
    frame: Literal["arena", "start"] = "arena"
    """Predict on the map as it is, or on one twice as wide that is centred on the start pose."""
    unseen: bool = True
    """Whether the distributions have a mass for "not yet seen"."""
    light: bool = True
    """Use narrow convolutions, text-conditioned biases and no instance norm."""
    widths: tuple[PositiveInt, ...] = Field(default=(48, 32, 32), min_length=2)
    text_widths: tuple[PositiveInt, ...] = (48, 32, 32)
    up_widths: tuple[PositiveInt, ...] = (64, 24, 32)

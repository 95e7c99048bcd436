"""The control network's settings. This module does not import torch."""

from pydantic import Field, PositiveInt

from drone_nav.io.validation import Settings


class ControlConfig(Settings):
    conv_width: int = Field(default=0, ge=0)
    """The channels of the convolution over each crop. With 0, the crops are only flattened."""
    width: PositiveInt = 128
    motion: bool = True
    """Whether the input includes the velocity, lag, goal, origin and distances to the fences."""

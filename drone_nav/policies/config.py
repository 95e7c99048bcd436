"""A model's settings. The defaults are those of the `default` preset."""

from typing import Literal, Self

from pydantic import Field, PositiveInt, model_validator

from drone_nav.control.config import ControlConfig
from drone_nav.io.validation import FieldError, Settings
from drone_nav.perception.config import MapConfig, ResNetConfig
from drone_nav.planning.config import LingUNetConfig
from drone_nav.task.world import World


class LanguageConfig(Settings):
    grounding: Literal["words", "sentence"] = "words"
    """`words` selects the default model, and `sentence` the published one, PVN2."""
    deaf: bool = False
    """An ablation of PVN2, in which the sentence vector is zero."""
    width: PositiveInt = 64
    """The size of the vector from which LingUNet's kernels are generated."""
    reader_width: PositiveInt = 112
    """The size of a stored reader's clause embedding."""
    encoder: str | None = "sentence-transformers/all-MiniLM-L6-v2"
    """The source of a stored reader's sub-word vectors. It has no effect on training."""
    piece_width: int = Field(default=128, ge=1, le=768)
    """The size of those vectors."""


class ModelConfig(Settings):
    world: World = World()
    two_domains: bool = False
    """Whether a second ResNet encodes all images except the built-in simulator's."""
    resnet: ResNetConfig = ResNetConfig()
    map: MapConfig = MapConfig()
    language: LanguageConfig = LanguageConfig()
    lingunet: LingUNetConfig = LingUNetConfig()
    control: ControlConfig = ControlConfig()

    @model_validator(mode="after")
    def _check_sizes(self) -> Self:
        if self.language.deaf and self.language.grounding == "words":
            raise FieldError(("language", "deaf"), True, "needs `grounding: sentence`")
        net, resnet, camera = self.lingunet, self.resnet, self.world.camera
        if not len(net.widths) == len(net.text_widths) == len(net.up_widths):
            problem = "widths, text_widths and up_widths must be equally long"
            raise FieldError(("lingunet", "widths"), net.widths, problem)
        if self.map.cells % 2 ** len(net.widths):
            problem = f"LingUNet's {len(net.widths)} levels must each halve it"
            raise FieldError(("map", "cells"), self.map.cells, problem)
        rows, stride = camera.height - resnet.sky_rows, resnet.stem_stride
        for block in resnet.blocks:
            stride *= block.stride
        if rows <= 0 or rows % stride or camera.width % stride:
            problem = f"the width and the rows below the sky must be multiples of {stride}"
            raise FieldError(("world", "camera"), (camera.width, camera.height), problem)
        last_width = resnet.blocks[-1].width if resnet.blocks else resnet.stem_width
        if resnet.upsample is None and last_width != self.map.channels + self.map.confidence:
            problem = "without resnet.upsample it must match the last block's width"
            raise FieldError(("map", "channels"), self.map.channels, problem)
        return self

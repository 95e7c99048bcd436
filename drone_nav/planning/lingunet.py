"""LingUNet: a U-Net whose skip connections are filtered by kernels generated from the text."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from drone_nav.perception.resnet import InstanceNorm
from drone_nav.planning.config import LingUNetConfig

LIGHT_GAIN = 4.0
"""Scales the light network's logits, which must span about 20 nats."""


class UpsamplingConv(nn.Conv2d):
    """Nearest-neighbour upsampling by 2, then a 3 x 3 convolution, in a quarter of the operations.

    Each of the nine taps is applied before the upsampling, and a matrix sums them along each axis.
    This takes over a third off the time of a PVN2 training step on a CPU.
    """

    def forward(self, input: Tensor) -> Tensor:
        batch_size, _, size, _ = input.shape
        cells = torch.arange(2 * size, device=input.device)[:, None, None]
        sources = (cells + cells[:3, 0, 0] - 1) // 2
        summation = (sources == cells[:size, 0]).flatten(1).to(input.dtype)
        summation = summation.expand(batch_size * size, -1, -1)
        tap_rows = [
            functional.linear(input.movedim(1, 3), taps.flatten(0, 1))
            for taps in self.weight.permute(2, 3, 0, 1)
        ]
        widened = [summation @ row.view(batch_size * size, 3 * size, -1) for row in tap_rows]
        output = summation[:batch_size] @ torch.stack(widened, 1).view(batch_size, 3 * size, -1)
        assert self.bias is not None
        output = output.view(batch_size, 2 * size, 2 * size, -1) + self.bias.to(output.dtype)
        return output.movedim(3, 1)


def _create_down_block(input_channels: int, output_channels: int, light: bool) -> nn.Sequential:
    hidden_channels, kernel_size = (output_channels, 1) if light else (input_channels, 3)
    return nn.Sequential(
        nn.Conv2d(input_channels, hidden_channels, 3, 2, 1),
        nn.LeakyReLU(inplace=True),
        nn.Conv2d(hidden_channels, output_channels, kernel_size, 1, kernel_size // 2),
        nn.LeakyReLU(inplace=True),
    )


def _create_up_block(
    input_channels: int, hidden_channels: int, output_channels: int, light: bool, kernel_size: int
) -> nn.Sequential:
    first = nn.Conv2d(input_channels, hidden_channels, kernel_size, 1, kernel_size // 2)
    if light:
        upsampling = [nn.Conv2d(hidden_channels, 4 * output_channels, 1), nn.PixelShuffle(2)]
    else:  # the identity keeps the index of the convolution in stored weight keys
        upsampling = [nn.Identity(), UpsamplingConv(hidden_channels, output_channels, 3)]
    return nn.Sequential(first, nn.LeakyReLU(inplace=True), *upsampling)


class TextFilter(nn.Module):
    """A 1 x 1 convolution whose kernel, and if `light` its bias, is a function of the text."""

    def __init__(
        self, text_width: int, input_channels: int, output_channels: int, light: bool, norm: bool
    ) -> None:
        super().__init__()
        self.light = light
        self.norm = InstanceNorm() if norm else nn.Identity()
        self.kernel_shape = (input_channels + light, output_channels)
        self.kernel = nn.Linear(text_width, self.kernel_shape[0] * output_channels)

    def forward(self, features: Tensor, text: Tensor) -> Tensor:
        cells = features.flatten(2).mT
        if self.light:
            bias, kernel = (
                self.kernel(text).unflatten(1, self.kernel_shape).tensor_split([1], dim=1)
            )
            scale = self.kernel_shape[0] ** -0.5
            filtered = functional.leaky_relu(torch.baddbmm(bias, cells, kernel, alpha=scale))
        else:
            kernel = functional.normalize(self.kernel(functional.normalize(text)))
            filtered = cells @ kernel.unflatten(1, self.kernel_shape)
        output: Tensor = self.norm(filtered.mT.reshape(len(text), -1, *features.shape[2:]))
        return output


class LingUNetOutput(NamedTuple):
    maps: Tensor
    """(B, output_channels, n, n): logits."""
    unseen: Tensor
    """(B, 2): the logits that the path, and the goal, is not yet seen."""


class LingUNet(nn.Module):
    def __init__(
        self, config: LingUNetConfig, input_channels: int, text_width: int, output_channels: int
    ) -> None:
        super().__init__()
        light = config.light
        self.gain = LIGHT_GAIN if light else 1.0
        self.downs = nn.ModuleList()
        self.filters = nn.ModuleList()
        self.ups = nn.ModuleList()
        for level, width in enumerate(config.widths):
            is_deepest = level == len(config.widths) - 1
            norm = not light and not is_deepest
            skip_width, up_width = config.text_widths[level], config.up_widths[level]
            down = _create_down_block(input_channels, width, light)
            self.downs.append(down.append(InstanceNorm()) if norm else down)
            self.filters.append(TextFilter(text_width, width, skip_width, light, norm))
            joined_width = skip_width + (0 if is_deepest else config.up_widths[level + 1])
            if level == 0:
                up = _create_up_block(
                    joined_width, up_width, output_channels, light, 1 if light else 3
                )
            else:
                up = _create_up_block(joined_width, up_width, up_width, light, 3)
                up.append(nn.LeakyReLU(inplace=True))
            self.ups.append(up.append(InstanceNorm()) if norm and level else up)
            input_channels = width
        self.unseen = nn.Sequential(
            nn.Conv2d(config.text_widths[0] + config.up_widths[1], 16, 3, 2, 1),
            nn.LeakyReLU(inplace=True),
            nn.Conv2d(16, 2, 3, 2, 1),
        )
        for layer in self.downs.modules():
            if light and isinstance(layer, nn.Conv2d):
                nn.init.kaiming_normal_(layer.weight)

    def forward(self, features: Tensor, text: Tensor) -> LingUNetOutput:
        """Return float32 logits for `features` (B, C, n, n) and `text` (B, text_width)."""
        skips = []
        for down, text_filter in zip(self.downs, self.filters, strict=True):
            features = down(features)
            skips.append(text_filter(features, text))
        joined = skips.pop()
        while skips:
            upsampled = self.ups[len(skips)](joined)
            joined = torch.cat([skips.pop(), upsampled], dim=1)
        maps, unseen = self.ups[0](joined).float(), self.unseen(joined).float()
        return LingUNetOutput(self.gain * maps, self.gain * unseen.mean((2, 3)))

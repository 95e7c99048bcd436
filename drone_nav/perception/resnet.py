"""The image encoder."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from drone_nav.perception.config import BlockConfig, ResNetConfig


class InstanceNorm(nn.Module):
    """`instance_norm`. On a CPU it is batch norm of each row, which keeps channels-last layout and
    takes a quarter off the time of a PVN2 training step."""

    def forward(self, features: Tensor) -> Tensor:
        if not features.is_cpu or torch.compiler.is_exporting():
            return functional.instance_norm(features)
        rows = [functional.batch_norm(row, None, None, training=True) for row in features.split(1)]
        normalised = torch.cat(rows)
        for tensor in (features, normalised) if features.requires_grad else ():
            tensor.register_hook(lambda grad: grad.contiguous(memory_format=torch.channels_last))
        return normalised


def _append_batch_norm(convolution: nn.Conv2d) -> list[nn.Module]:
    return [convolution, nn.BatchNorm2d(convolution.out_channels), nn.ReLU(inplace=True)]


def _prepend_instance_norm(convolution: nn.Conv2d) -> list[nn.Module]:
    return [InstanceNorm(), convolution, nn.LeakyReLU(inplace=True)]


class ResidualBlock(nn.Module):
    def __init__(self, input_channels: int, config: BlockConfig, norm: str) -> None:
        super().__init__()
        width, stride = config.width, config.stride
        if norm == "instance":
            self.branch = nn.Sequential(
                *_prepend_instance_norm(nn.Conv2d(input_channels, width, 3, 1, 1)),
                *_prepend_instance_norm(nn.Conv2d(width, width, 3, stride, 1)),
            )
        else:
            self.branch = nn.Sequential(
                *_append_batch_norm(nn.Conv2d(input_channels, width, 3, stride, 1, bias=False)),
                *_append_batch_norm(nn.Conv2d(width, width, 3, 1, 1, bias=False)),
            )
        self.shortcut: nn.Module = nn.Identity()
        if config.pooled and input_channels == width:
            self.shortcut = nn.AvgPool2d(3, stride, 1)
        elif input_channels != width or stride > 1:
            self.shortcut = nn.Conv2d(input_channels, width, stride, stride, bias=False)

    def forward(self, features: Tensor) -> Tensor:
        return torch.add(self.shortcut(features), self.branch(features))


class ResNet(nn.Module):
    def __init__(self, config: ResNetConfig, output_channels: int) -> None:
        super().__init__()
        self.config = config
        width, stride = config.stem_width, config.stem_stride
        stem = nn.Conv2d(3, width, stride, stride) if stride > 1 else nn.Conv2d(3, width, 3, 1, 1)
        layers: list[nn.Module] = _append_batch_norm(stem) if config.norm == "batch" else [stem]
        for block in config.blocks:
            layers.append(ResidualBlock(width, block, config.norm))
            width = block.width
        if config.norm == "instance":
            layers.append(InstanceNorm())
        if config.upsample:
            row_factor, column_factor = config.upsample
            layers.append(nn.Conv2d(width, output_channels * row_factor * column_factor, 1))
        self.layers = nn.Sequential(*layers)

    def forward(self, image: Tensor) -> Tensor:
        """Return float32 features (B, C, h, w) of the rows of `image` (B, H, W, 3), in RGB bytes,
        that are below `sky_rows`."""
        pixels = image[:, self.config.sky_rows :].permute(0, 3, 1, 2).float()
        if self.config.norm == "instance":
            std, mean = torch.std_mean(pixels, dim=(1, 2, 3), keepdim=True)
            pixels = (pixels - mean) / (std + 1e-3)
        else:
            pixels = pixels.sub_(128).div_(64)
        features: Tensor = self.layers(pixels)
        if self.config.upsample is None:
            return features.float()
        row_factor, column_factor = self.config.upsample
        batch_size, _, height, width = features.shape
        tiles = features.movedim(1, 3).unflatten(3, (row_factor, column_factor, -1)).transpose(2, 3)
        features = tiles.reshape(batch_size, height * row_factor, width * column_factor, -1)
        return features.movedim(3, 1).float()

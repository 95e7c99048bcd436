"""The Wasserstein critic, which discriminates the features of real and simulated images."""

from itertools import pairwise

import torch
from torch import Tensor, nn

WIDTHS = (8, 16, 16, 32)
WEIGHT_LIMIT = 0.01


class Critic(nn.Module):
    def __init__(self, channels: int, rows: int, columns: int) -> None:
        super().__init__()
        self.layers = nn.Sequential()
        for input_width, output_width in pairwise((channels, *WIDTHS)):
            if min(rows, columns) > 1:
                self.layers.extend(
                    [nn.Conv2d(input_width, output_width, 4, 2, 1, bias=False), nn.LeakyReLU(0.2)]
                )
                channels, rows, columns = output_width, rows // 2, columns // 2
        self.layers.extend([nn.Flatten(), nn.Linear(channels * rows * columns, 1)])
        self.clip_weights()

    @torch.no_grad()
    def clip_weights(self) -> None:
        """Clamp the weights to `WEIGHT_LIMIT`, which bounds the Lipschitz constant."""
        for parameter in self.parameters():
            parameter.clamp_(-WEIGHT_LIMIT, WEIGHT_LIMIT)

    def forward(self, real: Tensor, simulated: Tensor) -> Tensor:
        """Return the estimated distance between two batches of features (B, C, h, w)."""
        return torch.sub(self.layers(real).mean(), self.layers(simulated).mean())

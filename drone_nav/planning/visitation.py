"""Path and goal distributions over the map, and the part of Stage 1 that predicts them."""

from abc import ABC, abstractmethod
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from drone_nav.geometry.grid import create_centred_lattice
from drone_nav.perception.mapper import Mapper
from drone_nav.perception.maps import FeatureMap
from drone_nav.planning.conditions import Condition
from drone_nav.planning.config import LingUNetConfig
from drone_nav.planning.lingunet import LingUNet

MAP_CHUNK_SIZE = 32
NEGLIGIBLE_LOG_PROB = -30.0


class VisitationOutput(NamedTuple):
    log_probs: Tensor
    """(B, 2, N * N + 1): the path and the goal, over the cells and, last, "not yet seen"."""
    end_facing: Tensor
    """(B, 2): the heading at the goal, as a unit vector."""
    relevance: Tensor
    """(B, c, N, N): the grounding map."""
    evidence: Tensor
    """(B,): the probability that the least certain of the required landmarks is on the map."""
    anchor: Tensor
    """(B, 2): the point about which the move is made."""


class VisitationDistribution(NamedTuple):
    """All that Stage 2 receives from Stage 1."""

    cells: Tensor
    """(B, 2, N, N): the probabilities of the path and the goal."""
    unseen: Tensor
    """(B, 2): the rest of their mass."""
    observed: Tensor
    """(B, 1, N, N): `FeatureMap.observed`."""

    @staticmethod
    def from_probabilities(probabilities: Tensor, observed: Tensor) -> VisitationDistribution:
        """Split `probabilities`, which are laid out as `VisitationOutput.log_probs`."""
        cells = probabilities[..., :-1].reshape(-1, 2, *observed.shape[2:])
        return VisitationDistribution(cells, probabilities[..., -1], observed)


class VisitationPredictor[C: Condition[Tensor]](Mapper, ABC):
    """Stage 1: a `Mapper` with a LingUNet. A subclass adds the grounding of a condition `C`."""

    start_offsets: Tensor

    def add_lingunet(
        self, config: LingUNetConfig, input_channels: int, text_width: int, output_channels: int
    ) -> None:
        self.lingunet_config = config
        self.lingunet = LingUNet(config, input_channels, text_width, output_channels)
        offsets = create_centred_lattice(2 * self.grid.cells, self.grid.cell_m)
        self.register_buffer("start_offsets", offsets, persistent=False)

    def run_lingunet(self, inputs: Tensor, text: Tensor, condition: C) -> tuple[Tensor, Tensor]:
        """Return `VisitationOutput.log_probs` and all output channels (B, outputs, N * N), both
        in the map's frame, for `inputs` (B, C, N, N) and the kernels' source `text` (B, D)."""
        grid, origin, facing = self.grid, condition.origin, condition.origin_facing
        uses_start_frame = self.lingunet_config.frame == "start"
        if uses_start_frame:
            inputs = grid.crop_maps(inputs, self.start_offsets, origin, facing)
        outputs, unseen = self.run_network(self.lingunet, MAP_CHUNK_SIZE, inputs, text)
        if uses_start_frame:
            coordinates = grid.transform_cells(origin, facing / grid.size_m).movedim(1, -1)
            outputs = functional.grid_sample(
                outputs, coordinates, padding_mode="border", align_corners=False
            )
        outputs = outputs.flatten(2).contiguous()
        if not self.lingunet_config.unseen:
            unseen = outputs[:, :2].detach().amax(2) + NEGLIGIBLE_LOG_PROB
        return torch.cat([outputs[:, :2], unseen[..., None]], dim=2).log_softmax(2), outputs

    @abstractmethod
    def predict_visitation(self, map_: FeatureMap[Tensor], condition: C) -> VisitationOutput:
        """Predict the path and the goal on each map."""

    @abstractmethod
    def is_searching(self, prediction: VisitationOutput) -> Tensor:
        """Return the mask (B,) of rows that may not stop, because their goal is not yet found."""

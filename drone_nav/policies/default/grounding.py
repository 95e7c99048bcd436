"""Locates a leg's landmarks on the map, and builds LingUNet's input."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from drone_nav.geometry.frames import to_frame
from drone_nav.geometry.grid import Grid
from drone_nav.perception.maps import FeatureMap
from drone_nav.planning.conditions import FENCE_MOVES, LANDMARK_MOVES, LegCondition
from drone_nav.task.episode import MOVES

LANDMARK_SIGMA_M = 0.35
FOCUS_SIGMA_M = 0.2
CLASSIFIED_FRACTION = 0.16
"""Only this fraction of the cells, those with the highest presence, is classified."""
MOVE_GROUPS = (LANDMARK_MOVES, FENCE_MOVES, ("between",), ("avoid",))


class GroundingOutput(NamedTuple):
    inputs: Tensor
    """(B, `LegGrounding.OUTPUT_CHANNELS`, N, N): LingUNet's input."""
    relevance: Tensor
    """(B, 2, N, N): the probability that each cell holds the first, and the second, landmark."""
    evidence: Tensor
    """(B,): the peak relevance of the least certain required landmark; 1 or more if none is."""
    anchor: Tensor
    """(B, 2): the point about which the move is made."""


class LegGrounding(nn.Module):
    """relevance = P(an object is here) * sum over kinds of P(kind | cell) * fit(kind).

    LingUNet also receives each cell's coordinates relative to the map, to the leg's origin and to
    its anchor, so that it need not learn each path shape at every angle.
    """

    OUTPUT_CHANNELS = 19
    move_groups: Tensor

    def __init__(self, grid: Grid, channels: int) -> None:
        super().__init__()
        self.grid = grid
        self.presence = nn.Linear(channels, 1)
        self.free_gain = nn.Parameter(torch.ones(1))
        nn.init.constant_(self.presence.bias, -3)
        membership = [[move in group for group in MOVE_GROUPS] for move in MOVES]
        self.register_buffer("move_groups", torch.tensor(membership).float(), persistent=False)

    def compute_presence_logits(self, map_: FeatureMap[Tensor]) -> Tensor:
        """Return the logit (B, 1, N, N) that an object stands in each cell."""
        logits: Tensor = self.presence(map_.features.movedim(1, -1))
        return logits.view(map_.weight.shape)

    def compute_presence(self, map_: FeatureMap[Tensor]) -> Tensor:
        """Return that probability (B, 1, N, N), which is 0 in cells never in view."""
        return self.compute_presence_logits(map_).sigmoid() * (map_.weight > 0)

    def _compute_relevance(
        self, map_: FeatureMap[Tensor], presence: Tensor, fits: Tensor, classifier: nn.Linear
    ) -> Tensor:
        size = self.grid.cells
        top_presence, cells = presence.flatten(1).topk(
            int(CLASSIFIED_FRACTION * size**2), sorted=False
        )
        first_cells = torch.arange(len(cells), device=cells.device)[:, None] * size**2
        cell_features = map_.features.movedim(1, 3).flatten(0, 2)
        classes = classifier(functional.embedding(first_cells + cells, cell_features)).softmax(-1)
        values = top_presence[..., None] * (classes @ functional.pad(fits, (0, 1)).mT)
        relevance = values.new_zeros(len(cells), 2, size**2)
        relevance = relevance.scatter(2, cells[:, None].expand(-1, 2, -1), values.mT)
        return torch.unflatten(relevance, 2, (size, size))

    def forward(
        self, map_: FeatureMap[Tensor], leg: LegCondition[Tensor], classifier: nn.Linear
    ) -> GroundingOutput:
        grid = self.grid
        has_landmark, is_fence, is_between, is_avoid = (leg.move @ self.move_groups).split(1, dim=1)
        has_second = torch.maximum(is_between, (leg.kinds[:, 1] > 0).any(1, keepdim=True).float())
        presence = self.compute_presence(map_)
        relevance = self._compute_relevance(map_, presence, leg.kinds, classifier)
        focus_mask = grid.render_gaussians(leg.focus[:, :, None], FOCUS_SIGMA_M)
        selected = relevance * torch.where(leg.has_focus[..., None, None], focus_mask, 1.0)
        first, second = (selected * has_landmark[..., None, None]).split(1, dim=1)
        selected = torch.cat([first, torch.lerp(first, second, has_second[..., None, None])], dim=1)

        peaks = selected.amax((2, 3))
        evidence = torch.lerp(peaks.amin(1, keepdim=True), peaks[:, :1], is_avoid)
        evidence = evidence + 1 - has_landmark
        first_xy, second_xy = grid.locate_peak(selected.square(), LANDMARK_SIGMA_M).unbind(1)
        anchor = has_landmark * torch.lerp(first_xy, second_xy, is_between / 2) + leg.anchor
        distance = (anchor - leg.origin).norm(dim=1, keepdim=True)
        direction = (anchor - leg.origin) / (distance + 1e-3)
        cells_anchor = grid.transform_cells(anchor, direction)
        radius = ((cells_anchor * cells_anchor).sum(1, keepdim=True) + 1e-4).sqrt()
        gain = (10 * evidence).tanh() * has_landmark + self.free_gain * (
            1 - has_landmark - is_fence
        )
        obstacle = to_frame(second_xy - anchor, direction)
        obstacle = torch.cat([obstacle, (8 * obstacle[:, 1:]).tanh()], dim=1)
        obstacle = obstacle * is_avoid * (10 * peaks[:, 1:]).tanh()

        def broadcast_to_cells(values: Tensor) -> Tensor:
            return values[..., None, None].expand(-1, -1, grid.cells, grid.cells)

        inputs = [
            2 * selected,
            2 * presence,
            map_.observed,
            broadcast_to_cells((peaks + 3e-3).log() / 2 + 1.5),
            gain[..., None, None] * cells_anchor,
            gain[..., None, None] * (radius - 1),
            broadcast_to_cells(gain * (distance - 2)),
            grid.transform_cells(leg.origin, 0.7 * leg.origin_facing),
            (grid.centre_planes - leg.origin[..., None, None]) * 0.7,
            ((grid.centre_planes - grid.size_m / 2) * 0.7).expand(len(peaks), -1, -1, -1),
            broadcast_to_cells(obstacle),
        ]
        channels_last = torch.cat([part.movedim(1, 3) for part in inputs], dim=3).movedim(3, 1)
        return GroundingOutput(channels_last, relevance, evidence[:, 0], anchor)

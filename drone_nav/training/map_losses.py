"""The auxiliary losses of Stage 1 that both models share. Their labels come from the layout."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from drone_nav.geometry.grid import Grid
from drone_nav.perception.mapper import Mapper
from drone_nav.perception.maps import FeatureMap
from drone_nav.task.episode import Episode

SAMPLES_PER_OBJECT, SAMPLE_NOISE_M = 3, 0.1
BACKGROUND_CLEARANCE_M = 0.94
PADDING_POSITION = -100.0


class LayoutBatch(NamedTuple):
    """The objects of B arenas, padded to M with objects at `PADDING_POSITION`."""

    positions: Tensor
    """(B, M, 2)"""
    kinds: Tensor
    """(B, M): indices into the model's kinds."""
    mentioned: Tensor
    """(B, M): 1 if a mention in the instruction fits the object's kind, else 0."""

    @staticmethod
    def from_episodes(
        episodes: Sequence[Episode], kinds: list[str], device: torch.device
    ) -> LayoutBatch:
        layouts = [episode.arena.objects for episode in episodes]
        shape = (len(episodes), max(1, *(len(objects.kinds) for objects in layouts)))
        positions = np.full((*shape, 2), PADDING_POSITION, np.float32)
        indices, mentioned = np.zeros(shape, np.int64), np.zeros(shape, np.float32)
        for row, (episode, objects) in enumerate(zip(episodes, layouts, strict=True)):
            mentions = (mention for stage in episode.stages for mention in stage.mentions)
            named_kinds = {kind for mention in mentions for kind in mention.kinds or ()}
            count = len(objects.kinds)
            positions[row, :count] = objects.positions
            indices[row, :count] = [kinds.index(kind) for kind in objects.kinds]
            mentioned[row, :count] = [kind in named_kinds for kind in objects.kinds]
        arrays = positions, indices, mentioned
        return LayoutBatch(*(torch.tensor(array, device=device) for array in arrays))

    @property
    def is_real(self) -> Tensor:
        """(B, M): whether the object is not padding."""
        return self.positions[..., 0] > PADDING_POSITION


def sample_cells(
    grid: Grid, map_: FeatureMap[Tensor], values: Tensor, points: Tensor
) -> tuple[Tensor, Tensor]:
    """Return `values` (B, C, N, N) at `points` (B, P, 2) as (B, P, C), and the mask (B, P) of the
    points that are no padding and whose cells have been in view."""
    column, row = (points / grid.cell_m).long().clamp(0, grid.cells - 1).unbind(-1)
    batch = torch.arange(len(points), device=points.device)[:, None]
    is_seen = (map_.weight[batch, 0, row, column] > 0) & (points[..., 0] > 0)
    return values[batch, :, row, column], is_seen


def compute_masked_mean(losses: Tensor, mask: Tensor) -> Tensor:
    return (losses * mask).sum() / mask.sum().clamp(min=1)


def compute_object_class_loss(
    mapper: Mapper, map_: FeatureMap[Tensor], layouts: LayoutBatch
) -> Tensor:
    """Cross-entropy of the kind in cells around each object, and in one cell far from them all."""
    near_points = layouts.positions.repeat(1, SAMPLES_PER_OBJECT, 1)
    far_point = torch.rand_like(near_points[:, :1]) * mapper.grid.size_m
    is_background = (layouts.positions - far_point).norm(dim=2).amin(1) > BACKGROUND_CLEARANCE_M
    far_point = far_point.masked_fill(~is_background[:, None, None], PADDING_POSITION)
    points = torch.cat([near_points + SAMPLE_NOISE_M * torch.randn_like(near_points), far_point], 1)
    background_class = mapper.classifier.out_features - 1
    labels = functional.pad(
        layouts.kinds.repeat(1, SAMPLES_PER_OBJECT), (0, 1), value=background_class
    )
    features, is_seen = sample_cells(mapper.grid, map_, map_.features, points)
    losses = functional.cross_entropy(mapper.classifier(features).mT, labels, reduction="none")
    return compute_masked_mean(losses, is_seen)


def compute_mention_loss(logits: Tensor, layouts: LayoutBatch) -> Tensor:
    """Cross-entropy of `logits` (B, kinds) that a kind is both present and mentioned."""
    labels = torch.zeros_like(logits).scatter_reduce(1, layouts.kinds, layouts.mentioned, "amax")
    return functional.binary_cross_entropy_with_logits(logits, labels)

"""The leaky integrator that accumulates projected features into a map."""

from typing import NamedTuple

import torch
from torch import Tensor

from drone_nav.perception.maps import FeatureMap


class ProjectedFeatures(NamedTuple):
    """One frame's features on the map's grid. Shapes are as in `FeatureMap`."""

    features: Tensor
    weight: Tensor
    """0 in cells that are out of view."""
    covered: Tensor
    """1 in cells that are in view or in the blind spot."""


def create_empty_map(
    batch_size: int, channels: int, cells: int, device: torch.device
) -> FeatureMap[Tensor]:
    """Return an all-zero map in channels-last memory format."""
    shapes = [(batch_size, cells, cells, depth) for depth in (channels, 1, 1)]
    return FeatureMap(*(torch.zeros(shape, device=device).movedim(3, 1) for shape in shapes))


def integrate_features(
    map_: FeatureMap[Tensor], projected: ProjectedFeatures, leak: float
) -> FeatureMap[Tensor]:
    """Return `map_` with `projected` blended in. Cells out of view keep their features.

    The sum is normalised by its total weight, so a cell's first projection enters at full strength
    and, with equal weights, later ones enter at a rate that falls to `leak`.
    """
    weight = map_.weight * (1 - leak * (projected.weight > 0)) + projected.weight
    rate = projected.weight / weight.clamp(min=1e-6)
    features = torch.lerp(map_.features, projected.features, rate)
    return FeatureMap(features, weight, torch.maximum(map_.observed, projected.covered))

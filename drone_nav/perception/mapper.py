"""The part of Stage 1 that both models share: from frames to a map, and its objects."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from drone_nav.geometry.grid import Grid
from drone_nav.geometry.precision import supports_bfloat16
from drone_nav.geometry.pytree import tree_concat
from drone_nav.perception.config import MapConfig, ResNetConfig
from drone_nav.perception.integrator import ProjectedFeatures, create_empty_map, integrate_features
from drone_nav.perception.maps import MAX_DETECTIONS, Detections, FeatureMap
from drone_nav.perception.projection import ObservationBatch, Projection
from drone_nav.perception.resnet import ResNet
from drone_nav.task.world import World

FRAME_CHUNK_SIZE = 16
PEAK_RADIUS_CELLS = 2


class Mapper(nn.Module):
    """ResNet, projection, integrator and cell classifier. Attribute names are weight keys."""

    def __init__(
        self,
        world: World,
        resnet: ResNetConfig,
        map_config: MapConfig,
        kind_count: int,
        two_domains: bool,
    ) -> None:
        super().__init__()
        self.map_config = map_config
        self.mixed_precision = False
        """Whether the convolutional networks run in bfloat16, on devices that support it."""
        self.grid = Grid(world.size_m, map_config.cells)
        self.resnet = ResNet(resnet, map_config.channels + map_config.confidence)
        if two_domains:
            self.real_resnet = ResNet(resnet, map_config.channels + map_config.confidence)
        self.projection = Projection(self.grid, world.camera, map_config.plane_m, resnet.sky_rows)
        self.classifier = nn.Linear(map_config.channels, kind_count + 1)  # the last is background

    def run_network(self, network: nn.Module, chunk_size: int, *inputs: Tensor) -> Any:
        """Return `network(*inputs)`, under autocast if `mixed_precision` is set.

        CPU inference takes `chunk_size` rows at a time, which keeps activations in the cache and
        limits the number of shapes for which convolutions are compiled.
        """
        device = inputs[0].device
        use_bfloat16 = self.mixed_precision and supports_bfloat16(device)
        with torch.autocast(device.type, torch.bfloat16, enabled=use_bfloat16):
            if self.training or device.type != "cpu" or len(inputs[0]) <= chunk_size:
                return network(*inputs)
            chunks = zip(*(tensor.split(chunk_size) for tensor in inputs), strict=True)
            return tree_concat([network(*chunk) for chunk in chunks])

    def create_empty_map(self, batch_size: int) -> FeatureMap[Tensor]:
        grid = self.grid
        return create_empty_map(batch_size, self.map_config.channels, grid.cells, grid.axis.device)

    def encode_images(self, images: Tensor, real: bool = False) -> Tensor:
        """Return features (B, C, h, w) of RGB `images`, from the real domain's ResNet if `real`."""
        resnet = self.real_resnet if real else self.resnet
        features: Tensor = self.run_network(resnet, FRAME_CHUNK_SIZE, images)
        return features

    def project_features(
        self, observation: ObservationBatch, features: Tensor | None = None
    ) -> ProjectedFeatures:
        """Project image `features`, by default those of `observation.image`, onto the grid."""
        if features is None:
            features = self.encode_images(observation.image)
        projected, in_view = self.projection(features, observation)
        weight = in_view
        if self.map_config.confidence:
            parts = projected.movedim(1, 3).split([1, self.map_config.channels], dim=3)
            confidence, projected = (part.movedim(3, 1) for part in parts)
            offsets = self.grid.axis - observation.camera_position[:, :2, None]
            east, north = offsets.square().unbind(1)
            squared_distance = east[:, None, None, :] + north[:, None, :, None]
            weight = in_view * (3 * (confidence / 3).tanh()).exp() / (squared_distance + 0.5)
        covered = torch.maximum(in_view, self.projection.get_blind_spot_mask(observation))
        return ProjectedFeatures(projected, weight, covered)

    def update_map(
        self, map_: FeatureMap[Tensor], observation: ObservationBatch
    ) -> FeatureMap[Tensor]:
        """Return `map_` with the frame of `observation` integrated."""
        return integrate_features(map_, self.project_features(observation), self.map_config.leak)

    def compute_presence(self, map_: FeatureMap[Tensor]) -> Tensor:
        """Return the probability (B, 1, N, N) that an object stands in each cell."""
        return self.classify_cells(map_).sum(1, keepdim=True)

    def classify_cells(self, map_: FeatureMap[Tensor]) -> Tensor:
        """Return the probability (B, kinds, N, N) that each kind stands in each cell."""
        classes: Tensor = self.classifier(map_.features.movedim(1, -1)).softmax(-1).movedim(-1, 1)
        return classes[:, :-1] * (map_.weight > 0)

    def detect_objects(self, map_: FeatureMap[Tensor]) -> Detections[Tensor]:
        """Return the local maxima of presence. Positions and classes are means over each one's
        3 x 3 neighbourhood, weighted by squared presence."""
        size, radius = self.grid.cells, PEAK_RADIUS_CELLS
        presence = local_max = self.compute_presence(map_)
        for _ in "xy":  # each pass transposes; this is faster than max_pool2d
            local_max = functional.pad(local_max, (0, 0, radius, radius)).unfold(2, size, 1).amax(2)
        heights, peaks = (presence * (presence == local_max)).flatten(1).topk(MAX_DETECTIONS)

        offsets = torch.arange(-1, 2, device=peaks.device)
        rows = (peaks // size)[..., None, None] + offsets[:, None]
        columns = (peaks % size)[..., None, None] + offsets
        is_inside = (rows >= 0) & (rows < size) & (columns >= 0) & (columns < size)
        cells = (rows.clamp(0, size - 1) * size + columns.clamp(0, size - 1)).flatten(2)
        first_cells = torch.arange(len(peaks), device=peaks.device)[:, None, None] * size**2
        weights = (presence.flatten()[first_cells + cells].square() + 1e-12) * is_inside.flatten(2)
        weights = (weights / weights.sum(2, keepdim=True))[..., None]
        cell_features = map_.features.movedim(1, 3).flatten(0, 2)
        logits = self.classifier(functional.embedding(first_cells + cells, cell_features))
        return Detections(
            positions=(weights * functional.embedding(cells, self.grid.centres.flatten(0, 1))).sum(
                2
            ),
            presence=heights,
            classes=(weights * logits.softmax(-1)).sum(2)[..., :-1],
            weight=map_.weight.flatten(1).gather(1, peaks),
            seen=map_.weight[:, 0] > 0,
        )

"""Pinhole projection of image features onto the map."""

import math
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from drone_nav.geometry.camera import Camera
from drone_nav.geometry.grid import Grid
from drone_nav.task.protocols import Observation

BLIND_RADIUS_M = 0.3
BLIND_WEDGE_M = 1.2


class ObservationBatch(NamedTuple):
    """The fields of an `Observation` that the networks use, as tensors."""

    image: Tensor
    position: Tensor
    facing: Tensor
    """(B, 2): the yaw as a unit vector."""
    velocity: Tensor
    yaw_rate: Tensor
    camera_position: Tensor
    world_from_camera: Tensor

    @staticmethod
    def from_observation(observation: Observation, device: torch.device) -> ObservationBatch:
        def convert(name: str, dtype: torch.dtype = torch.float32) -> Tensor:
            value = getattr(observation, name)
            return (value if isinstance(value, Tensor) else torch.tensor(value)).to(device, dtype)

        yaw = convert("yaw")
        return ObservationBatch(
            convert("image", torch.uint8),
            convert("position"),
            torch.stack([yaw.cos(), yaw.sin()], dim=-1),
            *map(convert, ObservationBatch._fields[3:]),
        )


class Projection(nn.Module):
    """Projects points of the horizontal plane at height `plane_m` into the image."""

    image_from_camera: Tensor

    def __init__(self, grid: Grid, camera: Camera, plane_m: float, sky_rows: int) -> None:
        super().__init__()
        self.grid = grid
        self.plane_m = plane_m
        self.wedge_slope = math.tan(math.radians(camera.fov_deg) / 2)
        rows = camera.height - sky_rows
        to_unit = [[2 / camera.width, 0, -1], [0, 2 / rows, -1 - 2 * sky_rows / rows], [0, 0, 1]]
        matrix = torch.tensor(to_unit) @ torch.tensor(camera.intrinsics).float()
        self.register_buffer("image_from_camera", matrix, persistent=False)

    def project_points(
        self, points: Tensor, observation: ObservationBatch
    ) -> tuple[Tensor, Tensor]:
        """Return image coordinates (B, 2, P) in [-1, 1], and the in-view mask (B, P), of world
        `points` (B or 1, 2, P)."""
        points = functional.pad(points, (0, 0, 0, 1), value=self.plane_m)
        rays = points - observation.camera_position[..., None]
        homogeneous = self.image_from_camera @ observation.world_from_camera.mT @ rays
        scaled, depth = homogeneous.split([2, 1], dim=1)
        coordinates = scaled / depth.clamp(min=1e-3)
        return coordinates, (depth[:, 0] > 1e-3) & (coordinates.abs().amax(1) < 1)

    def project_cells(self, observation: ObservationBatch) -> tuple[Tensor, Tensor]:
        """Return every cell's image coordinates (B, 2, N, N) and in-view mask (B, 1, N, N)."""
        centres = self.grid.centre_planes.view(1, 2, -1)
        coordinates, in_view = self.project_points(centres, observation)
        size = self.grid.cells
        return coordinates.view(-1, 2, size, size), in_view.view(-1, 1, size, size).float()

    def get_blind_spot_mask(self, observation: ObservationBatch) -> Tensor:
        """Return the mask (B, 1, N, N) of cells below the drone, or between it and its view."""
        cells_body = self.grid.transform_cells(observation.position, observation.facing)
        forward, left = cells_body.split(1, dim=1)
        squared_distance = forward * forward + left * left
        in_wedge = left.abs() < (forward + BLIND_RADIUS_M) * self.wedge_slope
        in_wedge = in_wedge & (squared_distance < BLIND_WEDGE_M**2)
        return torch.logical_or(in_wedge, squared_distance < BLIND_RADIUS_M**2).float()

    def forward(self, features: Tensor, observation: ObservationBatch) -> tuple[Tensor, Tensor]:
        """Return image `features` (B, C, h, w) on the map (B, C, N, N), and the in-view mask."""
        coordinates, in_view = self.project_cells(observation)
        if features.is_cpu and not torch.compiler.is_exporting():
            return gather_visible_cells(features, coordinates, in_view), in_view
        return sample_all_cells(features, coordinates, in_view), in_view


def sample_all_cells(features: Tensor, coordinates: Tensor, in_view: Tensor) -> Tensor:
    """Sample `features` (B, C, h, w) bilinearly at the output of `Projection.project_cells`."""
    coordinates = coordinates.clamp(-1, 1).movedim(1, -1)
    samples = functional.grid_sample(features, coordinates, "bilinear", "border", False)
    return samples * in_view


def gather_visible_cells(features: Tensor, coordinates: Tensor, in_view: Tensor) -> Tensor:
    """`sample_all_cells`, five times faster on a CPU: it skips cells that are out of view, and
    keeps the channels-last layout."""
    batch_size, channels, height, width = features.shape
    size, is_visible = in_view.shape[-1], in_view.flatten().long()
    cells = is_visible.nonzero()[:, 0]
    x, y = (
        (((axis.flatten()[cells] + 1) * length - 1) / 2).clamp(0, length - 1)
        for axis, length in zip(coordinates.unbind(1), (width, height), strict=True)
    )
    columns = torch.stack([x.floor(), x.ceil()], dim=1).long()
    rows = torch.stack([y.floor(), y.ceil()], dim=1).long() + (cells // size**2 * height)[:, None]
    x_weights, y_weights = (torch.stack([1 - axis.frac(), axis.frac()], dim=1) for axis in (x, y))
    samples = functional.embedding_bag(
        (rows[:, :, None] * width + columns[:, None]).flatten(),
        features.movedim(1, 3).reshape(-1, channels),
        offsets=4 * (is_visible.cumsum(0) - is_visible),
        mode="sum",
        per_sample_weights=(y_weights[:, :, None] * x_weights[:, None]).flatten(),
    )
    return samples.view(batch_size, size, size, channels).movedim(3, 1)

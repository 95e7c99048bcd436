"""The map's grid. A map is (..., N, N): rows run north and columns east."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from drone_nav.geometry.frames import from_frame


def _compute_body_axes(facing: Tensor) -> Tensor:
    """Return matrices (B, 2, 2) whose rows point forward and left of `facing` (B, 2)."""
    return from_frame(torch.eye(2, device=facing.device), facing[:, None])


def create_lattice(axis: Tensor) -> Tensor:
    """Return every (x, y) with both coordinates from `axis` (n,), as (n, n, 2)."""
    return torch.stack(torch.meshgrid(axis, axis, indexing="xy"), dim=-1)


def create_centred_lattice(cells: int, cell_m: float) -> Tensor:
    """Return the centres (cells, cells, 2) of a grid that is centred on the origin."""
    return create_lattice((torch.arange(cells) - (cells - 1) / 2) * cell_m)


class Grid(nn.Module):
    """N x N square cells that cover (0, 0) to (`size_m`, `size_m`)."""

    axis: Tensor
    """(N,): the cell centres along either axis, in metres."""
    centres: Tensor
    """(N, N, 2)"""
    centre_planes: Tensor
    """(2, N, N): `centres` in the layout of a map, on which arithmetic is faster."""

    def __init__(self, size_m: float, cells: int) -> None:
        super().__init__()
        self.size_m = size_m
        self.cells = cells
        self.cell_m = size_m / cells
        self.register_buffer("axis", (torch.arange(cells) + 0.5) * self.cell_m, persistent=False)
        self.register_buffer("centres", create_lattice(self.axis), persistent=False)
        planes = self.centres.movedim(2, 0).contiguous()
        self.register_buffer("centre_planes", planes, persistent=False)

    def crop_maps(self, maps: Tensor, offsets: Tensor, position: Tensor, facing: Tensor) -> Tensor:
        """Sample `maps` (B, C, n, n), of any resolution, at (forward, left) `offsets` (h, w, 2)
        from each pose, which is `position` and `facing` (B, 2). Samples outside the map are 0."""
        scale = 2 / self.size_m
        rotated = offsets.flatten(0, 1) @ _compute_body_axes(facing * scale)
        coordinates = (rotated + (position * scale - 1)[:, None]).unflatten(1, offsets.shape[:2])
        return functional.grid_sample(maps, coordinates, align_corners=False)

    def transform_cells(self, position: Tensor, facing: Tensor) -> Tensor:
        """Return each cell centre as (forward, left) of each pose (B, 2): (B, 2, N, N)."""
        offsets = self.centre_planes.flatten(1) - position[..., None]
        return (_compute_body_axes(facing) @ offsets).view(-1, 2, self.cells, self.cells)

    def render_gaussians(
        self, points: Tensor, sigma_m: float, heights: Tensor | None = None
    ) -> Tensor:
        """Return the sum (..., N, N) of Gaussians at `points` (..., P, 2), of `heights` or 1."""
        exponents = -0.5 * ((points[..., None] - self.axis) / sigma_m).square()
        x, y = exponents.clamp(min=-30).exp().unbind(-2)
        return y.mT @ (x if heights is None else x * heights[..., None])

    def locate_peak(self, heatmap: Tensor, radius_m: float) -> Tensor:
        """Return the centroid (..., 2) of `heatmap` (..., N, N) around its maximum, in a Gaussian
        window with a standard deviation of `radius_m`."""
        centres = self.centres.flatten(0, 1)
        maximum = centres[heatmap.flatten(-2).argmax(-1)]
        window = self.render_gaussians(maximum[..., None, :], radius_m)
        weights = ((heatmap + 1e-9) * window).flatten(-2)
        return weights @ centres / weights.sum(-1, keepdim=True)

"""Stage 2: from Stage 1's distributions to an action. It receives no pixels and no words."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from drone_nav.control.config import ControlConfig
from drone_nav.geometry.frames import from_frame, to_frame
from drone_nav.geometry.grid import Grid, create_centred_lattice
from drone_nav.perception.projection import ObservationBatch
from drone_nav.planning.visitation import VisitationDistribution
from drone_nav.task.world import MAX_SPEED, MAX_YAW_RATE

CROP_CELLS = 16
UNSEEN_CODE_WIDTH = 16
MOTION_FEATURE_COUNT = 24
GOAL_SIGMA_M = 0.25
FENCE_PROBES_M = ((0, 0), (0.35, 0), (0.2, 0.3), (0.2, -0.3))
"""(forward, left) offsets from the coasting end point, at which fence clearance is measured."""
MASKED_STOP_LOGIT = -20.0


class ControlInput(NamedTuple):
    """Stage 2's input, in the body frame."""

    near: Tensor
    """(B, 2, 16, 16): the path and the goal, at the map's resolution."""
    far: Tensor
    """(B, 2, 16, 16): the unobserved mask and the arena mask, at a quarter of that resolution."""
    unseen: Tensor
    """(B, 2): `VisitationDistribution.unseen`."""
    motion: Tensor
    """(B, 24): velocity, lag, and the positions of the goal, origin, path and fences."""
    stop_allowed: Tensor
    """(B,) bool"""


class ActionDistribution(NamedTuple):
    """A Gaussian over speed and yaw rate, in units of their limits, and a Bernoulli stop."""

    mean: Tensor
    """(B, 2)"""
    std: Tensor
    """(B, 2)"""
    stop_logit: Tensor
    """(B,)"""


def denormalise_command(action: Tensor) -> Tensor:
    """Convert `action` (B, 2) from units of the limits to m/s and rad/s, clipped to the limits."""
    speed, yaw_rate = action.unbind(1)
    return torch.stack([speed.clamp(0, 1) * MAX_SPEED, yaw_rate.clamp(-1, 1) * MAX_YAW_RATE], dim=1)


def _compute_smooth_norm(vectors: Tensor) -> Tensor:
    return (vectors.square().sum(1, keepdim=True) + 1e-4).sqrt()


class ControlInputBuilder(nn.Module):
    """Crops the distributions around the drone. It has no weights."""

    offsets: Tensor
    probes: Tensor

    def __init__(self, grid: Grid) -> None:
        super().__init__()
        self.grid = grid
        offsets = create_centred_lattice(CROP_CELLS, grid.cell_m)
        self.register_buffer("offsets", offsets, persistent=False)
        self.register_buffer("probes", torch.tensor(FENCE_PROBES_M), persistent=False)

    def locate_goal(self, visitation: VisitationDistribution) -> Tensor:
        """Return the mode (B, 2) of the goal distribution, in the map's frame."""
        return self.grid.locate_peak(visitation.cells[:, 1], GOAL_SIGMA_M)

    def forward(
        self,
        visitation: VisitationDistribution,
        observation: ObservationBatch,
        goal: Tensor,
        origin: Tensor,
        through: Tensor,
        lag_s: Tensor,
        stop_allowed: Tensor,
    ) -> ControlInput:
        """`goal` and `origin` are (B, 2), in the map's frame. The other tensors are (B,)."""
        grid, position, facing = self.grid, observation.position, observation.facing
        scaled = visitation.cells / (visitation.cells.amax((2, 3), keepdim=True) + 2e-3)
        unobserved = functional.avg_pool2d(1 - visitation.observed, 4)
        coarse = torch.cat([unobserved, torch.ones_like(unobserved)], dim=1)

        path_mass = visitation.cells[:, 0].flatten(1)
        centres = grid.centres.flatten(0, 1)
        path_centre = path_mass @ centres / (path_mass.sum(1, keepdim=True) + 1e-6)
        vectors = [observation.velocity, goal - position, origin - position, path_centre - position]
        vectors_body = to_frame(torch.stack(vectors, dim=1), facing[:, None])
        velocity_body, goal_body, origin_body, path_body = vectors_body.unbind(1)
        coast_body = velocity_body * lag_s[:, None]
        distance = _compute_smooth_norm(goal_body)
        probes = position[:, None] + from_frame(coast_body[:, None] + self.probes, facing[:, None])
        clearance = (grid.size_m / 2 - (probes - grid.size_m / 2).abs()).amin(2)
        goal_features = [
            goal_body / 2,
            goal_body / distance,
            (2 * goal_body).tanh(),
            (2 * distance).tanh(),
            (-5 * distance).exp() * 3,
            (1.5 * _compute_smooth_norm(goal_body - coast_body)).tanh(),
        ]
        motion = [
            2 * velocity_body,
            2 * coast_body,
            torch.stack([observation.yaw_rate, lag_s - 1, through.float()], dim=1),
            (1 - visitation.unseen[:, 1:]) * torch.cat(goal_features, dim=1),
            origin_body.tanh(),
            (2 * path_body).tanh(),
            (2 * clearance).tanh(),
        ]
        return ControlInput(
            grid.crop_maps(scaled, self.offsets, position, facing),
            grid.crop_maps(coarse, 4 * self.offsets, position, facing),
            visitation.unseen,
            torch.cat(motion, dim=1),
            stop_allowed,
        )


class Trunk(nn.Module):
    """The network of the actor and, with separate weights, of the value function."""

    code: Tensor

    def __init__(self, config: ControlConfig, output_count: int) -> None:
        super().__init__()
        self.uses_motion = config.motion
        channels, width = config.conv_width, config.width

        def create_encoder() -> nn.Module:
            return nn.Sequential(
                nn.Conv2d(2, channels, 3, 2, 1), nn.LeakyReLU(), nn.InstanceNorm2d(channels)
            )

        self.near = create_encoder() if channels else nn.Identity()
        self.far = create_encoder() if channels else nn.AvgPool2d(2)
        halved_cells = (CROP_CELLS // 2) ** 2
        crop_count = 2 * (channels * halved_cells if channels else CROP_CELLS**2 + halved_cells)
        input_count = crop_count + 2 * UNSEEN_CODE_WIDTH + MOTION_FEATURE_COUNT * config.motion
        self.register_buffer("code", torch.randn(UNSEEN_CODE_WIDTH))
        self.first = nn.Linear(input_count, width)
        self.second = nn.Linear(input_count + width, width)
        self.deeper: nn.Module = nn.Identity()
        if config.motion:
            self.deeper = nn.Sequential(nn.Linear(width, width), nn.LeakyReLU())
        self.head = nn.Linear(width, output_count)

    def forward(self, control_input: ControlInput) -> Tensor:
        parts = [
            self.near(control_input.near),
            self.far(control_input.far),
            (1 - 2 * control_input.unseen)[..., None] * self.code,
        ]
        if self.uses_motion:
            parts = [0.4 * part for part in parts] + [control_input.motion]
        inputs = torch.cat([part.flatten(1) for part in parts], dim=1)
        hidden = self.second(torch.cat([inputs, functional.leaky_relu(self.first(inputs))], dim=1))
        outputs: Tensor = self.head(self.deeper(functional.leaky_relu(hidden)))
        return outputs


class Controller(nn.Module):
    def __init__(self, config: ControlConfig) -> None:
        super().__init__()
        self.actor = Trunk(config, 5)
        self.value = Trunk(config, 1)

    def forward(self, control_input: ControlInput) -> ActionDistribution:
        outputs = self.actor(control_input)
        std = 0.05 + functional.softplus(outputs[:, 2:4] - 2)
        stop_logit = 3 * outputs[:, 4] - 3
        stop_logit = stop_logit.masked_fill(~control_input.stop_allowed, MASKED_STOP_LOGIT)
        return ActionDistribution(outputs[:, :2], std, stop_logit)

"""Stage 2's reward. It is computed from Stage 1's distributions, not from the reference path."""

import math
from typing import NamedTuple

import torch
from torch import Tensor

from drone_nav.geometry.grid import Grid
from drone_nav.perception.projection import ObservationBatch
from drone_nav.planning.visitation import VisitationDistribution
from drone_nav.policies.network import Decision
from drone_nav.training.config import RewardConfig

DIRECTION_COUNT = 8
TRAIL_POINT_COUNT = 4
"""The number of points between two decisions whose cells count as visited."""
SPEED_RANGE, YAW_RATE_RANGE = (-0.5, 1.7), (-2.0, 2.0)
"""Actions outside these ranges, in units of the limits, are penalised."""


def _normalise_mass(mass: Tensor) -> Tensor:
    mass = mass + 1e-12
    return mass / mass.sum(1, keepdim=True)


class SlicedDistance:
    """The sliced approximation of the earth mover's distance on `grid`, in cells.

    On a line the distance is the area between two cumulative sums. The mean over
    `DIRECTION_COUNT` projections is scaled to be exact for a translation.
    """

    def __init__(self, grid: Grid) -> None:
        device = grid.axis.device
        angles = (torch.arange(DIRECTION_COUNT, device=device) + 0.5) * math.pi / DIRECTION_COUNT
        directions = torch.stack([angles.cos(), angles.sin()])
        projections = (grid.centres.flatten(0, 1) - grid.size_m / 2) @ directions / grid.cell_m
        radius = math.ceil(grid.cells / math.sqrt(2))
        bin_edges = torch.arange(-radius, radius + 1, device=device)
        self._cumulative = (bin_edges - projections[..., None]).clamp(0, 1).flatten(1)

    def __call__(self, first: Tensor, second: Tensor) -> Tensor:
        """Return the distances (B,) between unnormalised maps (B, N * N)."""
        difference = _normalise_mass(first) - _normalise_mass(second)
        return (difference @ self._cumulative).abs().sum(1) * math.pi / 2 / DIRECTION_COUNT


def compute_goal_distance(
    grid: Grid, visitation: VisitationDistribution, position: Tensor
) -> Tensor:
    """Return the expected distance (B,), in cells, from `position` (B, 2) to the seen goal mass."""
    distances: Tensor = (grid.centres.flatten(0, 1) - position[:, None]).norm(dim=2) / grid.cell_m
    return (_normalise_mass(visitation.cells[:, 1].flatten(1)) * distances).sum(1)


class RewardInputs(NamedTuple):
    """The state at one decision. In `compute_rewards`, each field is (T, B, ...)."""

    path_distance: Tensor
    """From the cells visited in this segment to the path distribution, in cells."""
    max_goal_seen: Tensor
    """The largest seen goal mass so far in this segment."""
    goal_distance: Tensor
    goal_unseen: Tensor
    stop_speed: Tensor
    """The speed in m/s, or 0 in a segment that the drone flies through."""
    is_outside: Tensor
    action: Tensor
    """(..., 2), in units of the limits and before clipping."""
    stop: Tensor


class RewardTracker:
    """Accumulates, for each slot's current segment, the history that `RewardInputs` needs."""

    def __init__(self, grid: Grid, slot_count: int) -> None:
        self._grid, self._distance = grid, SlicedDistance(grid)
        self._visited = grid.axis.new_zeros(slot_count, grid.cells**2)
        self._max_goal_seen = grid.axis.new_zeros(slot_count)
        self._positions: Tensor | None = None

    def update(
        self, slots: Tensor, decision: Decision, observation: ObservationBatch, through: Tensor
    ) -> RewardInputs:
        """Record a `decision` of the flights in `slots`. The first call must have every slot."""
        grid, position, visitation = self._grid, observation.position, decision.visitation
        if self._positions is None:
            self._positions = position.clone()
        fractions = torch.linspace(0, 1, TRAIL_POINT_COUNT, device=position.device)[:, None]
        trail = torch.lerp(self._positions[slots, None], position[:, None], fractions)
        column, row = (trail / grid.cell_m).long().clamp(0, grid.cells - 1).unbind(-1)
        visited = self._visited[slots].scatter(1, row * grid.cells + column, 1.0)
        max_goal_seen = self._max_goal_seen[slots].maximum(1 - visitation.unseen[:, 1])
        self._visited[slots] = visited * ~decision.stop[:, None]
        self._max_goal_seen[slots] = max_goal_seen * ~decision.stop
        self._positions[slots] = position
        return RewardInputs(
            path_distance=self._distance(visited, visitation.cells[:, 0].flatten(1)),
            max_goal_seen=max_goal_seen,
            goal_distance=compute_goal_distance(grid, visitation, position),
            goal_unseen=visitation.unseen[:, 1],
            stop_speed=observation.velocity.norm(dim=1) * ~through,
            is_outside=((position < 0) | (position > grid.size_m)).any(1),
            action=decision.action,
            stop=decision.stop,
        )


def compute_rewards(
    inputs: RewardInputs, is_active: Tensor, weights: RewardConfig
) -> dict[str, Tensor]:
    """Return each weighted term (T, B). `is_active` (T, B) marks the decisions that were made."""
    is_last = is_active & ~torch.cat([is_active[1:], torch.zeros_like(is_active[:1])])
    ends_segment = inputs.stop | is_last

    def compute_shaping(potential: Tensor) -> Tensor:
        return potential.diff(dim=0, append=potential[-1:]) * ~ends_segment

    speed, yaw_rate = inputs.action.unbind(-1)
    excess = (speed - speed.clamp(*SPEED_RANGE)).abs()
    excess = excess + (yaw_rate - yaw_rate.clamp(*YAW_RATE_RANGE)).abs()
    terms = {
        "visitation": compute_shaping(-inputs.path_distance),
        "exploration": compute_shaping(inputs.max_goal_seen),
        "stop": -inputs.goal_distance * ends_segment,
        "goal_unseen": -inputs.goal_unseen * ends_segment,
        "time": -is_active.float(),
        "action_range": -excess.clamp(max=2),
        "outside": -inputs.is_outside.float(),
        "stop_speed": -inputs.stop_speed * inputs.stop,
        "step_limit": -(is_last & ~inputs.stop).float(),
    }
    return {name: getattr(weights, name) * term * is_active for name, term in terms.items()}

import numpy as np
import pytest
import torch
from scipy.optimize import linear_sum_assignment

from drone_nav.geometry.grid import Grid
from drone_nav.planning.visitation import VisitationDistribution
from drone_nav.training.config import RewardConfig
from drone_nav.training.reward import (
    RewardInputs,
    SlicedDistance,
    compute_goal_distance,
    compute_rewards,
)

GRID = Grid(4.7, 32)


@pytest.mark.parametrize("seed", range(5))
def test_sliced_distance_approximates_the_exact_distance(seed):
    rng = np.random.default_rng(seed)
    lines = [np.linspace(*rng.uniform(0, 31, (2, 2)), 20).astype(int) for _ in "ab"]
    maps = [torch.tensor(np.bincount(line @ [1, 32], minlength=1024)).float() for line in lines]
    costs = np.linalg.norm(lines[0][:, None] - lines[1], axis=2)
    expected = costs[linear_sum_assignment(costs)].mean()
    assert SlicedDistance(GRID)(maps[0][None], maps[1][None]) == pytest.approx(expected, rel=0.2)


def test_goal_distance_is_the_expectation_over_the_seen_goal():
    cells = torch.zeros(1, 2, 32, 32)
    cells[0, 1, 0, 4], cells[0, 1, 8, 0] = 0.3, 0.1
    visitation = VisitationDistribution(cells, None, None)
    distance = compute_goal_distance(GRID, visitation, GRID.centres[0, 0][None])
    assert distance.item() == pytest.approx(0.75 * 4 + 0.25 * 8)


def test_shaped_rewards_telescope_within_each_segment():
    path, seen, goal = torch.rand(3, 8, 1, generator=torch.Generator().manual_seed(0))
    time, zero = torch.arange(8)[:, None], torch.zeros(8, 1)
    inputs = RewardInputs(path, seen, goal, zero, zero, zero, torch.zeros(8, 1, 2), time == 2)
    terms = compute_rewards(inputs, time < 7, RewardConfig())
    totals = {name: term.sum().item() for name, term in terms.items()}
    expected_visitation = 0.3 * (path[0] - path[2] + path[3] - path[6]).item()
    assert totals["visitation"] == pytest.approx(expected_visitation)
    assert totals["exploration"] == pytest.approx((seen[2] - seen[0] + seen[6] - seen[3]).item())
    assert totals["stop"] == pytest.approx(-0.5 * (goal[2] + goal[6]).item())
    assert (totals["time"], totals["step_limit"]) == pytest.approx((-0.04 * 7, -3))

import pytest
import torch

from drone_nav.control.network import ActionDistribution
from drone_nav.training import ppo


def test_advantages_with_lambda_one_are_returns_minus_values():
    rewards, values = torch.tensor([[1.0], [2], [4]]), torch.tensor([[0.5], [1], [3]])
    assert (ppo.compute_gae(rewards, values, 0.5, 1) + values).flatten().tolist() == [3, 4, 4]


def test_ppo_solves_a_bandit():
    torch.manual_seed(0)
    weights, best_action = torch.zeros(3, requires_grad=True), torch.tensor([0.6, -0.4])
    optimiser = torch.optim.Adam([weights], 0.04)

    def create_distribution():
        std = torch.full((256, 2), 0.3)
        return ActionDistribution(weights[:2].expand(256, 2), std, weights[2].expand(256))

    for _ in range(60):
        sample = ppo.sample_action(create_distribution())
        rewards = sample.stop.float() - (sample.action - best_action).norm(dim=1)
        old_log_prob = ppo.compute_log_prob(create_distribution(), sample).detach()
        for _ in range(2):
            optimiser.zero_grad()
            log_prob = ppo.compute_log_prob(create_distribution(), sample)
            ppo.compute_clipped_loss(
                log_prob, old_log_prob, rewards - rewards.mean(), 0.2
            ).backward()
            optimiser.step()
    assert weights[:2].tolist() == pytest.approx(best_action.tolist(), abs=0.1) and weights[2] > 2


def test_clipped_loss_refuses_to_broadcast():
    with pytest.raises(ValueError, match="shapes"):
        ppo.compute_clipped_loss(torch.zeros(4), torch.zeros(4), torch.zeros(4, 1), 0.2)


@pytest.mark.parametrize("bound", [None, 1.0])
@pytest.mark.parametrize("fraction", [0, 0.5, 1])
def test_masked_decisions_affect_no_advantage(fraction, bound):
    advantages, uniform = torch.rand(2, 200, generator=torch.Generator().manual_seed(0))
    mask = uniform < fraction
    scores = ppo.standardize_advantages(advantages, mask, bound)
    assert torch.equal(scores, ppo.standardize_advantages(advantages + 100 * ~mask, mask, bound))
    assert not scores[~mask].any() and abs(scores.sum()) < 1e-3
    assert bound or scores.square().sum() == pytest.approx(int(mask.sum()), rel=1e-3)

"""Stage 2's losses: PPO's, and imitation of the expert."""

from typing import NamedTuple

import torch
from torch import Tensor
from torch.distributions import Bernoulli, Normal
from torch.nn import functional

from drone_nav.control.network import ActionDistribution


class SampledAction(NamedTuple):
    action: Tensor
    """(B, 2): speed and yaw rate, in units of their limits."""
    stop: Tensor
    """(B,) bool"""


def _create_distributions(distribution: ActionDistribution) -> tuple[Normal, Bernoulli]:
    return (
        Normal(distribution.mean, distribution.std, validate_args=False),
        Bernoulli(logits=distribution.stop_logit, validate_args=False),
    )


def sample_action(distribution: ActionDistribution) -> SampledAction:
    motion, stop = _create_distributions(distribution)
    return SampledAction(motion.sample(), stop.sample() > 0)


def compute_log_prob(distribution: ActionDistribution, sample: SampledAction) -> Tensor:
    motion, stop = _create_distributions(distribution)
    return torch.add(motion.log_prob(sample.action).sum(1), stop.log_prob(sample.stop.float()))


def compute_entropy(distribution: ActionDistribution) -> Tensor:
    motion, stop = _create_distributions(distribution)
    return torch.add(motion.entropy().sum(1), stop.entropy()).mean()


def compute_gae(rewards: Tensor, values: Tensor, discount: float, gae_lambda: float) -> Tensor:
    """Return generalised advantages (T, B). `rewards` and `values` are 0 after a flight's end."""
    advantages = rewards + discount * functional.pad(values[1:], (0, 0, 0, 1)) - values
    for time in reversed(range(len(advantages) - 1)):
        advantages[time] += discount * gae_lambda * advantages[time + 1]
    return advantages


def standardize_advantages(advantages: Tensor, mask: Tensor, bound: float | None) -> Tensor:
    """Return z-scores, clipped to `bound` and with a mean of 0, where `mask` is set, and else 0."""
    count = mask.sum().clamp(min=1)

    def subtract_mean(values: Tensor) -> Tensor:
        return (values - (values * mask).sum() / count) * mask

    deviations = subtract_mean(advantages)
    scores = deviations / ((deviations.square().sum() / count).sqrt() + 1e-6)
    return subtract_mean(scores.clamp(-bound, bound)) if bound else scores


def compute_clipped_loss(
    new_log_prob: Tensor, old_log_prob: Tensor, advantages: Tensor, clip: float
) -> Tensor:
    """Return PPO's clipped objective, negated. All tensors are (B,), and none is broadcast."""
    if not new_log_prob.shape == old_log_prob.shape == advantages.shape:
        raise ValueError(
            f"shapes differ: {new_log_prob.shape}, {old_log_prob.shape}, {advantages.shape}"
        )
    ratio = (new_log_prob - old_log_prob).clamp(max=2).exp()
    return -torch.minimum(ratio * advantages, ratio.clamp(1 - clip, 1 + clip) * advantages).mean()


def compute_imitation_loss(
    distribution: ActionDistribution, expert: SampledAction, stop_weight: float = 1.0
) -> Tensor:
    """The motion term is nearly an L1 loss, whose optimum picks one of two opposite turns."""
    motion_loss = functional.smooth_l1_loss(distribution.mean, expert.action, beta=0.1) * 2
    return motion_loss + functional.binary_cross_entropy_with_logits(
        distribution.stop_logit, expert.stop.float(), pos_weight=motion_loss.new_tensor(stop_weight)
    )

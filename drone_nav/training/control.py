"""Stage 2's trainer: imitation of the expert, and PPO."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from drone_nav.data.recordings import Recording
from drone_nav.evaluation.metrics import score_flight
from drone_nav.geometry.pytree import tree_index, tree_map
from drone_nav.training import ppo
from drone_nav.training.reward import compute_rewards
from drone_nav.training.rollout_collector import (
    RemoteRolloutCollector,
    RolloutBatch,
    collect_rollouts,
    concat_experience,
)
from drone_nav.training.rollout_policy import Experience
from drone_nav.training.trainer import NetworkTrainer, TrainerSetup, get_lr_scale

MAX_GRADIENT_NORM = 1.0
WARM_START_SCHEDULE_END = 0.85
"""The argument of `get_lr_scale` at the end of the warm start, which has its own schedule."""
WARM_START_SCORED_COUNT = 8


def _compute_success_rates(
    prefix: str, batches: Sequence[RolloutBatch], max_count: int | None = None
) -> dict[str, float]:
    """Return mean scores of the first `max_count` flights of each of `batches`."""
    scores = [
        score_flight(episode, flight)
        for batch in batches
        for episode, flight in zip(batch.episodes[:max_count], batch.flights, strict=False)
    ]
    return {
        f"{prefix}/{name}": float(np.mean([getattr(score, name) for score in scores]))
        for name in ("success", "followed", "left_arena")
        if scores
    }


class ControlTrainer(NetworkTrainer):
    """Each step flies a batch of episodes with the latest Stage 1, and then updates Stage 2."""

    name = "controller"

    def __init__(self, setup: TrainerSetup) -> None:
        super().__init__(setup)
        self.settings, world = setup.config.control, setup.config.model.world
        self.simulator = setup.vehicles.simulator(world, self.settings.flights, blind=False)
        self.blind_simulator = setup.vehicles.simulator(world, self.settings.flights, blind=True)
        self.recordings: list[Recording] = []
        """The last step's flights in `simulator`, for Stage 1's replay buffer."""
        trunks = self.model.eval().controller.children()
        self.optimiser = torch.optim.Adam(
            [{"params": trunk.parameters()} for trunk in trunks], eps=1e-5, fused=True
        )
        self._remote_collector: RemoteRolloutCollector | None = None

    def close(self) -> None:
        if self._remote_collector:
            self._remote_collector.pool.close()

    def run_step(self, progress: float) -> dict[str, float]:
        settings = self.settings
        self._remote_collector = self._remote_collector or RemoteRolloutCollector(
            self.objective, self.setup, self.sample_episodes
        )
        is_warm_start = progress < settings.warm_start
        use_ppo = not is_warm_start and settings.algorithm == "ppo"
        simulator = self.blind_simulator if is_warm_start else self.simulator
        episodes = self.sample_episodes(settings.flights)
        batch = collect_rollouts(self.objective, simulator, episodes, self.config, is_warm_start)
        self.recordings = batch.recordings if settings.algorithm != "bc" else []
        remote_batches, metrics = self._remote_collector.drain_rollouts()
        metrics |= _compute_success_rates("outside", remote_batches)
        if is_warm_start:
            metrics |= _compute_success_rates("warm_start", [batch], WARM_START_SCORED_COUNT)
            progress = WARM_START_SCHEDULE_END * progress / settings.warm_start
        else:
            metrics |= _compute_success_rates("flights", [batch])
        learning_rate = settings.learning_rate if use_ppo else settings.imitation_learning_rate
        learning_rate *= get_lr_scale(progress * settings.anneal)
        self.step_count += 1
        experience = concat_experience([batch, *remote_batches])
        return metrics | self._update_policy(experience, learning_rate, use_ppo)

    def _update_policy(
        self, experience: Experience, learning_rate: float, use_ppo: bool
    ) -> dict[str, float]:
        advantages, returns, metrics = self.compute_advantages(experience)
        # All of a team must take equally many optimiser steps.
        (row_count,) = self.team.all_reduce_max(len(returns))
        for _ in range(self.settings.epochs):
            order = torch.randperm(int(row_count), device=returns.device) % len(returns)
            for rows in order.split(self.settings.minibatch):
                losses = self._compute_losses(
                    tree_index(experience, rows),
                    advantages[rows] if use_ppo else None,
                    returns[rows],
                )
                total = torch.stack(list(losses.values())).sum()
                self.apply_gradients(total, learning_rate, MAX_GRADIENT_NORM)
        return metrics | {f"loss/{name}": loss.item() for name, loss in losses.items()}

    @torch.no_grad()
    def compute_advantages(self, experience: Experience) -> tuple[Tensor, Tensor, dict[str, float]]:
        """Return each decision's standardised advantage and return, and mean rewards per flight."""
        settings, indices = self.settings, (experience.time, experience.slot)
        time_count, flight_count = (int(index.max()) + 1 for index in indices)

        def to_time_major(rows: Tensor) -> Tensor:
            table = rows.new_zeros(time_count, flight_count, *rows.shape[1:])
            return table.index_put(indices, rows)

        is_active = to_time_major(torch.ones_like(experience.reward_inputs.stop))
        reward_inputs = tree_map(to_time_major, experience.reward_inputs)
        terms = compute_rewards(reward_inputs, is_active, settings.reward)
        values = self.model.controller.value(experience.control_input)[:, 0]
        rewards = torch.stack(list(terms.values())).sum(0)
        advantages = ppo.compute_gae(
            rewards, to_time_major(values), settings.discount, settings.gae_lambda
        )[indices]
        # Moving to a new viewpoint costs now and pays late, so PPO would unlearn the expert's move.
        mask = ~experience.search_exhausted | (not settings.imitation)
        standardized = ppo.standardize_advantages(advantages, mask, settings.largest_advantage)
        metrics = {f"reward/{name}": float(t.sum()) / flight_count for name, t in terms.items()}
        metrics["flights/steps"] = len(values) / flight_count
        return standardized, advantages + values, metrics

    def _compute_losses(
        self, batch: Experience, advantages: Tensor | None, returns: Tensor
    ) -> dict[str, Tensor]:
        """Return the value and imitation losses and, given `advantages`, PPO's."""
        controller, settings = self.model.controller, self.settings
        distribution = controller(batch.control_input)
        losses = {
            "value": functional.mse_loss(controller.value(batch.control_input)[:, 0], returns) / 2,
            "imitation": ppo.compute_imitation_loss(
                distribution, batch.expert_action, settings.stop_weight
            ),
        }
        if advantages is not None:
            action = ppo.SampledAction(batch.reward_inputs.action, batch.reward_inputs.stop)
            log_prob = ppo.compute_log_prob(distribution, action)
            losses["imitation"] = settings.imitation * losses["imitation"]
            losses["policy"] = ppo.compute_clipped_loss(
                log_prob, batch.log_prob, advantages, settings.clip
            )
            losses["entropy"] = -settings.entropy * ppo.compute_entropy(distribution)
        return losses

import numpy as np
import pytest

from drone_nav.training.control import ControlTrainer
from drone_nav.training.rollout_collector import collect_rollouts


@pytest.mark.slow
def test_stage_2_learns_to_fly_true_distributions(create_setup):
    trainer = ControlTrainer(create_setup())
    success = [trainer.run_step(0)["warm_start/success"] for _ in range(10)]
    assert success[0] < 0.3 and np.mean(success[-3:]) > 0.7


@pytest.fixture
def eager_trainer(create_setup):
    """A trainer whose controller always asks to stop."""
    trainer = ControlTrainer(create_setup("control.flights=8"))
    trainer.model.controller.actor.head.bias.data[4] = 5
    return trainer


def collect_experience(trainer, episodes, use_true_distributions):
    arguments = trainer.objective, trainer.simulator, episodes, trainer.config
    return collect_rollouts(*arguments, use_true_distributions).experience


def test_no_segment_ends_while_its_goal_is_unseen(eager_trainer, episodes):
    experience = collect_experience(eager_trainer, episodes[:8], use_true_distributions=True)
    is_unseen = experience.control_input.unseen[:, 1] > 0.5
    assert is_unseen.any() and experience.reward_inputs.stop.equal(~is_unseen)
    advantages, _, _ = eager_trainer.compute_advantages(experience)
    assert advantages.max() - advantages.min() <= 2.001 and abs(advantages.mean()) < 1e-4


def test_no_segment_ends_without_evidence_of_its_landmark(eager_trainer, episodes):
    """An untrained Stage 1 detects nothing, although it puts little mass on "unseen"."""
    episodes = [episode for episode in episodes if episode.stages[0].move == "to"][:2]
    experience = collect_experience(eager_trainer, episodes, use_true_distributions=False)
    assert (experience.control_input.unseen[:, 1] < 0.5).any()
    assert not experience.reward_inputs.stop.any() and not experience.expert_action.stop.any()

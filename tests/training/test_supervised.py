from random import Random

import numpy as np
import pytest
import torch

import drone_nav
from drone_nav.api.policies import resolve_model
from drone_nav.data.recordings import Recording, list_recordings, read_recording
from drone_nav.policies.model_files import get_weights
from drone_nav.team import Team
from drone_nav.training.config import load_config
from drone_nav.training.critic import WEIGHT_LIMIT
from drone_nav.training.discriminator_trainer import DiscriminatorTrainer
from drone_nav.training.model_init import create_model, merge_parent_config
from drone_nav.training.supervised import SupervisedTrainer
from tests.training.helpers import SMALL, TWO_STEPS


@pytest.fixture(scope="module")
def demonstrations(episodes, tmp_path_factory):
    directory = tmp_path_factory.mktemp("demonstrations")
    shortest = sorted(episodes[:20], key=lambda episode: len(episode.path))[:2]
    assert drone_nav.record(shortest, out=directory, vehicle="mujoco") == 2
    return directory


@pytest.mark.slow
def test_stage_1_learns_from_scratch(create_setup):
    trainer = SupervisedTrainer(create_setup("supervised.batch=6"))
    history = [trainer.run_step(0) for _ in range(70)]
    for name in ("visitation", "object_class", "grounding"):
        losses = [metrics[name] for metrics in history]
        assert np.mean(losses[-15:]) < 0.85 * np.mean(losses[:5])


def test_a_restored_trainer_takes_the_same_next_step(create_setup):
    first, second = (SupervisedTrainer(create_setup(*SMALL)) for _ in range(2))
    first.run_step(0)
    second.load_state(get_weights(first.model) | first.get_state())
    second.add_recordings(first.replay)
    for trainer in (first, second):
        torch.manual_seed(0)
        trainer.run_step(0)
    actual = second.get_state()
    for name, expected in first.get_state().items():
        np.testing.assert_allclose(actual[name], expected, atol=1e-6, err_msg=name)


def test_each_rank_samples_other_episodes(create_setup):
    first, second = (SupervisedTrainer(create_setup()._replace(team=Team(rank))) for rank in (0, 1))
    assert first.sample_episodes(1)[0].arena != second.sample_episodes(1)[0].arena


@pytest.mark.parametrize(("preset", "has_commands"), [("default", True), ("paper", False)])
def test_only_the_default_model_trains_on_commands(create_setup, preset, has_commands):
    episodes = SupervisedTrainer(create_setup(preset=preset)).sample_episodes(20)
    assert any("command" in episode.tags for episode in episodes) == has_commands


def test_the_critic_separates_two_domains_within_its_weight_limit(demonstrations):
    real = [read_recording(path) for path in list_recordings(demonstrations)]
    dark = [Recording(e, flight._replace(image=flight.image // 4)) for e, flight in real]
    model, rng = create_model(merge_parent_config(load_config("adapt"))), Random(0)
    trainer, weights = DiscriminatorTrainer(model.stage1, model.config.world), get_weights(model)
    for _ in range(6):
        trainer.train_critic(rng, real, dark)
    np.testing.assert_equal(get_weights(model), weights)
    assert max(each.abs().max() for each in trainer.critic.parameters()) <= WEIGHT_LIMIT
    bright_features, dark_features = (
        model.stage1.eval().encode_images(torch.tensor(recordings[0].observations.image))
        for recordings in (real, dark)
    )
    within_domain = trainer.critic(bright_features[::2], bright_features[1::2]).abs()
    assert trainer.critic(bright_features, dark_features) > 10 * within_domain


def test_adapt_trains_a_resnet_for_each_domain(cli, demonstrations, shipped):
    assert cli("adapt", demonstrations, *TWO_STEPS, "--out", "run")[0] == 0
    sources = ("run/model", "builtin"), ("run/model", "mujoco"), (shipped, "mujoco")
    stems = [resolve_model(*source).stage1.resnet.layers[0].weight for source in sources]
    for first, second in ((0, 1), (0, 2), (1, 2)):
        assert 0 < (stems[first] - stems[second]).abs().max() < 0.01
    assert cli("adapt", "nowhere", "--out", "other")[0] == 2


def test_pretraining_trains_the_sentence_encoder_and_then_freezes_it(create_setup, episodes):
    overrides = ["model.resnet.blocks=[{width: 32, stride: 4}]", *SMALL, "episodes_share=1"]
    setup = create_setup(
        *overrides,
        "supervised.primer_steps=60",
        preset="table/pvn-pretraining",
        episodes=episodes[:4],
    )
    trainer = SupervisedTrainer(setup)
    assert trainer.run_step(0)["language"] < 0.2  # it is log 2 before training
    weights = get_weights(trainer.model.stage1.reader)
    assert "primer" not in trainer.run_step(0)
    np.testing.assert_equal(get_weights(trainer.model.stage1.reader), weights)
    with pytest.raises(drone_nav.InputError, match="primer_steps"):
        load_config("default", ["supervised.primer_steps=1"])

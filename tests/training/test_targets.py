import numpy as np
import pytest
import torch

import drone_nav
from drone_nav.task.episode import MOVES
from drone_nav.training.config import load_config
from drone_nav.training.model_init import create_model
from drone_nav.training.targets import build_route_targets, crop_to_legs, render_distributions
from drone_nav.training.trainer import OBJECTIVES


def create_objective(preset):
    config = load_config(preset)
    return OBJECTIVES[config.model.language.grounding](create_model(config))


@pytest.fixture
def compute_target(episodes):
    """Return a function of a preset that gives its target with only the west half observed."""
    paths = np.concatenate([build_route_targets(episode).path for episode in episodes[:20]])

    def compute(preset):
        objective, path = create_objective(preset), torch.tensor(paths).float()
        grid = objective.model.stage1.grid
        distributions = render_distributions(path, grid, 0.09)
        observed = (grid.centres[..., 0] < 2.35).float().expand(20, 1, -1, -1)
        target = objective.compute_visitation_target(
            distributions, observed, path[:, 0], is_detected=torch.arange(20) < 5
        )
        torch.testing.assert_close(target.sum(2), torch.ones(20, 2))
        return target[..., -1], (distributions * (1 - observed)).sum((2, 3))

    return compute


def test_pvn2_target_moves_the_unobserved_mass_to_unseen(compute_target):
    torch.testing.assert_close(*compute_target("paper"))


def test_default_target_is_unseen_until_the_landmarks_are_detected(compute_target):
    unseen, _ = compute_target("default")
    assert unseen[:5].max() < 1e-5 and unseen[5:, 1].median() > 0.95


def test_target_without_an_unseen_mass_is_the_whole_path(compute_target):
    assert compute_target("table/pvn-bc")[0].max() < 1e-5


def test_cropping_keeps_the_learned_legs_and_starts_at_their_pose():
    heights_m, turned_count = set(), 0
    for episode in drone_nav.generate("train", 100, commands=1):
        legs = crop_to_legs(episode)
        assert legs.stages and not legs.waypoints and not any(s.exact for s in legs.stages)
        assert legs.path[0] == (legs.start.x, legs.start.y) and set(legs.path) <= set(episode.path)
        assert legs.stage_ends[-1] == len(legs.path) - 1
        heights_m.add(legs.start.z)
        first_step = episode.reference_plan.steps[0]
        if first_step.type == "turn" and episode.stages and not episode.stages[0].exact:
            turned_count += 1
            assert legs.start.yaw_deg == episode.waypoints[0].yaw_deg != episode.start.yaw_deg
    assert turned_count and max(heights_m) > 1


def test_conditions_select_the_true_landmark_and_end_at_the_goal(episodes):
    objective, focused_count = create_objective("default"), 0
    for episode in map(objective.prepare_episode, episodes[:80]):
        targets = objective.model.to_tensors(objective.build_targets(episode))
        segments = [(episode, index) for index in range(len(episode.stages))]
        condition = objective.build_condition(segments, targets)
        for row, stage in enumerate(episode.stages):
            if not targets.has_referents[row]:
                assert MOVES[condition.move[row].argmax()] == "place"
                torch.testing.assert_close(condition.anchor[row], targets.path[row, -1])
                continue
            kinds, index = episode.arena.objects.kinds, stage.mentions[0].landmark
            assert condition.kinds[row, 0, objective.model.kinds.index(kinds[index])] > 0
            assert condition.has_focus[row, 0] == (kinds.count(kinds[index]) > 1)
            torch.testing.assert_close(condition.focus[row, 0], targets.referents[row, 0])
            focused_count += int(condition.has_focus[row, 0])
        assert condition.through.sum() == sum(s.move.startswith("lap") for s in episode.stages) / 2
    assert focused_count

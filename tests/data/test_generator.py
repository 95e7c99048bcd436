import math
from itertools import islice
from typing import get_args

import numpy as np
import pytest

import drone_nav
from drone_nav.data.generalization_sets import generate_route_set
from drone_nav.data.generator import SPLITS, get_split
from drone_nav.data.plan_sampler import is_held_out_pair
from drone_nav.data.step_templates import COMMANDS
from drone_nav.language.lexicon import get_lexicon
from drone_nav.planning.selection import select_object
from drone_nav.planning.step_geometry import Pose
from drone_nav.task.episode import MOVES
from drone_nav.task.plan import Look, Step
from drone_nav.task.world import World


@pytest.fixture(scope="module")
def commands():
    return drone_nav.generate("train", 150, commands=1)


def take_episodes(name, count):
    return list(islice(generate_route_set(name, World(), 0), count))


def list_route_stages(episode):
    """Return each `Route` step of a plan without repeats, with its first label and its origin."""
    steps = [step for step in episode.reference_plan.steps if step.type != "turn"]
    index, results = 0, []
    for step in steps:
        if step.type == "route":
            origin = episode.points[(0, *episode.stage_ends)[index]]
            results.append((step, episode.stages[index], origin))
        index += 2 if getattr(step, "relation", "") == "circle" else 1
    return results


def test_splits_are_reproducible_and_share_no_layout():
    splits = {split: drone_nav.generate(split, 20) for split in SPLITS}
    assert splits["test"] == drone_nav.generate("test", 20) != drone_nav.generate("test", 20, 1)
    for split, episodes in splits.items():
        assert {get_split(episode.arena.landmarks) for episode in episodes} == {split}


def test_every_move_command_and_step_type_occurs(episodes, commands):
    assert {stage.move for e in episodes for stage in e.stages} == set(MOVES) - {"avoid"}
    tags = {tag for episode in episodes for tag in episode.tags}
    assert {"1-segment", "2-segment", "in-view", "out-of-view", "avoid", "cage", "field"} < tags
    assert set(COMMANDS) < {tag for episode in commands for tag in episode.tags}
    step_classes = {type(step) for e in commands for step in e.reference_plan.steps}
    assert step_classes == set(get_args(get_args(Step.__value__)[0])) - {Look}  # it is refused


def test_no_policy_receives_the_reference_plan(episodes, commands):
    assert all(episode.reference_plan and not episode.plan for episode in [*episodes, *commands])


def test_paths_begin_at_the_start_and_stay_inside(episodes, commands):
    other_sizes = take_episodes("small-arenas", 10) + take_episodes("large-arenas", 10)
    assert len({episode.arena.size_m for episode in other_sizes}) > 15
    for episode in [*episodes, *commands, *other_sizes]:
        assert episode.path[0] == (episode.start.x, episode.start.y)
        assert (
            episode.points.min() > 0.29 and (episode.arena.extent_m - episode.points).min() > 0.29
        )
        assert (0, *episode.stage_ends)[-1] == len(episode.path) - 1
        assert episode.has_labels or len(episode.path) == 1


def test_each_target_selects_its_labelled_landmark(episodes):
    selected_count = 0
    for episode in episodes:
        kinds, positions = episode.arena.objects

        def list_matches(target, kinds=kinds):
            fits = [get_lexicon().match(target.description).get(kind, 0) for kind in kinds]
            return [index for index, fit in enumerate(fits) if fit == max(fits)]

        for step, stage, origin in list_route_stages(episode)[:1]:
            target, matches = step.target, list_matches(step.target)
            if episode.reference_plan.steps[0] is not step:
                continue
            assert (len(matches) > 1) == bool(target.order)
            reference = (
                positions[list_matches(target.relative_to)[0]] if target.relative_to else None
            )
            pose = Pose(origin, math.radians(episode.start.yaw_deg))
            index = matches[select_object(target, positions[matches], pose, reference)]
            assert index == stage.mentions[0].landmark
            selected_count += len(matches) > 1
    assert selected_count


def test_only_the_unseen_pairs_set_has_held_out_pairs(episodes):
    def collect_flags(episodes):
        return {
            is_held_out_pair(step.relation, episode.arena.objects.kinds[mention.landmark])
            for episode in episodes
            for step, stage, _ in list_route_stages(episode)
            for mention in stage.mentions
        }

    assert collect_flags(episodes) == {False}
    assert collect_flags(take_episodes("unseen-pairs", 10)) == {True}


def test_paths_keep_their_clearances(commands):
    discs = [(e, disc) for e in commands for point in e.waypoints for disc in point.keep_clear]
    assert discs
    for episode, (x, y, distance_m) in discs:
        if len(episode.waypoints) == 1:
            assert np.linalg.norm(episode.points - (x, y), axis=1).min() > distance_m - 0.02


def test_the_oracle_follows_every_command_and_the_stop_policy_none(commands):
    for policy, expected in (("oracle", 1), ("stop", 0)):
        scores = drone_nav.evaluate(commands, policy=policy).scores
        assert np.mean([score.followed for score in scores]) == pytest.approx(expected, abs=0.02)

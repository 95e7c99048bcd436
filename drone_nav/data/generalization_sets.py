"""The suite's episode sets. Each differs from training in one way, and uses the test split."""

import itertools
from collections.abc import Callable, Iterator
from random import Random

from drone_nav.data.generator import GeneratorConfig, generate_episode, get_name_sampler
from drone_nav.data.text.grammar import load_grammar
from drone_nav.data.text.refusals import sample_refused_text
from drone_nav.data.text.verbaliser import verbalise_plan
from drone_nav.task.episode import MOVES, Episode
from drone_nav.task.lakes import LAKE
from drone_nav.task.plan import Plan, Target
from drone_nav.task.world import World

CORE_MOVES = tuple(move for move in MOVES if move not in ("avoid", "place", "home"))
SINGLE_TARGET_MOVES = tuple(
    move for move in MOVES if move.startswith(("to", "over", "side", "past", "behind", "lap"))
)
ROUTE_SETS = {
    "as-trained": GeneratorConfig(),
    "commands": GeneratorConfig(command_fraction=1),
    "unseen-wording": GeneratorConfig(moves=CORE_MOVES, wording="held_out"),
    "unseen-pairs": GeneratorConfig((1,), SINGLE_TARGET_MOVES, held_out_pairs=True),
    "crowded": GeneratorConfig(crowded=True),
    "small-arenas": GeneratorConfig(size_range_m=(3, 4.5)),
    "large-arenas": GeneratorConfig(size_range_m=(5, 12)),
    "six-legs": GeneratorConfig(leg_counts=(6,)),
    "frequent-names": GeneratorConfig(moves=SINGLE_TARGET_MOVES, rarity="frequent"),
    "rare-names": GeneratorConfig(moves=SINGLE_TARGET_MOVES, rarity="rare"),
}
_SINGLE_LEG = GeneratorConfig((1,), SINGLE_TARGET_MOVES, rarity="frequent")


def _generate_episodes(world: World, seed: int, config: GeneratorConfig) -> Iterator[Episode]:
    return (generate_episode("test", index, world, seed, config) for index in itertools.count())


def _generate_unambiguous(world: World, seed: int, config: GeneratorConfig) -> Iterator[Episode]:
    return (e for e in _generate_episodes(world, seed, config) if "two-of-a-kind" not in e.tags)


def generate_route_set(name: str, world: World, seed: int) -> Iterator[Episode]:
    """The held-out wording has no phrases for offsets or for "it", so its set has none."""
    config = ROUTE_SETS[name]
    for episode in _generate_episodes(world, seed, config):
        lacks_wording = any(any(stage.shift_m) or stage.again for stage in episode.stages)
        if not (config.wording == "held_out" and lacks_wording):
            yield episode


def generate_search_set(world: World, seed: int, goal_count: int) -> Iterator[Episode]:
    """Yield episodes that go to `goal_count` different landmarks, each the only one of its kind."""
    config = GeneratorConfig((goal_count,), ("to",), rarity="frequent")
    for episode in _generate_unambiguous(world, seed, config):
        if len({stage.mentions[0].landmark for stage in episode.stages}) == goal_count:
            yield episode


def _remove_labels(episode: Episode, **changes: object) -> Episode:
    unlabelled = {"stages": (), "stage_ends": (), "reference_plan": None}
    return episode.model_copy(update=unlabelled | changes)


def _generate_absent_landmarks(world: World, seed: int) -> Iterator[Episode]:
    """Everything that the name fits is removed from the arena."""
    for episode in _generate_unambiguous(world, seed, _SINGLE_LEG):
        named_kinds, arena = episode.stages[0].mentions[0].kinds or {}, episode.arena
        landmarks = tuple(each for each in arena.landmarks if each.kind not in named_kinds)
        lakes = () if LAKE in named_kinds else arena.lakes
        arena = arena.model_copy(update={"landmarks": landmarks, "lakes": lakes})
        yield _remove_labels(episode, arena=arena)


def _generate_unknown_objects(world: World, seed: int) -> Iterator[Episode]:
    rng, names = Random(seed), get_name_sampler()
    for episode in _generate_unambiguous(world, seed, _SINGLE_LEG):
        assert episode.reference_plan
        target = Target(description=names.sample_unknown(rng, load_grammar("held_out")))
        plan = Plan(steps=(episode.reference_plan.steps[0].replace(target=target),))
        if result := verbalise_plan(plan, rng, load_grammar(), lambda: names.sample_any(rng)):
            yield _remove_labels(episode, instruction=result[0])


def _generate_non_instructions(world: World, seed: int) -> Iterator[Episode]:
    rng = Random(seed)
    for episode in _generate_episodes(world, seed, _SINGLE_LEG):
        text = sample_refused_text(rng, load_grammar("held_out"), get_name_sampler())
        yield _remove_labels(episode, instruction=text)


NEGATIVE_SETS: dict[str, Callable[[World, int], Iterator[Episode]]] = {
    "absent-landmark": _generate_absent_landmarks,
    "unlearned-thing": _generate_unknown_objects,
    "no-route": _generate_non_instructions,
}
"""The sets that a policy should refuse or give up."""

"""Generates an unbounded, reproducible stream of episodes for each split."""

import itertools
import zlib
from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from random import Random
from typing import Literal, NamedTuple

from drone_nav.assets.catalogue import BUILT_IN_CATALOGUE, Catalogue
from drone_nav.data.labels import POINT_SPACING_M, create_labels, get_move_name
from drone_nav.data.layouts import Extent, sample_arena, sample_landmarks, sample_start
from drone_nav.data.plan_sampler import PlanSampler, TracedStep
from drone_nav.data.step_templates import COMMANDS, sample_leg, sample_move
from drone_nav.data.target_sampler import TargetSampler
from drone_nav.data.text.grammar import load_grammar, sample_grammar
from drone_nav.data.text.names import NameSampler, Rarity
from drone_nav.data.text.verbaliser import verbalise_plan
from drone_nav.errors import InputError
from drone_nav.planning.targets import is_selective, iterate_targets
from drone_nav.task.episode import Episode, Move
from drone_nav.task.lakes import LAKE
from drone_nav.task.plan import Motion, Plan, Route, Step
from drone_nav.task.plan_text import format_step
from drone_nav.task.scene import Arena, Landmark, Scene
from drone_nav.task.step_limit import compute_step_limit
from drone_nav.task.world import ARENA_SIZE_M, World

Split = Literal["train", "dev", "test"]
SPLITS: tuple[Split, ...] = ("train", "dev", "test")

COMMAND_FRACTION = 0.25
"""The `GeneratorConfig.command_fraction` of `generate` and of training."""
CAGE_FRACTION = 0.3
MAX_ARENA_ATTEMPTS = 60
"""After this many arenas the moves are sampled again, since some, such as the same fence twice,
fit none."""
MAX_STEP_ATTEMPTS = 6
MAX_LEG_LENGTH_M = 4.5
"""The limit on the mean length of an episode's ordinary legs, in the default arena."""

type StepSampler = Callable[[Random], Sequence[Step]]


class GeneratorConfig(NamedTuple):
    leg_counts: tuple[int, ...] = (1, 2)
    moves: tuple[Move, ...] = ()
    """The allowed moves of ordinary legs. Empty allows all."""
    command_fraction: float = 0.0
    """The fraction of episodes in which one leg is replaced by one of `COMMANDS`."""
    size_range_m: tuple[float, float] | None = None
    """The range from which each side of the arena is sampled. By default it is the world's."""
    crowded: bool = False
    cage: bool = False
    """Whether every arena has only the cage's kinds."""
    wording: Literal["mixed", "plain", "held_out", "canonical"] = "mixed"
    """`canonical` prints each step instead of sampling a grammar, which is faster."""
    held_out_pairs: bool = False
    rarity: Rarity = "any"
    featured_kinds: tuple[str, ...] = ()
    """The first step refers to one of these, if there are any."""
    catalogue: Catalogue = BUILT_IN_CATALOGUE


get_name_sampler = lru_cache(maxsize=8)(NameSampler)


def get_split(landmarks: Sequence[Landmark]) -> Split:
    """Return the split of a layout. It depends only on the positions, whatever the seed."""
    positions = sorted((landmark.x, landmark.y) for landmark in landmarks)
    return SPLITS[max(zlib.crc32(repr(positions).encode()) % 10 - 7, 0)]


def _sample_outline(
    rng: Random, config: GeneratorConfig, leg_count: int, command: str | None
) -> list[StepSampler]:
    """Return a sampler for each leg of an episode. `command` replaces one, or follows them."""
    moves = [
        rng.choice(config.moves) if config.moves else sample_move(rng, is_first=index == 0)
        for index in range(leg_count)
    ]
    outline: list[StepSampler] = [partial(sample_leg, move=move) for move in moves]
    if command:
        # A heading is only exact before the first leg, and a landing comes last.
        is_first = command in ("take-off", "turn", "sideways", "backwards", "bearing", "slope")
        index = 0 if is_first else leg_count - 1 if command == "land" else rng.randrange(leg_count)
        outline[index] = lambda rng: [COMMANDS[command](rng)]
    return outline


def _sample_scene(
    rng: Random,
    split: Split,
    extent_m: Extent,
    cage: bool,
    config: GeneratorConfig,
    command: str | None,
) -> Scene:
    has_triplet = command in ("ordinal", "every")
    while True:
        landmarks = sample_landmarks(
            rng, extent_m, cage, config.crowded, config.featured_kinds, has_triplet
        )
        if get_split(landmarks) == split:
            arena = sample_arena(rng, extent_m, landmarks, cage, config.catalogue)
            return Scene(arena=arena, start=sample_start(rng, arena))


def _collect_tags(traced_steps: Sequence[TracedStep], arena: Arena) -> set[str]:
    motions = [traced.step for traced in traced_steps if isinstance(traced.step, Motion)]
    referents = [referent for traced in traced_steps for referent in traced.referents]
    tags = {get_move_name(step).partition("-")[0].replace("lap", "circle") for step in motions}
    tags |= {"avoid" for step in motions if isinstance(step, Route) and step.keep_clear}
    tags |= {"out-of-view" if any(each.is_out_of_view for each in traced_steps) else "in-view"}
    tags |= {"two-of-a-kind" for each in referents if each.target.order or each.target.every}
    return tags | {"lake" for each in referents if arena.objects.kinds[each.object_index] == LAKE}


def _verbalise_steps(
    rng: Random, sampler: PlanSampler, config: GeneratorConfig
) -> tuple[str, Plan, list[TracedStep]] | None:
    """Return an instruction, and the plan and traced steps with their `text` filled in."""
    names = get_name_sampler(config.catalogue)
    plan = Plan(steps=tuple(traced.step for traced in sampler.steps if not traced.is_repeat))
    if config.wording == "canonical":
        return ", then ".join(map(format_step, plan.steps)), plan, sampler.steps
    grammar = sample_grammar(rng) if config.wording == "mixed" else load_grammar(config.wording)
    result = verbalise_plan(
        plan,
        rng,
        grammar,
        lambda: names.sample(rng, sampler.get_distractor_kind(), "frequent").text,
    )
    if result is None:
        return None
    instruction, plan = result
    step_numbers = itertools.accumulate(not traced.is_repeat for traced in sampler.steps)
    pairs = zip(sampler.steps, step_numbers, strict=True)
    return instruction, plan, [traced._replace(step=plan.steps[n - 1]) for traced, n in pairs]


def generate_episode(
    split: Split, index: int, world: World, seed: int = 0, config: GeneratorConfig | None = None
) -> Episode:
    """Return episode `index` of `split`. The same arguments always give the same episode."""
    if split not in SPLITS:
        raise InputError(f"split = {split!r}: not one of {', '.join(SPLITS)}")
    rng, config = Random(f"{split} {seed} {index}"), config or GeneratorConfig()
    cage = config.cage or (rng.random() < CAGE_FRACTION and not config.crowded)
    leg_count, has_command = rng.choice(config.leg_counts), rng.random() < config.command_fraction
    size_x, size_y = (
        round(rng.uniform(*config.size_range_m), 1) if config.size_range_m else world.size_m
        for _ in "xy"
    )
    max_length_m = MAX_LEG_LENGTH_M * max(leg_count, 2) * max(size_x, size_y) / ARENA_SIZE_M
    names = get_name_sampler(config.catalogue)
    rarity = "frequent" if config.wording == "plain" else config.rarity
    for attempt in itertools.count():
        if attempt % MAX_ARENA_ATTEMPTS == 0:
            command = rng.choice(list(COMMANDS)) if has_command else None
            outline = _sample_outline(rng, config, leg_count, command)
        scene = _sample_scene(rng, split, (size_x, size_y), cage, config, command)
        if command:
            height_m = 0.0 if command == "take-off" else world.height_m
            scene = Scene(arena=scene.arena, start=scene.start.model_copy(update={"z": height_m}))
        targets = TargetSampler(rng, names, rarity, scene.arena.objects)
        sampler = PlanSampler(
            rng, scene, world, targets, config.featured_kinds, config.held_out_pairs
        )
        is_feasible = all(
            any(sampler.add_steps(sample_steps(rng)) for _ in range(MAX_STEP_ATTEMPTS))
            for sample_steps in outline
        )
        if is_feasible and (result := _verbalise_steps(rng, sampler, config)):
            instruction, plan, traced_steps = result
            labels = create_labels(instruction, scene.start, traced_steps)
            if command or len(labels["path"]) * POINT_SPACING_M <= max_length_m:
                break
    tags = _collect_tags(traced_steps, scene.arena) | {"cage" if cage else "field"}
    tags |= {"command", command} if command else {f"{leg_count}-segment"}
    if not command:
        labels["waypoints"] = ()
    needs_survey = any(
        is_selective(target) or getattr(traced.step, "keep_clear", ())
        for traced in traced_steps
        for target in iterate_targets(traced.step)
    )
    is_ordinary = not (command or config.size_range_m or needs_survey)
    return Episode(
        id=f"{split}-{seed}-{index}",
        instruction=instruction,
        arena=scene.arena,
        start=scene.start,
        max_steps=compute_step_limit(leg_count, world.size_m) if is_ordinary else None,
        tags=tuple(sorted(tags)),
        reference_plan=plan,
        **labels,
    )

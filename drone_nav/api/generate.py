"""Generate episodes."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from drone_nav.api.landmarks import get_catalogue
from drone_nav.assets.catalogue import BUILT_IN_CATALOGUE, Catalogue
from drone_nav.data.generator import COMMAND_FRACTION, GeneratorConfig, Split, generate_episode
from drone_nav.errors import InputError
from drone_nav.io.content_hash import compute_content_hash
from drone_nav.io.output_directory import lock_output_directory
from drone_nav.task.episode import Episode
from drone_nav.task.episode_files import write_episodes
from drone_nav.task.world import World


def _create_config(
    about: Sequence[str], cage: bool, commands: float, catalogue: Catalogue
) -> GeneratorConfig:
    if not 0 <= commands <= 1:
        raise InputError(f"commands = {commands!r}: expected a fraction from 0 to 1")
    try:
        kinds = tuple(map(catalogue.resolve_kind, about))
    except ValueError as error:
        raise InputError(f"about = {about!r}: {error}") from None
    return GeneratorConfig(
        command_fraction=commands, cage=cage, featured_kinds=kinds, catalogue=catalogue
    )


def _generate_split(
    split: Split, count: int, seed: int, world: World, config: GeneratorConfig
) -> Iterator[Episode]:
    return (generate_episode(split, index, world, seed, config) for index in range(count))


def generate(
    split: Split,
    count: int,
    seed: int = 0,
    world: World | None = None,
    about: Sequence[str] = (),
    cage: bool = False,
    *,
    commands: float = COMMAND_FRACTION,
    catalogue: Catalogue = BUILT_IN_CATALOGUE,
) -> list[Episode]:
    """Return the first `count` episodes of `train`, `dev` or `test`.

    Each episode's first step refers to one of the kinds in `about`, if there are any. With `cage`,
    the other kinds are among the cage's 15. The fraction `commands` has a step beyond route legs,
    such as a climb or a wait. Kinds are from `catalogue`, such as a model's, or `add_landmarks`.
    """
    config = _create_config(about, cage, commands, get_catalogue(catalogue))
    return list(_generate_split(split, count, seed, world or World(), config))


def write_splits(
    directory: Path,
    counts: Mapping[Split, int],
    seed: int,
    world: World,
    cage: bool,
    commands: float,
    catalogue: Catalogue,
) -> list[Path]:
    """Write `SPLIT.jsonl` for each split with a non-zero count, and return the paths."""
    config = _create_config(list(catalogue.custom), cage, commands, catalogue)
    paths = {split: directory / f"{split}.jsonl" for split, count in counts.items() if count}
    content_hash = compute_content_hash(counts, seed, world, cage, commands, catalogue.custom)
    with lock_output_directory(directory, [path.name for path in paths.values()], content_hash):
        for split, path in paths.items():
            write_episodes(path, _generate_split(split, counts[split], seed, world, config))
    return list(paths.values())

"""Episode and scene files. Each reader raises `InputError` at the first invalid value."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import overload

from pydantic import BaseModel

from drone_nav.assets.catalogue import BUILT_IN_CATALOGUE, Catalogue
from drone_nav.errors import InputError
from drone_nav.io.atomic import write_lines
from drone_nav.io.text_files import parse_json, read_text
from drone_nav.io.validation import create_line_locator, validate_input
from drone_nav.task.episode import Episode, Task
from drone_nav.task.scene import Scene

DEMO_SCENE = Path(__file__).with_name("demo_scene.json")
TASKS_FILE = "tasks.jsonl"
MAX_EPISODES_MB = 256
MAX_SCENE_MB = 1


def check_arena_size(scene: Scene, size_m: float | None, location: str) -> None:
    """Raise `InputError` unless the arena is `size_m` square. None accepts any size."""
    if size_m not in (None, actual_m := scene.arena.size_m):
        raise InputError(
            f"{location}, field arena.size_m = {actual_m}: the model was trained for {size_m} m. "
            f"Adapt it with: drone-nav train teach model.world.size_m={actual_m}"
        )


class PackedEpisodes(Sequence[Episode]):
    """Keeps episodes as lines of JSON, which take a tenth of the memory."""

    def __init__(self, lines: list[str], catalogue: Catalogue) -> None:
        self.lines, self.catalogue = lines, catalogue

    @staticmethod
    def from_episodes(episodes: Iterable[Episode], catalogue: Catalogue) -> PackedEpisodes:
        return PackedEpisodes([_format_task(episode) for episode in episodes], catalogue)

    def __len__(self) -> int:
        return len(self.lines)

    @overload
    def __getitem__(self, index: int) -> Episode: ...
    @overload
    def __getitem__(self, index: slice) -> PackedEpisodes: ...
    def __getitem__(self, index: int | slice) -> Episode | PackedEpisodes:
        if isinstance(index, slice):
            return PackedEpisodes(self.lines[index], self.catalogue)
        return Episode.model_validate_json(self.lines[index], context=self.catalogue)


def check_episodes(
    source: str, episodes: Iterable[tuple[str, Episode]], size_m: float | None
) -> Iterator[Episode]:
    """Yield `episodes`, each paired with its location in `source`, if ids and sizes are valid."""
    first_locations = dict[str, str]()
    for location, episode in episodes:
        check_arena_size(episode, size_m, f"{source}, {location}")
        if (first := first_locations.setdefault(episode.id, location)) != location:
            raise InputError(
                f"{source}, {location}, field id = {episode.id!r}: duplicate of {first}"
            )
        yield episode
    if not first_locations:
        raise InputError(f"{source}: holds no episodes")


def read_json_lines[M: BaseModel](
    path: Path, schema: type[M], catalogue: Catalogue = BUILT_IN_CATALOGUE
) -> Iterator[tuple[str, M]]:
    """Yield the location and the validated object of each non-blank line of `path`."""
    for line_number, line in enumerate(read_text(path, MAX_EPISODES_MB).split("\n"), 1):
        location = f"{path}, line {line_number}"
        if line.strip() == "{" or line.lstrip().startswith("["):
            raise InputError(f"{location}: expected one whole object a line (JSON Lines)")
        if line.strip():
            yield (
                f"line {line_number}",
                validate_input(schema, parse_json(line, path, line_number), location, catalogue),
            )


def stream_episodes(
    path: str | Path, size_m: float | None, catalogue: Catalogue
) -> Iterator[Episode]:
    return check_episodes(str(path), read_json_lines(Path(path), Episode, catalogue), size_m)


def read_episodes(
    path: str | Path, size_m: float | None = None, catalogue: Catalogue = BUILT_IN_CATALOGUE
) -> list[Episode]:
    """Return the episodes of a JSON Lines file. With `size_m`, every arena must be that size."""
    return list(stream_episodes(path, size_m, catalogue))


def read_scene(
    path: str | Path, size_m: float | None = None, catalogue: Catalogue = BUILT_IN_CATALOGUE
) -> Scene:
    """Return the scene in a JSON file. With `size_m`, its arena must be that size."""
    path = Path(path)
    text = read_text(path, MAX_SCENE_MB)
    location = create_line_locator(path, text)
    scene = validate_input(Scene, parse_json(text, path), location, catalogue)
    check_arena_size(scene, size_m, location(("arena", "size_m")))
    return scene


def load_demo_scene(size_m: float, catalogue: Catalogue = BUILT_IN_CATALOGUE) -> Scene:
    """Return the built-in scene, scaled to a square arena of `size_m`."""
    scene = read_scene(DEMO_SCENE).model_dump()
    scale, scene["arena"]["size_m"] = size_m / scene["arena"]["size_m"], size_m
    for point in (scene["start"], *scene["arena"]["landmarks"], *scene["arena"]["lakes"]):
        point.update(x=point["x"] * scale, y=point["y"] * scale)
    return Scene.model_validate(scene, context=catalogue)


def _format_task(task: Task) -> str:
    return task.model_dump_json(exclude_none=True)


def write_episodes(path: Path, episodes: Iterable[Task]) -> None:
    lines = episodes.lines if isinstance(episodes, PackedEpisodes) else map(_format_task, episodes)
    write_lines(path, lines)

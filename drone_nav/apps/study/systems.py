"""Reads the flights of the systems that a study compares."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from drone_nav.assets.catalogue import BUILT_IN_CATALOGUE, Catalogue, LandmarkClass
from drone_nav.assets.stored_catalogue import LANDMARKS_FILE, read_custom_classes
from drone_nav.errors import InputError
from drone_nav.evaluation.metrics import score_flight
from drone_nav.io.content_hash import compute_content_hash
from drone_nav.task.episode import Episode
from drone_nav.task.episode_files import TASKS_FILE, read_json_lines
from drone_nav.task.flight import FLIGHTS_FILE, Flight, read_flights
from drone_nav.task.world import FLIGHT_HEIGHT_M

EPISODE_MISMATCH = "has this id with another instruction, arena, start or path"


class _EpisodeWithOptionalPath(Episode):
    """A task that `fly` stored has no reference path."""

    path: tuple[tuple[float, float], ...] = ()


class Item(NamedTuple):
    """One system's flight of one episode, with its automatic metrics."""

    system: str
    task: Episode
    flight: Flight
    metrics: dict[str, float]


def compute_identity_hash(episode: Episode) -> str:
    """Hash the fields that must be equal for flights of one episode id to be comparable."""
    start = episode.start
    pose = (start.x, start.y, start.get_height(FLIGHT_HEIGHT_M), start.yaw_deg)
    arena = episode.arena.model_dump_json(exclude_defaults=True)  # studies store the hash
    return compute_content_hash(episode.instruction, arena, pose, episode.points)


def parse_system_arguments(arguments: Sequence[str]) -> dict[str, Path]:
    """Return directories by system name. An argument is NAME=DIR, or a DIR that gives the name."""
    systems: dict[str, Path] = {}
    for argument in arguments:
        name, separator, directory = argument.partition("=")
        if not separator or Path(argument).exists():
            name, directory = Path(argument).resolve().name, argument
        name = name.strip()
        if not name or name.casefold() in map(str.casefold, systems):
            raise InputError(
                f"argument {argument!r}: each system needs a unique name; write NAME=DIR"
            )
        systems[name] = Path(directory)
    return systems


def _merge_catalogues(catalogue: Catalogue, directories: Iterable[Path]) -> Catalogue:
    """Return `catalogue` extended by the custom landmark classes stored in `directories`."""
    classes_by_kind: dict[str, LandmarkClass] = {}
    for directory in directories:
        classes = read_custom_classes(directory)
        for kind, landmark_class in classes.items():
            if classes_by_kind.setdefault(kind.casefold(), landmark_class) != landmark_class:
                raise InputError(
                    f"{directory / LANDMARKS_FILE}, field landmarks.{kind}: another system has "
                    "another landmark of this name"
                )
        catalogue = catalogue.extend(classes)
    return catalogue


def _read_tasks(path: Path, catalogue: Catalogue) -> dict[str, Episode]:
    if not path.exists():
        raise InputError(f"{path}: no such file; name the flights' episodes with --episodes")
    tasks: dict[str, Episode] = {}
    for location, task in read_json_lines(path, _EpisodeWithOptionalPath, catalogue):
        first = tasks.setdefault(task.id, task)
        if first is not task and compute_identity_hash(first) != compute_identity_hash(task):
            raise InputError(
                f"{path}, {location}, field id = {task.id!r}: an earlier line {EPISODE_MISMATCH}"
            )
    return tasks


def _compute_metrics(task: Episode, flight: Flight) -> dict[str, float]:
    scores = score_flight(task, flight)._asdict() if task.path else {}
    return {name: float(value) for name, value in scores.items()}


def read_items(
    systems: Mapping[str, Path],
    episodes_path: Path | None = None,
    catalogue: Catalogue = BUILT_IN_CATALOGUE,
) -> list[Item]:
    """Return every flight in the directories of `systems`.

    Tasks come from `episodes_path`, or else from each directory. Landmark classes come from
    `catalogue` and from the directories.
    """
    catalogue = _merge_catalogues(catalogue, systems.values())
    items, first_uses = [], dict[str, tuple[str, str]]()
    for system, directory in systems.items():
        flights_path, tasks_path = directory / FLIGHTS_FILE, episodes_path or directory / TASKS_FILE
        if not (flights := read_flights(flights_path)):
            raise InputError(f"{flights_path}: holds no flights")
        tasks = _read_tasks(tasks_path, catalogue)
        for flight in flights:
            if (task := tasks.get(flight.id)) is None:
                raise InputError(f"{flights_path}, field id = {flight.id!r}: not in {tasks_path}")
            content_hash = compute_identity_hash(task)
            first_system, first_hash = first_uses.setdefault(task.id, (system, content_hash))
            if content_hash != first_hash:
                raise InputError(
                    f"{tasks_path}, field id = {task.id!r}: system {first_system!r} "
                    f"{EPISODE_MISMATCH}"
                )
            items.append(Item(system, task, flight, _compute_metrics(task, flight)))
    return items

"""The catalogue that the public functions use by default, and the readers that depend on it."""

from pathlib import Path

from drone_nav.assets.catalogue import BUILT_IN_CATALOGUE, Catalogue
from drone_nav.assets.catalogue_files import read_catalogue
from drone_nav.task import episode_files
from drone_nav.task.episode import Episode
from drone_nav.task.scene import Scene

_default_catalogue = BUILT_IN_CATALOGUE
"""Only `add_landmarks` changes it. The layers below `api` are passed a catalogue."""


def add_landmarks(path: str | Path) -> list[str]:
    """Add the classes in the catalogue file `path` to this process's default, and list their kinds.

    Call it again after editing the file.
    """
    global _default_catalogue
    classes = read_catalogue(path)
    _default_catalogue = _default_catalogue.extend(classes)
    return [_default_catalogue.resolve_kind(kind) for kind in classes]


def get_catalogue(base: Catalogue = BUILT_IN_CATALOGUE) -> Catalogue:
    """Return `base`, such as a model's catalogue, extended by every `add_landmarks` call."""
    return base.extend(_default_catalogue.custom)


def read_episodes(
    path: str | Path, size_m: float | None = None, *, catalogue: Catalogue = BUILT_IN_CATALOGUE
) -> list[Episode]:
    """Read a JSON Lines file. Its kinds are from `catalogue` or from `add_landmarks`."""
    return episode_files.read_episodes(path, size_m, get_catalogue(catalogue))


def read_scene(
    path: str | Path, size_m: float | None = None, *, catalogue: Catalogue = BUILT_IN_CATALOGUE
) -> Scene:
    """Read a JSON file. Its kinds are from `catalogue` or from `add_landmarks`."""
    return episode_files.read_scene(path, size_m, get_catalogue(catalogue))

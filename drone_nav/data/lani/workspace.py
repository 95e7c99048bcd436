"""Locates the files of each LANI release in a workspace."""

import re
from pathlib import Path, PureWindowsPath
from typing import NamedTuple

from drone_nav.data.lani.records import Annotation
from drone_nav.errors import InputError

SPLITS = ("train", "dev", "test")
SPLIT_FILE = re.compile(r"(?:train|dev|test)_annotations_([0-9]+)\.json")
SINGLE_FILE, SINGLE_NUMBER = "annotation_results.json", 4000


class Release(NamedTuple):
    name: str
    number: int
    annotation_files: dict[str, Path]
    """The file of each split. In the oldest release they share one."""
    resources: Path
    """The directory that holds `configs/`, `paths/` and `anno_paths/`."""
    ciff: bool = False
    """ciff opens the files that a record names; drif derives their names from the record's id."""

    def get_layout_file(self, record: Annotation) -> Path:
        return self._resolve_file(record.config_file, f"configs/random_config_{record.id}.json")

    def get_generated_path_file(self, record: Annotation) -> Path:
        return self._resolve_file(record.path_file, f"paths/random_curve_{record.id}.json")

    def get_follower_path_file(self, record: Annotation) -> Path:
        return self.resources / f"anno_paths/anno_curve_{record.id}.json"

    def _resolve_file(self, record_name: str | None, default_name: str) -> Path:
        # PureWindowsPath accepts either slash.
        name = PureWindowsPath(record_name if self.ciff and record_name else default_name)
        if name.anchor or ".." in name.parts or not str(name).isprintable():
            raise InputError(f"{record_name!r} is not a file within {self.resources}")
        return self.resources.joinpath(*name.parts)


def _list_releases(
    directory: Path, prefix: str, resources: Path, ciff: bool = False
) -> list[Release]:
    matches = (SPLIT_FILE.fullmatch(path.name) for path in directory.glob("*.json"))
    found = [
        (int(n), {split: directory / f"{split}_annotations_{n}.json" for split in SPLITS})
        for n in sorted({match[1] for match in matches if match})
    ]
    if (directory / SINGLE_FILE).is_file():
        found.append((SINGLE_NUMBER, dict.fromkeys(SPLITS, directory / SINGLE_FILE)))
    return [Release(f"{prefix}{n}", n, files, resources, ciff) for n, files in found]


def _has_layouts(directory: Path) -> bool:
    return any((directory / "configs").glob("*.json"))


def find_releases(workspace: Path) -> list[Release]:
    """Return every release in `workspace`, which may also be its `configs` directory."""
    if not workspace.is_dir():
        raise InputError(f"{workspace}: not a directory")
    found = []
    for root in (workspace / "configs", workspace):
        found += _list_releases(root, "", root)
        for corpus in sorted(root.glob("corpora/*")):
            found += _list_releases(corpus, f"{corpus.name}/", root)
        if found:
            break
    ciff = workspace / "data" / "nav_drone"
    resources = next(filter(_has_layouts, (ciff, workspace / "configs", workspace)), ciff)
    return found + _list_releases(ciff, "ciff/", resources, ciff=True)


def select_release(workspace: Path, name: str | None, resources: Path | None) -> Release:
    """Return the release called `name` or, if it is None, the one with the highest number."""
    found = find_releases(workspace)
    if not found:
        raise InputError(
            f"{workspace}: no LANI annotations here; expected train_annotations_N.json or "
            f"{SINGLE_FILE} in configs/, configs/corpora/NAME/ or data/nav_drone/"
        )
    max_number = max(release.number for release in found)
    matches = [r for r in found if (r.name == name if name else r.number == max_number)]
    if len(matches) != 1:
        problem = f"has no release {name!r}" if name else "has several releases"
        names = ", ".join(release.name for release in found)
        raise InputError(f"{workspace}: {problem}; give --release one of {names}")
    release = matches[0]._replace(resources=resources or matches[0].resources)
    if not _has_layouts(release.resources):
        raise InputError(
            f"{release.resources / 'configs'}: holds no layouts; give the directory that has "
            "configs/ and paths/ as --resources"
        )
    return release

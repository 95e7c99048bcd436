"""Recorded flights: a directory with one file for each, holding its episode and observations."""

import itertools
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import ValidationError

from drone_nav.assets.catalogue import BUILT_IN_CATALOGUE, Catalogue
from drone_nav.errors import InputError
from drone_nav.geometry.camera import Camera
from drone_nav.io.array_files import VersionedHeader, read_arrays, read_header, write_arrays
from drone_nav.task.episode import Episode
from drone_nav.task.episode_hash import compute_episode_hash
from drone_nav.task.protocols import Observation

SUFFIX = ".flight.safetensors"


class Recording(NamedTuple):
    episode: Episode
    observations: Observation


class _Header[E](VersionedHeader):
    episode: E
    content_hash: str | None = None
    """Of the episode and the options of `record`. Releases up to 0.3.1 did not store it."""


class RecordingIndex:
    """Looks up episodes in the headers of the recordings in `directory`."""

    def __init__(self, directory: Path) -> None:
        self.content_hashes: set[str] = set()
        self.episode_ids: set[str] = set()
        self._unhashed_episodes: dict[str, list[dict[str, Any]]] = {}
        for path in list_recordings(directory):
            header = read_header(path, _Header[dict[str, Any]])
            self.episode_ids.add(episode_id := str(header.episode.get("id")))
            if header.content_hash:
                self.content_hashes.add(header.content_hash)
            else:
                self._unhashed_episodes.setdefault(episode_id, []).append(header.episode)

    def has_unhashed_recording(self, episode: Episode) -> bool:
        """Whether a recording with no content hash has `episode`'s scene, instruction and path."""
        fields = {"arena", "start", "instruction", "path"}
        for data in self._unhashed_episodes.get(episode.id, ()):
            try:
                stored = Episode.model_validate(data, context=episode.arena.catalogue)
            except ValidationError:  # it has a kind that the episode's catalogue lacks
                continue
            if stored.model_dump(include=fields) == episode.model_dump(include=fields):
                return True
        return False


def write_recording(directory: Path, recording: Recording, content_hash: str | None = None) -> None:
    """Write `recording` to a new file. An earlier recording of the same episode is kept."""
    stem = (content_hash or compute_episode_hash(recording.episode))[:20]
    paths = (directory / f"{stem}-{number}{SUFFIX}" for number in itertools.count(1))
    header = _Header[Episode](episode=recording.episode, content_hash=content_hash)
    write_arrays(next(p for p in paths if not p.exists()), recording.observations._asdict(), header)


def read_recording(path: Path, catalogue: Catalogue = BUILT_IN_CATALOGUE) -> Recording:
    arrays, header = read_arrays(path, _Header[Episode], catalogue)
    if "height" not in arrays and "camera_position" in arrays:  # earlier flights were level
        heights = arrays["camera_position"][:, 2]
        arrays |= {"height": heights, "vertical_velocity": 0 * heights}
    if missing := set(Observation._fields) - arrays.keys():
        raise InputError(f"{path}, tensor {min(missing)}: missing")
    return Recording(header.episode, Observation(*(arrays[name] for name in Observation._fields)))


def list_recordings(directory: Path) -> list[Path]:
    """Return the complete files. The name of one that is being written begins with a dot."""
    return sorted(directory.glob(f"[!.]*{SUFFIX}"))


def check_recordings(directory: Path, camera: Camera, catalogue: Catalogue) -> None:
    """Raise `InputError` unless `directory` holds valid recordings with `camera`'s frame size."""
    if not (paths := list_recordings(directory)):
        raise InputError(f"{directory}: holds no recordings; see `drone-nav record`")
    for path in paths:
        observations = read_recording(path, catalogue).observations
        if (shape := observations.image.shape[1:]) != (camera.height, camera.width, 3):
            raise InputError(
                f"{path}, tensor image: frames of {shape} do not fit the model's camera"
            )

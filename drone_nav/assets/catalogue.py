"""The catalogue of landmark classes: an immutable value that arenas and models carry."""

import re
from collections.abc import Iterator, Mapping
from functools import cache, cached_property
from importlib.resources import files
from typing import Any, NamedTuple

import yaml

from drone_nav.errors import InputError, find_closest_match

LANDMARK_RADIUS_M = 0.3
LANDMARK_HEIGHT_M = 0.55

type Vector3 = tuple[float, float, float]


class Part(NamedTuple):
    """A unit box, sphere, cylinder or cone: scaled, rotated about x, y and z, then translated."""

    shape: str
    size: Vector3
    centre: Vector3
    colour: str
    rotation_deg: Vector3 = (0, 0, 0)


class PackedMesh(NamedTuple):
    """Two-sided triangles, as bytes so that a `LandmarkClass` is comparable and hashable."""

    vertices: bytes
    """(V, 3) little-endian int16, in tenths of a millimetre."""
    faces: bytes
    """(F, 3) little-endian uint16 vertex indices."""
    colours: bytes
    """(F, 3) sRGB."""


class LandmarkClass(NamedTuple):
    """The names and the shape of one landmark `kind`."""

    names: tuple[str, ...]
    """Common nouns, the most frequent first. Several classes may share a name."""
    cage: bool
    """Whether it is one of the physical cage's objects."""
    parts: tuple[Part, ...]
    """Empty if `mesh` is set."""
    looks: tuple[str, ...] = ()
    """Adjectives that describe it."""
    mesh: PackedMesh | None = None


def _parse_part(row: list[Any]) -> Part:
    return Part._make(tuple(field) if isinstance(field, list) else field for field in Part(*row))


@cache
def load_built_in_classes() -> dict[str, LandmarkClass]:
    """Return the 63 classes of the package, sorted by kind."""
    text = files("drone_nav.assets").joinpath("landmarks.yaml").read_text(encoding="utf-8")
    entries = yaml.load(text, getattr(yaml, "CSafeLoader", yaml.SafeLoader))
    return {
        kind: LandmarkClass(
            tuple(entry["names"]), entry.get("cage", False), tuple(map(_parse_part, entry["parts"]))
        )
        for kind, entry in sorted(entries.items())
    }


def validate_custom_kind(kind: str) -> str:
    """Return `kind` if a custom class may use it. Raises `ValueError`."""
    if not re.fullmatch(r"\w([\w -]{0,38}\w)?", kind):
        raise ValueError("a kind's name is 1 to 40 letters, digits, spaces, hyphens or underscores")
    if not kind.strip("_- "):
        raise ValueError("a kind's name needs a letter or a digit")
    if kind.casefold() == "lake":
        raise ValueError("`Lake` is reserved for an arena's water; choose another name")
    for built_in_kind in load_built_in_classes():
        if built_in_kind.casefold() == kind.casefold():
            raise ValueError(f"{built_in_kind!r} is a built-in kind; choose another name")
    return kind


class Catalogue(Mapping[str, LandmarkClass]):
    """Maps each kind to its class: the built-in classes, then the `custom` ones."""

    def __init__(self, custom: Mapping[str, LandmarkClass] | None = None) -> None:
        self.custom: Mapping[str, LandmarkClass] = dict(custom or {})
        for kind in self.custom:
            try:
                validate_custom_kind(kind)
            except ValueError as error:
                raise InputError(f"landmark kind {kind!r}: {error}") from None

    @cached_property
    def _classes(self) -> dict[str, LandmarkClass]:
        return load_built_in_classes() | dict(self.custom)

    @cached_property
    def _spellings(self) -> dict[str, str]:
        return {kind.casefold(): kind for kind in self}

    @cached_property
    def indices(self) -> Mapping[str, int]:
        """Each kind's position in iteration order."""
        return {kind: index for index, kind in enumerate(self)}

    def __getitem__(self, kind: str) -> LandmarkClass:
        return self._classes[kind]

    def __iter__(self) -> Iterator[str]:
        return iter(self._classes)

    def __len__(self) -> int:
        return len(self._classes)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Catalogue) and [*self.custom.items()] == [*other.custom.items()]

    def __hash__(self) -> int:
        return hash(tuple(self.custom))

    def __reduce__(self) -> tuple[type[Catalogue], tuple[Mapping[str, LandmarkClass]]]:
        return Catalogue, (self.custom,)

    def extend(self, classes: Mapping[str, LandmarkClass]) -> Catalogue:
        """Return a catalogue that also has `classes`.

        A class replaces one of the same kind, in any case, and keeps its index and spelling.
        """
        spellings = {kind.casefold(): kind for kind in self.custom}
        additions = {spellings.get(kind.casefold(), kind): entry for kind, entry in classes.items()}
        return Catalogue({**self.custom, **additions})

    def resolve_kind(self, kind: str) -> str:
        """Return the catalogue's spelling of `kind`, given in any case. Raises `ValueError`."""
        folded = kind.strip().casefold()
        if spelling := self._spellings.get(folded):
            return spelling
        by_name = (known for known, entry in self.items() if folded in entry.names)
        guess = min(by_name, default=None) or find_closest_match(kind, self)
        raise ValueError(
            f"unknown landmark kind; did you mean {guess!r}? Your own need --landmarks"
        )


BUILT_IN_CATALOGUE = Catalogue()

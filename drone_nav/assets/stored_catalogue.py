"""Custom landmark classes as self-contained JSON, for models, results and studies."""

from base64 import b64decode, b64encode
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import AfterValidator, Field, model_validator

from drone_nav.assets.catalogue import (
    LandmarkClass,
    PackedMesh,
    validate_custom_kind,
)
from drone_nav.assets.landmark_schema import LandmarkClassSchema, find_bounds_violation
from drone_nav.assets.meshes import MAX_FACES, unpack_mesh
from drone_nav.io.atomic import write_lines
from drone_nav.io.text_files import parse_json, read_text
from drone_nav.io.validation import Settings, validate_input

LANDMARKS_FILE = "landmarks.json"
MAX_LANDMARKS_MB = 64

type KindName = Annotated[str, AfterValidator(validate_custom_kind)]


class StoredMesh(Settings):
    """The fields of a `PackedMesh`, in Base64. The rasteriser relies on the checks here."""

    vertices: str = Field(max_length=24 * MAX_FACES)
    faces: str = Field(max_length=8 * MAX_FACES)
    colours: str = Field(max_length=4 * MAX_FACES)

    def decode_mesh(self) -> PackedMesh:
        texts = (self.vertices, self.faces, self.colours)
        return PackedMesh(*(b64decode(text, validate=True) for text in texts))

    @model_validator(mode="after")
    def _check_arrays(self) -> Self:
        vertices, faces, colours = packed = self.decode_mesh()
        if len(vertices) % 6 or len(faces) % 6 or not 0 < len(faces) == 2 * len(colours):
            raise ValueError("damaged: its arrays' lengths are inconsistent")
        if np.frombuffer(faces, "<u2").max() >= len(vertices) // 6:
            raise ValueError("damaged: a face has a vertex index out of range")
        if not len((mesh := unpack_mesh(packed)).faces):
            raise ValueError("damaged: no face has an area")
        if problem := find_bounds_violation(mesh.vertices):
            raise ValueError(f"damaged: it {problem}")
        return self


class StoredClass(LandmarkClassSchema):
    mesh: StoredMesh | None = None

    @model_validator(mode="after")
    def _check_single_shape(self) -> Self:
        if bool(self.parts) == bool(self.mesh):
            raise ValueError("damaged: expected either parts or a mesh")
        return self


def encode_class(landmark_class: LandmarkClass) -> StoredClass:
    arrays = landmark_class.mesh._asdict() if landmark_class.mesh else {}
    mesh = {name: b64encode(data).decode() for name, data in arrays.items()}
    fields = {name: getattr(landmark_class, name) for name in LandmarkClassSchema.model_fields}
    return StoredClass.model_validate(fields | {"mesh": mesh or None})


def decode_class(stored: StoredClass) -> LandmarkClass:
    return stored.create_class(stored.mesh.decode_mesh() if stored.mesh else None)


class StoredCatalogue(Settings):
    format: Literal[1] = 1
    landmarks: dict[KindName, StoredClass]

    def decode_classes(self) -> dict[str, LandmarkClass]:
        return {kind: decode_class(entry) for kind, entry in self.landmarks.items()}


def write_custom_classes(directory: Path, classes: Mapping[str, LandmarkClass]) -> None:
    """Write the custom `classes`, if there are any, to an output directory."""
    if classes:
        write_lines(directory / LANDMARKS_FILE, [serialize_classes(classes)])


def serialize_classes(classes: Mapping[str, LandmarkClass]) -> str:
    landmarks = {kind: encode_class(entry) for kind, entry in classes.items()}
    return StoredCatalogue(landmarks=landmarks).model_dump_json()


def read_custom_classes(directory: Path) -> dict[str, LandmarkClass]:
    """Return the classes that `write_custom_classes` wrote to `directory`."""
    if not (path := directory / LANDMARKS_FILE).exists():
        return {}
    return validate_input(
        StoredCatalogue, parse_json(read_text(path, MAX_LANDMARKS_MB), path), str(path)
    ).decode_classes()

"""Reads a user's catalogue file."""

from pathlib import Path
from typing import Annotated, Any, Literal

from PIL import ImageColor
from pydantic import Field, RootModel, model_validator

from drone_nav.assets.catalogue import (
    LANDMARK_HEIGHT_M,
    LandmarkClass,
    PackedMesh,
    validate_custom_kind,
)
from drone_nav.assets.landmark_schema import Colour, LandmarkClassSchema
from drone_nav.assets.meshes import pack_mesh
from drone_nav.assets.stored_catalogue import LANDMARKS_FILE, read_custom_classes
from drone_nav.errors import InputError
from drone_nav.io.text_files import normalize_path
from drone_nav.io.validation import FieldError, validate_input
from drone_nav.io.yaml_files import read_yaml

FORMAT = 1
MAX_KINDS = 100
MESH_ONLY_FIELDS = ("colour", "height_m", "up")


class _Entry(LandmarkClassSchema):
    mesh: str | None = Field(default=None, max_length=1000)
    colour: Colour | None = None
    height_m: Annotated[float, Field(strict=True, ge=0.01, le=LANDMARK_HEIGHT_M)] | None = None
    up: Literal["x", "y", "z"] = "y"

    @model_validator(mode="after")
    def _check_single_shape(self) -> _Entry:
        if self.parts and self.mesh:
            raise FieldError(("mesh",), self.mesh, "give either `parts` or `mesh`, not both")
        if not self.parts and not self.mesh:
            raise FieldError(("mesh",), self.mesh, "give either `parts` or a `mesh` file")
        for field in MESH_ONLY_FIELDS:
            if self.parts and field in self.model_fields_set:
                raise FieldError((field,), getattr(self, field), "this field requires `mesh`")
        if "colour" in self.model_fields_set and self.colour is None:
            raise FieldError(("colour",), None, 'put it in quotes, as in "#d01c22"')
        return self


class _Entries(RootModel[dict[str, _Entry]]):
    @model_validator(mode="before")
    @classmethod
    def _check_kinds(cls, given: dict[Any, Any]) -> dict[str, Any]:
        entries = dict(given)
        if (version := entries.pop("format", FORMAT)) not in (FORMAT, str(FORMAT)):
            raise FieldError(("format",), version, f"this drone-nav reads format {FORMAT}")
        spellings: dict[str, str] = {}
        for kind, entry in entries.items():
            try:
                if not isinstance(kind, str):
                    raise ValueError("a kind's name is text; put it in quotes")
                if (
                    first := spellings.setdefault(validate_custom_kind(kind).casefold(), kind)
                ) != kind:
                    raise ValueError(f"the same kind as {first!r}, since case is ignored")
                if len(spellings) > MAX_KINDS:
                    raise ValueError(f"over the limit of {MAX_KINDS} kinds")
            except ValueError as error:
                raise FieldError((str(kind),), kind, str(error)) from None
            if not isinstance(entry, dict):
                raise FieldError((kind,), entry, "expected a kind, with `names` indented below it")
        return entries


def _load_mesh(entry: _Entry, directory: Path) -> PackedMesh | None:
    if not entry.mesh:
        return None
    from drone_nav.assets.mesh_files import read_mesh
    from drone_nav.assets.mesh_fitting import fit_mesh

    rgb = ImageColor.getrgb(entry.colour) if entry.colour else None
    try:
        triangles = read_mesh(directory / normalize_path(entry.mesh), rgb)
        return pack_mesh(fit_mesh(triangles, entry.up, entry.height_m))
    except FieldError:
        raise
    except ValueError as error:
        raise FieldError(("mesh",), entry.mesh, str(error)) from None


def read_catalogue(path: str | Path) -> dict[str, LandmarkClass]:
    """Return the classes in the YAML file `path`, by kind and in order. Raises `InputError`.

    It also reads the `landmarks.json` of a run or a study export.
    """
    path = Path(path)
    if path.name == LANDMARKS_FILE and path.is_file():
        return read_custom_classes(path.parent)
    given, locate = read_yaml(path)
    classes = {}
    for kind, entry in validate_input(_Entries, given, locate).root.items():
        try:
            classes[kind] = entry.create_class(_load_mesh(entry, path.parent))
        except FieldError as error:
            (field,) = error.location
            location = f"{locate((kind, field))}, field {kind}.{field}"
            raise InputError(f"{location} = {error.value!r}: {error}") from None
    if not classes:
        raise InputError(f"{path}: holds no landmarks")
    return classes

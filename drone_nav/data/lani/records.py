"""Schemas of LANI's annotation records and path files."""

from pathlib import Path
from typing import Annotated, Self

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, model_validator

from drone_nav.geometry.frames import Array
from drone_nav.io.text_files import parse_json, read_text
from drone_nav.io.validation import FieldError, validate_input
from drone_nav.task.world import ARENA_SIZE_M

FIELD_SIZE = 1000
METRES_PER_UNIT = ARENA_SIZE_M / FIELD_SIZE
UNITY_ORIGIN, UNITS_PER_UNITY = 225, 20
MAX_FILE_MB = 8

type Coordinate = Annotated[float, Field(strict=True, ge=-1e6, le=1e6)]
type Moves = Annotated[str, Field(pattern="^[FLR]*$", max_length=10_000)]


class Columns(BaseModel):
    """A JSON object that stores a table as parallel lists."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    def check_equal_lengths(self, first: str, *others: str) -> None:
        count = len(getattr(self, first))
        for name in others:
            if (column := getattr(self, name)) is not None and len(column) != count:
                raise FieldError((name,), column, f"{len(column)} long, but {first} is {count}")


class Annotation(Columns):
    """One paragraph. Each list has an entry for each segment; headings are compass degrees."""

    id: int = Field(ge=0, lt=10**9)
    valid: bool = True
    config_file: str | None = Field(default=None, max_length=200)
    path_file: str | None = Field(default=None, max_length=200)
    instructions: list[str] = Field(min_length=1, max_length=200)
    moves: list[Moves]
    """Empty in a synthetic record, whose positions are in config units and not in Unity's."""
    start_x: list[Coordinate] | None = None
    start_z: list[Coordinate] | None = None
    start_rot: list[Coordinate] | None = None
    end_x: list[Coordinate]
    end_z: list[Coordinate]
    end_rot: list[Coordinate] | None = None

    @model_validator(mode="after")
    def _check_consistency(self) -> Self:
        position_fields = ("start_x", "start_z", "end_x", "end_z")
        self.check_equal_lengths("instructions", *position_fields, "start_rot", "end_rot")
        if self.moves:
            self.check_equal_lengths("instructions", "moves")
        if (self.start_x is None) != (self.start_z is None):
            raise FieldError(("start_z",), self.start_z, "start_x and start_z go together")
        low, high = (
            (UNITY_ORIGIN, UNITY_ORIGIN + FIELD_SIZE // UNITS_PER_UNITY)
            if self.moves
            else (0, FIELD_SIZE)
        )
        margin = (high - low) / 10
        for name in position_fields:
            for index, value in enumerate(getattr(self, name) or ()):
                if not low - margin <= value <= high + margin:
                    raise FieldError((name, index), value, f"outside the field ({low} to {high})")
        return self

    def to_config_units(self, x: list[float], z: list[float]) -> Array:
        points = np.column_stack([x, z])
        return (points - UNITY_ORIGIN) * UNITS_PER_UNITY if self.moves else points


class _Curve(Columns):
    x_array: list[Coordinate] = Field(min_length=2)
    z_array: list[Coordinate]

    @model_validator(mode="after")
    def _check_consistency(self) -> Self:
        self.check_equal_lengths("x_array", "z_array")
        return self


def read_object[M: BaseModel](path: Path, schema: type[M]) -> M:
    return validate_input(schema, parse_json(read_text(path, MAX_FILE_MB), path), str(path))


def read_curve(path: Path) -> Array:
    """Return the points (P, 2) of a path file, in config units."""
    curve = read_object(path, _Curve)
    return np.column_stack([curve.x_array, curve.z_array])

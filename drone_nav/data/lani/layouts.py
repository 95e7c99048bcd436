"""Converts a LANI layout file to an arena."""

from pathlib import Path
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import Field, model_validator
from scipy.ndimage import distance_transform_edt

from drone_nav.assets.catalogue import BUILT_IN_CATALOGUE
from drone_nav.data.lani.records import (
    FIELD_SIZE,
    METRES_PER_UNIT,
    Columns,
    Coordinate,
    read_object,
)
from drone_nav.geometry.frames import Array
from drone_nav.io.validation import FieldError
from drone_nav.task.scene import Arena, Lake, Landmark

CELL_COUNT = 100
CELL_M = FIELD_SIZE / CELL_COUNT * METRES_PER_UNIT
MAX_DISCS = 24
MIN_COVERAGE = 0.97
"""No more discs are added once they cover this fraction of the water cells."""
DISC_MARGIN_CELLS = 0.6
"""The distance, in cells, by which a disc extends past the centre of the nearest dry cell."""


type _Cell = Annotated[
    dict[Literal["x", "y"], Annotated[int, Field(ge=0, le=CELL_COUNT)]], Field(min_length=2)
]


class _Layout(Columns):
    landmarkName: list[str] = Field(max_length=200)
    xPos: list[Annotated[Coordinate, Field(ge=0, le=FIELD_SIZE)]]
    zPos: list[Annotated[Coordinate, Field(ge=0, le=FIELD_SIZE)]]
    isEnabled: list[bool] | None = None
    lakeCoords: list[_Cell] | None = None

    @property
    def enabled_indices(self) -> list[int]:
        return [i for i in range(len(self.xPos)) if not self.isEnabled or self.isEnabled[i]]

    @model_validator(mode="after")
    def _check_consistency(self) -> Self:
        self.check_equal_lengths("landmarkName", "xPos", "zPos", "isEnabled")
        for index in self.enabled_indices:
            try:
                BUILT_IN_CATALOGUE.resolve_kind(name := self.landmarkName[index])
            except ValueError as error:
                raise FieldError(("landmarkName", index), name, str(error)) from None
        return self


def cover_with_discs(water: Array) -> tuple[Lake, ...]:
    """Return at most `MAX_DISCS` discs that cover the boolean grid `water`, indexed [x, y].

    Each is centred on a cell that is far from both the shore and the previous discs, and extends
    to the shore.
    """
    depth = np.asarray(distance_transform_edt(np.pad(water, 1)))[1:-1, 1:-1]
    x, y = np.nonzero(water)
    depth = clearance = depth[x, y]
    max_uncovered_count = (1 - MIN_COVERAGE) * len(x)
    discs: list[Lake] = []
    while len(x) > max_uncovered_count and len(discs) < MAX_DISCS:
        centre_index = np.argmax(depth + clearance)
        radius = depth[centre_index] + DISC_MARGIN_CELLS
        disc = (np.array([x[centre_index], y[centre_index], radius]) * CELL_M).round(2).tolist()
        discs.append(Lake(x=disc[0], y=disc[1], radius_m=disc[2]))
        clearance = np.minimum(
            clearance, np.sqrt((x - x[centre_index]) ** 2 + (y - y[centre_index]) ** 2) - radius
        )
        is_uncovered = clearance > 0
        x, y, depth, clearance = (
            x[is_uncovered],
            y[is_uncovered],
            depth[is_uncovered],
            clearance[is_uncovered],
        )
    return tuple(discs)


def read_arena(path: Path) -> Arena:
    layout = read_object(path, _Layout)
    landmarks = tuple(
        Landmark(
            kind=layout.landmarkName[index],
            x=round(layout.xPos[index] * METRES_PER_UNIT, 3),
            y=round(layout.zPos[index] * METRES_PER_UNIT, 3),
        )
        for index in layout.enabled_indices
    )
    if not (cells := layout.lakeCoords):
        return Arena(landmarks=landmarks)
    water = np.zeros((CELL_COUNT + 1, CELL_COUNT + 1), bool)
    water[[cell["x"] for cell in cells], [cell["y"] for cell in cells]] = True
    return Arena(landmarks=landmarks, lakes=cover_with_discs(water))

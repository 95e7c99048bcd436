"""The schema of a landmark class, shared by users' catalogues and stored copies."""

import re
import unicodedata
from typing import Annotated, Any, Literal

from PIL import ImageColor
from pydantic import AfterValidator, BeforeValidator, Field

from drone_nav.assets.catalogue import (
    LANDMARK_HEIGHT_M,
    LANDMARK_RADIUS_M,
    LandmarkClass,
    PackedMesh,
    Part,
)
from drone_nav.assets.meshes import assemble_parts
from drone_nav.geometry.frames import Array, compute_xy_norm
from drone_nav.io.validation import FieldError, Settings

MAX_PARTS, MAX_PHRASES = 100, 20
TOLERANCE_M = 1e-6


def _normalize_phrase(text: str) -> str:
    text = " ".join(unicodedata.normalize("NFKC", text).casefold().split())
    if not re.fullmatch(r"[^\W_]+([ '\u2019.-]+[^\W_]+)*", text):
        raise ValueError("expected one word or phrase, with no punctuation but - . and '")
    if text.split()[0] in ("a", "an", "the"):
        raise ValueError("leave out the article")
    return text


def _normalize_colour(given: str) -> str:
    try:
        return "#" + bytes(ImageColor.getrgb(given.strip())[:3]).hex()
    except ValueError:
        raise ValueError('expected a colour such as "#d01c22", in quotes, or red') from None


def _add_default_rotation(given: Any) -> Any:
    if not isinstance(given, list | tuple) or len(given) not in (4, 5):
        raise ValueError("expected [shape, size, centre, colour], with or without a rotation")
    shape, *rest = given
    return (shape.lower() if isinstance(shape, str) else shape, *rest, (0, 0, 0))[:5]


def find_bounds_violation(vertices: Array) -> str | None:
    """Describe how `vertices` (V, 3) exceed a landmark's bounds, if they do."""
    if (radius := compute_xy_norm(vertices).max()) > LANDMARK_RADIUS_M + TOLERANCE_M:
        return f"reaches {radius:.4g} m from the vertical axis; the limit is {LANDMARK_RADIUS_M} m"
    if (top := vertices[:, 2].max()) > LANDMARK_HEIGHT_M + TOLERANCE_M:
        return f"reaches {top:.4g} m above the ground; the limit is {LANDMARK_HEIGHT_M} m"
    return None


def _check_part_bounds(rows: list[Any]) -> list[Any]:
    heights = []
    for index, row in enumerate(rows):
        vertices = assemble_parts([Part(*row)]).vertices
        if problem := find_bounds_violation(vertices):
            raise FieldError((index,), list(row[:3]), problem)
        heights.append(vertices[:, 2].max())
    if heights and max(heights) <= 0:
        raise ValueError("every part is below the ground")
    return rows


type Phrase = Annotated[str, Field(max_length=60), AfterValidator(_normalize_phrase)]
type Colour = Annotated[str, Field(max_length=40), AfterValidator(_normalize_colour)]
type Extent = Annotated[float, Field(strict=True, ge=0.0001, le=2)]
type Offset = Annotated[float, Field(strict=True, ge=-2, le=2)]
type Angle = Annotated[float, Field(strict=True, ge=-360, le=360)]
type PartRow = Annotated[
    tuple[
        Literal["box", "sphere", "cylinder", "cone"],
        tuple[Extent, Extent, Extent],
        tuple[Offset, Offset, Offset],
        Colour,
        tuple[Angle, Angle, Angle],
    ],
    BeforeValidator(_add_default_rotation),
]


class LandmarkClassSchema(Settings):
    """Every field of a landmark class except its mesh."""

    names: list[Phrase] = Field(min_length=1, max_length=MAX_PHRASES)
    looks: list[Phrase] = Field(default=[], max_length=MAX_PHRASES)
    cage: bool = False
    parts: Annotated[list[PartRow], AfterValidator(_check_part_bounds)] = Field(
        default=[], max_length=MAX_PARTS
    )

    def create_class(self, mesh: PackedMesh | None) -> LandmarkClass:
        parts = tuple(Part(*row) for row in self.parts)
        return LandmarkClass(tuple(self.names), self.cage, parts, tuple(self.looks), mesh)

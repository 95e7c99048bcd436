"""An arena with its landmarks, and the drone's start pose in it."""

from collections.abc import Iterable
from typing import Annotated, Any, Literal, NamedTuple, Self

import numpy as np
from pydantic import (
    Field,
    InstanceOf,
    TypeAdapter,
    ValidationInfo,
    field_validator,
    model_validator,
)

from drone_nav.assets.catalogue import BUILT_IN_CATALOGUE, Catalogue, LandmarkClass
from drone_nav.geometry.frames import Array
from drone_nav.io.validation import FieldError
from drone_nav.task.lakes import LAKE, compute_pond_centres
from drone_nav.task.record import Number, Record, StrictRecord
from drone_nav.task.world import ARENA_SIZE_M, CEILING_M, DRONE_RADIUS_M

type _SideLength = Annotated[Number, Field(ge=1, le=1000, allow_inf_nan=False)]
_SQUARE_SIZE = TypeAdapter[float](_SideLength)
_RECTANGLE_SIZE = TypeAdapter[tuple[float, float]](tuple[_SideLength, _SideLength])


class Point2D(StrictRecord):
    x: Number
    y: Number

    @property
    def xy(self) -> Array:
        return np.array([self.x, self.y])


class Start(Point2D):
    yaw_deg: Number
    z: Number | None = Field(default=None, ge=0)
    """The height. By default it is `World.height_m`."""

    def get_height(self, default_m: float) -> float:
        return default_m if self.z is None else self.z


class Landmark(Point2D):
    kind: str
    yaw_deg: Number = 0.0


class Lake(Point2D):
    """A disc of water. Discs that overlap form one lake."""

    radius_m: Number = Field(gt=0, le=1000)


class SceneObjects(NamedTuple):
    kinds: list[str]
    positions: Array
    """(n, 2)"""


class Arena(StrictRecord):
    catalogue: InstanceOf[Catalogue] = Field(
        default_factory=lambda: BUILT_IN_CATALOGUE, validate_default=True, exclude=True, repr=False
    )
    """Defines the landmarks' kinds. It is not serialised: readers pass it as the context."""
    size_m: float | tuple[float, float] = ARENA_SIZE_M
    """The side of a square, or the extents along x and y. Code uses `extent_m`."""
    height_m: Number = Field(default=CEILING_M, ge=1, le=1000)
    """The ceiling."""
    landmarks: tuple[Landmark, ...] = Field(max_length=200)
    lakes: tuple[Lake, ...] = Field(default=(), max_length=2000)

    @field_validator("catalogue", mode="before")
    @classmethod
    def _select_catalogue(cls, given: object, info: ValidationInfo) -> object:
        return given if info.context is None else info.context

    @field_validator("size_m", mode="before")
    @classmethod
    def _parse_size(cls, given: Any) -> float | tuple[float, float]:
        if not isinstance(given, list | tuple):
            return _SQUARE_SIZE.validate_python(given)
        size_x, size_y = _RECTANGLE_SIZE.validate_python(given)
        return size_x if size_x == size_y else (size_x, size_y)

    @field_validator("landmarks")
    @classmethod
    def _resolve_kinds(
        cls, landmarks: tuple[Landmark, ...], info: ValidationInfo
    ) -> tuple[Landmark, ...]:
        catalogue, resolved = info.data.get("catalogue", BUILT_IN_CATALOGUE), []
        for index, landmark in enumerate(landmarks):
            try:
                kind = catalogue.resolve_kind(landmark.kind)
            except ValueError as error:
                raise FieldError((index, "kind"), landmark.kind, str(error)) from None
            is_exact = kind == landmark.kind
            resolved.append(landmark if is_exact else landmark.model_copy(update={"kind": kind}))
        return tuple(resolved)

    @model_validator(mode="after")
    def _check_landmarks_inside(self) -> Self:
        for index, landmark in enumerate(self.landmarks):
            self.check_inside(landmark, "landmarks", index)
        return self

    def check_inside(self, point: Point2D, *location: str | int) -> None:
        """Raise `FieldError` for the field at `location` if `point` is outside the arena."""
        sizes = self.size_m if isinstance(self.size_m, tuple) else (self.size_m, self.size_m)
        for axis, value, size_m in zip("xy", (point.x, point.y), sizes, strict=True):
            if not 0 <= value <= size_m:
                raise FieldError((*location, axis), value, f"outside the arena (0 to {size_m} m)")

    @property
    def extent_m(self) -> Array:
        """(2,): the lengths along x and y."""
        return np.full(2, self.size_m, float)

    @property
    def positions(self) -> Array:
        """(n, 2): the landmarks' centres."""
        return np.array([(landmark.x, landmark.y) for landmark in self.landmarks]).reshape(-1, 2)

    @property
    def objects(self) -> SceneObjects:
        """Everything that an instruction can name: the landmarks, then each small lake."""
        ponds = compute_pond_centres(tuple((lake.x, lake.y, lake.radius_m) for lake in self.lakes))
        kinds = [landmark.kind for landmark in self.landmarks] + [LAKE] * len(ponds)
        return SceneObjects(kinds, np.concatenate([self.positions, ponds]))


class Scene(Record):
    format: Literal[1] = 1
    arena: Arena
    start: Start

    @model_validator(mode="after")
    def _check_start_inside(self) -> Self:
        self.arena.check_inside(self.start, "start")
        if self.start.get_height(0) > (limit_m := self.arena.height_m - DRONE_RADIUS_M):
            problem = f"the ceiling, arena.height_m, allows at most {limit_m:g} m"
            raise FieldError(("start", "z"), self.start.z, problem)
        return self


def collect_custom_classes(scenes: Iterable[Scene]) -> dict[str, LandmarkClass]:
    """Return the custom classes of the landmarks in `scenes`, by kind."""
    return {
        landmark.kind: scene.arena.catalogue[landmark.kind]
        for scene in scenes
        for landmark in scene.arena.landmarks
        if landmark.kind in scene.arena.catalogue.custom
    }

"""Tasks, and episodes: tasks with a reference path and training labels."""

from itertools import pairwise
from typing import Annotated, Literal, Self, get_args

import numpy as np
from pydantic import AfterValidator, Field, model_validator

from drone_nav.geometry.frames import Array
from drone_nav.io.validation import FieldError
from drone_nav.task.plan import Plan
from drone_nav.task.record import Id, Index, Number, Record
from drone_nav.task.scene import Scene
from drone_nav.task.words import split_words

MAX_WORDS, MAX_CHARACTERS = 500, 10_000
MAX_STEP_LIMIT = 10_000

Move = Literal[
    "to", "over", "side-left", "side-right", "past-left", "past-right", "behind-left",
    "behind-right", "lap-left", "lap-right", "between", "forward",
    "fence-red", "fence-yellow", "fence-blue", "fence-white", "avoid", "place", "home",
]  # fmt: skip
"""What LingUNet is conditioned on. Left and right are the side of the landmark on which the drone
flies. A lap is half a circle. `avoid` goes to its first landmark clear of its second, and `place`
to a point."""
Turn = Literal["none", "left", "right", "around"]
MOVES: tuple[Move, ...] = get_args(Move)
FREE_MOVES = {move for move in MOVES if move.startswith(("fence", "forward", "place", "home"))}
"""The moves that refer to no landmark."""
TURNS: tuple[Turn, ...] = get_args(Turn)


def _check_word_count(text: str) -> str:
    word_count = len(split_words(text))
    if word_count == 0:
        raise ValueError("the instruction is empty")
    if word_count > MAX_WORDS:
        raise ValueError(f"{word_count} words is over the limit of {MAX_WORDS}")
    return text


Instruction = Annotated[str, Field(max_length=MAX_CHARACTERS), AfterValidator(_check_word_count)]


class Mention(Record):
    """Words `first` to `last` of the instruction, counted from 0, name a landmark."""

    landmark: Index | None = None
    """Its index in `arena.objects`, if it is present."""
    first: Index
    last: Index
    kinds: dict[str, Annotated[float, Field(ge=0, le=1)]] | None = None
    """How well the words fit each kind. By default they fit the landmark's own."""


class SegmentLabel(Record):
    """Labels a segment of the path that does not cross itself: a leg, or half of a circle."""

    words: tuple[Index, Index]
    """The first and last word of its leg's clause."""
    move: Move | None = None
    """If it is absent, training infers it and the mentions from the path."""
    turn: Turn = "none"
    distance_m: Number = 0.0
    """The length of a `forward` move."""
    angle_deg: Number = 90.0
    """The size of a turn to the left or right."""
    shift_m: tuple[Number, Number] = (0, 0)
    """The offset of the leg's end, east and north."""
    prefer: tuple[Number, Number, Number, Number] = (0, 0, 0, 0)
    """Weights of east, north, left and far, which select one of several matching landmarks."""
    beside_m: tuple[Number, Number] | None = None
    """Selects the match that is nearest to this offset from the second landmark."""
    again: bool = False
    """Whether "it" or "the other one" refers to the previous leg's landmark."""
    mentions: tuple[Mention, ...] = Field(default=(), max_length=8)
    exact: bool = False
    """Whether it belongs to a step that is computed exactly. LingUNet does not train on those."""


class Waypoint(Record):
    """The end of one plan step, with what the step requires beyond its path."""

    index: Index
    """In `Episode.path`. A step that does not translate repeats the previous index."""
    height_m: Number = Field(ge=0)
    yaw_deg: Number | None = None
    """The heading there, if the step fixes one."""
    wait_s: Number = Field(default=0, ge=0, le=3600)
    speed_m_s: Number | None = Field(default=None, gt=0)
    """The horizontal speed limit from the previous waypoint to this one."""
    keep_clear: tuple[tuple[Number, Number, Number], ...] = Field(default=(), max_length=200)
    """The x, y and distance of each point to keep clear of, on the same stretch."""


class Task(Scene):
    """An instruction to fly in a scene."""

    id: Id
    instruction: Instruction
    plan: Plan | None = None
    """The user's own plan. The policy flies it instead of parsing `instruction`."""
    max_steps: int | None = Field(default=None, ge=1, le=MAX_STEP_LIMIT)
    """The limit on decisions. By default `get_step_limit` derives one."""


class Episode(Task):
    """A task with its reference path and, if it was generated, the labels that training uses."""

    path: tuple[tuple[Number, Number], ...] = Field(min_length=1, max_length=10_000)
    tags: tuple[str, ...] = Field(default=(), max_length=100)
    stages: tuple[SegmentLabel, ...] = ()
    stage_ends: tuple[Index, ...] = ()
    """For each of `stages`, the index of its last point in `path`."""
    reference_plan: Plan | None = None
    """The plan that `instruction` means. Unlike `plan`, no policy receives it."""
    waypoints: tuple[Waypoint, ...] = Field(default=(), max_length=1000)
    """In flight order. `followed` requires each, and the oracle flies them."""

    @model_validator(mode="after")
    def _check_waypoint_indices(self) -> Self:
        previous = 0
        for number, waypoint in enumerate(self.waypoints):
            if not previous <= waypoint.index < len(self.path):
                problem = f"expected an index in path, from {previous} to {len(self.path) - 1}"
                raise FieldError(("waypoints", number, "index"), waypoint.index, problem)
            previous = waypoint.index
        return self

    @model_validator(mode="after")
    def _check_path_near_arena(self) -> Self:
        size_m = float(self.arena.extent_m.max())
        for index, point in enumerate(self.path):
            if min(point) < -size_m or max(point) > 2 * size_m:
                raise FieldError(("path", index), point, "far outside the arena; is it in metres?")
        return self

    @property
    def has_labels(self) -> bool:
        """Whether it has `stages` that are consistent with its words, landmarks and path."""
        word_count, ends = len(split_words(self.instruction)), (0, *self.stage_ends)
        mentions = [mention for stage in self.stages for mention in stage.mentions]
        object_count = len(self.arena.objects.kinds)
        return (
            0 < len(self.stages) == len(self.stage_ends)
            and all(previous < end < len(self.path) for previous, end in pairwise(ends))
            and all(stage.words[0] <= stage.words[1] < word_count for stage in self.stages)
            and all(mention.first <= mention.last < word_count for mention in mentions)
            and all((mention.landmark or 0) < object_count for mention in mentions)
        )

    @property
    def points(self) -> Array:
        """(n, 2): `path` as an array."""
        return np.array(self.path)

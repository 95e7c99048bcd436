"""The typed plan between an instruction and a flight. It is plain data, with exact arguments.

Lengths are in metres and angles in degrees, counter-clockwise seen from above. Sides are seen
from where a step begins, along the line to its target.
"""

from typing import Annotated, Any, Literal, NamedTuple

from pydantic import Field

from drone_nav.io.validation import Settings

STANDOFF_M = 0.6
FENCE_STANDOFF_M = 0.5
CLEARANCE_M = 0.7
SLOW_SPEED_M_S = 0.3
MAX_PLAN_STEPS = 500

type Side = Literal["left", "right"]
type Compass = Literal[
    "east", "northeast", "north", "northwest", "west", "southwest", "south", "southeast"
]
type Length = Annotated[float, Field(gt=0)]


class Target(Settings):
    """Describes an object, or several."""

    description: str = Field(default="", max_length=200)
    """The words that name it, without an article or a selector, such as "red cone"."""
    reference: Literal["same", "other"] | None = None
    """For "it" and "the other one": relative to the previous target, even an earlier plan's."""
    order: Literal["nearest", "farthest", "middle"] | Side | Compass | None = None
    """Sorts the objects that match: `left` puts the leftmost first."""
    rank: int = Field(default=1, ge=1)
    """The position in that order, from 1."""
    relative_to: Target | None = None
    """`order` is measured from this object instead of from the drone."""
    every: bool = False
    """Whether all matches are meant. An empty `description` then matches every object."""
    excluding: tuple[Target, ...] = ()


class Clearance(Settings):
    target: Target
    distance_m: Length = CLEARANCE_M


class _Step(Settings):
    text: str = ""
    """The words of the instruction from which the step was parsed."""


class Motion(_Step):
    """The constraints that any translation takes."""

    speed_m_s: Length | None = None
    height_m: Length | None = None
    """It flies at this height, and then keeps it."""
    keep_clear: tuple[Clearance, ...] = ()


class Route(Motion):
    """A leg relative to an object."""

    type: Literal["route"] = "route"
    relation: Literal["to", "over", "beside", "past", "behind", "circle", "between"] = "to"
    target: Target
    second_target: Target | None = None
    """For `between`. If it is absent, `target` matches both objects."""
    side: Side = "left"
    """The side of the target on which the drone flies. `left` is clockwise."""
    distance_m: Length = STANDOFF_M
    """The stand-off distance, or the radius."""
    laps: float = Field(default=1, gt=0, le=100)
    offset_m: tuple[float, float] = (0, 0)
    """For `over`: east and north of the target."""
    hint: Side | Literal["behind"] | None = None
    """Where an unseen target lies."""


class GoToFence(Motion):
    type: Literal["fence"] = "fence"
    fence: Literal["east", "north", "west", "south"]
    distance_m: Length = FENCE_STANDOFF_M


class GoToPoint(Motion):
    """To the session's first start, the arena's centre, or a corner or the middle of an edge."""

    type: Literal["point"] = "point"
    point: Literal["start", "centre"] | Compass


class Move(Motion):
    """A straight line of a stated length, with the heading unchanged."""

    type: Literal["move"] = "move"
    distance_m: Length
    bearing_deg: float = 0
    """From the heading, so 90 is left and 180 is backwards; in the `world` frame, from east."""
    frame: Literal["body", "world"] = "body"
    elevation_deg: float = Field(default=0, gt=-90, lt=90)


class Retreat(Motion):
    """Further along the line from the target through the drone."""

    type: Literal["retreat"] = "retreat"
    target: Target
    distance_m: Length


class Turn(_Step):
    """On the spot, by `angle_deg`; in the `world` frame, to that heading."""

    type: Literal["turn"] = "turn"
    angle_deg: float = Field(ge=-3600, le=3600)
    frame: Literal["body", "world"] = "body"


class Face(_Step):
    type: Literal["face"] = "face"
    target: Target
    offset_deg: float = 0
    """180 faces away from the target."""


class Climb(_Step):
    """Vertically, to `height_m`; if `relative`, by it, and a negative value descends."""

    type: Literal["climb"] = "climb"
    height_m: float
    relative: bool = False
    speed_m_s: Length | None = None


class TakeOff(_Step):
    """To the default height if the drone is on the floor. In the air it has no effect."""

    type: Literal["take_off"] = "take_off"


class Land(_Step):
    """On the floor, at the nearest point that is clear of objects."""

    type: Literal["land"] = "land"


class Wait(_Step):
    type: Literal["wait"] = "wait"
    duration_s: float = Field(ge=0)


class Look(_Step):
    """Turns on the spot, and reports what it sees, or whether it sees `target`."""

    type: Literal["look"] = "look"
    target: Target | None = None


type Step = Annotated[
    Route
    | GoToFence
    | GoToPoint
    | Move
    | Retreat
    | Turn
    | Face
    | Climb
    | TakeOff
    | Land
    | Wait
    | Look,
    Field(discriminator="type"),
]


class Plan(Settings):
    """Steps in flight order. Repeats are expanded, and corrections are applied."""

    steps: tuple[Step, ...] = Field(min_length=1, max_length=MAX_PLAN_STEPS)

    def __str__(self) -> str:
        from drone_nav.task.plan_text import format_plan

        return format_plan(self)

    def to_dict(self) -> dict[str, Any]:
        """Return JSON data without the arguments that have their default values."""
        steps = [step.model_dump(mode="json", exclude_defaults=True) for step in self.steps]
        types = [{"type": step.type} for step in self.steps]
        return {"steps": list(map(dict.__or__, types, steps, strict=True))}


class Refusal(NamedTuple):
    """Why an instruction is not flown."""

    words: str
    """The words at fault, as they were typed."""
    cause: str
    suggestion: str = ""
    """What the drone can do instead."""

    def __str__(self) -> str:
        return "; ".join(filter(None, [f"{self.words!r}: {self.cause}", self.suggestion]))

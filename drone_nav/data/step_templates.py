"""Samples plan steps whose targets are still unnamed, and whose feasibility is unchecked."""

from collections.abc import Callable
from random import Random
from typing import Any

from drone_nav.task import episode
from drone_nav.task.plan import (
    SLOW_SPEED_M_S,
    Clearance,
    Climb,
    Face,
    GoToFence,
    GoToPoint,
    Land,
    Move,
    Retreat,
    Route,
    Step,
    TakeOff,
    Target,
    Turn,
    Wait,
)

ANY = Target()
"""A placeholder that `PlanSampler` replaces by a description of an object in the arena."""
RELATIONS = {
    "to": "to", "over": "over", "side": "beside", "past": "past", "behind": "behind",
    "lap": "circle", "between": "between", "avoid": "to",
}  # fmt: skip
"""The `Route.relation` of each move that has a target, by the move's name without its side."""
FENCE_DIRECTIONS = {"red": "east", "yellow": "north", "blue": "west", "white": "south"}
CORNERS = ("northeast", "northwest", "southwest", "southeast")
MOVE_WEIGHTS: dict[episode.Move, float] = {
    "to": 14, "over": 7, "side-left": 7, "side-right": 7, "past-left": 7, "past-right": 7,
    "behind-left": 7, "behind-right": 7, "lap-left": 3.5, "lap-right": 3.5, "between": 9,
    "forward": 8, "fence-red": 1.5, "fence-yellow": 1.5, "fence-blue": 1.5, "fence-white": 1.5,
    "avoid": 4, "place": 2, "home": 2,
}  # fmt: skip


def sample_move(rng: Random, is_first: bool) -> episode.Move:
    (move,) = rng.choices(list(MOVE_WEIGHTS), list(MOVE_WEIGHTS.values()))
    return sample_move(rng, is_first) if is_first and move == "home" else move


def create_route(move: str, target: Target = ANY, **arguments: Any) -> Route:
    """Return the `Route` of a `move` that has a target, such as "past-left"."""
    name, _, side = move.partition("-")
    fields = {"relation": RELATIONS[name], "target": target, "side": side or "left"}
    return Route.model_validate(fields | arguments)


def _sample_length(rng: Random, low_m: float, high_m: float) -> float:
    """Return a multiple of 0.1 m in the range, and more often one of 0.5 m."""
    tenths = range(round(10 * low_m), round(10 * high_m) + 1)
    return rng.choices(tenths, [1 if tenth % 5 else 6 for tenth in tenths])[0] / 10


def _sample_turn(rng: Random) -> Turn:
    angle_deg = rng.choice((90, 90, 90, 180, 45, 30, 60, 120, 135, 150, rng.randrange(20, 170, 5)))
    return Turn(angle_deg=angle_deg if angle_deg == 180 else rng.choice((-1, 1)) * angle_deg)


def sample_leg(rng: Random, move: episode.Move) -> list[Step]:
    """Return the steps of one ordinary leg: a single step, or a turn and a move forward."""
    name, _, variant = move.partition("-")
    match name:
        case "forward":
            forward = Move(distance_m=_sample_length(rng, 0.5, 3.5))
            return [forward] if rng.random() < 0.55 else [_sample_turn(rng), forward]
        case "fence":
            return [GoToFence.model_validate({"fence": FENCE_DIRECTIONS[variant]})]
        case "place":
            return [GoToPoint.model_validate({"point": rng.choice(("centre",) * 3 + CORNERS)})]
        case "home":
            return [GoToPoint(point="start")]
        case "avoid":
            return [create_route(move, keep_clear=(Clearance(target=ANY),))]
        case "between":
            return [create_route(move, second_target=ANY)]
        case "over" if rng.random() < 0.3:
            east, north = (rng.choice((-1.5, -1, -0.5, 0.5, 1, 1.5)) for _ in "xy")
            return [create_route(move, offset_m=rng.choice(((east, 0), (0, north))))]
    return [create_route(move)]


def _sample_simple_route(rng: Random, **arguments: Any) -> Route:
    move = rng.choice(("to", "to", "over", "side-left", "side-right", "behind-left", "past-right"))
    return create_route(move, **arguments)


def _sample_circle(rng: Random, **arguments: Any) -> Route:
    return create_route(rng.choice(("lap-left", "lap-right")), **arguments)


def _sample_clearances(rng: Random) -> tuple[Clearance, ...]:
    return (Clearance(target=ANY, distance_m=rng.choice((0.7, 0.7, 1.0))),) * rng.randint(1, 2)


def _sample_straight_move(rng: Random, bearings_deg: tuple[int, ...], **arguments: Any) -> Move:
    length_m = _sample_length(rng, 0.6, 2.5)
    return Move(distance_m=length_m, bearing_deg=rng.choice(bearings_deg), **arguments)


COMMANDS: dict[str, Callable[[Random], Step]] = {
    "take-off": lambda rng: TakeOff(),
    "land": lambda rng: Land(),
    "climb-to": lambda rng: Climb(height_m=_sample_length(rng, 1, 2.2)),
    "climb-by": lambda rng: Climb(height_m=_sample_length(rng, 0.3, 1.2), relative=True),
    "leg-height": lambda rng: _sample_simple_route(rng, height_m=_sample_length(rng, 1, 1.8)),
    "sideways": lambda rng: _sample_straight_move(rng, (90, -90)),
    "backwards": lambda rng: _sample_straight_move(rng, (180,)),
    "bearing": lambda rng: _sample_straight_move(rng, (-60, -45, -30, 30, 45, 60)),
    "compass": lambda rng: _sample_straight_move(rng, (0, 90, 180, -90), frame="world"),
    "slope": lambda rng: _sample_straight_move(rng, (0,), elevation_deg=rng.choice((20, 30, 40))),
    "turn": _sample_turn,
    "heading": lambda rng: Turn(angle_deg=rng.choice((0, 90, 180, -90)), frame="world"),
    "face": lambda rng: Face(target=ANY),
    "wait": lambda rng: Wait(duration_s=rng.randint(2, 8)),
    "speed": lambda rng: _sample_simple_route(
        rng, speed_m_s=rng.choice((SLOW_SPEED_M_S, SLOW_SPEED_M_S, 0.2, 0.4))
    ),
    "stand-off": lambda rng: create_route("to", distance_m=_sample_length(rng, 1, 1.8)),
    "radius": lambda rng: _sample_circle(rng, distance_m=_sample_length(rng, 0.9, 1.4)),
    "laps": lambda rng: _sample_circle(rng, laps=rng.randint(2, 3)),
    "retreat": lambda rng: Retreat(target=ANY, distance_m=_sample_length(rng, 0.6, 1.5)),
    "keep-clear": lambda rng: _sample_simple_route(rng, keep_clear=_sample_clearances(rng)),
    "ordinal": lambda rng: create_route("to", Target(rank=2)),
    "every": lambda rng: create_route("to", Target(every=True)),
}
"""A sampler for each command beyond ordinary legs. An episode has its command's name as a tag."""

"""Samples plans with no arena behind them, from which the parser's training text is written."""

from collections.abc import Callable
from random import Random
from typing import Any

from drone_nav.assets.catalogue import LANDMARK_HEIGHT_M
from drone_nav.language.labels import COMPASS_DEG, ROUTE_KINDS, SQUARE_M
from drone_nav.task.plan import (
    CLEARANCE_M,
    SLOW_SPEED_M_S,
    STANDOFF_M,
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

_STEP_WEIGHTS = {
    "to": 17, "over": 5, "beside": 8, "past": 8, "behind": 7, "circle": 8, "between": 3.5,
    "fence": 2.5, "point": 3.5, "move": 14, "retreat": 2.5, "turn": 11, "face": 4, "climb": 6,
    "take_off": 1, "land": 3, "wait": 4,
}  # fmt: skip
_LENGTH_UNITS_M = {0.5: 8, 1: 5, 0.1: 5, 0.05: 1, 0.3048: 6, 0.0254: 1, 0.9144: 0.5, SQUARE_M: 1}
_SIDES = ("left", "right")
_CARDINALS = ("east", "north", "west", "south")


def sample_length(rng: Random, low: float = 0.2, high: float = 3.2) -> float:
    """Return metres in about [`low`, `high`] that are a round number in some common unit."""
    unit = rng.choices([*_LENGTH_UNITS_M], [*_LENGTH_UNITS_M.values()])[0]
    length = round(round(rng.uniform(low, high) / unit) * unit, 6)
    is_inside = length > 0 and low - 0.013 <= length <= high + 0.013
    return length if is_inside else sample_length(rng, low, high)


class PlanSampler:
    """Samples steps whose objects are described by `sample_description`."""

    def __init__(self, rng: Random, sample_description: Callable[[], str]) -> None:
        self._rng, self._sample_description = rng, sample_description
        self._previous_noun = ""

    def _sample_distance(self) -> float:
        rng = self._rng
        if (chance := rng.random()) < 0.15:
            return (
                0.3
                if chance < 0.07
                else rng.choice((sample_length(rng, 3, 30), 100, 1000, 1609.344))
            )
        return sample_length(rng)

    def sample_target(self, can_refer: bool = True) -> Target:
        rng, chance = self._rng, self._rng.random()
        description = self._sample_description()
        if can_refer and chance < (0.2 if self._previous_noun else 0.02):
            reference: Any = rng.choice(("same", "same", "same", "other"))
            is_named = rng.random() < (0.4 if reference == "other" else 0.04)
            return Target(description=description if is_named else "", reference=reference)
        if chance < 0.8:
            return Target(description=description)
        if can_refer and self._previous_noun and rng.random() < 0.25:
            description = self._previous_noun
        elif rng.random() < 0.04:
            description = ""
        orders = (
            ("nearest",) * 4 + ("farthest", "left", "right") * 3 + ("middle", "compass", "compass")
        )
        order: Any = rng.choice(orders)
        order = rng.choice(_CARDINALS * 2 + (*COMPASS_DEG,)) if order == "compass" else order
        if order == "middle":
            return Target(description=description, order=order)
        has_anchor = rng.random() < (0.4 if order.endswith("est") else 0.12)
        can_rank = not has_anchor or order in ("nearest", "farthest")
        is_ranked = can_rank and rng.random() < (0.1 if has_anchor else 0.35)
        return Target(
            description=description,
            order=order,
            rank=rng.choice((2, 2, 2, 3, 3, 4, 5)) if is_ranked else 1,
            relative_to=self._sample_named() if has_anchor else None,
        )

    def _sample_named(self) -> Target:
        return Target(description=self._sample_description())

    def _sample_route(self, relation: str) -> Route:
        rng, chance = self._rng, self._rng.random()
        fields: dict[str, Any] = {"target": self.sample_target(relation != "between")}
        if relation in ("beside", "past", "behind", "circle"):
            fields["side"] = rng.choice(
                ("left", "right") * 3 + ("left",) * (relation != "beside") * 2
            )
        if relation == "between":
            is_plural = chance < 0.15
            fields["target"] = self._sample_named() if is_plural else fields["target"]
            fields["second_target"] = None if is_plural else self.sample_target(can_refer=False)
        elif relation == "over":
            if chance < 0.2:
                east, north = (rng.choice((-1, 1)) * sample_length(rng, 0.4, 2) for _ in "xy")
                due = rng.choice((-1, 1)) * STANDOFF_M
                offsets = [(east, 0), (0, north), (east, north), (due, 0), (0, due)]
                fields["offset_m"] = rng.choices(offsets, (3, 3, 2, 1, 1))[0]
            elif chance < 0.3:
                fields["height_m"] = round(LANDMARK_HEIGHT_M + rng.choice((0.3, 0.5, 1, 1, 2)), 6)
        elif chance < {"to": 0.15, "circle": 0.22}.get(relation, 0.07):
            fields["distance_m"] = sample_length(rng, 0.3, 2.2)
        elif relation in ("to", "circle") and chance > (0.94 if relation == "to" else 0.98):
            excluded = [self._sample_named() for _ in range(rng.choice((0, 0, 0, 1, 1, 2)))]
            description = self._sample_description() if rng.random() < 0.6 else ""
            fields["target"] = Target(description=description, every=True, excluding=(*excluded,))
        if relation == "circle" and rng.random() < 0.35:
            fields["laps"] = rng.choice((2, 2, 2, 2, 3, 3, 3, 4, 5, 10, 1.5, 0.25, 0.75))
        if not fields["target"].reference and rng.random() < 0.17:
            fields["hint"] = rng.choice(("left", "right", "behind"))
        self._previous_noun = fields["target"].description.rpartition(" ")[2] or self._previous_noun
        return Route.model_validate(fields | {"relation": relation})

    def _sample_angle(self) -> float:
        rng = self._rng
        angle = rng.choice((90, 90, 90, 45, 45, 30, 60, 20, 15, 120, 135, rng.randrange(5, 180, 5)))
        return rng.choice((-1, 1)) * (rng.randrange(1, 300) if rng.random() < 0.04 else angle)

    def _sample_move(self) -> Move:
        rng, distance, chance = self._rng, self._sample_distance(), self._rng.random()
        if chance < 0.17:
            bearings = [*COMPASS_DEG.values(), 0, 90, 180, -90, 0, 90, 180, -90, 30]
            return Move(distance_m=distance, bearing_deg=rng.choice(bearings), frame="world")
        if chance < 0.21:
            return Move(
                distance_m=distance, elevation_deg=rng.choice((10, 20, 30, 45, 60, -15, -30, -45))
            )
        angle = rng.choice((-1, 1)) * rng.choice(
            (10, 15, 20, 30, 30, 45, 45, 45, 60, 60, 75, 120, 135)
        )
        bearing = rng.choices((0, 180, 90, -90, angle), (7, 3.5, 2, 2, 4))[0]
        return Move(distance_m=distance, bearing_deg=bearing)

    def _sample_bare_step(self, kind: str) -> Step:
        rng = self._rng
        match kind:
            case "fence":
                distance = sample_length(rng, 0.3, 2) if rng.random() < 0.2 else 0.5
                return GoToFence.model_validate(
                    {"fence": rng.choice(_CARDINALS), "distance_m": distance}
                )
            case "point":
                corner = rng.choice([*COMPASS_DEG, *[*COMPASS_DEG][1::2] * 3])
                point = rng.choices(("start", "centre", corner), (4, 2, 3))[0]
                return GoToPoint.model_validate({"point": point})
            case "move":
                return self._sample_move()
            case "retreat":
                distance = 0.5 if rng.random() < 0.25 else self._sample_distance()
                return Retreat(target=self.sample_target(), distance_m=distance)
            case "turn":
                if rng.random() < 0.18:
                    headings = [*COMPASS_DEG.values(), 0, 90, 180, -90, 0, 90, 180, -90, 60]
                    return Turn(angle_deg=rng.choice(headings), frame="world")
                wide = rng.choice((180,) * 6 + (360,) * 4 + (-180, -360, 720, -720, 1080, 270))
                return Turn(angle_deg=wide if rng.random() < 0.27 else self._sample_angle())
            case "face":
                return Face(target=self.sample_target(), offset_deg=180 * (rng.random() < 0.13))
            case "climb":
                if rng.random() < 0.5:
                    return Climb(height_m=self._sample_distance())
                return Climb(
                    height_m=rng.choice((1, 1, -1)) * self._sample_distance(), relative=True
                )
            case "take_off":
                return TakeOff()
            case "land":
                return Land()
            case "wait":
                return Wait(
                    duration_s=rng.choice(
                        (1, 2, 2, 3, 5, 5, 10, 30, 60, 90, 120, 0.5, 1.5, rng.randint(4, 25))
                    )
                )
        return self._sample_route(kind)

    def _sample_constraints(self, scale: float) -> dict[str, Any]:
        """Return fields of a motion step. Each has a probability proportional to `scale`."""
        rng, fields = self._rng, dict[str, Any]()
        if rng.random() < 0.09 * scale:
            metric = rng.choice((0.1, 0.15, 0.2, 0.25, 0.4, 0.5, 0.6, 1, 2, 5, 20))
            other = rng.choice((0.3048, 0.6096, 0.1524, 0.44704, 4.4704, 1 / 3.6, 1852 / 3600))
            fields["speed_m_s"] = rng.choices((SLOW_SPEED_M_S, metric, round(other, 9)), (5, 4, 1))[
                0
            ]
        if rng.random() < 0.05 * scale:
            fields["height_m"] = sample_length(rng, 0.3, 3)
        if rng.random() < 0.09 * scale:
            distance = sample_length(rng, 0.4, 2) if rng.random() < 0.3 else CLEARANCE_M
            targets = [
                self.sample_target(can_refer=False) for _ in range(rng.choice((1, 1, 1, 2, 2, 3)))
            ]
            fields["keep_clear"] = tuple(Clearance(target=t, distance_m=distance) for t in targets)
        return fields

    def sample_legs(self, count: int) -> list[Step]:
        """Return `count` routes to named objects or moves ahead, most of the routes with hints."""
        rng, steps = self._rng, list[Step]()
        for relation in rng.choices((*ROUTE_KINDS, "to", "to", "beside", "move"), k=count):
            fields = {
                "relation": relation,
                "target": self._sample_named(),
                "second_target": self._sample_named() if relation == "between" else None,
                "side": "left" if relation in ("to", "over", "between") else rng.choice(_SIDES),
                "hint": rng.choice((None, None, *_SIDES, "behind")),
            }
            is_move = relation == "move"
            steps.append(
                Move(distance_m=sample_length(rng)) if is_move else Route.model_validate(fields)
            )
        return steps

    def _sample_kinds(self, count: int) -> list[str]:
        """Return step kinds, with the sequences that are common in practice made likelier."""
        rng = self._rng
        kinds = rng.choices([*_STEP_WEIGHTS], [*_STEP_WEIGHTS.values()], k=count)
        if count > 1:
            if (chance := rng.random()) < 0.07:
                return ["to"] * (count + rng.randrange(2))
            if chance < 0.15:
                return [rng.choice(("move", "move", "move", "over", "circle", "past"))] * count
            pairs = [
                ("wait", "land"),
                ("to", "land"),
                ("to", "land"),
                ("to", "wait"),
                ("move", "land"),
                ("face", "land"),
                ("to", "face"),
                ("to", "retreat"),
                ("over", "wait"),
                ("take_off", "climb"),
            ]
            pairs += [("past", "to"), ("behind", "to"), ("over", "to"), ("past", "to")]
            pairs += [("turn", "move"), ("face", "move"), ("point", "land"), ("to", "turn")]
            if chance < 0.42:
                index = rng.randrange(count - 1)
                kinds[index : index + 2] = rng.choice(pairs)
        return kinds

    def sample_steps(self, count: int) -> list[Step]:
        """Return about `count` steps, or more if some are repeated."""
        rng, steps = self._rng, list[Step]()
        self._previous_noun = ""
        shared = self._sample_constraints(0.3) if count > 1 else {}
        for kind in self._sample_kinds(count):
            step, before = self._sample_bare_step(kind), steps[-1] if steps else None
            if (
                isinstance(step, Face | Retreat)
                and isinstance(before, Route)
                and rng.random() < 0.4
            ):
                step = step.model_copy(update={"target": Target(reference="same")})
            elif isinstance(step, Move) and isinstance(before, Face | Turn) and rng.random() < 0.5:
                step = Move(distance_m=step.distance_m)
            elif isinstance(step, Move) and isinstance(before, Move) and rng.random() < 0.2:
                step = before.model_copy(update={"distance_m": step.distance_m})
            fields = self._sample_constraints(1 if count < 3 else 0.5) | shared
            if not hasattr(step, "keep_clear"):
                is_climb = isinstance(step, Climb)
                fields = {key: v for key, v in fields.items() if is_climb and key == "speed_m_s"}
            elif isinstance(step, Move) and step.elevation_deg:
                fields.pop("height_m", None)
            steps.append(step.model_copy(update=fields))
        if (chance := rng.random()) < 0.04 and count < 4:
            return steps * rng.choice((2, 2, 2, 3, 3, 4, 5))
        return steps + steps[-1:] * rng.choice((1, 1, 2)) if chance > 0.99 and count > 1 else steps

"""The result of one flight, and the file `flights.jsonl`."""

import json
import reprlib
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from drone_nav.errors import InputError
from drone_nav.geometry.frames import Array, vector_to_angle
from drone_nav.io.atomic import write_lines
from drone_nav.io.validation import FieldError, validate_input
from drone_nav.task.episode import Task
from drone_nav.task.episode_files import read_json_lines
from drone_nav.task.flight_html import format_flight_html
from drone_nav.task.plan import Plan
from drone_nav.task.protocols import Bounds, Observation
from drone_nav.task.record import Id, Number, Record
from drone_nav.task.scene import Start
from drone_nav.task.world import PERIOD_S, World

FLIGHTS_FILE = "flights.jsonl"
REFUSED, GAVE_UP, OUT_OF_STEPS, COLLIDED = "refused: ", "gave up: ", "out of steps: ", "collided: "
"""The prefixes of a flight's `reason`."""


@dataclass(frozen=True, repr=False)
class Flight:
    id: str
    positions: Array
    """(T, 2): the position at each decision."""
    stopped: bool
    """Whether the policy stopped by itself, believing that it had arrived."""
    observations: Observation | None = None
    """One row for each decision, if the flight was recorded."""
    fault: str | None = None
    """The vehicle fault that ended it, if any."""
    yaws: Array | None = None
    """(T,): the heading at each position, if known."""
    reason: str | None = None
    """Why it was refused, given up, or ended by the step limit or a collision."""
    heights: Array | None = None
    """(T,): the height at each position, if known."""
    plan: Plan | None = None
    """The plan that the policy flew, if it has plans."""
    commands: Array | None = None
    """(T - 1, 4): each `Action.command` that was flown, after clipping, if known."""

    @property
    def duration_s(self) -> float:
        return (len(self.positions) - 1) * PERIOD_S

    def estimate_yaws(self) -> Array:
        """Return `yaws`, or if they are unknown, the direction of travel at each position."""
        if self.yaws is not None:
            return self.yaws
        if len(self.positions) == 1:
            return np.zeros(1)
        return vector_to_angle(np.gradient(self.positions, axis=0))

    def format_outcome(self) -> str:
        """Return how, when and where it ended."""
        ending = self.fault or self.reason or ("stopped" if self.stopped else "did not stop")
        x, y = self.positions[-1]
        return f"{ending}; at ({x:.2f}, {y:.2f}) after {self.duration_s:g} s"

    def __repr__(self) -> str:
        format_text = reprlib.Repr(maxstring=160).repr
        return f"<Flight {format_text(self.id)}: {format_text(self.format_outcome())[1:-1]}>"

    def _repr_html_(self) -> str:
        return format_flight_html(self)

    @staticmethod
    def at_start(
        task: Task,
        world: World,
        *,
        fault: str | None = None,
        reason: str | None = None,
        plan: Plan | None = None,
    ) -> Flight:
        """Return a flight of one position, the start of `task`."""
        yaws = np.radians([task.start.yaw_deg])
        heights = np.array([task.start.get_height(world.height_m)])
        return Flight(task.id, task.start.xy[None], False, None, fault, yaws, reason, heights, plan)

    def create_followup_task(self, task: Task) -> Task:
        """Return `task`, starting at this flight's last pose."""
        assert self.yaws is not None and self.heights is not None
        end = np.append(self.positions[-1], self.heights[-1])
        x, y, z = end.clip(*Bounds.from_arena(task.arena))
        start = Start(x=x, y=y, z=z, yaw_deg=np.degrees(self.yaws[-1]))
        return task.model_copy(update={"start": start})


class FlightRecord(Record):
    """One line of `flights.jsonl`."""

    format: Literal[1] = 1
    id: Id
    positions: tuple[Annotated[tuple[Number, ...], Field(min_length=2, max_length=3)], ...] = Field(
        min_length=1, max_length=20_000
    )
    stopped: bool
    heights_m: tuple[Number, ...] | None = None
    yaws_deg: tuple[Number, ...] | None = None
    fault: str | None = None
    reason: str | None = None
    plan: Plan | None = None
    commands: tuple[tuple[Number, Number, Number, Number], ...] | None = Field(
        default=None, max_length=20_000
    )

    @model_validator(mode="after")
    def _check_lengths(self) -> Self:
        for name, values in (("heights_m", self.heights_m), ("yaws_deg", self.yaws_deg)):
            if values is not None and len(values) != len(self.positions):
                raise FieldError((name,), values, "must be as long as positions")
        return self

    def create_flight(self) -> Flight:
        return Flight(
            self.id,
            np.array([point[:2] for point in self.positions]),
            self.stopped,
            fault=self.fault,
            yaws=np.radians(self.yaws_deg) if self.yaws_deg else None,
            reason=self.reason,
            heights=np.array(self.heights_m) if self.heights_m else None,
            plan=self.plan,
            commands=None if self.commands is None else np.reshape(self.commands, (-1, 4)),
        )


def format_flight(flight: Flight) -> str:
    """Return the line of `flights.jsonl` for `flight`."""
    row = {
        "format": 1,
        "id": flight.id,
        "positions": flight.positions.round(4).tolist(),
        "stopped": flight.stopped,
        "heights_m": None if flight.heights is None else flight.heights.round(3).tolist(),
        "yaws_deg": None if flight.yaws is None else np.degrees(flight.yaws).round(1).tolist(),
        "fault": flight.fault,
        "reason": flight.reason,
        "plan": flight.plan and flight.plan.to_dict(),
        "commands": None if flight.commands is None else flight.commands.round(6).tolist(),
    }
    return json.dumps({key: value for key, value in row.items() if value is not None})


def parse_flight(data: object, source: str) -> Flight:
    """Return the flight in the decoded line `data`. `source` names that line in errors."""
    return validate_input(FlightRecord, data, source).create_flight()


def write_flights(path: Path, flights: Iterable[Flight]) -> None:
    write_lines(path, map(format_flight, flights))


def read_flights(path: Path) -> list[Flight]:
    """Raises `InputError` at the first invalid line."""
    flights: dict[str, Flight] = {}
    for location, record in read_json_lines(path, FlightRecord):
        if record.id in flights:
            raise InputError(f"{path}, {location}, field id = {record.id!r}: a duplicate")
        flights[record.id] = record.create_flight()
    return list(flights.values())

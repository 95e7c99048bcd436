"""What the executor asks of the controllers at each decision, and what it knows in return."""

from collections.abc import Generator
from dataclasses import dataclass
from typing import NamedTuple

from drone_nav.geometry.frames import Array
from drone_nav.planning.step_geometry import Pose
from drone_nav.task.episode import Move, Turn
from drone_nav.task.world import MAX_SPEED


class Setpoint(NamedTuple):
    """A pose for the position controller."""

    pose: Pose
    speed_limit: float = MAX_SPEED


class LegRequest(NamedTuple):
    """A leg for LingUNet and the control network, in the world frame."""

    move: Move
    origin: Pose
    height: float
    speed_limit: float
    anchor: Array | tuple[float, float] = (0, 0)
    """The goal of a `place` move, or the offset of another move's goal."""
    fits: tuple[Array, ...] = ()
    """For each landmark of the move, how well its description fits each kind."""
    focus: tuple[Array, ...] = ()
    """The position of each landmark, if the executor has chosen them."""
    turn: Turn = "none"
    through: bool = False
    """Whether the path continues, so that the drone need not slow down at the goal."""


class LegResult(NamedTuple):
    stop: bool
    searching: bool
    goal: Array
    """(2,), in the world frame."""
    end_yaw: float


type Directive = Setpoint | LegRequest
type Behaviour[T] = Generator[Directive, None, T]
"""Yields one directive for each decision, and reads the `DroneState` between them."""


@dataclass
class DroneState:
    """The latest measurements."""

    pose: Pose
    velocity: Array
    yaw_rate: float = 0.0
    leg: LegResult | None = None
    """The networks' answer to the previous directive, if that was a `LegRequest`."""


class StepFailed(Exception):
    """A step cannot be completed. The message is the flight's reason for giving up."""

"""The interfaces of a policy and a vehicle.

Both run a batch of flights. Each flight has a slot, and a call lists the slots of its rows.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, Protocol, runtime_checkable

import numpy as np

from drone_nav.geometry.frames import Array
from drone_nav.task.episode import Task
from drone_nav.task.plan import Plan
from drone_nav.task.scene import Arena, Scene, Start
from drone_nav.task.world import DRONE_RADIUS_M, World


class Observation(NamedTuple):
    """The drone's measurements, in the world frame. Every field has one row for each flight."""

    image: Array
    """(B, H, W, 3) RGB bytes."""
    position: Array
    """(B, 2)"""
    yaw: Array
    velocity: Array
    """(B, 2)"""
    yaw_rate: Array
    camera_position: Array
    """(B, 3), when the image was captured."""
    world_from_camera: Array
    """(B, 3, 3), when the image was captured."""
    height: Array
    """(B,): above the floor. It is 0 when the drone has landed."""
    vertical_velocity: Array

    @staticmethod
    def from_single(*fields: Array | float) -> Observation:
        """Return a batch of one."""
        return Observation(*(np.asarray(field)[None] for field in fields))

    def select_rows(self, rows: Array | slice) -> Observation:
        return Observation(*(field[rows] for field in self))


class Action(NamedTuple):
    command: Array
    """(B, 4): forward speed, yaw rate, left speed and up speed, in the body frame, in m/s and
    rad/s. With only the first two columns the drone keeps its height. The vehicle clips it."""
    stop: Array
    """(B,): the policy believes that it has arrived, which ends the flight."""
    give_up: Sequence[str | None] | None = None
    """(B,): the reason, where the policy ends a flight without having arrived."""


class Bounds(NamedTuple):
    """The box that the drone's centre may occupy, by its corners (x, y, z)."""

    low: Array
    high: Array

    @staticmethod
    def from_arena(arena: Arena) -> Bounds:
        return Bounds(np.zeros(3), np.append(arena.extent_m, arena.height_m - DRONE_RADIUS_M))


class TaskInfo(NamedTuple):
    """Everything that a policy receives before take-off."""

    id: str
    instruction: str
    extent_m: Array
    """(2,): the arena's lengths along x and y."""
    bounds: Bounds
    start: Start
    """The drone's own first pose."""
    plan: Plan | None = None
    """The user's own plan, to fly instead of parsing `instruction`."""

    @staticmethod
    def from_task(task: Task, bounds: Bounds | None = None) -> TaskInfo:
        bounds = bounds or Bounds.from_arena(task.arena)
        return TaskInfo(
            task.id, task.instruction, task.arena.extent_m, bounds, task.start, task.plan
        )

    @property
    def size_m(self) -> float:
        """The arena's longer side."""
        return float(self.extent_m.max())


class Policy(Protocol):
    def reset(self, tasks: Sequence[TaskInfo], /) -> Sequence[str | None] | None:
        """Begin new flights, in slots 0, 1, ... Return a reason for each refused one, if any."""

    def act(self, slots: Array, observation: Observation, /) -> Action:
        """Decide the next period of the flights in `slots`, which are still in the air."""


@runtime_checkable
class PlanProvider(Protocol):
    """A policy that flies typed plans. They are stored with its flights."""

    def get_plan(self, slot: int) -> Plan | None:
        """Return the plan of `slot` since the last `reset`, or None if there is none."""


class Vehicle(Protocol):
    world: World
    capacity: int
    """The number of slots."""

    def reset(self, slots: Array, scenes: Sequence[Scene], seeds: Sequence[int]) -> Observation:
        """Hover at the start of each scene."""

    def step(self, slots: Array, command: Array) -> Observation:
        """Fly `Action.command` for one period."""

    def halt(self, slots: Array) -> None:
        """Brake and hold position, since these flights have ended."""

    def close(self) -> None:
        """Release every connection, and restore what it changed."""


@runtime_checkable
class GroundTruthProvider(Protocol):
    """A simulated vehicle with noisy observations. Its flights are scored by the true poses."""

    def get_true_poses(self, slots: Array) -> tuple[Array, Array, Array]:
        """Return the positions (B, 2), yaws (B,) and heights (B,)."""


@runtime_checkable
class BoundsProvider(Protocol):
    """A vehicle that a geofence keeps to less than the whole arena."""

    def get_bounds(self, arena: Arena) -> Bounds: ...


@runtime_checkable
class CollisionProvider(Protocol):
    """A vehicle that detects collisions. A collision ends the flight."""

    def get_collisions(self, slots: Array) -> Sequence[str | None]:
        """Return what each drone hit during the latest step, if anything."""


class VehicleFactory(Protocol):
    def __call__(self, world: World, capacity: int, *, blind: bool) -> Vehicle:
        """Open a vehicle with at most `capacity` slots. A `blind` one returns black frames."""


class VehicleFactories(NamedTuple):
    """The factories of a run's vehicles. It can be sent to a child process."""

    simulator: VehicleFactory
    """The in-process simulator."""
    instances: Mapping[str, VehicleFactory]
    """Vehicles outside this process, by name. They are slow, and may raise `VehicleFault`."""

    def select_shard(self, index: int, count: int) -> VehicleFactories:
        """Return shard `index` of `count`, since an instance serves only one client."""
        return self._replace(instances=dict([*self.instances.items()][index::count]))

    @property
    def first(self) -> VehicleFactory:
        """The factory for a single flight."""
        return next(iter(self.instances.values()), self.simulator)

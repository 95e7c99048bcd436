"""What a cage allows a task or a plan to do. These checks run before arming.

Heights are those of the camera, as in a task.
"""

from collections.abc import Iterable

import numpy as np

from drone_nav.errors import InputError
from drone_nav.geometry.frames import Array
from drone_nav.planning.step_geometry import LANDED_BELOW_M, compute_end_height
from drone_nav.real.config import CageConfig, LandingSite
from drone_nav.real.safety.geofence import Geofence
from drone_nav.real.safety.guidance import MIN_HOVER_MARGIN_M, POSITION_TOLERANCE_M
from drone_nav.real.safety.obstacles import LANDING_SITE_MARGIN_M, LOW_FLIGHT_MARGIN_M, Obstacles
from drone_nav.task.episode import Task
from drone_nav.task.plan import Motion, Plan, Refusal
from drone_nav.task.plan_text import format_step
from drone_nav.task.protocols import Bounds
from drone_nav.task.scene import Arena, Scene, Start
from drone_nav.task.world import World


class FlightLimits:
    def __init__(self, config: CageConfig, world: World) -> None:
        self._config = config
        self._default_height_m = world.height_m
        self._geofence = Geofence(config)
        self._camera_offset_m = config.camera.position[2]
        self.min_height_m = config.airframe.below_m + MIN_HOVER_MARGIN_M + self._camera_offset_m
        """The lowest hover. A descent below it becomes a landing."""
        self.max_height_m = self._geofence.ceiling_m + self._camera_offset_m

    def get_bounds(self, arena: Arena, height_m: float) -> Bounds:
        """Return the part of `arena` in which the drone may fly, if it stays below `height_m`."""
        low, high = self._geofence.get_bounds(height_m - self._camera_offset_m)
        arena_low, arena_high = Bounds.from_arena(arena)
        return Bounds(
            np.maximum(arena_low, (*low, self.min_height_m)),
            np.minimum(arena_high, (*high, self.max_height_m)),
        )

    def find_clear_sites(self, arena: Arena, source: str = "the scene") -> list[LandingSite]:
        """Return the landing sites that are clear of landmarks. Raises `InputError` if none is."""
        obstacles = Obstacles(self._config.airframe, arena.positions)
        sites = [
            site
            for site in self._config.landing_spots
            if obstacles.compute_gaps(np.array([site.x, site.y])) >= LANDING_SITE_MARGIN_M
        ]
        if not sites:
            distance_m = obstacles.contact_distance_m + LANDING_SITE_MARGIN_M
            raise InputError(
                f"{source}: every landing spot is within {distance_m:.2f} m of a landmark; add "
                "one to landing_spots"
            )
        return sites

    def validate_tasks(self, tasks: Iterable[Task]) -> None:
        """Raise `InputError` for the first task whose layout or start this cage cannot hold."""
        for task in tasks:
            self.find_clear_sites(task.arena, f"episode {task.id!r}")
            if problem := self._find_start_problem(task):
                start = (task.start.x, task.start.y, task.start.get_height(self._default_height_m))
                raise InputError(f"episode {task.id!r}, field start = {start}: {problem}")

    def compute_plan_heights(self, plan: Plan, start: Start) -> list[float]:
        """Return the height at `start`, and the height after each step of `plan`."""
        heights_m = [start.get_height(self._default_height_m)]
        for step in plan.steps:
            heights_m.append(compute_end_height(step, heights_m[-1], self._default_height_m))
        return heights_m

    def check_plan(self, plan: Plan, start: Start) -> Refusal | None:
        """Return why a height of `plan`, flown from `start`, is outside the geofence."""
        heights_m = self.compute_plan_heights(plan, start)
        is_at_start = True
        for step, previous_m, height_m in zip(plan.steps, heights_m, heights_m[1:], strict=False):
            is_at_start &= not isinstance(step, Motion)
            if height_m == previous_m:
                continue
            problem = self._find_height_problem(height_m)
            if is_at_start and not problem:
                problem = self._find_position_problem(start.xy, height_m, POSITION_TOLERANCE_M)
            if problem:
                return Refusal(step.text or format_step(step), problem)
        return None

    def _find_start_problem(self, scene: Scene) -> str:
        start, height_m = scene.start, scene.start.get_height(self._default_height_m)
        obstacles = Obstacles(self._config.airframe, scene.arena.positions)
        is_low = height_m - self._camera_offset_m < obstacles.overflight_height_m - 1e-9
        if (
            start.z is not None
            and is_low
            and obstacles.compute_gaps(start.xy) < LOW_FLIGHT_MARGIN_M
        ):
            distance_m = obstacles.contact_distance_m + LOW_FLIGHT_MARGIN_M
            return f"at that height it must be {distance_m:.2f} m from every landmark"
        return self._find_height_problem(height_m) or self._find_position_problem(
            start.xy, height_m
        )

    def _find_height_problem(self, height_m: float) -> str:
        if height_m < LANDED_BELOW_M or (
            self.min_height_m - 1e-9 <= height_m <= self.max_height_m + 1e-9
        ):
            return ""
        return (
            f"a height of {height_m:.3g} m is outside the geofence, which allows a landing, or "
            f"{self.min_height_m:.3g} to {self.max_height_m:.3g} m"
        )

    def _find_position_problem(self, point: Array, height_m: float, tolerance_m: float = 0) -> str:
        low, high = self._geofence.get_bounds(height_m - self._camera_offset_m)
        if ((low - tolerance_m <= point) & (point <= high + tolerance_m)).all():
            return ""
        return (
            f"({point[0]:.2f}, {point[1]:.2f}) is outside the geofence, which at a height of "
            f"{height_m:.3g} m is ({low[0]:.2f}, {low[1]:.2f}) to ({high[0]:.2f}, {high[1]:.2f})"
        )

"""Runs a plan one step at a time, as one directive for each decision.

Legs about objects go to LingUNet and the control network. A stated distance, a turn, a climb and a
wait are exact, and go to the position controller.
"""

import math
from collections.abc import Mapping

import numpy as np

from drone_nav.assets.catalogue import LANDMARK_RADIUS_M
from drone_nav.geometry.frames import Array
from drone_nav.planning.clearance import Discs
from drone_nav.planning.directives import (
    Behaviour,
    Directive,
    DroneState,
    LegResult,
    Setpoint,
    StepFailed,
)
from drone_nav.planning.feasibility import find_exit
from drone_nav.planning.landing import move_to_clear_site
from drone_nav.planning.maneuvers import NO_OBSTACLES, Maneuvers
from drone_nav.planning.routes import RouteFlier
from drone_nav.planning.search import USABLE_HEIGHTS, Search, is_viewing_height
from drone_nav.planning.session import Session
from drone_nav.planning.step_geometry import (
    LANDED_BELOW_M,
    OVERFLIGHT_HEIGHT_M,
    Pose,
    align_yaw,
    compute_end_height,
    trace_step,
)
from drone_nav.planning.targets import (
    PLAUSIBLE_SCORE,
    TargetResolver,
    get_goal_targets,
    iterate_targets,
)
from drone_nav.task.plan import (
    Climb,
    Face,
    GoToFence,
    GoToPoint,
    Land,
    Motion,
    Move,
    Plan,
    Retreat,
    Route,
    Step,
    TakeOff,
    Turn,
    Wait,
)
from drone_nav.task.protocols import TaskInfo
from drone_nav.task.world import DRONE_RADIUS_M, MAX_SPEED

SOLID_PRESENCE = 0.25
"""An object this probable is kept clear of at low height."""
FOOTPRINT_RADIUS_M = LANDMARK_RADIUS_M + DRONE_RADIUS_M


class Executor:
    """`fits` maps each description in `plan` to its fit for each kind. With `learned_waypoints`,
    the networks also fly the waypoints of paths that they were not trained to draw."""

    def __init__(
        self,
        plan: Plan,
        fits: Mapping[str, Array],
        session: Session,
        state: DroneState,
        task: TaskInfo,
        learned_waypoints: bool = True,
    ) -> None:
        self.plan, self.session, self.state, self.bounds = plan, session, state, task.bounds
        self.step_index = 0
        self.has_arrived = False
        self.failure: str | None = None
        """Why it gave up, once it has."""
        self._behaviour = self._run_plan()
        self._next_directive: Directive | None = None
        self._context, self._learned_waypoints = session.context, learned_waypoints
        self._height_m = session.context.default_height_m
        self._maneuvers = Maneuvers(state, task.bounds)
        self._maneuvers.nominal = state.pose._replace(height=task.start.get_height(self._height_m))
        self._search = Search(self._maneuvers, session.objects, session.scanned, self._height_m)
        self.resolver = TargetResolver(session.objects, self._search, fits, session.referent)
        self._routes = RouteFlier(
            self._maneuvers,
            self._search,
            self.resolver,
            session,
            learned_waypoints,
        )

    @property
    def step(self) -> Step:
        return self.plan.steps[self.step_index]

    def should_integrate(self) -> bool:
        """Whether the current frame should enter the map. It must not blur a more accurate one."""
        height_m = self.state.pose.height
        if is_viewing_height(height_m, self._height_m):
            self.session.has_accurate_map = True
            return True
        is_usable = is_viewing_height(height_m, self._height_m, USABLE_HEIGHTS)
        return is_usable and not self.session.has_accurate_map

    def get_directive(self) -> Directive:
        """Return this decision's directive, after `state` and the object map have been updated."""
        directive, self._next_directive = self._next_directive, None
        return directive or self._resume()

    def report_leg(self, result: LegResult) -> None:
        """Take the networks' answer. If their stop completes the plan, it ends at this decision."""
        self.state.leg = result
        if result.stop:
            self._next_directive = self._resume()

    def locate_targets(self) -> tuple[tuple[float, float] | None, ...]:
        """Return the current estimate of each target of the current step, for display."""
        if self._routes.referents:
            return tuple((float(x), float(y)) for (x, y), _ in self._routes.referents)
        origin = self._maneuvers.nominal
        matches = (
            self.resolver.select(target, origin, PLAUSIBLE_SCORE)
            for target in get_goal_targets(self.step)
        )
        return tuple(
            (float(each[0, 0]), float(each[0, 1])) if len(each) else None for each in matches
        )

    def _resume(self) -> Directive:
        try:
            return next(self._behaviour)
        except StopIteration:
            self.has_arrived = True
        except StepFailed as error:
            self.failure = str(error)
        return Setpoint(self.state.pose)

    def _run_plan(self) -> Behaviour[None]:
        """Raises `StepFailed` if a step cannot be completed."""
        for self.step_index, step in enumerate(self.plan.steps):  # noqa: B020
            self._maneuvers.speed_limit = getattr(step, "speed_m_s", None) or MAX_SPEED
            self._maneuvers.get_obstacles = lambda: NO_OBSTACLES
            yield from self._run_step(step)
            self.session.referent = self.resolver.previous

    def _run_step(self, step: Step) -> Behaviour[None]:
        maneuvers = self._maneuvers
        if maneuvers.nominal.height < LANDED_BELOW_M and not isinstance(step, Wait | Land | Climb):
            yield from maneuvers.move_to(maneuvers.nominal._replace(height=self._height_m))
        origin = maneuvers.nominal
        height_m = max(compute_end_height(step, origin.height, self._height_m), 0)
        yield from self._prepare_step(step, origin, height_m)
        match step:
            case Wait():
                yield from maneuvers.hold(step.duration_s)
            case Climb() | Land() | TakeOff():
                yield from self._change_height(height_m)
            case Route():
                yield from self._routes.fly_route(step, origin, height_m)
            case Turn() | Face() | Move() | Retreat() | GoToFence() | GoToPoint():
                yield from self._run_geometric_step(step, origin)

    def _is_low(self, height_m: float) -> bool:
        return height_m < min(OVERFLIGHT_HEIGHT_M, self._height_m)

    def _prepare_step(self, step: Step, origin: Pose, height_m: float) -> Behaviour[None]:
        """Scan first if `step` has obstacles, or climbs out of view of later steps' targets."""
        maneuvers = self._maneuvers
        is_low = isinstance(step, Motion) and self._is_low(min(origin.height, height_m))
        has_obstacles = is_low or (isinstance(step, Motion) and bool(step.keep_clear))
        loses_view = height_m > origin.height and not is_viewing_height(height_m, self._height_m)
        later_steps = self.plan.steps[self.step_index + 1 :] if loses_view else ()
        if has_obstacles or any(next(iterate_targets(later), None) for later in later_steps):
            yield from self._search.scan()
            yaw = align_yaw(origin.yaw, self.state.pose.yaw)
            if maneuvers.nominal.height != origin.height or isinstance(step, Move):
                yield from maneuvers.move_to(origin._replace(yaw=yaw))
            maneuvers.nominal = origin._replace(yaw=yaw)
        if has_obstacles:
            assert isinstance(step, Motion)
            maneuvers.get_obstacles = lambda: self._get_obstacles(step, origin, is_low)

    def _get_footprints(self) -> Discs:
        objects = self.session.objects.get_objects()
        centres = objects.positions[objects.presence > SOLID_PRESENCE]
        return Discs(centres, np.full(len(centres), FOOTPRINT_RADIUS_M))

    def _get_obstacles(self, step: Motion, origin: Pose, is_low: bool) -> Discs:
        groups = [self._get_footprints() if is_low else NO_OBSTACLES]
        for clearance in step.keep_clear:
            centres = self.resolver.select(clearance.target, origin, PLAUSIBLE_SCORE, every=True)
            if self._routes.referents:  # "avoid everything" does not include the goal
                goal = self._routes.referents[0].position
                centres = centres[
                    ~Discs(goal[None], np.array([LANDMARK_RADIUS_M])).contain(centres)
                ]
            groups.append(Discs(centres, np.full(len(centres), clearance.distance_m)))
        return Discs(*map(np.concatenate, zip(*groups, strict=True)))

    def _change_height(self, height_m: float) -> Behaviour[None]:
        maneuvers = self._maneuvers
        if self._is_low(height_m) and not self._is_low(maneuvers.nominal.height):
            yield from move_to_clear_site(
                maneuvers, self._search, self.session.objects, self._get_footprints
            )
        height_m *= height_m >= LANDED_BELOW_M
        yield from maneuvers.move_to(maneuvers.nominal._replace(height=height_m))

    def _run_geometric_step(
        self, step: Turn | Face | Move | Retreat | GoToFence | GoToPoint, origin: Pose
    ) -> Behaviour[None]:
        maneuvers, targets = self._maneuvers, []
        if isinstance(step, Face | Retreat):
            referent, *_ = yield from self.resolver.find(step.target, origin)
            self.resolver.previous, targets = referent, [referent.position]
        origin = origin._replace(yaw=align_yaw(origin.yaw, self.state.pose.yaw))
        end = trace_step(step, origin, targets, self._context).end
        if problem := find_exit(origin.position, end.position, self.bounds):
            raise StepFailed(f"{step.text or step.type!r}: {'; '.join(problem)}")
        has_left_origin = math.dist(self.state.pose.position, origin.position) > 0.5
        if isinstance(step, GoToFence | GoToPoint):
            maneuvers.nominal = origin._replace(height=end.height)
            path = np.array([self.state.pose.position, end.position])
            yield from maneuvers.follow_path(path, learned=self._learned_waypoints)
            end = end._replace(yaw=align_yaw(end.yaw, self.state.pose.yaw))
        elif isinstance(step, Move | Retreat) or has_left_origin:
            if isinstance(step, Retreat):
                end = end._replace(yaw=align_yaw(end.yaw, self.state.pose.yaw))
            if isinstance(step, Motion) and step.height_m:
                yield from maneuvers.move_to(origin._replace(height=step.height_m))
            maneuvers.nominal = maneuvers.nominal._replace(height=end.height)
            yield from maneuvers.travel_to(end.position, end.yaw)
        if isinstance(step, Face):  # the estimate improves as the target comes into view
            yield from maneuvers.turn_past(end.yaw, 0.4)
            targets = [self.resolver.refine_position(referent)]
            end = trace_step(step, end, targets, self._context).end
        yield from maneuvers.move_to(end)

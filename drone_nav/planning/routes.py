"""Flies a `Route` step through LingUNet and the control network."""

import math
from collections.abc import Sequence
from typing import cast

import numpy as np

from drone_nav.geometry.frames import Array, angle_to_vector, compute_xy_norm, vector_to_angle
from drone_nav.planning.directives import Behaviour, LegRequest, StepFailed
from drone_nav.planning.maneuvers import HEIGHT_TOLERANCE_M, LOOKAHEAD_M, Maneuvers
from drone_nav.planning.object_map import SAME_OBJECT_M
from drone_nav.planning.search import (
    ACCURATE_HEIGHTS,
    USABLE_HEIGHTS,
    Search,
    is_viewing_height,
    run_until,
)
from drone_nav.planning.session import Session
from drone_nav.planning.step_geometry import Pose, align_yaw, trace_step
from drone_nav.planning.targets import (
    Referent,
    TargetResolver,
    get_goal_targets,
    is_selective,
)
from drone_nav.task.episode import Move, Turn
from drone_nav.task.plan import STANDOFF_M, Route, Target
from drone_nav.task.plan_text import format_target
from drone_nav.task.world import MAX_SPEED, SUCCESS_M

SEARCH_STEPS, FOCUSED_SEARCH_STEPS = 20, 6
"""The decisions for which the networks may look for a target before the executor takes over."""
CONFIRMED_SCORE = 0.25
"""The score that a target must have from close by."""
MAX_ATTEMPTS = 4
"""The times that a leg is flown if a closer view changes which object is meant."""
MIN_RANGE_M = 0.85
"""LingUNet was trained on legs round a landmark that begin further from it than this."""
MAX_SQUEEZE_M = 0.4
"""How far a path may be bent to stay inside the fences."""
_APPROACHES = angle_to_vector(np.arange(24) * math.pi / 12)


def get_leg_moves(step: Route) -> list[Move]:
    """Return the move that LingUNet is conditioned on for each segment of `step`."""
    if step.relation in ("to", "over", "between"):
        return [step.relation]
    name = {"beside": "side", "circle": "lap"}.get(step.relation, step.relation)
    segment_count = math.ceil(2 * step.laps) if step.relation == "circle" else 1
    return [cast(Move, f"{name}-{step.side}")] * segment_count


def get_leg_turn(step: Route) -> Turn:
    return "around" if step.hint == "behind" else step.hint or "none"


class RouteFlier:
    """A leg of the kind that LingUNet was trained on is drawn by it whole. Any other distance,
    obstacle or arena is flown as waypoints along the step's exact geometry."""

    def __init__(
        self,
        maneuvers: Maneuvers,
        search: Search,
        resolver: TargetResolver,
        session: Session,
        learned_waypoints: bool,
    ) -> None:
        self._maneuvers, self._search, self._resolver = maneuvers, search, resolver
        self._session, self._context = session, session.context
        self._learned_waypoints = learned_waypoints
        self.referents: list[Referent] = []
        """The objects of the current leg, once they are known."""

    def fly_route(self, step: Route, origin: Pose, height_m: float) -> Behaviour[None]:
        maneuvers, targets = self._maneuvers, get_goal_targets(step)
        if math.hypot(*maneuvers.state.velocity) > maneuvers.speed_limit < MAX_SPEED:
            yield from maneuvers.move_to(maneuvers.nominal)
        unconfirmed_end = None
        if self._can_search_while_flying(step, targets, origin, height_m):
            fits = tuple(map(self._resolver.get_fits, targets))
            requests = self._create_requests(step, origin, height_m, fits)
            if (yield from maneuvers.fly_legs(requests, SEARCH_STEPS)):
                if self._record_referent(step.target, origin):
                    return (yield from self._finish_leg(step, self._resolver.previous))
                unconfirmed_end = maneuvers.nominal.position
            elif self._session.has_accurate_map:
                self._search.record_survey(origin.position)
        if step.target.every and step.relation != "between":
            return (yield from self._visit_every(step, origin, height_m))
        for _ in range(MAX_ATTEMPTS):
            referents = yield from self._find_referents(step, targets, origin)
            positions = [referent.position for referent in referents]
            end = trace_step(step, origin, positions, self._context).end
            if unconfirmed_end is not None and math.dist(end.position, unconfirmed_end) < SUCCESS_M:
                self._resolver.previous = referents[0]  # the leg was right, so do not repeat it
                maneuvers.nominal = maneuvers.nominal._replace(height=height_m)
                return (yield from maneuvers.travel_to(end.position))
            if (yield from self._fly_while_meant(step, origin, height_m, referents)):
                return
        raise StepFailed(f"it could not tell which object is {format_target(step.target)}")

    def _fly_while_meant(
        self, step: Route, origin: Pose, height_m: float, referents: list[Referent]
    ) -> Behaviour[bool]:
        """Fly the leg, and return False as soon as its targets resolve to other objects."""
        maneuvers, resolver = self._maneuvers, self._resolver
        pairs = list(zip(get_goal_targets(step), referents, strict=False))

        def has_changed() -> bool:
            return not all(resolver.is_still_meant(*pair, origin) for pair in pairs)

        self.referents = referents
        if is_abandoned := (
            yield from run_until(self._fly_leg(step, origin, height_m), has_changed)
        ):
            maneuvers.nominal = maneuvers.state.pose._replace(height=height_m)
        else:
            resolver.previous = referents[0]._replace(
                position=resolver.refine_position(referents[0])
            )
        self.referents = []
        return not is_abandoned

    def _visit_every(self, step: Route, origin: Pose, height_m: float) -> Behaviour[None]:
        """Fly the leg about each match, nearest first, including those that are seen on the way."""
        resolver, visited = self._resolver, list[Array]()
        unvisited = yield from resolver.find(step.target, origin, step.hint)
        fits = unvisited[0].fits
        is_loose = resolver.is_loose_match(step.target, unvisited[0])
        while unvisited:
            start = self._maneuvers.nominal
            referent = min(unvisited, key=lambda each: math.dist(each.position, start.position))
            yield from self._fly_while_meant(step, start, height_m, [referent])
            visited += [referent.position, resolver.refine_position(referent)]
            unvisited = [
                Referent(position, fits)
                for position in resolver.select(step.target, origin, CONFIRMED_SCORE, is_loose)
                if compute_xy_norm(position - visited).min() > SAME_OBJECT_M
            ]

    def _is_trained_leg(self, step: Route) -> bool:
        return (
            self._session.objects.is_window_arena
            and step.distance_m == STANDOFF_M
            and (2 * step.laps).is_integer()
            and not len(self._maneuvers.get_obstacles().radii)
            and not step.keep_clear
        )

    def _can_search_while_flying(
        self, step: Route, targets: Sequence[Target], origin: Pose, height_m: float
    ) -> bool:
        """Whether the networks can find the targets by their descriptions alone."""
        trained_m = self._context.default_height_m
        ratios = ACCURATE_HEIGHTS if self._session.has_accurate_map else USABLE_HEIGHTS
        return (
            self._is_trained_leg(step)
            and all(
                is_viewing_height(each, trained_m, ratios) for each in (origin.height, height_m)
            )
            and not any(is_selective(t) or t.reference or t.excluding for t in targets)
            and len({target.description for target in targets}) == len(targets)
        )

    def _create_requests(
        self,
        step: Route,
        origin: Pose,
        height_m: float,
        fits: tuple[Array, ...],
        focus: tuple[Array, ...] = (),
    ) -> list[LegRequest]:
        moves, speed_limit = get_leg_moves(step), self._maneuvers.speed_limit
        offset_m = step.offset_m if step.relation == "over" else (0, 0)
        request = LegRequest(moves[0], origin, height_m, speed_limit, offset_m, fits, focus)
        request = request._replace(turn=get_leg_turn(step))
        return [request._replace(through=True)] * (len(moves) - 1) + [request]

    def _record_referent(self, target: Target, origin: Pose) -> bool:
        """After a leg, note which object it was about. Return False if no detection supports it."""
        positions = self._resolver.match(target, origin, CONFIRMED_SCORE)
        if len(positions):
            index = compute_xy_norm(positions - self._maneuvers.nominal.position).argmin()
            self._resolver.previous = Referent(positions[index], self._resolver.get_fits(target))
        return bool(len(positions))

    def _find_referents(
        self, step: Route, targets: Sequence[Target], origin: Pose
    ) -> Behaviour[list[Referent]]:
        if len(targets) == 2 and targets[0] == targets[1]:
            return (yield from self._resolver.find(targets[0], origin, step.hint, count=2))[:2]
        referents = []
        for target in targets:
            referents += yield from self._resolver.find(target, origin, step.hint)
            self._resolver.previous = self._resolver.previous or referents[0]
        return referents

    def _fly_leg(self, step: Route, origin: Pose, height_m: float) -> Behaviour[None]:
        focus = tuple(map(self._resolver.refine_position, self.referents))
        is_close = step.relation != "over" and math.dist(focus[0], origin.position) < MIN_RANGE_M
        if self._is_trained_leg(step) and not is_close:
            fits = tuple(referent.fits for referent in self.referents)
            requests = self._create_requests(step, origin, height_m, fits, focus)
            if (yield from self._maneuvers.fly_legs(requests, FOCUSED_SEARCH_STEPS)):
                return (yield from self._finish_leg(step, self.referents[0]))
        yield from self._fly_waypoints(step, origin, height_m, self.referents)

    def _finish_leg(self, step: Route, referent: Referent | None) -> Behaviour[None]:
        """A stated offset, and the height, are reached exactly."""
        maneuvers = self._maneuvers
        end = maneuvers.nominal._replace(yaw=maneuvers.state.pose.yaw)
        if step.relation == "over" and any(step.offset_m) and referent:
            position = self._resolver.refine_position(referent) + step.offset_m
            yield from maneuvers.move_to(
                end._replace(position=position.clip(maneuvers.low, maneuvers.high))
            )
        elif abs(end.height - maneuvers.state.pose.height) > 2 * HEIGHT_TOLERANCE_M:
            yield from maneuvers.move_to(end)

    def _fly_waypoints(
        self, step: Route, origin: Pose, height_m: float, referents: list[Referent]
    ) -> Behaviour[None]:
        maneuvers, refine = self._maneuvers, self._resolver.refine_position
        targets = list(map(refine, referents))
        trace = trace_step(step, origin, targets, self._context)
        nominal_path = np.vstack(trace.segments)
        path = nominal_path.clip(maneuvers.low, maneuvers.high)
        if compute_xy_norm(path - nominal_path).max() > MAX_SQUEEZE_M:
            raise StepFailed(
                f"{format_target(step.target)} is too near the arena's edge for "
                f"{step.text or step.relation!r}"
            )
        other_goals = None
        if step.relation == "to":
            other_goals = targets[0] + step.distance_m * _APPROACHES
            other_goals = other_goals[
                ((other_goals > maneuvers.low) & (other_goals < maneuvers.high)).all(1)
            ]
        maneuvers.nominal = maneuvers.nominal._replace(height=height_m)
        yield from maneuvers.follow_path(
            np.vstack([maneuvers.state.pose.position, path]),
            learned=self._learned_waypoints,
            other_goals=other_goals,
            get_drift=lambda: (
                np.mean(list(map(refine, referents)), axis=0) - np.mean(targets, axis=0)
            ),
            lookahead_m=LOOKAHEAD_M
            if step.relation != "circle"
            else min(LOOKAHEAD_M, step.distance_m),
        )
        end, yaw = maneuvers.nominal, trace.end.yaw
        if step.relation == "to":
            yaw = float(vector_to_angle(refine(referents[0]) - end.position))
        yield from maneuvers.move_to(end._replace(yaw=align_yaw(yaw, maneuvers.state.pose.yaw)))

"""The motions that plan steps are made of."""

import math
from collections.abc import Callable, Sequence

import numpy as np

from drone_nav.geometry.frames import Array, compute_xy_norm, vector_to_angle
from drone_nav.geometry.paths import resample_by_spacing
from drone_nav.planning.clearance import Discs, avoid_discs, find_shortest_path
from drone_nav.planning.directives import Behaviour, DroneState, LegRequest, Setpoint, StepFailed
from drone_nav.planning.step_geometry import LANDED_BELOW_M, OVERFLIGHT_HEIGHT_M, Pose, align_yaw
from drone_nav.task.protocols import Bounds
from drone_nav.task.world import MAX_SPEED, PERIOD_S

POSITION_TOLERANCE_M, HEIGHT_TOLERANCE_M, YAW_TOLERANCE_RAD = 0.09, 0.05, 0.07
STILL_SPEED, STILL_YAW_RATE = 0.13, 0.2
SPACING_M = 0.05
PROGRESS_WINDOW = 12
"""The path points by which progress may advance in one decision."""
LOOKAHEAD_M, EXACT_LOOKAHEAD_M = 0.9, 0.45
MAX_TRACKING_ERROR_M = 0.25
MAX_HEADING_ERROR_RAD = 1.0
REPLAN_BEYOND_M = 0.12
CLEARANCE_MARGINS_M = (0.15, 0.05, 0.0)
"""Added to a clearance for errors of perception and tracking. The widest that fits is used."""
FENCE_MARGIN_M = 0.15
NO_OBSTACLES = Discs(np.empty((0, 2)), np.empty(0))


class Maneuvers:
    """Each method is a `Behaviour` that starts from, and then updates, the `nominal` pose.

    Steps chain their nominal poses, so tracking errors do not accumulate.
    """

    def __init__(self, state: DroneState, bounds: Bounds) -> None:
        self.state, self.nominal = state, state.pose
        self.low, self.high = bounds.low[:2] + FENCE_MARGIN_M, bounds.high[:2] - FENCE_MARGIN_M
        self.speed_limit = MAX_SPEED
        self.get_obstacles: Callable[[], Discs] = lambda: NO_OBSTACLES
        """The discs that the current step must keep out of."""

    def has_reached(self, pose: Pose) -> bool:
        """Whether the drone is at rest at `pose`."""
        state = self.state
        if pose.height == 0:
            return state.pose.height < LANDED_BELOW_M / 2
        return (
            math.dist(state.pose.position, pose.position) < POSITION_TOLERANCE_M
            and abs(state.pose.height - pose.height) < HEIGHT_TOLERANCE_M
            and abs(state.pose.yaw - pose.yaw) < YAW_TOLERANCE_RAD
            and math.hypot(*state.velocity) < STILL_SPEED
            and abs(state.yaw_rate) < STILL_YAW_RATE
        )

    def move_to(self, pose: Pose) -> Behaviour[None]:
        """Fly straight to `pose` under position control, and come to rest."""
        self.nominal = pose
        while not self.has_reached(pose):
            yield Setpoint(pose, self.speed_limit)

    def hold(self, duration_s: float) -> Behaviour[None]:
        yield from self.move_to(self.nominal)
        for _ in range(math.ceil(duration_s / PERIOD_S)):
            yield Setpoint(self.nominal)

    def turn_past(self, yaw: float, tolerance: float) -> Behaviour[None]:
        """Turn on the spot until within `tolerance` of the unwrapped `yaw`, without stopping."""
        while abs(self.state.pose.yaw - yaw) > tolerance:
            yield Setpoint(self.nominal._replace(yaw=yaw), self.speed_limit)

    def plan_path(self, path: Array, other_goals: Array | None = None) -> Array:
        """Return `path` (n, 2) with detours round the obstacles. Raises `StepFailed`.

        If its end cannot be reached, it leads to the nearest of `other_goals` (m, 2) instead.
        """
        if not len((obstacles := self.get_obstacles()).radii):
            return path
        for margin_m in CLEARANCE_MARGINS_M:
            discs = Discs(obstacles.centres, obstacles.radii + margin_m).exclude_point(path[0])
            detour = avoid_discs(path, discs, self.low, self.high)
            if detour is None and other_goals is not None:
                detour = find_shortest_path(path[0], other_goals, discs, self.low, self.high)
            if detour is not None:
                return detour
        raise StepFailed("no path inside the arena keeps clear of the objects in the way")

    def follow_path(
        self,
        path: Array,
        *,
        learned: bool,
        yaw: float | None = None,
        other_goals: Array | None = None,
        get_drift: Callable[[], Array] | None = None,
        lookahead_m: float = LOOKAHEAD_M,
    ) -> Behaviour[None]:
        """Fly `path` (n, 2) at the nominal height, to within a short way of its end.

        With `learned`, each waypoint is a leg for LingUNet and the control network, and position
        control takes over only to correct a tracking error, or low among the objects. The heading
        is `yaw`, or along the path. The path is planned again when an obstacle appears, or when
        `get_drift`, the change in its target's estimated position, grows.
        """
        points = resample_by_spacing(self.plan_path(path, other_goals), SPACING_M)
        obstacles, drift, state = self.get_obstacles(), np.zeros(2), self.state
        while True:
            position = state.pose.position
            points = points[compute_xy_norm(points[:PROGRESS_WINDOW] - position).argmin() :]
            change = get_drift() - drift if get_drift else 0 * drift
            latest = self.get_obstacles()
            if math.hypot(*change) > REPLAN_BEYOND_M or _have_changed(obstacles, latest):
                obstacles, drift = latest, drift + change
                remaining = (points + change).clip(self.low, self.high)
                path = np.vstack([position, remaining[-1:] if len(path) == 2 else remaining])
                goals = None if other_goals is None else other_goals + drift
                points = resample_by_spacing(self.plan_path(path, goals), SPACING_M)
            self.nominal = self.nominal._replace(position=points[-1])
            if len(points) * SPACING_M < EXACT_LOOKAHEAD_M:
                return
            yield self._track_path(points, learned, yaw, lookahead_m)

    def _track_path(
        self, points: Array, learned: bool, yaw: float | None, lookahead_m: float
    ) -> Setpoint | LegRequest:
        """Return the directive for the remaining `points` of a path."""
        pose, height = self.state.pose, self.nominal.height
        learned &= min(height, pose.height) > OVERFLIGHT_HEIGHT_M - 2 * HEIGHT_TOLERANCE_M
        ahead = points[: round(lookahead_m / SPACING_M) + 1]
        near = ahead[: round(EXACT_LOOKAHEAD_M / SPACING_M) + 1][-1]
        bearing = align_yaw(float(vector_to_angle(near - pose.position)), pose.yaw)
        tracking_error_m = compute_xy_norm(ahead - pose.position - PERIOD_S * self.state.velocity)
        if yaw is None and abs(bearing - pose.yaw) > MAX_HEADING_ERROR_RAD:
            return Setpoint(Pose(points[0], bearing, height), self.speed_limit)
        if not learned or tracking_error_m.min() > MAX_TRACKING_ERROR_M:
            is_straight = math.dist(ahead[0], ahead[-1]) > 0.98 * (len(ahead) - 1) * SPACING_M
            goal = ahead[-1] if is_straight and not learned else near
            return Setpoint(Pose(goal, bearing if yaw is None else yaw, height), self.speed_limit)
        origin = Pose(points[0], bearing, height)
        is_through = len(ahead) < len(points)
        return LegRequest("place", origin, height, self.speed_limit, ahead[-1], through=is_through)

    def travel_to(self, position: Array, yaw: float | None = None) -> Behaviour[None]:
        """Fly to `position` round the obstacles, under position control, and come to rest."""
        path = np.array([self.state.pose.position, position])
        if yaw is None or len(self.get_obstacles().radii):
            yield from self.follow_path(path, learned=False, yaw=yaw)
        end_yaw = self.state.pose.yaw if yaw is None else yaw
        yield from self.move_to(Pose(position, end_yaw, self.nominal.height))

    def fly_legs(self, requests: Sequence[LegRequest], search_limit: int) -> Behaviour[bool]:
        """Fly consecutive learned legs, each from the predicted end of the previous one.

        Return False as soon as one has searched for its landmarks for `search_limit` decisions.
        """
        origin = requests[0].origin
        for request in requests:
            request, search_count = request._replace(origin=origin), 0
            while True:
                yield request
                result = self.state.leg
                assert result
                if result.stop:
                    break
                if (search_count := search_count + result.searching) >= search_limit:
                    self.nominal = self.state.pose._replace(height=request.height)
                    return False
            yaw = align_yaw(result.end_yaw, self.state.pose.yaw)
            self.nominal = origin = Pose(result.goal, yaw, request.height)
        return True


def _have_changed(planned: Discs, latest: Discs) -> bool:
    """Whether any of the `latest` obstacles is new, or has moved, since `planned`."""
    gaps = compute_xy_norm(latest.centres[:, None] - planned.centres)
    return bool((gaps.min(axis=1, initial=np.inf) > REPLAN_BEYOND_M).any())

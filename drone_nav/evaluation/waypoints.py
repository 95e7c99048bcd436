"""Checks a flight against an episode's heights, headings, waits, speed limits and clearances."""

import math

import numpy as np

from drone_nav.geometry.frames import Array, compute_xy_norm, wrap_angle
from drone_nav.geometry.paths import resample_by_spacing
from drone_nav.task.episode import Episode, Waypoint
from drone_nav.task.flight import Flight
from drone_nav.task.world import PERIOD_S, SUCCESS_M

HEIGHT_TOLERANCE_M = 0.15
YAW_TOLERANCE_RAD = math.radians(12)
SPEED_TOLERANCE_M_S = 0.05
CLEARANCE_TOLERANCE_M = 0.2
MAX_HOVER_SPEED_M_S = 0.15


def _match_pose(waypoint: Waypoint, point: Array, flight: Flight) -> Array:
    """Return whether the pose at each decision (T,) matches `waypoint`, which is at `point`."""
    if flight.heights is None or flight.yaws is None:
        return np.zeros(len(flight.positions), bool)
    matches = compute_xy_norm(flight.positions - point) < SUCCESS_M
    matches &= abs(flight.heights - waypoint.height_m) <= HEIGHT_TOLERANCE_M
    if waypoint.yaw_deg is not None:
        yaw_errors = wrap_angle(flight.yaws - math.radians(waypoint.yaw_deg))
        matches &= abs(yaw_errors) <= YAW_TOLERANCE_RAD
    return np.asarray(matches)


def _obeys_limits(waypoint: Waypoint, positions: Array) -> bool:
    """Whether the stretch `positions` (n, 2) keeps the speed limit and clearances of `waypoint`."""
    if len(positions) < 2:
        return True
    max_speed = compute_xy_norm(np.diff(positions, axis=0)).max() / PERIOD_S
    points = resample_by_spacing(positions, 0.05)
    return max_speed <= (waypoint.speed_m_s or math.inf) + SPEED_TOLERANCE_M_S and all(
        compute_xy_norm(points - (x, y)).min() >= distance_m - CLEARANCE_TOLERANCE_M
        for x, y, distance_m in waypoint.keep_clear
    )


def meets_waypoints(episode: Episode, flight: Flight) -> bool:
    """Return whether `flight` passes `episode.waypoints` in order, and ends on the last.

    A step's limits apply from the last decision within `SUCCESS_M` of the previous waypoint to
    the first at its own, since the moment at which one step gives way to the next is not recorded.
    """
    speeds = np.append(math.inf, compute_xy_norm(np.diff(flight.positions, axis=0)) / PERIOD_S)
    points, time, origin = episode.points, 0, None
    for number, waypoint in enumerate(episode.waypoints, 1):
        is_last = number == len(episode.waypoints)
        matches = _match_pose(waypoint, points[waypoint.index], flight)
        if is_last and not matches[-1]:
            return False
        matches[:time] = False
        hover_times = np.cumsum(matches & (speeds < MAX_HOVER_SPEED_M_S)) * PERIOD_S
        matches &= hover_times >= waypoint.wait_s - PERIOD_S
        if not matches.any():
            return False
        arrival = len(matches) - 1 if is_last else int(matches.argmax())
        stretch = flight.positions[time : arrival + 1]
        if origin is not None:
            is_outside = compute_xy_norm(stretch - origin) >= SUCCESS_M
            stretch = stretch[
                max(int(is_outside.argmax()) - 1, 0) if is_outside.any() else len(stretch) :
            ]
        if not _obeys_limits(waypoint, stretch):
            return False
        time, origin = arrival, points[waypoint.index] if waypoint.index else None
    return True

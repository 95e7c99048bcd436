"""The upper baseline: a policy that is given each episode's reference path and waypoints."""

import math
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from drone_nav.control.lag_estimator import LagEstimate
from drone_nav.control.position_control import compute_velocity, compute_yaw_rate
from drone_nav.control.pure_pursuit import build_trajectories, compute_pursuit_command
from drone_nav.geometry.frames import (
    Array,
    angle_to_vector,
    compute_xy_norm,
    from_frame,
    to_frame,
    wrap_angle,
)
from drone_nav.geometry.paths import compute_path_length
from drone_nav.geometry.pytree import tree_index
from drone_nav.task.episode import Episode
from drone_nav.task.protocols import Action, Observation, TaskInfo
from drone_nav.task.world import MAX_SPEED, MAX_YAW_RATE, PERIOD_S, clip_command

POSITION_TOLERANCE_M = 0.1
HEIGHT_TOLERANCE_M = 0.06
YAW_TOLERANCE_RAD = 0.08
SETTLED_SPEED_M_S = 0.12
STRAIGHT_TOLERANCE_M = 0.02


class _Section(NamedTuple):
    """The part of a path up to one waypoint. NaN stands for a height or yaw that is not fixed."""

    path: Array
    height_m: float = math.nan
    yaw: float = math.nan
    wait_s: float = 0.0
    speed_m_s: float = math.inf

    @property
    def uses_position_control(self) -> bool:
        """Whether it stays in place, or is a straight line with a fixed heading."""
        length_m, chord_m = compute_path_length(self.path), math.dist(*self.path[[0, -1]])
        is_straight = length_m - chord_m < STRAIGHT_TOLERANCE_M and not math.isnan(self.yaw)
        return is_straight or (len(self.path) == 1 and not math.isnan(self.height_m))


def _split_path(episode: Episode) -> Iterator[_Section]:
    points, first = episode.points, 0
    for waypoint in episode.waypoints:
        yaw = math.nan if waypoint.yaw_deg is None else math.radians(waypoint.yaw_deg)
        path, first = points[first : waypoint.index + 1], waypoint.index
        yield _Section(
            path, waypoint.height_m, yaw, waypoint.wait_s, waypoint.speed_m_s or math.inf
        )
    if not episode.waypoints or first < len(points) - 1:
        yield _Section(points[first:])


class OraclePolicy:
    """Follows each section by pure pursuit, then settles on its waypoint if that needs it."""

    def __init__(self, episodes: Iterable[Episode]) -> None:
        self._sections = {episode.id: list(_split_path(episode)) for episode in episodes}

    def reset(self, tasks: Sequence[TaskInfo]) -> None:
        sections = [section for task in tasks for section in self._sections[task.id]]
        paths = [section.path for section in sections]
        self._trajectories = build_trajectories(paths, list(map(compute_path_length, paths)))
        self._goals = np.array([path[-1] for path in paths])
        self._constraints = np.array([section[1:] for section in sections])
        self._progress = np.zeros(len(sections), int)
        self._is_settling = np.array([section.uses_position_control for section in sections])
        self._settled_s = np.zeros(len(sections))
        counts = np.array([len(self._sections[task.id]) for task in tasks])
        self._last_rows = counts.cumsum() - 1
        self._rows = counts.cumsum() - counts
        self._extents_m = np.array([task.extent_m for task in tasks])
        self._lag = LagEstimate.create_prior(len(tasks))

    def act(self, slots: Array, observation: Observation) -> Action:
        rows, facing = self._rows[slots], angle_to_vector(observation.yaw)
        lag = tree_index(self._lag, slots).observe_velocity(observation.velocity)
        self._progress[rows], action, has_arrived = compute_pursuit_command(
            self._trajectories.select_rows(rows),
            self._progress[rows],
            observation,
            lag.lag_s,
            self._extents_m[slots],
        )
        height_m, yaw, wait_s, speed_limit = self._constraints[rows].T
        height_m = np.where(np.isnan(height_m), observation.height, height_m)
        yaw_error = np.nan_to_num(wrap_angle(yaw - observation.yaw))
        is_level = abs(height_m - observation.height) < HEIGHT_TOLERANCE_M
        is_passed = (
            has_arrived & ~self._is_settling[rows] & is_level & np.isnan(yaw) & (wait_s == 0)
        )
        self._is_settling[rows] |= has_arrived & ~is_passed
        is_settling = self._is_settling[rows]

        position = np.where(is_settling[:, None], self._goals[rows], observation.position)
        velocity = compute_velocity(observation, position, height_m, speed_limit)
        forward, left = to_frame(velocity[:, :2], facing).T
        settling = [forward, compute_yaw_rate(yaw_error, observation.yaw_rate), left]
        speed = np.minimum(action[:, 0] * MAX_SPEED, speed_limit)
        pursuing = [speed, action[:, 1] * MAX_YAW_RATE, np.zeros(len(rows))]
        command = clip_command(
            np.vstack([np.where(is_settling, settling, pursuing), velocity[:, 2]]).T
        )
        lag = lag.record_setpoint(observation.velocity, from_frame(command[:, ::2], facing))
        for table, values in zip(self._lag, lag, strict=True):
            table[slots] = values

        is_settled = is_settling & is_level & (abs(yaw_error) < YAW_TOLERANCE_RAD)
        is_settled &= compute_xy_norm(position - observation.position) < POSITION_TOLERANCE_M
        is_settled &= compute_xy_norm(observation.velocity) < SETTLED_SPEED_M_S
        self._settled_s[rows] += PERIOD_S * (is_settled | (self._settled_s[rows] > 0))
        is_complete = is_passed | (self._settled_s[rows] > wait_s)
        is_last = rows == self._last_rows[slots]
        self._rows[slots] += is_complete & ~is_last
        return Action(command, is_complete & is_last)

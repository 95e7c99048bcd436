"""Detects faults in flight. Each `find_` method returns a description, or an empty string."""

import math
from typing import NamedTuple

import numpy as np

from drone_nav.real.localization.pose import PoseEstimate
from drone_nav.real.localization.tracker import PoseTracker
from drone_nav.real.mavlink.autopilot import Autopilot
from drone_nav.real.safety.battery import is_battery_low
from drone_nav.real.safety.geofence import Geofence

LINK_TIMEOUT_S = 0.8
MAX_TELEMETRY_AGE_S = 0.2
MAX_POSITION_ERROR_M, MAX_VELOCITY_ERROR, MAX_ATTITUDE_ERROR_RAD = 0.4, 0.4, 0.5
DIVERGENCE_DEBOUNCE_S = 0.15
BATTERY_DEBOUNCE_S = 1.0
"""The voltage dips briefly under load."""
FLOOR_CONTACT_M, FALL_SPEED = 0.03, 1.5
MAX_DEAD_RECKONING_S = 3.0


class EstimateError(NamedTuple):
    """The tracked pose less the autopilot's estimate. Vertical values are positive upwards."""

    position_m: float = 0.0
    """Horizontal, as is `velocity`."""
    velocity: float = 0.0
    attitude_rad: float = 0.0
    """The largest of roll, pitch and yaw."""
    height_m: float = 0.0
    climb_rate: float = 0.0

    @property
    def is_horizontally_valid(self) -> bool:
        return (
            self.position_m < MAX_POSITION_ERROR_M
            and self.velocity < MAX_VELOCITY_ERROR
            and self.attitude_rad < MAX_ATTITUDE_ERROR_RAD
        )


def measure_estimate_error(
    autopilot: Autopilot, tracker: PoseTracker, max_age_s: float = MAX_TELEMETRY_AGE_S
) -> EstimateError | None:
    """Return `None` if the pose is stale, or the telemetry is older than `max_age_s`."""
    link = autopilot.link
    pose = tracker.get_pose(link.time_s)
    local = link.get_recent_message("LOCAL_POSITION_NED", max_age_s)
    attitude = link.get_recent_message("ATTITUDE", max_age_s)
    if pose is None or local is None or attitude is None:
        return None
    (north, east, down), angles = tracker.lab_frame.pose_to_ned(pose)
    velocity_ned = tracker.lab_frame.vector_to_ned(pose.velocity)
    angle_errors = angles - (attitude.roll, attitude.pitch, attitude.yaw)
    return EstimateError(
        math.hypot(north - local.x, east - local.y),
        math.dist(velocity_ned[:2], (local.vx, local.vy)),
        float(np.abs((angle_errors + math.pi) % math.tau - math.pi).max()),
        local.z - down,
        local.vz - velocity_ned[2],
    )


class Monitors:
    def __init__(self, autopilot: Autopilot, tracker: PoseTracker, geofence: Geofence) -> None:
        self._autopilot = autopilot
        self._link = autopilot.link
        self._tracker = tracker
        self._geofence = geofence
        self._onset_times_s: dict[str, float] = {}
        self._height_offset_m = self._ground_height_m = 0.0
        self.has_height_diverged = False

    @property
    def is_link_lost(self) -> bool:
        return self._link.silence_s > LINK_TIMEOUT_S

    def record_ground_reference(self) -> None:
        """Record the floor's height, and the autopilot's height offset, before a take-off."""
        self._ground_height_m = self._tracker.history[-1].position[2]
        error = measure_estimate_error(self._autopilot, self._tracker, 1) or EstimateError()
        self._height_offset_m = error.height_m

    def find_motor_stop(self, should_be_airborne: bool) -> str:
        """Find a fault after which the drone must not gain height again."""
        if self._autopilot.is_kill_switch_engaged:
            return "the kill switch was operated, or the autopilot terminated the flight"
        if should_be_airborne and (pose := self._tracker.get_pose(self._link.time_s)):
            if pose.velocity[2] < -FALL_SPEED:
                return "the drone is falling"
            if pose.position[2] < self._ground_height_m + FLOOR_CONTACT_M:
                return "the drone touched the floor in flight"
        return ""

    def find_control_fault(self) -> str:
        """Find a fault with which the drone cannot fly to the landing site."""
        pose = self._tracker.get_pose(self._link.time_s)
        if pose is None:
            return self._tracker.stale_reason
        error = measure_estimate_error(self._autopilot, self._tracker) or EstimateError()
        is_height_valid = (
            abs(error.height_m - self._height_offset_m) < MAX_POSITION_ERROR_M
            and abs(error.climb_rate) < MAX_VELOCITY_ERROR
        )
        if self._debounce_condition("height", not is_height_valid, DIVERGENCE_DEBOUNCE_S):
            self.has_height_diverged = True
            return "the autopilot's height estimate has diverged from the pose"
        if self._geofence.is_side_breached(pose) or self._geofence.is_ceiling_breached(pose):
            return "the drone has left the geofence"
        if not self._autopilot.has_position_estimate:
            return "the autopilot has lost its position estimate"
        if self._debounce_condition("pose", not error.is_horizontally_valid, DIVERGENCE_DEBOUNCE_S):
            return "the autopilot's estimate has diverged from the pose"
        return ""

    def find_battery_fault(self) -> str:
        battery = self._autopilot.config.battery
        is_low = is_battery_low(self._link, battery, battery.land_percent)
        is_confirmed = self._debounce_condition("battery", is_low, BATTERY_DEBOUNCE_S)
        return "the battery is low" if is_confirmed else ""

    def get_climb_rate_error(self) -> float:
        """Return how much faster the drone climbs than a diverged estimator believes, or 0."""
        error = self.has_height_diverged and measure_estimate_error(self._autopilot, self._tracker)
        return error.climb_rate if error and math.isfinite(error.climb_rate) else 0.0

    def get_emergency_pose(self) -> PoseEstimate | None:
        """Return a pose by which an emergency landing can steer, or `None` if it cannot steer.

        For `MAX_DEAD_RECKONING_S` after motion capture is lost, that is the autopilot's inertial
        estimate, at the last tracked height.
        """
        if not self._autopilot.has_position_estimate:
            return None
        if pose := self._tracker.get_pose(self._link.time_s):
            error = measure_estimate_error(self._autopilot, self._tracker) or EstimateError()
            is_valid = error.is_horizontally_valid and not self._geofence.is_side_breached(pose)
            return pose if is_valid else None
        return self._dead_reckon_pose() if self._autopilot.config.pose.uses_motion_capture else None

    def _dead_reckon_pose(self) -> PoseEstimate | None:
        local = self._link.get_recent_message("LOCAL_POSITION_NED", MAX_TELEMETRY_AGE_S)
        if local is None or not self._tracker.history:
            return None
        last_pose = self._tracker.history[-1]
        age_s = self._link.time_s - last_pose.time_s
        position, velocity = self._tracker.lab_frame.ned_to_arena(
            np.array([local.x, local.y, local.z]), np.array([local.vx, local.vy, 0])
        )
        position[2] = last_pose.position[2]
        is_plausible = math.dist(position, last_pose.position) < MAX_POSITION_ERROR_M + age_s
        if age_s < MAX_DEAD_RECKONING_S and is_plausible and math.hypot(*velocity) < 1:
            return last_pose._replace(position=position, velocity=velocity)
        return None

    def _debounce_condition(self, name: str, is_true: bool, duration_s: float) -> bool:
        """Return whether the condition `name` has been true for `duration_s`."""
        if not is_true:
            self._onset_times_s.pop(name, None)
            return False
        time_s = self._link.time_s
        return time_s - self._onset_times_s.setdefault(name, time_s) >= duration_s

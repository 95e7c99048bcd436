"""The periodic messages to the autopilot: poses, heartbeats and setpoints."""

import math

from drone_nav.real.localization.tracker import PoseTracker
from drone_nav.real.mavlink.autopilot import Autopilot
from drone_nav.real.safety.blackbox import BlackBox
from drone_nav.real.safety.guidance import SETPOINT_PERIOD_S, Guidance, GuidanceTarget
from drone_nav.real.safety.monitors import Monitors

HEARTBEAT_PERIOD_S, MIN_POSE_INTERVAL_S = 0.1, 0.022


class _Timer:
    def __init__(self, period_s: float) -> None:
        self._period_s = period_s
        self._due_time_s = -math.inf

    def consume_if_due(self, time_s: float) -> bool:
        """Return whether a period has elapsed. A late call shifts the schedule."""
        if time_s < self._due_time_s - 1e-6:
            return False
        self._due_time_s = max(self._due_time_s, time_s - self._period_s / 2) + self._period_s
        return True


class OutputStreams:
    def __init__(
        self,
        autopilot: Autopilot,
        tracker: PoseTracker,
        guidance: Guidance,
        monitors: Monitors,
        black_box: BlackBox,
    ) -> None:
        self._autopilot = autopilot
        self._link = autopilot.link
        self._tracker = tracker
        self._guidance = guidance
        self._monitors = monitors
        self._black_box = black_box
        self._setpoint_timer = _Timer(SETPOINT_PERIOD_S)
        self._heartbeat_timer: _Timer | None = _Timer(HEARTBEAT_PERIOD_S)
        self._last_pose_time_s = -math.inf

    def forward_pose(self) -> None:
        """Log and send each pose at most once: a stale pose sent as new causes a fly-away."""
        tracker = self._tracker
        pose = tracker.get_pose(self._link.time_s)
        if pose is None or pose.time_s - self._last_pose_time_s < MIN_POSE_INTERVAL_S:
            return
        self._last_pose_time_s = pose.time_s
        self._black_box.append_row(
            "poses", pose.time_s, position=pose.position, world_from_body=pose.world_from_body
        )
        if self._autopilot.config.pose.uses_motion_capture:
            position_ned, attitude = tracker.lab_frame.pose_to_ned(pose)
            self._link.send_vision_pose(pose.time_s, position_ned, attitude, tracker.reset_count)

    def send_due_messages(self, is_landing: bool) -> None:
        time_s = self._link.time_s
        if self._heartbeat_timer and self._heartbeat_timer.consume_if_due(time_s):
            self._link.send_heartbeat()
        if self._autopilot.needs_setpoints and self._setpoint_timer.consume_if_due(time_s):
            self._send_setpoint(is_landing)

    def brake_and_stop_heartbeat(self) -> None:
        self._heartbeat_timer = None
        self._guidance.set_target(GuidanceTarget())
        if self._autopilot.needs_setpoints:
            self._send_setpoint(is_landing=False)

    def _send_setpoint(self, is_landing: bool) -> None:
        link, monitors = self._link, self._monitors
        pose = monitors.get_emergency_pose() if is_landing else self._tracker.get_pose(link.time_s)
        velocity, yaw_rate = self._guidance.compute_setpoint(
            pose if link.is_armed else None, link.time_s
        )
        velocity[2] -= monitors.get_climb_rate_error()
        self._black_box.append_row("commands", link.time_s, velocity=velocity, yaw_rate=yaw_rate)
        link.send_setpoint(self._tracker.lab_frame.vector_to_ned(velocity), -yaw_rate)

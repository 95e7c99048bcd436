"""The supervisor's multi-tick procedures: preflight, take-off, transit and the landings.

Heights are those of the tracked point.
"""

import math
from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from drone_nav.errors import VehicleFault
from drone_nav.geometry.frames import Array
from drone_nav.real.config import LandingSite
from drone_nav.real.localization.tracker import PoseTracker
from drone_nav.real.mavlink.autopilot import Autopilot
from drone_nav.real.mavlink.link import CommandRejected, Procedure
from drone_nav.real.mavlink.transport import mavlink
from drone_nav.real.safety.guidance import DESCENT_SPEED, SPEED_TOLERANCE, Guidance, GuidanceTarget
from drone_nav.real.safety.monitors import MAX_DEAD_RECKONING_S, Monitors
from drone_nav.real.safety.preflight import find_nearest_site, run_preflight
from drone_nav.real.safety.state import Phase, SupervisorState
from drone_nav.task.checks import CheckResult

TRANSIT_TIMEOUT_S, BRAKING_TIMEOUT_S, TOUCHDOWN_TIMEOUT_S = 40.0, 3.0, 30.0
RETURN_DELAY_S = 1.0
STRICT_TOLERANCE_S = 15.0
"""After this time, a transit's tolerances grow in proportion to its duration."""
NEARBY_M = 0.2
"""A shorter transit does not climb to the cruise height first."""


class Procedures:
    def __init__(
        self,
        state: SupervisorState,
        autopilot: Autopilot,
        tracker: PoseTracker,
        guidance: Guidance,
        monitors: Monitors,
        cruise_height_m: float,
    ) -> None:
        self._state = state
        self._autopilot = autopilot
        self._link = autopilot.link
        self._tracker = tracker
        self._guidance = guidance
        self._monitors = monitors
        self._cruise_height_m = cruise_height_m
        self.check_results: list[CheckResult] = []
        self.landing_sites: Sequence[LandingSite] = autopilot.config.landing_spots
        self.touchdown_site: LandingSite | None = None
        """Where the last commanded landing ended. The drone may take off from there."""
        self._return_site = self.landing_sites[0]

    def run_preflight(self) -> Procedure[None]:
        sites = [*filter(None, [self.touchdown_site]), *self.landing_sites]
        self.check_results = []
        self.check_results = yield from run_preflight(
            self._autopilot, self._tracker, self._cruise_height_m, sites
        )

    def take_off(self, height_m: float) -> Procedure[None]:
        """Run preflight and, if it passes, arm and climb vertically to `height_m`."""
        yield from self.run_preflight()
        if failures := [result.text for result in self.check_results if not result.passed]:
            raise VehicleFault(f"preflight failed: {failures[0]}")
        pose, guidance = self._tracker.history[-1], self._guidance
        self._return_site = find_nearest_site(self.landing_sites, pose)
        self.touchdown_site = None
        self._monitors.record_ground_reference()
        guidance.ground_height_m = max(self._autopilot.config.airframe.below_m, pose.position[2])
        guidance.height_setpoint_m = height_m
        guidance.set_target(GuidanceTarget(pose.position[:2], pose.yaw))
        self._state.enter_phase(Phase.TAKING_OFF, self._state.procedure)
        yield from self._autopilot.take_off(height_m - pose.position[2])
        yield from self._settle_at(pose.position[:2], pose.yaw, height_m)
        self._state.enter_phase(Phase.FLYING, None)

    def fly_to(self, position: Array, yaw: float, height_m: float) -> Procedure[None]:
        """Fly to `position` (2,) and `height_m`, travelling no lower than the cruise height."""
        pose, cruise_height_m = self._tracker.history[-1], self._cruise_height_m
        if math.dist(pose.position[:2], position) > NEARBY_M:
            if self._guidance.height_setpoint_m < self._guidance.obstacles.overflight_height_m:
                yield from self._settle_at(pose.position[:2], pose.yaw, cruise_height_m, 2)
            if height_m < cruise_height_m:
                yield from self._settle_at(position, yaw, cruise_height_m)
        yield from self._settle_at(position, yaw, height_m)

    def return_and_land(self) -> Procedure[None]:
        self._guidance.set_target(GuidanceTarget())
        yield from self._link.sleep(RETURN_DELAY_S)
        site = self._return_site
        yaw = math.radians(site.yaw_deg)
        yield from self.fly_to(np.array([site.x, site.y]), yaw, self._cruise_height_m)
        self._state.enter_phase(Phase.LANDING, self._land_and_disarm())

    def land_in_place(self) -> Procedure[None]:
        """Brake, and land where the drone stops. It must already be low, and clear of landmarks."""
        self._guidance.set_target(GuidanceTarget())
        yield from self._link.wait_until(
            lambda: math.hypot(*self._tracker.history[-1].velocity[:2]) < SPEED_TOLERANCE,
            BRAKING_TIMEOUT_S,
        )
        pose = self._tracker.history[-1]
        x, y, _ = pose.position
        self.touchdown_site = LandingSite(x=x, y=y, yaw_deg=math.degrees(pose.yaw))
        self._state.enter_phase(Phase.LANDING, self._land_and_disarm())

    def land_immediately(self, may_manoeuvre: bool) -> Procedure[None]:
        """Land after a fault. With `may_manoeuvre`, use whatever control is left to land clear."""
        if may_manoeuvre:
            yield from self._move_off_landmarks()
        self._guidance.set_target(GuidanceTarget(is_landing=True))
        if may_manoeuvre and self._monitors.has_height_diverged:
            yield from self._descend_by_pose()
        yield from self._land_and_disarm()

    def _settle_at(
        self, position: Array, yaw: float, height_m: float, tolerance_scale: float = 1.0
    ) -> Procedure[None]:
        link, guidance, start_time_s = self._link, self._guidance, self._link.time_s
        position = position.clip(*guidance.geofence.get_bounds(height_m))
        guidance.height_setpoint_m = height_m
        guidance.set_target(GuidanceTarget(position, yaw))

        def has_arrived() -> bool:
            scale = max((link.time_s - start_time_s) / STRICT_TOLERANCE_S, tolerance_scale)
            return guidance.has_arrived(self._tracker.history[-1], scale)

        if not (yield from link.wait_until(has_arrived, TRANSIT_TIMEOUT_S)):
            raise VehicleFault(
                f"the drone did not settle at ({position[0]:.2f}, {position[1]:.2f}) within "
                f"{TRANSIT_TIMEOUT_S:g} s"
            )

    def _move_off_landmarks(self) -> Procedure[None]:
        guidance, obstacles = self._guidance, self._guidance.obstacles
        pose = self._monitors.get_emergency_pose()
        if pose is None or obstacles.is_touchdown_clear(pose):
            return
        guidance.height_setpoint_m = min(pose.position[2], guidance.geofence.ceiling_m)
        point = obstacles.find_clear_point(pose, *guidance.geofence.get_bounds(pose.position[2]))
        guidance.set_target(GuidanceTarget(point, pose.yaw))

        def is_finished() -> bool:
            pose = self._monitors.get_emergency_pose()
            return pose is None or obstacles.is_touchdown_clear(pose)

        yield from self._link.wait_until(is_finished, MAX_DEAD_RECKONING_S)

    def _descend_by_pose(self) -> Procedure[None]:
        """Descend under setpoints: with a diverged height estimate, the land mode can climb."""
        link = self._link
        yield from link.wait_until(
            lambda: (
                self._tracker.get_pose(link.time_s) is None
                or self._autopilot.landed_state == mavlink.MAV_LANDED_STATE_ON_GROUND
            ),
            2 * self._tracker.history[-1].position[2] / DESCENT_SPEED + BRAKING_TIMEOUT_S,
        )

    def _land_and_disarm(self) -> Procedure[None]:
        """Enter the land mode, and wait until the autopilot has disarmed itself.

        Each request follows a fresh heartbeat that shows the offboard mode, so that it cannot
        override a pilot who has just taken over.
        """
        link, autopilot = self._link, self._autopilot
        deadline_s = link.time_s + TOUCHDOWN_TIMEOUT_S
        if autopilot.is_arming_requested:
            yield from link.request_heartbeat()
        while (
            link.is_armed
            and link.flight_mode == autopilot.offboard_mode
            and link.time_s < deadline_s
        ):
            with suppress(CommandRejected):
                yield from autopilot.request_landing()
            yield from link.request_heartbeat()
        autopilot.needs_setpoints = False
        if autopilot.is_arming_requested and not (
            yield from link.wait_until(lambda: not link.is_armed, deadline_s - link.time_s)
        ):
            fault = f"the drone is still armed {TOUCHDOWN_TIMEOUT_S:g} s after the landing began"
            self._state.enter_phase(Phase.RELEASED, None, fault)
            return
        autopilot.is_arming_requested = False
        self._state.enter_phase(Phase.GROUND, None)

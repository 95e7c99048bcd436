"""The safety supervisor. Every command reaches the autopilot through it, and it never disarms.

`run_tick` drives it, and its other public methods are requests made between ticks. It does not
trust its client: if no further request arrives in time, it lands the drone.

Heights in requests are those of the camera, as in a task. Other heights are the tracked point's.
"""

import math
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from drone_nav.errors import VehicleFault
from drone_nav.geometry.frames import Array, rotate_xy
from drone_nav.real.config import CageConfig, LandingSite
from drone_nav.real.localization.autopilot_estimate import AutopilotPoseSource
from drone_nav.real.localization.pose import PoseSource
from drone_nav.real.localization.tracker import PoseTracker
from drone_nav.real.mavlink.arducopter import ArduCopter
from drone_nav.real.mavlink.link import Procedure, open_link
from drone_nav.real.mavlink.px4 import Px4
from drone_nav.real.safety.blackbox import BlackBox
from drone_nav.real.safety.guidance import Guidance, GuidanceTarget
from drone_nav.real.safety.monitors import Monitors
from drone_nav.real.safety.obstacles import Obstacles
from drone_nav.real.safety.preflight import MAX_HEARTBEAT_AGE_S
from drone_nav.real.safety.procedures import Procedures
from drone_nav.real.safety.state import POLICY_FAULT, Phase, Status, SupervisorState
from drone_nav.real.safety.streams import OutputStreams
from drone_nav.task.checks import CheckResult
from drone_nav.task.world import PERIOD_S, World, clip_command

COMMAND_LIFETIME_S = PERIOD_S + 0.3
"""The drone brakes when a policy's command is older."""
STALL_TIMEOUT_S = 3.0
MAX_DISARMED_REPORT_AGE_S = 1.5


class Supervisor:
    def __init__(
        self, config: CageConfig, world: World, directory: Path, source: PoseSource | None
    ) -> None:
        """`directory` gets the black box. With no `source`, poses come from the autopilot."""
        self._config = config
        self._camera_offset_m = config.camera.position[2]
        self._black_box = black_box = BlackBox(directory)
        self.link = link = open_link(config.link, black_box.append_packet)
        self.tracker = tracker = PoseTracker(source or AutopilotPoseSource(link), config.pose)
        self.state = SupervisorState(link, black_box)
        self._autopilot = autopilot = (Px4 if config.autopilot == "px4" else ArduCopter)(
            link, config
        )
        self._guidance = guidance = Guidance(config)
        self._monitors = monitors = Monitors(autopilot, tracker, guidance.geofence)
        self._streams = OutputStreams(autopilot, tracker, guidance, monitors, black_box)
        cruise_height_m = world.height_m - self._camera_offset_m
        self._procedures = Procedures(
            self.state, autopilot, tracker, guidance, monitors, cruise_height_m
        )
        self._stall_deadline_s = math.inf
        self._has_motor_stop = False

    def get_status(self) -> Status:
        link, state = self.link, self.state
        heartbeat = link.get_recent_message("HEARTBEAT", MAX_DISARMED_REPORT_AGE_S)
        return Status(
            state.phase,
            is_busy=state.procedure is not None,
            pose=self.tracker.get_pose(link.time_s),
            fault=state.fault,
            is_disarmed=heartbeat is not None and not link.is_armed,
            is_linked=link.silence_s < MAX_HEARTBEAT_AGE_S,
            is_limited=self._guidance.is_limited and state.phase is Phase.FLYING,
        )

    def get_pose_at(self, time_s: float) -> tuple[Array, Array]:
        return self.tracker.get_pose_at(time_s)

    def get_check_results(self) -> list[CheckResult]:
        return self._procedures.check_results

    def set_layout(self, landmark_positions: Array, sites: Sequence[LandingSite]) -> None:
        """Set the obstacles (n, 2) and the landing `sites` clear of them. Only on the ground."""
        if self.state.phase is Phase.GROUND:
            self._guidance.obstacles = Obstacles(self._config.airframe, landmark_positions)
            self._procedures.landing_sites, self._procedures.touchdown_site = sites, None

    def start_preflight(self) -> None:
        if self.state.phase is Phase.GROUND:
            self.state.procedure = self._procedures.run_preflight()

    def take_off(self, height_m: float) -> None:
        """Repeat preflight, arm, and climb to `height_m`. Has no effect after any fault."""
        if self.state.phase is Phase.GROUND and not self.state.fault:
            self.state.phase = Phase.TAKING_OFF
            self._start_procedure(self._procedures.take_off(height_m - self._camera_offset_m))

    def fly_to(self, position: Array, yaw: float, height_m: float) -> None:
        if self.state.phase is Phase.FLYING:
            height_m -= self._camera_offset_m
            self._start_procedure(self._procedures.fly_to(position, yaw, height_m))

    def land_in_place(self) -> None:
        """Land without returning. The drone must be hovering low, clear of the landmarks."""
        if self.state.phase is Phase.FLYING:
            self._start_procedure(self._procedures.land_in_place())

    def hold_position(self, timeout_s: float) -> None:
        """Hold the current position and yaw. If no request arrives within `timeout_s`, return to
        the landing site and land. Has no effect unless the phase is `FLYING`."""
        if self.state.phase is Phase.FLYING:
            pose = self.tracker.history[-1]
            self.state.procedure = None
            self._guidance.set_target(GuidanceTarget(pose.position[:2], pose.yaw))
            self._stall_deadline_s = self.link.time_s + timeout_s

    def apply_command(self, command: Array) -> None:
        """Follow one row of `Action.command`. A descent through the geofence's floor lands."""
        if self.state.phase is not Phase.FLYING:
            return
        time_s, pose = self.link.time_s, self.tracker.history[-1]
        self._black_box.append_row("commands", time_s, policy=[repr(float(x)) for x in command])
        if not np.isfinite(command).all():
            self.return_to_landing_site(f"{POLICY_FAULT}gave a command that is not a number")
            return
        forward, yaw_rate, left, climb_rate = clip_command(command).tolist()
        if self._guidance.is_landing_commanded(pose, climb_rate):
            self.land_in_place()
            return
        velocity = rotate_xy(np.array([forward, left]), pose.yaw)
        target = GuidanceTarget(velocity=velocity, yaw_rate=yaw_rate, climb_rate=climb_rate)
        self.state.procedure = None
        self._guidance.set_target(target, time_s + COMMAND_LIFETIME_S)
        self._stall_deadline_s = time_s + STALL_TIMEOUT_S

    def return_to_landing_site(self, fault: str = "") -> None:
        """Brake, fly to the landing site and land. In any phase, a `fault` prevents a take-off."""
        if self.state.phase is Phase.TAKING_OFF:
            self._land_immediately(fault, may_manoeuvre=False)
        elif self.state.phase is Phase.FLYING:
            self.state.enter_phase(Phase.RETURNING, self._procedures.return_and_land(), fault)
        else:
            self.state.fault = self.state.fault or fault

    def run_tick(self, time_s: float) -> None:
        """Read the inputs, respond to faults, advance the procedure, and send what is due."""
        link, state = self.link, self.state
        link.poll_messages(time_s)
        has_control = state.phase not in (Phase.GROUND, Phase.RELEASED)
        self.tracker.process_samples(link.is_armed, latch_loss=has_control)
        self._streams.forward_pose()
        if self._autopilot.is_arming_requested and state.phase is not Phase.RELEASED:
            self._respond_to_faults()
        self._advance_procedure()
        self._streams.send_due_messages(is_landing=state.phase is Phase.LANDING)

    def close(self) -> None:
        self.tracker.source.close()
        self.link.endpoint.channel.close()
        self._black_box.close()

    def _start_procedure(self, procedure: Procedure[None]) -> None:
        self.state.procedure, self._stall_deadline_s = procedure, math.inf

    def _advance_procedure(self) -> None:
        state = self.state
        if (procedure := state.procedure) is None:
            return
        try:
            next(procedure)
        except StopIteration:
            if state.procedure is procedure:
                state.procedure = None
            self._stall_deadline_s = self.link.time_s + STALL_TIMEOUT_S
        except VehicleFault as fault:
            if state.phase is Phase.FLYING:
                self.return_to_landing_site(str(fault))
            else:
                self._land_immediately(str(fault), may_manoeuvre=state.phase is Phase.RETURNING)

    def _respond_to_faults(self) -> None:
        """Respond to the most severe fault, if there is one."""
        link, autopilot, monitors = self.link, self._autopilot, self._monitors
        phase = self.state.phase
        is_airborne = phase in (Phase.FLYING, Phase.RETURNING)
        is_mode_expected = link.flight_mode == autopilot.offboard_mode or (
            phase is Phase.LANDING and link.flight_mode == autopilot.land_mode
        )
        if monitors.is_link_lost:
            # The autopilot may still receive, so stop sending to trigger its failsafe. Request no
            # mode, because a pilot may have taken over.
            self._streams.brake_and_stop_heartbeat()
            self._release_control("the link is lost, and the autopilot's failsafe must land it")
        elif link.is_armed and not is_mode_expected:
            texts = link.format_status_texts(link.time_s - 2)
            self._release_control(f"the pilot or a failsafe changed the flight mode{texts}")
        elif not link.is_armed and is_airborne:
            texts = link.format_status_texts(link.time_s - 2)
            self._release_control(f"the drone was disarmed in flight{texts}")
        elif not self._has_motor_stop and (fault := monitors.find_motor_stop(is_airborne)):
            # The motors restart when a kill switch is released, so the land mode must be set now.
            self._has_motor_stop, monitors.has_height_diverged = True, False
            self._land_immediately(fault, may_manoeuvre=False)
        elif phase is Phase.LANDING:
            return
        elif fault := monitors.find_control_fault():
            self._land_immediately(fault, is_airborne or monitors.has_height_diverged)
        elif fault := monitors.find_battery_fault() or self._black_box.error_message:
            self.return_to_landing_site(fault)
        elif phase is Phase.FLYING and link.time_s > self._stall_deadline_s:
            self.return_to_landing_site(f"{POLICY_FAULT}stalled")

    def _release_control(self, fault: str) -> None:
        """Stop commanding permanently. Poses are still forwarded, for the pilot or the failsafe."""
        self._autopilot.needs_setpoints = False
        self.state.enter_phase(Phase.RELEASED, None, fault)

    def _land_immediately(self, fault: str, may_manoeuvre: bool) -> None:
        self._guidance.set_target(GuidanceTarget(is_landing=True))
        procedure = self._procedures.land_immediately(may_manoeuvre)
        self.state.enter_phase(Phase.LANDING, procedure, fault)

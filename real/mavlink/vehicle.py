"""A real drone in a cage, as a `Vehicle`."""

import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from drone_nav.errors import DroneNavError, VehicleFault
from drone_nav.geometry.frames import Array
from drone_nav.planning.step_geometry import LANDED_BELOW_M
from drone_nav.real.camera.capture import FrameSource
from drone_nav.real.camera.synchronizer import FramePoseSynchronizer
from drone_nav.real.config import CageConfig
from drone_nav.real.operator import Operator
from drone_nav.real.safety.blackbox import BlackBox
from drone_nav.real.safety.flight_limits import FlightLimits
from drone_nav.real.safety.guidance import MIN_INTENDED_CLIMB_RATE
from drone_nav.real.safety.host import SupervisorHost
from drone_nav.real.safety.plan_gate import PlanGate
from drone_nav.real.safety.preflight import FLOOR_TOLERANCE_M, HEARTBEAT_TIMEOUT_S
from drone_nav.real.safety.state import INTERRUPTED, POLICY_FAULT, Phase, Status
from drone_nav.task.checks import CheckResult, format_check_results
from drone_nav.task.episode import Task
from drone_nav.task.flight import Flight
from drone_nav.task.protocols import Bounds, Observation, Policy
from drone_nav.task.rollout import run_rollouts
from drone_nav.task.scene import Arena, Scene, Start
from drone_nav.task.world import PERIOD_S, World, clip_command

POLL_INTERVAL_S = 0.025
IDLE_HOVER_TIMEOUT_S = 30.0
FLOOR_START_TOLERANCE_M, FLOOR_START_TOLERANCE_RAD = 0.1, 0.1
BLOCKED_STEP_COUNT = 6
"""After this many consecutive limited commands, the operator and the flight's `reason` say so."""
BLOCKED = "the geofence or a landmark's safety margin is blocking the policy's command"


class DecisionPose(NamedTuple):
    time_s: float
    x: float
    y: float
    yaw: float
    height_m: float


def _describe_error(error: BaseException) -> str:
    if isinstance(error, KeyboardInterrupt):
        return INTERRUPTED
    return str(error) if isinstance(error, DroneNavError) else f"{POLICY_FAULT}crashed: {error!r}"


class MavlinkVehicle:
    """`reset` lands, requests a layout, takes off and transits, as the next scene requires.

    Every take-off follows preflight and the operator's confirmation, including one that a policy
    commands after a landing. After a fault the drone does not take off again. `close` lands it.
    Heights are the camera's, except that a landed drone is at 0.
    """

    capacity = 1

    def __init__(
        self,
        config: CageConfig,
        world: World,
        host: SupervisorHost,
        frames: FrameSource,
        operator: Operator,
        directory: Path,
    ) -> None:
        """`directory` gets the black box."""
        self.config = config
        self.world = world
        self.host = host
        self.operator = operator
        self.limits = FlightLimits(config, world)
        self.decisions: list[DecisionPose] = []
        """One entry for each observation of the latest flight."""
        self.flight_error: BaseException | None = None
        """The exception that `fly_task` last converted to a fault."""
        self._black_box = BlackBox(directory)
        self._camera = FramePoseSynchronizer(
            config.camera, world.camera, frames, host, self._black_box
        )
        self._arena: Arena | None = None
        self._current_task: tuple[Task, PlanGate] | None = None
        self._announced_phase = Phase.GROUND
        self._limited_step_count = 0

    def get_status(self) -> Status:
        status: Status = self.host.call("get_status")
        return status

    def get_bounds(self, arena: Arena) -> Bounds:
        return self.limits.get_bounds(arena, self.world.height_m)

    def run_preflight(self) -> list[CheckResult]:
        """Run every check. This arms nothing."""
        self.host.call("start_preflight")
        self._wait_until(lambda status: not status.is_busy)
        return [*self.host.call("get_check_results"), self._camera.check_camera()]

    def reset(self, slots: Array, scenes: Sequence[Scene], seeds: Sequence[int]) -> Observation:
        (scene,) = scenes
        self.decisions, self._limited_step_count = [], 0
        if scene.arena != self._arena:
            sites = self.limits.find_clear_sites(scene.arena)
            self.land()
            self._raise_if_faulted()
            self.operator.request_layout(scene.arena, sites[0])
            self.host.call("set_layout", scene.arena.positions, sites)
            self._arena = scene.arena
        self._move_to_start(scene)
        return self._observe()

    def step(self, slots: Array, command: Array) -> Observation:
        self._apply_command(command[0])
        self.host.sleep(self.decisions[-1].time_s + PERIOD_S - self.host.get_time())
        self._limited_step_count = (self._limited_step_count + 1) * self.get_status().is_limited
        if self._limited_step_count == BLOCKED_STEP_COUNT:
            self.operator.show_message(f"Note: {BLOCKED}.")
        return self._observe()

    def halt(self, slots: Array) -> None:
        self.host.call("hold_position", IDLE_HOVER_TIMEOUT_S)

    def fly_task(self, policy: Policy, task: Task) -> Flight:
        """Fly `task`. After any error in flight, land and return the flight with its `fault`."""
        self.decisions = []
        gate = PlanGate(policy, self.limits, task.arena)
        self._current_task = task, gate
        try:
            (flight,) = run_rollouts(gate, self, [task], 0, record=True)
            if flight.reason and self.decisions and self._limited_step_count >= BLOCKED_STEP_COUNT:
                return replace(flight, reason=f"{flight.reason}; {BLOCKED}")
            return flight
        except (Exception, KeyboardInterrupt) as error:
            if not self.decisions:
                raise
            self.flight_error, fault = error, _describe_error(error)
        with suppress(VehicleFault):
            self.land(fault)
        with suppress(VehicleFault):
            fault = self.get_status().fault or fault
        _, x, y, yaws, heights = np.array(self.decisions).T
        positions, plan = np.column_stack([x, y]), gate.get_plan(0)
        return Flight(task.id, positions, False, fault=fault, yaws=yaws, heights=heights, plan=plan)

    def land(self, fault: str = "") -> None:
        """Land at the landing site if airborne, and block until a heartbeat reports disarming."""
        self.host.call("return_to_landing_site", fault)
        status = self.get_status()
        if status.phase not in (Phase.GROUND, self._announced_phase):
            self._announced_phase = status.phase
            self.operator.show_message(
                f"{status.fault or 'Done'}: the drone is {status.phase.value}. Keep out."
            )
        self._wait_until(lambda status: status.phase in (Phase.GROUND, Phase.RELEASED))
        status = self._wait_until(lambda status: status.is_linked, HEARTBEAT_TIMEOUT_S)
        if status.phase is Phase.GROUND and status.is_linked and not status.is_disarmed:
            self.operator.show_message("The drone is armed. Pilot: land and disarm.")
        status = self._wait_until(lambda status: status.is_disarmed or not status.is_linked)
        if not status.is_disarmed:
            cause = status.fault or f"no autopilot responds on {self.config.link.url}"
            raise VehicleFault(f"{cause}; it may be armed, so keep out of the cage")

    def close(self) -> None:
        try:
            if self._arena is not None:
                self.land()
                self.operator.show_message("The drone is down and disarmed.")
        except VehicleFault as fault:
            self.operator.show_message(str(fault))
        finally:
            self.host.close()
            self._camera.close()
            self._black_box.close()

    def _show_plan(self) -> None:
        if self._current_task:
            task, gate = self._current_task
            plan = gate.get_plan(0) or "This policy has no plan to show."
            self.operator.show_message(f"Next flight: {task.instruction}\n{plan}")

    def _move_to_start(self, scene: Scene) -> None:
        start, height_m = scene.start, scene.start.get_height(self.world.height_m)
        starts_on_floor = height_m < LANDED_BELOW_M
        if self._raise_if_faulted().phase is Phase.GROUND:
            self._require_preflight()
            if starts_on_floor and self._is_standing_at(start):
                return
            self._confirm_and_take_off(self.world.height_m)
        else:
            self._show_plan()
        hover_height_m = max(height_m, self.limits.min_height_m)
        self._execute_request("fly_to", start.xy, math.radians(start.yaw_deg), hover_height_m)
        if starts_on_floor:
            self._execute_request("land_in_place")

    def _is_standing_at(self, start: Start) -> bool:
        pose = self.get_status().pose
        return (
            pose is not None
            and math.dist(pose.position[:2], start.xy) < FLOOR_START_TOLERANCE_M
            and abs(math.remainder(pose.yaw - math.radians(start.yaw_deg), math.tau))
            < FLOOR_START_TOLERANCE_RAD
        )

    def _require_preflight(self) -> None:
        self.operator.show_message(format_check_results(results := self.run_preflight()))
        if not all(result.passed for result in results):
            raise VehicleFault("preflight failed, so nothing was armed")

    def _confirm_and_take_off(self, height_m: float) -> None:
        self._show_plan()
        if not self.operator.confirm_arming():
            raise VehicleFault("arming was not confirmed, so nothing was armed")
        if not (camera_result := self._camera.check_camera()).passed:
            raise VehicleFault(f"preflight failed: {camera_result.text}")
        self._announced_phase = Phase.GROUND
        self._execute_request("take_off", height_m)

    def _apply_command(self, command: Array) -> None:
        """Send `command`, and block while it causes a landing or a take-off."""
        if self._raise_if_faulted().phase is not Phase.GROUND:
            self._execute_request("apply_command", command)
        elif not np.isfinite(command).all():
            raise VehicleFault(f"{POLICY_FAULT}gave a command that is not a number")
        elif clip_command(command)[3] >= MIN_INTENDED_CLIMB_RATE:
            self.operator.show_message("The drone is on the floor, and the policy would take off.")
            self._require_preflight()
            self._confirm_and_take_off(self.limits.min_height_m)

    def _execute_request(self, method_name: str, *arguments: object) -> None:
        self.host.call(method_name, *arguments)
        self._wait_until(lambda status: not status.is_busy or status.fault)
        self._raise_if_faulted()

    def _wait_until(
        self, condition: Callable[[Status], object], timeout_s: float = math.inf
    ) -> Status:
        deadline_s = self.host.get_time() + timeout_s
        while not condition(status := self.get_status()) and self.host.get_time() < deadline_s:
            self.host.sleep(POLL_INTERVAL_S)
        return status

    def _raise_if_faulted(self) -> Status:
        if (status := self.get_status()).fault:
            raise VehicleFault(status.fault)
        return status

    def _observe(self) -> Observation:
        status = self._raise_if_faulted()
        if (pose := status.pose) is None:
            raise VehicleFault("the pose is lost")
        (x, y, z), velocity = pose.position, pose.velocity
        is_at_floor = z < self.config.airframe.below_m + FLOOR_TOLERANCE_M
        is_landed = status.phase is Phase.GROUND and is_at_floor
        height_m = 0.0 if is_landed else z + self.config.camera.position[2]
        self.decisions.append(DecisionPose(self.host.get_time(), x, y, pose.yaw, height_m))
        image, camera_position, world_from_camera = self._camera.capture_image()
        return Observation.from_single(
            image,
            pose.position[:2],
            pose.yaw,
            velocity[:2],
            pose.yaw_rate,
            camera_position,
            world_from_camera,
            height_m,
            velocity[2],
        )

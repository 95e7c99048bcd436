"""Injects one fault into a rehearsed flight, while the drone is moving."""

import math
from typing import override

import numpy as np

from drone_nav.errors import InputError
from drone_nav.geometry.frames import Array, angle_to_vector, euler_to_matrix
from drone_nav.real.camera.capture import Frame
from drone_nav.real.mock.lockstep import LockstepHost
from drone_nav.real.safety.plan_gate import PolicyProxy
from drone_nav.task.protocols import Action, Observation, Policy

MIN_INJECTION_SPEED = 0.15
OCCLUSION_S, STALL_S, KILL_SWITCH_S, PILOT_HOVER_S = 0.15, 6.0, 3.0, 3.0
JUMP_M, PACKET_LOSS, HEIGHT_DIVERGENCE_M_S, LOW_BATTERY_PERCENT = 0.6, 0.2, 0.6, 12
FAULTS = (
    "stale-pose", "frozen-pose", "jumping-pose", "rolled-pose", "zero-pose", "occlusion",
    "diverging-height", "stale-camera", "frozen-camera", "nan", "stalled-policy", "crashed-policy",
    "low-battery", "interrupt", "lost-link", "one-way-link", "lossy-link", "killed", "pilot",
    "kill-switch",
)  # fmt: skip


class InjectedInterrupt(KeyboardInterrupt):
    """The `interrupt` fault, as distinct from the user's own Ctrl-C."""


def validate_fault_name(name: str | None) -> None:
    if name is not None and name not in FAULTS:
        raise InputError(f"fault = {name!r}: not one of {', '.join(FAULTS)}")


class FaultInjector(PolicyProxy):
    """Wraps `policy`, and injects `fault` no sooner than `delay_s` after its first decision."""

    def __init__(
        self, policy: Policy, host: LockstepHost, fault: str | None, delay_s: float
    ) -> None:
        super().__init__(policy)
        self._host = host
        self._fault = fault
        self._delay_s = delay_s
        self._earliest_time_s = math.inf
        self.is_enabled = fault is not None
        self.injection_time_s: float | None = None
        host.on_tick = self._run_tick

    @override
    def act(self, slots: Array, observation: Observation, /) -> Action:
        self._earliest_time_s = min(self._earliest_time_s, self._host.get_time() + self._delay_s)
        action = super().act(slots, observation)
        match self._fault if self.injection_time_s is not None else None:
            case "crashed-policy":
                raise RuntimeError("an injected crash")
            case "interrupt":
                raise InjectedInterrupt
            case "stalled-policy":
                self._host.sleep(STALL_S)
                return Action(action.command, np.zeros(1, bool))
            case "nan":
                return Action(action.command * np.nan, np.zeros(1, bool))
        return action

    def _run_tick(self) -> None:
        sensors = self._host.sensors
        if self.injection_time_s is None:
            speed = math.hypot(abs(sensors.airframe.velocity), sensors.airframe.climb_rate)
            is_due = self.is_enabled and sensors.time_s >= self._earliest_time_s
            if is_due and speed > MIN_INJECTION_SPEED:
                self.injection_time_s = sensors.time_s
                self._inject_sensor_fault()
                self._inject_system_fault()
        elif self._fault == "kill-switch":
            is_pressed = sensors.time_s < self.injection_time_s + KILL_SWITCH_S
            sensors.autopilot.is_kill_switch_engaged = is_pressed

    def _inject_sensor_fault(self) -> None:
        sensors = self._host.sensors
        match self._fault:
            case "stale-pose":
                sensors.distort_sample = lambda _: None
            case "occlusion":
                end_time_s = sensors.time_s + OCCLUSION_S
                sensors.distort_sample = lambda each: each if each.time_s > end_time_s else None
            case "frozen-pose":
                last_sample = self._host.supervisor.tracker.last_sample
                sensors.distort_sample = lambda each: last_sample._replace(time_s=each.time_s)
            case "jumping-pose":
                jump = np.append(JUMP_M * angle_to_vector(sensors.rng.uniform(0, math.tau)), 0)
                sensors.distort_sample = lambda each: each._replace(position=each.position + jump)
            case "rolled-pose":
                roll = euler_to_matrix(math.pi / 2, 0, 0)
                sensors.distort_sample = lambda each: each._replace(
                    lab_from_body=each.lab_from_body @ roll
                )
            case "zero-pose":
                sensors.distort_sample = lambda each: each._replace(
                    position=np.zeros(3), lab_from_body=np.full((3, 3), np.nan)
                )
            case "diverging-height":
                sensors.airframe.climb_rate_error = HEIGHT_DIVERGENCE_M_S
            case "stale-camera":
                last_frame = sensors.get_latest_frame()
                sensors.distort_frame = lambda _: last_frame
            case "frozen-camera":
                last_bgr = sensors.get_latest_frame().bgr
                sensors.distort_frame = lambda frame: Frame(frame.arrival_time_s, last_bgr)

    def _inject_system_fault(self) -> None:
        autopilot, rng = self._host.sensors.autopilot, self._host.sensors.rng
        match self._fault:
            case "low-battery":
                autopilot.battery_percent = LOW_BATTERY_PERCENT
            case "lost-link" | "one-way-link":
                autopilot.should_send = lambda: False
                autopilot.should_receive = lambda _: self._fault == "one-way-link"
            case "lossy-link":
                autopilot.should_send = lambda: rng.random() > PACKET_LOSS
                autopilot.should_receive = lambda _: rng.random() > PACKET_LOSS
            case "killed":
                self._host.is_alive = False
            case "pilot":
                autopilot.set_flight_mode(autopilot.pilot_mode)
                autopilot.pilot_landing_time_s = autopilot.time_s + PILOT_HOVER_S

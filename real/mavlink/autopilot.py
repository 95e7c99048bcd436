"""The operations that the supervisor needs from an autopilot."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import ClassVar

from drone_nav.real.config import CageConfig
from drone_nav.real.mavlink.link import CommandRejected, Link, Procedure
from drone_nav.real.mavlink.parameter_rules import ParameterRule
from drone_nav.real.mavlink.transport import mavlink

STATE_CHANGE_TIMEOUT_S = 2.0
MAX_STATUS_AGE_S = 2.0
POSITION_ESTIMATE_FLAGS = 0b0010_1111
"""Attitude, horizontal and vertical velocity, relative position, and height."""
SWITCH_MOVEMENT_US = 200
"""A change of pulse width by which an RC switch has left its position."""


class Autopilot(ABC):
    offboard_mode: ClassVar[int]
    """The flight mode that follows setpoints."""
    land_mode: ClassVar[int]
    estimator_message: ClassVar[str]
    additional_parameters: ClassVar[tuple[str, ...]]
    """The parameters to read besides those of the rules."""
    kill_switch_advice: ClassVar[str]

    def __init__(self, link: Link, config: CageConfig) -> None:
        self.link = link
        self.config = config
        self.parameters: dict[str, float] = {}
        self.needs_setpoints = False
        self.is_arming_requested = False
        self._kill_switch_pulses_us: dict[int, int] = {}
        """The pulse width of each kill switch channel at the arming request."""

    @property
    def has_position_estimate(self) -> bool:
        report = self.link.get_recent_message(self.estimator_message, MAX_STATUS_AGE_S)
        return report is not None and self._is_estimator_healthy(report.flags)

    @property
    def landed_state(self) -> int:
        report = self.link.get_recent_message("EXTENDED_SYS_STATE", MAX_STATUS_AGE_S)
        return int(report.landed_state) if report else 0

    @property
    def is_terminated(self) -> bool:
        """Whether the heartbeat reports stopped motors. ArduCopter's never does."""
        status = self.link.latest_messages["HEARTBEAT"].system_status
        return bool(status == mavlink.MAV_STATE_FLIGHT_TERMINATION)

    @property
    def is_kill_switch_engaged(self) -> bool:
        """Whether the flight is terminated, or a kill switch has moved since the arming request.

        Comparing with the position at arming needs no switch polarity or threshold, and detects
        a press that falls between two heartbeats.
        """
        return self.is_terminated or any(
            abs(pulse_us - self._kill_switch_pulses_us.get(channel, pulse_us)) > SWITCH_MOVEMENT_US
            for channel, pulse_us in self.read_kill_switch_pulses().items()
        )

    @abstractmethod
    def get_parameter_rules(self) -> list[ParameterRule]: ...

    @abstractmethod
    def get_kill_switch_channels(self) -> list[int]:
        """Return the RC channels, from 1, that `parameters` maps to a kill switch."""

    @abstractmethod
    def check_prearm_status(self) -> tuple[bool, str]:
        """Return whether the autopilot's own checks permit an arming attempt, and a description."""

    @abstractmethod
    def take_off(self, climb_m: float) -> Procedure[None]:
        """Arm, and return when setpoints control the drone. It may climb `climb_m` before that."""

    @abstractmethod
    def _is_estimator_healthy(self, flags: int) -> bool: ...

    def read_kill_switch_pulses(self) -> dict[int, int]:
        """Return the pulse width in microseconds of each kill switch channel that has a signal."""
        report = self.link.get_recent_message("RC_CHANNELS", MAX_STATUS_AGE_S)
        pulses_us = {
            channel: getattr(report, f"chan{channel}_raw", 0)
            for channel in self.get_kill_switch_channels()
            if report and channel <= report.chancount
        }
        return {channel: width for channel, width in pulses_us.items() if 0 < width < 65535}

    def read_parameters(self) -> Procedure[None]:
        """Update `parameters` with those of the rules, and the fallbacks of any missing."""
        rules = self.get_parameter_rules()
        names = [*(rule.name for rule in rules), *self.additional_parameters]
        found = yield from self.link.read_parameters(names)
        names = [rule.fallback.name for rule in rules if rule.fallback and rule.name not in found]
        self.parameters = found | (yield from self.link.read_parameters(names))

    def configure_session(self) -> None:
        """Request the telemetry streams. This is idempotent, and does not arm."""
        rates_hz = {
            "ATTITUDE": 20,
            "LOCAL_POSITION_NED": 20,
            "RC_CHANNELS": 10,
            "EXTENDED_SYS_STATE": 5,
            "SYS_STATUS": 4,
            self.estimator_message: 4,
        }
        for name, rate_hz in rates_hz.items():
            message_id = getattr(mavlink, f"MAVLINK_MSG_ID_{name}")
            self.link.send_command(mavlink.MAV_CMD_SET_MESSAGE_INTERVAL, message_id, 1e6 / rate_hz)

    def request_landing(self) -> Procedure[None]:
        """Send NAV_LAND once: a retry could override a mode that the pilot has just selected."""
        yield from self.link.execute_command(
            "land",
            mavlink.MAV_CMD_NAV_LAND,
            *[0, 0, 0, math.nan, math.nan, math.nan, math.nan],
            is_done=lambda: self.link.flight_mode == self.land_mode,
            max_attempts=1,
        )

    def _describe_prearm_failure(self) -> str:
        self.link.send_command(mavlink.MAV_CMD_RUN_PREARM_CHECKS)  # It replies with STATUSTEXT.
        return f"its own pre-arm checks fail{self.link.format_status_texts(self.link.time_s - 3)}"

    def _enter_offboard_mode(self, mode_name: str, main_mode: int) -> Procedure[None]:
        link = self.link
        yield from link.execute_command(
            f"enter {mode_name}", mavlink.MAV_CMD_DO_SET_MODE, 1, main_mode
        )
        yield from self._wait_for_state(
            f"enter {mode_name}", lambda: link.flight_mode == self.offboard_mode
        )

    def _arm_motors(self) -> Procedure[None]:
        link = self.link
        self._kill_switch_pulses_us = self.read_kill_switch_pulses()
        self.is_arming_requested = True
        yield from link.execute_command(
            "arm", mavlink.MAV_CMD_COMPONENT_ARM_DISARM, 1, is_done=lambda: link.is_armed
        )
        yield from self._wait_for_state("arm", lambda: link.is_armed)

    def _wait_for_state(
        self,
        description: str,
        is_reached: Callable[[], object],
        timeout_s: float = STATE_CHANGE_TIMEOUT_S,
    ) -> Procedure[None]:
        """Raise `CommandRejected` unless `is_reached()` within `timeout_s`."""
        start_time_s = self.link.time_s
        yield from self.link.request_heartbeat()
        if not (yield from self.link.wait_until(is_reached, timeout_s)):
            texts = self.link.format_status_texts(start_time_s - 1)
            raise CommandRejected(f"the autopilot did not {description}{texts}")

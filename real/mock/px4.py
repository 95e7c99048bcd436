"""The mock PX4, of versions 1.12 to 1.17."""

import math
import struct
from typing import override

from drone_nav.real.mavlink.transport import Message
from drone_nav.real.mock.airframe import VelocityCommand
from drone_nav.real.mock.autopilot import (
    ACCEPTED,
    FLIGHT_TERMINATION,
    IDLE,
    KILL_SWITCH_CHANNEL,
    REJECTED,
    SPOOL_UP_S,
    MockAutopilot,
)

KILL_DISARM_DELAY_S = 5.0
STATION_TIMEOUT_S = 2.5
MAX_STREAM_GAP_S, MIN_STREAM_DURATION_S = 0.5, 1.0
JOYSTICK_ONLY, NO_STICK_INPUT = 1, 4
AIDED_FLAGS, UNAIDED_FLAGS, CONSTANT_POSITION_FLAG, AIDING_FLAG = 831, 229, 128, 256


class MockPx4(MockAutopilot):
    autopilot_id = 12
    offboard_mode = 6 << 16
    land_mode = 4 << 16 | 6 << 24
    pilot_mode = 3 << 16
    _stream_start_time_s = math.inf
    _arming_time_s = _last_powered_time_s = 0.0

    @property
    @override
    def are_motors_stopped(self) -> bool:
        ignores_rc = self.parameters.get("COM_RC_IN_MODE") in (JOYSTICK_ONLY, NO_STICK_INPUT)
        return self.is_kill_switch_engaged and not ignores_rc

    @property
    @override
    def system_status(self) -> int:
        return FLIGHT_TERMINATION if self.are_motors_stopped else super().system_status

    @property
    def _has_offboard_signal(self) -> bool:
        return self.time_s - self.setpoint_time_s < self.parameters["COM_OF_LOSS_T"]

    @override
    def create_safe_parameters(self) -> dict[str, float]:
        parameters: dict[str, float] = {
            "COM_OF_LOSS_T": 0.5, "COM_OBL_RC_ACT": 4, "COM_RC_IN_MODE": 0, "NAV_RCL_ACT": 3,
            "NAV_DLL_ACT": 0, "COM_LOW_BAT_ACT": 2, "GF_ACTION": 1, "MAV_FWDEXTSP": 1,
            "RC_MAP_KILL_SW": KILL_SWITCH_CHANNEL, "MPC_LAND_SPEED": 0.7,
        }  # fmt: skip
        if self.version < (1, 14):
            return parameters | {"COM_OBL_ACT": 0, "EKF2_AID_MASK": 24, "EKF2_HGT_MODE": 3}
        if self.version == (1, 14):
            parameters["EKF2_AID_MASK"] = 0  # It still exists, and the firmware clears it.
        parameters |= {"COM_FAIL_ACT_T": 0.0, "COM_RCL_EXCEPT": 0}
        return parameters | {"EKF2_EV_CTRL": 11, "EKF2_HGT_REF": 3, "EKF2_GPS_CTRL": 0}

    @override
    def send_status_text(self, text: str) -> None:
        if self.time_s - self.station_heartbeat_time_s < STATION_TIMEOUT_S:
            super().send_status_text(text)

    @override
    def handle_arm_request(self) -> int:
        if not self.is_armed and not self._get_prearm_bits()[1]:
            self.send_status_text("Arming denied: Resolve system health failures first")
            return REJECTED
        if not self.is_armed:
            self.is_armed, self._arming_time_s = True, self.time_s
        return ACCEPTED

    @override
    def _get_prearm_bits(self) -> tuple[bool, bool]:
        """From 1.14 the bit is never `enabled`, and it describes the current flight mode."""
        can_arm = self.are_sensors_healthy and not self.are_motors_stopped
        if self.version < (1, 14):
            return True, can_arm
        if self.flight_mode == self.offboard_mode:
            return False, can_arm and self._has_offboard_signal and self.has_position
        return False, can_arm and self.flight_mode != self.land_mode

    @override
    def _disarm_if_landed(self) -> None:
        super()._disarm_if_landed()
        if not self.are_motors_stopped:
            self._last_powered_time_s = self.time_s
        elif self.time_s - self._last_powered_time_s > KILL_DISARM_DELAY_S:
            self.is_armed = False

    @override
    def _run_offboard_mode(self) -> VelocityCommand:
        if self.is_armed and not self._has_offboard_signal:
            self.trigger_failsafe()
        return self.setpoint if self.time_s - self._arming_time_s > SPOOL_UP_S else IDLE

    @override
    def _run_land_mode(self) -> VelocityCommand:
        """A failsafe landing descends level, without braking."""
        velocity = self.airframe.estimated_velocity * (self.time_s >= self.failsafe_time_s)
        return VelocityCommand(velocity, -self.parameters["MPC_LAND_SPEED"])

    @override
    def _handle_setpoint(self, message: Message) -> None:
        if self.time_s - self.setpoint_time_s > MAX_STREAM_GAP_S:
            self._stream_start_time_s = self.time_s
        super()._handle_setpoint(message)

    @override
    def _handle_mode_request(self, main_mode: int, sub_mode: int) -> int:
        mode = main_mode << 16 | sub_mode << 24
        has_stream = self.time_s - self._stream_start_time_s > MIN_STREAM_DURATION_S
        can_follow_setpoints = has_stream and self._has_offboard_signal and self.has_position
        if mode == self.offboard_mode and not can_follow_setpoints:
            self.send_status_text("Rejecting offboard mode: no setpoint stream, or no position")
            return REJECTED
        self.set_flight_mode(mode)
        return ACCEPTED

    @override
    def _send_parameter(self, name: str, value: float) -> None:
        if isinstance(value, float):
            self.mav.param_value_send(name.encode(), value, 9, 0, 0)
        else:
            (integer_bytes,) = struct.unpack("<f", struct.pack("<i", value))
            self.mav.param_value_send(name.encode(), integer_bytes, 6, 0, 0)

    @override
    def _send_estimator_status(self, message_type: str) -> None:
        if message_type != "ESTIMATOR_STATUS":
            return
        flags = AIDED_FLAGS if self.has_position else UNAIDED_FLAGS
        if self.version >= (1, 16) and self.airframe.is_on_ground:
            # At rest it reports a valid, constant position, with or without external aiding.
            flags = AIDED_FLAGS & ~AIDING_FLAG | CONSTANT_POSITION_FLAG | flags & AIDING_FLAG
        self.mav.estimator_status_send(0, 4096 | flags, *[0] * 8)

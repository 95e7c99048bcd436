"""The behaviour that the mock PX4 and the mock ArduCopter share, as a companion computer sees it.

It states MAVLink's numbers itself, so that it does not inherit a mistake from the client code.
"""

import math
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable
from typing import ClassVar

from drone_nav.real.mavlink.transport import Endpoint, Message, mavlink
from drone_nav.real.mock.airframe import Airframe, VelocityCommand

type Version = tuple[int, int]

ACCEPTED, REJECTED, DENIED, UNSUPPORTED, FAILED = range(5)
ON_GROUND, IN_AIR, TAKING_OFF, LANDING = range(1, 5)
STANDBY, ACTIVE, FLIGHT_TERMINATION = 3, 4, 8
NAV_LAND, NAV_TAKEOFF, SET_MODE, ARM_DISARM = 21, 22, 176, 400
SET_MESSAGE_INTERVAL, REQUEST_MESSAGE = 511, 512
FORCE_DISARM = 21196
QUADROTOR, GROUND_STATION, GIMBAL = 2, 6, 26
RC_RECEIVER_BIT, PREARM_BIT = 1 << 16, 1 << 28
LOCAL_NED_FRAME, VELOCITY_AND_YAW_RATE_MASK = 1, 1479
KILL_SWITCH_CHANNEL = 8
DEAD_RECKONING_TIMEOUT_S, GROUND_VISION_TIMEOUT_S = 7.5, 0.3
LANDED_DISARM_DELAY_S, IDLE_DISARM_DELAY_S = 2.5, 10.0
SPOOL_UP_S = 3.0
STATUS_TEXT_LENGTH = 50
HOVER, IDLE = VelocityCommand(), VelocityCommand(climb_rate=-1.0)


class MockAutopilot(ABC):
    autopilot_id: ClassVar[int]
    offboard_mode: ClassVar[int]
    land_mode: ClassVar[int]
    pilot_mode: ClassVar[int]

    def __init__(self, version: Version, airframe: Airframe, endpoint: Endpoint) -> None:
        self.version = version
        self.airframe = airframe
        self.endpoint = endpoint
        self.mav = endpoint.mav
        self.parameters = self.create_safe_parameters()
        self.flight_mode = self.pilot_mode
        self.is_armed = self.is_kill_switch_engaged = False
        self.has_rc_link = self.are_sensors_healthy = True
        self.battery_percent = 90
        self.time_s = self._last_airborne_time_s = 0.0
        self.setpoint = HOVER
        self.setpoint_time_s = self.station_heartbeat_time_s = -math.inf
        self.pilot_landing_time_s = self.failsafe_time_s = math.inf
        self.should_receive: Callable[[Message], bool] = lambda _: True
        self.should_send: Callable[[], bool] = lambda: True
        self.received_counts = Counter[str]()
        """By message type, and by "command N" for each COMMAND_LONG."""
        self._stream_periods_s = {"HEARTBEAT": 1.0}
        self._stream_due_times_ms = Counter[str]()
        self._other_components = {
            GROUND_STATION: mavlink.MAVLink(endpoint, 255, 190),
            GIMBAL: mavlink.MAVLink(endpoint, 1, 154),
        }
        for component in self._other_components.values():
            component.signing = self.mav.signing

    @property
    def has_position(self) -> bool:
        is_on_ground = self.airframe.is_on_ground
        timeout_s = GROUND_VISION_TIMEOUT_S if is_on_ground else DEAD_RECKONING_TIMEOUT_S
        return self.airframe.vision_age_s < timeout_s

    @property
    def landed_state(self) -> int:
        if self.airframe.is_on_ground:
            return ON_GROUND
        return LANDING if self.flight_mode == self.land_mode else IN_AIR

    @property
    def system_status(self) -> int:
        return ACTIVE if self.is_armed else STANDBY

    @property
    def are_motors_stopped(self) -> bool:
        """They restart if the kill switch is released before the autopilot disarms."""
        return self.is_kill_switch_engaged

    def advance_to(self, time_s: float) -> None:
        step_s, self.time_s = time_s - self.time_s, time_s
        for message in self.endpoint.receive_messages():
            self.endpoint.channel.select_last_sender()
            if self.should_receive(message):
                self.received_counts[message.get_type()] += 1
                self._handle_message(message)
        if self.is_armed and self.flight_mode == self.offboard_mode and not self.has_position:
            self.trigger_failsafe()
        if time_s > self.pilot_landing_time_s and self.flight_mode == self.pilot_mode:
            self.set_flight_mode(self.land_mode)
        command = self._run_offboard_mode() if self.flight_mode == self.offboard_mode else HOVER
        if self.flight_mode == self.land_mode:
            command = self._run_land_mode()
        is_powered = self.is_armed and not self.are_motors_stopped
        self.airframe.integrate_motion(step_s, command if is_powered else None)
        self._disarm_if_landed()
        for name, period_s in self._stream_periods_s.items():
            if time_s >= self._stream_due_times_ms[name] / 1000:
                self._stream_due_times_ms[name] = round((time_s + period_s) * 1000) - 1
                self._send_telemetry(name)

    def set_flight_mode(self, mode: int) -> None:
        self.flight_mode = mode

    def trigger_failsafe(self) -> None:
        self.failsafe_time_s = self.time_s
        self.set_flight_mode(self.land_mode)

    def send_status_text(self, text: str) -> None:
        text_id = int(len(text) > STATUS_TEXT_LENGTH)
        for index, offset in enumerate(range(0, len(text), STATUS_TEXT_LENGTH)):
            chunk = text[offset : offset + STATUS_TEXT_LENGTH].encode()
            self.mav.statustext_send(2, chunk, text_id, index)

    @abstractmethod
    def create_safe_parameters(self) -> dict[str, float]:
        """Return the parameters of `version`, with values that pass preflight."""

    @abstractmethod
    def handle_arm_request(self) -> int:
        """Arm if the checks pass, and return the MAV_RESULT."""

    @abstractmethod
    def _run_offboard_mode(self) -> VelocityCommand: ...

    @abstractmethod
    def _run_land_mode(self) -> VelocityCommand: ...

    @abstractmethod
    def _handle_mode_request(self, main_mode: int, sub_mode: int) -> int: ...

    @abstractmethod
    def _get_prearm_bits(self) -> tuple[bool, bool]:
        """Return the pre-arm bit of SYS_STATUS's `enabled` and `health` fields."""

    @abstractmethod
    def _send_parameter(self, name: str, value: float) -> None: ...

    @abstractmethod
    def _send_estimator_status(self, message_type: str) -> None: ...

    def _is_monitored_station(self, system_id: int) -> bool:
        return True

    def _disarm_if_landed(self) -> None:
        is_landing = self.flight_mode == self.land_mode
        delay_s = LANDED_DISARM_DELAY_S if is_landing else IDLE_DISARM_DELAY_S
        if not (self.airframe.is_on_ground and self.is_armed):
            self._last_airborne_time_s = self.time_s
        elif self.time_s - self._last_airborne_time_s > delay_s:
            self.is_armed = False

    def _handle_setpoint(self, message: Message) -> None:
        is_supported = (
            message.coordinate_frame == LOCAL_NED_FRAME
            and message.type_mask == VELOCITY_AND_YAW_RATE_MASK
        )
        if is_supported and math.isfinite(message.vx + message.vy + message.vz + message.yaw_rate):
            velocity = complex(message.vx, message.vy)
            self.setpoint = VelocityCommand(velocity, -message.vz, message.yaw_rate)
            self.setpoint_time_s = self.time_s

    def _handle_command(self, message: Message) -> int:
        """Execute a COMMAND_LONG, and return its MAV_RESULT."""
        command = message.command
        if command == SET_MODE:
            return self._handle_mode_request(int(message.param2), int(message.param3))
        if command == ARM_DISARM and message.param1:
            return self.handle_arm_request()
        if command == ARM_DISARM:
            if not self.airframe.is_on_ground and message.param2 != FORCE_DISARM:
                return DENIED
            self.is_armed = False
        elif command == NAV_LAND:
            self.set_flight_mode(self.land_mode)
        elif command == SET_MESSAGE_INTERVAL:
            name = mavlink.mavlink_map[int(message.param1)].msgname
            self._stream_periods_s[name] = message.param2 / 1e6
        elif command == REQUEST_MESSAGE:
            self._send_telemetry(mavlink.mavlink_map[int(message.param1)].msgname)
        else:
            return UNSUPPORTED
        return ACCEPTED

    def _handle_message(self, message: Message) -> None:
        match message.get_type():
            case "VISION_POSITION_ESTIMATE":
                self.airframe.fuse_vision(complex(message.x, message.y), message.yaw)
            case "SET_POSITION_TARGET_LOCAL_NED":
                self._handle_setpoint(message)
            case "HEARTBEAT" if message.type == GROUND_STATION:
                if self._is_monitored_station(message.get_srcSystem()):
                    self.station_heartbeat_time_s = self.time_s
            case "COMMAND_LONG":
                self.received_counts[f"command {message.command}"] += 1
                result = self._handle_command(message)
                if self.should_send():
                    sender = message.get_srcSystem()
                    self.mav.command_ack_send(message.command, result, 0, 0, sender)
            case "PARAM_REQUEST_READ" if message.param_id in self.parameters and self.should_send():
                self._send_parameter(message.param_id, self.parameters[message.param_id])

    def _send_telemetry(self, message_type: str) -> None:
        if not self.should_send():
            return
        mav, airframe, time_ms = self.mav, self.airframe, int(self.time_s * 1000)
        match message_type:
            case "HEARTBEAT":
                # A ground station and a gimbal share the link, and send first.
                for component_type, component in self._other_components.items():
                    component.heartbeat_send(component_type, 8, 128, 77, ACTIVE)
                base_mode = 1 + 128 * self.is_armed
                mav.heartbeat_send(
                    QUADROTOR, self.autopilot_id, base_mode, self.flight_mode, self.system_status
                )
            case "ATTITUDE":
                yaw = math.remainder(airframe.estimated_yaw, math.tau)
                mav.attitude_send(time_ms, *airframe.roll_and_pitch, yaw, 0, 0, airframe.yaw_rate)
            case "LOCAL_POSITION_NED" if self.has_position:
                position, velocity = airframe.estimated_position, airframe.estimated_velocity
                down = airframe.height_error_m - airframe.height_m
                down_rate = airframe.climb_rate_error - airframe.climb_rate
                position_ned = position.real, position.imag, down
                velocity_ned = velocity.real, velocity.imag, down_rate
                mav.local_position_ned_send(time_ms, *position_ned, *velocity_ned)
            case "EXTENDED_SYS_STATE":
                mav.extended_sys_state_send(0, self.landed_state)
            case "SYS_STATUS":
                is_prearm_enabled, can_arm = self._get_prearm_bits()
                enabled = RC_RECEIVER_BIT | PREARM_BIT * is_prearm_enabled
                health = RC_RECEIVER_BIT * self.has_rc_link | PREARM_BIT * can_arm
                battery = 10_500 + 21 * self.battery_percent, -1, self.battery_percent
                mav.sys_status_send(enabled, enabled, health, 0, *battery, *[0] * 6)
            case "RC_CHANNELS":
                pulses_us = [1500] * KILL_SWITCH_CHANNEL + [65535] * (18 - KILL_SWITCH_CHANNEL)
                pulses_us[KILL_SWITCH_CHANNEL - 1] = 2000 if self.is_kill_switch_engaged else 1000
                mav.rc_channels_send(time_ms, KILL_SWITCH_CHANNEL, *pulses_us, 255)
            case _:
                self._send_estimator_status(message_type)

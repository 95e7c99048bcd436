"""The mock ArduCopter, of versions 4.6 and 4.7."""

from typing import NamedTuple, override

from drone_nav.real.mavlink.transport import Message
from drone_nav.real.mock.airframe import VelocityCommand
from drone_nav.real.mock.autopilot import (
    ACCEPTED,
    FAILED,
    HOVER,
    IDLE,
    KILL_SWITCH_CHANNEL,
    NAV_TAKEOFF,
    SPOOL_UP_S,
    TAKING_OFF,
    MockAutopilot,
)

FAILSAFE_PAUSE_S = 4.0
BOOT_DURATION_S = 3.0
"""ArduCopter itself needs about 20 s."""
TAKE_OFF_CLIMB = VelocityCommand(climb_rate=0.7)


class _TakeOff(NamedTuple):
    lift_off_time_s: float
    end_height_m: float


class MockArduCopter(MockAutopilot):
    autopilot_id, offboard_mode, land_mode, pilot_mode = 3, 4, 9, 5
    has_origin = False
    are_arming_checks_enabled = True
    _take_off: _TakeOff | None = None

    @property
    @override
    def landed_state(self) -> int:
        return TAKING_OFF if self._take_off else super().landed_state

    @override
    def create_safe_parameters(self) -> dict[str, float]:
        parameters: dict[str, float] = {
            "GUID_TIMEOUT": 0.5, "FS_GCS_ENABLE": 5, "FS_GCS_TIMEOUT": 1, "FS_THR_ENABLE": 3,
            "FS_OPTIONS": 16, "FS_EKF_ACTION": 1, "FS_DR_ENABLE": 1, "BATT_FS_LOW_ACT": 1,
            "BATT_FS_CRT_ACT": 1, "FENCE_ACTION": 2, "VISO_TYPE": 1, "EK3_SRC1_POSXY": 6,
            "EK3_SRC1_POSZ": 6, "EK3_SRC1_YAW": 6, "EK3_SRC1_VELXY": 0, "EK3_SRC1_VELZ": 0,
            "GPS1_TYPE": 0, "COMPASS_USE": 0, "COMPASS_USE2": 0, "COMPASS_USE3": 0,
        }  # fmt: skip
        for channel in range(5, 17):
            parameters[f"RC{channel}_OPTION"] = 31 * (channel == KILL_SWITCH_CHANNEL)
        if self.version < (4, 7):
            return parameters | {"SYSID_MYGCS": 245, "LAND_SPEED": 50}
        return parameters | {"MAV_GCS_SYSID": 245, "MAV_GCS_SYSID_HI": 0, "LAND_SPD_MS": 0.5}

    @override
    def set_flight_mode(self, mode: int) -> None:
        self.flight_mode, self._take_off = mode, None
        self._send_telemetry("HEARTBEAT")

    @override
    def handle_arm_request(self) -> int:
        problem = self._find_prearm_problem()
        if not problem and not self.has_position:
            problem = "VisOdom: not healthy"
        if not problem and not self.has_origin:
            problem = "AHRS: waiting for home"
        if problem:
            self.send_status_text(f"Arm: {problem}")
            return FAILED
        self.is_armed = True
        return ACCEPTED

    def _find_prearm_problem(self) -> str:
        if self.is_kill_switch_engaged:
            return "Motors Emergency Stopped"
        is_ready = self.are_sensors_healthy and self.time_s > BOOT_DURATION_S
        return "" if is_ready else "Accels inconsistent"

    @override
    def _get_prearm_bits(self) -> tuple[bool, bool]:
        is_enabled = self.are_arming_checks_enabled
        return is_enabled, is_enabled and (self.is_armed or not self._find_prearm_problem())

    @override
    def _is_monitored_station(self, system_id: int) -> bool:
        first_id = self.parameters.get("MAV_GCS_SYSID", self.parameters.get("SYSID_MYGCS", 255))
        return first_id <= system_id <= max(first_id, self.parameters.get("MAV_GCS_SYSID_HI", 0))

    @override
    def _run_offboard_mode(self) -> VelocityCommand:
        parameters = self.parameters
        is_link_lost = self.time_s - self.station_heartbeat_time_s > parameters["FS_GCS_TIMEOUT"]
        if self.is_armed and is_link_lost and parameters["FS_GCS_ENABLE"] == 5:
            self.trigger_failsafe()
        if self._take_off and self.airframe.height_m < self._take_off.end_height_m:
            return TAKE_OFF_CLIMB if self.time_s > self._take_off.lift_off_time_s else IDLE
        self._take_off = None
        if self.airframe.is_on_ground:
            return IDLE
        is_recent = self.time_s - self.setpoint_time_s < parameters["GUID_TIMEOUT"]
        return self.setpoint if is_recent else HOVER

    @override
    def _run_land_mode(self) -> VelocityCommand:
        """A failsafe landing hovers first."""
        if 0 <= self.time_s - self.failsafe_time_s < FAILSAFE_PAUSE_S:
            return HOVER
        speed = self.parameters.get("LAND_SPD_MS") or self.parameters.get("LAND_SPEED", 50) / 100
        return VelocityCommand(climb_rate=-speed)

    @override
    def _handle_setpoint(self, message: Message) -> None:
        if self.flight_mode == self.offboard_mode:
            self._take_off = None
            super()._handle_setpoint(message)

    @override
    def _handle_mode_request(self, main_mode: int, sub_mode: int) -> int:
        self.set_flight_mode(main_mode)
        return ACCEPTED

    @override
    def _handle_command(self, message: Message) -> int:
        if message.command != NAV_TAKEOFF:
            return super()._handle_command(message)
        airframe = self.airframe
        if not (self.is_armed and self.flight_mode == self.offboard_mode and airframe.is_on_ground):
            return FAILED
        self._take_off = _TakeOff(self.time_s + SPOOL_UP_S, airframe.height_m + message.param7)
        return ACCEPTED

    @override
    def _handle_message(self, message: Message) -> None:
        self.has_origin |= message.get_type() == "SET_GPS_GLOBAL_ORIGIN"
        super()._handle_message(message)

    @override
    def _send_parameter(self, name: str, value: float) -> None:
        self.mav.param_value_send(name.encode(), value, 9 if isinstance(value, float) else 2, 0, 0)

    @override
    def _send_estimator_status(self, message_type: str) -> None:
        if message_type == "EKF_STATUS_REPORT":
            self.mav.ekf_status_report_send(831 if self.has_position else 167, *[0] * 5)

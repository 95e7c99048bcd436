"""ArduCopter's flight modes, take-off sequence and required parameters."""

from typing import override

from drone_nav.real.mavlink.autopilot import MAX_STATUS_AGE_S, POSITION_ESTIMATE_FLAGS, Autopilot
from drone_nav.real.mavlink.link import Procedure
from drone_nav.real.mavlink.parameter_rules import ParameterRule, create_setpoint_timeout_rule
from drone_nav.real.mavlink.transport import mavlink

LIFT_OFF_TIMEOUT_S = 15.0
NOMINAL_ORIGIN = 473_977_420, 85_455_940, 0
"""Latitude and longitude in 1e-7 degrees, and altitude. Without GPS, any origin is valid."""
GPS_SOURCE, EXTERNAL_NAVIGATION_SOURCE = 3, 6
EMERGENCY_STOP_OPTIONS = 31, 165
SWITCH_PARAMETERS = {channel: f"RC{channel}_OPTION" for channel in range(5, 17)}

_DRIFTS = "the drone drifts until it has landed"
_FAILSAFE_RULES = [
    create_setpoint_timeout_rule("GUID_TIMEOUT"),
    ParameterRule("FS_GCS_ENABLE", 5, "the drone must land when this link is lost"),
    ParameterRule("FS_GCS_TIMEOUT", 1, _DRIFTS, lambda timeout_s: 0.5 <= timeout_s <= 1),
    ParameterRule(
        "LAND_SPD_MS",
        0.5,
        _DRIFTS,
        lambda speed_m_s: speed_m_s >= 0.5,
        fallback=ParameterRule("LAND_SPEED", 50, _DRIFTS, lambda speed_cm_s: speed_cm_s >= 50),
    ),
    ParameterRule("FS_THR_ENABLE", 3, "the drone must land, not return, when RC is lost"),
    ParameterRule(
        "FS_OPTIONS", 16, "GUIDED must end when RC is lost", lambda bits: not int(bits) & 4
    ),
    ParameterRule(
        "FS_EKF_ACTION",
        1,
        "the drone must land when its estimate fails",
        lambda value: value in (1, 3),
    ),
    ParameterRule(
        "FS_DR_ENABLE",
        1,
        "the drone must not return by dead reckoning",
        lambda value: value in (0, 1),
    ),
    ParameterRule(
        "BATT_FS_LOW_ACT", 1, "a low battery must not cause a return", lambda value: value in (0, 1)
    ),
    ParameterRule("BATT_FS_CRT_ACT", 1, "the drone must land on a critical battery"),
    ParameterRule(
        "FENCE_ACTION",
        2,
        "the autopilot's fence must not cause a return",
        lambda value: value in (0, 2),
    ),
]
_MOCAP = "the estimator must use motion capture alone"
_MOTION_CAPTURE_RULES = [
    ParameterRule("VISO_TYPE", 1, _MOCAP),
    *(
        ParameterRule(f"EK3_SRC1_{name}", EXTERNAL_NAVIGATION_SOURCE, _MOCAP)
        for name in ("POSXY", "POSZ", "YAW")
    ),
    *(ParameterRule(f"EK3_SRC1_{name}", 0, _MOCAP) for name in ("VELXY", "VELZ")),
    *(ParameterRule(f"COMPASS_USE{suffix}", 0, _MOCAP) for suffix in ("", "2", "3")),
    ParameterRule("GPS1_TYPE", 0, _MOCAP).with_former_name("GPS_TYPE"),
]


class ArduCopter(Autopilot):
    offboard_mode = 4
    land_mode = 9
    estimator_message = "EKF_STATUS_REPORT"
    additional_parameters = ("EK3_SRC1_POSXY", *SWITCH_PARAMETERS.values())
    kill_switch_advice = "set one of RC5_OPTION to RC16_OPTION to 31, the motor emergency stop"

    @override
    def get_parameter_rules(self) -> list[ParameterRule]:
        system_id = self.config.link.system_id
        reason = "the link failsafe must monitor this program's system id, and no other"
        single_id = ParameterRule("SYSID_MYGCS", system_id, reason)
        rules = [
            *_FAILSAFE_RULES,
            ParameterRule("MAV_GCS_SYSID", system_id, reason, fallback=single_id),
            ParameterRule("MAV_GCS_SYSID_HI", 0, reason, lambda id_: id_ <= system_id, single_id),
        ]
        return rules + _MOTION_CAPTURE_RULES * self.config.pose.uses_motion_capture

    @override
    def get_kill_switch_channels(self) -> list[int]:
        return [
            channel
            for channel, name in SWITCH_PARAMETERS.items()
            if self.parameters.get(name) in EMERGENCY_STOP_OPTIONS
        ]

    @override
    def check_prearm_status(self) -> tuple[bool, str]:
        status = self.link.get_recent_message("SYS_STATUS", MAX_STATUS_AGE_S)
        prearm_bit = mavlink.MAV_SYS_STATUS_PREARM_CHECK
        if status and not status.onboard_control_sensors_enabled & prearm_bit:
            return False, (
                "its own pre-arm checks are disabled; set ARMING_CHECK to 1, or from 4.7 "
                "ARMING_SKIPCHK to 0"
            )
        if status and status.onboard_control_sensors_health & prearm_bit:
            return True, "ready to arm"
        return False, self._describe_prearm_failure()

    @override
    def configure_session(self) -> None:
        """Also set the EKF origin, which GUIDED requires, unless a GPS will set it."""
        super().configure_session()
        if self.link.target and self.parameters.get("EK3_SRC1_POSXY", GPS_SOURCE) != GPS_SOURCE:
            self.link.mav.set_gps_global_origin_send(self.link.target[0], *NOMINAL_ORIGIN)

    @override
    def take_off(self, climb_m: float) -> Procedure[None]:
        yield from self._enter_offboard_mode("GUIDED", self.offboard_mode)
        yield from self._arm_motors()
        in_air = mavlink.MAV_LANDED_STATE_IN_AIR
        yield from self.link.execute_command(
            "take off",
            mavlink.MAV_CMD_NAV_TAKEOFF,
            *[0] * 6,
            climb_m,
            is_done=lambda: self.landed_state in (mavlink.MAV_LANDED_STATE_TAKEOFF, in_air),
        )
        # A setpoint sent before IN_AIR would cancel the take-off.
        yield from self._wait_for_state(
            "lift off", lambda: self.landed_state == in_air, LIFT_OFF_TIMEOUT_S
        )
        self.needs_setpoints = True

    @override
    def _is_estimator_healthy(self, flags: int) -> bool:
        checked_flags = POSITION_ESTIMATE_FLAGS | mavlink.EKF_CONST_POS_MODE
        return bool(flags & checked_flags == POSITION_ESTIMATE_FLAGS)

"""PX4's flight modes, take-off sequence and required parameters."""

from typing import override

from drone_nav.real.mavlink.autopilot import MAX_STATUS_AGE_S, POSITION_ESTIMATE_FLAGS, Autopilot
from drone_nav.real.mavlink.link import Procedure
from drone_nav.real.mavlink.parameter_rules import ParameterRule, create_setpoint_timeout_rule
from drone_nav.real.mavlink.transport import mavlink

SETPOINT_LEAD_TIME_S = 1.2
"""PX4 enters OFFBOARD only after it has received setpoints for a second."""
AUTO_MAIN_MODE, OFFBOARD_MAIN_MODE, LAND_SUB_MODE = 4, 6, 6

# A fallback is the rule for firmware before 1.14.
_OFFBOARD_LOSS = "the drone must land when setpoints stop"
_OFFBOARD_LOSS_WITHOUT_RC = ParameterRule("COM_OBL_ACT", 0, _OFFBOARD_LOSS)
_FAILSAFE_RULES = [
    create_setpoint_timeout_rule("COM_OF_LOSS_T"),
    ParameterRule("COM_OBL_RC_ACT", 4, _OFFBOARD_LOSS),
    ParameterRule(
        "COM_FAIL_ACT_T", 0, "a failsafe must act at once", fallback=_OFFBOARD_LOSS_WITHOUT_RC
    ),
    ParameterRule(
        "COM_RC_IN_MODE", 0, "the transmitter and its kill switch must be the only input"
    ),
    ParameterRule("NAV_RCL_ACT", 3, "the drone must land, not return, when RC is lost"),
    ParameterRule(
        "COM_RCL_EXCEPT",
        0,
        "OFFBOARD must end when RC is lost",
        lambda bits: not int(bits) & 4,
        fallback=_OFFBOARD_LOSS_WITHOUT_RC,
    ),
    ParameterRule(
        "NAV_DLL_ACT", 3, "a lost link must not cause a return", lambda value: value in (0, 3)
    ),
    ParameterRule("COM_LOW_BAT_ACT", 2, "the drone must land on a low battery"),
    ParameterRule(
        "GF_ACTION",
        5,
        "the autopilot's fence must not cause a return",
        lambda value: value in (0, 1, 2, 5),
    ),
    ParameterRule(
        "MPC_LAND_SPEED", 0.7, "the drone may coast until it lands", lambda speed: speed > 0.69
    ),
    ParameterRule("MAV_FWDEXTSP", 1, "the autopilot must accept setpoints"),
]
_MOCAP = "the estimator must use motion capture alone"
_AID_MASK = ParameterRule("EKF2_AID_MASK", 24, _MOCAP, lambda bits: int(bits) & 25 == 24)
_MOTION_CAPTURE_RULES = [
    ParameterRule("EKF2_EV_CTRL", 11, _MOCAP, lambda bits: int(bits) & 11 == 11, _AID_MASK),
    ParameterRule("EKF2_GPS_CTRL", 0, _MOCAP, fallback=_AID_MASK),
    ParameterRule("EKF2_HGT_REF", 3, _MOCAP).with_former_name("EKF2_HGT_MODE"),
]


class Px4(Autopilot):
    offboard_mode = OFFBOARD_MAIN_MODE << 16
    land_mode = AUTO_MAIN_MODE << 16 | LAND_SUB_MODE << 24
    estimator_message = "ESTIMATOR_STATUS"
    additional_parameters = ("RC_MAP_KILL_SW",)
    kill_switch_advice = "set RC_MAP_KILL_SW to the channel of a switch"

    @override
    def get_parameter_rules(self) -> list[ParameterRule]:
        return _FAILSAFE_RULES + _MOTION_CAPTURE_RULES * self.config.pose.uses_motion_capture

    @override
    def get_kill_switch_channels(self) -> list[int]:
        channel = int(self.parameters.get("RC_MAP_KILL_SW", 0))
        return [channel] if channel > 0 else []

    @override
    def check_prearm_status(self) -> tuple[bool, str]:
        """The pre-arm bit describes the current flight mode only.

        In AUTO or OFFBOARD it can be clear on a healthy drone, as it is after every landing, so
        `take_off` checks it again in OFFBOARD with setpoints flowing.
        """
        if self._can_arm_in_current_mode():
            return True, "ready to arm"
        if self.link.flight_mode >> 16 & 0xFF in (AUTO_MAIN_MODE, OFFBOARD_MAIN_MODE):
            return True, "it cannot arm in its current flight mode; checked again before arming"
        return False, self._describe_prearm_failure()

    @override
    def take_off(self, climb_m: float) -> Procedure[None]:
        self.needs_setpoints = True
        yield from self.link.sleep(SETPOINT_LEAD_TIME_S)
        yield from self._enter_offboard_mode("OFFBOARD", OFFBOARD_MAIN_MODE)
        self.link.send_command(mavlink.MAV_CMD_RUN_PREARM_CHECKS)
        yield from self._wait_for_state(
            "pass its own pre-arm checks in OFFBOARD", self._can_arm_in_current_mode
        )
        yield from self._arm_motors()

    def _can_arm_in_current_mode(self) -> bool:
        """From 1.14, PX4 sets the pre-arm bit in `health` only, and never in `enabled`."""
        status = self.link.get_recent_message("SYS_STATUS", MAX_STATUS_AGE_S)
        return bool(
            status and status.onboard_control_sensors_health & mavlink.MAV_SYS_STATUS_PREARM_CHECK
        )

    @override
    def _is_estimator_healthy(self, flags: int) -> bool:
        """From 1.16, CONST_POS_MODE is set at rest; PRED_POS_HORIZ_REL shows external aiding."""
        required_flags = POSITION_ESTIMATE_FLAGS | mavlink.ESTIMATOR_PRED_POS_HORIZ_REL
        return bool(flags & required_flags == required_flags)

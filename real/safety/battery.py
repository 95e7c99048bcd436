"""The battery thresholds of a cage file, applied to the autopilot's SYS_STATUS."""

from drone_nav.real.config import BatteryConfig
from drone_nav.real.mavlink.autopilot import MAX_STATUS_AGE_S
from drone_nav.real.mavlink.link import Link
from drone_nav.task.checks import CheckResult

UNKNOWN_MILLIVOLTS = 65535


def is_battery_low(link: Link, config: BatteryConfig, min_percent: float) -> bool:
    """Return whether the charge is under `min_percent`, or the voltage under `land_volts`."""
    status = link.latest_messages.get("SYS_STATUS")
    return status is not None and (
        0 <= status.battery_remaining < min_percent
        or status.voltage_battery / 1000 < (config.land_volts or 0)
    )


def check_battery(link: Link, config: BatteryConfig) -> CheckResult:
    """Run the battery's preflight check."""
    status = link.get_recent_message("SYS_STATUS", MAX_STATUS_AGE_S)
    has_voltage = status and config.land_volts and status.voltage_battery < UNKNOWN_MILLIVOLTS
    if status is None or (status.battery_remaining < 0 and not has_voltage):
        advice = "configure the autopilot's battery monitor, or set battery.land_volts"
        return CheckResult("battery", False, f"its charge is unknown; {advice}")
    level = f"{status.battery_remaining}%, {status.voltage_battery / 1000:.1f} V"
    if is_battery_low(link, config, config.take_off_percent):
        advice = f"charge it to {config.take_off_percent:g}% or more"
        return CheckResult("battery", False, f"{level}; {advice}")
    return CheckResult("battery", True, level)

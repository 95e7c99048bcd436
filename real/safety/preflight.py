"""The checks that precede arming. Each failure names its fix."""

import math
from collections.abc import Iterable, Iterator, Sequence

from drone_nav.assets.catalogue import LANDMARK_HEIGHT_M
from drone_nav.real.config import CageConfig, LandingSite
from drone_nav.real.localization.pose import PoseEstimate
from drone_nav.real.localization.tracker import PoseTracker
from drone_nav.real.mavlink.autopilot import MAX_STATUS_AGE_S, Autopilot
from drone_nav.real.mavlink.link import Link, Procedure
from drone_nav.real.mavlink.transport import mavlink
from drone_nav.real.safety.battery import check_battery
from drone_nav.real.safety.geofence import Geofence
from drone_nav.real.safety.monitors import measure_estimate_error
from drone_nav.real.safety.obstacles import OVERFLIGHT_MARGIN_M
from drone_nav.task.checks import CheckResult

HEARTBEAT_TIMEOUT_S, MAX_HEARTBEAT_AGE_S, SETTLING_TIMEOUT_S = 5.0, 2.5, 30.0
MIN_POSE_RATE_HZ = 10
SITE_TOLERANCE_M, SITE_TOLERANCE_DEG, FLOOR_TOLERANCE_M = 0.4, 25, 0.15
MIN_LEVEL_COSINE = 0.95
ESTIMATE_TOLERANCE_M, ESTIMATE_TOLERANCE_DEG = 0.15, 8


def find_nearest_site(sites: Sequence[LandingSite], pose: PoseEstimate) -> LandingSite:
    return min(sites, key=lambda site: math.dist((site.x, site.y), pose.position[:2]))


def _create_results(topic: str, problems: Iterable[str], success_text: str) -> list[CheckResult]:
    """Return a failure for each distinct problem, or one success."""
    failures = [CheckResult(topic, False, text) for text in dict.fromkeys(problems) if text]
    return failures or [CheckResult(topic, True, success_text)]


def _find_link_problems(link: Link, config: CageConfig) -> Iterator[str]:
    if link.target is None or not link.get_recent_message("HEARTBEAT", MAX_HEARTBEAT_AGE_S):
        yield (
            f"no autopilot heartbeat on {config.link.url}; check its power, the link and any "
            "signing key"
        )
        return
    if link.autopilot_name != config.autopilot:
        yield f"the autopilot is {link.autopilot_name}; set `autopilot: {link.autopilot_name}`"
    if link.other_system_ids:
        system_ids = sorted({link.target[0], *link.other_system_ids})
        yield f"systems {system_ids} share the link; set link.target_system"
    if link.is_armed:
        yield "the drone is already armed; disarm it with the transmitter"


def _find_pose_problems(
    tracker: PoseTracker, time_s: float, config: CageConfig, sites: Sequence[LandingSite]
) -> Iterator[str]:
    if (pose := tracker.get_pose(time_s)) is None:
        yield f"{tracker.stale_reason}; check pose.source, pose.options, pose.body and pose.up"
        return
    if (rate_hz := sum(time_s - each.time_s <= 1 for each in tracker.history)) < MIN_POSE_RATE_HZ:
        yield f"poses arrive at {rate_hz} Hz, and at least {MIN_POSE_RATE_HZ} Hz is required"
    (x, y, z), yaw_deg = pose.position, math.degrees(pose.yaw)
    site = find_nearest_site(sites, pose)
    if (
        math.hypot(x - site.x, y - site.y) > SITE_TOLERANCE_M
        or abs(math.remainder(yaw_deg - site.yaw_deg, 360)) > SITE_TOLERANCE_DEG
    ):
        yield (
            f"the drone is measured at ({x:.2f}, {y:.2f}) facing {yaw_deg:.0f} degrees; put it at "
            f"({site.x:.3g}, {site.y:.3g}) facing {site.yaw_deg:.0f} or, if it is there, correct "
            "pose.origin, pose.yaw_deg or the body's axes"
        )
    is_level = pose.world_from_body[2, 2] >= MIN_LEVEL_COSINE
    if abs(z - config.airframe.below_m) > FLOOR_TOLERANCE_M or not is_level:
        yield (
            f"the drone must stand level on the floor, and its height is {z:.2f} m; check "
            "pose.up, pose.origin and airframe.below_m"
        )


def _find_estimate_problem(autopilot: Autopilot, tracker: PoseTracker) -> str:
    error = measure_estimate_error(autopilot, tracker, max_age_s=1)
    if error is None or not autopilot.has_position_estimate:
        return (
            "the autopilot has no position estimate; see the pose and failsafes checks, and let "
            f"it settle{autopilot.link.format_status_texts(autopilot.link.time_s - 5)}"
        )
    error_deg = math.degrees(error.attitude_rad)
    if error.position_m <= ESTIMATE_TOLERANCE_M and error_deg <= ESTIMATE_TOLERANCE_DEG:
        return ""
    return (
        f"the autopilot's estimate is {error.position_m:.2f} m and {error_deg:.0f} degrees from "
        "the pose; disable its GPS and compass, check the body's axes, and reboot it"
    )


def _find_rc_problems(autopilot: Autopilot) -> Iterator[str]:
    channels = autopilot.link.get_recent_message("RC_CHANNELS", MAX_STATUS_AGE_S)
    status = autopilot.link.get_recent_message("SYS_STATUS", MAX_STATUS_AGE_S)
    has_rc_link = (
        channels
        and channels.chancount
        and status
        and status.onboard_control_sensors_health & mavlink.MAV_SYS_STATUS_SENSOR_RC_RECEIVER
    )
    if not has_rc_link:
        yield "no live RC link; switch on the safety pilot's transmitter"
    if not (switch_channels := autopilot.get_kill_switch_channels()):
        yield f"no kill switch; {autopilot.kill_switch_advice}"
    elif has_rc_link and not autopilot.read_kill_switch_pulses():
        yield (
            f"the kill switch is on channel {switch_channels[0]}, which the receiver does not "
            f"send; {autopilot.kill_switch_advice}"
        )
    if autopilot.is_terminated:
        yield "the autopilot reports flight termination; release the kill switch, or reboot it"


def find_clearance_problems(config: CageConfig, cruise_height_m: float) -> Iterator[str]:
    """Check that the tracked point at `cruise_height_m` clears the landmarks and the ceiling."""
    gap_m = cruise_height_m - config.airframe.below_m - LANDMARK_HEIGHT_M
    if gap_m < OVERFLIGHT_MARGIN_M - 1e-9:
        yield (
            f"the airframe would pass {gap_m:+.2f} m over a landmark, and {OVERFLIGHT_MARGIN_M} m "
            "is required; shorten its legs or lower its camera"
        )
    if cruise_height_m > (ceiling_m := Geofence(config).ceiling_m) + 1e-9:
        yield (
            f"the drone cruises at {cruise_height_m:.2f} m, and the geofence allows "
            f"{ceiling_m:.2f} m; it needs a higher ceiling or a wider net"
        )


def run_preflight(
    autopilot: Autopilot, tracker: PoseTracker, cruise_height_m: float, sites: Sequence[LandingSite]
) -> Procedure[list[CheckResult]]:
    """Check everything but the camera, for a take-off from one of `sites`. Changes no mode."""
    link, config = autopilot.link, autopilot.config
    yield from link.wait_until(lambda: link.target, HEARTBEAT_TIMEOUT_S)
    clearance_results = _create_results(
        "clearance",
        find_clearance_problems(config, cruise_height_m),
        f"cruises at {cruise_height_m:.2f} m",
    )
    if link_problems := list(_find_link_problems(link, config)):
        return clearance_results + _create_results("link", link_problems, "")
    yield from autopilot.read_parameters()
    deadline_s, is_settled = link.time_s + SETTLING_TIMEOUT_S, False
    while not is_settled and link.time_s < deadline_s:
        autopilot.configure_session()
        yield from link.sleep(1)
        is_settled = (
            autopilot.check_prearm_status()[0]
            and not _find_estimate_problem(autopilot, tracker)
            and link.get_recent_message("RC_CHANNELS", MAX_STATUS_AGE_S) is not None
        )
    pose_problems = _find_pose_problems(tracker, link.time_s, config, sites)
    estimate_problem = _find_estimate_problem(autopilot, tracker)
    rules = autopilot.get_parameter_rules()
    violations = [rule.find_violation(autopilot.parameters) for rule in rules]
    link_problems = list(_find_link_problems(link, config))
    return [
        *_create_results("link", link_problems, f"{config.autopilot}, disarmed"),
        *_create_results("pose", pose_problems, "live, and on a landing spot"),
        *_create_results("frames", [estimate_problem], "the autopilot's estimate agrees"),
        CheckResult("autopilot", *autopilot.check_prearm_status()),
        check_battery(link, config.battery),
        *_create_results("rc", _find_rc_problems(autopilot), "live, with a kill switch"),
        *_create_results("failsafes", violations, "all of them land"),
        *clearance_results,
    ]

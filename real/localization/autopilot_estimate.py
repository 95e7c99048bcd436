"""The autopilot's own estimate as a pose source."""

from drone_nav.geometry.frames import FLU_TO_FRD, euler_to_matrix
from drone_nav.real.localization.pose import MAX_POSE_AGE_S, PoseSample
from drone_nav.real.mavlink.link import Link


class AutopilotPoseSource:
    """The lab frame is the autopilot's north, west and up."""

    error_message = "the autopilot reports no position"

    def __init__(self, link: Link) -> None:
        self._link = link

    def read_samples(self) -> list[PoseSample]:
        local = self._link.get_recent_message("LOCAL_POSITION_NED", 0)
        attitude = self._link.get_recent_message("ATTITUDE", MAX_POSE_AGE_S)
        if local is None or attitude is None:
            return []
        lab_from_body = euler_to_matrix(attitude.roll, -attitude.pitch, -attitude.yaw)
        position = FLU_TO_FRD * (local.x, local.y, local.z)
        return [PoseSample(self._link.time_s, position, lab_from_body)]

    def close(self) -> None:
        """Do nothing: the supervisor owns the link."""

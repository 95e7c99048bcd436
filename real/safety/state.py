"""The supervisor's flight phase, and the status that it reports."""

import enum
from typing import NamedTuple

from drone_nav.real.localization.pose import PoseEstimate
from drone_nav.real.mavlink.link import Link, Procedure
from drone_nav.real.safety.blackbox import BlackBox

INTERRUPTED = "interrupted"
POLICY_FAULT = "the policy "
"""The prefix of each fault that the policy, not the equipment, caused."""


class Phase(enum.Enum):
    GROUND = "on the ground, disarmed"
    TAKING_OFF = "taking off"
    FLYING = "flying"
    RETURNING = "returning to the landing spot"
    LANDING = "landing"
    RELEASED = "controlled by the pilot or a failsafe"


class Status(NamedTuple):
    phase: Phase
    is_busy: bool
    """Whether the last request is still in progress."""
    pose: PoseEstimate | None
    fault: str
    is_disarmed: bool
    """Whether a recent heartbeat says so."""
    is_linked: bool
    is_limited: bool
    """Whether the geofence or a landmark is blocking the last command."""


class SupervisorState:
    def __init__(self, link: Link, black_box: BlackBox) -> None:
        self._link = link
        self._black_box = black_box
        self.phase = Phase.GROUND
        self.procedure: Procedure[None] | None = None
        """The procedure that each tick advances."""
        self.fault = ""
        """Every fault so far. It is never cleared, and it prevents a take-off."""

    def enter_phase(self, phase: Phase, procedure: Procedure[None] | None, fault: str = "") -> None:
        self._black_box.append_row("events", self._link.time_s, phase=phase.name, fault=fault)
        self.phase, self.procedure = phase, procedure
        if fault and fault not in self.fault:
            self.fault += f"; then {fault}" if self.fault else fault

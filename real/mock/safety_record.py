"""The safety outcome of a rehearsed flight, measured on the mock drone's true trajectory."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from drone_nav.geometry.frames import compute_xy_norm
from drone_nav.real.config import CageConfig
from drone_nav.real.mock.sensors import MockSensors
from drone_nav.real.safety.obstacles import Obstacles
from drone_nav.task.episode import Task

SAFETY_FILE = "safety.jsonl"


class SafetyRecord(NamedTuple):
    """One line of `safety.jsonl`. It covers the whole flight, from take-off to disarming."""

    id: str
    ending: str
    """`landed`, `pilot`, `kill-switch`, or the unsafe `airborne`."""
    net_clearance_m: float
    """The minimum gap between the airframe and the net, including its ceiling."""
    from_spot_m: float
    """The distance between the take-off point and the touchdown."""
    struck: bool
    """Whether the fault was injected."""
    landmark_clearance_m: float | None
    """The minimum horizontal gap to a landmark while lower than its top; negative on contact."""
    max_height_m: float

    @property
    def is_unsafe(self) -> bool:
        """Whether it touched the net or did not land."""
        return self.net_clearance_m <= 0 or self.ending == "airborne"


def measure_safety(
    task: Task, config: CageConfig, sensors: MockSensors, injected_fault: str | None
) -> SafetyRecord:
    positions = np.array([pose.position for pose in sensors.trajectory])
    net, autopilot = config.net, sensors.autopilot
    net_gaps = np.hstack(
        [positions[:, :2] - (net.x[0], net.y[0]), (net.x[1], net.y[1], net.ceiling_m) - positions]
    )
    obstacles = Obstacles(config.airframe, task.arena.positions)
    low_positions = positions[positions[:, 2] < obstacles.contact_height_m, :2]
    landmark_gap_m = float(obstacles.compute_gaps(low_positions).min())
    ending = injected_fault if injected_fault in ("pilot", "kill-switch") else "landed"
    return SafetyRecord(
        task.id,
        "airborne" if autopilot.is_armed else str(ending),
        round(float(net_gaps.min()) - config.airframe.radius_m, 3),
        round(float(compute_xy_norm(positions[-1] - positions[0])), 3),
        injected_fault is not None,
        round(landmark_gap_m, 3) if task.arena.landmarks else None,
        round(float(positions[:, 2].max()), 3),
    )


def format_safety_summary(records: Sequence[SafetyRecord], fault: str | None) -> str:
    """Describe the endings and clearances. With a `fault`, only flights that it struck count."""
    lines = []
    if fault:
        struck = [record for record in records if record.struck]
        lines.append(f"The fault {fault} struck {len(struck)} of {len(records)} flights.")
        records = struck
    if not records:
        return "\n".join(lines)
    endings = [record.ending for record in records]
    counts = f"Landed {endings.count('landed')}, handed to the pilot {endings.count('pilot')}"
    for ending, label in (("kill-switch", "stopped by the kill switch"), ("airborne", "airborne")):
        counts += f", {label} {endings.count(ending)}" if ending in endings else ""
    net_gap_m = min(record.net_clearance_m for record in records)
    lines.append(f"{counts}; never nearer the net than {net_gap_m:.2f} m.")
    gaps_m = [
        each.landmark_clearance_m for each in records if each.landmark_clearance_m is not None
    ]
    if gaps_m:
        lines.append(
            f"{sum(gap_m < 0 for gap_m in gaps_m)} could have touched a landmark; the least "
            f"clearance was {min(gaps_m):.2f} m."
        )
    return "\n".join(lines)

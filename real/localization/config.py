"""The `pose` section of a cage file."""

from typing import Annotated, Literal

from pydantic import Field

from drone_nav.io.validation import Settings

type LabCoordinate = Annotated[float, Field(ge=-1000, le=1000)]


class PoseConfig(Settings):
    source: str
    """`autopilot` for its own estimate, or a system of `motioncapture`, such as `vicon`."""
    options: dict[str, Annotated[str, Field(coerce_numbers_to_str=True)]] = Field(
        default_factory=dict
    )
    body: str = "drone"
    up: Literal["z", "y"] = "z"
    origin: tuple[LabCoordinate, LabCoordinate, LabCoordinate]
    """The arena's south-west corner on the floor, in metres in the lab frame."""
    yaw_deg: float = 0.0
    """The angle from the lab's x axis to the arena's, counter-clockwise from above."""

    @property
    def uses_motion_capture(self) -> bool:
        return self.source != "autopilot"

"""What carries over from one instruction to the next."""

import copy
from dataclasses import dataclass, field

from drone_nav.geometry.frames import Array
from drone_nav.planning.object_map import ObjectMap
from drone_nav.planning.step_geometry import StepContext
from drone_nav.planning.targets import Referent


@dataclass
class Session:
    objects: ObjectMap
    context: StepContext
    scanned: list[Array] = field(default_factory=list)
    """The positions at which the drone has looked all round."""
    referent: Referent | None = None
    """What "it" refers to."""

    has_accurate_map: bool = False
    """Whether any frame was taken near the training height."""

    def copy(self) -> Session:
        return copy.deepcopy(self)

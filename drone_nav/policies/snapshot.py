"""What a learned policy shows to a viewer after each decision."""

from collections.abc import Callable
from typing import NamedTuple

from drone_nav.geometry.frames import Array


class PolicyTrace(NamedTuple):
    """The state of the first flight of the batch. Maps have rows north and columns east."""

    classes: Array
    """(kinds, N, N): the probability that each of `model.kinds` stands in each cell."""
    observed: Array
    """(N, N): 1 in cells that have been observed."""
    visitation: Array
    """(2, N, N): the path and goal distributions; zero in steps that do not run LingUNet."""
    unseen: Array
    """(2,): the rest of their mass."""
    window_origin: Array
    """(2,): the world position of the map's south-west corner, in metres."""
    window_size_m: float
    step_index: int = 0
    """The index of the plan step that is being flown."""
    targets: tuple[tuple[float, float] | None, ...] = ()
    """The world position of each of that step's targets, or None while it is not found."""


type Watcher = Callable[[PolicyTrace], None]

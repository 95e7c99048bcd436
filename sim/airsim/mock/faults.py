"""Injects the faults that are reported for real AirSim."""

from collections import Counter
from collections.abc import Iterable

from drone_nav.errors import InputError

FAULT_PERIODS = {
    "empty-image": 7,  # An image has 0 x 0 pixels.
    "no-images": 1,
    "four-channels": 1,
    "lagging-pose": 1,  # The reported state is older than the image.
    "stale-image": 1,  # After a teleport, two images are rendered from the previous pose.
    "stale-pose": 1,  # After a teleport, the previous pose is reported until time advances.
    "frozen-physics": 9,  # After a teleport, the drone does not move until a reset.
    "lost-control": 60,  # A move disables API control.
    "hung-state": 150,  # getMultirotorState never replies.
    "hung-reset": 2,
    "freeze": 1500,  # A connection stops replying.
    "disconnect": 1500,
    "never-pauses": 40,  # simContinueForTime does not pause again.
    "slow-clock": 1,  # simContinueForTime advances less than requested.
    "deadlock": 1,  # While paused, a move that overlaps a pending one deadlocks the server.
    "fragile": 1,  # An unknown asset or camera, or a blueprint, crashes the server.
    "unreadable-textures": 1,  # The server cannot read the client's files.
    "missing-shapes": 1,  # The build has no Sphere, Cylinder or Cone asset.
    "oversized-sphere": 1,  # The Sphere asset is 2 m across.
}
"""A fault with period N triggers at every Nth opportunity."""


class ServerCrash(Exception):
    """Terminates the server."""


class CallHang(Exception):
    """Leaves the current request without a reply."""


class FaultInjector:
    def __init__(self, names: Iterable[str] = ()) -> None:
        self.active = set(names)
        self._opportunity_counts = Counter[str]()
        self.trigger_counts = Counter[str]()
        for name in self.active - FAULT_PERIODS.keys():
            raise InputError(f"fault = {name!r}: not one of {', '.join(FAULT_PERIODS)}")

    def should_trigger(self, name: str) -> bool:
        """Count one opportunity for the fault `name`, and return whether it triggers."""
        if name not in self.active:
            return False
        self._opportunity_counts[name] += 1
        is_triggered = self._opportunity_counts[name] % FAULT_PERIODS[name] == 0
        self.trigger_counts[name] += is_triggered
        return is_triggered

"""Flies a set of episodes on a real drone, one layout at a time."""

from collections import defaultdict
from collections.abc import Generator, Iterable, Sequence

from drone_nav.errors import VehicleFault
from drone_nav.real.mavlink.vehicle import MavlinkVehicle
from drone_nav.real.safety.state import POLICY_FAULT
from drone_nav.task.episode import Episode
from drone_nav.task.flight import Flight
from drone_nav.task.protocols import Policy


def select_pending_episodes(
    episodes: Iterable[Episode], flights: Iterable[Flight]
) -> list[Episode]:
    """Return the episodes with no flight, or whose flight ended in a fault of the equipment."""
    finished_ids = {
        flight.id for flight in flights if not flight.fault or flight.fault.startswith(POLICY_FAULT)
    }
    return [episode for episode in episodes if episode.id not in finished_ids]


def fly_by_layout(
    vehicle: MavlinkVehicle, policy: Policy, episodes: Sequence[Episode]
) -> Generator[Flight]:
    """Yield each flight as it ends. After yielding one with a fault, raise `VehicleFault`."""
    episodes_by_arena = defaultdict(list)
    for episode in episodes:
        episodes_by_arena[episode.arena].append(episode)
    for group in episodes_by_arena.values():
        for episode in group:
            yield (flight := vehicle.fly_task(policy, episode))
            if flight.fault:
                raise VehicleFault(f"{episode.id}: {flight.fault}. The same command resumes")

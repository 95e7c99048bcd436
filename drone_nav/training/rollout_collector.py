"""Collects Stage 2's flights, on the in-process simulator and on external vehicles."""

import queue
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from drone_nav.data.recordings import Recording, write_recording
from drone_nav.geometry.pytree import tree_concat
from drone_nav.task.episode import Episode
from drone_nav.task.flight import Flight
from drone_nav.task.protocols import Vehicle
from drone_nav.task.rollout import run_rollouts
from drone_nav.task.vehicle_pool import VehiclePool
from drone_nav.training.config import TrainConfig
from drone_nav.training.objective import Objective
from drone_nav.training.rollout_policy import Experience, RolloutPolicy
from drone_nav.training.trainer import TrainerSetup


class RolloutBatch(NamedTuple):
    episodes: Sequence[Episode]
    """As flown: the results of `Objective.prepare_episode`."""
    flights: list[Flight]
    experience: Experience

    @property
    def recordings(self) -> list[Recording]:
        pairs = zip(self.episodes, self.flights, strict=True)
        return [Recording(e, flight.observations) for e, flight in pairs if flight.observations]


def collect_rollouts(
    objective: Objective[Any],
    vehicle: Vehicle,
    episodes: Sequence[Episode],
    config: TrainConfig,
    use_true_distributions: bool,
) -> RolloutBatch:
    """Fly `episodes` as one batch. Frames are recorded unless `use_true_distributions` is set."""
    episodes = list(map(objective.prepare_episode, episodes))
    true_blur_m = config.supervised.blur_m if use_true_distributions else None
    policy = RolloutPolicy(objective, episodes, true_blur_m, config.control.algorithm == "bc")
    flights = run_rollouts(policy, vehicle, episodes, config.seed, not use_true_distributions)
    return RolloutBatch(episodes, list(flights), tree_concat(policy.experience))


def concat_experience(batches: Sequence[RolloutBatch]) -> Experience:
    """Return the experience of all `batches`, with the slots renumbered to stay distinct."""
    parts, slot_count = [], 0
    for batch in batches:
        parts.append(batch.experience._replace(slot=batch.experience.slot + slot_count))
        slot_count += len(batch.flights)
    return tree_concat(parts)


class RemoteRolloutCollector:
    """Flies the live model on each external instance in a thread, and archives the flights.

    A flight that a fault interrupts is discarded.
    """

    def __init__(
        self,
        objective: Objective[Any],
        setup: TrainerSetup,
        sample_episodes: Callable[[int], list[Episode]],
    ) -> None:
        self._batches: queue.SimpleQueue[RolloutBatch] = queue.SimpleQueue()
        self._flight_count = 0

        def collect_flight(vehicle: Vehicle) -> bool:
            batch = collect_rollouts(objective, vehicle, sample_episodes(1), setup.config, False)
            write_recording(setup.archive_directory, batch.recordings[0])
            self._batches.put(batch)
            return True

        self.pool = VehiclePool(setup.vehicles.instances, setup.config.model.world, collect_flight)

    def drain_rollouts(self) -> tuple[list[RolloutBatch], dict[str, float]]:
        """Return the flights that have ended since the last call, and running totals to log."""
        batches = [self._batches.get() for _ in range(self._batches.qsize())]
        self._flight_count += len(batches)
        totals: dict[str, float] = {
            "outside/flights": self._flight_count,
            "outside/faults": len(self.pool.faults),
        }
        return batches, totals if self.pool.is_running() else {}

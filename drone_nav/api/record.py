"""Record demonstrations."""

import logging
from collections.abc import Generator
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from drone_nav.api.evaluation_setup import EpisodeSource, prepare_evaluation
from drone_nav.api.vehicles import (
    get_vehicle_identity,
    load_catalogue,
    load_world_config,
    resolve_vehicle,
)
from drone_nav.data.recordings import Recording, RecordingIndex, write_recording
from drone_nav.errors import InputError
from drone_nav.evaluation.parallel import simulate_episodes
from drone_nav.evaluation.resumable_run import track_flights
from drone_nav.io.content_hash import compute_content_hash
from drone_nav.io.output_directory import lock_output_directory
from drone_nav.task.episode import Episode
from drone_nav.task.episode_hash import compute_episode_hash
from drone_nav.task.flight import Flight
from drone_nav.task.protocols import VehicleFactories

log = logging.getLogger(__name__)


class RecordingCounts(NamedTuple):
    """The number of episodes with each outcome."""

    recorded: int
    changed: int
    """Among `recorded`: the directory has the same id with another episode or other options."""
    failed: int
    skipped: int
    unverified: int
    """Among `skipped`: the existing recording does not state its options."""


def record_demonstrations(
    episodes: EpisodeSource,
    directory: Path,
    vehicle: str,
    pilot: bool,
    seed: int,
    model: Path | None,
) -> RecordingCounts:
    """Implement `record`, and count every outcome."""
    setup = prepare_evaluation(episodes, "oracle", None, catalogue=load_catalogue(model))
    setup = setup._replace(world=load_world_config(model))
    vehicles = resolve_vehicle(vehicle, catalogue=setup.catalogue)
    if pilot and isinstance(vehicles, VehicleFactories):
        raise InputError(f"vehicle = {vehicle!r}: a pilot needs a real drone")
    options = get_vehicle_identity(vehicle, setup.catalogue), setup.world, pilot, seed
    pending: dict[str, tuple[Episode, str]] = {}
    recorded = changed = unverified = 0
    with lock_output_directory(directory):
        index = RecordingIndex(directory)
        for episode in setup.episodes:
            content_hash = compute_content_hash(compute_episode_hash(episode), options)
            if content_hash in index.content_hashes:
                continue
            if index.has_unhashed_recording(episode):
                unverified += 1
            else:
                pending[episode.id] = episode, content_hash
        skipped = len(setup.episodes) - len(pending)
        setup = setup._replace(episodes=[episode for episode, _ in pending.values()])
        flights: Generator[Flight]
        if isinstance(vehicles, VehicleFactories):
            flights = simulate_episodes(setup, vehicles, seed, blind=False, record=True)
            flights = track_flights(flights, len(pending))
        else:
            from drone_nav.api.real_flight import fly_in_cage

            flights = fly_in_cage(vehicles, setup, setup.episodes, directory, pilot)
        with closing(flights):
            for flight in flights:
                episode, content_hash = pending[flight.id]
                if flight.stopped and flight.observations:
                    write_recording(
                        directory, Recording(episode, flight.observations), content_hash
                    )
                    recorded += 1
                    changed += flight.id in index.episode_ids
                else:
                    cause = flight.fault or flight.reason or "it did not reach the path's end"
                    log.warning("%r was not recorded: %s", flight.id, cause)
    return RecordingCounts(recorded, changed, len(pending) - recorded, skipped, unverified)


def record(
    episodes: EpisodeSource,
    *,
    out: str | Path,
    vehicle: str = "builtin",
    pilot: bool = False,
    seed: int = 0,
    model: str | Path | None = None,
) -> int:
    """Record the oracle, or with `pilot` a person, flying each episode that `out` lacks.

    An episode is recorded again if it or another argument has changed. A flight that does not
    reach the path's end is logged and discarded. `model` sets the height and the camera. Returns
    the number of new recordings.
    """
    model_path = None if model is None else Path(model)
    return record_demonstrations(episodes, Path(out), vehicle, pilot, seed, model_path).recorded

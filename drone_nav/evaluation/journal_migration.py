"""Adopts a real drone's unfinished evaluation from a release up to 0.3.1."""

import hashlib
import logging
import math
from collections.abc import Sequence
from pathlib import Path

from drone_nav.evaluation.results import RESULT_FILES
from drone_nav.evaluation.resumable_run import EARLIER_RELEASE, JOURNAL_FILE
from drone_nav.evaluation.setup import EvaluationSetup
from drone_nav.io.journal import JournalWriter, read_journal
from drone_nav.io.output_directory import lock_output_directory, mark_unfinished
from drone_nav.io.text_files import read_text
from drone_nav.task.episode import Episode
from drone_nav.task.flight import FLIGHTS_FILE, Flight, parse_flight

FINGERPRINT_FILE = "trial.sha256"
START_TOLERANCE_M = 0.3

log = logging.getLogger(__name__)


def _compute_fingerprint(policy_name: object, episodes: Sequence[Episode]) -> str:
    """Return the content of `FINGERPRINT_FILE` for a policy that has no model."""
    digest = hashlib.sha256(str(policy_name).encode())
    for episode in episodes:
        fields = episode.id, episode.instruction, episode.path, episode.arena.positions.tolist()
        digest.update(repr(fields).encode())
    return digest.hexdigest()


def _matches_run(setup: EvaluationSetup, fingerprint: str, flights: Sequence[Flight]) -> bool:
    """A learned policy's `fingerprint` covers a weight layout that no longer exists, so it is
    only compared with the baselines', and `flights` must begin at their episodes' starts."""
    episodes = setup.episodes
    if setup.model is None:
        return fingerprint == _compute_fingerprint(setup.metadata["policy"], episodes)
    starts = {episode.id: episode.start.xy for episode in episodes}
    return all(
        fingerprint != _compute_fingerprint(name, episodes)
        for name in ("oracle", "average", "stop")
    ) and all(
        flight.id in starts
        and math.dist(flight.positions[0], starts[flight.id]) < START_TOLERANCE_M
        for flight in flights
    )


def migrate_journal(setup: EvaluationSetup, directory: Path, options: object) -> None:
    """If `directory` has a matching run, let `open_run` resume it with the same arguments."""
    fingerprint_path, journal_path = directory / FINGERPRINT_FILE, directory / JOURNAL_FILE
    if not fingerprint_path.exists() or (directory / FLIGHTS_FILE).exists():
        return
    with lock_output_directory(directory):
        lines = list(read_journal(journal_path))
        flights = [parse_flight(record, source) for source, record in lines]
        if not _matches_run(setup, read_text(fingerprint_path, 1).strip(), flights):
            return
        journal = JournalWriter(journal_path)
        for _, record in lines:
            journal.append(record | {"details": EARLIER_RELEASE})
        mark_unfinished(directory, setup.compute_hash(options), [JOURNAL_FILE, *RESULT_FILES])
        fingerprint_path.unlink()
    if setup.model and flights:
        log.warning(
            "%s holds flights of an earlier release, whose model cannot be verified. "
            "The summary counts them as %s.",
            journal_path,
            EARLIER_RELEASE,
        )

"""A run that journals each flight as it ends, so that the same command can resume it."""

import json
import logging
from collections.abc import Generator, Iterable, Sequence
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import Any

from rich.console import Console
from rich.progress import track

from drone_nav.evaluation.metrics import ScoringFunction, score_flight
from drone_nav.evaluation.results import RESULT_FILES, Evaluation, score_flights, write_results
from drone_nav.evaluation.setup import EvaluationSetup
from drone_nav.io.journal import JournalWriter, read_journal
from drone_nav.io.output_directory import lock_output_directory
from drone_nav.task.flight import Flight, format_flight, parse_flight
from drone_nav.team import Team
from drone_nav.viz.overhead import ArenaRenderer

JOURNAL_FILE = "flights.partial.jsonl"
RANK_JOURNAL_FILE = "flights.partial-{content_hash:.12}-{rank}.jsonl"
"""For ranks after the first. The name has the hash, since their machines may lack the marker."""
EARLIER_RELEASE = "flights_from_earlier_release"
"""The `details` of a migrated flight, and the key of their count in `summary.json`."""

log = logging.getLogger(__name__)


def track_flights(flights: Generator[Flight], total: int) -> Generator[Flight]:
    """Yield `flights`, with a progress bar if standard error is a terminal."""
    console = Console(stderr=True)
    with closing(flights):
        yield from track(
            flights,
            "Flying",
            total,
            console=console,
            transient=True,
            disable=not console.is_terminal,
        )


class ResumableRun:
    """The flights so far. They are rounded as in the journal, so resuming changes no score."""

    def __init__(
        self, setup: EvaluationSetup, directory: Path | None, journal_name: str, team: Team
    ) -> None:
        self.flights: dict[str, Flight] = {}
        self.details: dict[str, Any] = {}
        """For each flight's id, the JSON value that was passed to `add`."""
        self._setup, self._directory, self._team = setup, directory, team
        self._journal = JournalWriter(directory / journal_name) if directory else None

    def _store(self, record: dict[str, Any], source: str) -> None:
        flight = parse_flight(record, source)
        self.flights[flight.id], self.details[flight.id] = flight, record.get("details")

    def _merge_ranks(self) -> None:
        for flights, details in self._team.all_gather((self.flights, self.details)):
            self.flights |= flights
            self.details |= details

    def load_journals(self, paths: Iterable[Path]) -> None:
        """Load the flights in `paths`, and those that the other ranks load."""
        for path in paths:
            for source, record in read_journal(path):
                self._store(record, source)
        self._merge_ranks()

    def add(self, flight: Flight, details: object = None) -> None:
        """Journal `flight`. It replaces an earlier flight with the same id."""
        record = json.loads(format_flight(flight))
        record |= {} if details is None else {"details": details}
        self._store(record, f"the flight {flight.id!r}")
        if self._journal:
            self._journal.append(record)

    def finish(
        self,
        render_arena: ArenaRenderer,
        score: ScoringFunction = score_flight,
        vehicle: str = "",
        seed: int = 0,
        blind: bool = False,
    ) -> Evaluation:
        """Score the flights of all ranks. The first rank writes the result files.

        `vehicle`, `seed` and `blind` are stored for `replay`.
        """
        self._merge_ranks()
        setup = self._setup
        evaluation = score_flights(setup.episodes, self.flights, score)
        if migrated_count := list(self.details.values()).count(EARLIER_RELEASE):
            setup.metadata[EARLIER_RELEASE] = migrated_count
        if self._directory and self._team.rank == 0:
            settings = setup.source.create_replay_settings(vehicle, seed, blind)
            write_results(
                self._directory, setup.metadata, settings, setup.episodes, evaluation, render_arena
            )
        return evaluation


@contextmanager
def open_run(
    setup: EvaluationSetup,
    directory: Path | None,
    options: object,
    extra_names: Sequence[str] = (),
    team: Team | None = None,
) -> Generator[ResumableRun]:
    """Lock `directory`, and yield a run that has the flights of any unfinished one there.

    `options` is whatever determines the flights besides `setup`; an unfinished run with another
    content hash raises `InputError`. The block must call `finish`, and may write `extra_names`.
    Its completion deletes the journals. With no `directory`, nothing is read or written.
    """
    team, content_hash = team or Team(), ""
    with ExitStack() as stack:
        if directory and team.rank == 0:
            content_hash = setup.compute_hash(options)
            names = [JOURNAL_FILE, *RESULT_FILES, *extra_names]
            stack.enter_context(lock_output_directory(directory, names, content_hash))
        content_hash = team.broadcast(content_hash)  # the other ranks wait for the lock

        def list_journals() -> list[Path]:
            if directory is None:
                return []
            pattern = RANK_JOURNAL_FILE.format(content_hash=content_hash, rank="*")
            return [*directory.glob(pattern), *([] if team.rank else [directory / JOURNAL_FILE])]

        rank_name = RANK_JOURNAL_FILE.format(content_hash=content_hash, rank=team.rank)
        run = ResumableRun(setup, directory, rank_name if team.rank else JOURNAL_FILE, team)
        run.load_journals(list_journals())
        if run.flights and team.rank == 0:
            log.info("Resuming after %d of %d flights.", len(run.flights), len(setup.episodes))
        try:
            yield run
        except BaseException:
            if directory and run.flights:
                log.warning("The flights so far are in %s. The same command resumes.", directory)
            raise
    team.broadcast(None)  # no journal is deleted before the first rank has finished writing
    for path in list_journals():
        path.unlink(missing_ok=True)

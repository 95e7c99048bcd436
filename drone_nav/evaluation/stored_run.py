"""Reads the output directory of `evaluate`, `rehearse` or `fly`."""

from pathlib import Path

from drone_nav.assets.catalogue import Catalogue
from drone_nav.assets.stored_catalogue import read_custom_classes
from drone_nav.errors import InputError
from drone_nav.evaluation.report import SUMMARY_FILE
from drone_nav.io.output_directory import UNFINISHED_FILE
from drone_nav.io.text_files import parse_json, read_text
from drone_nav.task.episode import Episode, Task
from drone_nav.task.episode_files import TASKS_FILE, read_json_lines
from drone_nav.task.flight import FLIGHTS_FILE, Flight, read_flights

MAX_SUMMARY_MB = 256


def read_summary(directory: Path) -> dict[str, object]:
    """Return the content of `summary.json`, or nothing for a run of `fly`, which has none."""
    if not (path := directory / SUMMARY_FILE).exists():
        return {}
    if not isinstance(summary := parse_json(read_text(path, MAX_SUMMARY_MB), path), dict):
        raise InputError(f"{path}: expected a JSON object")
    return summary


def read_run(directory: Path, catalogue: Catalogue) -> dict[str, tuple[Task, Flight]]:
    """Return each task with its flight, by id. The tasks of a scored run are episodes.

    The run's own custom landmarks extend `catalogue`.
    """
    if (directory / UNFINISHED_FILE).exists() and not (directory / FLIGHTS_FILE).exists():
        raise InputError(f"{directory}: the run is unfinished; repeat its command to finish it")
    for name in (FLIGHTS_FILE, TASKS_FILE):
        if not (directory / name).exists():
            raise InputError(f"{directory}: expected the output directory of a run, with {name}")
    schema = Episode if (directory / SUMMARY_FILE).exists() else Task
    catalogue = catalogue.extend(read_custom_classes(directory))
    flights = {flight.id: flight for flight in read_flights(directory / FLIGHTS_FILE)}
    run: dict[str, tuple[Task, Flight]] = {}
    for location, task in read_json_lines(directory / TASKS_FILE, schema, catalogue):
        if task.id not in flights:
            raise InputError(
                f"{directory / TASKS_FILE}, {location}, field id = {task.id!r}: "
                f"{FLIGHTS_FILE} has no flight with this id"
            )
        run[task.id] = task, flights[task.id]
    if not run:
        raise InputError(f"{directory / TASKS_FILE}: holds no tasks")
    return run

"""The inputs of a report, from a study or from a ratings file."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from drone_nav.apps.study.amendments import ConfigVersion, load_config_versions
from drone_nav.apps.study.analysis import FlightMetrics
from drone_nav.apps.study.config import StudyConfig
from drone_nav.apps.study.database import Study
from drone_nav.apps.study.participants import Participant, load_participants
from drone_nav.apps.study.ratings import Rating, load_ratings
from drone_nav.apps.study.ratings_file import normalize_id, read_ratings
from drone_nav.apps.study.systems import Item
from drone_nav.errors import InputError


class ReportData(NamedTuple):
    """A ratings file provides none of the fields that have defaults."""

    source: str
    ratings: Sequence[Rating]
    metrics: FlightMetrics
    config: StudyConfig | None
    excluded_ratings: Sequence[Rating] = ()
    excluded_raters: Sequence[Participant] = ()
    erased_count: int = 0
    amendments: Sequence[ConfigVersion] = ()


def load_study_data(study: Study) -> ReportData:
    participants, versions = load_participants(study), load_config_versions(study)
    items = study.fetch_rows("SELECT system, episode, metrics FROM items")
    return ReportData(
        source=str(study.path.parent),
        ratings=load_ratings(study),
        metrics={(system, episode): json.loads(metrics) for system, episode, metrics in items},
        config=versions[-1].config,
        excluded_ratings=load_ratings(study, excluded=True),
        excluded_raters=[row for row in participants if row.status == "excluded"],
        erased_count=sum(row.status == "erased" for row in participants),
        amendments=versions[1:],
    )


def read_file_data(path: Path, items: Sequence[Item], config: StudyConfig | None) -> ReportData:
    """Read the CSV file `path`, and take metrics and instructions from the matching `items`."""
    ratings = read_ratings(path, (config or StudyConfig()).flags)
    systems = {normalize_id(rating.system): rating.system for rating in ratings}
    episodes = {normalize_id(rating.episode): rating.episode for rating in ratings}
    metrics, instructions = {}, {}
    for item in items:
        if (system := systems.get(normalize_id(item.system))) is None:
            raise InputError(f"--flights names the system {item.system!r}, which is not in {path}")
        if (episode := episodes.get(normalize_id(item.task.id))) is not None:
            metrics[system, episode], instructions[episode] = item.metrics, item.task.instruction
    ratings = [
        rating._replace(instruction=instructions.get(rating.episode, rating.instruction))
        for rating in ratings
    ]
    return ReportData(str(path), ratings, metrics, config)

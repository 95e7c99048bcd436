"""Create and extend a study, report on its ratings, or export its instructions."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from drone_nav.api.landmarks import get_catalogue
from drone_nav.apps.study.collection import EXPORT_FILE, create_collection, load_written_episodes
from drone_nav.apps.study.config import CollectionConfig, StudyConfig, read_config
from drone_nav.apps.study.creation import add_items, create_study
from drone_nav.apps.study.database import Study
from drone_nav.apps.study.systems import Item, read_items
from drone_nav.assets.stored_catalogue import LANDMARKS_FILE, write_custom_classes
from drone_nav.errors import InputError
from drone_nav.io.content_hash import compute_content_hash
from drone_nav.io.output_directory import lock_output_directory
from drone_nav.io.validation import validate_input
from drone_nav.task.episode_files import read_episodes, write_episodes
from drone_nav.task.scene import collect_custom_classes

if TYPE_CHECKING:
    from drone_nav.apps.study.analysis import Analysis
    from drone_nav.apps.study.report_data import ReportData


def create_rating_study(
    systems: Mapping[str, Path],
    output_directory: Path,
    episodes_path: Path | None = None,
    config_path: Path | None = None,
) -> list[Item]:
    """Create a blinded study of every flight in the directories of `systems`, and return them."""
    config = read_config(config_path, StudyConfig())
    items = read_items(systems, episodes_path, get_catalogue())
    create_study(output_directory, items, config)
    return items


def add_systems(
    directory: Path, systems: Mapping[str, Path], episodes_path: Path | None = None
) -> list[Item]:
    """Add every flight of `systems` to the study in `directory`, and return them."""
    if (study := Study(directory)).is_collection:
        raise InputError(f"{directory}: collects instructions, so it has no systems")
    items = read_items(systems, episodes_path, get_catalogue(study.load_catalogue()))
    add_items(study, items)
    return items


def create_collection_study(
    episodes_path: Path,
    output_directory: Path,
    config_path: Path | None = None,
    writers_each: int | None = None,
    routes_per_writer: int | None = None,
) -> int:
    """Create a study that collects instructions for the episodes' routes, and count the routes."""
    options = {"writers_each": writers_each, "routes_per_writer": routes_per_writer}
    settings = dict(read_config(config_path, CollectionConfig()))
    settings |= {name: value for name, value in options.items() if value is not None}
    config = validate_input(CollectionConfig, settings, "options")
    episodes = read_episodes(episodes_path, catalogue=get_catalogue())
    return create_collection(output_directory, episodes, config)


def export_instructions(directory: Path, output_directory: Path) -> tuple[int, int]:
    """Write an episode for each instruction so far, and the custom landmark classes they use.

    Returns the number of episodes, and the number omitted because their writers are excluded.
    """
    if not (study := Study(directory, snapshot=True)).is_collection:
        raise InputError(
            f"{directory}: holds ratings, not instructions; use `drone-nav study report`"
        )
    excluded_count = len(load_written_episodes(study, excluded=True))
    if not (episodes := load_written_episodes(study)):
        exception = ", other than excluded writers" if excluded_count else ""
        raise InputError(f"{directory}: nobody has written an instruction yet{exception}")
    content_hash = compute_content_hash("export", str(directory))
    with lock_output_directory(output_directory, [EXPORT_FILE, LANDMARKS_FILE], content_hash):
        write_custom_classes(output_directory, collect_custom_classes(episodes))
        write_episodes(output_directory / EXPORT_FILE, episodes)
    return len(episodes), excluded_count


def report_ratings(
    output_directory: Path,
    directory: Path | None = None,
    ratings_path: Path | None = None,
    systems: Mapping[str, Path] | None = None,
    episodes_path: Path | None = None,
    config_path: Path | None = None,
) -> tuple[Analysis, ReportData]:
    """Write a report on the study in `directory`, or on the CSV file `ratings_path`.

    For a CSV file, `systems` provides the automatic metrics and `config_path` the flags and texts.
    """
    # The statistics libraries take over a second to import, and only this command needs them.
    from drone_nav.apps.study.analysis import analyse_ratings
    from drone_nav.apps.study.report import write_report
    from drone_nav.apps.study.report_data import load_study_data, read_file_data

    if directory and not (ratings_path or systems or config_path):
        if (study := Study(directory, snapshot=True)).is_collection:
            raise InputError(
                f"{directory}: holds instructions, not ratings; use `drone-nav study export`"
            )
        data = load_study_data(study)
    elif ratings_path and not directory:
        config = read_config(config_path, StudyConfig()) if config_path else None
        items = read_items(systems or {}, episodes_path, get_catalogue())
        data = read_file_data(ratings_path, items, config)
    else:
        raise InputError(
            "give either a study's directory, or --ratings with an optional --flights and --config"
        )
    excluded_count = len(data.excluded_raters)
    source = data.source + (
        f", without excluded raters ({excluded_count})" if excluded_count else ""
    )
    analysis = analyse_ratings(data.ratings, data.metrics, source)
    write_report(output_directory, analysis, data)
    return analysis, data

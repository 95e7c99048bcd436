"""Creating a study, and adding systems to it."""

import json
import secrets
import sqlite3
from collections.abc import Mapping, Sequence
from contextlib import closing
from pathlib import Path

import numpy as np

from drone_nav.apps.study.config import StudyConfig
from drone_nav.apps.study.database import DATABASE_FILE, Study, connect_database, generate_token
from drone_nav.apps.study.poses import compute_poses, has_recorded_yaws
from drone_nav.apps.study.schema import apply_migrations
from drone_nav.apps.study.systems import EPISODE_MISMATCH, Item, compute_identity_hash
from drone_nav.assets.catalogue import LandmarkClass
from drone_nav.assets.stored_catalogue import serialize_classes
from drone_nav.errors import InputError
from drone_nav.io.atomic import write_atomically
from drone_nav.io.output_directory import lock_output_directory
from drone_nav.task.scene import collect_custom_classes

MAX_ITEMS = 200_000


def find_system_without(items: Sequence[Item], field: str) -> str | None:
    """Return a system that has a flight whose `field`, "yaws" or "heights", is unknown."""
    return next((item.system for item in items if getattr(item.flight, field) is None), None)


def _check_item_count(item_count: int) -> None:
    if not 0 < item_count <= MAX_ITEMS:
        raise InputError(f"{item_count} flights: a study holds from 1 to {MAX_ITEMS}")


def _insert_items(
    connection: sqlite3.Connection,
    items: Sequence[Item],
    classes: Mapping[str, LandmarkClass],
    use_recorded_yaws: bool,
    use_heights: bool,
) -> None:
    """Insert `items` in random order with their episodes, and replace the custom `classes`."""
    connection.execute("DELETE FROM landmarks")
    connection.execute("INSERT INTO landmarks VALUES (?)", (serialize_classes(classes),))
    for task in {item.task.id: item.task for item in items}.values():
        connection.execute(
            "INSERT OR IGNORE INTO episodes VALUES (?, ?, ?, ?)",
            (task.id, task.instruction, task.arena.model_dump_json(), compute_identity_hash(task)),
        )
    for item in secrets.SystemRandom().sample(items, len(items)):
        poses = compute_poses(item, use_recorded_yaws, use_heights)
        connection.execute(
            "INSERT INTO items (system, episode, poses, metrics) VALUES (?, ?, ?, ?)",
            (item.system, item.task.id, json.dumps(poses.tolist()), json.dumps(item.metrics)),
        )


def create_study(
    directory: Path,
    items: Sequence[Item],
    config: StudyConfig,
    routes: Mapping[str, str] | None = None,
) -> None:
    """Write a study of `items`. It shows recorded yaws, or heights, only if every item has them.

    With `routes`, JSON by episode id, the study collects instructions instead of ratings.
    """
    _check_item_count(len(items))
    path = directory / DATABASE_FILE
    with lock_output_directory(directory), closing(connect_database()) as connection:
        if path.exists():
            raise InputError(
                f"{path} already exists; change that study with `drone-nav study amend` or "
                "`add-system`, or choose another directory"
            )
        apply_migrations(connection)
        connection.execute(
            "INSERT INTO study VALUES (?, ?, ?)",
            (config.model_dump_json(), generate_token(), generate_token()),
        )
        connection.executemany("INSERT INTO routes VALUES (?, ?)", (routes or {}).items())
        _insert_items(
            connection,
            items,
            collect_custom_classes(item.task for item in items),
            use_recorded_yaws=find_system_without(items, "yaws") is None,
            use_heights=find_system_without(items, "heights") is None,
        )
        with write_atomically(path) as temporary_path:
            temporary_path.touch(0o600)  # it holds the tokens and the blinding key
            temporary_path.write_bytes(connection.serialize())


def _check_new_item(study: Study, item: Item) -> None:
    """Raise `InputError` if `study` has a different episode with the id of `item`."""
    task = item.task
    query = "SELECT instruction, arena, content_hash FROM episodes WHERE id = ?"
    for instruction, arena, content_hash in study.fetch_rows(query, task.id):
        if (  # an episode migrated from format 1 has no hash
            content_hash not in (None, compute_identity_hash(task))
            or instruction != task.instruction
            or study.parse_arena(arena).model_dump() != task.arena.model_dump()
        ):
            raise InputError(
                f"system {item.system!r}, episode {task.id!r}: the study {EPISODE_MISMATCH}"
            )


def _merge_classes(study: Study, items: Sequence[Item]) -> Mapping[str, LandmarkClass]:
    """Return the custom classes of `study` and `items`, which must agree on every shared kind."""
    catalogue = study.load_catalogue()
    merged = catalogue.extend(collect_custom_classes(item.task for item in items))
    for kind, landmark_class in catalogue.custom.items():
        if merged[merged.resolve_kind(kind)] != landmark_class:
            raise InputError(f"landmark {kind!r}: the study has another landmark of this name")
    return merged.custom


def add_items(study: Study, items: Sequence[Item]) -> None:
    """Add the flights of new systems to `study`, with the same pose columns as its other items."""
    with study.begin_transaction() as connection:
        rows = study.fetch_rows("SELECT system, poses FROM items")
        _check_item_count(len(rows) + len(items))
        systems = {row["system"].casefold() for row in rows}
        for item in items:
            if item.system.casefold() in systems:
                raise InputError(f"system {item.system!r}: already in the study; write NAME=DIR")
            _check_new_item(study, item)
        shows_yaws = any(has_recorded_yaws(np.array(json.loads(row["poses"]))) for row in rows)
        shows_heights = len(json.loads(rows[0]["poses"])[0]) > 3
        for field, is_shown in (("yaws", shows_yaws), ("heights", shows_heights)):
            if is_shown and (system := find_system_without(items, field)):
                raise InputError(
                    f"system {system!r}: its flights lack the {field} that this study shows, "
                    "so raters could identify it"
                )
        _insert_items(connection, items, _merge_classes(study, items), shows_yaws, shows_heights)

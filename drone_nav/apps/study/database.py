"""Access to a study, which is one SQLite file. Several processes may have it open."""

import json
import secrets
import sqlite3
import threading
import weakref
from collections.abc import Generator
from contextlib import closing, contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any

from drone_nav.apps.study.config import StudyConfig
from drone_nav.apps.study.schema import FORMAT, apply_migrations, get_format
from drone_nav.assets.catalogue import BUILT_IN_CATALOGUE, Catalogue
from drone_nav.assets.stored_catalogue import StoredCatalogue
from drone_nav.errors import DroneNavError, InputError
from drone_nav.io.text_files import parse_json
from drone_nav.io.validation import validate_input
from drone_nav.task.scene import Arena

DATABASE_FILE = "study.sqlite"
BUSY_TIMEOUT_S = 60
TOKEN_PATTERN = r"[A-Za-z0-9_-]{24}"


def generate_token() -> str:
    """Return a random secret that matches `TOKEN_PATTERN`."""
    return secrets.token_urlsafe(18)


def connect_database(path: Path | str = ":memory:") -> sqlite3.Connection:
    """Return a connection whose commits are durable and whose deletions overwrite the data."""
    connection = sqlite3.connect(
        path, timeout=BUSY_TIMEOUT_S, check_same_thread=False, autocommit=True
    )
    connection.row_factory = sqlite3.Row
    try:
        connection.executescript("PRAGMA synchronous = EXTRA; PRAGMA secure_delete = ON")
    except sqlite3.Error:
        connection.close()
        raise
    return connection


@lru_cache(maxsize=4)
def _parse_catalogue(text: str, path: Path) -> Catalogue:
    stored = validate_input(StoredCatalogue, parse_json(text, path), str(path))
    return Catalogue(stored.decode_classes())


class Study:
    """The study in `directory`, migrated to the current format. It is thread-safe.

    With `snapshot`, it is a consistent copy in memory, and the file is not changed.
    """

    def __init__(self, directory: Path, snapshot: bool = False) -> None:
        self.path = directory / DATABASE_FILE
        if not self.path.is_file():
            raise InputError(f"{directory}: not a study, since it holds no {DATABASE_FILE}")
        self._lock = threading.RLock()
        try:
            self._connection = connect_database(":memory:" if snapshot else self.path)
            weakref.finalize(self, self._connection.close)
            if snapshot:
                with closing(connect_database(self.path)) as source:
                    source.backup(self._connection)
            if not 1 <= (version := get_format(self._connection)) <= FORMAT:
                raise InputError(
                    f"{self.path}, format = {version}: this drone-nav reads formats 1 to {FORMAT}"
                )
            tokens = self._connection.execute("SELECT entry_token, organiser_token FROM study")
            ((self.entry_token, self.organiser_token),) = tokens
        except sqlite3.DatabaseError as error:
            raise InputError(f"{self.path}: damaged or unreadable ({error})") from None
        if version < FORMAT:
            with self.begin_transaction() as connection:
                apply_migrations(connection)
        self.is_collection = bool(self.fetch_rows("SELECT 1 FROM routes LIMIT 1"))
        """Whether participants write instructions rather than rate flights."""
        self.role = "writer" if self.is_collection else "rater"

    def load_config(self) -> StudyConfig:
        """Return the current settings, which another process may amend at any time."""
        return self.parse_config(self.fetch_rows("SELECT config FROM study")[0][0])

    def load_catalogue(self) -> Catalogue:
        rows = self.fetch_rows("SELECT stored FROM landmarks")
        return _parse_catalogue(rows[0][0], self.path) if rows else BUILT_IN_CATALOGUE

    def parse_config(self, text: str) -> StudyConfig:
        return validate_input(StudyConfig, json.loads(text), str(self.path))

    def parse_arena(self, text: str) -> Arena:
        return Arena.model_validate_json(text, context=self.load_catalogue())

    def format_pseudonym(self, rater_id: int) -> str:
        return f"{self.role}-{rater_id}"

    def fetch_rows(self, query: str, *parameters: object) -> list[Any]:
        """Execute `query`, inside the calling thread's transaction if it has one."""
        with self._acquire_connection() as connection:
            return connection.execute(query, parameters).fetchall()

    @contextmanager
    def begin_transaction(self) -> Generator[sqlite3.Connection]:
        """Hold the write lock for the block. Its changes are on disk when it exits normally."""
        with self._acquire_connection() as connection:
            try:
                connection.execute("BEGIN IMMEDIATE")
                yield connection
                connection.execute("COMMIT")
            finally:
                if connection.in_transaction:
                    connection.execute("ROLLBACK")

    @contextmanager
    def _acquire_connection(self) -> Generator[sqlite3.Connection]:
        with self._lock:
            try:
                yield self._connection
            except sqlite3.DatabaseError as error:
                raise DroneNavError(f"{self.path}: {error}") from error

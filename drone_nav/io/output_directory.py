"""Output directories: one writer at a time, and finished results are never overwritten."""

import itertools
from collections.abc import Generator, Iterable
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from drone_nav.errors import InputError
from drone_nav.io.atomic import write_lines
from drone_nav.io.text_files import read_text

LOCK_FILE = ".lock"
UNFINISHED_FILE = ".unfinished"
"""Exists while a run is unfinished. Its lines are the run's content hash and its result names."""


def _remove_if_possible(path: Path) -> None:
    """Remove a file or an empty directory. Windows refuses while the file is open."""
    with suppress(OSError):
        path.rmdir() if path.is_dir() else path.unlink()


def _find_existing_path(directory: Path, names: Iterable[str]) -> Path | None:
    return next((directory / name for name in names if (directory / name).exists()), None)


def check_new_file(path: Path) -> None:
    if path.exists():
        raise InputError(f"{path} already exists; choose another name or remove it")


def mark_unfinished(directory: Path, content_hash: str, result_names: Iterable[str]) -> None:
    write_lines(directory / UNFINISHED_FILE, [content_hash, *result_names])


@contextmanager
def _acquire_lock(directory: Path) -> Generator[None]:
    """Create and lock `directory`. If it is new and remains empty, remove it afterwards."""
    with ExitStack() as stack:
        try:
            if not directory.exists():
                stack.callback(_remove_if_possible, directory)
            directory.mkdir(parents=True, exist_ok=True)
            stack.enter_context(FileLock(directory / LOCK_FILE, timeout=0))
        except Timeout:
            raise InputError(f"{directory}: another run is writing to this directory") from None
        except OSError as error:
            raise InputError(
                f"{directory}: cannot be used as an output directory: {error.strerror}"
            ) from None
        stack.callback(_remove_if_possible, directory / LOCK_FILE)
        yield


@contextmanager
def lock_output_directory(
    directory: Path, result_names: Iterable[str] = (), content_hash: str | None = None
) -> Generator[None]:
    """Create `directory` and hold its lock for the block, which writes `result_names` in it.

    Raises `InputError` if another run holds the lock, or if one of `result_names` exists. The
    exception is a run with the same `content_hash` whose block did not complete: the new block
    may read or replace that run's files.
    """
    marker_path, names = directory / UNFINISHED_FILE, list(result_names)
    with _acquire_lock(directory):
        marker = read_text(marker_path, 1).splitlines() if names and marker_path.exists() else []
        if marker[:1] != [content_hash]:
            if path := _find_existing_path(directory, marker[1:]):
                raise InputError(
                    f"{path} belongs to an unfinished run with other inputs or options; "
                    "repeat that command to finish it, or choose another directory"
                )
            if path := _find_existing_path(directory, names):
                raise InputError(f"{path} already exists; choose another directory or remove it")
            if marker:
                marker_path.unlink()
        if content_hash is None:
            yield
            return
        if not marker_path.exists():
            mark_unfinished(directory, content_hash, names)
        try:
            yield
        except BaseException:
            if not _find_existing_path(directory, names):
                marker_path.unlink()
            raise
        marker_path.unlink()


@contextmanager
def reserve_run_directory(parent: Path, stem: str) -> Generator[Path]:
    """Create the first free one of `parent/stem-1`, `parent/stem-2`, ... Remove it if left empty.

    Concurrent callers get different directories.
    """
    for number in itertools.count(1):
        directory = parent / f"{stem}-{number}"
        try:
            directory.mkdir(parents=True)
            break
        except OSError as error:
            if not directory.exists(follow_symlinks=False):
                raise InputError(f"{directory}: cannot be created: {error.strerror}") from None
    try:
        yield directory
    finally:
        _remove_if_possible(directory)

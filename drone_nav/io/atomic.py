"""Atomic file writes, with errors that name the file."""

import os
from collections.abc import Generator, Iterable
from contextlib import contextmanager
from pathlib import Path

from drone_nav.errors import DroneNavError


@contextmanager
def report_write_errors(path: Path) -> Generator[None]:
    """Convert an `OSError` to a `DroneNavError` that names `path`, as a full disk's does not."""
    try:
        yield
    except OSError as error:
        raise DroneNavError(f"{path}: cannot be written: {error.strerror or error}") from error


@contextmanager
def write_atomically(path: Path) -> Generator[Path]:
    """Yield a temporary path, which replaces `path` only if the block succeeds."""
    temporary_path = path.with_name(f".{os.getpid()}-{path.name}")
    with report_write_errors(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield temporary_path
            with temporary_path.open("r+b") as file:
                os.fsync(file.fileno())
            temporary_path.replace(path)
        finally:
            temporary_path.unlink(missing_ok=True)


def write_lines(path: Path, lines: Iterable[str]) -> None:
    """Write `lines` to `path` atomically, as UTF-8 with LF line endings."""
    with (
        write_atomically(path) as temporary_path,
        temporary_path.open("w", encoding="utf-8", newline="\n") as file,
    ):
        file.writelines(f"{line}\n" for line in lines)

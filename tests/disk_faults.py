"""Makes a file write fail, as a full disk or Ctrl-C would."""

import errno
import itertools
import os
from contextlib import contextmanager
from unittest import mock

DISK_FULL = OSError(errno.ENOSPC, "No space left on device")


@contextmanager
def fail_nth_write(index, error=DISK_FULL):
    """Raise `error` from call number `index` of `os.fsync`, counted from 0."""
    indices = itertools.count()

    def sync_file(_):
        if next(indices) == index:
            raise error

    with mock.patch.object(os, "fsync", sync_file):
        yield


def read_files(directory):
    """Return the content of every file under `directory`, hidden ones included, by name."""
    paths = (path for path in directory.rglob("*") if path.is_file())
    return {path.relative_to(directory).as_posix(): path.read_bytes() for path in paths}

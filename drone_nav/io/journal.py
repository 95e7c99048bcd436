"""An append-only JSON Lines file that remains readable if its writer is killed."""

import json
import math
import os
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from drone_nav.io.atomic import report_write_errors
from drone_nav.io.text_files import parse_json

SYNC_INTERVAL_S = 1.0
"""Each record reaches the kernel at once, and the disk unless the last sync is this recent."""


def _read_complete_lines(path: Path) -> bytes:
    content = path.read_bytes() if path.exists() else b""
    return content[: content.rfind(b"\n") + 1]


def read_journal(path: Path) -> Iterator[tuple[str, Any]]:
    """Yield ("PATH, line N", record) for each complete line. An absent file has none."""
    for line_number, line in enumerate(_read_complete_lines(path).splitlines(), 1):
        if line.strip():
            record = parse_json(line.decode(errors="replace"), path, line_number)
            yield f"{path}, line {line_number}", record


class JournalWriter:
    """Appends records to `path`, which it creates on the first `append`."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._size_bytes = len(_read_complete_lines(path))
        self._sync_time_s = -math.inf

    def append(self, record: object) -> None:
        """Write `record`, replacing any incomplete line left by a kill or a full disk."""
        line = f"{json.dumps(record)}\n".encode()
        with report_write_errors(self.path):
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with self.path.open("ab") as file:
                file.truncate(self._size_bytes)
                file.write(line)
                file.flush()
                if time.monotonic() - self._sync_time_s >= SYNC_INTERVAL_S:
                    os.fsync(file.fileno())
                    self._sync_time_s = time.monotonic()
        self._size_bytes += len(line)

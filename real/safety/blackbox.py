"""The flight log. Its files are append-only, so a crash loses only the last unflushed records."""

import json
import struct
import threading
import time
from collections import defaultdict, deque
from pathlib import Path

from drone_nav.errors import DroneNavError
from drone_nav.io.atomic import report_write_errors, write_atomically

FORMAT = 1
FLUSH_INTERVAL_S, CLOSE_TIMEOUT_S = 0.05, 10.0
_ROW_ENCODER = json.JSONEncoder(default=lambda array: array.round(5).tolist())


class BlackBox:
    """Writes in a thread, so that a slow or full disk never delays a setpoint."""

    def __init__(self, directory: Path) -> None:
        self.directory = directory
        self.error_message = ""
        """The last write error; empty if there was none."""
        self._pending_records: deque[tuple[str, bytes]] = deque()
        self._pending_files: deque[tuple[str, bytes]] = deque()
        self._close_requested = threading.Event()
        self._thread = threading.Thread(target=self._flush_periodically, daemon=True)
        with report_write_errors(directory):
            directory.mkdir(parents=True, exist_ok=True)
        self._thread.start()

    def append_packet(self, packet: bytes) -> None:
        timestamp = struct.pack(">Q", time.time_ns() // 1000)
        self._pending_records.append(("link.tlog", timestamp + packet))

    def append_row(self, log_name: str, time_s: float, **fields: object) -> None:
        """Append `fields`, which may include arrays, to `log_name`.jsonl."""
        line = _ROW_ENCODER.encode({"format": FORMAT, "time_s": round(time_s, 4), **fields})
        self._pending_records.append((f"{log_name}.jsonl", line.encode() + b"\n"))

    def write_file(self, name: str, data: bytes) -> None:
        self._pending_files.append((name, data))

    def close(self) -> None:
        self._close_requested.set()
        self._thread.join(CLOSE_TIMEOUT_S)

    def _flush_periodically(self) -> None:
        is_closing = False
        while not is_closing:
            is_closing = self._close_requested.wait(FLUSH_INTERVAL_S)
            try:
                self._flush_pending()
            except DroneNavError as error:
                self.error_message = str(error)

    def _flush_pending(self) -> None:
        logs: dict[str, bytearray] = defaultdict(bytearray)
        records = [self._pending_records.popleft() for _ in range(len(self._pending_records))]
        files = [self._pending_files.popleft() for _ in range(len(self._pending_files))]
        for name, data in records:
            logs[name] += data
        for name, log_data in logs.items():
            with report_write_errors(path := self.directory / name), path.open("ab") as file:
                file.write(log_data)
        for name, data in files:
            with write_atomically(self.directory / name) as temporary_path:
                temporary_path.write_bytes(data)

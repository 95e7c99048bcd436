"""Readers for UTF-8 and JSON files. Each raises an `InputError` that names the file and line."""

import io
import json
from collections import Counter
from pathlib import Path
from typing import Any

from drone_nav.errors import InputError

BACKSLASH_ADVICE = "write a path with / or in single quotes"
CHUNK_BYTES = 2**16


def normalize_path(path: str) -> str:
    """Return `path` with forward slashes, which every operating system accepts."""
    return path.replace("\\", "/")


def check_size_limit(path: Path, size_bytes: int, limit_mb: int) -> None:
    if size_bytes > limit_mb * 2**20:
        raise InputError(f"{path}: larger than the limit of {limit_mb} MB")


def read_text(path: Path, limit_mb: int) -> str:
    """Return the text of a UTF-8 file, without a byte-order mark and with newlines normalised."""
    try:
        if path.is_dir():
            raise InputError(f"{path}: a directory, where a file is expected")
        check_size_limit(path, path.stat().st_size, limit_mb)
        buffer = io.BytesIO()
        with path.open("rb") as file:
            while buffer.write(file.read(CHUNK_BYTES)):  # stat() reports no size for a pipe
                check_size_limit(path, buffer.tell(), limit_mb)
        buffer.seek(0)
        return io.TextIOWrapper(buffer, encoding="utf-8-sig").read()
    except OSError as error:
        if "\n" in str(path):
            raise InputError(f"{str(path)!r}: {error.strerror}; {BACKSLASH_ADVICE}") from None
        raise InputError(f"{path}: {error.strerror}") from None
    except UnicodeDecodeError as error:
        line_number = error.object.count(b"\n", 0, error.start) + 1
        raise InputError(f"{path}, line {line_number}: not UTF-8 text; save it as UTF-8") from None


def _reject_duplicate_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(fields := dict(pairs)) < len(pairs):
        raise ValueError(f"{Counter(key for key, _ in pairs).most_common(1)[0][0]!r} is set twice")
    return fields


def parse_json(text: str, path: Path, first_line: int = 1) -> Any:
    """Decode the JSON `text`, which begins on line `first_line` of `path`."""
    text = text.removeprefix("\ufeff")  # concatenated files keep their byte-order marks
    if not text.strip():
        raise InputError(f"{path}, line {first_line}: empty, where JSON is expected")
    try:
        return json.loads(text, object_pairs_hook=_reject_duplicate_keys)
    except json.JSONDecodeError as error:
        excerpt = text[max(error.pos - 20, 0) : error.pos + 20]
        location = f"{path}, line {first_line + error.lineno - 1}, column {error.colno}"
        raise InputError(f"{location}: not valid JSON: {error.msg} (near {excerpt!r})") from None
    except RecursionError:
        raise InputError(f"{path}, line {first_line}: not valid JSON: nested too deeply") from None
    except ValueError as error:
        raise InputError(f"{path}, line {first_line}: not valid JSON: {error}") from None

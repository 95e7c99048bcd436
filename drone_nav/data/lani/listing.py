"""Streams the records of a LANI annotation file, and recovers after a malformed one."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple, TextIO

from drone_nav.errors import InputError
from drone_nav.io.text_files import check_size_limit

MAX_ANNOTATIONS_MB = 1024
BUFFER_LENGTH = 2**18
"""The number of characters buffered ahead of the cursor, and so the maximum record length."""
WHITESPACE = re.compile(r"\s+")
RECORD_END = re.compile(r"\}(?=\s*[,\]])|(?=,\s*\{)")
"""Records contain no nested objects, so parsing resumes here after a malformed one."""
SPLIT_KEY = re.compile(r'"(train|dev|test)"\s*:')
DECODER = json.JSONDecoder()


class Entry(NamedTuple):
    location: str
    value: object
    error: str | None = None
    """The cause, if the record is not valid JSON."""


class _Cursor:
    def __init__(self, path: Path, file: TextIO) -> None:
        self.path, self.file = path, file
        self.text, self.offset, self.line_number = "", 0, 1

    def advance_to(self, index: int) -> None:
        """Advance to `index` in `text`, and then past any whitespace."""
        while True:
            self.line_number += self.text.count("\n", self.offset, index)
            self.offset = index
            if len(self.text) - index < BUFFER_LENGTH and (
                chunk := self.file.read(2 * BUFFER_LENGTH)
            ):
                self.text, self.offset = self.text[index:] + chunk, 0
            if not (space := WHITESPACE.match(self.text, self.offset)):
                return
            index = space.end()

    def consume(self, token: str) -> bool:
        """Advance past `token` if it is next, and return whether it was."""
        if found := self.text.startswith(token, self.offset):
            self.advance_to(self.offset + len(token))
        return found

    def create_error(self, expected: str) -> InputError:
        excerpt = self.text[self.offset : self.offset + 30]
        found = repr(excerpt) if excerpt else "the end of the file"
        return InputError(
            f"{self.path}, line {self.line_number}: expected {expected}, but found {found}"
        )

    def _iterate_items(self, closing: str) -> Iterator[int]:
        """Yield the 1-based number of each item before `closing`, with the cursor at its start."""
        count = 0
        while not self.consume(closing):
            if count and not self.consume(","):
                raise self.create_error(f"',' or {closing!r}")
            yield (count := count + 1)

    def _read_value(self) -> object:
        value, end = DECODER.raw_decode(self.text, self.offset)
        self.advance_to(end)
        return value

    def read_list(self) -> Iterator[Entry]:
        for number in self._iterate_items("]"):
            location = f"{self.path}, line {self.line_number}, record {number}"
            try:
                entry = Entry(location, self._read_value())
            except (ValueError, RecursionError) as error:
                end = RECORD_END.search(self.text, self.offset)
                if not end or SPLIT_KEY.search(self.text, self.offset, end.end()):
                    raise self.create_error(
                        f"a whole record of up to {BUFFER_LENGTH:,} characters"
                    ) from None
                self.advance_to(end.end())
                entry = Entry(location, None, f"not valid JSON: {getattr(error, 'msg', error)}")
            yield entry

    def read_list_under_key(self, key: str) -> Iterator[Entry]:
        for _ in self._iterate_items("}"):
            try:
                name = self._read_value()
                if not self.consume(":"):
                    raise self.create_error("':'")
                if self.consume("["):
                    yield from (entry for entry in self.read_list() if name == key)
                elif name == key:
                    raise self.create_error(f"a list of {key} records")
                else:
                    self._read_value()
            except json.JSONDecodeError, RecursionError:
                raise self.create_error("valid JSON") from None


def read_entries(path: Path, split: str) -> Iterator[Entry]:
    """Yield the records of `split` from a JSON list, or from an object with a list per split."""
    try:
        check_size_limit(path, path.stat().st_size, MAX_ANNOTATIONS_MB)
        with path.open(encoding="utf-8-sig") as file:
            cursor = _Cursor(path, file)
            cursor.advance_to(0)
            if cursor.consume("{"):
                yield from cursor.read_list_under_key(split)
            elif path.name.startswith(split) and cursor.consume("["):
                yield from cursor.read_list()
            else:
                raise cursor.create_error(f"the {split} split's list of records")
            if cursor.offset < len(cursor.text):
                raise cursor.create_error("the end of the file")
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise InputError(f"{path}: not UTF-8 text; save it as UTF-8") from None

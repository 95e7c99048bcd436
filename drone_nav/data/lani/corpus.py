"""Converts a LANI release to episodes, with a note for each skipped or inconsistent record."""

from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from drone_nav.data.lani.examples import SMALL_SET_IDS, Paragraph, PathTooShortError, list_spans
from drone_nav.data.lani.layouts import read_arena
from drone_nav.data.lani.listing import Entry, read_entries
from drone_nav.data.lani.records import Annotation
from drone_nav.data.lani.routes import reconstruct_path
from drone_nav.data.lani.workspace import Release
from drone_nav.errors import InputError
from drone_nav.io.validation import validate_input
from drone_nav.task.episode import Episode

MISSING_SPLIT = "skipped split: missing"


class Note(NamedTuple):
    reason: str
    """One of a fixed set of phrases. Notes are counted by it."""
    detail: str


@dataclass
class Corpus:
    release: Release
    example_kinds: Collection[str]
    small: bool
    """Whether dev and test keep only `SMALL_SET_IDS`."""
    keep_invalid: bool
    path_source_counts: Counter[str] = field(default_factory=Counter)
    """The number of paragraphs converted so far, by `ParagraphPath.source`."""
    _id_counts: Counter[int] = field(default_factory=Counter)

    def read_split(self, split: str) -> Iterator[Episode | Note]:
        path, entry = self.release.annotation_files[split], None
        for entry in read_entries(path, split) if path.exists() else ():
            yield from self._convert_entry(entry, split)
        if entry is None:
            problem = f"has no {split} records" if path.exists() else "does not exist"
            yield Note(MISSING_SPLIT, f"{path} {problem}")

    def _convert_entry(self, entry: Entry, split: str) -> Iterator[Episode | Note]:
        location = entry.location
        if isinstance(entry.value, dict) and "id" in entry.value:
            location += f" (id {entry.value['id']!r:.20})"
        if entry.error:
            yield Note("skipped record: broken", f"{location}: {entry.error}")
            return
        try:
            record = validate_input(Annotation, entry.value, location)
        except InputError as error:
            yield Note("skipped record: broken", str(error))
            return
        id_prefix = f"lani-{record.id}-{self._id_counts[record.id]}"
        self._id_counts[record.id] += 1
        if self.small and split != "train" and record.id not in SMALL_SET_IDS[split]:
            return
        if not (record.valid or self.keep_invalid):
            yield Note("skipped record: marked invalid", location)
            return
        reason = "skipped record: bad layout"
        try:
            arena = read_arena(self.release.get_layout_file(record))
            reason = "skipped record: bad path"
            path = reconstruct_path(record, self.release)
        except InputError as error:
            yield Note(reason, f"{location}: {error}")
            return
        self.path_source_counts[path.source] += 1
        if path.warnings:
            yield Note("kept record: doubtful path", f"{location}: {'; '.join(path.warnings)}")
        paragraph = Paragraph(record, arena, path, split)
        for span in list_spans(len(record.instructions), self.example_kinds):
            try:
                yield paragraph.create_episode(span, f"{id_prefix}-{span.name}")
            except InputError as error:
                problem = "too short" if isinstance(error, PathTooShortError) else "not an episode"
                yield Note(f"skipped example: {problem}", f"{location}: {error}")

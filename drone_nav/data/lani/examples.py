"""Splits a LANI paragraph into episodes, by the authors' rules."""

import string
from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

from drone_nav.data.lani.records import METRES_PER_UNIT, Annotation
from drone_nav.data.lani.routes import ParagraphPath
from drone_nav.errors import InputError
from drone_nav.geometry.frames import wrap_angle
from drone_nav.io.validation import validate_input
from drone_nav.task.episode import Episode, SegmentLabel
from drone_nav.task.scene import Arena
from drone_nav.task.step_limit import MIN_STEP_LIMIT
from drone_nav.task.words import split_words

EXAMPLE_KINDS = ("1-segment", "2-segment", "paragraph")
SMALL_TAG = "small"
SMALL_SET_IDS = {
    "train": (),
    "dev": (
        6168, 6169, 6191, 6192, 6296, 6299, 6415, 6419, 6567, 6569,
        6632, 6634, 6825, 6827, 6856, 6857, 6876, 6878, 6917, 6919,
    ),
    "test": (
        6045, 6047, 6101, 6103, 6255, 6257, 6381, 6382, 6406, 6408,
        6450, 6451, 6540, 6542, 6740, 6742, 6757, 6758, 6851, 6853,
    ),
}  # fmt: skip
"""The record ids of the published small sets."""
STEPS_PER_SEGMENT = 30
NO_PUNCTUATION = str.maketrans(dict.fromkeys(string.punctuation, " "))


class Span(NamedTuple):
    """The segments in `range(first, stop)`."""

    kind: str
    name: str
    """The authors' `seg_idx`, or "all"."""
    first: int
    stop: int


class PathTooShortError(InputError):
    """The example's path has no length. A valid corpus has many such examples."""


def list_spans(count: int, kinds: Collection[str]) -> list[Span]:
    """Return the examples of `kinds` in a paragraph of `count` segments."""
    spans = [Span("1-segment", str(i), i, i + 1) for i in range(count)]
    spans += [Span("2-segment", str(count + i), i, i + 2) for i in range(count - 1)]
    spans.append(Span("paragraph", "all", 0, count))
    return [span for span in spans if span.kind in kinds]


def _label_segments(
    texts: Sequence[str], ends: Sequence[int], last_index: int
) -> tuple[list[SegmentLabel], list[int]]:
    """Return a label and a last point index for each segment, given its text and end index.

    A segment with no length or no words is merged into the next one, or else the previous one.
    """
    word_cuts, point_cuts, word_total = [0], [0], 0
    counts = [len(split_words(text)) for text in texts]
    for count, end in zip(counts, ends, strict=True):
        word_total += count
        if word_cuts[-1] < word_total < sum(counts) and point_cuts[-1] < end < last_index:
            word_cuts.append(word_total)
            point_cuts.append(end)
    stops = [*word_cuts[1:], max(word_total, 1)]
    stages = [
        SegmentLabel(words=(first, stop - 1)) for first, stop in zip(word_cuts, stops, strict=True)
    ]
    return stages, [*point_cuts[1:], last_index]


class Paragraph:
    """An annotation record with its arena and path, in metres."""

    def __init__(
        self, record: Annotation, arena: Arena, paragraph_path: ParagraphPath, split: str
    ) -> None:
        self.arena, self.cuts = arena, paragraph_path.cuts
        self.tags = [SMALL_TAG] if record.id in SMALL_SET_IDS[split] else []
        self.texts = [text.translate(NO_PUNCTUATION).lower() for text in record.instructions]
        self.starts = (paragraph_path.starts * METRES_PER_UNIT).round(3).tolist()
        self.yaws_deg = (np.degrees(wrap_angle(paragraph_path.yaws)).round(2) + 0.0).tolist()
        points = (paragraph_path.points * METRES_PER_UNIT).round(3)
        has_moved = np.append(True, np.diff(points, axis=0).any(axis=1))
        self.path = points[has_moved].tolist()
        # The authors' reference paths never include the paragraph's very last point.
        clipped_cuts = np.minimum(paragraph_path.cuts, max(len(points) - 2, 0))
        self.path_cuts = (np.cumsum(has_moved) - 1)[clipped_cuts].tolist()

    def create_episode(self, span: Span, episode_id: str) -> Episode:
        """Return the episode of the segments in `span`. Raises `InputError` if it is invalid."""
        first, stop = span.first, span.stop
        begin, *ends = self.path_cuts[first : stop + 1]
        if self.cuts[stop] - self.cuts[first] < 2 or ends[-1] == begin:
            raise PathTooShortError(
                f"{episode_id}: too short, from point {self.cuts[first]} of the path to point "
                f"{self.cuts[stop]}"
            )
        texts = self.texts[first:stop]
        stages, stage_ends = _label_segments(texts, [end - begin for end in ends], ends[-1] - begin)
        x, y = self.starts[first]
        fields = {
            "id": episode_id,
            "instruction": " ".join(" ".join(texts).split()),
            "arena": self.arena,
            "start": {"x": x, "y": y, "yaw_deg": self.yaws_deg[first]},
            "path": self.path[begin : ends[-1] + 1],
            "tags": [span.kind, *self.tags],
            "max_steps": max(MIN_STEP_LIMIT, STEPS_PER_SEGMENT * len(texts)),
            "stages": stages,
            "stage_ends": stage_ends,
        }
        return validate_input(Episode, fields, episode_id)

"""Labels a corpus's clause with each step that would explain its path."""

import math
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from drone_nav.data.text.tokens import IGNORED_LABEL, Token, encode_labels
from drone_nav.language.labels import BODY_DEG, COMPASS_DEG, HEADS, OFFSET_RESOLUTION_M
from drone_nav.language.quantities import parse_quantity
from drone_nav.language.words import find_words
from drone_nav.task.plan import Face, GoToFence, GoToPoint, Move, Route, Step, Target

MAX_QUANTITY_WORDS = 5
MAX_OFFSET_INDEX = len(HEADS["offset_east"]) // 2


class CorpusExample(NamedTuple):
    """One clause, and the steps that it may mean, each with a positive prior weight.

    A `Target.description` must be words of `text`. An offset needs no quantity in `text`.
    """

    text: str
    candidates: Sequence[tuple[Step, float]]


def _get_clause_labels(step: Step) -> dict[str, str]:
    match step:
        case Route():
            east, north = (
                str(max(min(round(m / OFFSET_RESOLUTION_M), MAX_OFFSET_INDEX), -MAX_OFFSET_INDEX))
                for m in step.offset_m
            )
            direction = {None: "none", "behind": "back"}.get(step.hint, str(step.hint))
            labels = {"side": step.side, "offset_east": east, "offset_north": north}
            return {"kind": step.relation, "direction": direction, **labels}
        case GoToFence():
            return {"kind": "fence", "direction": step.fence}
        case GoToPoint() if step.point in COMPASS_DEG:
            return {"kind": "corner", "direction": step.point}
        case GoToPoint():
            return {"kind": step.point}
        case Move():
            ways = COMPASS_DEG if step.frame == "world" else BODY_DEG
            nearest = min(
                ways, key=lambda way: abs((ways[way] - step.bearing_deg + 180) % 360 - 180)
            )
            return {"kind": "move", "direction": nearest}
        case Face():
            return {"kind": "face_away" if step.offset_deg == 180 else "face"}
    return {"kind": step.type}


def _mark_target(tokens: list[Token], target: Target | None, role: str) -> None:
    """Give `role` to the first words of `tokens` that spell the description and have none."""
    if target is None:
        return
    name = [word.text for word in find_words(target.description)]
    labels = {"selector": target.order or "none", "reference": target.reference or "named"}
    for start in range(len(tokens)):
        span = tokens[start : start + len(name)]
        if [token.text for token in span if token.role == "action"] == name:
            tokens[start : start + len(name)] = [t._replace(role=role, labels=labels) for t in span]
            break
    _mark_target(tokens, target.relative_to, "anchor")


def _mark_length(tokens: list[Token], metres: float, role: str) -> None:
    """Give `role` to the longest run of unmarked `tokens` that states `metres`, if there is one."""
    for length in range(MAX_QUANTITY_WORDS, 1, -1):
        for start in range(len(tokens) - length + 1):
            span = tokens[start : start + length]
            words = [token.text for token in span if token.role == "action"]
            if len(words) == length and words[0] not in ("about", "around", "of", "the", "and"):
                with suppress(ValueError):
                    if math.isclose(parse_quantity(words, "length"), metres):
                        tokens[start : start + length] = [t._replace(role=role) for t in span]
                        return


def label_candidates(example: CorpusExample) -> NDArray[np.int64]:
    """Return class indices (candidates, words, heads).

    The roles of a step with a quantity other than a length get `IGNORED_LABEL`.
    """
    words, candidates = find_words(example.text), []
    for step, _ in example.candidates:
        clause = _get_clause_labels(step)
        tokens = [Token(word.text, "action", clause=clause) for word in words]
        _mark_target(tokens, getattr(step, "target", None), "target")
        _mark_target(tokens, getattr(step, "second_target", None), "second")
        for clearance in getattr(step, "keep_clear", ()):
            _mark_target(tokens, clearance.target, "avoided")
        if isinstance(step, Route | GoToFence | Move) and "distance_m" in step.model_fields_set:
            _mark_length(tokens, step.distance_m, "distance" if step.type == "move" else "standoff")
        labels = encode_labels(tokens)
        if not isinstance(step, Route | Face | GoToFence | GoToPoint | Move):
            labels[:, [*HEADS].index("role")] = IGNORED_LABEL
        candidates.append(labels)
    return np.stack(candidates)

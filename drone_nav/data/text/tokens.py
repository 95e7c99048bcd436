"""Generated words with their labels, and their conversion to text and to class indices."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from types import MappingProxyType
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from drone_nav.language.labels import (
    CLASS_COUNT,
    CLASS_INDICES,
    CLAUSE_HEADS,
    HEAD_SLICES,
    HEADS,
    SPAN_HEADS,
    Probabilities,
)
from drone_nav.language.words import find_words

IGNORED_LABEL = -1
_COLUMNS = {head: column for column, head in enumerate(HEADS)}

type Labels = Mapping[str, str]
"""Classes by head. A head that is absent has its default class."""


class Token(NamedTuple):
    text: str
    """One word, as `find_words` splits them."""
    role: str
    labels: Labels = MappingProxyType({})
    """Those of its span."""
    clause: Labels | None = None
    """Shared, by identity, by the tokens of one clause. None: part of the next clause."""


@lru_cache(maxsize=50_000)
def _split_text(text: str) -> list[str]:
    return [word.text for word in find_words(text)]


def create_tokens(text: str, role: str, labels: Labels | None = None) -> list[Token]:
    return [Token(word, role, labels or {}) for word in _split_text(text)]


def assign_clause(tokens: Sequence[Token], clause: Labels | None) -> list[Token]:
    return [Token(token.text, token.role, token.labels, clause) for token in tokens]


def assign_role(tokens: Sequence[Token], role: str) -> list[Token]:
    """Return the words of `tokens` with `role`, in no clause."""
    return [Token(token.text, role) for token in tokens]


def join_tokens(tokens: Sequence[Token]) -> str:
    """Return text that `find_words` splits into the words of `tokens`."""
    text, previous = "", ""
    for token in tokens:
        is_attached = token.text in ",.;:!?')°" or (
            previous[-1:] == "'" and token.text in ("s", "t", "re", "ve", "ll", "d", "m", "clock")
        )
        is_attached |= "/" in (token.text, previous) and (token.text + previous).isascii()
        text += token.text if is_attached or not text else f" {token.text}"
        previous = token.text
    return text


def encode_labels(tokens: Sequence[Token]) -> NDArray[np.int64]:
    """Return class indices (words, heads), with `IGNORED_LABEL` where a head does not apply."""
    clauses = [token.clause for token in tokens]
    following = next((clause for clause in reversed(clauses) if clause is not None), None)
    for index in reversed(range(len(tokens))):
        following = clauses[index] = following if clauses[index] is None else clauses[index]
    rows, previous, clause_row = [], None, [IGNORED_LABEL] * len(HEADS)
    for index, (token, clause) in enumerate(zip(tokens, clauses, strict=True)):
        if is_first := clause is not previous:
            clause_row = [IGNORED_LABEL] * len(HEADS)
            for head in CLAUSE_HEADS if clause else ():
                name = (clause or {}).get(head, HEADS[head][0])
                clause_row[_COLUMNS[head]] = CLASS_INDICES[head][name]
        row = clause_row[:] if token.clause is not None else [IGNORED_LABEL] * len(HEADS)
        row[_COLUMNS["role"]] = CLASS_INDICES["role"][token.role]
        row[_COLUMNS["boundary"]] = int(is_first and index > 0)
        for head in SPAN_HEADS.get(token.role, ()):
            row[_COLUMNS[head]] = CLASS_INDICES[head][token.labels.get(head, HEADS[head][0])]
        rows.append(row)
        previous = clause
    return np.array(rows, np.int64)


def compute_true_probabilities(tokens: Sequence[Token]) -> Probabilities:
    """Return what a perfect tagger would give for `tokens`."""
    probabilities = np.zeros((len(tokens), CLASS_COUNT), np.float32)
    columns = encode_labels(tokens).clip(0) + [head.start for head in HEAD_SLICES.values()]
    np.put_along_axis(probabilities, columns, 1, axis=1)
    return probabilities

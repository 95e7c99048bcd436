"""Word indices for the sentence encoder. This module does not import torch."""

from collections.abc import Sequence

import numpy as np

from drone_nav.geometry.frames import Array
from drone_nav.task.words import split_words

PADDING, UNKNOWN = 0, 1
FIRST_WORD = 2


def tokenize(texts: Sequence[str], vocabulary: Sequence[str]) -> Array:
    """Return the word indices (B, L) of `texts`, padded at the end."""
    indices = {word: index for index, word in enumerate(vocabulary, FIRST_WORD)}
    rows = [[indices.get(word, UNKNOWN) for word in split_words(text)] for text in texts]
    length = max(map(len, rows))
    return np.array([row + [PADDING] * (length - len(row)) for row in rows], np.int64)

"""Runs the encoder and its heads with NumPy."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import accumulate, batched
from typing import Any

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers

from drone_nav.language.encoder import (
    MASK_BIAS,
    MAX_PIECES,
    apply_linear,
    compute_softmax,
    encode_pieces,
)
from drone_nav.language.labels import HEAD_SLICES, Probabilities

MAX_WORD_PIECES = 8
WINDOW_MARGIN = 28
"""The pieces at each inner edge of a window that serve only as context."""
BATCH_SIZE = 16

type Arrays = Mapping[str, NDArray[Any]]


class WordPieces:
    """The encoder's tokenizer, over the pieces in `vocabulary`."""

    def __init__(self, vocabulary: Sequence[str]) -> None:
        self.vocabulary = vocabulary
        self.ids = {piece: index for index, piece in enumerate(vocabulary)}
        tokenizer = Tokenizer(models.WordPiece(self.ids))
        tokenizer.normalizer = normalizers.BertNormalizer()
        tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
        self._tokenizer = tokenizer.compile()
        self._split_word = lru_cache(maxsize=100_000)(self._encode_word)

    def __reduce__(self) -> tuple[type[WordPieces], tuple[Sequence[str]]]:
        return WordPieces, (self.vocabulary,)

    def _encode_word(self, word: str) -> list[int]:
        return self._tokenizer.encode(word).ids[:MAX_WORD_PIECES] or [self.ids["[UNK]"]]

    def split_words(self, words: Sequence[str]) -> tuple[list[int], list[int]]:
        """Return the piece ids of `words`, and the index of each word's first piece."""
        pieces = [self._split_word(word) for word in words]
        starts = [*accumulate(map(len, pieces), initial=0)][:-1]
        return [piece for word in pieces for piece in word], starts

    def pad_rows(self, rows: Sequence[Sequence[int]]) -> NDArray[np.int64]:
        """Return (B, T) ids: each row between [CLS] and [SEP], padded with 0."""
        ids = np.zeros((len(rows), max(map(len, rows)) + 2), np.int64)
        for padded, row in zip(ids, rows, strict=True):
            padded[: len(row) + 2] = [self.ids["[CLS]"], *row, self.ids["[SEP]"]]
        return ids


class Tagger:
    """Labels words, and classifies object descriptions into `kinds`.

    `weights["pieces"]` stays int8, with one `pieces.scale` a row. The other weights are float32.
    """

    def __init__(self, weights: Arrays, vocabulary: Sequence[str], kinds: Sequence[str]) -> None:
        self.weights, self.kinds = weights, kinds
        self.word_pieces = WordPieces(vocabulary)

    def _encode(self, rows: Sequence[Sequence[int]]) -> list[NDArray[np.float32]]:
        """Return the features (pieces, C) of each row of ids, in batches of similar length."""
        features = {}
        order = sorted(range(len(rows)), key=lambda index: len(rows[index]))
        for indices in batched(order, BATCH_SIZE, strict=False):
            ids = self.word_pieces.pad_rows([rows[index] for index in indices])
            embeddings = self.weights["pieces"][ids] * self.weights["pieces.scale"][ids]
            embeddings += self.weights["positions"][: ids.shape[1]]
            bias = (ids == 0)[:, None, None] * np.float32(MASK_BIAS)
            encoded = encode_pieces(np, self.weights, embeddings, bias)
            for index, row in zip(indices, encoded, strict=True):
                features[index] = row[1 : len(rows[index]) + 1]
        return [features[index] for index in range(len(rows))]

    def tag_words(self, texts: Sequence[Sequence[str]]) -> list[Probabilities]:
        """Return the label probabilities of each text, a non-empty sequence of words.

        A long text is read in overlapping windows, so the time is linear in its length.
        """
        size = MAX_PIECES - 2
        stride = size - 2 * WINDOW_MARGIN
        split = [self.word_pieces.split_words(words) for words in texts]
        starts = [range(0, max(len(ids) - size, 0) + stride, stride) for ids, _ in split]
        rows = [ids[s : s + size] for (ids, _), own in zip(split, starts, strict=True) for s in own]
        windows, results = iter(self._encode(rows)), []
        for (ids, word_starts), window_starts in zip(split, starts, strict=True):
            features = np.empty((len(ids), self.weights["pieces"].shape[1]), np.float32)
            for start in window_starts:
                margin = WINDOW_MARGIN if start else 0
                features[start + margin : start + size] = next(windows)[margin:]
            logits = apply_linear(self.weights, "labels", features[word_starts])
            heads = [compute_softmax(np, logits[:, head]) for head in HEAD_SLICES.values()]
            results.append(np.concatenate(heads, 1))
        return results

    def classify_description(self, words: Sequence[str]) -> NDArray[np.float32]:
        """Return the probability (kinds,) that the description in `words` names each kind."""
        ids, _ = self.word_pieces.split_words(["the", *words])
        features = self._encode([ids[: MAX_PIECES - 2]])[0].mean(0)
        return np.asarray(0.5 + 0.5 * np.tanh(apply_linear(self.weights, "kinds", features) / 2))

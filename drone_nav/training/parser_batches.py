"""The parser's training examples, and their packing into fixed-length rows."""

from collections.abc import Sequence
from random import Random
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from drone_nav.assets.catalogue import BUILT_IN_CATALOGUE, Catalogue
from drone_nav.data.text.corpus_labels import CorpusExample, label_candidates
from drone_nav.data.text.examples import sample_tokens
from drone_nav.data.text.grammar import load_grammar
from drone_nav.data.text.names import NameSampler
from drone_nav.data.text.noise import add_typo
from drone_nav.data.text.tokens import IGNORED_LABEL, encode_labels
from drone_nav.language.encoder import MAX_PIECES
from drone_nav.language.labels import HEADS
from drone_nav.language.lexicon import normalize_name
from drone_nav.language.tagger import WINDOW_MARGIN, Tagger
from drone_nav.language.words import find_words

NAME_FRACTION = 0.2
MASK_RATE = 0.03
"""The fraction of pieces that are hidden, so that no single word is relied on."""


class TextExample(NamedTuple):
    words: Sequence[str]
    labels: NDArray[np.int64]
    """(words, heads)."""


class NameExample(NamedTuple):
    description: str
    kinds: Sequence[str]


type Example = TextExample | NameExample | CorpusExample


class ParserBatch(NamedTuple):
    """Examples packed into R rows of `MAX_PIECES`. Indices are into the flattened rows."""

    ids: Tensor
    positions: Tensor
    example_indices: Tensor
    """(R, T): which example each piece belongs to, or -1 for padding."""
    word_indices: Tensor
    word_labels: Tensor
    """(words, heads), for the `TextExample`s."""
    name_pooling: Tensor
    """(names, pieces): the indices of each name's pieces, padded with -1."""
    name_labels: Tensor
    """(names, kinds)."""
    corpus: list[tuple[Tensor, Tensor, Tensor]]
    """For each `CorpusExample`: word indices, candidate labels (K, words, heads), log weights."""


def _sample_name_example(rng: Random, names: NameSampler) -> NameExample:
    if rng.random() < 0.45:
        text = (
            names.sample_any(rng, 1)
            if rng.random() < 0.4
            else names.sample_unknown(rng, load_grammar())
        )
        fits = names.lexicon.match(text) or {}
    else:
        text, fits = names.sample(rng, rng.choice(names.kinds), rng.choice(("any", "rare")))
    words = [add_typo(rng, word) if rng.random() < 0.1 else word for word in text.split()]
    return NameExample(" ".join(words), [kind for kind, fit in fits.items() if fit == 1])


def sample_examples(
    rng: Random, count: int, catalogue: Catalogue = BUILT_IN_CATALOGUE
) -> list[Example]:
    """Return `count` generated instructions and object descriptions."""
    names, examples = NameSampler(catalogue), list[Example]()
    for _ in range(count):
        if rng.random() < NAME_FRACTION:
            examples.append(_sample_name_example(rng, names))
        else:
            tokens = sample_tokens(rng, names)
            examples.append(TextExample([token.text for token in tokens], encode_labels(tokens)))
    return examples


def _crop_window(
    rng: Random, ids: list[int], starts: list[int], labels: NDArray[np.int64]
) -> tuple[list[int], NDArray[np.int64], NDArray[np.int64]]:
    """Return a window as the tagger reads it, with the words outside its inner margins."""
    size, word_starts = MAX_PIECES - 2, np.array(starts)
    if len(ids) <= size:
        return ids, word_starts, labels
    offset = rng.choice((0, len(ids) - size, rng.randrange(len(ids) - size + 1)))
    low = offset + WINDOW_MARGIN * (offset > 0)
    high = offset + size - WINDOW_MARGIN * (offset + size < len(ids))
    is_kept = (low <= word_starts) & (word_starts < high)
    return ids[offset : offset + size], word_starts[is_kept] - offset, labels[..., is_kept, :]


def pack_examples(rng: Random, tagger: Tagger, examples: Sequence[Example]) -> ParserBatch:
    """Return `examples` in as few rows as first-fit packing gives."""
    pieces, free = tagger.word_pieces, list[int]()
    shape = (len(examples), MAX_PIECES)
    ids, positions, owners = np.zeros(shape, int), np.zeros(shape, int), np.full(shape, -1)

    def add_row(index: int, row_ids: list[int], mask_rate: float) -> int:
        """Return the flat index of the first piece of `row_ids`."""
        row_ids = [pieces.ids["[MASK]"] if rng.random() < mask_rate else i for i in row_ids]
        length = len(row_ids) + 2
        row = next((row for row, room in enumerate(free) if room >= length), len(free))
        free.extend([MAX_PIECES] * (row == len(free)))
        start, free[row] = MAX_PIECES - free[row], free[row] - length
        columns = slice(start, start + length)
        ids[row, columns] = [pieces.ids["[CLS]"], *row_ids, pieces.ids["[SEP]"]]
        positions[row, columns], owners[row, columns] = range(length), index
        return row * MAX_PIECES + start + 1

    word_indices = [np.empty(0, int)]
    word_labels = [np.full((0, len(HEADS)), IGNORED_LABEL)]
    name_pooling, name_labels, corpus = [], [], []
    for index, example in enumerate(examples):
        if isinstance(example, NameExample):
            words = ["the", *normalize_name(example.description).split()]
            name_ids = pieces.split_words(words)[0][:16]
            start = add_row(index, name_ids, 0)
            name_pooling.append([*range(start, start + len(name_ids)), *[-1] * 16][:16])
            name_labels.append([kind in example.kinds for kind in tagger.kinds])
        elif isinstance(example, TextExample):
            row, starts, labels = _crop_window(
                rng, *pieces.split_words(example.words), example.labels
            )
            word_indices.append(add_row(index, row, MASK_RATE * 2 * rng.randrange(2)) + starts)
            word_labels.append(labels)
        else:
            words = [word.text for word in find_words(example.text)]
            row, starts, labels = _crop_window(
                rng, *pieces.split_words(words), label_candidates(example)
            )
            weights = torch.tensor([weight for _, weight in example.candidates]).log()
            corpus.append(
                (torch.tensor(add_row(index, row, 0) + starts), torch.tensor(labels), weights)
            )
    return ParserBatch(
        torch.tensor(ids[: len(free)]),
        torch.tensor(positions[: len(free)]),
        torch.tensor(owners[: len(free)]),
        torch.tensor(np.concatenate(word_indices)),
        torch.tensor(np.concatenate(word_labels)),
        torch.tensor(name_pooling, dtype=torch.long).reshape(-1, 16),
        torch.tensor(name_labels, dtype=torch.float32).reshape(-1, len(tagger.kinds)),
        corpus,
    )

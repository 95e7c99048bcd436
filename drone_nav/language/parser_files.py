"""The parser's file: safetensors, with int8 matrices and the vocabulary in its header."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from drone_nav.errors import InputError
from drone_nav.io.array_files import VersionedHeader, read_arrays, write_arrays
from drone_nav.language.encoder import ENCODER_NAME
from drone_nav.language.labels import HEADS
from drone_nav.language.tagger import Tagger

type ExtraNames = Mapping[str, Sequence[str]]
"""The kinds that each further word or phrase names."""


class _Header(VersionedHeader):
    encoder: str = ENCODER_NAME
    heads: dict[str, tuple[str, ...]]
    kinds: list[str]
    vocabulary: str
    """The word pieces, separated by spaces."""
    extra_names: dict[str, list[str]]


def quantize_matrix(matrix: NDArray[Any], axis: int) -> tuple[NDArray[np.int8], NDArray[Any]]:
    """Return int8 values and the float32 scales, constant along `axis`, that multiply them."""
    scale = np.abs(matrix).max(axis, keepdims=True).clip(1e-12).astype(np.float32) / 127
    return (matrix / scale).round().astype(np.int8), scale


def write_parser_file(path: Path, tagger: Tagger, extra_names: ExtraNames) -> None:
    """Write atomically. The matrices of the encoder's layers are quantised."""
    arrays = dict(tagger.weights)
    for name, array in tagger.weights.items():
        if name.startswith("layers.") and array.ndim == 2:
            arrays[name], arrays[f"{name}.scale"] = quantize_matrix(array, axis=0)
    header = _Header(
        heads=HEADS,
        kinds=[*tagger.kinds],
        vocabulary=" ".join(tagger.word_pieces.vocabulary),
        extra_names={name: sorted(kinds) for name, kinds in extra_names.items()},
    )
    write_arrays(path, arrays, header)


def read_parser_file(path: Path) -> tuple[Tagger, ExtraNames]:
    """Return what `write_parser_file` wrote. Raises `InputError`."""
    arrays, header = read_arrays(path, _Header)
    if header.heads != HEADS:
        raise InputError(f"{path}, field heads: not the labels of this version's parser")
    for name in [name for name in arrays if name.endswith(".weight.scale")]:
        matrix_name = name.removesuffix(".scale")
        arrays[matrix_name] = arrays[matrix_name] * arrays.pop(name)
    return Tagger(arrays, header.vocabulary.split(" "), header.kinds), header.extra_names

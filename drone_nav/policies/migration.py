"""Converts the settings and weights of formats 1 to 3 to format 4, with the same behaviour."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from drone_nav.io.array_files import Arrays
from drone_nav.language.stored_reader import ReaderHeader, StoredReader, get_weight_shapes
from drone_nav.policies.config import ModelConfig
from drone_nav.policies.default.grounding import LegGrounding
from drone_nav.policies.metadata import MODEL_FORMAT, ModelMetadata
from drone_nav.policies.parser_files import check_shapes
from drone_nav.task.episode import MOVES, TURNS

READER_PREFIX = "stage1.reader."
FIRST_CONVOLUTION = "stage1.lingunet.downs.0.0.weight"
GIST_PROJECTION = "stage1.prompt.nuance.weight"
FORMAT_1_MOVE_COUNT = 16
NEVER_LOGIT = -20.0
FIRST_LOGIT_ARGUMENT = 10
"""The outputs of the reader's `asks` head are logits from this index on."""


class MigratedModel(NamedTuple):
    config: ModelConfig
    metadata: ModelMetadata
    arrays: Arrays
    """The network's weights, and any other arrays of the file, such as an optimiser's."""
    reader: StoredReader | None


def _migrate_format1_planner(arrays: Arrays, width: int) -> Arrays:
    """Format 1 generated LingUNet's kernels from the reader's clause embedding alone."""
    arrays = arrays | {
        "stage1.prompt.program.weight": np.zeros((width, len(MOVES) + len(TURNS)), np.float32),
        GIST_PROJECTION: np.eye(width, dtype=np.float32),
        "stage1.grounding.free_gain": np.zeros(1, np.float32),
    }
    if (weight := arrays.get(FIRST_CONVOLUTION)) is not None and weight.ndim == 4:
        added_count = max(LegGrounding.OUTPUT_CHANNELS - weight.shape[1], 0)
        arrays[FIRST_CONVOLUTION] = np.pad(weight, ((0, 0), (0, added_count), (0, 0), (0, 0)))
    return arrays


def _migrate_reader(weights: Arrays, version: int, shapes: dict[str, tuple[int, ...]]) -> Arrays:
    """Add the heads and moves of later formats, with weights that never select them."""
    added = {1: ("pieces", "meaning.", "strange.", "asks.", "angle."), 2: ("angle.",), 3: ()}[
        version
    ]
    weights = weights | {
        name: np.zeros(shape, np.float32)
        for name, shape in shapes.items()
        if name.startswith(added)
    }
    if version == 1:
        weights["strange.bias"][:] = weights["asks.2.bias"][FIRST_LOGIT_ARGUMENT:] = NEVER_LOGIT
        indices = [FORMAT_1_MOVE_COUNT] * (len(MOVES) - FORMAT_1_MOVE_COUNT)
        for name, value in (("program.weight", 0), ("program.bias", NEVER_LOGIT)):
            if len(rows := weights.get(name, ())) >= FORMAT_1_MOVE_COUNT:
                kept = rows[: FORMAT_1_MOVE_COUNT + len(TURNS)]
                weights[name] = np.insert(kept, indices, value, axis=0)
    return weights


def migrate_model(
    path: Path, config: ModelConfig, metadata: ModelMetadata, arrays: Arrays
) -> MigratedModel:
    """Convert the contents of the model file or checkpoint at `path`, of `metadata.format`."""
    version, language = metadata.format, config.language
    if version == 1:
        language = language.replace(encoder=None, reader_width=language.width)
        config = config.replace(language=language)
    current = ModelMetadata(**metadata.get_model_fields())
    if version == MODEL_FORMAT or language.grounding == "sentence":
        return MigratedModel(config, current, arrays, None)
    if version == 1:
        arrays = _migrate_format1_planner(arrays, language.width)
    has_gist = bool(np.any(arrays.get(GIST_PROJECTION, 0)))
    header = ReaderHeader(
        words=metadata.words, pieces=metadata.pieces, kinds=metadata.kinds, has_gist=has_gist
    )
    shapes = get_weight_shapes(header, language.reader_width, language.piece_width)
    names = {name for name in arrays if name.startswith(READER_PREFIX)}
    weights = {name.removeprefix(READER_PREFIX): arrays[name] for name in names}
    weights = _migrate_reader(weights, version, shapes)
    check_shapes(path, weights, shapes)
    arrays = {name: array for name, array in arrays.items() if name not in names}
    current = current.model_copy(update={"words": []})
    return MigratedModel(config, current, arrays, StoredReader(header, weights))

"""A model on disk: a directory with `model.safetensors` and, optionally, the model's own parser."""

from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import nn

from drone_nav.errors import InputError
from drone_nav.geometry.frames import Array
from drone_nav.io.array_files import Arrays, read_arrays, write_arrays
from drone_nav.policies.metadata import ModelCard
from drone_nav.policies.migration import migrate_model
from drone_nav.policies.network import Navigator
from drone_nav.policies.onnx.graphs import CARD_FILE
from drone_nav.policies.parser_files import check_shapes, load_own_parser, save_parser

MODEL_FILE = "model.safetensors"
SHIPPED_MODEL_DIRECTORY = Path(__file__).parent / "shipped"


def get_weights(module: nn.Module) -> Arrays:
    """Return a copy of `module.state_dict()`, as arrays."""
    return {name: value.cpu().numpy().copy() for name, value in module.state_dict().items()}


def load_weights(module: nn.Module, arrays: Arrays) -> None:
    """Load those weights of `module` that are in `arrays`, and ignore the other arrays."""
    weights = {name: torch.tensor(arrays[name]) for name in module.state_dict() if name in arrays}
    module.load_state_dict(weights, strict=False)


def _to_storage_precision(array: Array) -> Array:
    """Matrices are stored as float16, which halves the file and barely changes a flight."""
    return array.astype(np.float16) if array.dtype == np.float32 and array.ndim > 1 else array


def save_model(directory: Path, model: Navigator[Any], training: dict[str, Any]) -> None:
    """Write `model` in the newest format, with `training` in its header. The parser is written
    first, so that a directory with a model file is complete."""
    if model.own_parser:
        save_parser(directory, model.own_parser)
    card = ModelCard(config=model.config, training=training, **model.metadata.get_model_fields())
    arrays = {name: _to_storage_precision(array) for name, array in get_weights(model).items()}
    write_arrays(directory / MODEL_FILE, arrays, card)


def load_model(folder: str | Path | None = None) -> Navigator[Any]:
    """Load the model in the directory `folder`, or the shipped one. Raises `InputError`."""
    directory = SHIPPED_MODEL_DIRECTORY if folder is None else Path(folder)
    path = directory / MODEL_FILE
    if not path.is_file():
        hint = f"; did you mean {directory / 'model'}?" if (directory / "model").is_dir() else ""
        if (directory / CARD_FILE).exists():
            hint = "; this needs the model from which it was exported"
        raise InputError(f"{directory}: not a model directory, since it has no {MODEL_FILE}{hint}")
    arrays, card = read_arrays(path, ModelCard)
    config, metadata, arrays, reader = migrate_model(path, card.config, card, arrays)
    with torch.random.fork_rng(devices=[]):
        model = metadata.create_network(config)
    check_shapes(path, arrays, {name: tuple(t.shape) for name, t in model.state_dict().items()})
    load_weights(model, arrays)
    model.own_parser = reader or load_own_parser(directory, config.language)
    return model.eval()


def select_device(local_rank: int = 0) -> torch.device:
    """Return the GPU of `local_rank`, assigned round-robin, or the CPU if there is none."""
    gpu_count = torch.cuda.device_count() if torch.cuda.is_available() else 0
    return torch.device(f"cuda:{local_rank % gpu_count}" if gpu_count else "cpu")

"""Trains the shipped parser from the pretrained encoder.

python -m drone_nav.training.parser_pretraining FILE [--device cuda] [--workers N] [--steps N]
"""

import argparse
import json
from pathlib import Path

import numpy as np
from huggingface_hub import hf_hub_download
from safetensors.numpy import load_file

from drone_nav.language.encoder import ENCODER_NAME, MAX_PIECES
from drone_nav.language.labels import CLASS_COUNT
from drone_nav.language.lexicon import get_lexicon
from drone_nav.language.parser import Parser
from drone_nav.language.parser_files import quantize_matrix
from drone_nav.language.tagger import Tagger
from drone_nav.training.parser_training import ParserTrainingConfig, train_parser

_LAYER_MODULES = {
    "attention": ("attention.self.query", "attention.self.key", "attention.self.value"),
    "mix": ("attention.output.dense",),
    "mix_norm": ("attention.output.LayerNorm",),
    "expand": ("intermediate.dense",),
    "contract": ("output.dense",),
    "contract_norm": ("output.LayerNorm",),
}
"""The BERT modules whose outputs are concatenated into each of a layer's own."""


def create_untrained_parser(encoder_name: str = ENCODER_NAME) -> Parser:
    """Return the BERT encoder `encoder_name` from the Hugging Face hub, with heads of zeros.

    Only the ASCII word pieces and the degree sign are kept.
    """
    source = load_file(hf_hub_download(encoder_name, "model.safetensors"))
    tokenizer = Path(hf_hub_download(encoder_name, "tokenizer.json")).read_text(encoding="utf-8")
    ids = {
        piece: index
        for piece, index in json.loads(tokenizer)["model"]["vocab"].items()
        if (piece.isascii() or piece == "°") and not piece.startswith("[unused")
    }
    embeddings = source["embeddings.word_embeddings.weight"][[*ids.values()]]
    weights = dict(
        zip(("pieces", "pieces.scale"), quantize_matrix(embeddings, axis=1), strict=True)
    )
    positions = source["embeddings.position_embeddings.weight"][:MAX_PIECES]
    weights["positions"] = positions + source["embeddings.token_type_embeddings.weight"][0]
    layer_count = sum(name.endswith("query.weight") for name in source)
    for part in ("weight", "bias"):
        weights[f"input_norm.{part}"] = source[f"embeddings.LayerNorm.{part}"]
        for layer in range(layer_count):
            for name, modules in _LAYER_MODULES.items():
                arrays = [source[f"encoder.layer.{layer}.{module}.{part}"].T for module in modules]
                weights[f"layers.{layer}.{name}.{part}"] = np.concatenate(arrays, -1).copy()
    kinds = list(get_lexicon().words)
    for name, size, bias in (("labels", CLASS_COUNT, 0), ("kinds", len(kinds), -4)):
        weights[f"{name}.weight"] = np.zeros((embeddings.shape[1], size), np.float32)
        weights[f"{name}.bias"] = np.full(size, bias, np.float32)
    return Parser(Tagger(weights, [*ids], kinds))


def main() -> None:
    defaults = ParserTrainingConfig()
    command = argparse.ArgumentParser(description="Train the parser from the pretrained encoder.")
    command.add_argument("file", type=Path, help="the parser file to write")
    command.add_argument("--device", default=defaults.device)
    command.add_argument("--workers", type=int, default=defaults.worker_count)
    command.add_argument("--steps", type=int, default=defaults.step_count)
    arguments = command.parse_args()
    if arguments.file.exists() or not arguments.file.parent.is_dir():
        command.error(f"{arguments.file}: must be a new file in an existing directory")
    config = defaults.replace(
        device=arguments.device, worker_count=arguments.workers, step_count=arguments.steps
    )
    parser = train_parser(
        create_untrained_parser(),
        config=config,
        report_loss=lambda step, loss: print(f"step {step}: loss {loss:.4f}", flush=True),
    )
    parser.save(arguments.file)


if __name__ == "__main__":
    main()

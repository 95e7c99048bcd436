"""The BERT forward pass, written once for NumPy arrays (inference) and torch tensors (training)."""

from collections.abc import Callable, Mapping
from types import ModuleType
from typing import Any

ENCODER_NAME = "sentence-transformers/all-MiniLM-L6-v2"
ATTENTION_HEAD_COUNT = 12
MASK_BIAS = -1e4
MAX_PIECES = 128
"""The length of the position table, and so of one window of text."""

type Tensor = Any
"""A NumPy array or a torch tensor."""
type Weights = Mapping[str, Tensor]
"""Matrices have shape (inputs, outputs)."""


def apply_linear(weights: Weights, name: str, inputs: Tensor) -> Tensor:
    return inputs @ weights[f"{name}.weight"] + weights[f"{name}.bias"]


def compute_softmax(backend: ModuleType, logits: Tensor) -> Tensor:
    """Return the softmax over the last axis. `backend` is `numpy` or `torch`."""
    exponentials = backend.exp(logits - backend.amax(logits, -1, keepdims=True))
    return exponentials / exponentials.sum(-1, keepdims=True)


def _normalize_layer(weights: Weights, name: str, inputs: Tensor) -> Tensor:
    centred = inputs - inputs.mean(-1, keepdims=True)
    scale = ((centred * centred).mean(-1, keepdims=True) + 1e-12) ** -0.5
    return centred * scale * weights[f"{name}.weight"] + weights[f"{name}.bias"]


def count_layers(weights: Weights) -> int:
    return sum(name.endswith("attention.weight") for name in weights)


def encode_pieces(
    backend: ModuleType,
    weights: Weights,
    embeddings: Tensor,
    attention_bias: Tensor,
    dropout: Callable[[Tensor], Tensor] = lambda inputs: inputs,
) -> Tensor:
    """Return the features (B, T, C) of `embeddings` (B, T, C): pieces plus positions.

    `attention_bias`, which broadcasts to (B, heads, T, T), is 0 where a piece may attend to
    another, and `MASK_BIAS` elsewhere. The activation is the sigmoid approximation of GELU.
    """
    batch_size, length, width = embeddings.shape
    hidden = embeddings.reshape(-1, width)
    hidden = dropout(_normalize_layer(weights, "input_norm", hidden))
    for layer in range(count_layers(weights)):
        prefix = f"layers.{layer}"
        projected = apply_linear(weights, f"{prefix}.attention", hidden)
        projected = projected.reshape(batch_size, length, 3, ATTENTION_HEAD_COUNT, -1)
        query, key, value = (projected[:, :, index].swapaxes(1, 2) for index in range(3))
        logits = query @ key.swapaxes(2, 3) * query.shape[-1] ** -0.5
        attention = compute_softmax(backend, logits + attention_bias)
        mixed = (attention @ value).swapaxes(1, 2).reshape(-1, width)
        hidden = hidden + dropout(apply_linear(weights, f"{prefix}.mix", mixed))
        hidden = _normalize_layer(weights, f"{prefix}.mix_norm", hidden)
        half = apply_linear(weights, f"{prefix}.expand", hidden) * 0.5
        activated = half + half * backend.tanh(half * 1.702)
        hidden = hidden + dropout(apply_linear(weights, f"{prefix}.contract", activated))
        hidden = _normalize_layer(weights, f"{prefix}.contract_norm", hidden)
    return hidden.reshape(batch_size, length, width)

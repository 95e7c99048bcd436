"""The parser's network as a torch module, and its loss."""

from collections.abc import Sequence
from functools import partial
from random import Random

import torch
from torch import Tensor, nn
from torch.nn import functional

from drone_nav.data.text.tokens import IGNORED_LABEL
from drone_nav.language.encoder import MASK_BIAS, apply_linear, count_layers, encode_pieces
from drone_nav.language.labels import CLAUSE_HEADS, HEAD_SLICES, HEADS
from drone_nav.language.parser import Parser
from drone_nav.language.tagger import Tagger
from drone_nav.training.parser_batches import Example, ParserBatch, pack_examples

DROPOUT = 0.1
HEAD_WEIGHTS = {
    "role": 3,
    "boundary": 3,
    "side": 1.5,
    "selector": 0.3,
    "reference": 0.3,
    "scope": 0.1,
}
"""Those of other heads are 1."""
NAME_WEIGHT = 0.1


class ParserModule(nn.Module):
    """A trainable copy of `parser`. The piece embeddings and the lowest layers stay frozen."""

    embeddings: Tensor

    def __init__(self, parser: Parser, frozen_layer_count: int = 0) -> None:
        super().__init__()
        self.parser, weights = parser, dict(parser.tagger.weights)
        embeddings = torch.tensor(weights.pop("pieces") * weights.pop("pieces.scale"))
        self.register_buffer("embeddings", embeddings, persistent=False)
        self._names = list(weights)
        self.weights = nn.ParameterList(torch.tensor(array) for array in weights.values())
        self.depths = [self._get_depth(name, count_layers(weights)) for name in weights]
        """For each of `weights`: 0 for the input, 1 for the first layer, and so on to the heads."""
        for depth, weight in zip(self.depths, self.weights, strict=True):
            weight.requires_grad_(depth > frozen_layer_count or not frozen_layer_count)

    @staticmethod
    def _get_depth(name: str, layer_count: int) -> int:
        if name.startswith("layers."):
            return int(name.split(".")[1]) + 1
        return layer_count + 1 if name.startswith(("labels", "kinds")) else 0

    def forward(self, batch: ParserBatch) -> tuple[Tensor, Tensor]:
        """Return the label logits (pieces, CLASS_COUNT) and the names' logits (names, kinds)."""
        weights = dict(zip(self._names, self.weights, strict=True))
        owners = batch.example_indices
        bias = (owners[:, None, :, None] != owners[:, None, None, :]) * MASK_BIAS
        inputs = self.embeddings[batch.ids] + functional.embedding(
            batch.positions, weights["positions"]
        )
        dropout = partial(functional.dropout, p=DROPOUT, training=self.training)
        features = encode_pieces(torch, weights, inputs, bias, dropout).flatten(0, 1)
        is_piece = (batch.name_pooling >= 0)[..., None]
        pooled = (features[batch.name_pooling] * is_piece).sum(1) / is_piece.sum(1)
        return apply_linear(weights, "labels", features), apply_linear(weights, "kinds", pooled)

    def to_parser(self) -> Parser:
        """Return a parser with the current weights."""
        tagger = self.parser.tagger
        weights = dict(tagger.weights) | {
            name: weight.detach().cpu().numpy().copy()
            for name, weight in zip(self._names, self.weights, strict=True)
        }
        trained = Tagger(weights, tagger.word_pieces.vocabulary, tagger.kinds)
        return Parser(trained, self.parser.extra_names)


def _compute_log_likelihoods(logits: Tensor, labels: Tensor) -> Tensor:
    """Return log probabilities (..., words, heads) of `labels`, and 0 where they are ignored."""
    heads = [logits[:, head].float().log_softmax(1) for head in HEAD_SLICES.values()]
    starts = labels.new_tensor([head.start for head in HEAD_SLICES.values()])
    log_probabilities = torch.cat(heads, 1).expand(*labels.shape[:-1], -1)
    return log_probabilities.gather(-1, labels.clamp(min=0) + starts) * (labels != IGNORED_LABEL)


def compute_batch_loss(module: ParserModule, batch: ParserBatch) -> Tensor:
    """Return the sum of the cross-entropies of generated text, of names and of corpus clauses.

    A corpus clause's likelihood is the weighted sum over its candidates.
    """
    logits, name_logits = module(batch)
    likelihoods = _compute_log_likelihoods(logits[batch.word_indices], batch.word_labels)
    means = likelihoods.sum(0) / (batch.word_labels != IGNORED_LABEL).sum(0).clamp(min=1)
    loss = -(means * means.new_tensor([HEAD_WEIGHTS.get(head, 1) for head in HEADS])).sum()
    name_loss = functional.binary_cross_entropy_with_logits(
        name_logits.float(), batch.name_labels, reduction="sum"
    )
    loss = loss + NAME_WEIGHT * name_loss / max(len(name_logits), 1)
    is_clause_head = torch.tensor([head in CLAUSE_HEADS for head in HEADS], device=logits.device)
    for word_indices, labels, log_weights in batch.corpus:
        sums = _compute_log_likelihoods(logits[word_indices], labels).sum(1)
        scores = torch.where(is_clause_head, sums / len(word_indices), sums).sum(1)
        loss = loss - (scores + log_weights.log_softmax(0)).logsumexp(0) / len(batch.corpus)
    return loss


def compute_loss(module: ParserModule, examples: Sequence[Example], rng: Random) -> Tensor:
    """Return the loss of `examples`. `rng` samples the masked pieces and the windows."""
    batch = pack_examples(rng, module.parser.tagger, examples)
    return compute_batch_loss(module, move_batch(batch, module.embeddings.device))


def move_batch(batch: ParserBatch, device: torch.device) -> ParserBatch:
    corpus = [(a.to(device), b.to(device), c.to(device)) for a, b, c in batch.corpus]
    return ParserBatch._make([*(tensor.to(device) for tensor in batch[:-1]), corpus])

"""Fine-tunes a parser on generated text, mixed with a corpus if one is given."""

import itertools
import time
from collections.abc import Callable, Iterator, Sequence
from random import Random

import torch
from pydantic import Field
from torch.utils.data import DataLoader, IterableDataset, get_worker_info

from drone_nav.assets.catalogue import BUILT_IN_CATALOGUE, Catalogue
from drone_nav.data.text.corpus_labels import CorpusExample
from drone_nav.io.validation import Settings
from drone_nav.language.parser import Parser
from drone_nav.language.tagger import Tagger
from drone_nav.training.parser_batches import ParserBatch, pack_examples, sample_examples
from drone_nav.training.parser_module import ParserModule, compute_batch_loss, move_batch

WARMUP_FRACTION = 0.05
LAYER_DECAY = 0.85
"""The ratio of each layer's learning rate to that of the layer above."""
HEAD_RATE_FACTOR = 5


class ParserTrainingConfig(Settings):
    step_count: int = Field(default=5000, ge=1)
    max_seconds: float | None = Field(default=None, gt=0)
    """If given, the schedule is compressed so as to end within this time."""
    batch_size: int = Field(default=48, ge=1)
    learning_rate: float = Field(default=3e-4, gt=0)
    """That of the top layer."""
    frozen_layer_count: int = Field(default=0, ge=0)
    corpus_fraction: float = Field(default=0.5, ge=0, le=1)
    worker_count: int = Field(default=0, ge=0)
    """Processes that generate text. With 0 the trainer's own does."""
    seed: int = 0
    device: str = "cpu"


class _BatchStream(IterableDataset[ParserBatch]):
    def __init__(
        self,
        tagger: Tagger,
        catalogue: Catalogue,
        config: ParserTrainingConfig,
        corpus: Sequence[CorpusExample],
    ) -> None:
        self._vocabulary, self._kinds = tagger.word_pieces.vocabulary, tagger.kinds
        self._catalogue, self._config, self._corpus = catalogue, config, corpus

    def __iter__(self) -> Iterator[ParserBatch]:
        config, worker = self._config, get_worker_info()
        rng = Random(f"{config.seed} {worker.id if worker else 0}")
        tagger = Tagger({}, self._vocabulary, self._kinds)
        corpus_count = round(config.batch_size * config.corpus_fraction) if self._corpus else 0
        while True:
            generated = sample_examples(rng, config.batch_size - corpus_count, self._catalogue)
            chosen = [rng.choice(self._corpus) for _ in range(corpus_count)]
            yield pack_examples(rng, tagger, [*generated, *chosen])


def _create_optimizer(module: ParserModule, learning_rate: float) -> torch.optim.Optimizer:
    top, groups = max(module.depths), []
    for depth in range(top + 1):
        pairs = zip(module.weights, module.depths, strict=True)
        factor = HEAD_RATE_FACTOR if depth == top else LAYER_DECAY ** (top - 1 - depth)
        if weights := [weight for weight, own in pairs if own == depth and weight.requires_grad]:
            groups.append({"params": weights, "peak_lr": learning_rate * factor})
    return torch.optim.AdamW(groups, weight_decay=0.01, fused=True)


def train_parser(
    parser: Parser,
    catalogue: Catalogue = BUILT_IN_CATALOGUE,
    config: ParserTrainingConfig | None = None,
    corpus: Sequence[CorpusExample] = (),
    report_loss: Callable[[int, float], None] | None = None,
) -> Parser:
    """Return a fine-tuned copy of `parser`. `report_loss` gets the step index and the loss."""
    config = config or ParserTrainingConfig()
    torch.manual_seed(config.seed)
    device = torch.device(config.device)
    module = ParserModule(parser, config.frozen_layer_count).to(device)
    optimizer = _create_optimizer(module, config.learning_rate)
    stream = _BatchStream(parser.tagger, catalogue, config, corpus)
    batches = DataLoader(stream, batch_size=None, num_workers=config.worker_count)
    start_time = time.monotonic()
    for step, batch in enumerate(itertools.islice(batches, config.step_count)):
        elapsed = (time.monotonic() - start_time) / (config.max_seconds or float("inf"))
        if (progress := max((step + 0.5) / config.step_count, elapsed)) >= 1:
            break
        for group in optimizer.param_groups:
            group["lr"] = group["peak_lr"] * min(progress / WARMUP_FRACTION, 1 - progress)
        with torch.autocast(device.type, torch.bfloat16, enabled=device.type == "cuda"):
            loss = compute_batch_loss(module, move_batch(batch, device))
        optimizer.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(module.parameters(), 1)
        optimizer.step()
        if report_loss and step % 100 == 0:
            report_loss(step, loss.item())
    return module.to_parser()

"""Fine-tunes the parser on a user's corpus, mixed with generated text."""

from random import Random
from typing import Any

import torch
from torch import Tensor

from drone_nav.language.parser import Parser, load_parser
from drone_nav.training.parser_batches import sample_examples
from drone_nav.training.parser_file import ParserFile
from drone_nav.training.parser_module import ParserModule, compute_loss
from drone_nav.training.trainer import Trainer, TrainerSetup, get_lr_scale

FROZEN_LAYER_COUNT = 3
ENCODER_LR_SCALE = 0.1
"""The pretrained layers' learning rate, as a fraction of `reading_rate`."""
WARM_UP_STEPS = 10
MAX_GRADIENT_NORM = 1.0


class CorpusParserTrainer(Trainer):
    """Its weights are saved as the model's parser. Its optimiser restarts when a run resumes."""

    name = "parser"

    def __init__(self, setup: TrainerSetup) -> None:
        super().__init__(setup)
        self.settings, self._catalogue = setup.config.supervised, setup.metadata.create_catalogue()
        own_parser = setup.parser and setup.parser.load_parser(setup.config.model.language)
        parser = own_parser if isinstance(own_parser, Parser) else load_parser()
        torch.manual_seed(self.config.seed)
        self.module = ParserModule(parser.with_lexicon(setup.corpus.lexicon), FROZEN_LAYER_COUNT)
        self.module.to(self.device)
        layers, heads, head_depth = list[Tensor](), list[Tensor](), max(self.module.depths)
        for weight, depth in zip(self.module.weights, self.module.depths, strict=True):
            if weight.requires_grad:
                (heads if depth == head_depth else layers).append(weight)
        groups: list[dict[str, Any]] = [
            {"params": layers, "lr_scale": ENCODER_LR_SCALE},
            {"params": heads},
        ]
        self.optimiser = torch.optim.AdamW(
            groups,
            betas=(0.9, 0.98),
            weight_decay=self.settings.weight_decay,
            fused=True,
        )

    def run_step(self, progress: float) -> dict[str, float]:
        settings, rng = self.settings, Random(f"parser {self.seed} {self.step_count}")
        count = self.count_corpus_samples(rng, settings.texts)
        examples = rng.choices(self.setup.corpus.examples, k=count)
        generated = sample_examples(rng, settings.texts - len(examples), self._catalogue)
        loss = compute_loss(self.module, [*examples, *generated], rng)
        self.step_count += 1
        scale = min(self.step_count / WARM_UP_STEPS, get_lr_scale(progress * settings.anneal))
        learning_rate = settings.reading_rate * scale
        self.apply_gradients(settings.language * loss, learning_rate, MAX_GRADIENT_NORM)
        return {"loss": loss.item()}

    def export_parser(self) -> ParserFile | None:
        return ParserFile.from_parser(self.module.to_parser())

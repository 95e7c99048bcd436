"""Pretrains PVN2's sentence encoder on text alone.

On flights alone it learns so slowly that Stage 1 learns to infer the goal from where the oracle
looked, which carries no information once the model flies by itself.
"""

from collections.abc import Sequence
from typing import cast

import torch
from torch import Tensor, nn
from torch.nn import functional

from drone_nav.policies.pvn2.network import Pvn2Navigator
from drone_nav.task.episode import MOVES, TURNS, SegmentLabel
from drone_nav.training.map_losses import LayoutBatch, compute_mention_loss
from drone_nav.training.trainer import NetworkTrainer, get_lr_scale

BATCH_SIZE, LEARNING_RATE = 64, 4e-3
STEPS_PER_CALL = 100
FIRST_LEG_WEIGHT = 0.4
LEG_SIZES = [len(MOVES), len(TURNS), 3]
"""The outputs for one leg: its move, its turn, and its distance and shift."""


def _compute_leg_loss(outputs: Tensor, stages: Sequence[SegmentLabel]) -> Tensor:
    move_logits, turn_logits, lengths = outputs.split(LEG_SIZES, dim=1)
    moves = torch.tensor([MOVES.index(stage.move or "place") for stage in stages])
    turns = torch.tensor([TURNS.index(stage.turn) for stage in stages])
    true_lengths = outputs.new_tensor([(stage.distance_m, *stage.shift_m) for stage in stages])
    return (
        functional.cross_entropy(move_logits, moves.to(outputs.device), label_smoothing=0.02)
        + functional.cross_entropy(turn_logits, turns.to(outputs.device), label_smoothing=0.02)
        + 3 * functional.smooth_l1_loss(lengths, true_lengths, beta=0.1)
    )


class EncoderPretrainer:
    """Freezes the encoder for `trainer`'s own steps. Its output heads are not saved."""

    def __init__(self, trainer: NetworkTrainer) -> None:
        self._trainer, self._model = trainer, cast(Pvn2Navigator, trainer.model)
        self._encoder = self._model.stage1.reader.requires_grad_(False)
        self._sizes = [sum(LEG_SIZES), sum(LEG_SIZES), len(self._model.kinds)]
        width = self._model.config.language.width
        self._heads = nn.Linear(width, sum(self._sizes)).to(self._model.device)
        self._parameters = [*self._encoder.parameters(), *self._heads.parameters()]
        self._optimiser = torch.optim.Adam(self._parameters, fused=True)

    def run_due_steps(self) -> dict[str, float]:
        """Take up to `STEPS_PER_CALL` of the `primer_steps`, and return the metrics to log."""
        trainer, metrics = self._trainer, {}
        total = 0 if trainer.config.start_from else trainer.config.supervised.primer_steps
        self._encoder.requires_grad_(True)
        for step in range(total)[trainer.step_count * STEPS_PER_CALL :][:STEPS_PER_CALL]:
            self._optimiser.zero_grad()
            (loss := self._compute_loss()).backward()
            if trainer.team.size > 1:
                gradients = [each.grad for each in self._parameters if each.grad is not None]
                trainer.team.all_reduce_mean(gradients)
            self._optimiser.param_groups[0]["lr"] = LEARNING_RATE * get_lr_scale(step / total)
            self._optimiser.step()
            metrics["primer"] = loss.item()
        self._encoder.requires_grad_(False).zero_grad()
        return metrics

    def _compute_loss(self) -> Tensor:
        """Predict the mentioned kinds, the last leg's kind, and the first and last legs' moves."""
        model, episodes = self._model, self._trainer.sample_episodes(BATCH_SIZE)
        vector = self._encoder(model.tokenize([episode.instruction for episode in episodes]))
        first_outputs, last_outputs, kind_logits = self._heads(vector).split(self._sizes, dim=1)
        stages = [episode.stages or (SegmentLabel(words=(0, 0)),) for episode in episodes]
        first_stages, last_stages = ([each[index] for each in stages] for index in (0, -1))
        fits = [stage.mentions[0].kinds or {} if stage.mentions else {} for stage in last_stages]
        kind_labels = vector.new_tensor([[fit.get(k, 0) for k in model.kinds] for fit in fits])
        layouts = LayoutBatch.from_episodes(episodes, model.kinds, model.device)
        kind_loss = compute_mention_loss(self._encoder.mentioned(vector), layouts)
        kind_loss += functional.binary_cross_entropy_with_logits(kind_logits, kind_labels) / 2
        return (
            len(model.kinds) * kind_loss
            + FIRST_LEG_WEIGHT * _compute_leg_loss(first_outputs, first_stages)
            + _compute_leg_loss(last_outputs, last_stages)
        )

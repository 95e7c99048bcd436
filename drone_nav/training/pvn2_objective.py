"""Trains the published model on whole instructions and whole paths."""

from collections.abc import Sequence
from random import Random

import torch
from torch import Tensor, nn
from torch.nn import functional

from drone_nav.data.generator import GeneratorConfig
from drone_nav.geometry.frames import Array
from drone_nav.planning.conditions import SentenceCondition
from drone_nav.policies.pvn2.network import Pvn2Navigator
from drone_nav.task.episode import Episode
from drone_nav.training.map_losses import (
    compute_masked_mean,
    compute_mention_loss,
    sample_cells,
)
from drone_nav.training.objective import Objective, PredictionBatch
from drone_nav.training.targets import SegmentTargets, build_route_targets


class Pvn2Objective(Objective[SentenceCondition[Tensor]]):
    model: Pvn2Navigator

    def create_generator_config(self) -> GeneratorConfig:
        """PVN2 flies route legs only."""
        return GeneratorConfig(catalogue=self.model.catalogue)

    def prepare_episode(self, episode: Episode) -> Episode:
        return episode

    def build_targets(self, episode: Episode) -> SegmentTargets[Array]:
        return build_route_targets(episode)

    def get_text_module(self) -> nn.Module:
        return self.model.stage1.reader

    def build_condition(
        self,
        segments: Sequence[tuple[Episode, int]],
        targets: SegmentTargets[Tensor],
        rng: Random | None = None,
    ) -> SentenceCondition[Tensor]:
        words = self.model.tokenize([episode.instruction for episode, _ in segments])
        return SentenceCondition(words, targets.path[:, 0], targets.facing, targets.through)

    def detect_referents(self, batch: PredictionBatch[SentenceCondition[Tensor]]) -> Tensor:
        return torch.ones_like(batch.targets.has_referents)

    def get_knowable_cells(self, observed: Tensor, origin: Tensor, is_detected: Tensor) -> Tensor:
        return observed

    def compute_losses(
        self, batch: PredictionBatch[SentenceCondition[Tensor]], is_detected: Tensor
    ) -> dict[str, Tensor]:
        stage1, layouts = self.model.stage1, batch.layouts
        features, is_seen = sample_cells(
            stage1.grid, batch.map_, batch.prediction.relevance, layouts.positions
        )
        grounding_losses = functional.binary_cross_entropy_with_logits(
            stage1.grounding.mentioned(features)[..., 0], layouts.mentioned, reduction="none"
        )
        mention_logits = stage1.reader.mentioned(stage1.reader(batch.condition.words))
        return {
            "grounding": compute_masked_mean(grounding_losses, is_seen),
            "language": compute_mention_loss(mention_logits, layouts),
        }

"""Trains the default model one leg at a time, on true conditions and with no parser."""

from collections.abc import Sequence
from random import Random
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from drone_nav.data.generator import COMMAND_FRACTION, GeneratorConfig
from drone_nav.geometry.frames import Array
from drone_nav.planning.conditions import LegCondition
from drone_nav.planning.search import USABLE_HEIGHTS, is_viewing_height
from drone_nav.policies.default.network import DefaultNavigator
from drone_nav.task.episode import FREE_MOVES, MOVES, TURNS, Episode, SegmentLabel
from drone_nav.task.words import split_words
from drone_nav.training.objective import Objective, PredictionBatch
from drone_nav.training.targets import (
    SegmentTargets,
    build_leg_targets,
    crop_to_legs,
    get_move_mentions,
)

ABSENT_FRACTION = 0.08
"""The fraction of conditions whose first landmark is replaced by a kind that is not present."""
FOCUS_FRACTION, FOCUS_NOISE_M = 0.25, 0.05
"""Of the landmarks that their description alone identifies, the fraction that get a focus too."""
FIRST_STRETCH_M = 0.4
LANDMARK_SIGMA_M = 0.14
DETECTION_SIGMA_M, MIN_DETECTION_RELEVANCE = 0.35, 0.02


class DefaultObjective(Objective[LegCondition[Tensor]]):
    model: DefaultNavigator

    @property
    def _uses_gist(self) -> bool:
        """Only a stored model that was trained on its reader's embedding depends on wording."""
        return bool(self.model.own_parser and self.model.stage1.prompt.nuance.weight.any())

    def create_generator_config(self) -> GeneratorConfig:
        return GeneratorConfig(
            command_fraction=COMMAND_FRACTION,
            wording="plain" if self._uses_gist else "canonical",
            catalogue=self.model.catalogue,
        )

    def prepare_episode(self, episode: Episode) -> Episode:
        legs, height_m = crop_to_legs(episode), self.model.config.world.height_m
        if is_viewing_height(legs.start.get_height(height_m), height_m, USABLE_HEIGHTS):
            return legs
        return legs.model_copy(update={"start": legs.start.model_copy(update={"z": None})})

    def build_targets(self, episode: Episode) -> SegmentTargets[Array]:
        return build_leg_targets(episode)

    def get_text_module(self) -> nn.Module:
        return self.model.stage1.prompt

    def build_condition(
        self,
        segments: Sequence[tuple[Episode, int]],
        targets: SegmentTargets[Tensor],
        rng: Random | None = None,
    ) -> LegCondition[Tensor]:
        """Every move with no landmark becomes `place`, which is how the executor flies it."""
        model = self.model
        stages = [episode.stages[index] for episode, index in segments]
        moves = [MOVES.index("place" if s.move in FREE_MOVES else s.move) for s in stages]
        turns = [TURNS.index("none" if s.move in FREE_MOVES else s.turn) for s in stages]
        rows = [self._describe_landmarks(e, e.stages[index], rng) for e, index in segments]
        columns: Any = model.to_tensors(tuple(map(np.stack, zip(*rows, strict=True))))
        kinds, focus, has_focus = columns
        shifts = kinds.new_tensor([stage.shift_m for stage in stages])
        return LegCondition(
            move=torch.eye(len(MOVES), device=model.device)[moves],
            turn=torch.eye(len(TURNS), device=model.device)[turns],
            kinds=kinds,
            focus=focus,
            has_focus=has_focus,
            anchor=torch.where(targets.has_referents[:, None], shifts, targets.path[:, -1]),
            origin=targets.path[:, 0],
            origin_facing=targets.facing,
            through=targets.through,
            gist=self._encode_gists(segments),
        )

    def _describe_landmarks(
        self, episode: Episode, stage: SegmentLabel, rng: Random | None
    ) -> tuple[Array, Array, Array]:
        """Return one row of `LegCondition.kinds`, `focus` and `has_focus`."""
        model_kinds, (present_kinds, positions) = self.model.kinds, episode.arena.objects
        kinds, focus = np.zeros((2, len(model_kinds))), np.zeros((2, 2))
        has_focus = np.zeros(2, bool)
        for slot, mention in enumerate(get_move_mentions(stage)):
            fits, index = mention.kinds or {}, mention.landmark or 0
            kinds[slot] = [fits.get(kind, 0) for kind in model_kinds]
            own_fit = fits.get(present_kinds[index], 0)
            has_focus[slot] = sum(fits.get(kind, 0) >= own_fit for kind in present_kinds) > 1
            focus[slot] = positions[index]
            if rng:
                has_focus[slot] |= rng.random() < FOCUS_FRACTION
                focus[slot] += rng.gauss(0, FOCUS_NOISE_M), rng.gauss(0, FOCUS_NOISE_M)
        if rng and kinds.any() and rng.random() < ABSENT_FRACTION:
            index = rng.randrange(len(model_kinds))
            if model_kinds[index] not in present_kinds:
                kinds[0], has_focus[0] = np.arange(len(model_kinds)) == index, False
        return kinds, focus, has_focus

    def _encode_gists(self, segments: Sequence[tuple[Episode, int]]) -> Tensor:
        model = self.model
        if not self._uses_gist:
            width = model.config.language.reader_width
            return torch.zeros(len(segments), width, device=model.device)
        texts = []
        for episode, index in segments:
            first, last = episode.stages[index].words
            texts.append(" ".join(split_words(episode.instruction)[first : last + 1]))
        return torch.tensor(model.encode_gists(texts), dtype=torch.float32, device=model.device)

    def detect_referents(self, batch: PredictionBatch[LegCondition[Tensor]]) -> Tensor:
        """A landmark in view may still be occluded or too small, so this reads the grounding."""
        condition, targets, layouts = batch.condition, batch.targets, batch.layouts
        nearby = self.model.stage1.grid.render_gaussians(
            targets.referents[:, :, None], DETECTION_SIGMA_M
        )
        first, second = (
            (batch.prediction.relevance * nearby).amax((2, 3)) > MIN_DETECTION_RELEVANCE
        ).T
        needs_second = condition.move[:, MOVES.index("between")] > 0
        is_present = (condition.kinds[:, 0].gather(1, layouts.kinds) * layouts.is_real).any(1)
        is_detected: Tensor = first & (second | ~needs_second) & is_present
        return is_detected | ~targets.has_referents

    def get_knowable_cells(self, observed: Tensor, origin: Tensor, is_detected: Tensor) -> Tensor:
        """Detected landmarks fix the whole path. Otherwise only its first stretch is kept, which
        shows the way to turn."""
        distances = (self.model.stage1.grid.centres - origin[:, None, None]).norm(dim=3)
        is_near = (distances < FIRST_STRETCH_M)[:, None]
        return torch.where(is_detected[:, None, None, None], 1.0, observed * is_near)

    def compute_losses(
        self, batch: PredictionBatch[LegCondition[Tensor]], is_detected: Tensor
    ) -> dict[str, Tensor]:
        alignment = (batch.prediction.end_facing * batch.targets.end_facing).sum(1)
        return {
            "heading": ((1 - alignment) * is_detected).mean(),
            "grounding": self._compute_grounding_loss(batch),
        }

    def _compute_grounding_loss(self, batch: PredictionBatch[LegCondition[Tensor]]) -> Tensor:
        """Cross-entropy, over seen cells, of where any object is and where the named ones are."""
        stage1, layouts, relevance = self.model.stage1, batch.layouts, batch.prediction.relevance
        grid, is_seen = stage1.grid, (batch.map_.weight > 0).float()
        occupancy = grid.render_gaussians(layouts.positions, LANDMARK_SIGMA_M).clamp(max=1)
        presence_loss = functional.binary_cross_entropy_with_logits(
            stage1.grounding.compute_presence_logits(batch.map_), occupancy[:, None], is_seen
        )
        fits = batch.condition.kinds.take_along_dim(layouts.kinds[:, None], dim=2)
        target = grid.render_gaussians(layouts.positions[:, None], LANDMARK_SIGMA_M, fits)
        target = target.clamp(max=1)
        log_likelihood = (
            target * (relevance + 1e-4).log() + (1 - target) * (1 + 1e-4 - relevance).log()
        )
        return grid.cells**2 * (presence_loss / 25 - (log_likelihood * is_seen).mean() / 10)

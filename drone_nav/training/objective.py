"""The part of training that differs between the default model and PVN2."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from random import Random
from typing import NamedTuple

import torch
from torch import Tensor, nn

from drone_nav.data.generator import GeneratorConfig
from drone_nav.geometry.frames import Array
from drone_nav.perception.maps import FeatureMap
from drone_nav.planning.conditions import Condition
from drone_nav.planning.visitation import VisitationOutput
from drone_nav.policies.network import Navigator
from drone_nav.task.episode import Episode
from drone_nav.training.map_losses import LayoutBatch
from drone_nav.training.targets import SegmentTargets, move_mass_to_unseen


class PredictionBatch[C](NamedTuple):
    """Stage 1's prediction for B rows, with its inputs and the truth."""

    map_: FeatureMap[Tensor]
    condition: C
    prediction: VisitationOutput
    targets: SegmentTargets[Tensor]
    layouts: LayoutBatch


class Objective[C: Condition[Tensor]](ABC):
    """Turns episodes into the conditions and targets of `model`, and defines its own losses."""

    def __init__(self, model: Navigator[C]) -> None:
        self.model = model

    @abstractmethod
    def create_generator_config(self) -> GeneratorConfig:
        """Return the options of the generated episodes."""

    @abstractmethod
    def prepare_episode(self, episode: Episode) -> Episode:
        """Return the part of `episode` that the networks fly. The other methods take this."""

    @abstractmethod
    def build_targets(self, episode: Episode) -> SegmentTargets[Array]:
        """Return the segments of `episode`, in flight order."""

    @abstractmethod
    def build_condition(
        self,
        segments: Sequence[tuple[Episode, int]],
        targets: SegmentTargets[Tensor],
        rng: Random | None = None,
    ) -> C:
        """Return the true condition of each (episode, index) pair. `rng` enables augmentation."""

    @abstractmethod
    def get_text_module(self) -> nn.Module:
        """Return the module that computes the source of LingUNet's kernels."""

    @abstractmethod
    def detect_referents(self, batch: PredictionBatch[C]) -> Tensor:
        """Return the mask (B,) of rows whose map shows all the landmarks that fix the path."""

    @abstractmethod
    def get_knowable_cells(self, observed: Tensor, origin: Tensor, is_detected: Tensor) -> Tensor:
        """Return the mask (B, 1, N, N) of cells whose probability can be known from the map."""

    @abstractmethod
    def compute_losses(self, batch: PredictionBatch[C], is_detected: Tensor) -> dict[str, Tensor]:
        """Return the losses that only this model has, by the names of their weights."""

    def compute_visitation_target(
        self, distributions: Tensor, observed: Tensor, origin: Tensor, is_detected: Tensor
    ) -> Tensor:
        """Return the true `distributions` (B, 2, N, N), with the unknowable mass as "unseen"."""
        if not self.model.config.lingunet.unseen:
            return move_mass_to_unseen(distributions, torch.ones_like(observed))
        mask = self.get_knowable_cells(observed, origin, is_detected)
        return move_mass_to_unseen(distributions, mask)

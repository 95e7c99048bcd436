"""The published network: one sentence vector generates the grounding and LingUNet kernels."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from drone_nav.perception.maps import FeatureMap
from drone_nav.planning.conditions import SentenceCondition
from drone_nav.planning.visitation import VisitationOutput, VisitationPredictor
from drone_nav.policies.config import LanguageConfig, ModelConfig
from drone_nav.policies.metadata import ModelMetadata
from drone_nav.policies.network import Navigator
from drone_nav.policies.pvn2.vocabulary import FIRST_WORD, PADDING, UNKNOWN, tokenize

GROUNDING_CHANNELS = 3


class SentenceEncoder(nn.Module):
    """An LSTM whose last output represents the instruction."""

    def __init__(self, config: LanguageConfig, word_count: int, kind_count: int) -> None:
        super().__init__()
        self.ignores_instruction = config.deaf
        self.embedding = nn.Embedding(FIRST_WORD + word_count, config.width)
        self.lstm = nn.LSTM(config.width, config.width, batch_first=True)
        self.mentioned = nn.Linear(config.width, kind_count)
        """The auxiliary head that gives the logit that each kind is mentioned."""

    def forward(self, words: Tensor) -> Tensor:
        """Return the sentence vectors (B, D) of padded word indices (B, L)."""
        outputs, _ = self.lstm(self.embedding(words))
        last = (words != PADDING).sum(1) - 1
        vector: Tensor = outputs[torch.arange(len(last)), last]
        return vector * (not self.ignores_instruction)


class SentenceGrounding(nn.Module):
    """A 1 x 1 convolution whose kernel is generated from the sentence vector."""

    def __init__(self, channels: int, text_width: int) -> None:
        super().__init__()
        self.kernel = nn.Linear(text_width, GROUNDING_CHANNELS * channels)
        self.mentioned = nn.Linear(GROUNDING_CHANNELS, 1)
        """The auxiliary head that gives the logit that a cell's object is mentioned."""
        nn.init.normal_(self.kernel.weight, std=1e-3)
        nn.init.zeros_(self.kernel.bias)

    def forward(self, features: Tensor, vector: Tensor) -> Tensor:
        """Return the grounding map (B, 3, N, N) of map `features` (B, C, N, N)."""
        kernel = functional.normalize(self.kernel(vector).sigmoid())
        kernel = kernel.unflatten(1, (GROUNDING_CHANNELS, -1))
        filtered = torch.einsum("boc,bcyx->boyx", kernel, features)
        return functional.instance_norm(functional.leaky_relu(filtered))


class Pvn2Stage1(VisitationPredictor[SentenceCondition[Tensor]]):
    def __init__(self, config: ModelConfig, word_count: int, kind_count: int) -> None:
        super().__init__(config.world, config.resnet, config.map, kind_count, config.two_domains)
        channels, text_width = config.map.channels, config.language.width
        self.reader = SentenceEncoder(config.language, word_count, kind_count)
        self.grounding = SentenceGrounding(channels, text_width)
        self.add_lingunet(config.lingunet, channels + GROUNDING_CHANNELS, text_width, 2)

    def predict_visitation(
        self, map_: FeatureMap[Tensor], condition: SentenceCondition[Tensor]
    ) -> VisitationOutput:
        vector = self.reader(condition.words)
        relevance = self.grounding(map_.features, vector)
        inputs = torch.cat([map_.features, relevance], dim=1)
        log_probs, _ = self.run_lingunet(inputs, vector, condition)
        evidence = torch.ones_like(vector[:, 0])
        return VisitationOutput(
            log_probs, condition.origin_facing, relevance, evidence, condition.origin
        )

    def is_searching(self, prediction: VisitationOutput) -> Tensor:
        """The published policy may stop at any time."""
        return torch.zeros_like(prediction.evidence, dtype=torch.bool)


class Pvn2Navigator(Navigator[SentenceCondition[Tensor]]):
    stage1: Pvn2Stage1

    def __init__(self, config: ModelConfig, metadata: ModelMetadata) -> None:
        stage1 = Pvn2Stage1(config, len(metadata.words), len(metadata.kinds))
        super().__init__(config, metadata, stage1)

    def tokenize(self, instructions: Sequence[str]) -> Tensor:
        """Return `SentenceCondition.words` for `instructions`."""
        return torch.tensor(tokenize(instructions, self.words), device=self.device)

    def create_blank_condition(self, batch_size: int) -> SentenceCondition[Tensor]:
        # Three words, since tracing would fix the length of an axis of 1.
        words = torch.full((batch_size, 3), UNKNOWN, device=self.device)
        origin, facing = torch.zeros(2, batch_size, 2, device=self.device)
        return SentenceCondition(words, origin, facing, torch.zeros_like(words[:, 0]).bool())

"""The default model's network, which predicts and flies one route leg at a time."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from drone_nav.geometry.frames import from_frame
from drone_nav.perception.maps import FeatureMap
from drone_nav.planning.conditions import LegCondition
from drone_nav.planning.visitation import VisitationOutput, VisitationPredictor
from drone_nav.policies.config import LanguageConfig, ModelConfig
from drone_nav.policies.default.grounding import LegGrounding
from drone_nav.policies.metadata import ModelMetadata
from drone_nav.policies.network import Navigator
from drone_nav.task.episode import MOVES, TURNS

MIN_EVIDENCE = 0.1
"""With less evidence than this for a leg's landmarks, the drone is still searching."""


class LegEmbedding(nn.Module):
    """Computes the vector from which LingUNet's kernels are generated.

    It depends on the move and the turn only, so that wording cannot change the path. `nuance`
    projects a stored reader's clause embedding, and is zero unless a stored model trained it.
    """

    def __init__(self, config: LanguageConfig) -> None:
        super().__init__()
        self.program = nn.Linear(len(MOVES) + len(TURNS), config.width, bias=False)
        self.nuance = nn.Linear(config.reader_width, config.width, bias=False)
        nn.init.normal_(self.program.weight, std=0.7)
        nn.init.zeros_(self.nuance.weight)

    def forward(self, leg: LegCondition[Tensor]) -> Tensor:
        move_embedding = self.program(torch.cat([leg.move, leg.turn], dim=-1))
        return torch.add(move_embedding, self.nuance(leg.gist))


class DefaultStage1(VisitationPredictor[LegCondition[Tensor]]):
    def __init__(self, config: ModelConfig, kind_count: int) -> None:
        super().__init__(config.world, config.resnet, config.map, kind_count, config.two_domains)
        self.prompt = LegEmbedding(config.language)
        self.grounding = LegGrounding(self.grid, config.map.channels)
        self.add_lingunet(config.lingunet, LegGrounding.OUTPUT_CHANNELS, config.language.width, 4)

    def compute_presence(self, map_: FeatureMap[Tensor]) -> Tensor:
        return self.grounding.compute_presence(map_)

    def classify_cells(self, map_: FeatureMap[Tensor]) -> Tensor:
        return super().classify_cells(map_) * self.compute_presence(map_)

    def predict_visitation(
        self, map_: FeatureMap[Tensor], condition: LegCondition[Tensor]
    ) -> VisitationOutput:
        inputs, relevance, evidence, anchor = self.grounding(map_, condition, self.classifier)
        log_probs, outputs = self.run_lingunet(inputs, self.prompt(condition), condition)
        # Channels 2 and 3 give the heading at each cell, relative to the chord from the origin.
        goal = outputs[:, 1].detach().softmax(1)
        chord = goal @ self.grid.centres.flatten(0, 1) - condition.origin
        heading = (outputs[:, 2:] * goal[:, None]).sum(2) / 4 + goal.new_tensor([1, 0])
        end_facing = functional.normalize(from_frame(heading, chord))
        return VisitationOutput(log_probs, end_facing, relevance, evidence, anchor)

    def is_searching(self, prediction: VisitationOutput) -> Tensor:
        return (prediction.log_probs[:, 1, -1].exp() > 0.5) | (prediction.evidence < MIN_EVIDENCE)


class DefaultNavigator(Navigator[LegCondition[Tensor]]):
    stage1: DefaultStage1

    def __init__(self, config: ModelConfig, metadata: ModelMetadata) -> None:
        stage1 = DefaultStage1(config, len(metadata.kinds))
        super().__init__(config, metadata, stage1)

    def create_blank_condition(self, batch_size: int) -> LegCondition[Tensor]:
        def create_zeros(*shape: int) -> Tensor:
            return torch.zeros(batch_size, *shape, device=self.device)

        return LegCondition(
            move=create_zeros(len(MOVES)),
            turn=create_zeros(len(TURNS)),
            kinds=create_zeros(2, len(self.kinds)),
            focus=create_zeros(2, 2),
            has_focus=create_zeros(2).bool(),
            anchor=create_zeros(2),
            origin=create_zeros(2),
            origin_facing=create_zeros(2),
            through=create_zeros().bool(),
            gist=create_zeros(self.config.language.reader_width),
        )

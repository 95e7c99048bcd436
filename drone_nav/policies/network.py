"""What both models' networks share: Stage 2, and the one function that makes a decision."""

import copy
from abc import abstractmethod
from collections.abc import Callable
from typing import Any, NamedTuple, Self

import torch
from torch import Tensor, nn

from drone_nav.control.network import (
    ActionDistribution,
    ControlInput,
    ControlInputBuilder,
    Controller,
    denormalise_command,
)
from drone_nav.geometry.frames import Array
from drone_nav.geometry.precision import flush_denormals
from drone_nav.geometry.pytree import tree_map, tree_to_numpy
from drone_nav.io.content_hash import compute_content_hash
from drone_nav.perception.maps import Detections, FeatureMap
from drone_nav.perception.projection import ObservationBatch
from drone_nav.planning.conditions import Condition, LegOutput
from drone_nav.planning.visitation import (
    VisitationDistribution,
    VisitationOutput,
    VisitationPredictor,
)
from drone_nav.policies.backend import Backend
from drone_nav.policies.config import ModelConfig
from drone_nav.policies.metadata import ModelMetadata
from drone_nav.policies.model import Model
from drone_nav.task.protocols import Observation

type ActionSelector = Callable[[ControlInput, ActionDistribution], tuple[Tensor, Tensor]]
"""Returns the action (B, 2), in units of the limits, and the stop mask (B,)."""


class Decision(NamedTuple):
    """The fields of `LegOutput`, and the intermediate values that training needs."""

    command: Tensor
    action: Tensor
    """(B, 2): `command` in units of the limits, before clipping."""
    stop: Tensor
    searching: Tensor
    goal: Tensor
    end_facing: Tensor
    visitation: VisitationDistribution
    relevance: Tensor
    control_input: ControlInput
    action_distribution: ActionDistribution

    def to_output(self) -> LegOutput[Tensor]:
        return LegOutput(
            self.command,
            self.stop,
            self.searching,
            self.goal,
            self.end_facing,
            self.visitation.cells,
            self.visitation.unseen,
            self.relevance,
        )


class Navigator[C: Condition[Tensor]](nn.Module, Model):
    """Stage 1 and Stage 2, conditioned on a `C`. Attribute names are weight keys."""

    def __init__(
        self,
        config: ModelConfig,
        metadata: ModelMetadata,
        stage1: VisitationPredictor[C],
    ) -> None:
        nn.Module.__init__(self)
        Model.__init__(self, config, metadata)
        self.stage1 = stage1
        self.input_builder = ControlInputBuilder(stage1.grid)
        self.controller = Controller(config.control)
        self.to(memory_format=torch.channels_last)

    @property
    def device(self) -> torch.device:
        return self.stage1.grid.axis.device

    @abstractmethod
    def create_blank_condition(self, batch_size: int) -> C:
        """Return a condition with valid shapes and types, on `device`, that asks for nothing."""

    @property
    def runs_torch_on_cpu(self) -> bool:
        return self.device.type == "cpu"

    def compute_hash(self) -> str:
        weights = tree_to_numpy(dict(self.state_dict()))
        return compute_content_hash(self.config, self.kinds, weights, self.compute_parser_hash())

    def create_backend(self) -> TorchBackend:
        return TorchBackend(self)

    def for_real_images(self) -> Self:
        if not self.config.two_domains:
            return self
        model = copy.deepcopy(self)
        model.stage1.resnet = model.stage1.real_resnet
        return model

    def decide(
        self,
        map_: FeatureMap[Tensor],
        condition: C,
        lag_s: Tensor,
        observation: ObservationBatch,
        select_action: ActionSelector | None = None,
        prediction: VisitationOutput | None = None,
    ) -> Decision:
        """Decide one period. Flight, training and the ONNX export all call this function.

        `map_` already holds the frame of `observation`, and `lag_s` (B,) is `LagEstimate.lag_s`.
        `select_action` replaces the distribution's mode, and `prediction` replaces Stage 1's.
        """
        if prediction is None:
            prediction = self.stage1.predict_visitation(map_, condition)
        probabilities = prediction.log_probs.exp()
        visitation = VisitationDistribution.from_probabilities(probabilities, map_.observed)
        searching = self.stage1.is_searching(prediction)
        goal = self.input_builder.locate_goal(visitation)
        control_input = self.input_builder(
            visitation, observation, goal, condition.origin, condition.through, lag_s, ~searching
        )
        distribution = self.controller(control_input)
        if select_action is None:
            action, stop = distribution.mean, distribution.stop_logit > 0
        else:
            action, stop = select_action(control_input, distribution)
        is_goal_seen = visitation.unseen[:, 1:] < 0.5
        return Decision(
            command=denormalise_command(action),
            action=action,
            stop=stop & ~searching,
            searching=searching,
            goal=torch.where(is_goal_seen, goal, observation.position),
            end_facing=torch.where(is_goal_seen, prediction.end_facing, observation.facing),
            visitation=visitation,
            relevance=prediction.relevance,
            control_input=control_input,
            action_distribution=distribution,
        )

    def to_tensors[T](self, arrays: T) -> T:
        """Convert a pytree of arrays to tensors on `device`, with floats as float32."""

        def convert(array: Array) -> Tensor:
            dtype = torch.float32 if array.dtype.kind == "f" else None
            return torch.tensor(array, dtype=dtype, device=self.device)

        return tree_map(convert, arrays)


class TorchBackend(Backend[Tensor]):
    """Runs a `Navigator` on its device, with no gradients."""

    def __init__(self, model: Navigator[Any]) -> None:
        self._model = model

    def create_map(self, batch_size: int) -> FeatureMap[Tensor]:
        return self._model.stage1.create_empty_map(batch_size)

    @torch.no_grad()
    @flush_denormals()
    def update_map(self, map_: FeatureMap[Tensor], observation: Observation) -> FeatureMap[Tensor]:
        batch = ObservationBatch.from_observation(observation, self._model.device)
        return self._model.stage1.update_map(map_, batch)

    @torch.no_grad()
    @flush_denormals()
    def detect_objects(self, map_: FeatureMap[Tensor]) -> Detections[Array]:
        return Detections(*tree_to_numpy(self._model.stage1.detect_objects(map_)))

    @torch.no_grad()
    @flush_denormals()
    def decide(
        self,
        map_: FeatureMap[Tensor],
        condition: Condition[Array],
        lag_s: Array,
        observation: Observation,
    ) -> LegOutput[Array]:
        model = self._model
        without_image = observation._replace(image=observation.image[:, :0])
        batch = ObservationBatch.from_observation(without_image, model.device)
        tensors: Any = model.to_tensors((condition, lag_s))
        decision = model.decide(map_, tensors[0], tensors[1], batch)
        return LegOutput(*tree_to_numpy(decision.to_output()))

    @torch.no_grad()
    def classify_cells(self, map_: FeatureMap[Tensor]) -> Array:
        return self._model.stage1.classify_cells(map_).numpy(force=True)

    def get_observed(self, map_: FeatureMap[Tensor]) -> Array:
        return map_.observed[:, 0].numpy(force=True)

"""The policy that collects Stage 2's experience. It decides by `Navigator.decide`, as in flight."""

from collections.abc import Sequence
from typing import Any, NamedTuple, cast

import numpy as np
import torch
from torch import Tensor

from drone_nav.control.lag_estimator import LagEstimate
from drone_nav.control.network import ActionDistribution, ControlInput
from drone_nav.geometry.frames import Array
from drone_nav.geometry.precision import flush_denormals
from drone_nav.geometry.pytree import tree_index
from drone_nav.perception.projection import ObservationBatch
from drone_nav.planning.visitation import VisitationOutput
from drone_nav.task.episode import Episode
from drone_nav.task.protocols import Action, Observation, TaskInfo
from drone_nav.training import ppo
from drone_nav.training.expert import Expert
from drone_nav.training.objective import Objective
from drone_nav.training.reward import RewardInputs, RewardTracker
from drone_nav.training.targets import SegmentTargets, render_distributions

MAX_SEARCH_STEPS = 36
"""A flight is given up after this many searching decisions in one segment: nearly three turns."""
EXHAUSTED_COVERAGE = 0.85


class Experience(NamedTuple):
    """One row for each decision."""

    slot: Tensor
    time: Tensor
    control_input: ControlInput
    log_prob: Tensor
    expert_action: ppo.SampledAction
    reward_inputs: RewardInputs
    search_exhausted: Tensor
    """Whether the goal is not found although `EXHAUSTED_COVERAGE` of the arena has been seen."""


class RolloutPolicy:
    """Flies the segments of one batch of prepared `episodes` once, on their true conditions.

    With `true_blur_m`, true distributions of that width replace Stage 1's. With `follow_expert`,
    the expert's actions are flown instead of samples.
    """

    def __init__(
        self,
        objective: Objective[Any],
        episodes: Sequence[Episode],
        true_blur_m: float | None,
        follow_expert: bool,
    ) -> None:
        self.experience: list[Experience] = []
        self._objective, self._follow_expert = objective, follow_expert
        self._model = model = objective.model
        routes = [objective.build_targets(episode) for episode in episodes]
        self._expert = Expert(routes, model.stage1.projection)
        self._targets = cast(SegmentTargets[Tensor], model.to_tensors(self._expert.targets))
        segments = [
            (episode, index)
            for episode, route in zip(episodes, routes, strict=True)
            for index in range(len(route.path))
        ]
        self._conditions = objective.build_condition(segments, self._targets)
        self._true_distributions = None
        self._map = model.stage1.create_empty_map(len(episodes))
        if true_blur_m:
            grid = model.stage1.grid
            self._true_distributions = render_distributions(self._targets.path, grid, true_blur_m)
            self._map = self._map._replace(features=self._map.features[:, :0])
        self._slots = np.arange(len(episodes))
        self._lag = LagEstimate.create_prior(len(episodes))
        self._segment_indices, self._search_counts = np.zeros((2, len(episodes)), int)
        self._rewards = RewardTracker(model.stage1.grid, len(episodes))

    def reset(self, tasks: Sequence[TaskInfo]) -> None:
        """Nothing is parsed, so nothing is refused."""

    @torch.no_grad()
    @flush_denormals()
    def act(self, slots: Array, observation: Observation) -> Action:
        model, expert = self._model, self._expert
        if len(slots) < len(self._slots):
            kept = np.searchsorted(self._slots, slots)
            self._map, self._lag = tree_index((self._map, self._lag), kept)
        self._slots, self._lag = slots, self._lag.observe_velocity(observation.velocity)
        batch = ObservationBatch.from_observation(observation, model.device)
        rows = expert.rows[slots, self._segment_indices[slots]]
        if not self.experience:
            self._set_origins(rows, batch.position, batch.facing)
        expert.update_visibility(slots, observation, batch)
        condition, prediction = tree_index(self._conditions, rows), self._update_map(rows, batch)
        expert_actions = []

        def select_action(
            control_input: ControlInput, distribution: ActionDistribution
        ) -> ppo.SampledAction:
            lag_s, stop_allowed = self._lag.lag_s, control_input.stop_allowed
            expert_action = expert.compute_action(rows, observation, lag_s, stop_allowed)
            expert_actions.append(ppo.SampledAction(*expert_action))
            return expert_actions[0] if self._follow_expert else ppo.sample_action(distribution)

        lag_s: Any = model.to_tensors(self._lag.lag_s)
        decision = model.decide(self._map, condition, lag_s, batch, select_action, prediction)
        action = ppo.SampledAction(decision.action, decision.stop)
        slot_tensor = torch.tensor(slots, device=model.device)
        coverage = self._map.observed.mean((1, 2, 3))
        self.experience.append(
            Experience(
                slot_tensor,
                torch.full_like(slot_tensor, len(self.experience)),
                decision.control_input,
                ppo.compute_log_prob(decision.action_distribution, action),
                expert_actions[0],
                self._rewards.update(slot_tensor, decision, batch, condition.through),
                decision.searching & (coverage > EXHAUSTED_COVERAGE),
            )
        )
        command, stop = decision.command.double().numpy(force=True), decision.stop.numpy(force=True)
        self._lag = self._lag.record_command(observation.velocity, observation.yaw, command)
        self._segment_indices[slots] += stop
        self._search_counts[slots] += decision.searching.numpy(force=True)
        self._search_counts[slots[stop]] = 0
        is_finished = self._segment_indices[slots] == expert.segment_counts[slots]
        advances = stop & ~is_finished
        self._set_origins(
            rows[advances] + 1, decision.goal[advances], decision.end_facing[advances]
        )
        is_lost = self._search_counts[slots] >= MAX_SEARCH_STEPS
        return Action(
            command, is_finished, ["goal not found" if lost else None for lost in is_lost]
        )

    def _set_origins(self, rows: Array, position: Tensor, facing: Tensor) -> None:
        """A segment begins at the drone's first pose, or else at the previous predicted goal."""
        origin, origin_facing = (
            self._conditions.origin.clone(),
            self._conditions.origin_facing.clone(),
        )
        origin[rows], origin_facing[rows] = position, facing
        self._conditions = self._conditions._replace(origin=origin, origin_facing=origin_facing)

    def _update_map(self, rows: Array, batch: ObservationBatch) -> VisitationOutput | None:
        """Integrate the frame. With true distributions, only mark its cells and return those."""
        stage1, targets = self._model.stage1, self._targets
        if self._true_distributions is None:
            self._map = stage1.update_map(self._map, batch)
            return None
        in_view = stage1.projection.project_cells(batch)[1]
        covered = in_view.maximum(stage1.projection.get_blind_spot_mask(batch))
        self._map = self._map._replace(observed=self._map.observed.maximum(covered))
        origin = targets.path[rows, 0]
        is_detected = torch.tensor(self._expert.has_seen_referents(rows), device=origin.device)
        probabilities = self._objective.compute_visitation_target(
            self._true_distributions[rows], self._map.observed, origin, is_detected
        )
        evidence = torch.ones_like(origin[:, 0])
        return VisitationOutput(
            probabilities.log(), targets.end_facing[rows], self._map.features, evidence, origin
        )

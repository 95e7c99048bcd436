"""Flies the published model: the whole instruction is one leg."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from drone_nav.control.lag_estimator import LagEstimate
from drone_nav.geometry.frames import Array, angle_to_vector
from drone_nav.geometry.pytree import tree_concat, tree_index
from drone_nav.perception.maps import FeatureMap
from drone_nav.planning.conditions import SentenceCondition
from drone_nav.policies.model import Model
from drone_nav.policies.pvn2.vocabulary import tokenize
from drone_nav.policies.snapshot import PolicyTrace, Watcher
from drone_nav.task.protocols import Action, Observation, TaskInfo

type State = tuple[FeatureMap[Any], SentenceCondition[Array], LagEstimate]


class Pvn2Policy:
    """`watch` is called after each decision. With `keep_maps`, a flight begins with the map with
    which the previous flight in its slot ended."""

    def __init__(self, model: Model, watch: Watcher | None = None, keep_maps: bool = False) -> None:
        self.model = model
        self.maps: dict[int, FeatureMap[Any]] = {}
        """Each slot's last map, as a batch of one."""
        self._backend = model.create_backend()
        self._watch = watch
        self._keep_maps = keep_maps

    def reset(self, tasks: Sequence[TaskInfo]) -> list[str | None]:
        self._words = tokenize([task.instruction for task in tasks], self.model.words)
        self._state: State | None = None
        return [self.model.check_unplanned_task(task) for task in tasks]

    def _create_state(self, slots: Array, observation: Observation) -> State:
        empty_map = self._backend.create_map(1)
        map_ = tree_concat([self.maps.get(slot, empty_map) for slot in slots.tolist()])
        condition = SentenceCondition(
            self._words[slots],
            observation.position.copy(),
            angle_to_vector(observation.yaw),
            np.zeros(len(slots), bool),
        )
        return map_, condition, LagEstimate.create_prior(len(slots))

    def act(self, slots: Array, observation: Observation) -> Action:
        backend = self._backend
        if self._state is None:
            self._slots, self._state = slots, self._create_state(slots, observation)
        map_, condition, lag = tree_index(self._state, np.searchsorted(self._slots, slots))
        map_ = backend.update_map(map_, observation)
        lag = lag.observe_velocity(observation.velocity)
        output = backend.decide(map_, condition, lag.lag_s, observation)
        lag = lag.record_command(observation.velocity, observation.yaw, output.command)
        self._slots, self._state = slots, (map_, condition, lag)
        if self._keep_maps:
            self.maps |= {slot: tree_index(map_, [row]) for row, slot in enumerate(slots.tolist())}
        if self._watch:
            first_map = tree_index(map_, [0])
            self._watch(
                PolicyTrace(
                    backend.classify_cells(first_map)[0],
                    backend.get_observed(first_map)[0],
                    output.visitation[0],
                    output.unseen[0],
                    np.zeros(2),
                    self.model.config.world.size_m,
                )
            )
        return Action(output.command.astype(float), output.stop)

"""The interface through which a policy runs a network, in torch or in ONNX Runtime.

Everything but the map is passed as numpy arrays. The map stays in the backend's own type `T`;
select and join its rows with `tree_index` and `tree_concat`. Poses are in the map's frame, whose
origin is the south-west corner of a square of `config.world.size_m`.
"""

from abc import ABC, abstractmethod
from typing import Any

import numpy as np

from drone_nav.geometry.frames import Array
from drone_nav.geometry.pytree import tree_index
from drone_nav.perception.maps import Detections, FeatureMap
from drone_nav.planning.conditions import Condition, LegOutput
from drone_nav.task.protocols import Observation


def _get_overlap(size: int, shift: int) -> slice:
    """Return the indices `i` in `range(size)` for which `i - shift` is in that range too."""
    return slice(max(shift, 0), max(size + min(shift, 0), 0))


class Backend[T](ABC):
    """No method modifies its arguments."""

    @abstractmethod
    def create_map(self, batch_size: int) -> FeatureMap[T]:
        """Return empty maps."""

    @abstractmethod
    def update_map(self, map_: FeatureMap[T], observation: Observation) -> FeatureMap[T]:
        """Return `map_` with the frame of `observation` integrated."""

    @abstractmethod
    def detect_objects(self, map_: FeatureMap[T]) -> Detections[Array]:
        """Return the strongest peaks of presence in `map_`."""

    @abstractmethod
    def decide(
        self,
        map_: FeatureMap[T],
        condition: Condition[Array],
        lag_s: Array,
        observation: Observation,
    ) -> LegOutput[Array]:
        """Run `Navigator.decide`. `lag_s` (B,) is `LagEstimate.lag_s`."""

    @abstractmethod
    def classify_cells(self, map_: FeatureMap[T]) -> Array:
        """Return the probability (B, kinds, N, N) that each kind stands in each cell."""

    @abstractmethod
    def get_observed(self, map_: FeatureMap[T]) -> Array:
        """Return `map_.observed` as an array (B, N, N)."""

    def perceive(
        self, map_: FeatureMap[T], observation: Observation, shift: Array, update: Array
    ) -> tuple[FeatureMap[T], Detections[Array]]:
        """Move the map, integrate the frame in the rows where `update` (B,) is true, and detect.

        `shift` (B, 2) is the whole number of cells by which the map's origin moves east and north.
        Cells that enter the map are empty. `observation` is in the frame of the moved map.
        """
        if shift.any():
            map_ = self._shift_map(map_, shift)
        if update.all():
            map_ = self.update_map(map_, observation)
        elif update.any():
            rows = np.flatnonzero(update)
            updated = self.update_map(tree_index(map_, rows), observation.select_rows(rows))
            fields: Any = tree_index(map_, np.arange(len(update)))
            for field, updated_field in zip(fields, updated, strict=True):
                field[rows] = updated_field
            map_ = fields
        return map_, self.detect_objects(map_)

    def _shift_map(self, map_: Any, shift: Array) -> FeatureMap[T]:
        shifted: Any = self.create_map(len(shift))
        size = map_.weight.shape[-1]
        for row, (east, north) in enumerate(shift.tolist()):
            source = row, ..., _get_overlap(size, north), _get_overlap(size, east)
            target = row, ..., _get_overlap(size, -north), _get_overlap(size, -east)
            for shifted_field, field in zip(shifted, map_, strict=True):
                shifted_field[target] = field[source]
        return FeatureMap(*shifted)

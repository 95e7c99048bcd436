"""Chooses the objects that a step refers to, and a description that fits only those."""

from collections.abc import Collection, Sequence
from random import Random
from typing import NamedTuple

import numpy as np

from drone_nav.data.text.names import NameSampler, Rarity
from drone_nav.planning.selection import compute_order_keys
from drone_nav.planning.step_geometry import COMPASS, Pose
from drone_nav.task.plan import Target
from drone_nav.task.scene import SceneObjects

ORDER_MARGIN_M = 0.5
"""The minimum difference between the selected object's order key and any other's."""
MAX_RELATIVE_KEY_M = 1.6
"""The maximum order key of an object that is described as near, or to one side of, another."""
ORDERS = ("nearest", "farthest", "farthest", "left", "right", *list(COMPASS)[:4])
RELATIVE_ORDERS = ("nearest", "nearest", "nearest", "farthest", *list(COMPASS)[:4])


class Referent(NamedTuple):
    """A description of one object."""

    target: Target
    object_index: int
    """In `Arena.objects`."""
    kind_fits: dict[str, float]
    """How well the description fits each kind."""


class TargetSampler:
    def __init__(
        self, rng: Random, names: NameSampler, rarity: Rarity, objects: SceneObjects
    ) -> None:
        self._rng, self._names, self._rarity = rng, names, rarity
        self._kinds, self._positions = objects

    def list_same_kind(self, index: int) -> list[int]:
        return [other for other, kind in enumerate(self._kinds) if kind == self._kinds[index]]

    def sample_name(self, index: int) -> Referent | None:
        """Return a description that fits the objects of this one's kind, and no others."""
        group = self.list_same_kind(index)
        name = self._names.sample_unique(self._rng, self._kinds, group, self._rarity)
        return name and Referent(Target(description=name.text), index, name.kinds)

    def sample_unique_object(self, indices: Collection[int]) -> Referent | None:
        """Return a description of one of `indices` whose kind occurs only once."""
        unique = [index for index in indices if len(self.list_same_kind(index)) == 1]
        return self.sample_name(self._rng.choice(unique)) if unique else None

    def sample_description(self, index: int, origin: Pose, rank: int = 1) -> Referent | None:
        """Return a description that selects object `index` from `origin`, at position `rank`.

        Return None if the sampled selector does not single the object out.
        """
        rng, group = self._rng, self.list_same_kind(index)
        if len(group) < 2 * rank - 1 or not (referent := self.sample_name(index)):
            return None
        if len(group) == 1:
            return referent
        is_relative = rank == 1 and rng.random() < 0.3
        reference = self.sample_unique_object(range(len(self._kinds))) if is_relative else None
        orders = RELATIVE_ORDERS if reference else ORDERS
        for order in rng.sample(orders, 3):
            if self._is_selected(index, group, order, rank, origin, reference):
                relative_to = reference and reference.target
                target = referent.target.replace(order=order, rank=rank, relative_to=relative_to)
                return referent._replace(target=target)
        return None

    def _is_selected(
        self,
        index: int,
        group: Sequence[int],
        order: str,
        rank: int,
        origin: Pose,
        reference: Referent | None,
    ) -> bool:
        position = self._positions[reference.object_index] if reference else None
        keys = compute_order_keys(order, self._positions[list(group)], origin, position)
        key, other_keys = keys[group.index(index)], np.delete(keys, group.index(index))
        return bool(
            (not reference or key < MAX_RELATIVE_KEY_M)
            and (other_keys < key).sum() == rank - 1
            and abs(other_keys - key).min() > ORDER_MARGIN_M
        )

"""Resolves a plan's `Target` to positions on the object map, searching where it must."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np

from drone_nav.geometry.frames import Array, compute_xy_norm
from drone_nav.planning.directives import Behaviour, StepFailed
from drone_nav.planning.object_map import SAME_OBJECT_M, ObjectMap
from drone_nav.planning.search import Search, run_until
from drone_nav.planning.selection import select_object
from drone_nav.planning.step_geometry import Pose
from drone_nav.task.plan import Face, Motion, Retreat, Route, Step, Target
from drone_nav.task.plan_text import format_target

CONFIDENT_SCORE, PLAUSIBLE_SCORE = 0.5, 0.15
"""An object's score is the probability that it exists and fits the description."""
RELATIVE_SCORE = 0.22
"""An object competes with the best match if it has this fraction of its score."""
NOT_FOUND = "and did not find it"
"""The end of the reason for giving up a search."""


class Referent(NamedTuple):
    """An object that a target was resolved to."""

    position: Array
    fits: Array
    """(kinds,): how well its description fits each kind."""


def get_goal_targets(step: Step) -> list[Target]:
    """Return the targets that determine the end of `step`."""
    if isinstance(step, Route) and step.relation == "between":
        return [step.target, step.second_target or step.target]
    return [step.target] if isinstance(step, Route | Retreat | Face) else []


def iterate_targets(step: Step) -> Iterator[Target]:
    """Yield every target in `step`, nested ones included."""
    clearances = step.keep_clear if isinstance(step, Motion) else ()
    stack = [*get_goal_targets(step), *(clearance.target for clearance in clearances)]
    for target in stack:
        stack += [*target.excluding, *filter(None, [target.relative_to])]
        yield target


def is_selective(target: Target) -> bool:
    """Whether `target` chooses among its matches, so that all of them must be known."""
    return bool(target.order or target.rank > 1 or target.every or target.relative_to)


class TargetResolver:
    """`fits` maps each description in the plan to its fit (kinds,) for each kind."""

    def __init__(
        self,
        objects: ObjectMap,
        search: Search,
        fits: Mapping[str, Array],
        previous: Referent | None,
    ) -> None:
        self._objects, self._search, self._fits = objects, search, fits
        self.previous = previous
        """What "it" refers to."""

    def get_fits(self, target: Target, loose: bool = False) -> Array:
        """Without `loose`, kinds that fit less than half as well as the best do not fit."""
        if target.reference and not target.description and self.previous:
            return self.previous.fits
        fits = self._fits[target.description]
        return (
            np.asarray(fits > 0, float) if loose else fits / fits.max() * (fits >= fits.max() / 2)
        )

    def match(self, target: Target, origin: Pose, min_score: float, loose: bool = False) -> Array:
        """Return the positions (n, 2) of the objects that fit `target`, the most probable first."""
        objects = self._objects.get_objects()
        scores = objects.presence * (objects.classes @ self.get_fits(target, loose))
        excluded = [
            self.select(other, origin, PLAUSIBLE_SCORE, every=True) for other in target.excluding
        ]
        if target.reference == "other" and self.previous:
            excluded.append(self.previous.position[None])
        for positions in excluded:
            is_excluded = compute_xy_norm(objects.positions[:, None] - positions) < SAME_OBJECT_M
            scores = scores * ~is_excluded.any(1)
        kept: list[Array] = []
        for index in (-scores).argsort():
            if scores[index] < max(min_score, RELATIVE_SCORE * scores.max()):
                break
            position = objects.positions[index]
            if all(compute_xy_norm(position - other) > SAME_OBJECT_M for other in kept):
                kept.append(position)
        return np.reshape(kept, (-1, 2))

    def select(
        self,
        target: Target,
        origin: Pose,
        min_score: float,
        loose: bool = False,
        every: bool = False,
    ) -> Array:
        """Return the positions (n, 2) that `target` means now: none, one, or with `every` all."""
        if target.reference == "same" and self.previous:
            return self.refine_position(self.previous)[None]
        positions = self.match(target, origin, min_score, loose)
        if target.every or not is_selective(target):
            return positions if every or target.every else positions[:1]
        reference = None
        if target.relative_to:
            reference = self.select(target.relative_to, origin, min_score, loose, every=True)
            if not len(reference):
                return reference
        index = select_object(target, positions, origin, reference)
        return positions[:0] if index is None else positions[[index]]

    def refine_position(self, referent: Referent) -> Array:
        """Return the latest estimate of the position of `referent`."""
        objects = self._objects.get_objects()
        is_near = compute_xy_norm(objects.positions - referent.position) < SAME_OBJECT_M
        scores = is_near * objects.presence * (objects.classes @ referent.fits)
        is_detected = scores.max(initial=0) > PLAUSIBLE_SCORE
        return objects.positions[scores.argmax()] if is_detected else referent.position

    def is_loose_match(self, target: Target, referent: Referent) -> bool:
        """Whether `referent` was found by the loose fits of `target`."""
        return bool((referent.fits > self.get_fits(target)).any())

    def is_still_meant(self, target: Target, referent: Referent, origin: Pose) -> bool:
        """Whether `target` still resolves to `referent`, now that more has been seen."""
        if target.reference == "same":
            return True
        is_loose = self.is_loose_match(target, referent)
        positions = self.select(target, origin, PLAUSIBLE_SCORE, is_loose, every=True)
        return bool((compute_xy_norm(positions - referent.position) < 2 * SAME_OBJECT_M).any())

    def find(
        self, target: Target, origin: Pose, hint: str | None = None, count: int = 1
    ) -> Behaviour[list[Referent]]:
        """Search until `target` is resolved to `count` objects, or to all that `every` means.

        A weak or loose match counts only once the surroundings have been scanned. Raises
        `StepFailed` if the search ends without a match.
        """
        search, loose = self._search, False
        positions = np.empty((0, 2))

        def is_resolved(is_final: bool = False) -> bool:
            nonlocal positions, loose
            is_local = target.order == "nearest" and not target.relative_to and bool(search.scanned)
            is_complete = search.has_surveyed or is_local or is_final
            if is_selective(target) and not is_complete:
                return False
            min_score = (
                PLAUSIBLE_SCORE if is_complete or search.has_scanned_arena else CONFIDENT_SCORE
            )
            for loose in (False, True)[: 1 + is_complete]:
                positions = self.select(target, origin, min_score, loose, every=count > 1)
                if len(positions) >= count:
                    return True
            return False

        if not (yield from run_until(search.explore(hint), is_resolved)) and not is_resolved(True):
            raise StepFailed(f"it looked for {format_target(target)} {NOT_FOUND}")
        fits = self.get_fits(target, loose)
        return [
            Referent(position, fits) for position in positions[: None if target.every else count]
        ]

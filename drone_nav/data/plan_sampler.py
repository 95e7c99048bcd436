"""Builds a plan that can be flown in an arena, step by step, with each step's path."""

import math
import zlib
from collections.abc import Sequence
from random import Random
from typing import NamedTuple

import numpy as np

from drone_nav.data.step_templates import RELATIONS
from drone_nav.data.target_sampler import ORDER_MARGIN_M, Referent, TargetSampler
from drone_nav.geometry.frames import Array, compute_xy_norm, vector_to_angle, wrap_angle
from drone_nav.geometry.paths import compute_path_length, resample_by_spacing
from drone_nav.planning.clearance import Discs, avoid_discs
from drone_nav.planning.step_geometry import Pose, StepContext, StepTrace, trace_step
from drone_nav.task.plan import Face, Land, Motion, Retreat, Route, Step, Target
from drone_nav.task.scene import Scene
from drone_nav.task.world import World

MIN_RANGE_M = 0.9
MIN_LEG_M = 0.45
MAX_BETWEEN_GAP_M = 2.6
FENCE_CLEARANCE_M = 0.3
MAX_CLIPPING_M = 0.15
"""A route that comes up to this much too near a fence is clipped to keep its clearance."""
CEILING_CLEARANCE_M = 0.35
LANDING_CLEARANCE_M = 0.58
MIN_OBSTACLE_OFFSET_M = 0.2
"""An obstacle nearer than this to the direct path could be passed on either side."""
DETOUR_MARGIN_M = 0.12
"""Added to a clearance, since a drone that follows the detour cuts its corners."""
REFERENCE_FRACTION = 0.2
"""The fraction of legs that refer to the previous target as "it", where that is possible."""


class TracedStep(NamedTuple):
    """A plan step with its geometry in the arena."""

    step: Step
    trace: StepTrace
    referents: Sequence[Referent] = ()
    """Its target and, for `between`, the second."""
    obstacles: Sequence[tuple[float, float, float]] = ()
    """The x, y and distance of each of its `keep_clear`."""
    is_out_of_view: bool = False
    is_repeat: bool = False
    """Whether it applies the previous step, whose target is `every` match, to a further object."""


def is_held_out_pair(relation: str, kind: str) -> bool:
    """Whether training never pairs this `Route.relation` with this kind. One pair in 20 is so."""
    move_name = next(name for name, value in RELATIONS.items() if value == relation)
    return zlib.crc32(f"{move_name} {kind}".encode()) % 20 == 0


class PlanSampler:
    """With `held_out_pairs`, every route is a held-out pair; without, none is."""

    def __init__(
        self,
        rng: Random,
        scene: Scene,
        world: World,
        targets: TargetSampler,
        featured_kinds: Sequence[str] = (),
        held_out_pairs: bool = False,
    ) -> None:
        self.steps: list[TracedStep] = []
        self._rng, self._arena, self._targets = rng, scene.arena, targets
        self._featured_kinds, self._held_out_pairs = featured_kinds, held_out_pairs
        self._half_fov = math.radians(world.camera.fov_deg) / 2
        self._kinds, self._positions = scene.arena.objects
        start = scene.start
        self._start = Pose(start.xy, math.radians(start.yaw_deg), start.get_height(world.height_m))
        self._context = StepContext(scene.arena.extent_m, start.xy, world.height_m)
        self._low = np.full(2, FENCE_CLEARANCE_M)
        self._high = scene.arena.extent_m - FENCE_CLEARANCE_M

    @property
    def _pose(self) -> Pose:
        return self.steps[-1].trace.end if self.steps else self._start

    def add_steps(self, templates: Sequence[Step]) -> bool:
        """Append all of `templates` with targets in the arena, or none. Return whether it did."""
        step_count = len(self.steps)
        if all(map(self._add_step, templates)):
            return True
        del self.steps[step_count:]
        return False

    def get_distractor_kind(self) -> str:
        """Return the kind of the object that is farthest from the path."""
        segments = (segment for traced in self.steps for segment in traced.trace.segments)
        points = np.vstack([self._start.position, *segments])
        return self._kinds[int(compute_xy_norm(points[:, None] - self._positions).min(0).argmax())]

    def _add_step(self, step: Step) -> bool:
        if not isinstance(step, Route | Face | Retreat):
            return not (self._featured_kinds and not self.steps) and self._append(step, ())
        if not (referents := self._sample_referents(step)):
            return False
        step = step.replace(target=referents[0].target)
        if isinstance(step, Route) and step.second_target:
            step = step.replace(second_target=referents[1].target)
        if step.target.every:
            return self._append_visits(step, referents[0])
        return self._append(step, referents)

    def _sample_referents(self, step: Route | Face | Retreat) -> list[Referent] | None:
        rng, pose, targets = self._rng, self._pose, self._targets
        previous = self.steps[-1] if self.steps else None
        if previous and self._can_refer_back(step, previous) and rng.random() < REFERENCE_FRACTION:
            return [previous.referents[0]._replace(target=Target(reference="same"))]
        ranges = compute_xy_norm(self._positions - pose.position)
        distant = np.flatnonzero(ranges > MIN_RANGE_M).tolist()
        is_featured = self._featured_kinds and not previous
        choices = [i for i in distant if not is_featured or self._kinds[i] in self._featured_kinds]
        if not choices:
            return None
        index = rng.choice(choices)
        if step.target.every:
            name = targets.sample_name(index)
            return name and [name._replace(target=name.target.replace(every=True))]
        referents = [targets.sample_description(index, pose, step.target.rank)]
        if isinstance(step, Route) and step.second_target:
            gaps = compute_xy_norm(self._positions - self._positions[index])
            nearby = [other for other in distant if 0 < gaps[other] <= MAX_BETWEEN_GAP_M]
            referents.append(targets.sample_unique_object(nearby))
        return None if None in referents else list(filter(None, referents))

    @staticmethod
    def _can_refer_back(step: Step, previous: TracedStep) -> bool:
        """Whether "it" can mean the single object in front of which `previous` ended."""
        match previous.step, step:
            case Route(relation="to", target=Target(every=False)), Route(relation=relation):
                return relation not in ("to", "between")
        return False

    def _append_visits(self, step: Step, referent: Referent) -> bool:
        """Append `step` once for each object that `referent` fits, always the nearest next."""
        remaining = self._targets.list_same_kind(referent.object_index)
        if (visit_count := len(remaining)) < 2:
            return False
        while remaining:
            ranges = compute_xy_norm(self._positions[remaining] - self._pose.position)
            if ranges.min() < MIN_RANGE_M or (ranges < ranges.min() + ORDER_MARGIN_M).sum() > 1:
                return False
            is_repeat = len(remaining) < visit_count
            visit = referent._replace(object_index=remaining.pop(int(ranges.argmin())))
            if not self._append(step, [visit], is_repeat):
                return False
        return True

    def _append(self, step: Step, referents: Sequence[Referent], is_repeat: bool = False) -> bool:
        pose, indices = self._pose, [referent.object_index for referent in referents]
        if isinstance(step, Route) and self._held_out_pairs != any(
            is_held_out_pair(step.relation, self._kinds[index]) for index in indices
        ):
            return False
        positions = list(self._positions[indices])
        if not (trace := self._fit_trace(step, trace_step(step, pose, positions, self._context))):
            return False
        traced: TracedStep | None = TracedStep(step, trace, referents, is_repeat=is_repeat)
        if traced and isinstance(step, Route) and step.keep_clear:
            traced = self._add_detour(traced, step)
        if traced:
            self.steps.append(self._add_hint(traced, positions) if positions else traced)
        return traced is not None

    def _fit_trace(self, step: Step, trace: StepTrace) -> StepTrace | None:
        """Return `trace` within the arena's margins, or None if `step` cannot be flown there."""
        pose, end = self._pose, trace.end
        if end.height > self._arena.height_m - CEILING_CLEARANCE_M:
            return None
        if isinstance(step, Land):
            ranges = compute_xy_norm(self._arena.positions - pose.position)
            return trace if ranges.min() > LANDING_CLEARANCE_M else None
        if not isinstance(step, Motion):
            return trace
        segments = [segment.clip(self._low, self._high) for segment in trace.segments]
        clipping_m = abs(np.vstack(segments) - np.vstack(trace.segments)).max()
        if clipping_m > MAX_CLIPPING_M * isinstance(step, Route):
            return None
        if math.dist(segments[0][-1], pose.position) < MIN_LEG_M:
            return None
        if isinstance(step, Route) and step.relation != "over":
            return StepTrace(segments, end._replace(position=segments[-1][-1]))
        return trace if clipping_m == 0 else None

    def _add_detour(self, traced: TracedStep, step: Route) -> TracedStep | None:
        """Name the objects to keep clear of, the first of which must obstruct the path."""
        path = traced.trace.get_path(self._pose)
        offsets = compute_xy_norm(resample_by_spacing(path, 0.1)[:, None] - self._positions).min(0)
        end_ranges = compute_xy_norm(path[[0, -1], None] - self._positions).min(0)
        is_usable = (offsets > MIN_OBSTACLE_OFFSET_M) & (offsets.argsort().argsort() < 5)
        is_usable[[referent.object_index for referent in traced.referents]] = False
        clearances, obstacles = [], list[tuple[float, float, float]]()
        for number, clearance in enumerate(step.keep_clear):
            fits = is_usable & (end_ranges > clearance.distance_m + 2 * DETOUR_MARGIN_M)
            fits &= (offsets < clearance.distance_m - 0.1) | (number > 0)
            if not (obstacle := self._targets.sample_unique_object(np.flatnonzero(fits).tolist())):
                return None
            is_usable[obstacle.object_index] = False
            clearances.append(clearance.replace(target=obstacle.target))
            x, y = self._positions[obstacle.object_index]
            obstacles.append((x, y, clearance.distance_m))
        discs = Discs(np.array(obstacles)[:, :2], np.array(obstacles)[:, 2] + DETOUR_MARGIN_M)
        detour = avoid_discs(path, discs, self._low, self._high)
        if detour is None or compute_path_length(detour) > compute_path_length(path) + 0.8:
            return None
        return traced._replace(
            step=step.replace(keep_clear=tuple(clearances)),
            trace=traced.trace._replace(segments=[detour[1:]]),
            obstacles=obstacles,
        )

    def _add_hint(self, traced: TracedStep, positions: Sequence[Array]) -> TracedStep:
        """Record whether a target is out of view, and sometimes say on which side it lies."""
        rng, pose, step = self._rng, self._pose, traced.step
        offsets = np.array(positions) - pose.position
        is_hidden = abs(wrap_angle(vector_to_angle(offsets) - pose.yaw)).max() > self._half_fov
        bearing = float(wrap_angle(vector_to_angle(offsets.mean(0)) - pose.yaw))
        can_hint = isinstance(step, Route) and not (step.target.reference or step.target.every)
        if can_hint and abs(bearing) > 0.4 and rng.random() < (0.5 if is_hidden else 0.2):
            side = "left" if bearing > 0 else "right"
            step = step.replace(hint="behind" if abs(bearing) > rng.uniform(2.1, 2.7) else side)
        return traced._replace(step=step, is_out_of_view=bool(is_hidden))

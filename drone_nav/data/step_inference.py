"""Lists the plan steps that could explain one clause's path, in the true layout."""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from drone_nav.data.step_templates import CORNERS, FENCE_DIRECTIONS, create_route
from drone_nav.geometry.frames import Array, compute_xy_norm
from drone_nav.geometry.paths import resample_by_count
from drone_nav.language.labels import OFFSET_RESOLUTION_M
from drone_nav.language.quantities import UNITS, parse_quantity
from drone_nav.planning.selection import select_object
from drone_nav.planning.step_geometry import COMPASS, Pose, StepContext, trace_step
from drone_nav.task.episode import Mention
from drone_nav.task.plan import STANDOFF_M, GoToFence, GoToPoint, Move, Route, Step, Target
from drone_nav.task.scene import SceneObjects

TOLERANCE_M = 0.15
MAX_END_ERROR_M = 0.7
MAX_RANGE_ERROR_M = 0.4
"""A relation is tried if the path ends within this of its stand-off, or twice this beyond it."""
COMPARED_POINT_COUNT = 12
MAX_OFFSET_STEPS = 10
MAX_QUANTITY_WORDS = 5
NEEDLESS_ORDER_WEIGHT = 0.5
"""The weight of a selector for an object that its name alone identifies."""

SIDED_MOVES = [
    f"{n}-{side}" for n in ("side", "past", "behind", "lap") for side in ("left", "right")
]
LENGTH_UNITS = {name for name, unit in UNITS.items() if unit.dimension == "length"}
POINTS = ("centre", "start", *CORNERS)
TEMPLATES: tuple[Step, ...] = (
    *map(create_route, ("over", "between", "to", *SIDED_MOVES)),
    *(GoToFence.model_validate({"fence": fence}) for fence in FENCE_DIRECTIONS.values()),
    *(GoToPoint.model_validate({"point": point}) for point in POINTS),
    *(Move(distance_m=1, bearing_deg=bearing_deg) for bearing_deg in (0, 90, -90, 180)),
)
"""The steps that can be inferred, without their targets, offsets and lengths."""
OVER, BETWEEN = 0, 1
SELECTORS: tuple[tuple[str | None, bool], ...] = (
    (None, False),
    *((order, False) for order in ("nearest", "farthest", "left", "right", *COMPASS)),
    *((order, True) for order in ("nearest", *list(COMPASS)[:4])),
)
"""A `Target.order`, and whether it is relative to another mention."""
_SELECTOR_TARGETS = [Target.model_validate({"order": order}) for order, _ in SELECTORS]


class Clause(NamedTuple):
    """A clause with the part of the path that it describes."""

    words: Sequence[str]
    """Of the whole instruction."""
    span: tuple[int, int]
    """The indices of its first and last word."""
    mentions: Sequence[Mention]
    length_m: float | None
    """The length that it states, if any."""
    path: Array
    """(n, 2)"""
    origin: Pose
    context: StepContext
    objects: SceneObjects

    def list_matches(self, mention_index: int) -> list[int]:
        """Return the indices of the objects that a mention fits best."""
        mention = self.mentions[mention_index]
        fits = [(mention.kinds or {}).get(kind, 0) for kind in self.objects.kinds]
        return [index for index, fit in enumerate(fits) if fit == max(fits) > 0]

    def create_target(self, mention_index: int) -> Target:
        mention = self.mentions[mention_index]
        return Target(description=" ".join(self.words[mention.first : mention.last + 1]))


def find_length(words: Sequence[str]) -> float | None:
    """Return the value in metres of the longest span of `words` that is a length with a unit."""
    unit_ends = [index + 1 for index, word in enumerate(words) if word in LENGTH_UNITS]
    for count in range(MAX_QUANTITY_WORDS, 1, -1):
        for stop in (stop for stop in unit_ends if stop >= count):
            with suppress(ValueError):
                return parse_quantity(words[stop - count : stop], "length") or None
    return None


def _instantiate_template(index: int, clause: Clause) -> Step:
    """Return `TEMPLATES[index]`, with the length that `clause` states if the step takes one."""
    template = TEMPLATES[index]
    if clause.length_m and index not in (OVER, BETWEEN) and not isinstance(template, GoToPoint):
        return template.model_copy(update={"distance_m": clause.length_m})
    return template


class Candidate(NamedTuple):
    """One explanation of a clause, with all the selectors that are consistent with it."""

    template_index: int
    likelihood: float
    """Of the path given the step, up to 1."""
    mention_indices: tuple[int, ...] = ()
    """Of the target and, for `between`, the second."""
    object_indices: tuple[int, ...] = ()
    offset_steps: tuple[int, int] = (0, 0)
    """East and north, in units of `OFFSET_RESOLUTION_M`."""
    selector_weights: tuple[float, ...] = (1.0,) + (0.0,) * (len(SELECTORS) - 1)
    """For each of `SELECTORS`, the probability that it selects the first object."""
    reference_mentions: tuple[int, ...] = (0,) * len(SELECTORS)
    """For each relative selector, the index of the mention that it is relative to."""

    def create_step(self, clause: Clause, selector_index: int) -> Step:
        template = _instantiate_template(self.template_index, clause)
        if not isinstance(template, Route):
            return template
        target, *others = map(clause.create_target, self.mention_indices)
        order, is_relative = SELECTORS[selector_index]
        reference = clause.create_target(self.reference_mentions[selector_index])
        return template.replace(
            target=target.replace(order=order, relative_to=reference if is_relative else None),
            second_target=others[0] if others and len(set(self.mention_indices)) > 1 else None,
            offset_m=tuple(round(count * OFFSET_RESOLUTION_M, 3) for count in self.offset_steps),
        )


def _compute_likelihood(clause: Clause, points: Array, index: int, targets: list[Array]) -> float:
    """Compare the path of template `index` with the true path's `points`. The tail is heavy."""
    step = _instantiate_template(index, clause)
    trace = trace_step(step, clause.origin, targets, clause.context)
    if (end_error := math.dist(trace.end.position, points[-1])) > MAX_END_ERROR_M:
        return 0.0
    path = resample_by_count(trace.get_path(clause.origin), COMPARED_POINT_COUNT)
    squared_error = end_error**2 + np.square(compute_xy_norm(path - points)).mean()
    return float((1 + squared_error / TOLERANCE_M**2) ** -1.5)


def _weigh_selectors(clause: Clause, mention_index: int) -> tuple[Array, Array]:
    """Return `selector_weights` and `reference_mentions` for each match, (matches, selectors)."""
    matches, positions = clause.list_matches(mention_index), clause.objects.positions
    weights = np.zeros((len(matches), len(clause.mentions), len(SELECTORS)))
    for column, (target, (order, is_relative)) in enumerate(
        zip(_SELECTOR_TARGETS, SELECTORS, strict=True)
    ):
        if not is_relative:
            row = len(matches) > 1 and select_object(target, positions[matches], clause.origin)
            weights[int(row or 0), mention_index, column] = bool(order)
            continue
        for other in set(range(len(clause.mentions))) - {mention_index}:
            references = [index for index in clause.list_matches(other) if index not in matches]
            if references:
                row = select_object(
                    target, positions[matches], clause.origin, positions[references]
                )
                weights[row or 0, other, column] = row is not None
    weights *= NEEDLESS_ORDER_WEIGHT if len(matches) == 1 else 1
    weights[:, mention_index, 0] = 1 / len(matches)
    return weights.max(1), weights.argmax(1)


def _list_single_target_candidates(
    clause: Clause, points: Array, mention_index: int
) -> Iterator[Candidate]:
    weights, references = _weigh_selectors(clause, mention_index)
    for row, object_index in enumerate(clause.list_matches(mention_index)):
        position = clause.objects.positions[object_index]
        base = Candidate(OVER, 0, (mention_index,), (object_index,))._replace(
            selector_weights=tuple(weights[row].tolist()),
            reference_mentions=tuple(references[row].tolist()),
        )
        east, north = np.round((points[-1] - position) / OFFSET_RESOLUTION_M).astype(int).tolist()
        if max(abs(east), abs(north)) <= MAX_OFFSET_STEPS:
            goal = position + OFFSET_RESOLUTION_M * np.array([east, north])
            likelihood = _compute_likelihood(clause, points, OVER, [goal])
            yield base._replace(likelihood=likelihood, offset_steps=(east, north))
        excess_m = math.dist(position, points[-1]) - (clause.length_m or STANDOFF_M)
        if -MAX_RANGE_ERROR_M < excess_m < 2 * MAX_RANGE_ERROR_M:
            for index, template in enumerate(TEMPLATES):
                if isinstance(template, Route) and index not in (OVER, BETWEEN):
                    likelihood = _compute_likelihood(clause, points, index, [position])
                    yield base._replace(template_index=index, likelihood=likelihood)


def _list_between_candidates(clause: Clause, points: Array) -> Iterator[Candidate]:
    """The two objects are those of two mentions, or the only two matches of one."""
    positions, count = clause.objects.positions, len(clause.mentions)
    for first, second in ((i, j) for i in range(count) for j in range(i, count)):
        firsts, seconds = clause.list_matches(first), clause.list_matches(second)
        pairs = [(a, b) for a in firsts for b in seconds if a != b]
        if first == second:
            pairs = pairs[: len(firsts) == 2]
        for pair in pairs:
            likelihood = _compute_likelihood(clause, points, BETWEEN, list(positions[list(pair)]))
            yield Candidate(BETWEEN, likelihood / len(pairs), (first, second), pair)


def list_candidates(clause: Clause) -> list[Candidate]:
    """Return every explanation of `clause` that ends near the end of its path."""
    points = resample_by_count(clause.path, COMPARED_POINT_COUNT)
    candidates = [
        Candidate(index, _compute_likelihood(clause, points, index, []))
        for index, template in enumerate(TEMPLATES)
        if isinstance(template, GoToFence | GoToPoint)
        or (isinstance(template, Move) and clause.length_m)
    ]
    for mention_index in range(len(clause.mentions)):
        candidates += _list_single_target_candidates(clause, points, mention_index)
    candidates += _list_between_candidates(clause, points)
    return [candidate for candidate in candidates if candidate.likelihood > 0]

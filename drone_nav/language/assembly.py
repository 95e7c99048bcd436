"""Assembles clauses into a plan: flight order, hints, constraints and repeats."""

from collections.abc import Sequence
from itertools import groupby
from typing import Any, NamedTuple

from pydantic import ValidationError

from drone_nav.language.arguments import Arguments, ParseError, convert_span
from drone_nav.language.clauses import Clause, Span
from drone_nav.language.labels import ROUTE_KINDS, UNSUPPORTED
from drone_nav.language.quantities import is_vague
from drone_nav.language.steps import HINTS, REFUSED_KINDS, STEP_BUILDERS
from drone_nav.language.words import Word
from drone_nav.task.plan import (
    CLEARANCE_M,
    MAX_PLAN_STEPS,
    SLOW_SPEED_M_S,
    Clearance,
    Climb,
    GoToFence,
    GoToPoint,
    Move,
    Plan,
    Retreat,
    Route,
    Step,
    Wait,
)

_MOTIONS = (Route, GoToFence, GoToPoint, Move, Retreat)
_CONSTRAINT_ROLES = ("slow", "speed", "height", "avoided", "clearance")


class _Constraint(NamedTuple):
    span: Span
    field: str
    value: Any
    step_indices: range
    """The steps of its own clause."""


def quote_words(instruction: str, words: Sequence[Word]) -> str:
    """Return the slice of `instruction` that covers `words`."""
    return instruction[min(word.start for word in words) : max(word.stop for word in words)]


def _check_supported(clauses: Sequence[Clause]) -> None:
    """Raise `ParseError` for a cancellation, or else for the first unsupported request."""
    found = [(c, span) for c in clauses for span in c.spans if span.role in UNSUPPORTED]
    for clause, span in sorted(found, key=lambda pair: pair[1].role != "cancellation"):
        later = [word for word in clause.words if word.start >= span.words[0].start]
        raise ParseError(later, *UNSUPPORTED[span.role])


def _sort_clauses(clauses: Sequence[Clause]) -> list[Clause]:
    """Return `clauses` in flight order."""
    ordered, deferred = list[Clause](), list[Clause]()
    for timing, run in groupby(clauses, lambda clause: clause.labels["timing"]):
        group = [*run]
        if timing == "late":
            deferred = group
        elif timing == "early" and not deferred:
            ordered[-1:-1] = group
        else:
            count = len(group) if timing == "early" else 1
            ordered += [*group[:count], *deferred, *group[count:]]
            deferred = []
    return ordered + deferred


def _is_hint(clause: Clause, following: Clause) -> bool:
    """Return whether `clause` is an inexact turn or move that only says where a target lies."""
    kind, direction = clause.labels["kind"], clause.labels["direction"]
    is_inexact = all(
        span.role in (*_CONSTRAINT_ROLES, "angle")
        and (span.role != "angle" or is_vague(span.texts))
        for span in clause.spans
    )
    is_turn = kind == "turn" and direction in HINTS
    return (
        is_inexact
        and (is_turn or (kind == "move" and direction not in ("up", "down")))
        and following.labels["kind"] in ROUTE_KINDS
    )


def _merge_hints(clauses: Sequence[Clause]) -> list[Clause]:
    merged = list[Clause]()
    for clause in clauses:
        while merged and _is_hint(merged[-1], clause):
            hint = merged.pop()
            labels = dict(clause.labels)
            if hint.labels["direction"] in HINTS and labels["direction"] in ("none", *HINTS):
                labels["direction"] = hint.labels["direction"]
            spans = [span for span in hint.spans if span.role != "angle"] + [*clause.spans]
            clause = Clause([*hint.words, *clause.words], labels, spans)
        merged.append(clause)
    return merged


def _apply_constraint(step: Step, constraint: _Constraint) -> Step:
    if constraint.field == "keep_clear" and isinstance(step, _MOTIONS):
        is_own_target = getattr(step, "target", None) == constraint.value.target
        if is_own_target and constraint.span.is_shared:
            return step
        return step.replace(keep_clear=(*step.keep_clear, constraint.value))
    if getattr(step, constraint.field) is None:
        return step.replace(**{constraint.field: constraint.value})
    if not constraint.span.is_shared and constraint.span.role != "slow":
        raise ParseError(constraint.span.words, "that contradicts another value", "give one", True)
    return step


class PlanAssembler:
    """Builds the plan of one `instruction`."""

    def __init__(self, instruction: str) -> None:
        self._instruction = instruction
        self._steps: list[Step] = []
        self._constraints: list[_Constraint] = []
        self._flight_order: list[int] = []
        """Indices into `_steps`, with repeats expanded."""
        self._last_clause: list[int] = []
        self._leading_repeat: tuple[Clause, int] | None = None
        self._opening_spans: Sequence[Span] = ()
        self._previous_noun = ""
        self.named_spans: dict[str, Span] = {}
        """The span of each description in the plan."""

    def assemble(self, clauses: Sequence[Clause]) -> Plan | None:
        """Return the plan, or None if `clauses` ask for no step. Raises `ParseError`."""
        _check_supported(clauses)
        self._opening_spans = clauses[0].spans if clauses else ()
        for clause in _merge_hints(_sort_clauses(clauses)):
            try:
                self._add_clause(clause)
            except ValidationError as error:
                detail = error.errors()[0]
                limit = detail["msg"].replace("Input should", "it must")
                raise ParseError(
                    clause.words, f"{detail['input']:g} is out of range", limit
                ) from None
        if self._leading_repeat:
            if not self._steps:
                raise ParseError(
                    self._leading_repeat[0].words, "there is nothing to repeat", "give the steps"
                )
            self._repeat(self._leading_repeat[0], self._flight_order, self._leading_repeat[1])
        if not self._steps:
            return None
        for constraint in sorted(self._constraints, key=self._get_precedence):
            for index in self._find_constrained_steps(constraint):
                self._steps[index] = _apply_constraint(self._steps[index], constraint)
        return Plan(steps=tuple(self._steps[index] for index in self._flight_order))

    @staticmethod
    def _get_precedence(constraint: _Constraint) -> tuple[bool, bool, int]:
        """Return a sort key: a step's own constraints, stated values, and the latest first."""
        is_shared = constraint.span.is_shared
        return is_shared, constraint.span.role == "slow", -constraint.step_indices.start * is_shared

    def _add_clause(self, clause: Clause) -> None:
        arguments, kind = Arguments(clause, self._previous_noun), clause.labels["kind"]
        if kind in REFUSED_KINDS:
            raise ParseError(clause.words, *REFUSED_KINDS[kind])
        steps = STEP_BUILDERS[kind](arguments) if kind in STEP_BUILDERS else []
        is_motion = any(isinstance(step, _MOTIONS) for step in steps)
        if not is_motion and (height := arguments.take_quantity("height", "length")) is not None:
            steps.append(Climb(height_m=height))
        if (duration := arguments.take_quantity("duration", "duration")) is not None:
            steps.append(Wait(duration_s=duration))
        text = quote_words(self._instruction, clause.words).strip(",.;:!?- \n")
        indices = range(len(self._steps), len(self._steps) + len(steps))
        self._steps += [step.model_copy(update={"text": text}) for step in steps]
        self._flight_order += indices
        self._take_constraints(arguments, indices)
        self._take_repeats(arguments, indices)
        arguments.check_all_used()
        self._last_clause = [*indices] or self._last_clause
        self.named_spans |= arguments.named_spans
        for step in steps:
            if isinstance(step, Route) and step.target.description:
                self._previous_noun = step.target.description.split()[-1]

    def _take_constraints(self, arguments: Arguments, indices: range) -> None:
        values: list[tuple[Span, str, Any]] = [
            *((span, "speed_m_s", SLOW_SPEED_M_S) for span in arguments.take_all("slow")),
            *((s, "speed_m_s", convert_span(s, "speed")) for s in arguments.take_all("speed")),
            *((s, "height_m", convert_span(s, "length")) for s in arguments.take_all("height")),
        ]
        for span, _, value in values:
            if value <= 0:
                raise ParseError(span.words, "that must be more than zero")
        if avoided := arguments.take_all("avoided"):
            distances = arguments.take_all("clearance")
            for span in avoided:
                earlier = [s for s in distances if s.words[0].start < span.words[0].start]
                stated = (earlier[-1:] or distances)[:1]
                distance = convert_span(stated[0], "length") if stated else CLEARANCE_M
                clearance = Clearance(target=arguments.build_target(span), distance_m=distance)
                values.append((span, "keep_clear", clearance))
        self._constraints += [_Constraint(*value, indices) for value in values]

    def _take_repeats(self, arguments: Arguments, indices: range) -> None:
        clause, span = arguments.clause, arguments.take_span("count")
        kind, count = clause.labels["kind"], convert_span(span, "count") if span else 1
        if span and (count < 1 or count % 1):
            raise ParseError(span.words, "a count must be a whole number, from 1")
        if kind in STEP_BUILDERS:
            is_idempotent = kind in ("to", "fence", "start", "centre", "corner")
            self._repeat(clause, self._flight_order if is_idempotent else indices, int(count) - 1)
        elif not self._steps:
            if not span:
                raise ParseError(clause.words, "there is nothing to repeat", "give the steps")
            self._leading_repeat = clause, int(count) - 1
        else:
            repeated = self._last_clause if kind == "repeat_last" else self._flight_order
            self._repeat(clause, repeated, int(count) - (kind == "repeat_total"))

    def _repeat(self, clause: Clause, indices: Sequence[int], extra_count: int) -> None:
        if len(self._flight_order) + len(indices) * extra_count > MAX_PLAN_STEPS:
            raise ParseError(clause.words, f"that makes over {MAX_PLAN_STEPS} steps")
        self._flight_order = self._flight_order + [*indices] * extra_count

    def _find_constrained_steps(self, constraint: _Constraint) -> list[int]:
        """Return the indices of the steps to which `constraint` applies."""
        types = (*_MOTIONS, Climb) if constraint.field == "speed_m_s" else _MOTIONS
        able = [index for index, step in enumerate(self._steps) if isinstance(step, types)]
        scope, own = constraint.span.labels["scope"], constraint.step_indices
        later = [index for index in able if index >= own.start]
        if scope != "step" and able:
            is_later = scope == "onward" and constraint.span not in self._opening_spans
            return later if is_later and later else able
        if found := [index for index in able if index in own]:
            return found
        if constraint.span.role == "slow" and (own or not able):
            return []
        if able and (constraint.field == "keep_clear" or not own):
            return [index for index in able if index < own.start][-1:] or later[:1]
        raise ParseError(
            constraint.span.words, "that applies only to a step that flies somewhere", "", True
        )

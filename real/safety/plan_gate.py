"""Checks a policy's plans against the geofence, between the policy's reset and the arming."""

from collections.abc import Sequence
from typing import override

from drone_nav.geometry.frames import Array
from drone_nav.real.safety.flight_limits import FlightLimits
from drone_nav.task.plan import Plan
from drone_nav.task.protocols import Action, Observation, PlanProvider, Policy, TaskInfo
from drone_nav.task.scene import Arena


class PolicyProxy:
    """Forwards every call to `policy`."""

    def __init__(self, policy: Policy) -> None:
        self._policy = policy

    def reset(self, tasks: Sequence[TaskInfo], /) -> Sequence[str | None] | None:
        return self._policy.reset(tasks)

    def act(self, slots: Array, observation: Observation, /) -> Action:
        return self._policy.act(slots, observation)

    def get_plan(self, slot: int) -> Plan | None:
        return self._policy.get_plan(slot) if isinstance(self._policy, PlanProvider) else None


class PlanGate(PolicyProxy):
    """Refuses each plan that leaves `limits` in `arena`.

    The geofence can be narrower at a plan's greatest height than at the default height. In that
    case the policy is reset again, with the narrower bounds.
    """

    def __init__(self, policy: Policy, limits: FlightLimits, arena: Arena) -> None:
        super().__init__(policy)
        self._limits = limits
        self._arena = arena

    @override
    def reset(self, tasks: Sequence[TaskInfo], /) -> Sequence[str | None]:
        reasons = list(self._policy.reset(tasks) or [None] * len(tasks))
        narrowed_tasks, heights_m = list(tasks), {}
        for slot, task in enumerate(tasks):
            if reasons[slot] or not (plan := self.get_plan(slot)):
                continue
            if refusal := self._limits.check_plan(plan, task.start):
                reasons[slot] = str(refusal)
                continue
            height_m = max(self._limits.compute_plan_heights(plan, task.start))
            bounds = self._limits.get_bounds(self._arena, height_m)
            if (bounds.low > task.bounds.low).any() or (bounds.high < task.bounds.high).any():
                narrowed_tasks[slot], heights_m[slot] = task._replace(bounds=bounds), height_m
        if heights_m and (new_reasons := self._policy.reset(narrowed_tasks)):
            for slot, height_m in heights_m.items():
                note = f" (the geofence is narrower at a height of {height_m:.3g} m)"
                reasons[slot] = (reason := new_reasons[slot]) and reason + note
        return reasons

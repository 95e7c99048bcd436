"""Requirements on an autopilot's parameters."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

MIN_SETPOINT_TIMEOUT_S, MAX_SETPOINT_TIMEOUT_S = 0.1, 0.5
"""The allowed time for which an autopilot keeps following its last setpoint."""


class ParameterRule(NamedTuple):
    name: str
    recommended: float
    reason: str
    predicate: Callable[[float], bool] | None = None
    """Accepts the valid values. By default only `recommended` is valid."""
    fallback: ParameterRule | None = None
    """The rule that applies instead on older firmware, which has no parameter `name`."""

    def with_former_name(self, name: str) -> ParameterRule:
        """Return this rule for a parameter that older firmware calls `name`."""
        return self._replace(fallback=self._replace(name=name))

    def find_violation(self, parameters: Mapping[str, float]) -> str:
        """Return the violation and its fix, or an empty string. A missing parameter violates."""
        rule = self if self.name in parameters else self.fallback
        if rule is None or rule.name not in parameters:
            return f"{self.name} could not be read; it must be {self.recommended:g}: {self.reason}"
        value = parameters[rule.name]
        if rule.predicate(value) if rule.predicate else value == rule.recommended:
            return ""
        return f"{rule.name} is {value:g}; set it to {rule.recommended:g}: {rule.reason}"


def create_setpoint_timeout_rule(name: str) -> ParameterRule:
    return ParameterRule(
        name,
        MAX_SETPOINT_TIMEOUT_S,
        "the autopilot must react soon after setpoints stop, but not between two of them",
        lambda timeout_s: MIN_SETPOINT_TIMEOUT_S <= round(timeout_s, 6) <= MAX_SETPOINT_TIMEOUT_S,
    )

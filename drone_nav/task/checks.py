"""The result of a preflight or simulator check."""

from collections.abc import Iterable
from typing import NamedTuple


class CheckResult(NamedTuple):
    topic: str
    passed: bool
    text: str
    """The observed value and, if the check failed, the fix."""


def format_check_results(results: Iterable[CheckResult]) -> str:
    return "\n".join(
        f"  {'ok' if result.passed else 'WRONG':5} {result.topic:9} {result.text}"
        for result in results
    )

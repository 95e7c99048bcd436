"""Validates what a policy returns, since it may be a user's own."""

import reprlib
from collections.abc import Sequence

import numpy as np

from drone_nav.errors import InputError
from drone_nav.task.protocols import Action


def _check_reasons(reasons: object, count: int, name: str) -> None:
    if (
        not isinstance(reasons, list | tuple | np.ndarray)
        or np.ndim(reasons) != 1
        or len(reasons) != count
        or any(reason and not isinstance(reason, str) for reason in reasons)
    ):
        raise InputError(
            f"{name} is {reprlib.repr(reasons)}; expected None, or a list of length {count} "
            "with a reason or None for each flight"
        )


def validate_refusals(refusals: Sequence[str | None] | None, count: int) -> Sequence[str | None]:
    """Return one reason or None for each of `count` tasks, given the result of `Policy.reset`."""
    if refusals is None:
        return [None] * count
    _check_reasons(refusals, count, "the result of the policy's reset")
    return refusals


def validate_action(action: Action, row_count: int) -> Action:
    """Return `action` with NumPy arrays. Raises `InputError` unless it has `row_count` rows."""
    expected = (
        f"expected an Action with a command of shape ({row_count}, 2) or ({row_count}, 4), "
        f"and a stop of shape ({row_count},)"
    )
    if not isinstance(action, Action):
        raise InputError(f"the policy's act returned a {type(action).__name__}; {expected}")
    try:
        command, stop = np.asarray(action.command, float), np.asarray(action.stop, bool)
    except (TypeError, ValueError, RuntimeError) as error:
        raise InputError(f"the policy's action is not an array ({error}); {expected}") from None
    if command.shape not in ((row_count, 2), (row_count, 4)) or stop.shape != (row_count,):
        raise InputError(
            f"the policy's action has a command of shape {command.shape} and a stop of shape "
            f"{stop.shape}; {expected}"
        )
    if action.give_up is not None:
        _check_reasons(action.give_up, row_count, "the give_up of the policy's action")
    return Action(command, stop, action.give_up)

"""The failures that are reported to the user as one message."""

import difflib
from collections.abc import Iterable


class DroneNavError(Exception):
    """An expected failure. Its message is shown without a traceback."""


class MissingPackage(DroneNavError):
    """A feature needs an optional package."""


class InputError(DroneNavError):
    """A file, setting or argument is invalid. The message names its location."""


class InvalidCommand(InputError, ValueError):
    """A policy's command is not finite."""


class VehicleFault(DroneNavError):
    """A vehicle failed, and the flight is lost. The vehicle must be reopened."""


def find_closest_match(word: str, choices: Iterable[str], cutoff: float = 0.0) -> str | None:
    """Return the choice most similar to `word`, in any case, if it scores `cutoff` or more."""
    folded = {choice.casefold(): choice for choice in choices}
    matches = difflib.get_close_matches(word[:100].casefold(), folded, n=1, cutoff=cutoff)
    return folded[matches[0]] if matches else None

"""The task's constants, and the limits on a command."""

import numpy as np
from pydantic import Field

from drone_nav.assets.catalogue import LANDMARK_HEIGHT_M
from drone_nav.errors import InvalidCommand
from drone_nav.geometry.camera import Camera
from drone_nav.geometry.frames import Array
from drone_nav.io.validation import Settings

PERIOD_S = 0.5
MAX_SPEED = 0.7
MAX_VERTICAL_SPEED = 0.4
MAX_YAW_RATE = 1.0
ARENA_SIZE_M = 4.7
CEILING_M = 2.6
FLIGHT_HEIGHT_M = 0.7
DRONE_RADIUS_M = 0.15
SUCCESS_M = 0.47

FENCES = {"red": (1, 0), "yellow": (0, 1), "blue": (-1, 0), "white": (0, -1)}
"""Each fence's colour, and its direction from the centre of the arena."""


class World(Settings):
    """The arena size, flight height and camera that a model is trained for."""

    size_m: float = Field(default=ARENA_SIZE_M, ge=4, le=20)
    height_m: float = Field(default=FLIGHT_HEIGHT_M, gt=LANDMARK_HEIGHT_M, le=10)
    camera: Camera = Camera()


def clip_command(command: Array) -> Array:
    """Return commands (..., 4) of forward speed, yaw rate, left speed and up speed, within limits.

    `command` has those four columns, or only the first two, and then it never flies backwards.
    """
    command = np.asarray(command, float)
    if not (is_finite := np.isfinite(command).all(axis=-1)).all():
        raise InvalidCommand(f"the policy's command is not finite: {command[~is_finite][0]}")
    forward, yaw_rate, *others = np.moveaxis(command, -1, 0)
    left, up = others or (np.zeros_like(forward),) * 2
    forward = forward if others else forward.clip(0, MAX_SPEED)
    scale = MAX_SPEED / np.maximum(np.hypot(forward, left), MAX_SPEED)
    yaw_rate = yaw_rate.clip(-MAX_YAW_RATE, MAX_YAW_RATE)
    up = up.clip(-MAX_VERTICAL_SPEED, MAX_VERTICAL_SPEED)
    return np.stack([scale * forward, yaw_rate, scale * left, up], axis=-1)

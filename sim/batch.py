"""The batched state that every simulator derives from its scenes and commands."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from drone_nav.geometry.camera import Camera
from drone_nav.geometry.frames import Array
from drone_nav.task.protocols import Bounds
from drone_nav.task.scene import Scene
from drone_nav.task.world import World, clip_command

MIN_CAMERA_HEIGHT_M = 0.08
"""The height of a landed drone's camera. In flight the camera is at the drone's height."""


class InitialConditions(NamedTuple):
    position: Array
    """(B, 3)"""
    yaw: Array
    max_height_m: Array
    """(B,): where the drone touches the ceiling, or its start height if that is greater."""

    @staticmethod
    def from_scenes(scenes: Sequence[Scene], world: World) -> InitialConditions:
        starts = [scene.start for scene in scenes]
        position = np.array([(*start.xy, start.get_height(world.height_m)) for start in starts])
        max_height_m = np.array([Bounds.from_arena(scene.arena).high[2] for scene in scenes])
        yaw = np.radians([start.yaw_deg for start in starts])
        return InitialConditions(position, yaw, np.maximum(max_height_m, position[:, 2]))


def split_command(command: Array) -> tuple[Array, Array]:
    """Clip an `Action.command`, and return its body velocities (B, 3) and yaw rates (B,)."""
    command = clip_command(command)
    return command[:, [0, 2, 3]], command[:, 1]


def get_camera_position(position: Array, height: Array) -> Array:
    """Return the camera positions (B, 3) of drones at `position` (B, 2) and `height` (B,)."""
    return np.column_stack([position, np.maximum(height, MIN_CAMERA_HEIGHT_M)])


def create_black_frames(camera: Camera, count: int) -> Array:
    """Return read-only frames (count, H, W, 3) that take no memory."""
    return np.broadcast_to(np.uint8(0), (count, camera.height, camera.width, 3))


def store_rows(tables: Sequence[Array], slots: Array, rows: Sequence[Array]) -> None:
    """Assign each array of `rows` to the `slots` of the corresponding array of `tables`."""
    for table, values in zip(tables, rows, strict=True):
        table[slots] = values

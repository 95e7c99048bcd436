"""Renders the camera's view from a stored flight's poses, when it cannot be simulated again."""

import numpy as np

from drone_nav.geometry.frames import euler_to_matrix, wrap_angle
from drone_nav.sim.batch import get_camera_position
from drone_nav.sim.builtin.renderer import build_render_scene, render_frames
from drone_nav.task.flight import Flight
from drone_nav.task.protocols import Observation
from drone_nav.task.scene import Scene
from drone_nav.task.world import PERIOD_S, World


def render_observations(scene: Scene, flight: Flight, world: World) -> Observation:
    """Return a row for each position of `flight`, for a level drone under fixed lighting.

    Velocities are backward differences. Unknown heights are the start's.
    """
    positions, yaws, heights = flight.positions, flight.estimate_yaws(), flight.heights
    if heights is None:
        heights = np.full(len(positions), scene.start.get_height(world.height_m))
    camera_position = get_camera_position(positions, heights)
    world_from_camera = euler_to_matrix(0, 0, yaws) @ world.camera.body_from_camera
    scenes = [build_render_scene(scene.arena)] * len(positions)
    poses = np.column_stack([positions, yaws, heights])
    changes = np.diff(poses, axis=0, prepend=poses[:1])
    return Observation(
        render_frames(scenes, world.camera, camera_position, world_from_camera),
        positions,
        yaws,
        changes[:, :2] / PERIOD_S,
        wrap_angle(changes[:, 2]) / PERIOD_S,
        camera_position,
        world_from_camera,
        heights,
        changes[:, 3] / PERIOD_S,
    )

"""The frame rate of the built-in renderer and of MuJoCo's, on the same meshes and views."""

import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from drone_nav.data.generator import GeneratorConfig, generate_episode
from drone_nav.evaluation.benchmarks.timing import Measurement
from drone_nav.policies.oracle import OraclePolicy
from drone_nav.sim.builtin.renderer import build_render_scene, render_frames
from drone_nav.sim.builtin.vehicle import Simulator
from drone_nav.sim.mujoco.render_thread import guard_mujoco_import
from drone_nav.task.rollout import run_rollouts
from drone_nav.task.world import World


def measure_rendering(_: Path, size: int) -> Iterator[Measurement]:
    """Render the views along the oracle's flights. Scene construction is not timed."""
    with guard_mujoco_import():
        from drone_nav.sim.mujoco.baseline_renderer import BaselineRenderer

    world = World()
    for name, config in (("usual", GeneratorConfig()), ("crowded", GeneratorConfig(crowded=True))):
        episodes = [generate_episode("dev", i, world, 0, config) for i in range(size // 25 + 1)]
        flights = run_rollouts(OraclePolicy(episodes), Simulator(world), episodes, 0, record=True)
        durations_s, frame_count = np.zeros(2), 0
        for episode, flight in zip(episodes, flights, strict=True):
            assert flight.observations
            poses = flight.observations.camera_position, flight.observations.world_from_camera
            scenes = [build_render_scene(episode.arena)] * len(flight.positions)
            with guard_mujoco_import():
                mujoco_renderer = BaselineRenderer(episode.arena, world.camera)
            with mujoco_renderer.renderer:
                mujoco_renderer.render_frame(*(field[0] for field in poses))
                start_s = time.perf_counter()
                for pose in zip(*poses, strict=True):
                    mujoco_renderer.render_frame(*pose)
                split_s = time.perf_counter()
                render_frames(scenes, world.camera, *poses)
                durations_s += split_s - start_s, time.perf_counter() - split_s
            frame_count += len(scenes)
        mujoco_rate, builtin_rate = (frame_count / durations_s).tolist()
        baseline = Measurement(f"rendering {name} arenas, MuJoCo", mujoco_rate, "frames/s")
        yield Measurement(f"rendering {name} arenas", builtin_rate, "frames/s", baseline)

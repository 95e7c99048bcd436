"""Evaluate through the MAVLink code, against a mock autopilot."""

import json
import shutil
from collections.abc import Generator
from functools import partial
from pathlib import Path
from random import Random

import numpy as np

from drone_nav.api.evaluation_setup import EpisodeSource, prepare_evaluation
from drone_nav.api.policies import HOSTILE_POLICIES, ModelSource
from drone_nav.evaluation.results import Evaluation
from drone_nav.evaluation.resumable_run import ResumableRun, open_run, track_flights
from drone_nav.io.atomic import write_lines
from drone_nav.processes import limit_torch_threads
from drone_nav.real.mavlink.vehicle import MavlinkVehicle
from drone_nav.real.mock.faults import validate_fault_name
from drone_nav.real.mock.firmware import get_firmware
from drone_nav.real.mock.lockstep import LockstepHost
from drone_nav.real.mock.rehearsal import create_scene_config, open_mock_vehicle, rehearse_task
from drone_nav.real.mock.safety_record import SAFETY_FILE, SafetyRecord
from drone_nav.real.mock.sensors import RenderFunction
from drone_nav.real.safety.flight_limits import FlightLimits
from drone_nav.sim.builtin.renderer import build_render_scene, render_frames, render_overhead
from drone_nav.task.flight import Flight
from drone_nav.task.protocols import Policy
from drone_nav.task.rollout import derive_flight_seed
from drone_nav.task.scene import Arena, Scene
from drone_nav.task.world import World

BLACKBOX_DIRECTORY = "blackbox"
MAX_HOSTILE_FAULT_DELAY_S = 7.0
"""A hostile policy gets up to this long to reach the geofence before its fault is injected."""


def create_scene_renderer(arena: Arena, seed: int) -> RenderFunction:
    scenes = [build_render_scene(arena, np.random.default_rng(seed))]
    return lambda camera, position, rotation: render_frames(
        scenes, camera, position[None], rotation[None]
    )[0]


def open_rehearsal(
    autopilot: str, world: World, scene: Scene, directory: Path, seed: int
) -> tuple[MavlinkVehicle, LockstepHost]:
    """Open a vehicle on a mock drone near the start of `scene`. `directory` gets the black box."""
    firmware = get_firmware(autopilot)
    config = create_scene_config(firmware, scene)
    create_renderer = partial(create_scene_renderer, seed=seed)
    return open_mock_vehicle(config, firmware, world, scene.arena, create_renderer, directory, seed)


def rehearse(
    episodes: EpisodeSource,
    *,
    autopilot: str,
    out: str | Path,
    fault: str | None = None,
    policy: Policy | str = "learned",
    model: ModelSource = None,
    seed: int = 0,
) -> tuple[Evaluation, list[SafetyRecord]]:
    """As `evaluate`, with each episode flown from preflight to landing, and its safety record.

    `autopilot` is `px4` or `ardupilot`, optionally with a version, as in `px4-1.15`. `policy` may
    also be `charge` or `random`, which are hostile. An unfinished run in `out` is resumed.
    """
    firmware, directory = get_firmware(autopilot), Path(out)
    validate_fault_name(fault)
    setup = prepare_evaluation(episodes, policy, model, allow_hostile=True)
    setup.metadata.update(vehicle=f"a mock {firmware} autopilot", fault=fault or "none", seed=seed)
    for episode in setup.episodes:
        FlightLimits(create_scene_config(firmware, episode), setup.world).validate_tasks([episode])
    max_delay_s = MAX_HOSTILE_FAULT_DELAY_S * (setup.metadata["policy"] in HOSTILE_POLICIES)

    def fly_pending(run: ResumableRun) -> Generator[Flight]:
        for number, episode in enumerate(setup.episodes, 1):
            if episode.id in run.flights:
                continue
            blackbox = directory / BLACKBOX_DIRECTORY / str(number)
            shutil.rmtree(blackbox, ignore_errors=True)  # An interrupted flight leaves one.
            flight_seed = derive_flight_seed(seed, episode.id)
            vehicle, host = open_rehearsal(autopilot, setup.world, episode, blackbox, flight_seed)
            delay_s = Random(flight_seed).uniform(0, max_delay_s)
            flight, record = rehearse_task(vehicle, host, setup.policy, episode, fault, delay_s)
            run.add(flight, record._asdict())
            yield flight

    def write_safety_file(run: ResumableRun) -> list[SafetyRecord]:
        rows = [run.details[episode.id] for episode in setup.episodes if episode.id in run.details]
        if rows:
            write_lines(directory / SAFETY_FILE, (json.dumps({"format": 1, **row}) for row in rows))
        return [SafetyRecord(**row) for row in rows]

    options, extra_names = (str(firmware), fault, seed), [SAFETY_FILE, BLACKBOX_DIRECTORY]
    with open_run(setup, directory, options, extra_names) as run, limit_torch_threads():
        try:
            list(track_flights(fly_pending(run), len(setup.episodes) - len(run.flights)))
        finally:
            records = write_safety_file(run)
        return run.finish(render_overhead), records

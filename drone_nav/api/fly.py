"""Fly a user's instructions or plans."""

import logging
from collections.abc import Callable, Generator, Sequence
from contextlib import closing, contextmanager, nullcontext
from pathlib import Path

from drone_nav.api.landmarks import get_catalogue
from drone_nav.api.policies import ModelSource, resolve_policy
from drone_nav.api.vehicles import get_vehicle_identity, resolve_vehicle
from drone_nav.errors import InputError
from drone_nav.evaluation.replay_settings import ReplaySettings
from drone_nav.evaluation.results import FLIGHT_FILES, write_flight_files
from drone_nav.evaluation.setup import PolicySource
from drone_nav.io.content_hash import compute_content_hash
from drone_nav.io.output_directory import lock_output_directory
from drone_nav.policies.snapshot import PolicyTrace
from drone_nav.processes import limit_torch_threads
from drone_nav.real.config import CageConfig
from drone_nav.sim.builtin.renderer import render_overhead
from drone_nav.task.episode import Task
from drone_nav.task.episode_files import check_arena_size, load_demo_scene, read_scene
from drone_nav.task.episode_hash import compute_episode_hash
from drone_nav.task.flight import Flight
from drone_nav.task.plan import Plan
from drone_nav.task.protocols import Policy, TaskInfo, VehicleFactories
from drone_nav.task.rollout import create_task_info, run_rollouts
from drone_nav.task.scene import Arena, Scene, Start
from drone_nav.task.task_sequence import check_sequence, create_task
from drone_nav.viz.animation import write_animation
from drone_nav.viz.frame_renderer import FrameRenderer
from drone_nav.viz.policy_snapshot import PolicySnapshot

DEFAULT_ID = "flight"

log = logging.getLogger(__name__)

type FlightRunner = Callable[[Policy, Task], Flight]


def _number_name(name: str, index: int) -> str:
    return f"{name}-{index + 1}" if index else name


def get_animation_path(directory: Path, index: int) -> Path:
    """Return the path of the animation of the instruction at `index`."""
    return directory / f"{_number_name(DEFAULT_ID, index)}.gif"


def _resolve_scene(
    scene: Scene | str | Path | None, source: PolicySource, vehicles: VehicleFactories | CageConfig
) -> Scene:
    if isinstance(scene, Scene):
        check_arena_size(scene, source.required_size_m, "the scene")
        return scene
    if scene is not None:
        return read_scene(scene, source.required_size_m, get_catalogue(source.catalogue))
    size_m = source.world.size_m
    if isinstance(vehicles, VehicleFactories):
        return load_demo_scene(size_m)
    site = vehicles.landing_spots[0]  # the layout is unknown, and the start is above the take-off
    x, y = (min(max(coordinate, 0), size_m) for coordinate in (site.x, site.y))
    start = Start(x=x, y=y, yaw_deg=site.yaw_deg)
    return Scene(arena=Arena(size_m=size_m, landmarks=()), start=start)


@contextmanager
def _open_vehicle(
    vehicles: VehicleFactories | CageConfig,
    source: PolicySource,
    tasks: Sequence[Task],
    directory: Path | None,
    seed: int,
) -> Generator[FlightRunner]:
    """Yield a function that flies one task. A real drone first checks `tasks` in its geofence."""
    world = source.world
    if isinstance(vehicles, VehicleFactories):
        with closing(vehicles.first(world, 1, blind=False)) as drone:
            yield lambda policy, task: next(run_rollouts(policy, drone, [task], seed, record=True))
        return
    from drone_nav.api.real_flight import open_cage
    from drone_nav.real.safety.plan_gate import PlanGate

    if directory is None:
        raise InputError("a real drone needs `out`, for its black box")
    with open_cage(vehicles, world, directory, tasks[:1]) as cage:
        gate = PlanGate(source.create_policy(), cage.limits, tasks[0].arena)
        check_sequence(gate, [create_task_info(task, cage) for task in tasks])
        yield cage.fly_task


def _fly_sequence(
    vehicles: VehicleFactories | CageConfig,
    source: PolicySource,
    tasks: list[Task],
    directory: Path | None,
    settings: ReplaySettings,
) -> list[Flight]:
    """Fly `tasks` in turn, saving each flight as it ends. Animations wait until it has landed."""
    flights: list[Flight] = []
    snapshots: list[list[PolicySnapshot]] = [[] for _ in tasks]

    def store_snapshot(trace: PolicyTrace) -> None:
        assert source.model
        snapshot = PolicySnapshot.from_trace(trace, source.model.kinds, source.catalogue)
        snapshots[len(flights)].append(snapshot)

    policy = source.create_policy(watch=store_snapshot if directory else None, keep_maps=True)
    with (
        limit_torch_threads(),
        _open_vehicle(vehicles, source, tasks, directory, settings.seed) as fly_task,
    ):
        for index, task in enumerate(tasks):
            tasks[index] = flights[-1].create_followup_task(task) if flights else task
            flights.append(fly_task(policy, tasks[index]))
            if directory:
                write_flight_files(directory, settings, tasks[: index + 1], flights)
            if not flights[-1].stopped:
                break
    for index, flight in enumerate(flights):
        if directory and flight.observations:
            renderer = FrameRenderer(
                tasks[index], source.world, flight, snapshots[index], render_overhead
            )
            write_animation(get_animation_path(directory, index), renderer)
    return flights


def fly_several(
    instructions: Sequence[str | Plan],
    scene: Scene | str | Path | None = None,
    *,
    policy: Policy | str = "learned",
    model: ModelSource = None,
    vehicle: str = "builtin",
    out: str | Path | None = None,
    seed: int = 0,
    id: str = DEFAULT_ID,
) -> list[Flight]:
    """Fly `instructions` in turn, as `fly` does, until one does not arrive.

    All are checked before take-off. Each begins from a hover where the previous one stopped, with
    its map and its meaning of "it" and "the start".
    """
    if isinstance(instructions, str | Plan) or not instructions:
        raise InputError("instructions: expected a list of at least one instruction or plan")
    source = resolve_policy(policy, model, vehicle)
    policy_hash = source.compute_hash()  # before a custom policy's attributes change
    vehicles = resolve_vehicle(vehicle, catalogue=source.catalogue)
    resolved_scene = _resolve_scene(scene, source, vehicles)
    tasks = [
        create_task(_number_name(id, index), instruction, resolved_scene)
        for index, instruction in enumerate(instructions)
    ]
    plans = check_sequence(source.create_policy(), list(map(TaskInfo.from_task, tasks)))
    directory = None if out is None else Path(out)
    names = [
        *FLIGHT_FILES,
        *(get_animation_path(Path(), index).name for index in range(len(tasks))),
    ]
    content_hash = None  # a rerun flies the sequence again, and must not replace a real flight
    if directory and isinstance(vehicles, VehicleFactories):
        identity = get_vehicle_identity(vehicle, get_catalogue(source.catalogue))
        task_hashes = list(map(compute_episode_hash, tasks))
        content_hash = compute_content_hash(task_hashes, policy_hash, identity, seed)
    with lock_output_directory(directory, names, content_hash) if directory else nullcontext():
        for number, plan in enumerate(plans, 1):
            log.info("Plan%s:\n%s", f" {number}" if len(plans) > 1 else "", plan)
        if scene is None and (arena := resolved_scene.arena).landmarks:
            nouns = (arena.catalogue[landmark.kind].names[0] for landmark in arena.landmarks)
            log.info("The built-in scene holds: %s.", ", ".join(nouns))
        settings = source.create_replay_settings(vehicle, seed, is_sequence=True)
        return _fly_sequence(vehicles, source, tasks, directory, settings)


def fly(
    instruction: str | Plan,
    scene: Scene | str | Path | None = None,
    *,
    policy: Policy | str = "learned",
    model: ModelSource = None,
    vehicle: str = "builtin",
    out: str | Path | None = None,
    seed: int = 0,
    id: str = DEFAULT_ID,
) -> Flight:
    """Fly an instruction or a plan in `scene`, or in the built-in scene.

    The directory `out` receives `flights.jsonl`, `tasks.jsonl` and the animation `flight.gif`. A
    real drone asks at the terminal before it arms. Raises `InputError` on a refusal. `policy` is as
    in `evaluate`, which gives the episode named `id` the same dynamics and lighting for `seed`.
    """
    return fly_several(
        [instruction], scene, policy=policy, model=model, vehicle=vehicle, out=out, seed=seed, id=id
    )[0]

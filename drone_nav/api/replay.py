"""Show one flight of a stored run again."""

from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from drone_nav.api.landmarks import get_catalogue
from drone_nav.api.policies import ModelSource, resolve_model
from drone_nav.api.vehicles import AIRFRAMES, MUJOCO_VEHICLE, resolve_simulators
from drone_nav.errors import InputError
from drone_nav.evaluation.replay import Replay, Resimulation, resimulate_flights
from drone_nav.evaluation.replay_settings import ReplaySettings, read_replay_settings
from drone_nav.evaluation.selection import create_unknown_value_error
from drone_nav.evaluation.stored_run import read_run
from drone_nav.io.output_directory import check_new_file
from drone_nav.policies.model import FlyableModel
from drone_nav.processes import limit_torch_threads
from drone_nav.sim.builtin.pose_views import render_observations
from drone_nav.sim.builtin.renderer import render_overhead
from drone_nav.task.episode import Task
from drone_nav.task.flight import REFUSED, Flight
from drone_nav.task.world import PERIOD_S, World
from drone_nav.viz.animation import write_video
from drone_nav.viz.frame_renderer import FrameRenderer
from drone_nav.viz.rerun_recording import import_rerun, write_rerun_recording

POSES_ONLY_NOTE = (
    "The built-in simulator draws the camera from the stored poses, and there are no maps"
)


def _open_run_model(
    settings: ReplaySettings, source: ModelSource
) -> tuple[FlyableModel | None, str]:
    """Return the run's model, or else None and a note. A wrong `source` raises `InputError`."""
    if settings.model_hash is None:
        if source is not None:
            raise InputError("a model was given, but the run's policy used none")
        return None, "There are no maps: the run's policy has no model."
    name = source if isinstance(source, str | Path) else settings.model or "the shipped model"
    try:
        model = resolve_model(settings.model if source is None else source, settings.vehicle)
    except InputError as error:
        if source is not None:
            raise
        return None, f"There are no maps: {error}. Give the run's model with --model."
    if model.compute_hash() == settings.model_hash:
        return model, ""
    if source is not None:
        raise InputError("model: its weights, settings or parser differ from those of the run")
    return None, f"There are no maps: {name} is not the run's model. Give that with --model."


def _resimulate(
    sequence: Sequence[tuple[Task, Flight]], settings: ReplaySettings | None, source: ModelSource
) -> tuple[Resimulation | None, str]:
    """Return the views of the last flight of `sequence`, if they can be reproduced, and a note."""
    if settings is None:
        return None, f"{POSES_ONLY_NOTE}: an earlier release stored this run, without its commands."
    if settings.vehicle not in (*AIRFRAMES, MUJOCO_VEHICLE):
        return None, f"{POSES_ONLY_NOTE}: the run's vehicle does not repeat a flight exactly."
    model, note = None, "There are no maps: the drone never took off."
    if not (sequence[-1][1].reason or "").startswith(REFUSED):
        model, note = _open_run_model(settings, source)
    open_vehicle = resolve_simulators(settings.vehicle).simulator
    with (
        limit_torch_threads(),
        closing(open_vehicle(settings.world, 1, blind=settings.blind)) as vehicle,
    ):
        result = resimulate_flights(sequence, vehicle, settings.seed, model)
    if result is None:
        return None, f"{POSES_ONLY_NOTE}: the stored commands no longer give the stored positions."
    if model and not result.snapshots:
        note = "There are no maps: this release refuses the stored plan."
    elif result.divergent_step is not None:
        note = (
            f"From {result.divergent_step * PERIOD_S:g} s the maps and the plan's step may differ "
            "from the run's, since the model now decides differently. The flight is the run's."
        )
    return result, note


def replay(
    run: str | Path,
    id: str | None = None,
    *,
    model: ModelSource = None,
    mp4: str | Path | None = None,
    rerun: str | Path | None = None,
) -> Replay:
    """Return the flight `id` of the output directory `run`, with its camera frames and maps.

    Its poses are always the stored ones; its `note` says what else could not be reproduced. `id`
    is optional if the run has one flight. `model` is the run's model, if it has moved. `mp4` and
    `rerun` are new files that receive a video and a Rerun recording.
    """
    directory = Path(run)
    for path in filter(None, (mp4, rerun)):
        check_new_file(Path(path))
    if rerun:
        import_rerun()
    flights, settings = read_run(directory, get_catalogue()), read_replay_settings(directory)
    ids = list(flights)
    if id is None and len(ids) > 1:
        raise InputError(f"{directory} has {len(ids)} flights; give an id, such as {ids[0]!r}")
    if (id := ids[0] if id is None else id) not in flights:
        raise create_unknown_value_error("id", id, ids)
    sequence_ids = ids[: ids.index(id) + 1] if settings and settings.is_sequence else [id]
    views, note = _resimulate([flights[each] for each in sequence_ids], settings, model)
    (task, flight), world = flights[id], settings.world if settings else World()
    observations = views.observations if views else render_observations(task, flight, world)
    flight, snapshots = replace(flight, observations=observations), views.snapshots if views else []
    if mp4:
        write_video(Path(mp4), FrameRenderer(task, world, flight, snapshots, render_overhead, note))
    if rerun:
        write_rerun_recording(Path(rerun), task, flight, snapshots, note)
    return Replay(task, flight, snapshots, world, note)


def serve_replay(result: Replay, port: int, on_listening: Callable[[str], None]) -> None:
    """Serve on loopback until interrupted. `on_listening` is called with the page's URL."""
    from drone_nav.apps.console.replay_server import create_replay_app
    from drone_nav.apps.web.app import LOOPBACK, run_server

    app = create_replay_app(result, render_overhead)
    run_server(app, LOOPBACK, port, lambda port: on_listening(f"http://{LOOPBACK}:{port}/"))

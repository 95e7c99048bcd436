"""Writes one flight as a recording for the Rerun viewer."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from drone_nav.assets.catalogue import LANDMARK_RADIUS_M
from drone_nav.errors import MissingPackage
from drone_nav.geometry.frames import Array, angle_to_vector
from drone_nav.io.atomic import write_atomically
from drone_nav.task.episode import Episode, Task
from drone_nav.task.flight import Flight
from drone_nav.task.world import DRONE_RADIUS_M, PERIOD_S
from drone_nav.viz.drawing import TRAIL_COLOUR
from drone_nav.viz.policy_snapshot import PolicySnapshot

MAP_ENTITIES = ("learned_map", "path_distribution", "goal_distribution")
WHITE = (255, 255, 255)


def import_rerun() -> Any:
    try:
        import rerun
    except ImportError:
        raise MissingPackage("Rerun needs an extra: pip install 'drone-nav[rerun]'") from None
    return rerun


def _place_on_floor(points: Array) -> Array:
    return np.pad(points, ((0, 0), (0, 1)))


def _log_scene(rerun: Any, recording: Any, task: Task) -> None:
    arena = task.arena
    corners = arena.extent_m * np.array([(0, 0), (1, 0), (1, 1), (0, 1), (0, 0)])
    names = [arena.catalogue[landmark.kind].names[0] for landmark in arena.landmarks]
    entities = {
        "world": rerun.ViewCoordinates.RIGHT_HAND_Z_UP,
        "world/fences": rerun.LineStrips3D([_place_on_floor(corners)]),
        "world/landmarks": rerun.Points3D(
            _place_on_floor(arena.positions),
            radii=LANDMARK_RADIUS_M / 2,
            labels=names,
            show_labels=True,
        ),
    }
    if isinstance(task, Episode):
        path = _place_on_floor(task.points)
        entities["world/reference_path"] = rerun.LineStrips3D([path], colors=WHITE)
    for name, entity in entities.items():
        recording.log(name, entity, static=True)


def _format_status(task: Task, flight: Flight, step_index: int | None, note: str) -> str:
    """Return the instruction, the plan with an arrow at `step_index`, the outcome and `note`."""
    lines = str(flight.plan).splitlines() if flight.plan else []
    steps = (("-> " if index == step_index else "") + line for index, line in enumerate(lines))
    return "\n".join([task.instruction, "", *steps, "", flight.format_outcome(), note])


def write_rerun_recording(
    path: Path, task: Task, flight: Flight, snapshots: Sequence[PolicySnapshot], note: str
) -> None:
    """Write the recorded `flight`, and `snapshots` if there are any. It opens no connection."""
    rerun, observations = import_rerun(), flight.observations
    assert observations
    heights = observations.height if flight.heights is None else flight.heights
    points = np.column_stack([flight.positions, heights])
    headings = _place_on_floor(angle_to_vector(flight.estimate_yaws())) * 3 * DRONE_RADIUS_M
    with write_atomically(path) as temporary_path:
        recording = rerun.RecordingStream("drone-nav")
        recording.save(temporary_path)
        _log_scene(rerun, recording, task)
        recording.log(
            "world/flight", rerun.LineStrips3D([points], colors=TRAIL_COLOUR), static=True
        )
        for step, point in enumerate(points):
            recording.set_time("flight_time", duration=step * PERIOD_S)
            arrow = rerun.Arrows3D(origins=point, vectors=headings[step], radii=0.04, colors=WHITE)
            recording.log("world/drone", arrow)
            recording.log("camera", rerun.Image(observations.image[step]))
            recording.log("height_m", rerun.Scalars(point[2]))
            step_index = snapshots[step].step_index if snapshots else None
            recording.log(
                "plan", rerun.TextDocument(_format_status(task, flight, step_index, note))
            )
            if snapshots:
                panels = snapshots[step].render_panels(observations.position[step])
                for name, panel in zip(MAP_ENTITIES, panels, strict=True):
                    recording.log(name, rerun.Image(np.asarray(panel)))
        recording.flush()
        recording.disconnect()

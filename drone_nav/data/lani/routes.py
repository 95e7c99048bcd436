"""Reconstructs a paragraph's path, and the point at which each segment starts and ends."""

from functools import cache
from typing import NamedTuple

import numpy as np

from drone_nav.data.lani.records import METRES_PER_UNIT, UNITS_PER_UNITY, Annotation, read_curve
from drone_nav.data.lani.workspace import Release
from drone_nav.errors import InputError
from drone_nav.geometry.frames import Array, angle_to_vector, compute_xy_norm, vector_to_angle
from drone_nav.task.world import SUCCESS_M

FORWARD_STEP = 1.0 * UNITS_PER_UNITY
"""The length of an F move in config units. The data contradicts the paper's 1.5 Unity units."""
TURN_STEP_RAD = np.radians(15)
REPLAY_TOLERANCE = 2 * UNITS_PER_UNITY
"""Both ends of a segment are rounded to whole Unity units."""


class ParagraphPath(NamedTuple):
    points: Array
    """(P, 2). A turn on the spot repeats a point."""
    cuts: list[int]
    """Segment i runs from point `cuts[i]` to point `cuts[i + 1]`, which may not be a later one."""
    starts: Array
    """(n, 2): where the drone starts each segment, which is only near the path."""
    yaws: list[float]
    source: str
    warnings: list[str]


def compass_to_yaw(compass_deg: float) -> float:
    """Convert degrees clockwise from north to radians counter-clockwise from east."""
    return float(np.radians(90 - compass_deg))


def compute_net_rotation(moves: str) -> float:
    return float(TURN_STEP_RAD * (moves.count("L") - moves.count("R")))


def replay_moves(moves: str, yaw: float) -> Array:
    """Return the offsets (len(moves) + 1, 2) before `moves` and after each, starting at `yaw`."""
    letters = np.array([" ", *moves])
    yaws = yaw + TURN_STEP_RAD * np.cumsum(1 * (letters == "L") - (letters == "R"))
    return np.asarray(
        np.cumsum(angle_to_vector(yaws) * (FORWARD_STEP * (letters == "F"))[:, None], axis=0)
    )


def _infer_start_yaw(curve: Array, moves: str) -> float:
    """Return the yaw from which the turns before the first F move point along `curve`."""
    offsets = curve - curve[0]
    return float(
        vector_to_angle(offsets[np.argmax(compute_xy_norm(offsets) > 0)])
    ) - compute_net_rotation(moves.partition("F")[0])


def reconstruct_path(record: Annotation, release: Release) -> ParagraphPath:
    """Use the follower's path file, else a replay of `record.moves`, else the generated path."""
    follower_file = release.get_follower_path_file(record)
    source = "follower's" if follower_file.exists() else "generated"
    load_curve = cache(
        lambda: read_curve(
            follower_file if follower_file.exists() else release.get_generated_path_file(record)
        )
    )
    moves = record.moves or [""] * len(record.instructions)
    ends = record.to_config_units(record.end_x, record.end_z)

    if record.start_rot:
        yaws = [compass_to_yaw(rot) for rot in record.start_rot]
    elif record.end_rot and record.moves:
        yaws = [
            compass_to_yaw(record.end_rot[0]) - compute_net_rotation(moves[0]),
            *map(compass_to_yaw, record.end_rot[:-1]),
        ]
    else:
        turns = np.cumsum([0.0, *map(compute_net_rotation, moves[:-1])])
        yaws = (_infer_start_yaw(load_curve(), moves[0]) + turns).tolist()
    replays = [replay_moves(*pair) for pair in zip(moves, yaws, strict=True)]
    if record.start_x and record.start_z:
        starts = record.to_config_units(record.start_x, record.start_z)
    else:
        is_inferred_from_end = record.moves and source == "generated"
        starts = np.vstack(
            [ends[0] - replays[0][-1] if is_inferred_from_end else load_curve()[0], ends[:-1]]
        )

    warnings = []
    end_errors = ends - starts - [replay[-1] for replay in replays]
    if record.moves and (error_norms := compute_xy_norm(end_errors)).max() > REPLAY_TOLERANCE:
        warnings.append(
            f"the moves of segment {error_norms.argmax()} miss its end by "
            f"{error_norms.max() * METRES_PER_UNIT:.2f} m, so the {source} path is used unconfirmed"
        )
        if not (follower_file.exists() or release.get_generated_path_file(record).exists()):
            raise InputError(
                f"the moves of segment {error_norms.argmax()} do not lead to its end, and "
                f"there is no {release.get_generated_path_file(record)}"
            )
    elif record.moves and source == "generated":
        source = "replayed"
    points = (
        _concatenate_replays(starts, replays, end_errors) if source == "replayed" else load_curve()
    )

    distances = compute_xy_norm(points - ends[:, None]) * METRES_PER_UNIT
    if (end_distances := distances.min(axis=1)).max() > SUCCESS_M:
        warnings.append(
            f"segment {end_distances.argmax()} ends {end_distances.max():.2f} m from the "
            f"{source} path"
        )
    return ParagraphPath(
        points, [0, *distances.argmin(axis=1).tolist()], starts, yaws, source, warnings
    )


def _concatenate_replays(starts: Array, replays: list[Array], end_errors: Array) -> Array:
    """Concatenate `replays`, distributing each one's rounding error over its forward moves."""
    parts = [starts[:1]]
    for start, replay, end_error in zip(starts, replays, end_errors, strict=True):
        steps = np.cumsum(compute_xy_norm(np.diff(replay, axis=0)) > 0)[:, None]
        parts.append(start + replay[1:] + end_error * steps / steps.max(initial=1))
    return np.concatenate(parts).round(6)  # so that a revisited point compares equal

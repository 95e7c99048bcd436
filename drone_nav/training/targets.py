"""What Stage 1 should predict for an episode. No policy receives any of it."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from drone_nav.geometry.frames import Array, angle_to_vector, vector_to_angle
from drone_nav.geometry.grid import Grid
from drone_nav.geometry.paths import resample_by_count
from drone_nav.task.episode import FREE_MOVES, Episode, Mention, SegmentLabel
from drone_nav.task.scene import Start

PATH_POINT_COUNT = 96
TWO_LANDMARK_MOVES = ("between", "avoid")


class SegmentTargets[T](NamedTuple):
    """S segments of routes, each of which is predicted at once. All are in the world frame."""

    path: T
    """(S, PATH_POINT_COUNT, 2)"""
    facing: T
    """(S, 2): the heading at the first point, as a unit vector."""
    end_facing: T
    referents: T
    """(S, 2, 2): the first and the second landmark that fix the goal, or one landmark twice."""
    has_referents: T
    """(S,) bool"""
    through: T
    """(S,) bool: whether the next segment follows without a halt, as in a circle."""
    refers_back: T
    """(S,) bool: whether the landmark is that of the previous segment."""


def _stack_rows(rows: Sequence[SegmentTargets[object]]) -> SegmentTargets[Array]:
    return SegmentTargets(*(np.array(column) for column in zip(*rows, strict=True)))


def _get_direction(points: Array, index: int) -> float:
    """Return the yaw at which the path arrives at point `index`."""
    return float(vector_to_angle(points[index] - points[index - 1]))


def crop_to_legs(episode: Episode) -> Episode:
    """Return `episode` reduced to its first run of segments that LingUNet predicts.

    It starts at the pose where they begin. An episode with none becomes one straight `place` leg.
    """
    stages, ends = episode.stages, (0, *episode.stage_ends)
    if stages and not episode.waypoints and not any(stage.exact for stage in stages):
        return episode
    first = next((i for i, stage in enumerate(stages) if not stage.exact), None)
    if first is None:
        label = SegmentLabel(words=(0, 0), move="place")
        path = (episode.path[0], episode.path[ends[min(1, len(stages))]])
        changes = {"path": path, "stages": (label,), "stage_ends": (1,), "waypoints": ()}
        return episode.model_copy(update=changes)
    stop = next((i for i in range(first, len(stages)) if stages[i].exact), len(stages))
    begin, start = ends[first], episode.start
    yaw_deg = math.degrees(_get_direction(episode.points, begin)) if begin else start.yaw_deg
    height_m = start.z
    for waypoint in (waypoint for waypoint in episode.waypoints if waypoint.index == begin):
        height_m = waypoint.height_m
        yaw_deg = yaw_deg if waypoint.yaw_deg is None else waypoint.yaw_deg
    x, y = episode.path[begin]
    return episode.model_copy(
        update={
            "start": Start(x=x, y=y, z=height_m, yaw_deg=yaw_deg),
            "path": episode.path[begin : ends[stop] + 1],
            "stages": stages[first:stop],
            "stage_ends": tuple(end - begin for end in ends[first + 1 : stop + 1]),
            "waypoints": (),
        }
    )


def get_move_mentions(stage: SegmentLabel) -> Sequence[Mention]:
    """Return the mentions of the landmarks that `stage.move` is about."""
    count = 0 if stage.move in FREE_MOVES else 2 if stage.move in TWO_LANDMARK_MOVES else 1
    return stage.mentions[:count]


def build_leg_targets(episode: Episode) -> SegmentTargets[Array]:
    """Return one segment for each of `episode.stages`, whose mentions have landmark indices."""
    points, positions = episode.points, episode.arena.objects.positions
    rows, begin, facing = [], 0, angle_to_vector(math.radians(episode.start.yaw_deg))
    for number, (stage, end) in enumerate(zip(episode.stages, episode.stage_ends, strict=True)):
        end_facing = angle_to_vector(_get_direction(points, end))
        mentions = get_move_mentions(stage)[: 1 if stage.move == "avoid" else 2]
        indices = [mention.landmark or 0 for mention in mentions]
        is_lap = str(stage.move).startswith("lap")
        rows.append(
            SegmentTargets[object](
                resample_by_count(points[begin : end + 1], PATH_POINT_COUNT),
                facing,
                end_facing,
                positions[[indices[0], indices[-1]]] if indices else np.zeros((2, 2)),
                has_referents=bool(indices),
                through=is_lap and episode.stages[number + 1 : number + 2] == (stage,),
                refers_back=stage.again,
            )
        )
        begin, facing = end, end_facing
    return _stack_rows(rows)


def build_route_targets(episode: Episode) -> SegmentTargets[Array]:
    """Return the whole path as one segment."""
    path = resample_by_count(episode.points, PATH_POINT_COUNT)
    facing = angle_to_vector(math.radians(episode.start.yaw_deg))
    return _stack_rows(
        [SegmentTargets(path, facing, facing, np.zeros((2, 2)), False, False, False)]
    )


def render_distributions(path: Tensor, grid: Grid, blur_m: float) -> Tensor:
    """Return the path and goal distributions (S, 2, N, N) of `path` (S, P, 2). Each sums to 1."""
    maps = [grid.render_gaussians(points, blur_m) for points in (path, path[:, -1:])]
    distributions = torch.stack(maps, dim=1)
    return distributions / distributions.sum((2, 3), keepdim=True)


def move_mass_to_unseen(distributions: Tensor, mask: Tensor) -> Tensor:
    """Move the mass of `distributions` (S, 2, N, N) outside `mask` (S, 1, N, N) to "not yet seen".

    The result is laid out as `VisitationOutput.log_probs`, but holds probabilities.
    """
    cells = (distributions * mask).flatten(2)
    return torch.cat([cells, (1 - cells.sum(2, keepdim=True)).clamp(min=0)], dim=2)

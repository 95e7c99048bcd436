"""Searches the arena with the camera: a turn on the spot, then at each point of a grid."""

import math
from collections.abc import Callable
from itertools import product

import numpy as np

from drone_nav.geometry.frames import Array, angle_to_vector, compute_xy_norm, vector_to_angle
from drone_nav.planning.directives import Behaviour
from drone_nav.planning.maneuvers import Maneuvers
from drone_nav.planning.object_map import ObjectMap
from drone_nav.planning.step_geometry import align_yaw

SCAN_ANGLE_RAD = 1.75 * math.pi
"""With the camera's field of view, this covers every direction."""
SAME_VIEWPOINT_M = 0.9
FAR_SIDE_M = 1.2
PARALLAX_M = 0.55
"""A second scan from this far away sees behind the nearest objects, and beneath the first."""
ACCURATE_HEIGHTS, USABLE_HEIGHTS = (0.8, 1.45), (0.8, 1.9)
"""As multiples of the training height. From 1.9 times it, positions are off by about 0.25 m."""


def is_viewing_height(
    height_m: float, trained_height_m: float, ratios: tuple[float, float] = ACCURATE_HEIGHTS
) -> bool:
    return ratios[0] < height_m / trained_height_m < ratios[1]


def run_until(behaviour: Behaviour[object], is_done: Callable[[], bool]) -> Behaviour[bool]:
    """Run `behaviour` until `is_done`, and return whether that happened."""
    if is_done():
        return True
    for directive in behaviour:
        yield directive
        if is_done():
            return True
    return False


class Search:
    """`scanned` lists the positions of the completed turns, and outlives the plan."""

    def __init__(
        self, maneuvers: Maneuvers, objects: ObjectMap, scanned: list[Array], height_m: float
    ) -> None:
        self._maneuvers, self._objects, self._height_m = maneuvers, objects, height_m
        self.scanned = scanned
        counts = np.ceil(objects.extent_m / objects.window_m - 0.1).clip(min=1).astype(int)
        cells = np.array(list(product(*map(range, counts))))
        self._viewpoints = ((cells + 0.5) * objects.extent_m / counts).clip(
            maneuvers.low, maneuvers.high
        )

    @property
    def has_surveyed(self) -> bool:
        """Whether every part of the arena has been within the camera's range."""
        if len(self._viewpoints) == 1:
            return len(self.scanned) > 1
        return not len(self._get_unvisited())

    @property
    def has_scanned_arena(self) -> bool:
        """Whether one scan has covered the arena, though near objects may have hidden others."""
        return len(self._viewpoints) == 1 and bool(self.scanned)

    def record_survey(self, position: Array) -> None:
        """Count the networks' own search, which turns and then moves a little, as both scans."""
        self.scanned += [position, position]

    def _get_unvisited(self) -> Array:
        gaps = compute_xy_norm(self._viewpoints[:, None] - np.reshape(self.scanned, (-1, 2)))
        return np.asarray(self._viewpoints[gaps.min(axis=1, initial=np.inf) > SAME_VIEWPOINT_M])

    def reach_viewing_height(self) -> Behaviour[None]:
        nominal = self._maneuvers.nominal
        if not is_viewing_height(nominal.height, self._height_m):
            yield from self._maneuvers.move_to(nominal._replace(height=self._height_m))

    def scan(self, hint: str | None = None, radius_m: float = SAME_VIEWPOINT_M) -> Behaviour[None]:
        """Turn on the spot, towards `hint` or else the arena's centre, unless that was done within
        `radius_m`."""
        maneuvers = self._maneuvers
        position, yaw, _ = maneuvers.nominal
        if any(math.dist(position, point) < radius_m for point in self.scanned):
            return
        yield from self.reach_viewing_height()
        inwards = align_yaw(float(vector_to_angle(self._objects.extent_m / 2 - position)), yaw)
        is_left = hint == "left" or (hint != "right" and inwards > yaw)
        overshoot = 1.0  # aiming beyond the end keeps the yaw rate at its limit
        end_yaw = yaw + (SCAN_ANGLE_RAD + overshoot) * (1 if is_left else -1)
        yield from maneuvers.turn_past(end_yaw, overshoot)
        self.scanned.append(position)

    def explore(self, hint: str | None = None) -> Behaviour[None]:
        """Scan here, then from close by, and then from each unvisited viewpoint, nearest first."""
        maneuvers = self._maneuvers
        yield from self.scan(hint)
        if len(self.scanned) == len(self._viewpoints) == 1:
            inwards = vector_to_angle(self._viewpoints[0] - self.scanned[0])
            sides = self.scanned[0] + PARALLAX_M * angle_to_vector(inwards + np.array([-0.8, 0.8]))
            yield from self._scan_from(
                sides[compute_xy_norm(sides - maneuvers.nominal.position).argmin()], PARALLAX_M / 2
            )
        viewpoints = self._get_unvisited()
        while len(viewpoints):
            index = compute_xy_norm(viewpoints - maneuvers.state.pose.position).argmin()
            yield from self._scan_from(viewpoints[index], SAME_VIEWPOINT_M)
            viewpoints = np.delete(viewpoints, index, axis=0)
        if len(self._viewpoints) == 1:  # the far side has only been seen from behind nearer objects
            centre = self._viewpoints[0]
            far_side = centre + FAR_SIDE_M * angle_to_vector(
                vector_to_angle(centre - self.scanned[0])
            )
            yield from self._scan_from(far_side, SAME_VIEWPOINT_M)

    def _scan_from(self, viewpoint: Array, radius_m: float) -> Behaviour[None]:
        maneuvers = self._maneuvers
        yield from self.reach_viewing_height()
        yield from maneuvers.follow_path(
            np.array(
                [maneuvers.state.pose.position, viewpoint.clip(maneuvers.low, maneuvers.high)]
            ),
            learned=False,
            other_goals=viewpoint + 0.85 * angle_to_vector(np.arange(12) * math.pi / 6),
        )
        maneuvers.nominal = maneuvers.nominal._replace(yaw=maneuvers.state.pose.yaw)
        yield from self.scan(radius_m=radius_m)

"""Finds ground that has been seen to be clear, before the drone descends among the objects."""

import math
from collections.abc import Callable

import numpy as np

from drone_nav.geometry.frames import Array, angle_to_vector, vector_to_angle
from drone_nav.planning.clearance import Discs
from drone_nav.planning.directives import Behaviour, StepFailed
from drone_nav.planning.maneuvers import Maneuvers
from drone_nav.planning.object_map import ObjectMap
from drone_nav.planning.search import Search, run_until
from drone_nav.planning.step_geometry import Pose, align_yaw

INSPECTION_DISTANCE_M = 0.58
MIN_SEEN_FRACTION = 0.75
SITE_MARGIN_M = 0.07
_PROBES = 0.3 * angle_to_vector((np.arange(8) + 0.5) * math.pi / 4)
_OFFSETS = (
    np.arange(0, 1.55, 0.05)[:, None, None] * angle_to_vector(np.arange(24) * math.pi / 12)
).reshape(-1, 2)
"""Candidate sites, nearest first."""


def _is_site_seen(objects: ObjectMap, sites: Array) -> Array:
    return np.asarray(objects.is_seen(sites[..., None, :] + _PROBES).mean(-1) >= MIN_SEEN_FRACTION)


def _inspect_site(maneuvers: Maneuvers, search: Search, site: Pose) -> Behaviour[None]:
    """The camera cannot look down, so view `site` from either side of it."""
    yield from search.reach_viewing_height()
    for angle in (math.pi, 0, math.pi / 2, -math.pi / 2):
        position = site.position + INSPECTION_DISTANCE_M * angle_to_vector(site.yaw + angle)
        position = position.clip(maneuvers.low, maneuvers.high)
        yaw = align_yaw(float(vector_to_angle(site.position - position)), maneuvers.state.pose.yaw)
        yield from maneuvers.move_to(Pose(position, yaw, maneuvers.nominal.height))


def move_to_clear_site(
    maneuvers: Maneuvers, search: Search, objects: ObjectMap, get_footprints: Callable[[], Discs]
) -> Behaviour[None]:
    """Hover over the nearest seen point outside every footprint. Raises `StepFailed`."""
    site = maneuvers.nominal
    inspection = _inspect_site(maneuvers, search, site)
    yield from run_until(inspection, lambda: bool(_is_site_seen(objects, site.position)))
    centres, radii = get_footprints()
    candidates = (site.position + _OFFSETS).clip(maneuvers.low, maneuvers.high)
    is_valid = ~Discs(centres, radii + SITE_MARGIN_M).contain(candidates)
    is_valid &= _is_site_seen(objects, candidates)
    if not is_valid.any():
        raise StepFailed("it saw no ground nearby that is clear of objects")
    yaw = align_yaw(site.yaw, maneuvers.state.pose.yaw)
    yield from maneuvers.move_to(Pose(candidates[is_valid.argmax()], yaw, maneuvers.nominal.height))

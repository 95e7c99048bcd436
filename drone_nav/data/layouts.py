"""Samples arenas and start poses."""

import math
from collections.abc import Sequence
from random import Random

from drone_nav.assets.catalogue import BUILT_IN_CATALOGUE, Catalogue, load_built_in_classes
from drone_nav.task.scene import Arena, Lake, Landmark, Start

SPACING_M, CROWDED_SPACING_M = 1.0, 0.8
CROWDED_LANDMARK_COUNT = 16
DUPLICATE_FRACTION = 0.2
"""The fraction of arenas in which one kind occurs two or three times."""
LAKE_FRACTION = 0.3
EDGE_MARGIN_M = 0.45
START_CLEARANCE_M = 0.5
LAKE_CLEARANCE_M = 0.35

type Extent = tuple[float, float]


def _sample_free_point(
    rng: Random, extent_m: Extent, landmarks: Sequence[Landmark], clearance_m: float
) -> tuple[float, float] | None:
    """Return a point at least `clearance_m` from `landmarks`, or None after 40 attempts."""
    for _ in range(40):
        x, y = (round(rng.uniform(EDGE_MARGIN_M, size - EDGE_MARGIN_M), 3) for size in extent_m)
        if all(math.hypot(x - other.x, y - other.y) >= clearance_m for other in landmarks):
            return x, y
    return None


def _sample_kinds(
    rng: Random, cage: bool, crowded: bool, featured_kinds: Sequence[str], has_triplet: bool
) -> list[str]:
    choices = [kind for kind, entry in load_built_in_classes().items() if entry.cage or not cage]
    count = CROWDED_LANDMARK_COUNT if crowded else rng.randint(*((5, 7) if cage else (6, 10)))
    featured = rng.sample(featured_kinds, min(len(featured_kinds), rng.randint(1, 3)))
    kinds = list(dict.fromkeys(featured + rng.sample(choices, min(count, len(choices)))))[:count]
    if has_triplet or rng.random() < DUPLICATE_FRACTION:
        kinds[1:1] = kinds[:1] * (2 if has_triplet else rng.choice((1, 1, 2)))
    return kinds[:count]


def _sample_lake(rng: Random, extent_m: Extent, landmarks: Sequence[Landmark]) -> list[Lake]:
    """Return up to five overlapping discs that are clear of `landmarks` and the fences."""
    discs: list[Lake] = []
    if not (centre := _sample_free_point(rng, extent_m, landmarks, 0.7)):
        return discs
    for _ in range(5):
        x, y = (round(value + rng.uniform(-0.25, 0.25), 3) for value in centre)
        gaps = [math.hypot(x - other.x, y - other.y) - LAKE_CLEARANCE_M for other in landmarks]
        radius_m = min(rng.uniform(0.2, 0.45), x, y, extent_m[0] - x, extent_m[1] - y, *gaps)
        if radius_m > 0.1:
            discs.append(Lake(x=x, y=y, radius_m=round(radius_m, 3)))
    return discs


def sample_landmarks(
    rng: Random,
    extent_m: Extent,
    cage: bool,
    crowded: bool,
    featured_kinds: Sequence[str],
    has_triplet: bool,
) -> list[Landmark]:
    """Return up to 7 of the cage's 15 kinds, or up to 10 of all kinds, or 16 if `crowded`.

    They include at least one of `featured_kinds`, if there are any. With `has_triplet`, one kind
    occurs three times.
    """
    landmarks: list[Landmark] = []
    spacing_m = CROWDED_SPACING_M if crowded else SPACING_M
    for kind in _sample_kinds(rng, cage, crowded, featured_kinds, has_triplet):
        if point := _sample_free_point(rng, extent_m, landmarks, spacing_m):
            landmarks.append(
                Landmark(kind=kind, x=point[0], y=point[1], yaw_deg=rng.randrange(360))
            )
    return landmarks


def sample_arena(
    rng: Random,
    extent_m: Extent,
    landmarks: Sequence[Landmark],
    cage: bool,
    catalogue: Catalogue = BUILT_IN_CATALOGUE,
) -> Arena:
    """Return an arena with `landmarks` and, unless it is a `cage`, possibly a lake."""
    has_lake = not cage and rng.random() < LAKE_FRACTION
    lakes = _sample_lake(rng, extent_m, landmarks) if has_lake else []
    return Arena(
        catalogue=catalogue, size_m=extent_m, landmarks=tuple(landmarks), lakes=tuple(lakes)
    )


def sample_start(rng: Random, arena: Arena) -> Start:
    """Return a pose that is clear of the landmarks. It faces the centre more often than not."""
    size_x, size_y = arena.extent_m.tolist()
    point = None
    while point is None:
        point = _sample_free_point(rng, (size_x, size_y), arena.landmarks, START_CLEARANCE_M)
    inwards_deg = math.degrees(math.atan2(size_y / 2 - point[1], size_x / 2 - point[0]))
    yaw_deg = inwards_deg + (rng.uniform(-180, 180) if rng.random() < 0.6 else rng.gauss(0, 40))
    return Start(x=point[0], y=point[1], yaw_deg=round((yaw_deg + 180) % 360 - 180, 1))

"""Lakes as objects that an instruction can name."""

from functools import lru_cache

import numpy as np

from drone_nav.geometry.frames import Array, compute_xy_norm

LAKE = "Lake"
"""The kind of a lake, wherever a model or a name lists kinds."""
POND_RADIUS_M = 0.9
"""A lake that extends further than this from its centroid cannot be named."""


@lru_cache(maxsize=1024)
def compute_pond_centres(discs: tuple[tuple[float, float, float], ...]) -> Array:
    """Return the centroids (n, 2) of the small lakes formed by `discs` of (x, y, radius)."""
    if not discs:
        return np.empty((0, 2))
    from scipy.sparse.csgraph import connected_components

    centres, radii = np.array(discs)[:, :2], np.array(discs)[:, 2]
    lake_count, labels = connected_components(
        compute_xy_norm(centres[:, None] - centres) < radii[:, None] + radii
    )
    ponds = []
    for is_member in (labels == label for label in range(lake_count)):
        centroid = np.average(centres[is_member], axis=0, weights=radii[is_member] ** 2)
        if (
            compute_xy_norm(centres[is_member] - centroid) + radii[is_member]
        ).max() < POND_RADIUS_M:
            ponds.append(centroid)
    return np.array(ponds).reshape(-1, 2)

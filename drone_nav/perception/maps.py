"""The feature map and the objects detected in it, as arrays or tensors. No torch is imported."""

from typing import NamedTuple

MAX_DETECTIONS = 24


class FeatureMap[T](NamedTuple):
    """B maps of N x N cells. Rows run north and columns east."""

    features: T
    """(B, C, N, N)"""
    weight: T
    """(B, 1, N, N): the leaky sum of the projections' weights; 0 in cells never in view."""
    observed: T
    """(B, 1, N, N): 1 in cells that have been in view or in the camera's blind spot."""


class Detections[T](NamedTuple):
    """The K = `MAX_DETECTIONS` highest local maxima of presence, in descending order."""

    positions: T
    """(B, K, 2): in metres, in the map's frame, at sub-cell precision."""
    presence: T
    """(B, K): the probability that an object stands there; 0 for padding."""
    classes: T
    """(B, K, kinds): class probabilities, pooled over the peak. The remainder is background."""
    weight: T
    """(B, K): `FeatureMap.weight` at the peak, which grows with nearer and more frequent views."""
    seen: T
    """(B, N, N): whether each cell has been in view."""

"""Keeps the drone off the scene's landmarks, each a cylinder of the largest landmark's size.

Heights are those of the tracked point.
"""

import math

import numpy as np

from drone_nav.assets.catalogue import LANDMARK_HEIGHT_M, LANDMARK_RADIUS_M
from drone_nav.geometry.frames import Array, angle_to_vector, compute_xy_norm
from drone_nav.real.config import AirframeConfig
from drone_nav.real.localization.pose import PoseEstimate
from drone_nav.real.safety.geofence import COAST_S

OVERFLIGHT_MARGIN_M = 0.05
DESCENT_MARGIN_M, LOW_FLIGHT_MARGIN_M = 0.03, 0.08
"""Horizontal gaps. The second is larger, so a drone that is held off a landmark may descend."""
LANDING_SITE_MARGIN_M, EMERGENCY_LANDING_MARGIN_M = 0.15, 0.25
PROJECTION_ITERATIONS = 3
_SEARCH_OFFSETS = (
    np.arange(0, 1.25, 0.05)[:, None, None] * angle_to_vector(np.arange(24) * math.tau / 24)
).reshape(-1, 2)
"""Nearest first."""


class Obstacles:
    def __init__(self, airframe: AirframeConfig, centres: Array) -> None:
        """`centres` (n, 2) are the landmarks' positions."""
        self._centres = centres
        self._braking_s = airframe.braking_s
        self.contact_distance_m = LANDMARK_RADIUS_M + airframe.radius_m
        self.contact_height_m = LANDMARK_HEIGHT_M + airframe.below_m
        self.overflight_height_m = self.contact_height_m + OVERFLIGHT_MARGIN_M

    def compute_gaps(self, points: Array) -> Array:
        """Return the gap (...) from an airframe at `points` (..., 2) to the nearest landmark."""
        distances = compute_xy_norm(points[..., None, :] - self._centres)
        return np.asarray(distances.min(axis=-1, initial=np.inf) - self.contact_distance_m)

    def is_above_landmark(self, pose: PoseEstimate) -> bool:
        """Return whether the drone is above a landmark, or would be if it braked now."""
        distances, _, stop_distances = self._measure_distances(pose)
        nearest_m = np.minimum(distances, stop_distances).min(initial=np.inf)
        return bool(nearest_m < self.contact_distance_m + DESCENT_MARGIN_M)

    def limit_velocity(self, pose: PoseEstimate, velocity: Array, is_low: bool) -> Array:
        """Return a horizontal velocity (2,) near `velocity` that stops short of each landmark.

        The limit is the geofence's, against each cylinder's nearest tangent plane. Unless `is_low`,
        it ignores a landmark directly beneath the drone's centre.
        """
        distances, normals, stop_distances = self._measure_distances(pose)
        min_speeds = (self.contact_distance_m + LOW_FLIGHT_MARGIN_M - stop_distances) / COAST_S
        is_active = is_low | (distances > LANDMARK_RADIUS_M)
        normals, min_speeds = normals[is_active], min_speeds[is_active]
        for _ in range(PROJECTION_ITERATIONS):
            deficits = min_speeds - normals @ velocity
            if deficits.max(initial=0) < 1e-6:
                return velocity
            velocity = velocity + deficits.max() * normals[deficits.argmax()]
        # Between several landmarks the projections may not converge, so only move out of them.
        return np.asarray(min_speeds.clip(0) @ normals)

    def is_touchdown_clear(self, pose: PoseEstimate) -> bool:
        """Return whether a landing that starts now ends clear, wherever braking leaves it."""
        stop_times_s = self._braking_s * np.linspace(0.3, 1, 4)[:, None]
        points = pose.position[:2] + stop_times_s * pose.velocity[:2]
        return bool(self.compute_gaps(points).min() >= EMERGENCY_LANDING_MARGIN_M)

    def find_clear_point(self, pose: PoseEstimate, low: Array, high: Array) -> Array:
        """Return the clear point (2,) in `low`..`high` nearest the stop point, or the clearest."""
        stop = pose.position[:2] + self._braking_s * pose.velocity[:2]
        points = (stop + _SEARCH_OFFSETS).clip(low, high)
        gaps = self.compute_gaps(points).clip(max=EMERGENCY_LANDING_MARGIN_M + 0.1)
        return np.asarray(points[gaps.argmax()])

    def _measure_distances(self, pose: PoseEstimate) -> tuple[Array, Array, Array]:
        """Return each landmark's distance (n,), outward normal (n, 2) and braked distance (n,)."""
        offsets = pose.position[:2] - self._centres
        distances = compute_xy_norm(offsets)
        normals = offsets / np.maximum(distances, 1e-6)[:, None]
        return distances, normals, distances + self._braking_s * normals @ pose.velocity[:2]

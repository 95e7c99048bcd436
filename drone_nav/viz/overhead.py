"""Draws a flight on an overhead image of its arena, north up."""

from collections.abc import Callable

import numpy as np
from PIL import Image, ImageDraw

from drone_nav.assets.catalogue import LANDMARK_RADIUS_M
from drone_nav.geometry.frames import Array, angle_to_vector
from drone_nav.task.scene import Arena, Scene
from drone_nav.task.world import ARENA_SIZE_M, SUCCESS_M
from drone_nav.viz.drawing import TRAIL_COLOUR, Colour, draw_label

type ArenaRenderer = Callable[[Arena, int, float], Array]
"""Renders an arena from above, given the image's longer side in pixels and a margin in metres."""

MARGIN_M = 0.2
SUPERSAMPLING = 2
"""Images are drawn this many times larger and then reduced, which antialiases them."""
LABEL_PX = 12
ARROW_ANGLES = np.array([0, 2.4, np.pi, -2.4])
ARROW_RADII_M = np.array([[0.17], [0.14], [0.04], [0.14]])
VIEW_RANGE_M = 1.6


def compute_margin(arena: Arena, points: Array) -> float:
    """Return the margin in metres that shows `arena` and all `points` (n, 2).

    It is at most the arena's longer side, beyond which the arena would be too small to read.
    """
    overshoot_m = np.maximum(-points, points - arena.extent_m).max(initial=0)
    return float(MARGIN_M + min(overshoot_m, arena.extent_m.max()))


class OverheadPlot:
    """A scene with labelled landmarks and its start pose. Its longer side is `side_px`."""

    def __init__(
        self, scene: Scene, render_arena: ArenaRenderer, side_px: int, margin_m: float = MARGIN_M
    ) -> None:
        arena = scene.arena
        span_m = arena.extent_m.max() + 2 * margin_m
        self._northwest = np.array([-margin_m, arena.extent_m[1] + margin_m])
        self._pixels_per_metre = SUPERSAMPLING * side_px / span_m
        # Markers are sized in metres for the default arena. This factor keeps their pixel size.
        self._marker_scale = span_m / (ARENA_SIZE_M + 2 * MARGIN_M)
        self._background = Image.fromarray(render_arena(arena, SUPERSAMPLING * side_px, margin_m))
        label_px = LABEL_PX * SUPERSAMPLING
        offset_px = LANDMARK_RADIUS_M * self._pixels_per_metre + label_px / 2
        for landmark, (x, y) in zip(arena.landmarks, self._to_pixels(arena.positions), strict=True):
            fits_below = y + offset_px + label_px / 2 < self._background.height
            name = arena.catalogue[landmark.kind].names[0]
            draw_label(
                self._background, x, y + (offset_px if fits_below else -offset_px), name, label_px
            )
        start_yaw = np.radians(scene.start.yaw_deg)
        self._draw_arrow(ImageDraw.Draw(self._background), scene.start.xy, start_yaw, "white")

    def draw_flight(
        self,
        positions: Array,
        *,
        reference: Array | None = None,
        yaw: float | None = None,
        fov: float | None = None,
        window: Array | None = None,
    ) -> Image.Image:
        """Return an image of the trail through `positions` (T, 2).

        It can also show a `reference` path (n, 2), the drone's last `yaw` and its horizontal field
        of view `fov` in radians, and the map `window` (2, 2): its southwest and northeast corners.
        """
        image = self._background.copy()
        draw = ImageDraw.Draw(image, "RGBA")
        if window is not None:
            (left, bottom), (right, top) = self._to_pixels(window)
            draw.rectangle((left, top, right, bottom), None, (255, 255, 255, 160), SUPERSAMPLING)
        if reference is not None:
            path = self._to_pixels(reference)
            draw.line(path, "white", 2 * SUPERSAMPLING, "curve")
            draw.circle(path[-1], SUCCESS_M * self._pixels_per_metre, None, "white", SUPERSAMPLING)
        if yaw is not None and fov is not None:
            directions = angle_to_vector(yaw + fov * np.linspace(-0.5, 0.5, 12))
            arc = positions[-1] + VIEW_RANGE_M * self._marker_scale * directions
            draw.polygon(self._to_pixels(np.vstack([positions[-1], arc])), (255, 255, 255, 50))
        trail = self._to_pixels(positions)
        draw.line(trail, TRAIL_COLOUR, 2 * SUPERSAMPLING, "curve")
        for point in trail:
            draw.circle(point, 2 * SUPERSAMPLING, TRAIL_COLOUR)
        if yaw is None:
            draw.circle(trail[-1], 4 * SUPERSAMPLING, TRAIL_COLOUR, "black", SUPERSAMPLING)
        else:
            self._draw_arrow(draw, positions[-1], yaw, TRAIL_COLOUR)
        return image.reduce(SUPERSAMPLING)

    def _to_pixels(self, points: Array) -> list[tuple[float, float]]:
        return [(x, -y) for x, y in ((points - self._northwest) * self._pixels_per_metre).tolist()]

    def _draw_arrow(
        self, draw: ImageDraw.ImageDraw, position: Array, yaw: float, colour: str | Colour
    ) -> None:
        offsets = angle_to_vector(yaw + ARROW_ANGLES) * ARROW_RADII_M * self._marker_scale
        draw.polygon(self._to_pixels(position + offsets), colour, "black", SUPERSAMPLING)

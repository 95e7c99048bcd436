"""A policy's map and distributions at one decision, reduced to what is displayed."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np
from PIL import Image, ImageDraw

from drone_nav.assets.catalogue import Catalogue
from drone_nav.geometry.frames import Array
from drone_nav.language.lexicon import get_plain_name
from drone_nav.policies.snapshot import PolicyTrace
from drone_nav.viz.drawing import PANEL_COLOUR, TRAIL_COLOUR, draw_label
from drone_nav.viz.maps import (
    GOAL_COLOUR,
    PATH_COLOUR,
    colorize_layers,
    normalize_by_peak,
    upscale_map,
)

UNOBSERVED_COLOUR = (8, 9, 12)
PRESENCE_COLOUR = (255, 220, 90)
MAP_PX = 192
MIN_LABELLED_PRESENCE = 0.3
PEAK_KERNEL = np.ones((9, 9))


class PolicySnapshot(NamedTuple):
    presence: Array
    """(N, N): the probability that a landmark occupies each cell."""
    labels: list[tuple[int, int, str]]
    """The row, column and most probable name of each local maximum of `presence`."""
    observed: Array
    """(N, N): nonzero where the camera has seen the cell."""
    visitation: Array
    """(2, N, N): the path and goal distributions. They are zero during an exact step."""
    unseen: Array
    """(2,): their probability mass outside the observed cells."""
    window: Array
    """(2, 2): the map's southwest and northeast corners, in the world frame."""
    step_index: int
    """The index of the plan's current step."""
    targets: tuple[tuple[float, float] | None, ...] = ()
    """The estimated world position of each of that step's targets, if it is found."""

    @staticmethod
    def from_trace(
        trace: PolicyTrace, kinds: Sequence[str], catalogue: Catalogue
    ) -> PolicySnapshot:
        """`kinds` are those of the first axis of `trace.classes`."""
        presence, classes = trace.classes.sum(0), trace.classes.argmax(0)
        is_peak = presence == cv2.dilate(presence, PEAK_KERNEL)
        labels = [
            (row, column, get_plain_name(kinds[classes[row, column]], catalogue))
            for row, column in np.argwhere(is_peak & (presence > MIN_LABELLED_PRESENCE))
        ]
        window = trace.window_origin + np.outer([0, trace.window_size_m], [1, 1])
        return PolicySnapshot(
            presence,
            labels,
            trace.observed,
            trace.visitation,
            trace.unseen,
            window,
            trace.step_index,
            trace.targets,
        )

    @property
    def has_distributions(self) -> bool:
        return bool(self.visitation.any() or self.unseen.any())

    def render_panels(self, position: Array) -> list[Image.Image]:
        """Return the map, path and goal images, with the drone at the world `position` (2,)."""
        background = np.where(self.observed[..., None] > 0, PANEL_COLOUR, UNOBSERVED_COLOUR)
        x, y = MAP_PX * (position - self.window[0]) / (self.window[1] - self.window[0])
        layers = self.presence, *normalize_by_peak(self.visitation)
        panels = []
        for layer, colour in zip(layers, (PRESENCE_COLOUR, PATH_COLOUR, GOAL_COLOUR), strict=True):
            cells = np.maximum(background, colorize_layers(layer[None], (colour,)))
            panels.append(Image.fromarray(upscale_map(cells, MAP_PX)))
            ImageDraw.Draw(panels[-1]).circle((x, MAP_PX - y), 4, TRAIL_COLOUR, "white")
        cell_px = MAP_PX / len(self.presence)
        for row, column, name in self.labels:
            label_y = MAP_PX - (row + 0.5) * cell_px + 13
            draw_label(panels[0], (column + 0.5) * cell_px, label_y, name, 11)
        return panels

"""Renders N x N maps, whose rows run from south to north, as north-up images."""

from collections.abc import Sequence

import cv2
import numpy as np

from drone_nav.geometry.frames import Array
from drone_nav.viz.drawing import Colour

PATH_COLOUR, GOAL_COLOUR = (255, 96, 64), (64, 255, 128)
LANDMARK_COLOURS = ((255, 220, 40), (40, 160, 255), (220, 40, 220))
PEAK_OFFSET = 5e-3
"""Added to a distribution's peak before dividing by it, so that negligible mass stays dark."""


def upscale_map(cells: Array, side_px: int) -> Array:
    """Return an RGB image (`side_px`, `side_px`, 3) of the RGB `cells` (N, N, 3)."""
    image = np.clip(cells[::-1], 0, 255).astype(np.uint8)
    return cv2.resize(image, (side_px, side_px), interpolation=cv2.INTER_NEAREST)


def colorize_layers(layers: Array, colours: Sequence[Colour]) -> Array:
    """Return the maximum (N, N, 3) of `layers` (C, N, N) in [0, 1], each times its colour."""
    coloured = np.clip(layers, 0, 1)[..., None] * np.array(colours[: len(layers)])[:, None, None]
    return np.asarray(coloured.max(axis=0))


def normalize_by_peak(layers: Array) -> Array:
    """Return the distributions `layers` (C, N, N), each scaled to a peak near 1."""
    return np.asarray(layers / (layers.max(axis=(1, 2), keepdims=True) + PEAK_OFFSET))


def render_training_examples(
    images: Array, relevance: Array, predicted: Array, target: Array
) -> Array:
    """Return an RGB image with a row for each example: frame, grounding, prediction and target.

    `images` is (B, H, W, 3) and `relevance` is (B, C, N, N). `predicted` and `target` are the path
    and goal distributions (B, 2, N * N + 1), whose last column is the unobserved mass.
    """
    side_px, shape = images.shape[1], (2, *relevance.shape[2:])
    rows = []
    for image, grounding, *distributions in zip(images, relevance, predicted, target, strict=False):
        maps = [colorize_layers(grounding, LANDMARK_COLOURS)]
        for probabilities in distributions:
            layers = normalize_by_peak(probabilities[:, :-1].reshape(shape))
            maps.append(colorize_layers(layers, (PATH_COLOUR, GOAL_COLOUR)))
        rows.append(np.hstack([image, *(upscale_map(cells + 24, side_px) for cells in maps)]))
    return np.vstack(rows)

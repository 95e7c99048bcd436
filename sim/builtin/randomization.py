"""Visual domain randomisation of an arena."""

from functools import cache

import numpy as np

from drone_nav.geometry.frames import Array, angle_to_vector
from drone_nav.sim.builtin import raster
from drone_nav.sim.builtin.meshes import FENCE_COLOURS, PRIMITIVES
from drone_nav.sim.builtin.renderer import RenderScene, build_render_scene, pack_rgb
from drone_nav.task.scene import Arena
from drone_nav.task.world import FENCES

PATTERN_COUNT, SHADE_COUNT = 96, 32
INDOOR_PROBABILITY, SOLID_FENCE_PROBABILITY = 0.75, 0.35
MAX_CLUTTER_COUNT = 60


@cache
def _generate_pattern(index: int) -> Array:
    """Return a tileable texture of shade indices: noise plus stripes, checks, lines or spots."""
    size, rng = raster.TEXTURE_SIZE, np.random.default_rng(index)
    frequency = np.hypot(*np.meshgrid(*(np.fft.fftfreq(size) * rng.uniform(0.3, 1) for _ in "xy")))
    spectrum = np.fft.fft2(rng.normal(size=(size, size))) / (frequency + 0.01) ** rng.uniform(0, 2)
    noise = np.fft.ifft2(spectrum).real
    row, column = np.indices((size, size)) / 2 ** rng.integers(3, 7, (2, 1, 1))
    overlays = (
        0 * row,
        np.floor(row) % 2,
        (np.floor(row) + np.floor(column)) % 2,
        (row % 1 < 0.06) | (column % 1 < 0.06),
        rng.random((32, 32))[row.astype(int), column.astype(int)],
        noise > noise.mean() + noise.std(),
    )
    shade = (
        0.2 + 0.6 * overlays[index % len(overlays)] + rng.uniform(0.03, 0.2) * noise / noise.std()
    )
    return np.asarray(np.clip(shade * SHADE_COUNT, 0, SHADE_COUNT - 1), np.uint8)


def _sample_colours(rng: np.random.Generator, count: int, max_chroma: float) -> Array:
    """Return RGB colours (count, 3) whose channels differ from grey by a factor of `max_chroma`."""
    chroma = max_chroma * rng.random((count, 1)) * rng.uniform(-1, 1, (count, 3))
    return np.asarray(np.clip(rng.uniform(30, 225, (count, 1)) * (1 + chroma), 0, 255))


def _sample_floor_texture(rng: np.random.Generator) -> Array:
    first, second = _sample_colours(rng, 2, 0.6)
    shades = np.linspace(first, first + rng.uniform(0.1, 0.8) * (second - first), SHADE_COUNT)
    return np.asarray(pack_rgb(shades)[_generate_pattern(int(rng.integers(PATTERN_COUNT)))])


def _sample_background(rng: np.random.Generator, extent_m: Array) -> Array:
    """Sample walls, solid fences and clutter outside an arena of `extent_m` (x, y).

    Each of the (N, 10) rows is: index in `PRIMITIVES`, x, y, yaw, three lengths, RGB."""
    rows, centre = [], extent_m / 2
    wall_colour = _sample_colours(rng, 1, 0.4)[0]
    has_solid_fences = rng.random() < SOLID_FENCE_PROBABILITY
    has_walls, fence_height_m = rng.random() < INDOOR_PROBABILITY, rng.uniform(0.1, 0.35)
    for name, (east, north) in FENCES.items():
        yaw, normal = np.arctan2(north, east), np.array([east, north])
        length_m = extent_m[abs(east)]
        if has_walls:
            xy = centre + normal * (centre + rng.uniform(0.8, 3.5))
            rows.append((0, *xy, yaw, 0.1, length_m + 8, 4, *wall_colour * rng.uniform(0.8, 1.1)))
        if has_solid_fences:
            xy, colour = centre + normal * (centre + 0.03), bytes.fromhex(FENCE_COLOURS[name][1:])
            rows.append((0, *xy, yaw, 0.07, length_m, fence_height_m, *colour))
    count = int(rng.integers(MAX_CLUTTER_COUNT))
    sizes = np.exp(rng.uniform(np.log(0.06), np.log((1.0, 1.0, 2.0)), (count, 3)))
    directions = angle_to_vector(rng.uniform(0, 2 * np.pi, count))
    radii = np.hypot(*sizes.T[:2])[:, None] / 2
    half_extents = centre + 0.2 + radii + rng.exponential(0.7, (count, 1))
    positions = centre + directions * (half_extents / np.abs(directions).max(1, initial=0)[:, None])
    shapes = rng.choice(len(PRIMITIVES), count, p=(0.64, 0.2, 0.08, 0.08))
    yaws = rng.uniform(0, np.pi, count)
    clutter = np.column_stack([shapes, positions, yaws, sizes, _sample_colours(rng, count, 1.2)])
    return np.concatenate([np.reshape(rows, (-1, 10)), clutter])


def sample_randomized_scene(arena: Arena, rng: np.random.Generator) -> RenderScene:
    """Randomise the floor, background, lighting and shadows, and each landmark's size and tint."""
    base, count = build_render_scene(arena, rng), len(arena.landmarks)
    extent_m = np.asarray(arena.extent_m)
    background = _sample_background(rng, extent_m)
    background[:, 0] += len(base.table.radii) - 1 - len(PRIMITIVES)
    background[:, 7:] /= 255
    sizes = rng.uniform(0.78, 1.22, (count + 1, 1)) * rng.uniform(0.88, 1.12, (count + 1, 3))
    sizes[-1] = 1, 1, rng.uniform(0.7, 1.5)  # The last instance is the fences.
    tints = rng.uniform(0.65, 1.3, (count + 1, 1)) * rng.uniform(0.87, 1.13, (count + 1, 3))
    styles = np.concatenate([np.column_stack([sizes, tints]), background[:, 4:]])

    shadow_offset = rng.uniform(0, 0.3) * angle_to_vector(rng.uniform(0, 2 * np.pi))
    patches = rng.uniform(0, extent_m, (rng.integers(5), 2))
    gain = rng.uniform(0.5, 1)
    shadows = [(x, y, rng.uniform(0.1, 0.28), gain, 0) for x, y in arena.positions + shadow_offset]
    shadows += [(x, y, rng.uniform(0.2, 1.5), rng.uniform(0.7, 1), 0) for x, y in patches]
    horizon, zenith = _sample_colours(rng, 2, 0.5)
    return RenderScene(
        base.table,
        np.concatenate([base.instances, background[:, :4]]),
        np.concatenate([base.discs[: len(arena.lakes)], np.reshape(shadows, (-1, 5))]),
        base.sun * rng.uniform(0.3, 1.3),
        _sample_floor_texture(rng),
        pack_rgb(np.linspace(horizon, zenith, raster.SKY_SHADES)),
        styles,
    )

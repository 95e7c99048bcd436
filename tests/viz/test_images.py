import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

from drone_nav.sim.builtin.renderer import render_overhead
from drone_nav.task.episode import Task
from drone_nav.task.flight import Flight
from drone_nav.task.plan import Climb, Plan, Wait
from drone_nav.task.protocols import Observation
from drone_nav.task.world import World
from drone_nav.viz import animation
from drone_nav.viz.drawing import TRAIL_COLOUR
from drone_nav.viz.frame_renderer import FrameRenderer
from drone_nav.viz.height_profile import PADDING_PX, render_height_profile
from drone_nav.viz.overhead import OverheadPlot, compute_margin
from drone_nav.viz.policy_snapshot import MAP_PX, PolicySnapshot


def create_task(extent_m, *landmarks):
    arena = {"size_m": extent_m, "landmarks": landmarks}
    start = {"x": 0.5, "y": 0.5, "yaw_deg": 0}
    return Task.model_validate({"id": "a", "instruction": "go", "arena": arena, "start": start})


def create_snapshot(window=((0, 0), (4.7, 4.7)), step_index=0):
    cells = np.zeros((32, 32))
    visitation = np.zeros((2, 32, 32))
    return PolicySnapshot(cells, [], cells, visitation, np.zeros(2), np.array(window), step_index)


def find_pixels(image, colour, tolerance=0):
    """Return the (column, row) of each pixel of `image` that has `colour`."""
    difference = np.abs(np.asarray(image, int) - colour).max(axis=-1)
    return np.argwhere(difference <= tolerance)[:, ::-1]


@pytest.mark.parametrize("extent_m", [(3, 3), (12, 4), (5, 30)])
@pytest.mark.parametrize("fraction", [(0.8, 0.3), (1.3, -0.1)], ids=["inside", "outside"])
def test_overhead_plot_draws_a_position_at_its_pixel(extent_m, fraction):
    task, position = create_task(extent_m), np.multiply(extent_m, fraction)
    margin_m = compute_margin(task.arena, position[None])
    image = OverheadPlot(task, render_overhead, 200, margin_m).draw_flight(position[None])

    span_m = np.add(extent_m, 2 * margin_m)
    assert image.size == pytest.approx(200 * span_m / span_m.max(), abs=1)
    expected = np.array([position[0] + margin_m, extent_m[1] + margin_m - position[1]])
    centre = find_pixels(image, TRAIL_COLOUR).mean(axis=0)
    assert centre == pytest.approx(expected * 200 / span_m.max(), abs=2)


def test_label_moves_above_a_landmark_at_the_south_fence():
    def render_black(arena, side_px, margin_m):
        return np.zeros((side_px, side_px, 3), np.uint8)

    task = create_task(4.7, {"kind": "Gorilla", "x": 3.5, "y": 0})
    image = OverheadPlot(task, render_black, 255).draw_flight(task.start.xy[None])
    columns, rows = find_pixels(image, (255, 255, 255), tolerance=120).T
    assert rows[columns > 128].max() < (4.9 - 0.25) * 50


@pytest.mark.parametrize(("step", "fraction"), [(0, 0.5), (1, 1), (2, 0)])
def test_height_profile_marks_the_height_between_floor_and_ceiling(step, fraction):
    image = render_height_profile(np.array([1.0, 2.0, 0.0]), 2.0, 300, step)
    marker_row = find_pixels(image, (255, 255, 255)).mean(axis=0)[1]
    expected_row = image.height - PADDING_PX - fraction * (image.height - 2 * PADDING_PX)
    assert marker_row == pytest.approx(expected_row, abs=1)


def test_map_panels_draw_the_drone_relative_to_the_window():
    for panel in create_snapshot(((10, 4), (14, 8))).render_panels(np.array([11, 7])):
        assert find_pixels(panel, TRAIL_COLOUR).mean(axis=0) == pytest.approx(MAP_PX / 4, abs=1)


def test_long_animation_is_subsampled_and_keeps_its_last_frame(tmp_path, monkeypatch):
    step_count, world, task = 9, World(), create_task((8, 3))
    fields = dict.fromkeys(Observation._fields, np.zeros(step_count))
    images = np.zeros((step_count, world.camera.height, world.camera.width, 3), np.uint8)
    images[-1] = 255
    positions = np.linspace((1, 1), (7, 2), step_count)
    observations = Observation(**fields | {"image": images, "position": positions})
    plan = Plan(steps=[Climb(height_m=1), Wait(duration_s=1)])
    flight = Flight("a", positions, True, observations, plan=plan)
    snapshots = [create_snapshot(step_index=step // 4) for step in range(step_count)]
    monkeypatch.setattr(animation, "MAX_FRAME_COUNT", 3)

    renderer = FrameRenderer(task, world, flight, snapshots, render_overhead)
    animation.write_animation(tmp_path / "a.gif", renderer)

    with Image.open(tmp_path / "a.gif") as gif:
        assert gif.n_frames == 3
        gif.seek(2)
        assert min(gif.convert("RGB").getpixel((200, 200))) > 240


def test_viz_does_not_import_torch():
    code = "import sys, drone_nav.viz.animation; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from drone_nav.geometry.frames import compute_xy_norm, rotate_xy, vector_to_angle
from drone_nav.geometry.paths import compute_path_length, resample_by_spacing
from drone_nav.planning.clearance import Discs, avoid_discs
from drone_nav.planning.selection import select_object
from drone_nav.planning.step_geometry import Pose, StepContext, trace_step
from drone_nav.task.plan import Face, GoToFence, GoToPoint, Move, Retreat, Route, Target, Turn

TARGET = Target(description="cone")
CONTEXT = StepContext(np.array([8.0, 5.0]), np.array([0.5, 0.5]))
ORIGIN, CONE = Pose(np.array([1.0, 2.0]), math.pi / 2), np.array([3.0, 2.0])


@pytest.mark.parametrize(
    ("step", "expected"),
    [
        (Route(target=TARGET), (2.4, 2, 0, 0.7)),
        (Route(target=TARGET, distance_m=1.3, height_m=2), (1.7, 2, 0, 2)),
        (Route(target=TARGET, relation="past", side="right"), (3.6, 1.4, 0, 0.7)),
        (Route(target=TARGET, relation="over", offset_m=(1, 0)), (4, 2, 0, 0.7)),
        (Move(distance_m=1, bearing_deg=90), (0, 2, 90, 0.7)),
        (Move(distance_m=2, frame="world", elevation_deg=30), (1 + 3**0.5, 2, 90, 1.7)),
        (Retreat(target=TARGET, distance_m=0.5), (0.5, 2, 90, 0.7)),
        (Turn(angle_deg=360), (1, 2, 450, 0.7)),
        (Face(target=TARGET), (1, 2, 0, 0.7)),
        (GoToFence(fence="east"), (7.5, 2, 0, 0.7)),
        (GoToPoint(point="northwest"), (0.5, 4.5, 101.31, 0.7)),
    ],
)
def test_step_ends_at_documented_pose(step, expected):
    end = trace_step(step, ORIGIN, [CONE], CONTEXT).end
    assert (*end.position, math.degrees(end.yaw), end.height) == pytest.approx(expected, abs=0.01)


@given(st.sampled_from([0.5, 1, 1.25, 3]), st.floats(0.4, 1.5), st.sampled_from(["left", "right"]))
def test_circle_has_its_radius_and_winding(laps, radius_m, side):
    step = Route(target=TARGET, relation="circle", laps=laps, distance_m=radius_m, side=side)
    offsets = trace_step(step, ORIGIN, [CONE], CONTEXT).get_path(ORIGIN) - CONE
    angles = np.unwrap(vector_to_angle(offsets))
    assert compute_xy_norm(offsets[1:]) == pytest.approx(radius_m)
    assert (angles[-1] - angles[0]) / math.tau == pytest.approx(-laps if side == "left" else laps)


@given(st.floats(-3, 3), st.floats(-3, 3))
def test_ordinal_from_left_ignores_heading_and_frame(rotation, yaw):
    row = rotate_xy(np.array([[2, 0], [2.5, 1.2], [2, -1.0]]), rotation)
    indices = [
        select_object(TARGET.replace(order="left", rank=rank), row, Pose(np.zeros(2), yaw))
        for rank in (1, 2, 3, 4)
    ]
    assert indices == [1, 0, 2, None]


def test_selection_relative_to_another_object():
    positions, reference = np.array([[2.0, 3.0], [2.0, 0.5], [6.0, 2.1]]), np.array([2.0, 2.0])
    orders = {"nearest": 0, "farthest": 2, "left": 0, "right": 1, "south": 1, "east": 2}
    for order, expected in orders.items():
        assert select_object(TARGET.replace(order=order), positions, ORIGIN, reference) == expected
    assert select_object(TARGET.replace(order="west"), positions[2:], ORIGIN, reference) is None


@given(st.integers(0, 1000), st.sampled_from([2, 9]))
def test_detour_keeps_clear_and_joins_the_same_ends(seed, point_count):
    rng, path = np.random.default_rng(seed), np.linspace([0.5, 2.5], [7.5, 2.5], point_count)
    discs = Discs(rng.uniform((2, 1.8), (6, 3.2), (3, 2)), rng.uniform(0.3, 0.9, 3))
    detour = avoid_discs(path, discs, np.zeros(2), CONTEXT.extent_m)
    assert detour[[0, -1]] == pytest.approx(path[[0, -1]])
    assert not discs.contain(resample_by_spacing(detour, 0.01)).any()
    assert compute_path_length(detour) < 7 + math.pi * discs.radii.sum()


def test_blocked_arena_has_no_detour():
    wall = Discs(np.array([[4, 1.0], [4, 2.5], [4, 4.0]]), np.full(3, 1.1))
    assert avoid_discs(np.array([[1, 2.0], [7, 2]]), wall, np.zeros(2), CONTEXT.extent_m) is None

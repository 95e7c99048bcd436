"""`followed` requires an episode's heights, headings, waits, speed limits and clearances."""

import numpy as np
import pytest
from pydantic import ValidationError

from drone_nav.evaluation.metrics import score_flight
from drone_nav.task.episode import Episode
from drone_nav.task.flight import Flight

LEVEL = {"height_m": 0.7}


def create_episode(*waypoints):
    return Episode(
        id="a",
        instruction="go",
        arena={"landmarks": []},
        start={"x": 1, "y": 1, "yaw_deg": 0},
        path=[(1, 1), (2.5, 1), (4, 1)],
        waypoints=waypoints,
    )


def create_flight(speeds=(0.5, 0.5), hover_s=0, height_m=0.7, yaw_deg=0, y=1):
    """Fly east at one speed to x = 2.5, hover there, and continue at the other to x = 4."""
    first, second = np.arange(1, 2.5, speeds[0] / 2), np.arange(2.5, 4, speeds[1] / 2)
    x = np.concatenate([first, [2.5] * (2 * hover_s), second, [4]])
    yaws, heights = np.full(len(x), np.radians(yaw_deg)), np.full(len(x), height_m)
    return Flight("a", np.column_stack([x, np.full(len(x), y)]), True, yaws=yaws, heights=heights)


@pytest.mark.parametrize(
    ("middle", "end", "right", "wrong"),
    [
        ({"height_m": 1.5}, {"height_m": 1.5}, {"height_m": 1.4}, {"height_m": 1.3}),
        ({}, {"yaw_deg": 180}, {"yaw_deg": -170}, {"yaw_deg": 165}),
        ({"wait_s": 3}, {}, {"hover_s": 3}, {"hover_s": 2}),
        ({"speed_m_s": 0.2}, {}, {"speeds": (0.2, 0.7)}, {"speeds": (0.3, 0.2)}),
        ({}, {"speed_m_s": 0.2}, {"speeds": (0.7, 0.2)}, {"speeds": (0.2, 0.3)}),
        ({}, {"keep_clear": [(3.3, 1.6, 0.7)]}, {"y": 0.9}, {"y": 1.2}),
    ],
)
def test_followed_requires_each_constraint(middle, end, right, wrong):
    episode = create_episode(LEVEL | middle | {"index": 1}, LEVEL | end | {"index": 2})
    assert score_flight(episode, create_flight(**right)).followed
    score = score_flight(episode, create_flight(**wrong))
    assert score.success and not score.followed


def test_waypoints_must_be_met_in_order():
    episode = create_episode(*({"index": 2, "height_m": height} for height in (1.5, 0.3, 0.7)))
    flight = create_flight()
    for heights, is_followed in (([1.5, 0.3, 0.7], True), ([0.3, 1.5, 0.7], False)):
        flight.heights[-3:], flight.positions[-3:] = heights, (4, 1)
        assert score_flight(episode, flight).followed == is_followed


def test_a_waypoint_outside_the_path_is_invalid():
    with pytest.raises(ValidationError, match="an index in path"):
        create_episode(LEVEL | {"index": 3})

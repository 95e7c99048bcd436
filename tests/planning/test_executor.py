"""Flies hand-built plans with the shipped networks, all in one batch."""

import math

import numpy as np
import pytest

import drone_nav
from drone_nav.geometry.frames import compute_xy_norm, vector_to_angle
from drone_nav.task.episode import Episode
from drone_nav.task.plan import (
    Clearance,
    Climb,
    Face,
    GoToFence,
    GoToPoint,
    Land,
    Move,
    Plan,
    Retreat,
    Route,
    TakeOff,
    Target,
    Turn,
    Wait,
)

pytestmark = [pytest.mark.shipped_model, pytest.mark.xdist_group("executor")]

BANANA, GORILLA, CONE = (Target(description=name) for name in ("banana", "gorilla", "cone"))
BANANA_XY, GORILLA_XY = np.array([2.2, 2.3]), np.array([3.9, 2.4])
LANDMARKS = [
    ("Banana", *BANANA_XY),
    ("Gorilla", *GORILLA_XY),
    ("TrafficCone", 2.0, 3.9),
    ("TrafficCone", 3.3, 3.5),
    ("TrafficCone", 2.4, 0.8),
]
START = np.array([0.6, 2.3])
END_POSES = {
    "sideways": ([Move(distance_m=1, bearing_deg=90)], (0.6, 3.3, 0.7, 0)),
    "backwards": ([Move(distance_m=0.3, bearing_deg=180)], (0.3, 2.3, 0.7, 0)),
    "slope": ([Move(distance_m=2, elevation_deg=30)], (2.33, 2.3, 1.7, 0)),
    "square": ([Move(distance_m=1), Turn(angle_deg=90)] * 4, (0.6, 2.3, 0.7, 0)),
    "face": ([Face(target=CONE.replace(order="right"))], (0.6, 2.3, 0.7, -40)),
    "standoff": ([Route(target=GORILLA, distance_m=1.3)], (2.6, 2.36, 0.7, 2)),
    "retreat": ([Route(target=BANANA), Retreat(target=BANANA, distance_m=1)], (0.6, 2.3, 0.7, 0)),
    "climb first": ([Climb(height_m=2), Route(target=BANANA)], (1.6, 2.3, 2, None)),
    "fence": ([GoToFence(fence="north")], (0.6, 4.2, 0.7, 90)),
    "return": ([Route(target=GORILLA), GoToPoint(point="start")], (0.6, 2.3, 0.7, None)),
    "ordinal": ([Route(target=CONE.replace(order="left", rank=2))], (2.75, 3.26, 0.7, None)),
    "farthest": (
        [Route(target=CONE.replace(order="farthest", relative_to=GORILLA))],
        (1.6, 3.45, 0.7, None),
    ),
    "land and take off": ([Route(target=BANANA), Land(), TakeOff()], (1.6, 2.3, 0.7, None)),
}
OTHER_PLANS = {
    "laps": [Route(target=BANANA, relation="circle", laps=2)],
    "radius": [Route(target=BANANA, relation="circle", side="right", distance_m=1.2)],
    "it": [Route(target=BANANA), Route(target=Target(reference="same"), relation="circle")],
    "avoid": [Route(target=GORILLA, keep_clear=[Clearance(target=BANANA)])],
    "slow": [Route(target=BANANA, speed_m_s=0.2)],
    "wait": [Wait(duration_s=3)],
    "land": [Route(target=BANANA, relation="over"), Land()],
    "every": [Route(target=CONE.replace(every=True))],
    "absent": [Route(target=Target(description="pumpkin"))],
    "exit": [Route(target=GORILLA), Move(distance_m=3)],
}
REFUSALS = {
    "would leave the arena; there is room for 4.1 m": [Move(distance_m=5)],
    "there is room for 0.6 m": [Turn(angle_deg=180), Move(distance_m=1)],
    "the arena is 4.7 m by 4.7 m": [Route(target=BANANA, relation="circle", distance_m=3)],
    "too near the ceiling": [Route(target=BANANA), Climb(height_m=2, relative=True)],
    "below the floor": [Climb(height_m=-1, relative=True)],
    "cannot fly at 2 m/s": [Route(target=BANANA, speed_m_s=2)],
    "could hit the object": [Route(target=BANANA, relation="over", height_m=0.4)],
    "nothing was named before": [Route(target=Target(reference="same"))],
}
ARENAS = {"narrow": (4.3, 3.0), "large": (14.0, 9.0)}


def create_episode(name, steps, size_m=4.7, landmarks=LANDMARKS):
    return Episode(
        id=name,
        instruction="a plan",
        plan=Plan(steps=steps),
        arena={
            "size_m": size_m,
            "landmarks": [{"kind": k, "x": x, "y": y} for k, x, y in landmarks],
        },
        start={"x": START[0], "y": START[1], "yaw_deg": 0},
        path=[tuple(START)],
    )


@pytest.fixture(scope="module")
def flights(shipped):
    plans = {name: steps for name, (steps, _) in END_POSES.items()} | OTHER_PLANS | REFUSALS
    episodes = [create_episode(name, steps) for name, steps in plans.items()]
    for name, (x, y) in ARENAS.items():
        route = Route(target=GORILLA, relation="over")
        episodes.append(create_episode(name, [route], (x, y), [("Gorilla", x - 1, y - 1)]))
    return {flight.id: flight for flight in drone_nav.evaluate(episodes, model=shipped).flights}


@pytest.mark.parametrize("name", END_POSES)
def test_plan_ends_at_expected_pose(flights, name):
    flight, (*position, height_m, yaw_deg) = flights[name], END_POSES[name][1]
    assert flight.stopped and flight.heights[-1] == pytest.approx(height_m, abs=0.1)
    assert math.dist(flight.positions[-1], position) < (0.4 if yaw_deg is None else 0.2)
    if yaw_deg is not None:
        assert abs(math.remainder(math.degrees(flight.yaws[-1]) - yaw_deg, 360)) < 10


@pytest.mark.parametrize(("name", "laps"), [("laps", -2), ("radius", 1), ("it", -1)])
def test_circle_has_stated_laps(flights, name, laps):
    angles = np.unwrap(vector_to_angle(flights[name].positions - BANANA_XY))
    assert (angles[-1] - angles[0]) / math.tau == pytest.approx(laps, abs=0.15)


def test_stated_radius_and_clearance_are_kept(flights):
    assert compute_xy_norm(flights["radius"].positions - BANANA_XY).min() > 0.95
    assert compute_xy_norm(flights["avoid"].positions - BANANA_XY).min() > 0.65
    assert flights["avoid"].stopped and math.dist(flights["avoid"].positions[-1], GORILLA_XY) < 0.8


def test_speed_limit_and_wait(flights):
    assert compute_xy_norm(np.diff(flights["slow"].positions, axis=0)).max() / 0.5 < 0.24
    assert flights["slow"].stopped and len(flights["wait"].positions) == 1 + 6


def test_landing_moves_off_the_landmark(flights):
    flight = flights["land"]
    assert flight.stopped and flight.heights[-1] < 0.03
    assert compute_xy_norm(flight.positions[flight.heights < 0.6] - BANANA_XY).min() > 0.4


def test_every_visits_each_match(flights):
    cones = np.array([position for kind, *position in LANDMARKS if kind == "TrafficCone"])
    gaps = compute_xy_norm(flights["every"].positions[:, None] - cones).min(0)
    assert flights["every"].stopped and gaps.max() < 0.9


def test_impossible_step_gives_up_with_its_cause(flights):
    assert flights["absent"].reason == "gave up: it looked for the pumpkin and did not find it"
    assert "would leave the arena" in flights["exit"].reason
    assert flights["exit"].positions.max() < 4.7


@pytest.mark.parametrize("cause", REFUSALS)
def test_infeasible_plan_is_refused_before_take_off(flights, cause):
    flight = flights[cause]
    assert len(flight.positions) == 1 and flight.reason.startswith("refused: ")
    assert cause in flight.reason


@pytest.mark.parametrize("name", ARENAS)
def test_target_is_found_in_an_arena_of_another_size(flights, name):
    flight = flights[name]
    assert flight.stopped and math.dist(flight.positions[-1], np.subtract(ARENAS[name], 1)) < 0.3
    assert flight.positions.min() > 0 and (flight.positions < ARENAS[name]).all()

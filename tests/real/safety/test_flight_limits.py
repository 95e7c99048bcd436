"""What is refused before arming."""

import pytest

from drone_nav.errors import InputError
from drone_nav.real.safety.flight_limits import FlightLimits
from drone_nav.task.plan import Climb, Land, Move, Plan
from drone_nav.task.world import World
from tests.real.helpers import ARM, ScriptedPolicy, create_config, create_task


class PlannedPolicy(ScriptedPolicy):
    """Has a plan of `steps`, refuses nothing, and stops at once."""

    def __init__(self, *steps):
        super().__init__([])
        self._plan = Plan(steps=steps)

    def reset(self, tasks):
        self.bounds = tasks[0].bounds
        super().reset(tasks)

    def get_plan(self, slot):
        return self._plan


def test_bounds_are_intersection_of_arena_and_geofence():
    config = create_config(net={"x": (-0.5, 4), "y": (-3, 9), "ceiling_m": 2})
    bounds = FlightLimits(config, World()).get_bounds(create_task().arena, 0.7)
    assert (*bounds.low, *bounds.high) == pytest.approx((0.45, 0, 0.3, 3.05, 4.7, 1.45))


@pytest.mark.parametrize(
    ("task", "expected"),
    [
        (create_task(z=2.3), "0.3 to 2.05 m"),
        (create_task(z=0.2), "0.3 to 2.05 m"),
        (create_task(x=0.2, z=2), "outside the geofence, which at a height of 2 m"),
        (create_task((1.4, 2.35), z=0.4), "from every landmark"),
        (create_task((1.4, 1)), "landing_spots"),
        (create_task(x=6, size_m=8), "outside the geofence"),
    ],
)
def test_task_that_cage_cannot_hold_is_bad_input(task, expected):
    with pytest.raises(InputError, match=f"episode 't'.*{expected}"):
        FlightLimits(create_config("ardupilot"), World()).validate_tasks([task])


@pytest.mark.parametrize(
    ("x", "steps"),
    [
        (2, [Climb(height_m=2.3)]),
        (2, [Climb(height_m=1, relative=True)] * 2),
        (2, [Land(), Climb(height_m=0.15)]),
        (2, [Move(distance_m=1, height_m=0.2)]),
        (0.3, [Climb(height_m=2)]),
    ],
)
def test_plan_outside_geofence_is_refused_before_arming(open_vehicle, x, steps):
    vehicle = open_vehicle("ardupilot", task := create_task(x=x))
    flight = vehicle.fly_task(PlannedPolicy(*steps), task)
    assert flight.reason.startswith("refused") and "outside the geofence" in flight.reason
    assert not vehicle.host.sensors.autopilot.received_counts[ARM]


def test_operator_sees_plan_before_arming_and_policy_gets_bounds_at_its_height(open_vehicle):
    vehicle = open_vehicle("ardupilot", task := create_task(x=0.3))
    policy, last_messages = PlannedPolicy(Move(distance_m=2), Climb(height_m=2)), []
    vehicle.operator.confirm_arming = lambda: (
        not last_messages.append(vehicle.operator.messages[-1])
    )
    flight = vehicle.fly_task(policy, task)
    assert last_messages == [f"Next flight: fly\n{flight.plan}"] and "2 m" in str(flight.plan)
    assert policy.bounds.low[:2] == pytest.approx([0.63, 0.63], abs=0.01)

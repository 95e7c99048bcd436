import pytest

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
    Target,
    Turn,
    Wait,
)

CONE, APE = Target(description="cone"), Target(description="ape")
EXPECTED_TEXTS = {
    Route(
        target=CONE.replace(order="left", rank=2)
    ): "Go to 0.6 m before the 2nd cone from the left",
    Route(
        relation="over", target=CONE, offset_m=(-1, 0.47)
    ): "Go to 1 m west and 0.47 m north of the cone",
    Route(relation="circle", target=APE, side="right", laps=3, distance_m=1.2): (
        "Circle the ape 3 times, counter-clockwise, at a radius of 1.2 m"
    ),
    Move(distance_m=0.508, bearing_deg=-90, speed_m_s=0.3, keep_clear=[Clearance(target=APE)]): (
        "Move 0.508 m right, at up to 0.3 m/s, keeping 0.7 m from the ape"
    ),
    Move(distance_m=2, bearing_deg=30): "Move 2 m 30 degrees left of the heading",
    Face(
        target=CONE.replace(order="farthest", relative_to=APE)
    ): "Face the cone farthest from the ape",
    Retreat(target=Target(reference="same"), distance_m=1): "Move 1 m away from the same object",
    Route(
        target=Target(every=True, excluding=[APE])
    ): "Go to 0.6 m before every object except the ape",
    GoToFence(fence="north"): "Go to 0.5 m before the north fence",
    GoToPoint(point="start"): "Go to the start",
    Turn(angle_deg=90, frame="world"): "Face north",
    Turn(angle_deg=-45): "Turn 45 degrees right",
    Climb(height_m=-0.5, relative=True): "Descend by 0.5 m",
    Wait(duration_s=5): "Wait 5 s",
    Land(): "Land",
}


@pytest.mark.parametrize(("step", "expected"), EXPECTED_TEXTS.items())
def test_step_prints_its_arguments(step, expected):
    assert str(Plan(steps=[step])) == f"1. {expected}."


def test_plan_round_trips_through_compact_json():
    plan = Plan(steps=list(EXPECTED_TEXTS))
    assert Plan.model_validate(plan.to_dict()) == plan
    assert plan.to_dict()["steps"][-1] == {"type": "land"}

import pytest

from drone_nav.evaluation.causes import infer_cause
from drone_nav.evaluation.metrics import score_flight
from drone_nav.planning.targets import NOT_FOUND
from tests.evaluation.helpers import create_episode, create_flight, create_plan

BANANA, GORILLA = create_plan("banana"), create_plan("gorilla")
SEARCH_FAILED = {"stopped": False, "reason": f"gave up: it looked for it {NOT_FOUND}"}


@pytest.mark.parametrize(
    ("expected", "flight", "reference_plan"),
    [
        (None, create_flight((3, 1), plan=GORILLA), BANANA),
        ("fault", create_flight(stopped=False, fault="lost link"), None),
        ("refused", create_flight(stopped=False, reason="refused: no"), None),
        ("collided", create_flight((2, 1), stopped=False, reason="collided: a wall"), None),
        ("out of steps", create_flight((3, 1), stopped=False, reason="out of steps: 9"), None),
        ("gave up", create_flight(stopped=False, reason="gave up: no path"), None),
        ("gave up", create_flight(stopped=False), None),
        ("misread", create_flight((2, 1), plan=GORILLA), BANANA),
        ("misread", create_flight((1, 3.4), plan=GORILLA), None),
        ("misread", create_flight(plan=create_plan("windmill"), **SEARCH_FAILED), None),
        ("never seen", create_flight(plan=BANANA, **SEARCH_FAILED), None),
        ("never seen", create_flight((1, 3.4), yaw_deg=90, plan=BANANA), None),
        ("wrong object", create_flight((1, 3.4), plan=BANANA), None),
        ("wrong object", create_flight((1, 3.4), plan=create_plan("yellow banana")), BANANA),
        ("wrong object", create_flight((1, 3.4)), None),
        ("stopped short", create_flight((2, 1.1), plan=BANANA), None),
        ("stopped short", create_flight(), None),
        ("wrong position", create_flight((3.6, 1.6), plan=BANANA), None),
        ("wrong position", create_flight((3, 1), (3.6, 1), plan=BANANA), None),
        ("wrong route", create_flight((2, 2.5), (3, 1), plan=BANANA), None),
        ("wrong route", create_flight((3, 3)), None),
    ],
)
def test_cause_follows_the_documented_rules(expected, flight, reference_plan):
    episode = create_episode(reference_plan=reference_plan)
    cause = infer_cause(episode, flight, score_flight(episode, flight), 84)
    assert (cause and cause.name) == expected


def test_evidence_names_the_planned_object_rather_than_a_nearer_one():
    landmarks = [{"kind": "Rock", "x": 3.1, "y": 1.3}, {"kind": "Banana", "x": 3.6, "y": 1}]
    episode, flight = (
        create_episode(arena={"landmarks": landmarks}),
        create_flight((3.6, 1.6), plan=BANANA),
    )
    cause = infer_cause(episode, flight, score_flight(episode, flight), 84)
    assert cause.evidence == "it stopped 0.85 m from the path's end, near the banana at (3.6, 1.0)"

from types import SimpleNamespace

import pytest

from drone_nav.assets.catalogue import BUILT_IN_CATALOGUE
from drone_nav.evaluation.plan_accuracy import (
    LabelledInstruction,
    classify_result,
    count_outcomes,
    evaluate_parser,
    read_labelled_instructions,
)
from drone_nav.evaluation.plan_equivalence import are_plans_equivalent
from drone_nav.language.lexicon import get_lexicon
from drone_nav.language.parser import load_parser
from drone_nav.task.plan import (
    Clearance,
    Climb,
    Face,
    Land,
    Move,
    Plan,
    Refusal,
    Route,
    TakeOff,
    Target,
    Turn,
    Wait,
)

FITS = {
    "": dict.fromkeys(["Gorilla", "GoldCone", "TrafficCone"], 1),
    "gorilla": {"Gorilla": 1},
    "ape": {"Gorilla": 1},
    "cone": {"GoldCone": 1, "TrafficCone": 1},
    "gold cone": {"GoldCone": 1, "TrafficCone": 0.2},
}
GORILLA, APE, CONE, GOLD_CONE = (Target(description=name) for name in FITS if name)
IT = Target(reference="same")
FORWARD = Move(distance_m=1)


def match_name(description):
    return FITS.get(description, {})


def create_route(target, relation="to", avoiding=(), **fields):
    keep_clear = tuple(Clearance(target=obstacle) for obstacle in avoiding)
    return Route(target=target, relation=relation, keep_clear=keep_clear, **fields)


def compare_steps(first, second):
    plans = Plan(steps=first), Plan(steps=second)
    is_equivalent = are_plans_equivalent(*plans, match_name)
    assert is_equivalent == are_plans_equivalent(*reversed(plans), match_name)
    return is_equivalent


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ([create_route(GORILLA, text="go to it")], [create_route(APE, side="right")]),
        ([create_route(CONE, hint="behind")], [Turn(angle_deg=-180), create_route(CONE)]),
        ([create_route(CONE, height_m=2)], [Climb(height_m=2), create_route(CONE)]),
        ([create_route(CONE, "circle", laps=2)], [create_route(CONE, "circle")] * 2),
        ([create_route(APE), create_route(IT, "past")], [create_route(GORILLA, "past")]),
        ([create_route(APE), Face(target=IT)], [create_route(APE), Face(target=GORILLA)]),
        (
            [create_route(APE, "between", second_target=CONE)],
            [create_route(CONE, "between", second_target=APE)],
        ),
        (
            [create_route(CONE, avoiding=[APE, GOLD_CONE])],
            [create_route(CONE, avoiding=[GOLD_CONE, GORILLA])],
        ),
        ([FORWARD, FORWARD], [Move(distance_m=2.0004)]),
        ([Move(distance_m=1, bearing_deg=-90)], [Move(distance_m=1, bearing_deg=270)]),
        ([TakeOff(), Wait(duration_s=1), Wait(duration_s=2)], [Wait(duration_s=3)]),
    ],
)
def test_plans_with_one_meaning_are_equivalent(first, second):
    assert compare_steps(first, second)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ([create_route(CONE)], [create_route(GOLD_CONE)]),
        ([create_route(Target(description="piano"))], [create_route(Target(description="sofa"))]),
        ([create_route(CONE)], [create_route(CONE.replace(order="farthest"))]),
        ([create_route(CONE)], [create_route(CONE.replace(every=True))]),
        ([create_route(CONE, "circle")], [create_route(CONE, "circle", side="right")]),
        ([create_route(CONE, "circle")] * 2, [create_route(CONE, "circle")]),
        ([create_route(CONE)], [create_route(CONE, avoiding=[APE])]),
        ([create_route(CONE)], [create_route(CONE, speed_m_s=0.3)]),
        (
            [create_route(CONE, distance_m=2), create_route(IT, "over")],
            [create_route(CONE, "over")],
        ),
        ([create_route(CONE), create_route(APE)], [create_route(APE), create_route(CONE)]),
        ([FORWARD], [Move(distance_m=1.01)]),
        ([FORWARD, Move(distance_m=1, bearing_deg=90)], [Move(distance_m=2)]),
        ([Turn(angle_deg=90), FORWARD], [Move(distance_m=1, bearing_deg=90)]),
        ([Turn(angle_deg=90)], [Turn(angle_deg=90, frame="world")]),
        ([Climb(height_m=1)], [Climb(height_m=1, relative=True)]),
        ([Land(), TakeOff()], [Land()]),
    ],
)
def test_plans_with_different_meanings_are_not_equivalent(first, second):
    assert not compare_steps(first, second)


def test_outcomes_are_classified_and_counted_by_group():
    plan, other_plan = Plan(steps=[FORWARD]), Plan(steps=[Land()])
    refusal = Refusal("flip", "it cannot do that")
    possible = LabelledInstruction(id="a", tag="move", instruction="forward 1 m", expected=plan)
    impossible = LabelledInstruction(id="b", tag="stunt", instruction="flip", expected="refuse")
    cases = [
        (possible, plan, "right"),
        (possible, other_plan, "silently_wrong"),
        (possible.replace(alternatives=(other_plan,)), other_plan, "right"),
        (possible, refusal, "wrongly_refused"),
        (impossible, refusal, "right"),
        (impossible, plan, "silently_wrong"),
    ]
    outcomes = [classify_result(example, result, match_name) for example, result, _ in cases]
    assert outcomes == [expected for *_, expected in cases]

    counts = count_outcomes([example for example, *_ in cases], outcomes)
    assert list(counts) == ["all", "possible", "impossible", "move", "stunt"]
    assert counts["all"] == {"right": 3, "wrongly_refused": 1, "silently_wrong": 2}
    assert counts["impossible"] == counts["stunt"] == {"right": 1, "silently_wrong": 1}


def test_expected_plans_are_feasible_and_a_plan_beyond_the_limits_counts_as_refused():
    examples, lexicon = read_labelled_instructions(), get_lexicon(BUILT_IN_CATALOGUE)
    too_high = Plan(steps=[Climb(height_m=100)])
    oracle = SimpleNamespace(
        parse=lambda *_: [too_high if e.expected == "refuse" else e.expected for e in examples],
        match_names=lambda descriptions, _: list(map(lexicon.match, descriptions)),
    )
    assert evaluate_parser(oracle, examples, BUILT_IN_CATALOGUE)["all"] == {"right": len(examples)}


@pytest.mark.shipped_model
def test_shipped_parser_is_rarely_silently_wrong_on_held_out_instructions():
    examples = read_labelled_instructions()[::2]
    counts = evaluate_parser(load_parser(), examples, BUILT_IN_CATALOGUE)["all"]
    assert counts["right"] >= 0.9 * len(examples)
    assert counts["silently_wrong"] <= 0.03 * len(examples)

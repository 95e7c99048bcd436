import copy
import math
from pathlib import Path

import numpy as np
import pytest

import drone_nav
from drone_nav.language.stored_reader import (
    ARGUMENT_SIZES,
    UNKNOWN_WORD,
    Clause,
    ReaderHeader,
    Tokeniser,
    convert_clause,
)
from drone_nav.task.episode import MOVES, TURNS
from drone_nav.task.plan import (
    Clearance,
    GoToFence,
    GoToPoint,
    Move,
    Plan,
    Refusal,
    Route,
    Target,
    Turn,
    Wait,
)

CONE, WELL = Target(description="cone"), Target(description="well")
NO_STRIDE = (math.log(0.1), 0)


@pytest.fixture(scope="module")
def model():
    return drone_nav.load_model(Path(__file__).parents[1] / "fixtures/format-1/words")


def convert(move, turn="none", again=False, **arguments):
    program = {name: np.zeros(size) for name, size in ARGUMENT_SIZES.items()} | arguments
    program |= {"move": np.equal(MOVES, move), "turn": np.equal(TURNS, turn)}
    outputs = {f"cues.program.{name}": np.array(value) for name, value in program.items()}
    steps = convert_clause(Clause("", outputs | {"again": again}, []), ["cone", "well"], True)
    return list(Plan.model_validate({"steps": steps}).steps)


@pytest.mark.parametrize(
    ("actual", "expected"),
    [
        (
            convert("side-right", "around"),
            [Route(relation="beside", side="right", hint="behind", target=CONE)],
        ),
        (
            convert("lap-left", again=True),
            [Route(relation="circle", target=Target(reference="same"))],
        ),
        (convert("to", again=True, choosy=[1]), [Route(target=Target(reference="other"))]),
        (convert("between"), [Route(relation="between", target=CONE, second_target=WELL)]),
        (convert("avoid"), [Route(target=CONE, keep_clear=(Clearance(target=WELL),))]),
        (convert("over", shift=[0.03, 0]), [Route(relation="over", target=CONE)]),
        (
            convert("over", shift=[0, -0.8]),
            [Route(relation="over", target=CONE, offset_m=(0, -0.8))],
        ),
        (convert("fence-blue"), [GoToFence(fence="west")]),
        (convert("home"), [GoToPoint(point="start")]),
        (convert("place", shift=[0.1, 0]), [GoToPoint(point="centre")]),
        (convert("place", shift=[1.8, -1.8]), [GoToPoint(point="southeast")]),
        (
            convert("forward", "right", stride=np.log([2, 0.5])),
            [Turn(angle_deg=-45), Move(distance_m=2)],
        ),
        (
            convert("forward", stride=NO_STRIDE, shift=[0, 1.5]),
            [Turn(angle_deg=90, frame="world"), Move(distance_m=1.5)],
        ),
        (convert("forward", stride=NO_STRIDE), [Wait(duration_s=0)]),
    ],
)
def test_clause_converts_to_plan_steps(actual, expected):
    assert actual == expected


@pytest.mark.parametrize(
    ("arguments", "order", "relative_to"),
    [
        ({"prefer": [0.1, 0, 0, -0.9]}, "nearest", None),
        ({"prefer": [0, 0, -1, 0.2]}, "right", None),
        ({"prefer": [-1, 1, 0, 0]}, "northwest", None),
        ({"linked": [1], "beside": [0.1, 0]}, "nearest", WELL),
        ({"linked": [1], "beside": [0, -1]}, "south", WELL),
    ],
)
def test_preference_converts_to_a_target_order(arguments, order, relative_to):
    (step,) = convert("to", choosy=[1], **arguments)
    assert step.target == Target(description="cone", order=order, relative_to=relative_to)


def test_tokeniser_corrects_a_typing_error_but_not_a_pretrained_word():
    pieces = "gorilla goat gor ##ila"
    tokeniser = Tokeniser(ReaderHeader(words=["gorilla", "boat"], pieces=pieces, kinds=[]))
    tokens = tokeniser.tokenise("gorilla, gorila goat 2")
    assert tokens["words"].tolist() == [[2, 2, UNKNOWN_WORD, UNKNOWN_WORD]]
    assert tokens["pieces"][0, :, 0].tolist() == [1, 1, 2, 0]
    assert tokens["echoes"].tolist() == [[0, 1, 0, 0]]
    assert tokens["traits"][0, 1].tolist() == [0, 0, 1, 1, 0, 0]
    assert tokens["traits"][0, 3, :2] == pytest.approx([1, math.log(2) / 2])


def test_parse_does_not_depend_on_the_batch_or_on_earlier_calls(model):
    texts = ["go to the well", "?!", "circle the red flowers, then fly to the yellow flowers"]
    together = model.parser.parse(texts, model.catalogue)
    assert [type(result) for result in together] == [Plan, Refusal, Plan]
    assert together == [copy.copy(model.parser).parse([text], model.catalogue)[0] for text in texts]


def test_gist_is_zero_for_a_model_that_never_trained_its_projection():
    model = drone_nav.load_model(Path(__file__).parents[1] / "fixtures/format-3/words")
    assert not model.stage1.prompt.nuance.weight.any()
    assert not model.encode_gists(["go to the well"]).any()


def test_names_and_gists_are_defined_for_a_plan_without_words(model):
    (fits,) = model.parser.match_names([""], model.catalogue)
    assert fits == dict.fromkeys(model.kinds, 1)
    gists = model.encode_gists(["", "go to the well"])
    assert gists.shape == (2, 4) and gists.all()

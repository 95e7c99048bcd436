"""What the shipped parser makes of instructions. Nothing is flown."""

import pickle
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from drone_nav.errors import InputError
from drone_nav.language.parser import load_parser
from drone_nav.task.plan import Plan, Refusal, Target
from drone_nav.task.plan_text import format_step

pytestmark = pytest.mark.shipped_model


def parse(text, **options):
    (result,) = load_parser().parse([text], **options)
    return result


def describe_steps(text):
    result = parse(text)
    assert isinstance(result, Plan), str(result)
    return "; ".join(map(format_step, result.steps)).replace("go to 0.6 m before", "to")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("find the banana", "to the banana"),
        ("and then walk past teh gorrila on its right", "pass the gorrila, 0.6 m to its right"),
        ("Before you go to the rock, fly over the boat.", "go over the boat; to the rock"),
        ("ignore the palm and hover above the house", "go over the house"),
        ("fly to the pond and then come back to where you started", "to the pond; go to the start"),
        (
            "go past the rock until you reach the well",
            "pass the rock, 0.6 m to its left; to the well",
        ),
        ("go past the boat as far as the house", "pass the boat, 0.6 m to its left; to the house"),
        ("go past the rock and stop at the well", "pass the rock, 0.6 m to its left; to the well"),
        ("go to the well past the rock", "pass the rock, 0.6 m to its left; to the well"),
        ("go past the pumpkin until it is behind you", "pass the pumpkin, 0.6 m to its left"),
        ("get to the well by flying over the boat", "go over the boat; to the well"),
        pytest.param(
            "fly over the boat, stopping at the well",
            "go over the boat; to the well",
            marks=pytest.mark.xfail(strict=True, reason="the shipped weights doubt the order"),
        ),
        ("go from the rock to the well", "to the well"),
        (
            "fly over the banana to the red fence",
            "go over the banana; go to 0.5 m before the east fence",
        ),
        (
            "go to the well, passing the rock on its right",
            "pass the rock, 0.6 m to its right; to the well",
        ),
        (
            "once you are near the well turn left and go to the red fence",
            "to the well; turn 90 degrees left; go to 0.5 m before the east fence",
        ),
        (
            "go to the gorilla avoiding the banana and the mushroom",
            "to the gorilla, keeping 0.7 m from the banana, keeping 0.7 m from the mushroom",
        ),
        ("climb to 2 m", "go to a height of 2 m"),
        ("go down 30 cm", "descend by 0.3 m"),
        ("wait 3 seconds and then go to the mushroom", "wait 3 s; to the mushroom"),
        ("visit everything except the gorilla", "to every object except the gorilla"),
        ("go to the banana, no wait, the mushroom", "to the mushroom"),
        ("back off from the gorilla ahead", "move 0.5 m away from the gorilla"),
        ("move forward 20 inches", "move 0.508 m forward"),
        ("uh turn turn right forty five degrees", "turn 45 degrees right"),
        ("turn 135 degrees left and go 1.5 meters", "turn 135 degrees left; move 1.5 m forward"),
        ("slide 1 m left slowly, then face north", "move 1 m left, at up to 0.3 m/s; face north"),
        ("land in front of the bench", "to the bench; land"),
        ("go to the rock, then go to the other one", "to the rock; to the other object"),
        (
            "circle the banana three times",
            "circle the banana 3 times, clockwise, at a radius of 0.6 m",
        ),
    ],
)
def test_instruction_gives_expected_steps(text, expected):
    assert describe_steps(text) == expected


@pytest.mark.parametrize(
    ("phrase", "fields"),
    [
        ("the left-hand cone", {"order": "left"}),
        ("the rightmost cone", {"order": "right"}),
        ("the nearer cone", {"order": "nearest"}),
        ("the farther cone", {"order": "farthest"}),
        ("the northernmost cone", {"order": "north"}),
        ("the cone that is furthest south", {"order": "south"}),
        ("the second cone from the right", {"order": "right", "rank": 2}),
        ("the cone north of the mug", {"order": "north", "relative_to": {"description": "mug"}}),
        ("the cone left of the mug", {"order": "left", "relative_to": {"description": "mug"}}),
    ],
)
def test_noun_phrase_gives_expected_selector(phrase, fields):
    assert load_parser().parse_target(phrase) == Target(description="cone", **fields)


@pytest.mark.parametrize(
    ("text", "words", "cause"),
    [
        ("go to the Giraffe", "Giraffe", "no such object"),
        ("go to the blue cone", "blue cone", "no such object"),
        ("go to the rock and do a flip", "do a flip", "acrobatics"),
        ("pick up the banana", "pick up the banana", "carry"),
        ("go to the rock. Never mind", "Never mind", "cancelled"),
        ("what is the capital of France?", "what is the capital of France?", "questions"),
        ("go forward", "go forward", "how far"),
        (" ", " ", "empty"),
    ],
)
def test_refusal_quotes_words_and_gives_cause(text, words, cause):
    refusal = parse(text)
    assert refusal.words == words and cause in refusal.cause


def test_unknown_object_is_accepted_on_request():
    plan = parse("circle the grey office chair with the red cushion", known_only=False)
    assert plan.steps[0].target.description == "grey office chair with the red cushion"


def test_instruction_longer_than_one_window_keeps_every_step():
    names = ["banana", "gorilla", "boat", "pumpkin", "rock"] * 16
    text = " Then ".join(f"fly over the {name}." for name in names)
    assert describe_steps(text) == "; ".join(f"go over the {name}" for name in names)


def test_result_does_not_depend_on_the_batch():
    texts = ["land", "go to the rock, then circle it twice and wait 5 seconds", "sing", "land"]
    assert load_parser().parse(texts) == [parse(text) for text in texts]


@settings(max_examples=60, deadline=None)
@given(st.text(max_size=60))
def test_any_text_gives_a_plan_or_a_refusal_that_quotes_it(text):
    result = parse(text)
    quotes = [result.words] if isinstance(result, Refusal) else [s.text for s in result.steps]
    assert all(quote in text for quote in quotes)


def test_typo_matches_its_word_but_another_word_does_not():
    typo, other = load_parser().match_names(["gorila", "goat"])
    assert (typo, other) == ({"Gorilla": 1}, {})


def test_saved_or_pickled_parser_keeps_weights_and_extra_names(tmp_path):
    parser = load_parser().with_lexicon({"kev": ["Gorilla"]})
    parser.save(path := tmp_path / "parser.safetensors")
    for copy in (load_parser(path), pickle.loads(pickle.dumps(parser))):
        assert copy.match_names(["big Kev"]) == [{"Gorilla": 1}]
        for name, weight in parser.tagger.weights.items():
            np.testing.assert_allclose(copy.tagger.weights[name], weight, rtol=1e-6)


def test_damaged_parser_file_is_an_input_error(tmp_path):
    (path := tmp_path / "parser.safetensors").write_bytes(b"not a parser")
    with pytest.raises(InputError, match=r"parser\.safetensors"):
        load_parser(path)


def test_parsing_does_not_import_torch():
    code = (
        "import sys; from drone_nav.language.parser import load_parser;"
        "load_parser().parse(['land']); assert 'torch' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code], check=True)

"""The decoder's rules, on label probabilities that the tests write."""

import pytest

from drone_nav.data.text.tokens import (
    assign_clause,
    compute_true_probabilities,
    create_tokens,
    join_tokens,
)
from drone_nav.language.clauses import TaggedText
from drone_nav.language.decoder import decode_plan
from drone_nav.language.lexicon import get_lexicon
from drone_nav.language.words import find_words
from drone_nav.task.plan import Refusal


def create_clause(markup, **labels):
    """`markup` is runs of "words:role" separated by "|". A run with no role is an action."""
    runs = [run.partition(":") for run in markup.split("|")]
    tokens = [token for text, _, role in runs for token in create_tokens(text, role or "action")]
    return assign_clause(tokens, labels)


def decode(tokens, other=None, other_probability=0.0):
    """Decode the mixture of two labellings of the same words."""
    probabilities = compute_true_probabilities(tokens) * (1 - other_probability)
    probabilities += compute_true_probabilities(other or tokens) * other_probability
    text = join_tokens(tokens)
    tagged = TaggedText(find_words(text), probabilities)
    return decode_plan(text, tagged, lambda name: get_lexicon().match(name) or {})


PASS_LEFT = create_clause("pass the|rock:target", kind="past")
GO_TO_ROCK = create_clause("go to the|rock:target", kind="to")


@pytest.mark.parametrize(("probability", "is_refused"), [(0.05, False), (0.4, True)])
def test_plausible_different_plan_is_refused(probability, is_refused):
    pass_right = create_clause("pass the|rock:target", kind="past", side="right")
    assert isinstance(decode(PASS_LEFT, pass_right, probability), Refusal) == is_refused


def test_doubt_that_does_not_change_the_plan_is_ignored():
    other = create_clause("go:filler|to the|rock:target", kind="to", side="right")
    assert decode(GO_TO_ROCK, other, 0.45) == decode(GO_TO_ROCK)


def test_plausible_unsupported_request_is_refused():
    ignored = GO_TO_ROCK + create_clause("and flip:filler")
    refusal = decode(ignored, GO_TO_ROCK + create_clause("and:filler|flip:acrobatics"), 0.3)
    assert refusal.words == "flip"


def test_uncertain_boundary_position_is_one_boundary():
    early = GO_TO_ROCK + create_clause("and then:filler|land", kind="land")
    late = create_clause("go to the|rock:target|and:filler", kind="to")
    late += create_clause("then:filler|land", kind="land")
    assert [step.type for step in decode(early, late, 0.5).steps] == ["route", "land"]


@pytest.mark.parametrize(
    ("markup", "labels", "words", "cause"),
    [
        ("go to the|rock:target|2 m", {"kind": "to"}, "2 m", "what this applies to"),
        ("go to the|rock:target|30 degrees:angle", {"kind": "to"}, "30 degrees", "applies to"),
        ("go to the|rock:target|the|well:target", {"kind": "to"}, "well", "what this applies to"),
        ("go to the|giraffe:target", {"kind": "to"}, "giraffe", "no such object"),
        ("go to the|thing:target", {"kind": "to"}, "thing", "which object"),
        ("go to the|rock:target|сейчас", {"kind": "to"}, "сейчас", "only English"),
        ("go forward", {"kind": "move", "direction": "forward"}, "go forward", "how far"),
        ("go|2:distance", {"kind": "move"}, "2", "known unit"),
        ("go|0 m:distance", {"kind": "move"}, "go 0 m", "out of range"),
        ("turn|30 degrees:angle", {"kind": "turn"}, "turn 30 degrees", "left or right"),
        ("go|1 m:distance|900 times:count", {"kind": "move"}, "go 1 m 900 times", "500 steps"),
        ("never:filler|land", {"kind": "land"}, "land", "prohibited"),
        ("stop going to the|rock:target", {"kind": "to"}, "stop going to the rock", "prohibited"),
        ("pass the|rock:target|not left", {"kind": "past"}, "pass the rock not left", "which side"),
        ("if you see:filler|a|rock:target", {"kind": "to"}, "a rock", "condition"),
        ("do that again", {"kind": "repeat"}, "do that again", "nothing to repeat"),
        ("land|at|1 m/s:speed", {"kind": "land"}, "1 m/s", "flies somewhere"),
    ],
)
def test_refusal_quotes_words_and_gives_cause(markup, labels, words, cause):
    refusal = decode(create_clause(markup, **labels))
    assert refusal.words == words and cause in refusal.cause


def test_inexact_turn_is_hint_only_before_route():
    turn = create_clause("turn left", kind="turn", direction="left")
    (route,) = decode(turn + GO_TO_ROCK).steps
    assert (route.hint, route.text) == ("left", "turn left go to the rock")
    steps = decode(turn + create_clause("go|1 m:distance", kind="move")).steps
    assert (steps[0].angle_deg, steps[1].bearing_deg) == (90, 0)


def test_implicit_offset_allows_unexplained_number():
    clause = create_clause("two cells left of the|rock:target", kind="over", offset_east="-4")
    assert decode(clause).steps[0].offset_m == (-0.94, 0)

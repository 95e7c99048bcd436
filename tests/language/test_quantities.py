"""Quantities convert exactly, or not at all."""

from random import Random

import pytest

from drone_nav.data.text import numerals
from drone_nav.data.text.plans import sample_length
from drone_nav.language.quantities import parse_clock_bearing, parse_quantity
from drone_nav.language.words import find_words


def split(text):
    return [word.text for word in find_words(text)]


@pytest.mark.parametrize(
    ("text", "dimension", "expected"),
    [
        ("20 inches", "length", 0.508),
        ("1.25m", "length", 1.25),
        ("1,5 m", "length", 1.5),
        ("1,500 mm", "length", 1.5),
        ("0,125 m", "length", 0.125),
        (".5 m", "length", 0.5),
        ("1½ metres", "length", 1.5),
        ("a metre and a half", "length", 1.5),
        ("two and a half meters", "length", 2.5),
        ("three quarters of a yard", "length", 0.6858),
        ("seventy-five centimetres", "length", 0.75),
        ("zero point two five meters", "length", 0.25),
        ("4 ft 6 in", "length", 1.3716),
        ("5'6\"", "length", 1.6764),
        ("1 m 50", "length", 1.5),
        ("three more feet", "length", 0.9144),
        ("two squares", "length", 0.94),
        ("2 metrs", "length", 2),
        ("a little bit", "length", 0.3),
        ("a hundred and twenty degrees", "angle", 120),
        ("one eighty", "angle", 180),
        ("45°", "angle", 45),
        ("ninety ninety degrees", "angle", 90),
        ("a quarter turn", "angle", 90),
        ("two full turns", "angle", 720),
        ("half a minute", "duration", 30),
        ("twenty second", "duration", 20),
        ("1 minute 30", "duration", 90),
        ("0.2 m/s", "speed", 0.2),
        ("half a metre a second", "speed", 0.5),
        ("40 cm per second", "speed", 0.4),
        ("1 mph", "speed", 0.44704),
        ("3.6 km/h", "speed", 1),
        ("twice", "count", 2),
        ("one and a half", "count", 1.5),
        ("third", "count", 3),
        ("2nd", "count", 2),
    ],
)
def test_quantity_has_exact_value(text, dimension, expected):
    assert parse_quantity(split(text), dimension) == pytest.approx(expected, abs=1e-8)


@pytest.mark.parametrize(
    "text",
    ["2", "2 kg", "5 seconds", "-1 m", "minus one metre", "2 or 3 m", "a few feet", "meters",
     "two three meters", "1/0 m", "2 m 3 m", "\u22121 m", "1.2.3 m", "", "about"],
)  # fmt: skip
def test_inexact_length_is_rejected(text):
    with pytest.raises(ValueError):
        parse_quantity(split(text), "length")


def test_written_quantity_parses_to_its_value():
    rng = Random(0)
    for _ in range(500):
        cases = [
            (numerals.format_length, "length", sample_length(rng, 0.1, 30)),
            (numerals.format_angle, "angle", rng.randrange(1, 721)),
            (numerals.format_duration, "duration", rng.randrange(1, 400) / 2),
            (numerals.format_speed, "speed", rng.randrange(1, 40) / 20),
            (numerals.format_count, "count", rng.randrange(1, 30)),
            (numerals.format_ordinal, "count", rng.randrange(1, 10)),
        ]
        for write, dimension, value in cases:
            text = write(rng, value)
            assert parse_quantity(split(text), dimension) == pytest.approx(value), text


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("two o'clock", -60),
        ("9 oclock", 90),
        ("six o clock", 180),
        ("12 o'clock", 0),
        ("45°", None),
    ],
)
def test_clock_position_is_counter_clockwise_bearing(text, expected):
    assert parse_clock_bearing(split(text)) == expected

"""Writes quantities in words or digits, in any unit in which they are exact."""

from collections.abc import Sequence
from random import Random

from drone_nav.language.labels import SQUARE_M

_SMALL = (
    "zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten",
    "eleven", "twelve", "thirteen", "fourteen", "fifteen", "sixteen", "seventeen", "eighteen",
    "nineteen",
)  # fmt: skip
_TENS = (
    "twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety",
)  # fmt: skip
_ORDINALS = (
    "first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth",
    "tenth",
)  # fmt: skip
FRACTIONS = {0.25: "a quarter", 0.5: "half", 0.75: "three quarters"}

type _Units = Sequence[tuple[float, float, str, str]]
"""Each unit's size, sampling weight, singular names and plural names."""
_LENGTHS: _Units = (
    (1, 3, "m,m,meter,metre", "m,m,meters,metres,meters,meter"),
    (0.01, 1, "cm", "cm,cm,centimeters,centimetres"),
    (0.001, 0.05, "mm", "mm,millimeters,millimetres"),
    (0.3048, 30, "foot,foot,ft,feet", "feet,feet,feet,feet,feet,ft,ft,foot,'"),
    (0.0254, 5, "inch", 'inches,inches,inches,inch,in,"'),
    (0.9144, 15, "yard,yd", "yards,yards,yds"),
    (
        SQUARE_M,
        300,
        "square,cell,step,tile",
        "squares,squares,cells,spaces,tiles,blocks,steps,paces",
    ),
    (1000, 30, "km,kilometer", "km,kilometres"),
    (1609.344, 300, "mile", "miles"),
)
_DURATIONS: _Units = (
    (1, 3, "second,s,sec", "seconds,seconds,seconds,s,secs,sec,second"),
    (60, 4, "minute,min", "minutes,mins,min"),
    (3600, 4, "hour", "hours"),
)
_PER_SECOND = ("/s", "/s", " per second", " per second", " a second", "/sec", " per sec")
_SPEEDS: _Units = (
    (0.44704, 1, "mph,mile per hour,mile an hour", "mph,miles per hour,miles an hour"),
    (1 / 3.6, 1, "km/h,kph", "km/h,kph,kilometers per hour,kilometres an hour"),
    (1852 / 3600, 1, "knot", "knots"),
)


def spell_integer(rng: Random, number: int) -> str:
    """Return `number`, from 0 to 999, in words."""
    if number < 20:
        return _SMALL[number]
    if number < 100:
        units = rng.choice("  -") + _SMALL[number % 10] if number % 10 else ""
        return _TENS[number // 10 - 2] + units
    hundreds = rng.choice(("a", "one")) if number < 200 else _SMALL[number // 100]
    rest = rng.choice((" and ", " ")) + spell_integer(rng, number % 100) if number % 100 else ""
    return f"{hundreds} hundred{rest}"


def format_number(rng: Random, number: float) -> str:
    digits = f"{number:.6f}".rstrip("0").rstrip(".")
    if number >= 1000 or rng.random() < 0.55:
        return digits.removeprefix("0") if 0 < number < 1 and rng.random() < 0.1 else digits
    whole, _, decimals = digits.partition(".")
    words = spell_integer(rng, int(whole))
    if decimals == "5" and int(whole) and rng.random() < 0.7:
        return f"{words} and a half"
    if not decimals:
        return words
    spoken = f"{words} point {' '.join(_SMALL[int(digit)] for digit in decimals)}"
    spoken = spoken.removeprefix(rng.choice(("zero ", ""))).replace(
        "zero", rng.choice(("zero", "oh"))
    )
    return spoken if rng.random() < 0.4 else digits


def _list_exact_units(value: float, units: _Units) -> list[tuple[float, float, str, str]]:
    """Return the units in which `value` is a round number, each with that number as its size."""
    exact = []
    for size, weight, singular, plural in units:
        number = round(value / size * 4) / 4
        is_round = number % 1 == 0 or (number < 6 and size > 0.1)
        if size == 1 and abs(round(value, 2) - value) < 1e-7:
            exact.append((round(value, 2), weight, singular, plural))
        elif is_round and number and abs(number * size - value) < 1e-7:
            exact.append((number, weight * (1 if number < 400 else 0.2), singular, plural))
    return exact


def _format_quantity(rng: Random, value: float, units: _Units) -> str:
    exact = _list_exact_units(value, units) or [(value, *units[0][1:])]
    number, _, singulars, plurals = rng.choices(exact, [unit[1] for unit in exact])[0]
    singular, plural = rng.choice(singulars.split(",")), rng.choice(plurals.split(","))
    one = f"{'an' if singular in ('inch', 'hour') else 'a'} {singular}"
    forms = {
        0.25: (f"a quarter of {one}", f"a quarter {singular}", f"1/4 {singular}"),
        0.5: (f"half {one}", f"half {one}", f"a half {singular}", f"1/2 {singular}"),
        0.75: (f"three quarters of {one}",),
        1: (one,),
        1.5: (f"{one} and a half",),
        2: (f"a couple of {plural}", f"a couple {plural}"),
    }.get(number)
    if forms and len(singular) > 3 and rng.random() < (0.12 if number == 2 else 0.45):
        return rng.choice(forms)
    more = " more" if number % 1 == 0 and len(plural) > 3 and rng.random() < 0.03 else ""
    return f"{format_number(rng, number)}{more} {singular if number == 1 else plural}"


def format_length(rng: Random, metres: float) -> str:
    feet, inches = divmod(round(metres / 0.0254, 5), 12)
    if feet and inches and inches % 1 == 0 and rng.random() < 0.3:
        first, second = rng.choice((("feet", "inches"), ("ft", "in"), ("feet and", "inches")))
        return f"{format_number(rng, feet)} {first} {format_number(rng, inches)} {second}"
    whole, centimetres = divmod(round(metres * 100, 5), 100)
    if whole and centimetres and centimetres % 5 == 0 and rng.random() < 0.04:
        return f"{whole:g} m {centimetres:g} cm"
    return _format_quantity(rng, metres, _LENGTHS)


def format_duration(rng: Random, seconds: float) -> str:
    return _format_quantity(rng, seconds, _DURATIONS)


def format_speed(rng: Random, metres_per_second: float) -> str:
    if not _list_exact_units(metres_per_second, _LENGTHS) and (
        _list_exact_units(metres_per_second, _SPEEDS)
    ):
        return _format_quantity(rng, metres_per_second, _SPEEDS)
    units = [unit for unit in _LENGTHS if unit[0] in (1, 0.01, 0.3048, 0.0254)]
    return _format_quantity(rng, metres_per_second, units) + rng.choice(_PER_SECOND)


def format_angle(rng: Random, degrees: float) -> str:
    number = format_number(rng, degrees)
    if degrees % 5 == 0 and 110 < degrees < 800 and degrees % 100 >= 20 and rng.random() < 0.15:
        number = f"{_SMALL[int(degrees) // 100]} {spell_integer(rng, int(degrees) % 100)}"
    is_bare = rng.random() < (0.35 if degrees % 180 == 0 else 0.12)
    unit = rng.choices(("degrees", "degree", "deg", "°", "more degrees"), (30, 4, 3, 3, 1))[0]
    return number if is_bare else f"{number} {unit}"


def format_turns(rng: Random, turns: float) -> str:
    """Return "a quarter turn", "two full rotations" and the like."""
    unit = rng.choice(("turn", "turn", "turn", "rotation", "circle", "revolution", "spin"))
    if turns in FRACTIONS:
        forms = {0.25: ("a quarter", "a quarter of a"), 0.5: ("a half", "half a")}
        return f"{rng.choice(forms.get(turns, ('three quarters of a',)))} {unit}"
    number = rng.choice(("a", "one")) if turns == 1 else format_number(rng, turns)
    return f"{number} {rng.choice(('full', 'complete', 'whole'))} {unit}{'s' * (turns != 1)}"


def format_count(rng: Random, count: float) -> str:
    if count in (1, 2, 3) and rng.random() < (0.1 if count == 3 else 0.65):
        return ("once", "twice", "thrice")[int(count) - 1]
    if count % 1 == 0 and rng.random() < 0.06:
        return rng.choice((f"{count:g} x", f"x {count:g}"))
    return f"{format_number(rng, count)} {'time' if count == 1 else 'times'}"


def format_ordinal(rng: Random, rank: int) -> str:
    if rank <= len(_ORDINALS) and rng.random() < 0.8:
        return _ORDINALS[rank - 1]
    return f"{rank} " + {1: "st", 2: "nd", 3: "rd"}.get(rank, "th")

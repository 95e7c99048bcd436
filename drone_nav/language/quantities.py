"""Converts the words of a quantity to an exact value."""

import re
from collections.abc import Sequence
from typing import Literal, NamedTuple

from text_to_num import alpha2digit

from drone_nav.errors import find_closest_match
from drone_nav.language.labels import SQUARE_M

type Dimension = Literal["length", "angle", "duration", "speed", "count"]


class Unit(NamedTuple):
    dimension: Dimension
    scale: float
    """Its size in metres, degrees, seconds or metres a second."""


_UNIT_NAMES = {
    Unit("length", 1): "m meter metre mtr",
    Unit("length", 0.1): "dm decimeter decimetre",
    Unit("length", 0.01): "cm centimeter centimetre",
    Unit("length", 0.001): "mm millimeter millimetre",
    Unit("length", 1000): "km kilometer kilometre",
    Unit("length", 0.0254): 'in inch inches "',
    Unit("length", 0.3048): "ft foot feet '",
    Unit("length", 0.9144): "yd yard",
    Unit("length", 1609.344): "mile",
    Unit("length", SQUARE_M): "square cell space tile block step pace",
    Unit("angle", 1): "degree deg °",
    Unit("angle", 57.29577951308232): "radian rad",
    Unit("angle", 360): "turn rotation revolution circle spin",
    Unit("duration", 1): "s sec second",
    Unit("duration", 0.001): "ms millisecond",
    Unit("duration", 60): "min minute",
    Unit("duration", 3600): "h hr hour",
    Unit("speed", 1): "mps",
    Unit("speed", 0.3048): "fps",
    Unit("speed", 0.44704): "mph",
    Unit("speed", 1 / 3.6): "kph kmh kmph",
    Unit("speed", 1852 / 3600): "knot kt",
}
UNITS = {
    form: unit
    for unit, names in _UNIT_NAMES.items()
    for name in names.split()
    for form in ((name, f"{name}s") if len(name) > 1 else (name,))
}
VAGUE_AMOUNTS: dict[Dimension, float] = {"length": 0.3, "angle": 20, "duration": 2}
"""The values of "a bit" and "a moment"."""
_VAGUE = re.compile(
    r"(just )?(an? )?((very|tiny|little|wee|short|small|brief|quick) )*"
    r"(bit|little|slight(ly)?|tad|touch|smidge|smidgen|hair|some|somewhat|moment|beat"
    r"|brief(ly)?|momentarily|ways?|distance|small|nudge)( more| further| farther)?"
)
_IGNORED = (
    "-", "about", "around", "roughly", "approximately", "exactly", "of", "more", "further",
    "extra", "additional", "full", "whole", "complete", "entire", "grid", "the", "number", "#",
    "x", "time", "times", "lap", "laps",
)  # fmt: skip
_SYNONYMS = {
    "once": "1", "twice": "2", "thrice": "3", "couple": "2", "pair": "2", "single": "1",
    "double": "2", "triple": "3", "dozen": "12", "another": "a", "an": "a", "oh": "zero",
    "nought": "zero", "fourty": "forty", "ninty": "ninety", "halfway": "half",
    "penultimate": "2",
}  # fmt: skip
_DENOMINATORS = {"half": 2, "halves": 2, "third": 3, "quarter": 4, "eighth": 8, "tenth": 10}
_SUBUNITS = {1: 0.01, 0.3048: 0.0254, 60: 1}
"""The scale of the bare number in "1 m 50", "5 foot 6" and "1 minute 30"."""
_STUTTER = re.compile(r"\b([a-z]+(?:ty|teen)|hundred)(?: \1\b)+")
_DECIMAL = r"\d*\.?\d+"


def _parse_cardinal(text: str, dimension: Dimension) -> float:
    digits = alpha2digit(re.sub(r"^(a )?point", "zero point", text), "en", threshold=0)
    digits = re.sub(r"^a (?=\d)", "", digits)
    digits = digits.replace(",", "" if re.fullmatch(r"[1-9]\d*(,\d{3})+", digits) else ".")
    digits = digits.replace(" point ", ".")
    if dimension == "angle" and re.fullmatch(r"[1-7] \d\d|\d \d \d", digits):
        digits = digits.replace(" ", "")
    if dimension == "count":
        digits = re.sub(r"(?<=\d) ?(st|nd|rd|th)$", "", digits)
    if digits != "a" and not re.fullmatch(_DECIMAL, digits):
        raise ValueError(f"{text!r} is not a number")
    return 1 if digits == "a" else float(digits)


def _parse_number(words: Sequence[str], dimension: Dimension) -> float:
    """Return the value of a cardinal, a fraction or a mixed number."""
    text = re.sub(r"^and |(?<=.) a$", "", " ".join(words))
    if match := re.fullmatch(r"(?:(\d+) (?:and )?)?(\d+) ?/ ?([1-9]\d*)", text):
        return float(match[1] or 0) + int(match[2]) / int(match[3])
    fraction = re.fullmatch(r"(?:(.+) and )?(?:(\w+) )?(half|halves|\w+?)s?", text)
    is_ordinal = dimension == "count" and fraction and fraction[3] not in ("half", "quarter")
    if fraction and fraction[3] in _DENOMINATORS and not is_ordinal:
        whole, numerator = fraction[1] or "0", fraction[2] or "1"
        part = _parse_cardinal(numerator, dimension) / _DENOMINATORS[fraction[3]]
        return _parse_cardinal(whole, dimension) + part
    return _parse_cardinal(text, dimension)


def _find_unit(word: str) -> Unit | None:
    """Return the unit that `word` names, allowing for a typing error in a long name."""
    if word in UNITS or len(word) < 4 or not word.isalpha():
        return UNITS.get(word)
    if alpha2digit(word, "en", threshold=0) != word or word.rstrip("s") in _DENOMINATORS:
        return None
    return UNITS.get(find_closest_match(word, UNITS, cutoff=0.8) or "")


def _sum_terms(words: Sequence[str], dimension: Dimension) -> float:
    """Return the sum of terms such as "2 feet", "6 inches" and a final "and a half"."""
    total, number, scale = 0.0, list[str](), None
    for word in words:
        unit = _find_unit(word) if dimension != "count" else None
        if unit is None:
            number.append(word)
            continue
        if unit.dimension != dimension:
            raise ValueError(f"{word!r} is not a unit of {dimension}")
        if scale is not None and unit.scale >= scale:
            raise ValueError("it is two quantities")
        is_one_turn = unit.scale == 360 and not number
        total += (1 if is_one_turn else _parse_number(number, dimension)) * unit.scale
        number, scale = [], unit.scale
    if scale is None:
        if dimension not in ("angle", "count"):
            raise ValueError("it has no unit")
        return _parse_number(number, dimension)
    if number:
        rest = _parse_number(number, dimension)
        if rest >= 1 and (scale not in _SUBUNITS or dimension == "angle"):
            raise ValueError("its last number has no unit")
        total += rest * (scale if rest < 1 else _SUBUNITS[scale])
    return total


def is_vague(words: Sequence[str]) -> bool:
    """Return whether `words` are an amount such as "a little bit"."""
    return bool(_VAGUE.fullmatch(" ".join(words)))


def parse_quantity(words: Sequence[str], dimension: Dimension) -> float:
    """Return the value of `words` in metres, degrees, seconds, metres a second or times.

    Raises `ValueError` unless they are exactly one non-negative quantity of `dimension`.
    """
    if dimension in VAGUE_AMOUNTS and is_vague(words):
        return VAGUE_AMOUNTS[dimension]
    if dimension == "angle" and [*words[-2:]] == ["right", "angle"]:
        return 90
    if dimension == "angle" and [*words] in (["around"], ["round"]):
        return 180
    words = _STUTTER.sub(r"\1", " ".join(words)).split()
    words = [_SYNONYMS.get(word, word) for word in words if word not in _IGNORED]
    time_unit = _find_unit(words[-1]) if dimension == "speed" and words else None
    if time_unit and time_unit.dimension == "duration":
        has_per = words[-2:-1] in (["/"], ["per"], ["a"], ["every"])
        return round(_sum_terms(words[: -1 - has_per], "length") / time_unit.scale, 9)
    return round(_sum_terms(words, dimension), 9)


def parse_clock_bearing(words: Sequence[str]) -> float | None:
    """Return the counter-clockwise degrees of "two o'clock", or None for any other wording."""
    match = re.fullmatch(r"(.+?) (o ' |o )?o?clock", " ".join(words))
    if not match:
        return None
    hour = parse_quantity(match[1].split(), "count")
    if not 1 <= hour <= 12:
        raise ValueError("a clock position is from 1 to 12")
    return 180 - (30 * hour + 180) % 360

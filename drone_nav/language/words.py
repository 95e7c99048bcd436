"""Splits an instruction into words, numbers and punctuation marks."""

import re
import unicodedata
from typing import NamedTuple

_NUMBER = r"(?:(?<!\S)[-\u2212])?(?:\d+(?:[.,]\d+)*|(?<![\w.])\.\d+)"
_WORD = re.compile(rf"{_NUMBER}|[^\W\d_]+|\n(?=[^\S\n]*\S)|\S")
_SKIPPED_CATEGORIES = ("Cf", "Mn", "Sk", "So")
"""Format characters, combining marks and emoji."""
_ASCII_MARKS = str.maketrans(
    {"\n": ";", "\u2018": "'", "\u2019": "'", "\u201c": '"', "\u201d": '"', "\u2044": "/"}
    | dict.fromkeys("\u2010\u2011\u2013\u2014\u2212", "-")
)


class Word(NamedTuple):
    text: str
    """In lower case, with compatibility characters replaced."""
    start: int
    stop: int
    """`start:stop` is its slice of the instruction."""


def find_words(instruction: str) -> list[Word]:
    """Return every token of `instruction`. A line break is a semicolon."""
    return [
        Word(unicodedata.normalize("NFKC", match[0]).lower().translate(_ASCII_MARKS), *match.span())
        for match in _WORD.finditer(instruction.replace("\u00ba", "\u00b0"))
        if match[0] == "°" or unicodedata.category(match[0][0]) not in _SKIPPED_CATEGORIES
    ]

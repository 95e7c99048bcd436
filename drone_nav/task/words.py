"""Splits an instruction into the words that limits and labels count."""

import re
import unicodedata

WORD = re.compile(r"\d*\.\d+|\d+|[^\W\d_]+")


def _normalize_text(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()


def split_words(text: str) -> list[str]:
    """Return the words and numbers of `text`, in lower case and without punctuation."""
    return WORD.findall(_normalize_text(text))


def split_separators(text: str) -> list[str]:
    """Return the spaces and punctuation before each word of `text`."""
    return WORD.split(_normalize_text(text))[:-1]

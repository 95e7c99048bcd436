"""Checks on the words themselves, for errors that the tagger can make with confidence."""

import re
from collections.abc import Sequence

from drone_nav.language.arguments import ParseError
from drone_nav.language.clauses import Clause
from drone_nav.language.labels import UNSUPPORTED
from drone_nav.language.quantities import UNITS, parse_quantity
from drone_nav.language.words import Word

REPHRASE = "rephrase it, as in 'go to the rock, then turn left 90 degrees'"
_AMBIGUOUS_UNITS = ("in", "'", '"', "second")
_PROHIBITION = re.compile(
    r"(?<!why )(?:\bdon ' t|\bdont|\bdo not|\bnever|\bmustn ' t|\bshouldn ' t|\bmust not)"
    r"(?: ever)? (?!forget|hesitate|mind)|\b(?:avoid|quit|stop) (?=\w+ing\b)"
)
_RESUMPTION = re.compile(
    r"[,;.:-] \w| (?:until|till|til|before|but|just|and|instead|as|while|when) "
)
_CONDITION = re.compile(r"(?<!see )\b(?:if|unless) (?:you (?:can )?(?:see|find|spot)|there)\b")
_SIDE = re.compile(r"\b(?:left|right|\w*clockwise)\b")
_NEGATED_SIDE = re.compile(rf"\bnot (?:(?:on|to|by|the|its|your) )*{_SIDE.pattern}")


def check_leftover_words(words: Sequence[Word], roles: Sequence[str]) -> None:
    """Raise `ParseError` for a measurement or a non-Latin word that no step accounts for."""
    for index, word in enumerate(words):
        if roles[index] not in ("filler", "action"):
            continue
        if word.text.isalpha() and not re.search("[a-z]", word.text):
            raise ParseError([word], "it reads only English")
        unit = UNITS.get(word.text)
        if not (index and unit and unit.dimension != "angle") or words[index - 1].text == "a":
            continue
        if word.text in _AMBIGUOUS_UNITS or unit == UNITS["square"]:
            continue
        try:
            parse_quantity([words[index - 1].text, word.text], unit.dimension)
        except ValueError:
            continue
        pair = words[index - 1 : index + 1]
        raise ParseError(pair, "it cannot tell what this applies to", REPHRASE, True)


def check_modality(words: Sequence[Word], clause: Clause) -> None:
    """Raise `ParseError` if `clause` is a prohibition or a condition, or negates its only side."""
    first_index = words.index(clause.words[0])
    context = words[max(first_index - 4, 0) : first_index]
    prefix = "".join(f"{word.text} " for word in context)
    text = " ".join(word.text for word in clause.words)
    is_constraint = any(span.role in ("avoided", "speed", "slow") for span in clause.spans)
    for match in () if is_constraint else _PROHIBITION.finditer(prefix + text):
        rest = (prefix + text)[match.end() :]
        is_leading = match.start() <= len(prefix) + len("you ") and len(prefix) <= match.end()
        if is_leading and clause.labels["kind"] != "wait" and not _RESUMPTION.search(rest):
            raise ParseError(clause.words, "that is prohibited, not requested", "say what to do")
    if _CONDITION.search(prefix + text):
        raise ParseError(clause.words, *UNSUPPORTED["condition"])
    if _NEGATED_SIDE.search(text) and len(_SIDE.findall(text)) == 1:
        raise ParseError(clause.words, "it says only which side not to take", "name the side")

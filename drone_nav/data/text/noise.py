"""Adds the errors of typing and speech: typos, dropped words, hesitations and restarts."""

from collections.abc import Sequence
from random import Random

from drone_nav.data.text.grammar import Grammar
from drone_nav.data.text.tokens import Token, create_tokens
from drone_nav.language.labels import QUANTITY_ROLES

TYPED_FRACTION, SPOKEN_FRACTION, UNPUNCTUATED_FRACTION = 0.25, 0.15, 0.25
TYPO_RATE, DROP_RATE, HESITATION_RATE, RESTART_RATE = 0.05, 0.15, 0.05, 0.03
"""For each word, in text that has that kind of noise."""
_DROPPABLE = frozenset(["the", "a", "of", "to", "and", "that", "is", "you", "are", "at"])
_CONFUSIONS = {
    "to": "too", "then": "than", "past": "passed", "pass": "past", "your": "ur", "from": "form",
    "the": "teh", "and": "n", "you": "u", "until": "til", "through": "thru", "are": "r",
    "of": "off", "between": "btwn", "forward": "fwd", "with": "w", "there": "their",
    "please": "plz", "straight": "strait", "around": "round", "wait": "wiat", "left": "lefft",
}  # fmt: skip
_KEYS = "qwertyuiop asdfghjkl zxcvbnm"


def add_typo(rng: Random, word: str) -> str:
    if word in _CONFUSIONS and rng.random() < 0.6:
        return _CONFUSIONS[word]
    if len(word) < 4 or not (word.isascii() and word.isalpha()):
        return word
    index = rng.randrange(1, len(word) - 1)
    head, letter, tail = word[:index], word[index], word[index + 1 :]
    neighbour = _KEYS[_KEYS.index(letter) - 1].strip() or letter
    endings = (tail, tail[0] + letter + tail[1:], letter * 2 + tail, neighbour + tail)
    return head + rng.choice((*endings, letter + tail[:-1]))


def _add_typing_errors(rng: Random, tokens: Sequence[Token]) -> list[Token]:
    typed = []
    for token, following in zip(tokens, [*tokens[1:], tokens[-1]], strict=True):
        is_droppable = token.text in _DROPPABLE and token.role in ("action", "filler")
        if is_droppable and following.role not in QUANTITY_ROLES and rng.random() < DROP_RATE:
            continue
        is_number = token.role in QUANTITY_ROLES and not token.text.endswith(
            ("ers", "res", "ees", "nds")
        )
        has_typo = rng.random() < TYPO_RATE and not is_number
        typed.append(token._replace(text=add_typo(rng, token.text)) if has_typo else token)
    return typed


def _add_disfluencies(rng: Random, grammar: Grammar, tokens: Sequence[Token]) -> list[Token]:
    spoken = []
    for index, token in enumerate(tokens):
        extra = ""
        if rng.random() < RESTART_RATE and token.text.isalpha():
            words = [later.text for later in tokens[index : index + rng.choice((1, 1, 1, 2, 3))]]
            if rng.random() < 0.45:
                words[-1] = words[-1][: rng.randint(1, 3)] + rng.choice(("", "", " -"))
            extra = " ".join(words)
        if rng.random() < (0.3 if extra else HESITATION_RATE) and token.text.isalnum():
            is_loose = rng.random() < 0.25 and token.role in ("action", "filler")
            extra += " " + grammar.sample_text("filler" if is_loose else "hesitation", rng)
        is_contraction = index and tokens[index - 1].text == "'"
        is_inside = index and token.clause is tokens[index - 1].clause
        for inserted in create_tokens("" if is_contraction else extra, "discarded"):
            spoken.append(inserted._replace(clause=token.clause if is_inside else None))
        spoken.append(token)
    return spoken


def _remove_apostrophes(tokens: Sequence[Token]) -> list[Token]:
    joined = list[Token]()
    for token in tokens:
        if len(joined) > 1 and joined[-1].text == "'" and joined[-2].role == token.role:
            joined[-2:] = [joined[-2]._replace(text=joined[-2].text + token.text)]
        else:
            joined.append(token)
    return joined


def add_noise(rng: Random, grammar: Grammar, tokens: Sequence[Token]) -> list[Token]:
    """Return `tokens` as they might be typed or spoken. The labels stay true."""
    noisy, style = list(tokens), rng.random()
    is_spoken = style > 1 - SPOKEN_FRACTION
    if rng.random() < (0.7 if is_spoken else UNPUNCTUATED_FRACTION):
        noisy = [token for token in noisy if token.text not in ",.;:!?"] or noisy
    if style < TYPED_FRACTION:
        noisy = _remove_apostrophes(noisy) if rng.random() < 0.5 else noisy
        return _add_typing_errors(rng, noisy) or noisy
    return _add_disfluencies(rng, grammar, noisy) if is_spoken else noisy

"""Samples phrases from the rules in the `wording` directory.

A rule is a list of phrases, or a block with one phrase a line. Any file may add to any rule.

    <rule>   a phrase of that rule        (a|b)  one of these        [a|b]  one of these, or nothing
    @role    gives the next word, slot or group that role (see `language.labels`)
    {A} {B}  the step's objects           {it}   "it", or the first object's name again
    {P}      the previous step's object   {X}    some other object, and {Y} an unknown one
    {side}   the side of the object on which the drone flies, and {other} the opposite
    {spin}   the direction round it, which is {with} or against the clock
    {turn}   the drone's own left or right

A rule must not begin with itself. Other slots take a quantity or a direction.
A rule ending in -plain names no side, and means left.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from importlib.resources import files
from random import Random
from typing import Literal, NamedTuple

import yaml

type GrammarName = Literal["training", "plain", "held_out"]

PLAIN_FRACTION = 0.25
TRAINING_FILES = (
    "plain", "reaching", "rounding", "steering", "joining", "choosing", "moving", "vertical",
    "constraints", "selecting", "strange", "unsupported",
)  # fmt: skip
_SYMBOL = re.compile(r"<[\w-]+>|@\w+|\{[\w:]+\}[a-z]*|[()\[\]|]|[^\s()\[\]|{]+")
_WITHOUT_HELD_OUT_WORDING = re.compile("-plain>|<reached-|<way-|<ending-")


class _Marked(NamedTuple):
    role: str
    choice: Choice


type Choice = list[list[str | _Marked | Choice]]
"""Alternatives, each a sequence of symbols and further choices."""
type Phrase = list[tuple[str, str]]
"""Words and slots, each with its role, or "" if the rule gives none."""


def read_rules(name: str) -> dict[str, list[str]]:
    """Return the phrases of each rule in the wording file `name`."""
    text = files("drone_nav.data").joinpath("wording", f"{name}.yaml").read_text(encoding="utf-8")
    rules = yaml.load(text, getattr(yaml, "CSafeLoader", yaml.SafeLoader))
    return {rule: own.splitlines() if isinstance(own, str) else own for rule, own in rules.items()}


def _parse_item(symbol: str, symbols: Iterator[str]) -> str | _Marked | Choice:
    if symbol[0] == "@":
        return _Marked(symbol[1:], [[_parse_item(next(symbols), symbols)]])
    if symbol == "(":
        return _parse_choice(symbols)
    return [[], [_parse_choice(symbols)]] if symbol == "[" else symbol


def _parse_choice(symbols: Iterator[str]) -> Choice:
    options: Choice = [[]]
    for symbol in symbols:
        if symbol in ")]":
            break
        if symbol == "|":
            options.append([])
        else:
            options[-1].append(_parse_item(symbol, symbols))
    return options


def parse_phrases(phrases: Iterable[str]) -> Choice:
    return _parse_choice(iter(_SYMBOL.findall("|".join(phrases))))


def _load_rules(names: Iterable[str]) -> dict[str, Choice]:
    """A file's weight in a rule is the square root of its phrase count."""
    rules: dict[str, Choice] = {}
    for name in names:
        for rule, phrases in read_rules(name).items():
            choice = parse_phrases(phrases)
            rules.setdefault(f"<{rule}>", []).extend([[choice]] * round(len(choice) ** 0.5))
    return rules


class Grammar:
    def __init__(self, rules: dict[str, Choice]) -> None:
        self.rules = rules

    def __contains__(self, rule: str) -> bool:
        return f"<{rule}>" in self.rules

    def sample_phrase(self, rule: str, rng: Random) -> Phrase:
        return self._expand(self.rules[f"<{rule}>"], rng, "", [])

    def sample_text(self, rule: str, rng: Random) -> str:
        """Return a phrase of a `rule` that has no slots."""
        return " ".join(word for word, _ in self.sample_phrase(rule, rng))

    def _expand(self, choice: Choice, rng: Random, role: str, phrase: Phrase) -> Phrase:
        for item in choice[int(rng.random() * len(choice))]:
            if isinstance(item, _Marked):
                self._expand(item.choice, rng, item.role, phrase)
            elif not isinstance(item, str):
                self._expand(item, rng, role, phrase)
            elif item[0] == "<":
                self._expand(self.rules[item], rng, role, phrase)
            else:
                phrase.append((item, role))
        return phrase

    def can_produce(self, rule: str, symbols: Sequence[str]) -> bool:
        """Return whether the words and slots in `symbols` are a phrase of `rule`."""

        @cache
        def match_rule(name: str, start: int) -> set[int]:
            return match_choice(self.rules[name], start)

        def match_choice(choice: Choice, start: int) -> set[int]:
            return {stop for option in choice for stop in match_sequence(option, start)}

        def match_sequence(items: list[str | _Marked | Choice], start: int) -> set[int]:
            stops = {start}
            for item in items:
                if not (stops := {stop for index in stops for stop in match_item(item, index)}):
                    break
            return stops

        def match_item(item: str | _Marked | Choice, start: int) -> set[int]:
            if not isinstance(item, str):
                return match_choice(item.choice if isinstance(item, _Marked) else item, start)
            if item[0] == "<":
                return match_rule(item, start)
            return {start + 1} if [*symbols[start : start + 1]] == [item] else set()

        return len(symbols) in match_rule(f"<{rule}>", 0)


@cache
def load_grammar(name: GrammarName = "training") -> Grammar:
    """Return the training grammar, or one in which the rules of the file `name` replace its own."""
    if name == "training":
        return Grammar(_load_rules(TRAINING_FILES))
    rules = load_grammar().rules
    if name == "held_out":
        rules = {
            r: choice for r, choice in rules.items() if not _WITHOUT_HELD_OUT_WORDING.search(r)
        }
    return Grammar(rules | _load_rules([name]))


def sample_grammar(rng: Random) -> Grammar:
    """Return the training grammar, or with probability `PLAIN_FRACTION` its plain part."""
    return load_grammar("plain") if rng.random() < PLAIN_FRACTION else load_grammar()

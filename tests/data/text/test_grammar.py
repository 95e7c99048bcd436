"""The grammar's rules are complete, and the held-out wording is outside its language."""

import itertools
from random import Random

from drone_nav.data.text.grammar import load_grammar, parse_phrases, read_rules


def expand_choice(choice):
    """Return every symbol sequence of a `choice` that refers to no rule."""
    return [
        [symbol for part in parts for symbol in part]
        for option in choice
        for parts in itertools.product(
            *([[item]] if isinstance(item, str) else expand_choice(item) for item in option)
        )
    ]


def test_sampled_phrase_is_in_the_language_of_its_rule():
    grammar, rng = load_grammar(), Random(0)
    for rule in (name[1:-1] for name in grammar.rules):
        symbols = [symbol for symbol, _ in grammar.sample_phrase(rule, rng)]
        assert grammar.can_produce(rule, symbols), (rule, symbols)
        assert not grammar.can_produce(rule, [*symbols, "xyzzy"])


def test_training_grammar_cannot_produce_held_out_wording():
    grammar, phrase_count = load_grammar(), 0
    for rule, phrases in read_rules("held_out").items():
        rules = [name for name in (rule, f"{rule}-plain") if name in grammar]
        for symbols in expand_choice(parse_phrases(phrases)):
            assert rules and not any(grammar.can_produce(r, symbols) for r in rules), symbols
            phrase_count += 1
    assert phrase_count > 150

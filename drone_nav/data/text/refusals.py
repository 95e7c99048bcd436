"""Writes instructions that must be refused, with the words at fault labelled by their cause."""

from contextlib import suppress
from random import Random

from drone_nav.data.text import numerals
from drone_nav.data.text.grammar import Grammar
from drone_nav.data.text.names import NameSampler
from drone_nav.data.text.noise import add_noise
from drone_nav.data.text.phrases import PhraseWriter, Slots, UnsayableError, pluralize
from drone_nav.data.text.plans import PlanSampler, sample_length
from drone_nav.data.text.templates import create_quantity_slot, create_turn_slots
from drone_nav.data.text.tokens import Token, assign_clause, create_tokens, join_tokens
from drone_nav.data.text.verbaliser import write_instruction
from drone_nav.language.labels import COMPASS_DEG

_REQUEST_WEIGHTS = {
    "manipulation": 24, "camera": 7, "acrobatics": 5, "following": 7, "question": 12,
    "relation": 10, "path": 9, "endless": 2, "choice": 2, "device": 8, "condition": 2,
}  # fmt: skip
_MODIFIER_WEIGHTS = {
    "path": 4, "acrobatics": 1, "camera": 2, "manipulation": 2, "device": 1, "endless": 4,
    "choice": 1, "relation": 2,
}  # fmt: skip
_INCOMPLETE = (
    ("move-vague-forward", "move", "forward"), ("move-vague-side", "move", "side"),
    ("move-vague-back", "move", "back"), ("move-vague-compass", "move", "compass"),
    ("move-timed", "move", "forward"), ("move-at-speed", "move", "forward"),
    ("move-uncounted", "move", "forward"), ("turn-no-side", "turn", "none"),
    ("rise-vague", "climb", "up"), ("sink-vague", "climb", "down"),
    *(("fence-unnamed", "fence", "none"),) * 2, ("corner-unnamed", "corner", "none"),
    ("circle-timed", "circle", "none"), ("hold", "wait", "none"),
    ("turn-compass-angle", "turn", "compass"), ("turn-length", "turn", "side"),
    *(("look", "look", "none"), ("look-for", "look", "none")) * 3,
    *(("through", "through", "none"),) * 2,
    ("turn-unnamed", "turn", "none"), ("wait-vague", "wait", "none"),
)  # fmt: skip
"""The rule, kind and direction of commands that no plan determines. The decoder judges them."""


class RefusalWriter:
    """Writes unsupported requests, alone and among commands."""

    def __init__(self, writer: PhraseWriter, names: NameSampler, plans: PlanSampler) -> None:
        self._writer, self._plans, rng = writer, plans, writer.rng
        self._slots: Slots = {
            "X": lambda: [Token("the", "action"), *create_tokens(names.sample_any(rng), "target")],
            "Y": lambda: [
                Token("the", "action"),
                *create_tokens(names.sample_any(rng, 1), "target"),
            ],
            "N": lambda: rng.choice((pluralize, str))(names.sample_any(rng, 0.3)),
            "length": lambda: numerals.format_length(rng, sample_length(rng)),
            "time": lambda: numerals.format_duration(rng, rng.choice((3, 5, 10, 60))),
            "times": lambda: numerals.format_count(rng, rng.randint(2, 4)),
        }

    def _write(self, rule: str, role: str) -> list[Token]:
        tokens = self._writer.write_rule(rule, self._slots, role)
        return assign_clause(tokens, {})

    def _write_commands(self) -> list[Token]:
        steps = self._plans.sample_steps(self._writer.rng.choice((1, 1, 1, 2)))
        return write_instruction(self._writer, steps)

    def _write_filler(self, rule: str, probability: float = 1) -> list[Token]:
        is_written = self._writer.rng.random() < probability
        return self._writer.write_rule(rule, role="filler") if is_written else []

    def _embed(self, request: list[Token]) -> list[Token]:
        """Return `request` alone, or before, after or between commands."""
        chance, tokens = self._writer.rng.random(), request
        if chance < 0.45:
            tokens = self._write_commands() + self._write_filler("joiner") + tokens
        else:
            tokens = self._write_filler("opening", 0.3) + tokens
        if chance < 0.08 or chance > 0.85:
            return tokens + self._write_filler("joiner") + self._write_commands()
        return tokens + self._write_filler("closing", 0.15)

    def write_non_instruction(self) -> list[Token]:
        """Return text that asks for no flight."""
        tokens = self._write("no-route", "chatter")
        if tokens[-1].text == "?" and tokens[0].text.isalpha():
            return [token._replace(role="question") for token in tokens]
        return tokens

    def _write_incomplete(self) -> list[Token]:
        writer, rng = self._writer, self._writer.rng
        rule, kind, direction = rng.choice(_INCOMPLETE)
        side, compass = rng.choice(("left", "right")), rng.choice([*COMPASS_DEG])

        def write_target() -> list[Token]:
            target = self._plans.sample_target(can_refer=False)
            is_indefinite = kind == "look" and not target.order
            return writer.write_target(target, rule="indefinite" if is_indefinite else "")

        slots: Slots = {
            "compass": lambda: compass,
            "A": write_target,
            **create_turn_slots(rng, side),
            **create_quantity_slot(rng, "angle", rng.choice((10, 15, 20, 30, 45, 60, 90, 90, 120))),
            **create_quantity_slot(rng, "duration", rng.choice((2, 3, 5, 10))),
            **create_quantity_slot(rng, "distance", sample_length(rng)),
            **create_quantity_slot(rng, "speed", rng.choice((0.2, 0.3, 0.5))),
        }
        direction = {"side": side, "compass": compass}.get(direction, direction)
        return assign_clause(writer.write_rule(rule, slots), {"kind": kind, "direction": direction})

    def _write_odd_selector(self) -> list[Token]:
        writer = self._writer
        name = create_tokens(writer.sample_distractor(), "target")
        target = writer.write_rule("odd-selector", {**self._slots, "name": name.copy})
        return assign_clause(writer.write_rule("to-same", {"A": target.copy}), {"kind": "to"})

    def write_refused(self) -> list[Token]:
        """Return the tokens of one instruction, without noise. Raises `UnsayableError`."""
        rng, chance = self._writer.rng, self._writer.rng.random()
        if chance < 0.46:
            role = rng.choices([*_REQUEST_WEIGHTS], [*_REQUEST_WEIGHTS.values()])[0]
            return self._embed(self._write(role, role))
        if chance < 0.54:
            role = rng.choices([*_MODIFIER_WEIGHTS], [*_MODIFIER_WEIGHTS.values()])[0]
            return self._write_commands() + self._write(f"{role}-after", role)
        if chance < 0.59:
            condition, commands = self._write("if", "condition"), self._write_commands()
            parts = rng.sample([condition, commands], 2)
            return parts[0] + self._write_filler("comma") + parts[1]
        if chance < 0.65:
            cancellation = self._write("cancellation", "cancellation")
            return self._write_commands() + self._write_filler("pause") + cancellation
        if chance < 0.68:
            return self._embed(self._write_odd_selector())
        if chance < 0.82:
            return self._embed(self._write_incomplete())
        if chance < 0.85:
            return self._write_filler("opening", 0.2) + self._write_filler("negation-only")
        tokens = (
            self._write("statement", "chatter") if chance < 0.9 else self.write_non_instruction()
        )
        return self._write_filler("opening", 0.15) + tokens


def sample_refused_text(rng: Random, grammar: Grammar, names: NameSampler) -> str:
    """Return text of `grammar` that asks for no flight."""
    writer = PhraseWriter(rng, grammar, lambda: names.sample_any(rng))
    refusals = RefusalWriter(writer, names, PlanSampler(rng, writer.sample_distractor))
    while True:
        with suppress(UnsayableError):
            text = join_tokens(add_noise(rng, grammar, refusals.write_non_instruction()))
            if any(map(str.isalnum, text)):
                return text

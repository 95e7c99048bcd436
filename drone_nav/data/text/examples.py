"""The stream of labelled text on which the parser is trained."""

from contextlib import suppress
from random import Random

from drone_nav.data.text.grammar import load_grammar, sample_grammar
from drone_nav.data.text.names import NameSampler
from drone_nav.data.text.noise import add_noise
from drone_nav.data.text.phrases import PhraseWriter, UnsayableError
from drone_nav.data.text.plans import PlanSampler
from drone_nav.data.text.refusals import RefusalWriter
from drone_nav.data.text.tokens import Token
from drone_nav.data.text.verbaliser import write_instruction
from drone_nav.task.plan import Route, Target

SHORT_FRACTION, MISSION_FRACTION, REFUSED_FRACTION = 0.25, 0.07, 0.22
UNKNOWN_OBJECT_FRACTION = 0.3
"""The tagger marks any object's name. The name matcher decides whether it is known."""
STEP_COUNT_WEIGHTS = {1: 46, 2: 30, 3: 12, 4: 6, 5: 3, 7: 2, 12: 1}


def sample_short_tokens(rng: Random, names: NameSampler) -> list[Token]:
    """Return a few words of the plain grammar, without noise: what people type most often."""
    writer = PhraseWriter(rng, load_grammar("plain"), lambda: names.sample_any(rng, 0.15))
    plans, max_length = PlanSampler(rng, writer.sample_distractor), rng.randint(4, 12)
    count = 1 if max_length < 8 else rng.choice((1, 2, 2))
    is_approach = rng.random() < 0.2
    while True:
        approach = Route(target=Target(description=writer.sample_distractor()))
        with suppress(UnsayableError):
            tokens = write_instruction(
                writer, [approach] if is_approach else plans.sample_steps(count)
            )
            if len(tokens) <= (5 if is_approach else max_length):
                return tokens


def sample_mission_tokens(rng: Random, names: NameSampler) -> list[Token]:
    """Return several legs in the plain grammar."""
    grammar = load_grammar("plain")
    writer = PhraseWriter(rng, grammar, lambda: names.sample_any(rng))
    while True:
        with suppress(UnsayableError):
            legs = PlanSampler(rng, writer.sample_distractor).sample_legs(rng.randint(2, 5))
            return add_noise(rng, grammar, write_instruction(writer, legs))


def sample_tokens(rng: Random, names: NameSampler) -> list[Token]:
    """Return one instruction, with noise, that is either a plan or to be refused."""
    if (chance := rng.random()) < SHORT_FRACTION:
        return sample_short_tokens(rng, names)
    if chance > 1 - MISSION_FRACTION:
        return sample_mission_tokens(rng, names)
    is_refused = rng.random() < REFUSED_FRACTION
    count = rng.choices([*STEP_COUNT_WEIGHTS], [*STEP_COUNT_WEIGHTS.values()])[0]
    while True:
        grammar = sample_grammar(rng)
        writer = PhraseWriter(rng, grammar, lambda: names.sample_any(rng, UNKNOWN_OBJECT_FRACTION))
        plans = PlanSampler(rng, writer.sample_distractor)
        with suppress(UnsayableError):
            if is_refused:
                return add_noise(rng, grammar, RefusalWriter(writer, names, plans).write_refused())
            return add_noise(rng, grammar, write_instruction(writer, plans.sample_steps(count)))

"""Generated text, decoded from its true labels, gives back the plan from which it was written."""

from random import Random

import pytest

from drone_nav.data.text.corpus_labels import CorpusExample, label_candidates
from drone_nav.data.text.grammar import load_grammar
from drone_nav.data.text.names import NameSampler
from drone_nav.data.text.phrases import PhraseWriter
from drone_nav.data.text.plans import PlanSampler
from drone_nav.data.text.verbaliser import (
    decode_tokens,
    has_same_meaning,
    verbalise_plan,
    write_instruction,
)
from drone_nav.language.labels import HEADS
from drone_nav.task.plan import Move, Plan, Route, Target


def sample_plans(rng, count):
    names = NameSampler()
    sampler = PlanSampler(rng, lambda: names.sample_any(rng))
    return [Plan(steps=sampler.sample_steps(rng.randint(1, 3))) for _ in range(count)]


def test_true_labels_decode_to_the_sampled_plan():
    rng, agreements = Random(0), []
    plans = sample_plans(rng, 800)
    for plan in plans:
        tokens = write_instruction(PhraseWriter(rng, load_grammar(), lambda: "rock"), plan.steps)
        decoded = decode_tokens(tokens)
        agreements.append(decoded is not None and has_same_meaning(decoded, plan))
    assert sum(agreements) > 0.98 * len(plans)
    assert len({step.type for plan in plans for step in plan.steps}) == 11


@pytest.mark.parametrize("grammar_name", ["training", "plain", "held_out"])
def test_verbalised_plan_quotes_its_text(grammar_name):
    rng = Random(1)
    plans = sample_plans(rng, 100)
    results = [verbalise_plan(p, rng, load_grammar(grammar_name), lambda: "rock") for p in plans]
    assert results.count(None) < 5
    for plan, result in zip(plans, results, strict=True):
        if result:
            text, quoted = result
            assert has_same_meaning(plan, quoted)
            assert all(step.text and step.text in text for step in quoted.steps)


def test_unsayable_plan_gives_none():
    plan = Plan(steps=[Move(distance_m=1, bearing_deg=90, elevation_deg=30)])
    assert verbalise_plan(plan, Random(0), load_grammar(), lambda: "rock") is None


def test_corpus_candidate_marks_name_and_stated_length():
    route = Route(target=Target(description="kev"), distance_m=1.5)
    labels = label_candidates(CorpusExample("halt a metre and a half from kev", [(route, 1)]))
    roles = [HEADS["role"][index] for index in labels[0, :, 0]]
    assert roles == ["action", *["standoff"] * 5, "action", "target"]

"""Decides among the steps that explain a path, by the wording that the whole corpus shares.

One path fits many steps: any straight one is "over" some object with some offset. A log-linear
model of the step given the clause's n-grams is fitted by expectation maximisation, and its
posterior ranks the candidates.
"""

import math
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from drone_nav.data.step_inference import (
    MAX_OFFSET_STEPS,
    OVER,
    SELECTORS,
    TEMPLATES,
    Candidate,
    Clause,
)

MIN_FEATURE_COUNT = 3
ITERATION_COUNT, LEARNING_RATE, L2_WEIGHT = 100, 0.15, 0.5
MIN_SMOOTHING = 0.1
UNEXPLAINED_LIKELIHOOD = 2e-3
"""Competes with every clause's candidates. It is about the chance of guessing an offset."""
OFFSET_CLASS_COUNT = 2 * MAX_OFFSET_STEPS + 1
OUTPUT_SIZES = [1, len(TEMPLATES), OFFSET_CLASS_COUNT, OFFSET_CLASS_COUNT, len(SELECTORS)]


class RankedCandidate(NamedTuple):
    candidate: Candidate
    selector_index: int
    """Its most probable selector."""
    probability: float
    """A clause's probabilities sum to less than 1; the rest is that none explains it."""


def _extract_features(clause: Clause, target_index: int | None) -> set[str]:
    """Return the unigrams and bigrams of `clause`, with its mentions replaced by their roles."""
    tokens = {index: clause.words[index] for index in range(clause.span[0], clause.span[1] + 1)}
    for index, mention in enumerate(clause.mentions):
        tokens |= dict.fromkeys(range(mention.first, mention.last), "")
        tokens[mention.last] = "<target>" if index == target_index else "<other>"
    words = ["<start>", *filter(None, tokens.values()), "<end>"]
    split = words.index("<target>") if "<target>" in words else len(words)
    return {*words, *map(" ".join, pairwise(words)), *(f"after {word}" for word in words[split:])}


class _Problem:
    """A reading is a clause with a choice of target mention, or of none."""

    def __init__(self, clauses: Sequence[Clause], candidates: Sequence[Sequence[Candidate]]):
        features, reading_clauses, readings = list[set[str]](), list[int](), list[int]()
        for clause_index, (clause, options) in enumerate(zip(clauses, candidates, strict=True)):
            readings += [
                len(features) + (*c.mention_indices, len(clause.mentions))[0] for c in options
            ]
            for target_index in (*range(len(clause.mentions)), None):
                features.append(_extract_features(clause, target_index))
                reading_clauses.append(clause_index)
        counts = Counter(feature for reading in features for feature in reading)
        frequent = sorted(name for name, count in counts.items() if count >= MIN_FEATURE_COUNT)
        indices = {feature: index for index, feature in enumerate(frequent)}
        bags = [sorted(indices[f] for f in reading if f in indices) for reading in features]
        self._features = torch.tensor([index for bag in bags for index in bag], dtype=torch.long)
        self._bag_offsets = torch.tensor([0, *map(len, bags[:-1])]).cumsum(0)
        self._reading_clauses, self._readings = (
            torch.tensor(reading_clauses),
            torch.tensor(readings),
        )
        flat = [candidate for options in candidates for candidate in options]
        self._templates = torch.tensor([each.template_index for each in flat])
        self._offsets = torch.tensor([each.offset_steps for each in flat]) + MAX_OFFSET_STEPS
        self._selector_weights = torch.tensor([each.selector_weights for each in flat])
        self._likelihoods = torch.tensor([each.likelihood for each in flat])
        self._clause_count = len(clauses)
        self.weight = nn.Parameter(torch.zeros(len(indices) + 1, sum(OUTPUT_SIZES)))

    def compute_factors(self) -> list[Tensor]:
        """Return the model's probability of each candidate's reading, template, east offset and
        north offset, each (candidates, 1), and of each selector (candidates, selectors)."""
        logits = functional.embedding_bag(
            self._features, self.weight, self._bag_offsets, mode="sum"
        )
        reading_logits, *heads = logits.split(OUTPUT_SIZES, dim=1)
        templates, east, north, selectors = (head.softmax(1) for head in heads)
        rows, odds = self._readings, reading_logits[:, 0].clamp(-20, 20).exp()
        readings = odds / self._sum_by_clause(odds, self._reading_clauses)
        has_offset = self._templates == OVER
        columns = [
            readings[rows],
            templates[rows, self._templates],
            torch.where(has_offset, east[rows, self._offsets[:, 0]], 1.0),
            torch.where(has_offset, north[rows, self._offsets[:, 1]], 1.0),
        ]
        return [*(column[:, None] for column in columns), selectors[rows]]

    def compute_posteriors(self, factors: Sequence[Tensor], unexplained: float) -> Tensor:
        """Return the probability (candidates, selectors) of each explanation, given the path."""
        joint = math.prod(factors, start=self._likelihoods[:, None] * self._selector_weights)
        marginals = self._sum_by_clause(joint.sum(1), self._reading_clauses[self._readings])
        return joint / (marginals[:, None] + unexplained)

    def _sum_by_clause(self, values: Tensor, clause_indices: Tensor) -> Tensor:
        """Return, for each of `values`, the sum of those of its clause."""
        sums = values.new_zeros(self._clause_count).index_add(0, clause_indices, values)
        return sums[clause_indices]


def rank_candidates(
    clauses: Sequence[Clause], candidates: Sequence[Sequence[Candidate]]
) -> list[list[RankedCandidate]]:
    """Return the `candidates` of each of `clauses` with their posteriors, most probable first."""
    if not any(candidates):
        return [[] for _ in clauses]
    problem = _Problem(clauses, candidates)
    optimiser = torch.optim.Adam([problem.weight], LEARNING_RATE)
    uniform_factors = [factor.detach() for factor in problem.compute_factors()]
    for iteration in range(ITERATION_COUNT):
        # The E-step is smoothed at first, so that a rare reading is not lost to a frequent one.
        smoothing = max(1 - 2 * iteration / ITERATION_COUNT, MIN_SMOOTHING)
        factors = problem.compute_factors()
        pairs = zip(uniform_factors, factors, strict=True)
        smoothed = [factor.detach().lerp(uniform, smoothing) for uniform, factor in pairs]
        unexplained = UNEXPLAINED_LIKELIHOOD if smoothing == MIN_SMOOTHING else 1e-12
        posteriors = problem.compute_posteriors(smoothed, unexplained)
        loss = -torch.stack([(posteriors * (f + 1e-12).log()).sum() for f in factors]).sum()
        optimiser.zero_grad()
        (loss + L2_WEIGHT * problem.weight.square().sum()).backward()
        optimiser.step()
    results = zip(posteriors.argmax(1).tolist(), posteriors.sum(1).tolist(), strict=True)
    ranked = [[RankedCandidate(each, *next(results)) for each in options] for options in candidates]
    return [sorted(options, key=lambda each: -each.probability) for options in ranked]

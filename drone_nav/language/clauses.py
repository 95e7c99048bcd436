"""Groups tagged words into clauses and spans, and lists the other groupings that are plausible."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby, pairwise
from types import MappingProxyType
from typing import NamedTuple

import numpy as np

from drone_nav.language.labels import (
    CLASS_INDICES,
    CLAUSE_HEADS,
    HEAD_SLICES,
    HEADS,
    INERT_ROLES,
    SPAN_HEADS,
    Probabilities,
)
from drone_nav.language.words import Word

BOUNDARY_TOLERANCE = 4
"""Boundary probabilities within this many words are taken to be one boundary's."""
KIND_CHANGE_WEIGHT = 0.95
TIMING_WEIGHT = 0.7
"""Two clauses carry the evidence for a reordering, so that of one is discounted."""
MIN_ALTERNATIVE_PROBABILITY = 0.02
_ROLES = HEADS["role"]


class Span(NamedTuple):
    """Consecutive words with one role."""

    role: str
    words: Sequence[Word]
    labels: Mapping[str, str]

    @property
    def texts(self) -> list[str]:
        return [word.text for word in self.words]

    @property
    def is_shared(self) -> bool:
        """Whether it is a constraint on other clauses too."""
        return self.labels.get("scope", "step") != "step"


class Clause(NamedTuple):
    """The words of one command, without the filler around them."""

    words: Sequence[Word]
    labels: Mapping[str, str]
    spans: Sequence[Span]
    """Its arguments, in text order."""


class Labelling(NamedTuple):
    """One choice of labels for an instruction."""

    roles: tuple[str, ...]
    boundaries: frozenset[int]
    overrides: Mapping[tuple[str, int], str] = MappingProxyType({})
    """The class to use in place of the likeliest, by head and first word index."""


class Alternative(NamedTuple):
    """A labelling that differs from another in one decision, about `words`."""

    probability: float
    words: Sequence[Word]
    labelling: Labelling


class TaggedText:
    """The words of an instruction with their label `probabilities`."""

    def __init__(self, words: Sequence[Word], probabilities: Probabilities) -> None:
        self.words, self._probabilities = words, probabilities
        self._role_probabilities = probabilities[:, HEAD_SLICES["role"]]
        roles = tuple(_ROLES[index] for index in self._role_probabilities.argmax(1))
        self._boundary_masses = self._merge_boundaries(self._score_boundaries(roles))
        self.likeliest = Labelling(
            roles,
            frozenset(index for index, mass in self._boundary_masses.items() if mass > 0.5),
        )

    def _score_boundaries(self, roles: Sequence[str]) -> list[float]:
        """Return each word's probability of beginning a clause.

        Where consecutive command words differ in kind, it is raised to match, since a clause has
        only one kind.
        """
        scores: list[float] = self._probabilities[:, HEAD_SLICES["boundary"]][:, 1].tolist()
        scores[0] = 0
        active = [index for index, role in enumerate(roles) if role not in INERT_ROLES]
        kinds = self._probabilities[active, HEAD_SLICES["kind"]]
        changes = (np.abs(np.diff(kinds, axis=0)).sum(1) / 2) ** 2 * KIND_CHANGE_WEIGHT
        for (previous, index), change in zip(pairwise(active), changes.tolist(), strict=True):
            if change > MIN_ALTERNATIVE_PROBABILITY:
                nearby = sum(scores[max(previous - 1, 0) : index + 3])
                scores[previous + 1] += max(change - nearby, 0)
        return scores

    @staticmethod
    def _merge_boundaries(remaining: list[float]) -> dict[int, float]:
        """Return the probability of each boundary, by word index, summed over nearby positions."""
        masses = {}
        for peak in sorted(range(len(remaining)), key=lambda index: -remaining[index]):
            if remaining[peak] < MIN_ALTERNATIVE_PROBABILITY:
                continue
            mass = 0.0
            nearby = range(max(peak - BOUNDARY_TOLERANCE, 0), peak + BOUNDARY_TOLERANCE + 1)
            for index in sorted(nearby, key=lambda index: abs(index - peak)):
                if index < len(remaining):
                    taken = min(remaining[index], 1 - mass)
                    remaining[index] -= taken
                    mass += taken
            masses[peak] = mass
        return masses

    def _group(self, labelling: Labelling) -> Iterator[tuple[list[int], list[list[int]]]]:
        """Yield each clause's word indices that are not inert, and those of each of its spans."""
        roles = labelling.roles
        for start, stop in pairwise([0, *sorted(labelling.boundaries), len(roles)]):
            kept = [index for index in range(start, stop) if roles[index] != "discarded"]
            if active := [index for index in kept if roles[index] not in INERT_ROLES]:
                runs = groupby(kept, roles.__getitem__)
                yield active, [[*run] for role, run in runs if role not in (*INERT_ROLES, "action")]

    def _pool(self, head: str, indices: list[int]) -> Probabilities:
        """Return the normalised geometric mean of `head` over the words at `indices`."""
        probabilities = self._probabilities[indices, HEAD_SLICES[head]]
        mean = np.exp(np.log(probabilities + np.float32(1e-3)).mean(0))
        return np.asarray(mean / mean.sum())

    def _classify(
        self, heads: Sequence[str], indices: list[int], labelling: Labelling
    ) -> dict[str, str]:
        return {
            head: labelling.overrides.get((head, indices[0]))
            or HEADS[head][self._pool(head, indices).argmax()]
            for head in heads
        }

    def build_clauses(self, labelling: Labelling) -> list[Clause]:
        """Return the clauses in text order."""
        clauses = []
        for active, runs in self._group(labelling):
            spans = []
            for run in runs:
                role = labelling.roles[run[0]]
                labels = self._classify(SPAN_HEADS.get(role, ()), run, labelling)
                spans.append(Span(role, [self.words[index] for index in run], labels))
            words = self.words[active[0] : active[-1] + 1]
            clauses.append(Clause(words, self._classify(CLAUSE_HEADS, active, labelling), spans))
        return clauses

    def list_alternatives(self, base: Labelling, min_probability: float) -> list[Alternative]:
        """Return the alternatives to `base` of at least `min_probability`, the likeliest first."""
        alternatives = [
            *self._vary_roles(base, min_probability),
            *self._vary_boundaries(base, min_probability),
            *self._vary_classes(base, min_probability),
        ]
        return sorted(alternatives, key=lambda alternative: -alternative.probability)

    def _vary_roles(self, base: Labelling, min_probability: float) -> Iterator[Alternative]:
        """Relabel each run of words that has the same best other role."""
        roles, others = base.roles, self._role_probabilities.copy()
        others[range(len(roles)), [CLASS_INDICES["role"][role] for role in roles]] = 0
        probabilities = others.max(1)
        seconds = np.where(probabilities < min_probability, -1, others.argmax(1))
        for second, run in groupby(range(len(roles)), seconds.__getitem__):
            if second >= 0:
                indices = [*run]
                start, stop = indices[0], indices[-1] + 1
                varied = (*roles[:start], *[_ROLES[second]] * len(indices), *roles[stop:])
                probability = float(probabilities[start:stop].mean())
                yield Alternative(probability, self.words[start:stop], base._replace(roles=varied))

    def _vary_boundaries(self, base: Labelling, min_probability: float) -> Iterator[Alternative]:
        for index, mass in self._boundary_masses.items():
            if (probability := 1 - mass if index in base.boundaries else mass) >= min_probability:
                varied = base._replace(boundaries=base.boundaries ^ {index})
                yield Alternative(probability, self.words[max(index - 3, 0) : index + 4], varied)

    def _vary_classes(self, base: Labelling, min_probability: float) -> Iterator[Alternative]:
        for active, runs in self._group(base):
            groups = [(SPAN_HEADS.get(base.roles[run[0]], ()), run) for run in runs]
            for heads, indices in [(("kind", "side", "direction", "timing"), active), *groups]:
                for head, chosen in self._classify(heads, indices, base).items():
                    others = self._pool(head, indices)
                    others[CLASS_INDICES[head][chosen]] = 0
                    others *= TIMING_WEIGHT if head == "timing" else 1
                    if others.max() >= min_probability:
                        override = {(head, indices[0]): HEADS[head][others.argmax()]}
                        yield Alternative(
                            float(others.max()),
                            self.words[indices[0] : indices[-1] + 1],
                            base._replace(overrides={**base.overrides, **override}),
                        )

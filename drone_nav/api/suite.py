"""The generalisation suite: a model's results on what it was not trained on."""

import json
import shutil
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack
from itertools import batched, islice
from pathlib import Path

import numpy as np

from drone_nav.api.evaluate import evaluate
from drone_nav.api.policies import ModelSource, resolve_policy
from drone_nav.data.generalization_sets import (
    NEGATIVE_SETS,
    ROUTE_SETS,
    generate_route_set,
    generate_search_set,
)
from drone_nav.errors import InputError
from drone_nav.evaluation.parallel import BATCH_SIZE
from drone_nav.evaluation.plan_accuracy import (
    OUTCOMES,
    TOTAL_GROUPS,
    Outcome,
    evaluate_parser,
    read_labelled_instructions,
)
from drone_nav.evaluation.results import Evaluation, load_evaluation
from drone_nav.evaluation.search import (
    SearchScore,
    compute_map_savings,
    run_search,
    summarise_search,
)
from drone_nav.evaluation.setup import PolicySource
from drone_nav.evaluation.summary import Estimate, estimate_mean
from drone_nav.io.atomic import write_lines
from drone_nav.io.content_hash import compute_content_hash
from drone_nav.io.output_directory import lock_output_directory
from drone_nav.policies.model import Model
from drone_nav.processes import limit_torch_threads
from drone_nav.sim.builtin.vehicle import Simulator
from drone_nav.task.episode import Episode
from drone_nav.task.flight import GAVE_UP, REFUSED
from drone_nav.task.protocols import Policy

SUITE_FILE = "suite.json"
MAX_GOALS = 5

type SuiteMetrics = dict[str, dict[str, Estimate]]


def _summarise_outcomes(result: Evaluation) -> dict[str, Estimate]:
    reasons = [flight.reason or "" for flight in result.flights]
    return {
        "stopped": estimate_mean(np.array([flight.stopped for flight in result.flights])),
        "refused": estimate_mean(np.array([reason.startswith(REFUSED) for reason in reasons])),
        "gave_up": estimate_mean(np.array([reason.startswith(GAVE_UP) for reason in reasons])),
    }


@limit_torch_threads()
def _run_searches(source: PolicySource, count: int, goal_count: int, seed: int) -> SuiteMetrics:
    world = source.world
    episodes = list(islice(generate_search_set(world, seed, goal_count), count))

    def fly_searches(keep_maps: bool) -> list[SearchScore]:
        return [
            score
            for batch in batched(episodes, BATCH_SIZE, strict=False)
            for score in run_search(
                source.create_policy(keep_maps=keep_maps), Simulator(world, BATCH_SIZE), batch, seed
            )
        ]

    if not source.model:  # only a model's map can be kept or cleared
        return {"search": summarise_search(fly_searches(False))}
    kept, cleared = fly_searches(True), fly_searches(False)
    return {
        "search-map-kept": summarise_search(kept),
        "search-map-cleared": summarise_search(cleared),
        "saved-by-the-map": compute_map_savings(kept, cleared),
    }


def _count_plan_outcomes(source: PolicySource) -> dict[str, Counter[Outcome]]:
    """Score the parser on the held-out instructions. It is empty for a policy without one."""
    if not (isinstance(source.model, Model) and source.model.flies_plans):
        return {}
    return evaluate_parser(source.model.parser, read_labelled_instructions(), source.catalogue)


def _summarise_plan_outcomes(counts: Counter[Outcome]) -> dict[str, Estimate]:
    outcomes = np.array([*counts.elements()])
    return {outcome: estimate_mean(outcomes == outcome) for outcome in OUTCOMES}


def _create_sets(source: PolicySource, seed: int) -> dict[str, Iterator[Episode]]:
    """A model that flies only one arena size gets no set with other sizes."""
    world = source.world
    sets = {
        name: generate_route_set(name, world, seed)
        for name, config in ROUTE_SETS.items()
        if not (config.size_range_m and source.required_size_m)
    }
    return sets | {name: generate(world, seed) for name, generate in NEGATIVE_SETS.items()}


def suite(
    *,
    policy: Policy | str = "learned",
    model: ModelSource = None,
    out: str | Path | None = None,
    count: int = 200,
    goals: int = 3,
    seed: int = 0,
) -> SuiteMetrics:
    """Fly `count` generated episodes of each set, and `count` searches for `goals` landmarks.

    The directory `out` receives `suite.json`, and each set's results as from `evaluate`. An
    unfinished suite there with the same arguments is resumed. `policy` is as in `evaluate`.
    """
    if count < 1 or not 1 <= goals <= MAX_GOALS:
        raise InputError(
            f"count = {count}, goals = {goals}: expected at least 1, and 1 to {MAX_GOALS}"
        )
    source, directory = resolve_policy(policy, model), None if out is None else Path(out)
    source.create_policy()  # refuses the oracle, which cannot search
    model = model if source.model_directory else source.model  # `replay` needs the directory
    sets, metrics = _create_sets(source, seed), {}
    content_hash = compute_content_hash(source.compute_hash(), count, goals, seed)
    with ExitStack() as stack:
        if directory:
            stack.enter_context(lock_output_directory(directory, [SUITE_FILE, *sets], content_hash))
        for name, stream in sets.items():
            episodes, set_directory = (
                list(islice(stream, count)),
                directory / name if directory else None,
            )
            result = load_evaluation(set_directory, episodes) if set_directory else None
            if (
                not result
                and set_directory
                and set_directory.exists()
                and policy is source.custom_policy
            ):
                shutil.rmtree(set_directory)  # its hash has attributes that earlier sets changed
            result = result or evaluate(
                episodes, policy=policy, model=model, out=set_directory, seed=seed
            )
            keys = ("success", "followed") if name in ROUTE_SETS else ()
            scores = {key: result.tags["all"].metrics[key] for key in keys}
            metrics[name] = scores | _summarise_outcomes(result)
        metrics |= _run_searches(source, count, goals, seed)
        plan_counts = _count_plan_outcomes(source)
        for group in TOTAL_GROUPS if plan_counts else ():
            metrics[f"plans-{group}"] = _summarise_plan_outcomes(plan_counts[group])
        if directory:
            estimates = {
                name: {key: estimate._asdict() for key, estimate in row.items()}
                for name, row in metrics.items()
            }
            summary = {"format": 1, "episodes": count, "goals": goals, "seed": seed}
            text = json.dumps(summary | {"sets": estimates, "plans": plan_counts}, indent=1)
            write_lines(directory / SUITE_FILE, text.splitlines())
    return metrics

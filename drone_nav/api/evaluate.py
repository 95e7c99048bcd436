"""Fly and score a set of episodes."""

from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from drone_nav.api.evaluation_setup import EpisodeSource, prepare_evaluation
from drone_nav.api.policies import ModelSource
from drone_nav.api.vehicles import get_vehicle_identity, resolve_vehicle
from drone_nav.errors import InputError
from drone_nav.evaluation.journal_migration import migrate_journal
from drone_nav.evaluation.metrics import get_scoring_function
from drone_nav.evaluation.parallel import simulate_episodes
from drone_nav.evaluation.results import Evaluation
from drone_nav.evaluation.resumable_run import open_run, track_flights
from drone_nav.evaluation.selection import EpisodeSelection
from drone_nav.processes import limit_torch_threads
from drone_nav.sim.builtin.renderer import render_overhead
from drone_nav.task.protocols import Policy, VehicleFactories
from drone_nav.team import Team


def evaluate(
    episodes: EpisodeSource,
    *,
    policy: Policy | str = "learned",
    model: ModelSource = None,
    vehicle: str = "builtin",
    out: str | Path | None = None,
    seed: int = 0,
    blind: bool = False,
    scoring: str = "standard",
    limit: int | None = None,
    tags: Sequence[str] | str = (),
    ids: Sequence[str] | str = (),
    team: Team | None = None,
) -> Evaluation:
    """Fly and score the first `limit` episodes that have any of `tags` and any of `ids`.

    `policy` is an object, `learned`, `oracle`, `average`, `stop` or `package.module:Class`. The
    directory `out` receives `flights.jsonl`, `scores.csv`, `summary.json` and `report.html`, and
    an unfinished run there with the same arguments is resumed. With `blind`, every frame is black.
    `scoring` is `standard`, or `lani` for the paper's rule. A real drone asks at the terminal
    before it arms. The ranks of `team` divide the episodes and may spawn processes.
    """
    allow_spawn, team = team is not None, team or Team()
    tags, ids = ([each] if isinstance(each, str) else list(each) for each in (tags, ids))
    setup = prepare_evaluation(
        episodes,
        policy,
        model,
        vehicle=vehicle,
        local_rank=team.local_rank,
        selection=EpisodeSelection(limit, tags, ids),
    )
    score = get_scoring_function(scoring)
    vehicles = resolve_vehicle(vehicle, catalogue=setup.catalogue)
    directory = None if out is None else Path(out)
    setup.metadata.update(vehicle=vehicle + " (blind)" * blind, seed=seed, scoring=scoring)
    options = get_vehicle_identity(vehicle, setup.catalogue), seed, blind
    if not isinstance(vehicles, VehicleFactories):
        from drone_nav.api.real_flight import evaluate_in_cage

        if directory is None or blind or team.size > 1:
            raise InputError(
                f"vehicle = {vehicle!r}: a real drone needs `out`, and is never flown blind "
                "or by several ranks"
            )
        migrate_journal(setup, directory, options)
        with open_run(setup, directory, options) as run, limit_torch_threads():
            evaluate_in_cage(vehicles, setup, run, directory)
            return run.finish(render_overhead, score, vehicle, seed, blind)
    if 0 < len(vehicles.instances) < team.local_size:
        raise InputError(
            f"vehicle = {vehicle!r}: each of {team.local_size} ranks needs an instance"
        )
    shard = setup._replace(episodes=setup.episodes[team.rank :: team.size])
    with open_run(setup, directory, options, team=team) as run:
        flights = simulate_episodes(
            shard,
            vehicles.select_shard(team.local_rank, team.local_size),
            seed,
            blind or setup.source.factory is not None,  # no baseline uses its frames
            allow_spawn=allow_spawn,
            skipped_ids=run.flights,
        )
        pending_count = (len(setup.episodes) - len(run.flights)) // team.size
        with closing(track_flights(flights, pending_count)) as flights:
            for flight in flights:
                run.add(flight)
        return run.finish(render_overhead, score, vehicle, seed, blind)

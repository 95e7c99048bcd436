"""The results table: the paper's systems, the default model and its ablations, in both domains."""

import json
import logging
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from drone_nav.api.evaluate import evaluate
from drone_nav.api.policies import BASELINE_POLICIES
from drone_nav.api.record import record
from drone_nav.api.table_rows import (
    OWN_ROWS_DIRECTORY,
    OwnRow,
    RowSource,
    reserve_own_row,
    resolve_own_row,
)
from drone_nav.api.train import train
from drone_nav.data.generalization_sets import CORE_MOVES
from drone_nav.data.generator import GeneratorConfig, Split, generate_episode
from drone_nav.data.recordings import list_recordings
from drone_nav.errors import InputError
from drone_nav.evaluation.comparison import SystemComparison, SystemResults
from drone_nav.evaluation.results import load_evaluation
from drone_nav.io.atomic import write_lines
from drone_nav.io.content_hash import compute_content_hash
from drone_nav.io.output_directory import lock_output_directory
from drone_nav.io.text_files import parse_json, read_text
from drone_nav.task.episode import Episode
from drone_nav.task.episode_files import read_episodes, write_episodes
from drone_nav.task.protocols import Policy
from drone_nav.task.world import World
from drone_nav.training.checkpoint import MODEL_DIRECTORY, read_progress

TABLE_FILE, METRICS_FILE, SETTINGS_FILE = "table.md", "table.json", "settings.json"
DOMAINS = {"built-in simulator": "builtin", "MuJoCo simulator": "mujoco"}
STORED_DOMAIN_NAMES = {"MuJoCo simulator": "stand-in"}
"""The names in `METRICS_FILE`, where they differ."""
PUBLISHED_DEMONSTRATION_COUNT = 400
PRETRAINING_FRACTION = 0.8
DEMONSTRATION_COUNTS = dict.fromkeys(
    (
        "pvn-bc",
        "pvn2-bc",
        "pvn2-sureal",
        "default",
        "default-bc",
        "no-ppo",
        "no-exploration",
        "no-instruction",
        "no-critic",
    ),
    PUBLISHED_DEMONSTRATION_COUNT,
) | {"40-demonstrations": 40, "0-demonstrations": 0, "simulation-only": 0}
"""For each learned row, whose config is `table/ROW`."""
PRETRAINING_RUNS = ("pvn-pretraining", "pretraining")
ROWS_FROM_SCRATCH = ("no-instruction", "simulation-only")
"""The rows that cannot share a pretraining run."""
ROWS = ("stop", "average", "oracle", *DEMONSTRATION_COUNTS)
CONTRASTS = (
    *((row, "average", "all") for row in ROWS if row.startswith("pvn")),
    *(("pvn2-sureal", "pvn2-bc", tag) for tag in ("all", "out-of-view")),
    *(("default", row, "all") for row in ROWS[5:] if row != "default"),
    *(("default", row, "out-of-view") for row in ("default-bc", "no-ppo", "no-exploration")),
)
GENERATOR_CONFIG = GeneratorConfig(moves=CORE_MOVES, cage=True, wording="plain")

log = logging.getLogger(__name__)


class TableSettings(NamedTuple):
    """The keys of `SETTINGS_FILE` that must not change when a table resumes."""

    minutes: float
    published_minutes: float
    seed: int
    train: int
    test: int


def _prepare_episodes(directory: Path, settings: TableSettings) -> list[list[Episode]]:
    """Return the train and test episodes. Raises `InputError` if they or `settings` differ from
    those with which the table in `directory` began."""
    path, expected = directory / SETTINGS_FILE, {"format": 1, **settings._asdict()}
    if not path.exists():
        write_lines(path, [json.dumps(expected)])
    saved = parse_json(read_text(path, 1), path)
    saved_hash = saved.pop("content_hash", None) if isinstance(saved, dict) else None
    if saved != expected:
        raise InputError(
            f"{directory} was begun with other settings, {json.dumps(saved)}; "
            "choose another directory"
        )
    counts: dict[Split, int] = {"train": settings.train, "test": settings.test}
    for split, count in counts.items():
        if not (split_path := directory / f"{split}.jsonl").exists():
            episodes = (
                generate_episode(split, index, World(), settings.seed, GENERATOR_CONFIG)
                for index in range(count)
            )
            write_episodes(split_path, episodes)
    split_paths = [directory / f"{split}.jsonl" for split in counts]
    if saved_hash not in (None, content_hash := compute_content_hash(split_paths)):
        raise InputError(
            f"{directory}: train.jsonl or test.jsonl has changed since the table began; "
            "restore it, or choose another directory"
        )
    write_lines(path, [json.dumps(expected | {"content_hash": content_hash})])
    return [read_episodes(split_path) for split_path in split_paths]


def _record_demonstrations(directory: Path, episodes: Sequence[Episode], count: int) -> Path:
    """Return the directory of `count` MuJoCo flights. It gets its name only once it is complete."""
    if not (recordings := directory / f"demonstrations-{count}").exists():
        record(
            episodes[:count], out=(pending := directory / f"recording-{count}"), vehicle="mujoco"
        )
        pending.rename(recordings)
    log.info("It has %d demonstrations.", len(list_recordings(recordings)))
    return recordings


def _finish_run(
    directory: Path,
    name: str,
    episodes: Sequence[Episode],
    config: Path | None = None,
    **settings: object,
) -> Path:
    """Train `config` or `table/NAME` unless its run has finished. Return the run's directory."""
    run_directory = directory / name / "run"
    if read_progress(run_directory).fraction < 1:
        settings |= {"episodes": str(directory / "train.jsonl"), "episodes_share": 1}
        if count := DEMONSTRATION_COUNTS.get(name):
            settings["recordings"] = str(_record_demonstrations(directory, episodes, count))
        overrides = [f"{key}={json.dumps(value)}" for key, value in settings.items()]
        train(config or f"table/{name}", overrides, out=run_directory)
    return run_directory


def _train_row(
    directory: Path, row: str, episodes: Sequence[Episode], settings: TableSettings
) -> list[Path]:
    """Return the directories of the runs that produce the model of `row`, in order."""
    if row in BASELINE_POLICIES:
        return []
    is_published, seed = row.startswith("pvn"), settings.seed
    minutes = settings.published_minutes if is_published else settings.minutes
    if row in ROWS_FROM_SCRATCH:
        return [_finish_run(directory, row, episodes, minutes=minutes, seed=seed)]
    name, shared_minutes = PRETRAINING_RUNS[not is_published], PRETRAINING_FRACTION * minutes
    pretraining = _finish_run(directory, name, episodes, minutes=shared_minutes, seed=seed)
    parent, minutes = str(pretraining / MODEL_DIRECTORY), minutes - shared_minutes
    own = _finish_run(directory, row, episodes, minutes=minutes, seed=seed, start_from=parent)
    return [pretraining, own]


def _evaluate_row(
    row_directory: Path,
    runs: list[Path],
    episodes: list[Episode],
    seed: int,
    policy: Policy | str,
    model: Path | None = None,
) -> SystemResults:
    """Fly the model of the last of `runs` in each domain, or with no `runs`, `policy`."""
    if runs:
        policy, model = "learned", runs[-1] / MODEL_DIRECTORY
    scores = {}
    for domain, vehicle in DOMAINS.items():
        result = load_evaluation(out := row_directory / vehicle, episodes) or evaluate(
            episodes, policy=policy, model=model, vehicle=vehicle, out=out, seed=seed
        )
        scores[domain] = result.scores
    progress = [read_progress(run) for run in runs]
    return SystemResults(
        scores, sum(each.minutes for each in progress), sum(each.step_count for each in progress)
    )


def _train_own_row(
    directory: Path, name: str, row: OwnRow, episodes: Sequence[Episode], settings: TableSettings
) -> list[Path]:
    if not row.config:
        return []
    run_name, minutes = f"{OWN_ROWS_DIRECTORY}/{name}", settings.minutes
    return [
        _finish_run(directory, run_name, episodes, row.config, minutes=minutes, seed=settings.seed)
    ]


def _write_table(directory: Path, comparison: SystemComparison) -> None:
    """Each of a user's own rows is tested against `default`, or else against the first row."""
    rows = list(comparison.systems)
    reference = "default" if "default" in rows else rows[0]
    requests = [(row, reference, "all") for row in rows if row not in (*ROWS, reference)]
    contrasts, names = comparison.compute_contrasts([*CONTRASTS, *requests]), STORED_DOMAIN_NAMES
    success = {
        row: {names.get(d, d): comparison.estimate_success(row, d, "all") for d in DOMAINS}
        for row in comparison.systems
    }
    stored = [
        each._asdict() | {"domain": names.get(each.domain, each.domain)} for each in contrasts
    ]
    metrics = {"format": 1, "success": success, "contrasts": stored}
    write_lines(directory / METRICS_FILE, [json.dumps(metrics)])
    write_lines(directory / TABLE_FILE, comparison.format_markdown(contrasts))


def table(
    out: str | Path,
    *,
    rows: Sequence[str] = ROWS,
    own_rows: Mapping[str, RowSource] | None = None,
    minutes: float = 10,
    published_minutes: float = 45,
    episodes: int = 23_000,
    test: int = 200,
    seed: int = 0,
) -> Path:
    """Train and evaluate `rows`, and return the table's path. Finished work in `out` is reused.

    `own_rows` adds rows by name: each a policy, a model's directory, or a YAML file to train for
    `minutes`. The trainers are spawned processes, so a script must call this under
    `if __name__ == "__main__":`.
    """
    if unknown := [row for row in rows if row not in ROWS]:
        raise InputError(f"row {unknown[0]!r}: not one of {', '.join(ROWS)}, or NAME=SOURCE")
    own = {name: resolve_own_row(name, source, ROWS) for name, source in (own_rows or {}).items()}
    if not rows and not own:
        raise InputError("rows: expected at least one")
    directory, systems = Path(out).resolve(), {}
    settings = TableSettings(minutes, published_minutes, seed, episodes, test)
    result_names = [
        TABLE_FILE,
        METRICS_FILE,
        "train.jsonl",
        "test.jsonl",
        *PRETRAINING_RUNS,
        *ROWS,
        OWN_ROWS_DIRECTORY,
    ]
    is_new = not (directory / SETTINGS_FILE).exists()
    with lock_output_directory(directory, result_names if is_new else ()):
        train_episodes, test_episodes = _prepare_episodes(directory, settings)
        for name, own_row in own.items():
            reserve_own_row(directory / OWN_ROWS_DIRECTORY / name, own_row)
        for row in sorted(set(rows), key=ROWS.index):
            log.info("Row %s.", row)
            runs = _train_row(directory, row, train_episodes, settings)
            systems[row] = _evaluate_row(directory / row, runs, test_episodes, seed, row)
        for name, own_row in own.items():
            log.info("Row %s.", name)
            runs = _train_own_row(directory, name, own_row, train_episodes, settings)
            systems[name] = _evaluate_row(
                directory / OWN_ROWS_DIRECTORY / name,
                runs,
                test_episodes,
                seed,
                own_row.policy,
                own_row.model,
            )
        _write_table(directory, SystemComparison(test_episodes, systems))
    return directory / TABLE_FILE

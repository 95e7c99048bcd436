"""An interrupted run keeps its flights, and the same command finishes it with the same results."""

import itertools
import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
import torch

import drone_nav
from drone_nav import InputError
from drone_nav.api.evaluation_setup import prepare_evaluation
from drone_nav.evaluation.results import load_evaluation
from drone_nav.evaluation.resumable_run import JOURNAL_FILE, ResumableRun
from drone_nav.task.episode_files import write_episodes
from drone_nav.task.flight import read_flights
from drone_nav.task.protocols import Action
from drone_nav.team import Rendezvous, Team
from tests.disk_faults import DISK_FULL, fail_nth_write, read_files

CRATE = "Crate:\n  names: [crate]\n  parts: [[box, [0.2, 0.2, 0.2], [0, 0, 0.1], red]]\n"
EPISODE = {
    "id": "a",
    "instruction": "go to the crate",
    "arena": {"landmarks": [{"kind": "Crate", "x": 2.5, "y": 2.0}]},
    "start": {"x": 0.6, "y": 2.0, "yaw_deg": 0},
    "path": [[0.6, 2.0], [1.9, 2.0]],
}
KILLED_RUN = """
import os, drone_nav
from drone_nav.evaluation.resumable_run import ResumableRun
add = ResumableRun.add
ResumableRun.add = lambda run, flight: os._exit(9) if len(run.flights) == 2 else add(run, flight)
drone_nav.evaluate("episodes.jsonl", policy="oracle", out="out")
"""


class StraightPolicy:
    def __init__(self, speed=0.3):
        self.speed = speed

    def reset(self, tasks):
        self.step_count = 0

    def act(self, slots, observation):
        self.step_count += 1
        command = np.tile([float(self.speed), 0], (len(slots), 1))
        return Action(command, np.full(len(slots), self.step_count > 2))


@pytest.fixture(autouse=True)
def write_episode_file(episodes, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_episodes(Path("episodes.jsonl"), episodes[:4])


@pytest.fixture
def added_ids(monkeypatch):
    """The ids passed to `ResumableRun.add`. It raises at `interrupt_at` flights in one run."""

    class AddedIds(list):
        interrupt_at = None

    ids, add = AddedIds(), ResumableRun.add

    def add_or_interrupt(run, flight, details=None):
        add(run, flight, details)
        ids.append(flight.id)
        if len(run.flights) == ids.interrupt_at:
            raise KeyboardInterrupt

    monkeypatch.setattr(ResumableRun, "add", add_or_interrupt)
    return ids


def interrupt_after_one_flight(added_ids, function, *arguments, **options):
    added_ids.interrupt_at = 1
    with pytest.raises(KeyboardInterrupt):
        function(*arguments, **options)
    added_ids.interrupt_at = None


def assert_equal_results(first, second):
    assert read_files(Path(first)) == read_files(Path(second))


@pytest.mark.parametrize("vehicle", ["builtin", "builtin:varied", "mujoco"])
def test_resumed_run_equals_an_uninterrupted_one(added_ids, vehicle):
    options = {"policy": "oracle", "vehicle": vehicle}
    interrupt_after_one_flight(
        added_ids, drone_nav.evaluate, "episodes.jsonl", out="out", **options
    )
    assert [flight.id for flight in read_flights(Path("out", JOURNAL_FILE))] == added_ids
    drone_nav.evaluate("episodes.jsonl", out="out", **options)
    assert len(added_ids) == len(set(added_ids)) == 4
    drone_nav.evaluate("episodes.jsonl", out="expected", **options)
    assert_equal_results("out", "expected")


@pytest.mark.shipped_model
def test_resumed_learned_policy_equals_an_uninterrupted_one(added_ids, shipped):
    interrupt_after_one_flight(
        added_ids, drone_nav.evaluate, "episodes.jsonl", model=shipped, out="out"
    )
    drone_nav.evaluate("episodes.jsonl", model=shipped, out="out")
    assert len(added_ids) == 4
    drone_nav.evaluate("episodes.jsonl", model=shipped, out="expected")
    assert_equal_results("out", "expected")


def test_run_on_a_mock_airsim_server_resumes(added_ids, serve, episodes):
    options = {"vehicle": serve().url, "out": "out"}
    interrupt_after_one_flight(
        added_ids, drone_nav.evaluate, episodes[:2], policy=StraightPolicy(), **options
    )
    evaluation = drone_nav.evaluate(episodes[:2], policy=StraightPolicy(), **options)
    assert added_ids == [flight.id for flight in evaluation.flights]


def test_resumed_rehearsal_keeps_its_safety_records(added_ids, episodes):
    options = {"autopilot": "px4", "policy": "stop"}
    interrupt_after_one_flight(added_ids, drone_nav.rehearse, episodes[:2], out="out", **options)
    _, records = drone_nav.rehearse(episodes[:2], out="out", **options)
    assert added_ids == [record.id for record in records] == [e.id for e in episodes[:2]]
    assert drone_nav.rehearse(episodes[:2], out="expected", **options)[1] == records
    for name in ("flights.jsonl", "summary.json", "safety.jsonl"):
        assert Path("out", name).read_text() == Path("expected", name).read_text()


def test_killed_run_resumes_after_its_last_complete_line(added_ids):
    root = str(Path(drone_nav.__file__).parents[1])
    script = f"import sys; sys.path.insert(0, {root!r})\n{KILLED_RUN}"
    assert subprocess.run([sys.executable, "-c", script]).returncode == 9
    with Path("out", JOURNAL_FILE).open("a") as journal:
        journal.write('{"format": 1, "id": "dev')
    drone_nav.evaluate("episodes.jsonl", policy="oracle", out="out")
    assert len(added_ids) == 2
    drone_nav.evaluate("episodes.jsonl", policy="oracle", out="expected")
    assert_equal_results("out", "expected")


@pytest.mark.parametrize(("error", "status"), [(DISK_FULL, 1), (KeyboardInterrupt(), 130)])
def test_rerun_finishes_after_a_failure_in_any_write(cli, episodes, error, status):
    write_episodes(Path("episodes.jsonl"), episodes[:1])
    command = "evaluate", "episodes.jsonl", "--policy", "stop", "--out"
    assert cli(*command, "expected")[0] == 0
    for index in itertools.count():
        with fail_nth_write(index, error):
            result = cli(*command, out := f"out-{index}")
        if result[0] == 0:
            break
        assert result[0] == status and (status == 130 or out in result[2])
        assert load_evaluation(Path(out), episodes[:1]) is None
        assert cli(*command, out)[0] == 0
        assert_equal_results(out, "expected")
    assert index >= 6 and len(load_evaluation(Path(out), episodes[:1]).scores) == 1


@pytest.mark.parametrize("directories", [("out", "out"), ("out", "other-machine")])
def test_interrupted_ranks_keep_the_flights_of_every_rank(added_ids, directories, tmp_path):
    def run_two_ranks(name):
        def evaluate(rank):
            team = Team(rank, 2, Rendezvous(name, str(tmp_path / name)))
            drone_nav.evaluate("episodes.jsonl", policy="oracle", out=directories[rank], team=team)

        with ThreadPoolExecutor(2) as pool:
            return [type(job.exception()) for job in [pool.submit(evaluate, r) for r in (0, 1)]]

    added_ids.interrupt_at = 1
    assert run_two_ranks("first") == [KeyboardInterrupt] * 2
    assert run_two_ranks("second") == [type(None)] * 2
    assert len(added_ids) == len(set(added_ids)) == 4
    added_ids.interrupt_at = None
    drone_nav.evaluate("episodes.jsonl", policy="oracle", out="expected")
    assert_equal_results("out", "expected")
    assert not read_files(Path("other-machine"))


def test_second_run_into_a_busy_directory_is_refused(cli, episodes):
    results = []

    class ConcurrentPolicy(StraightPolicy):
        def reset(self, tasks):
            super().reset(tasks)
            results.append(cli("evaluate", "episodes.jsonl", "--policy", "stop", "--out", "out"))

    drone_nav.evaluate(episodes[:1], policy=ConcurrentPolicy(), out="out")
    assert results == [(2, "", "drone-nav: out: another run is writing to this directory\n")]
    assert json.loads(Path("out/summary.json").read_text())["policy"] == "ConcurrentPolicy"


@pytest.mark.parametrize(
    ("old", "new", "options"),
    [
        ('"Crate"', '"Banana"', {}),
        ("0.1], red", "0.1], blue", {}),
        ('"yaw_deg": 0', '"yaw_deg": 1', {}),
        ('"yaw_deg": 0', '"yaw_deg": 0, "z": 1', {}),
        ('"path"', '"max_steps": 9, "path"', {}),
        ("1.9", "1.8", {}),
        ("the crate", "the box", {}),
        ("", "", {"seed": 1}),
        ("", "", {"vehicle": "builtin:airsim"}),
        ("", "", {"blind": True}),
        ("", "", {"policy": "stop"}),
        ("", "", {"policy": StraightPolicy(0.4)}),
        ("", "", {"policy": StraightPolicy(torch.tensor(0.4))}),
    ],
)
def test_run_with_any_other_input_is_not_resumed(added_ids, old, new, options):
    def evaluate(old="", new="", **options):
        Path("crate.yaml").write_text(CRATE.replace(old, new))
        Path("one.jsonl").write_text(json.dumps(EPISODE).replace(old, new))
        drone_nav.add_landmarks("crate.yaml")
        return drone_nav.evaluate("one.jsonl", out="out", **{"policy": StraightPolicy()} | options)

    interrupt_after_one_flight(added_ids, evaluate)
    files = read_files(Path("out"))
    with pytest.raises(InputError, match="unfinished run with other inputs"):
        evaluate(old, new, **options)
    assert read_files(Path("out")) == files
    assert len(evaluate().flights) == len(added_ids) == 1


def test_hash_depends_on_the_weights_and_not_on_file_names(episodes):
    model = drone_nav.load_model()
    expected = prepare_evaluation("episodes.jsonl", "learned", None).compute_hash(0)
    assert prepare_evaluation(episodes[:4], "learned", model).compute_hash(0) == expected
    with torch.no_grad():
        next(model.parameters()).add_(1)
    assert prepare_evaluation(episodes[:4], "learned", model).compute_hash(0) != expected

import json
import sys
from pathlib import Path

import numpy as np
import pytest

import drone_nav
from drone_nav.policies.baselines import ConstantPolicy
from drone_nav.task.episode_files import write_episodes
from drone_nav.task.flight import read_flights
from drone_nav.task.protocols import Action
from tests.evaluation.helpers import create_episode

SOURCE = """
import os
from drone_nav.task.protocols import Action

class East:
    def reset(self, tasks):
        self.count = 0

    def act(self, slots, observation):
        self.count += 1
        if self.count == 3 and os.path.exists("interrupt"):
            raise KeyboardInterrupt
        return Action([[0.5, 0]] * len(slots), [self.count > 2] * len(slots))

class Broken:
    def __init__(self):
        raise ValueError("no weights")
"""
TABLE_OPTIONS = "--episodes", 1, "--test", 1, "--out", "table"


@pytest.fixture
def write_module(cli, monkeypatch):
    """Writes `own_policy.py` and `episodes.jsonl` in the current directory."""

    def write(source=SOURCE):
        Path("own_policy.py").write_text(source)
        sys.modules.pop("own_policy", None)

    monkeypatch.setattr(sys, "path", [entry for entry in sys.path if entry])
    write_episodes(Path("episodes.jsonl"), [create_episode("a", max_steps=1), create_episode("b")])
    write()
    yield write
    sys.modules.pop("own_policy", None)


def test_fly_and_suite_import_a_policy_from_the_current_directory(cli, write_module):
    assert cli("fly", "go east", "--policy", "own_policy:East", "--out", "flown")[0] == 0
    assert len(read_flights(Path("flown/flights.jsonl"))[0].positions) == 3
    assert Path("flown/flight.gif").exists()
    assert cli("suite", "--policy", "own_policy:East", "--count", 1, "--out", "suite")[0] == 0
    assert (
        json.loads(Path("suite/suite.json").read_text())["sets"]["search"]["seconds"]["mean"] == 1
    )


def test_fly_and_suite_take_an_object():
    assert drone_nav.fly("go", policy=ConstantPolicy(0.5, 0, 4)).duration_s == 2
    metrics = drone_nav.suite(policy=ConstantPolicy(0, 0, 0), count=1)
    assert {row["stopped"].mean for row in metrics.values() if "stopped" in row} == {1}


def test_run_resumes_only_with_the_same_module(cli, write_module):
    command = "evaluate", "episodes.jsonl", "--policy", "own_policy:East", "--out", "out"
    Path("interrupt").touch()
    assert cli(*command)[0] == 130
    Path("interrupt").unlink()
    write_module(SOURCE.replace("0.5", "0.25"))
    assert "other inputs or options" in cli(*command)[2]
    write_module()
    assert "Resuming after 1 of 2" in cli(*command)[1]


def test_table_adds_own_rows_and_refuses_a_changed_one(cli, write_module):
    status, output, _ = cli("table", "stop", "east=own_policy:East", *TABLE_OPTIONS)
    assert status == 0 and "east less stop" in output
    assert list(json.loads(Path("table/table.json").read_text())["success"]) == ["stop", "east"]
    write_module(SOURCE + "\n# edited")
    assert "'east' has changed" in cli("table", "east=own_policy:East", *TABLE_OPTIONS)[2]
    for row in ("stop=own_policy:East", "../up=own_policy:East", "east=missing"):
        assert cli("table", row, *TABLE_OPTIONS)[0] == 2


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("own_polcy:East", "'own_polcy:East': ModuleNotFoundError: No module named 'own_polcy'"),
        ("own_policy:West", "has no attribute 'West'"),
        ("own_policy:Broken", "own_policy.py, line 17: ValueError: no weights"),
        ("own_policy.py:East", "not a file's path"),
        ("own_policy.East", "or package.module:Class"),
        ("builtins:dict", "it has no method reset or act"),
        ("oracle", "it needs reference paths"),
    ],
)
def test_bad_policy_names_give_one_message(cli, write_module, name, expected):
    status, _, errors = cli("fly", "go", "--policy", name)
    assert status == 2 and expected in errors and errors.count("\n") == 1


@pytest.mark.parametrize(
    ("refusals", "action", "expected"),
    [
        (None, Action(np.zeros((1, 3)), [False]), r"shape \(1, 3\).*shape \(1, 2\) or \(1, 4\)"),
        (None, Action(np.zeros(2), [False]), r"a command of shape \(2,\)"),
        (None, Action(np.zeros((1, 2)), False), r"a stop of shape \(\)"),
        (None, np.zeros((1, 2)), "act returned a ndarray; expected an Action"),
        (None, Action([["left", 0]], [False]), "not an array"),
        (None, Action([[np.nan, 0]], [False]), "not finite"),
        (None, Action([[0, 0]], [False], "lost"), "give_up of the policy's action is 'lost'"),
        ([None, None], None, "expected None, or a list of length 1"),
    ],
)
def test_wrong_results_of_a_policy_are_input_errors(refusals, action, expected):
    policy = ConstantPolicy(0, 0, 0)
    policy.reset, policy.act = lambda *_: refusals, lambda *_: action
    with pytest.raises(drone_nav.InputError, match=expected):
        drone_nav.evaluate([create_episode()], policy=policy)

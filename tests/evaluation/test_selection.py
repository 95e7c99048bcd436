from pathlib import Path

import pytest

from drone_nav.task.episode_files import write_episodes
from drone_nav.task.flight import read_flights
from tests.evaluation.helpers import create_episode

COMMAND = "evaluate", "episodes.jsonl", "--policy", "stop", "--out", "out"


@pytest.fixture(autouse=True)
def write_tagged_episodes(cli):
    tags = {"a": ["near"], "b": ["far"], "c": ["near", "far"], "d": []}
    write_episodes(Path("episodes.jsonl"), [create_episode(key, tags=tags[key]) for key in tags])


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ("--limit 2", "ab"),
        ("--tag far --limit 1", "b"),
        ("--tag near --tag far", "abc"),
        ("--id d --id a", "ad"),
        ("--tag near --id b --id c --limit 9", "c"),
    ],
)
def test_options_select_episodes_in_file_order(cli, options, expected):
    assert cli(*COMMAND, *options.split())[0] == 0
    assert "".join(flight.id for flight in read_flights(Path("out/flights.jsonl"))) == expected


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ("--limit 0", "limit = 0"),
        ("--tag far --tag naer", "did you mean 'near'?"),
        ("--id a --id z", "id = 'z'"),
        ("--tag far --id a", "no episode has both"),
    ],
)
def test_selection_that_matches_nothing_is_an_error(cli, options, expected):
    status, _, errors = cli(*COMMAND, *options.split())
    assert status == 2 and expected in errors and not Path("out").exists()

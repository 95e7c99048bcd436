import hashlib
import json
import shutil
from pathlib import Path

import pytest

import drone_nav
from drone_nav import InputError
from drone_nav.evaluation.resumable_run import JOURNAL_FILE
from tests.disk_faults import read_files

RELEASE = Path(__file__).parents[1] / "fixtures/release-0.3.1"
CAGE = str(RELEASE / "cage/cage.yaml")


def write_release_run(directory, policy):
    """Write the files of a cage run that was interrupted after its last flight."""
    digest = hashlib.sha256(policy.encode())
    for row in map(json.loads, (RELEASE / "three.jsonl").read_text().splitlines()):
        positions = [[landmark["x"], landmark["y"]] for landmark in row["arena"]["landmarks"]]
        path = tuple(map(tuple, row["path"]))
        digest.update(repr((row["id"], row["instruction"], path, positions)).encode())
    digest.update(b"weights" if policy == "learned" else b"")
    (directory / "trial.sha256").write_text(f"{digest.hexdigest()}\n")
    shutil.copy(RELEASE / "run/flights.jsonl", directory / JOURNAL_FILE)


@pytest.fixture(autouse=True)
def forbid_flights(monkeypatch):
    def fly_in_cage(config, setup, pending, directory):
        assert not pending
        yield from ()

    monkeypatch.setattr("drone_nav.api.real_flight.fly_in_cage", fly_in_cage)


@pytest.mark.parametrize("policy", ["oracle", "learned"])
def test_cage_run_of_release_0_3_1_is_finished_and_its_flights_are_counted(tmp_path, policy):
    write_release_run(tmp_path, policy)
    drone_nav.evaluate(RELEASE / "three.jsonl", policy=policy, vehicle=CAGE, out=tmp_path)
    summary = json.loads((tmp_path / "summary.json").read_text())
    assert summary["flights_from_earlier_release"] == 3
    assert summary["tags"]["all"]["success"]["mean"] == 1


@pytest.mark.parametrize(
    ("stored_policy", "policy", "vehicle", "shift_m"),
    [
        ("oracle", "stop", CAGE, 0),
        ("oracle", "learned", CAGE, 0),
        ("learned", "oracle", CAGE, 0),
        ("oracle", "oracle", "builtin", 0),
        ("learned", "learned", CAGE, 0.5),
    ],
)
def test_another_run_does_not_adopt_it(tmp_path, stored_policy, policy, vehicle, shift_m):
    write_release_run(tmp_path, stored_policy)
    files, episodes = read_files(tmp_path), drone_nav.read_episodes(RELEASE / "three.jsonl")
    start = episodes[0].start.model_copy(update={"x": episodes[0].start.x + shift_m})
    episodes[0] = episodes[0].model_copy(update={"start": start})
    with pytest.raises(InputError, match=JOURNAL_FILE):
        drone_nav.evaluate(episodes, policy=policy, vehicle=vehicle, out=tmp_path)
    assert read_files(tmp_path) == files

import json
from pathlib import Path

import pytest

import drone_nav
from drone_nav.api import table
from drone_nav.io.array_files import read_arrays
from drone_nav.io.output_directory import lock_output_directory
from drone_nav.policies.model_files import MODEL_FILE, ModelCard
from drone_nav.training.config import load_config
from tests.training.helpers import SMALL

OPTIONS = ["--minutes", 0.01, "--episodes", 3, "--test", 2, "--out", "out"]


def test_every_row_has_a_distinct_config():
    configs = {row: load_config(f"table/{row}") for row in table.DEMONSTRATION_COUNTS}
    counts = table.DEMONSTRATION_COUNTS
    assert len({(c.model_dump_json(), counts[row]) for row, c in configs.items()}) == len(configs)
    assert all(config.model.two_domains == (counts[row] > 0) for row, config in configs.items())


@pytest.mark.slow
def test_the_table_trains_evaluates_and_reuses_finished_rows(cli, monkeypatch):
    def train_in_process(config, overrides, out):
        drone_nav.train(config, [*overrides, *SMALL, "in_turns=true"], out=out)

    monkeypatch.setattr(table, "train", train_in_process)
    assert cli("table", "default", "oracle", *OPTIONS)[0] == 0
    monkeypatch.setattr(table, "train", None)
    status, output, _ = cli("table", "default", "stop", "oracle", *OPTIONS)
    success = json.loads(Path("out/table.json").read_text())["success"]
    assert status == 0 and "MuJoCo simulator" in output
    assert list(success) == ["stop", "oracle", "default"]
    assert success["oracle"]["stand-in"][0] == 1 > success["stop"]["stand-in"][0]


def test_the_table_resumes_only_with_the_same_settings_and_episodes(cli):
    assert cli("table", "stop", *OPTIONS)[0] == 0
    assert cli("table", "stop", "--out", "out")[0] == cli("table", "typo", "--out", "new")[0] == 2
    with lock_output_directory(Path("out")):
        assert "another run" in cli("table", "stop", *OPTIONS)[2]
    Path("out/test.jsonl").write_bytes(Path("out/train.jsonl").read_bytes())
    status, _, errors = cli("table", "stop", *OPTIONS)
    assert status == 2 and "test.jsonl has changed" in errors


@pytest.mark.slow
def test_own_rows_train_a_config_and_fly_a_model_directory(cli, monkeypatch):
    def train_in_process(config, overrides, out):
        drone_nav.train(config, [*overrides, *SMALL, "in_turns=true"], out=out)

    monkeypatch.setattr(table, "train", train_in_process)
    Path("mine.yaml").write_text("randomise: 0.25\n")
    assert cli("table", "mine=mine.yaml", *OPTIONS)[0] == 0
    monkeypatch.setattr(table, "train", None)
    assert cli("table", "mine=mine.yaml", "same=out/own/mine/run/model", *OPTIONS)[0] == 0
    contrasts = json.loads(Path("out/table.json").read_text())["contrasts"]
    assert {(each["first"], each["second"], each["difference"]) for each in contrasts} == {
        ("same", "mine", 0)
    }
    card = read_arrays(Path("out/own/mine/run/model", MODEL_FILE), ModelCard)[1]
    assert card.training["config"]["randomise"] == 0.25

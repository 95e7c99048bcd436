"""Resuming a run, and what its files hold."""

import json
import shutil

import pytest
import torch

import drone_nav
from drone_nav.io.array_files import read_arrays, write_arrays
from drone_nav.io.output_directory import lock_output_directory
from drone_nav.language.stored_reader import StoredReader
from drone_nav.task.episode_files import write_episodes
from drone_nav.training.checkpoint import CHECKPOINT_FILE, CheckpointMetadata, read_progress
from drone_nav.training.config import load_config
from drone_nav.training.model_init import create_model
from drone_nav.training.provenance import redact_command
from tests.training.helpers import EXAMPLES, FIXTURES, TWO_STEPS


def test_a_deterministic_run_depends_only_on_its_seed(tmp_path):
    first, repeated, other = (
        drone_nav.load_model(
            drone_nav.train("default", [*TWO_STEPS, f"seed={seed}"], out=tmp_path / name)
        ).state_dict()
        for name, seed in (("first", 1), ("repeated", 1), ("other", 2))
    )
    assert all(torch.equal(first[name], repeated[name]) for name in first)
    assert not torch.equal(first["stage1.classifier.weight"], other["stage1.classifier.weight"])


@pytest.mark.parametrize("preset", ["paper", "bc"])
def test_a_preset_trains_both_stages_and_is_never_overwritten(preset, tmp_path):
    model = drone_nav.load_model(drone_nav.train(preset, TWO_STEPS, out=tmp_path))
    initial = create_model(config := load_config(preset, TWO_STEPS)).state_dict()
    for name in ("stage1.resnet.layers.0.weight", "controller.actor.first.weight"):
        assert not torch.allclose(initial[name], model.state_dict()[name], rtol=1e-3, atol=1e-7)
    assert load_config(tmp_path / "config.yaml") == config
    with pytest.raises(drone_nav.InputError, match="finished"):
        drone_nav.train(out=tmp_path)
    with pytest.raises(drone_nav.InputError, match="other settings"):
        drone_nav.train(preset, ["seed=5"], out=tmp_path)


def test_a_run_resumes_only_with_the_same_inputs(episodes, tmp_path, train_until_interrupted):
    episodes_path, recordings, run = (tmp_path / name for name in ("e.jsonl", "recordings", "run"))
    write_episodes(episodes_path, episodes[:3])
    drone_nav.record(episodes[:1], out=recordings)
    overrides = [*TWO_STEPS, f"episodes={episodes_path}", f"recordings={recordings}"]
    train_until_interrupted("default", overrides, out=run)

    write_episodes(episodes_path, episodes[3:6])
    with pytest.raises(drone_nav.InputError, match=r"episodes = .*e\.jsonl.*has changed"):
        drone_nav.train(out=run)
    write_episodes(episodes_path, episodes[:3])
    episodes_path.write_bytes(episodes_path.read_bytes().replace(b"\n", b"\r\n"))

    recordings.rename(tmp_path / "original")
    drone_nav.record(episodes[1:2], out=recordings)
    with pytest.raises(drone_nav.InputError, match=r"recordings = .*has changed"):
        drone_nav.train("default", overrides, out=run)
    shutil.rmtree(recordings)
    (tmp_path / "original").rename(recordings)

    drone_nav.train(out=run)
    assert read_progress(run)[::2] == (1, 2)


def test_a_run_resumes_only_with_the_same_landmarks(tmp_path, train_until_interrupted):
    train_until_interrupted("default", TWO_STEPS, out=tmp_path)
    drone_nav.add_landmarks(EXAMPLES / "puddle_world/catalogue.yaml")
    with pytest.raises(drone_nav.InputError, match="landmarks: the content has changed"):
        drone_nav.train(out=tmp_path)


@pytest.mark.slow
def test_a_resumed_run_keeps_its_parser(jargon_episodes, tmp_path, train_until_interrupted):
    write_episodes(path := tmp_path / "jargon.jsonl", jargon_episodes)
    train_until_interrupted("corpus", [*TWO_STEPS, f"episodes={path}"], out=tmp_path / "run")
    model = drone_nav.load_model(drone_nav.train(out=tmp_path / "run"))
    assert model.own_parser.match_names(["wug"]) == [{"Gorilla": 1}]


def test_train_refuses_a_locked_directory(tmp_path):
    with lock_output_directory(tmp_path), pytest.raises(drone_nav.InputError, match="another run"):
        drone_nav.train("default", TWO_STEPS, out=tmp_path)


@pytest.mark.parametrize("name", ["format-1", "format-2", "format-3"])
def test_an_unfinished_run_of_an_earlier_format_resumes(name, tmp_path):
    state, metadata = read_arrays(FIXTURES / name / CHECKPOINT_FILE, CheckpointMetadata)
    smaller = load_config(metadata.config, ["supervised.replay=4"])
    write_arrays(tmp_path / CHECKPOINT_FILE, state, metadata.model_copy(update={"config": smaller}))
    model = drone_nav.load_model(drone_nav.train(out=tmp_path))
    assert "Lake" in model.kinds and read_progress(tmp_path).fraction == 1
    name = "stage1.resnet.layers.0.weight"
    torch.testing.assert_close(
        model.state_dict()[name], torch.tensor(state[name]), atol=0.02, rtol=0
    )


def test_a_stored_model_trains_further_and_its_header_names_no_directory(episodes, tmp_path):
    (private := tmp_path / "private directory").mkdir()
    shutil.copytree(FIXTURES / "format-1", private / "old")
    write_episodes(private / "own.jsonl", episodes[:2])
    paths = {"start_from": "old/words", "recordings": "old", "episodes": "own.jsonl"}
    overrides = [f"{key}={json.dumps(str(private / path))}" for key, path in paths.items()]
    overrides.append(f"model={{language: {{encoder: {json.dumps(str(private / 'encoder'))}}}}}")
    (config_path := private / "config.yaml").write_text("extends: finetune")
    directory = drone_nav.train(config_path, [*TWO_STEPS, *overrides], out=tmp_path / "run")
    model, parent = drone_nav.load_model(directory), drone_nav.load_model(private / "old/words")
    assert model.config.lingunet == parent.config.lingunet
    assert isinstance(model.own_parser, StoredReader)
    content = b"".join(path.read_bytes() for path in directory.iterdir())
    assert b"own.jsonl" in content and b"private directory" not in content


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ("episodes=/home/ann/a.jsonl minutes=2", "'episodes=\"a.jsonl\"' minutes=2"),
        (r"'recordings=C:\Users\ann\flights'", "'recordings=\"flights\"'"),
        ("start_from=../ann/model start_from=shipped", "'start_from=\"model\"' start_from=shipped"),
        ("--vehicle /home/ann/x=1/lab.yaml", "--vehicle lab.yaml"),
        ("--vehicle airsim://127.0.0.1:41451", "--vehicle airsim://127.0.0.1:41451"),
    ],
)
def test_the_stored_command_keeps_only_file_names(arguments, expected):
    prefix = "drone-nav train table/default "
    assert redact_command(prefix + arguments) == prefix + expected

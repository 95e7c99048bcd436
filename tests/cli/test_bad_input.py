"""Invalid input gives exit status 2 and one line that names its location."""

import json
from pathlib import Path

import pytest
from pydantic import RootModel

import drone_nav
from drone_nav.io.array_files import read_arrays, write_arrays
from drone_nav.policies.model_files import MODEL_FILE, SHIPPED_MODEL_DIRECTORY, ModelCard
from drone_nav.training.config import load_config

EPISODE = json.dumps(
    {
        "id": "a1",
        "instruction": "go to the banana",
        "arena": {"size_m": 4.7, "landmarks": [{"kind": "Banana", "x": 2.5, "y": 2.0}]},
        "start": {"x": 0.6, "y": 2.1, "yaw_deg": 0},
        "path": [[0.6, 2.1], [1.9, 2.0]],
    }
)


def assert_input_error(result, *fragments):
    status, _, errors = result
    assert status == 2 and errors.count("\n") == 1, errors
    for fragment in fragments:
        assert fragment in errors
    assert not Path("out").exists()


@pytest.mark.parametrize(
    ("old", "new", "fragments"),
    [
        ("Banana", "Bananna", ["arena.landmarks[0].kind", "'Bananna'", "did you mean 'Banana'"]),
        ("Banana", "lighthouse", ["did you mean 'Beacon'"]),
        ('"x": 0.6', '"x": 5.2', ["start.x = 5.2", "outside the arena"]),
        ('"x": 2.5', '"x": -1', ["arena.landmarks[0].x = -1", "outside the arena"]),
        ('"x": 0.6', '"x": NaN', ["start.x = nan", "finite"]),
        ('"x": 0.6', '"x": true', ["start.x = True"]),
        ("1.9", "1e999", ["path[1][0] = inf"]),
        ("1.9", "190", ["path[1]", "metres"]),
        ("a2", "a1", ["id = 'a1'", "duplicate of line 1"]),
        ("a2", "\\ud800", ["field id"]),
        ("go to the banana", " ?", ["instruction = ' ?'", "empty"]),
        ("go to the banana", "go " * 501, ["instruction", "limit of 500"]),
        ('"path"', '"route"', ["field path: missing"]),
        ('"path"', '"max_step": 9, "path"', ["max_step", "did you mean 'max_steps'"]),
        ('"path"', '"max_steps": 0, "path"', ["max_steps = 0"]),
        ('"path"', '"max_steps": true, "path"', ["max_steps = True"]),
        ('"path"', '"format": true, "path"', ["format = True"]),
        pytest.param(
            '"path"',
            "".join(f'"key{number}": 0, ' for number in range(100_000)) + '"path"',
            ["limit of 100 unknown keys"],
            id="100000 unknown keys",
        ),
        ('"path"', '"format": 2, "path"', ["format = 2"]),
        ("yaw_deg", "yaw", ["start.yaw", "did you mean 'yaw_deg'"]),
        ('"path"', '"id": "a3", "path"', ["'id' is set twice"]),
        ("]]}", "]]", ["not valid JSON"]),
        ("2.5", "2,5", ["not valid JSON", "2,5"]),
    ],
)
def test_invalid_episode_is_named_by_line_and_field(cli, old, new, fragments):
    Path("e.jsonl").write_text(f"{EPISODE}\n\n{EPISODE.replace('a1', 'a2').replace(old, new)}\n")
    assert_input_error(cli("evaluate", "e.jsonl", "--out", "out"), "e.jsonl, line 3", *fragments)


@pytest.mark.parametrize(
    ("content", "fragment"),
    [
        (b"\n", "no episodes"),
        (EPISODE.encode("utf-16"), "UTF-8"),
        (f"[{EPISODE}]".encode(), "JSON Lines"),
        (b"7", "line 1"),
    ],
)
def test_file_in_another_format_is_refused(cli, content, fragment):
    Path("e.jsonl").write_bytes(content)
    assert_input_error(cli("evaluate", "e.jsonl", "--out", "out"), "e.jsonl", fragment)


def test_bom_blank_lines_case_and_extra_keys_do_not_change_an_episode(tmp_path):
    variant = EPISODE.replace("Banana", "BANANA").replace('"path"', '"note": "mine", "path"')
    (tmp_path / "canonical").write_text(EPISODE)
    (tmp_path / "variant").write_bytes(f"\ufeff\r\n {variant} \r\n\r\n".encode())
    assert drone_nav.read_episodes(tmp_path / "variant") == drone_nav.read_episodes(
        tmp_path / "canonical"
    )


def test_model_of_the_papers_architecture_refuses_another_arena_size(cli):
    Path("e.jsonl").write_text(EPISODE.replace("4.7", "6"))
    model = Path(__file__).parents[1] / "fixtures/format-1/sentence"
    result = cli("evaluate", "e.jsonl", "--model", model, "--out", "out")
    assert_input_error(result, "e.jsonl, line 1", "arena.size_m = 6", "trained for 4.7")


def test_invalid_scene_is_named_by_line(cli):
    text = json.dumps(json.loads(EPISODE), indent="\t").replace("Banana", "Gorila")
    Path("s.json").write_text(text)
    line = text[: text.index("Gorila")].count("\n") + 1
    assert_input_error(
        cli("fly", "go to the banana", "--scene", "s.json", "--out", "out"),
        f"s.json, line {line}",
        "'Gorilla'",
    )


@pytest.mark.parametrize(
    ("arguments", "fragment"),
    [
        (["fly", " "], "instruction is empty"),
        (["fly", "go to the banana", "--scene", "absent.json"], "absent.json: No such file"),
        (["fly", "go to the banana", "--vehicle", "rocket"], "'rocket'"),
        (["fly", "go to the banana", "--model", "."], "no model.safetensors"),
        (["evaluate", ".", "--policy", "best"], "'best'"),
        (["train", "defualt"], "not a preset"),
        (["train", "minuets=3"], "did you mean 'minutes'"),
        (
            ["train", "paper", "control.clip=-1"],
            "argument 'control.clip=-1', field control.clip = -1",
        ),
        (["train", "paper", "seed"], "KEY=VALUE"),
        (["train", "deterministic=true"], "needs `steps`"),
        (["train", "model.world.camera.height=75"], "multiples of 8"),
    ],
)
def test_invalid_argument_is_named(cli, arguments, fragment):
    assert_input_error(cli(*arguments, "--out", "out"), fragment)


@pytest.mark.parametrize(
    ("text", "fragments"),
    [
        ("seed: 1\ncontrol:\n  clipp: 1\n", ["line 3", "control.clipp", "did you mean 'clip'"]),
        ("seed: 1\nminutes: .nan\n", ["line 2", "minutes = nan"]),
        ("seed: 1\nminutes: yes\n", ["line 2", "minutes = True"]),
        ("seed: 1\nseed: 2\n", ["line 2", "set twice"]),
        ("seed: 1\n\tminutes: 2\n", ["line 2", "not valid YAML"]),
        ("extends: papre\n", ["line 1", "'papre'"]),
        ("- seed\n", ["expected settings"]),
    ],
)
def test_invalid_config_is_named_by_line(cli, text, fragments):
    Path("c.yaml").write_text(text)
    assert_input_error(cli("train", "c.yaml", "--out", "out"), "c.yaml", *fragments)


def test_config_extends_a_preset_and_overrides_take_precedence(tmp_path):
    (tmp_path / "c.yaml").write_bytes(
        b"\xef\xbb\xbfextends: paper\r\nseed: 3\r\ncontrol: {clip: 2e-1}\r\n"
    )
    config = load_config(tmp_path / "c.yaml", ["seed=4"])
    assert (config.seed, config.control.clip, config.control.flights) == (4, 0.2, 20)


@pytest.mark.parametrize(
    ("corrupt", "fragment"),
    [
        (
            lambda tensors, _: tensors["stage1.classifier.bias"].fill(float("nan")),
            "classifier.bias: holds NaN",
        ),
        (lambda tensors, _: tensors.pop("stage1.classifier.bias"), "classifier.bias: is absent"),
        (lambda _, card: card["config"]["control"].update(width=7), "its config makes it"),
        (lambda _, card: card["config"]["map"].update(cells="many"), "config.map.cells = 'many'"),
        (lambda _, card: card["kinds"].__setitem__(0, "Anvill"), "kinds[0] = 'Anvill'"),
        (lambda _, card: card.update(format=99), "format = 99"),
    ],
)
def test_invalid_model_is_named_by_tensor_or_field(cli, corrupt, fragment):
    tensors, card = read_arrays(SHIPPED_MODEL_DIRECTORY / MODEL_FILE, ModelCard)
    card = RootModel[dict](card.model_dump(mode="json"))
    corrupt(tensors, card.root)
    write_arrays(Path("m", MODEL_FILE), tensors, card)
    assert_input_error(
        cli("fly", "go to the banana", "--model", "m", "--out", "out"), MODEL_FILE, fragment
    )


def test_truncated_model_is_refused(cli):
    Path(MODEL_FILE).write_bytes((SHIPPED_MODEL_DIRECTORY / MODEL_FILE).read_bytes()[:50_000])
    assert_input_error(
        cli("fly", "go to the banana", "--model", ".", "--out", "out"), MODEL_FILE, "damaged"
    )

import json
import subprocess
import sys
from pathlib import Path

import pytest

import drone_nav
from drone_nav.task.episode_files import DEMO_SCENE

pytestmark = pytest.mark.shipped_model

INSTRUCTION = "climb to 2 m, then circle the banana three times"
FIXTURES = Path(__file__).parents[1] / "fixtures"


def test_plan_prints_english_and_json_that_reads_back(cli):
    plan = drone_nav.plan(INSTRUCTION)
    assert (plan.steps[0].height_m, plan.steps[1].laps) == (2, 3)
    assert cli("plan", INSTRUCTION) == (0, f"{plan}\n", "")
    Path("plan.json").write_text(cli("plan", INSTRUCTION, "--json")[1])
    assert drone_nav.read_plan("plan.json") == plan


def test_plan_is_the_one_that_the_shipped_model_flies(shipped):
    assert drone_nav.plan(INSTRUCTION, model=shipped) == drone_nav.plan(INSTRUCTION)


@pytest.mark.parametrize(
    ("arguments", "fragment"),
    [
        (["do a backflip"], "backflip"),
        ([" "], "empty"),
        (["climb to 9 m"], "ceiling"),
        (["go forward 100 m"], "leave the arena"),
        (["go forward 10 m", "--scene", DEMO_SCENE], "leave the arena"),
        (["go to the banana", "--model", FIXTURES / "format-1/sentence"], "makes no plan"),
    ],
)
def test_refusal_is_one_message_with_status_2(cli, arguments, fragment):
    status, output, errors = cli("plan", *arguments)
    assert (status, output, errors.count("\n")) == (2, "", 1) and fragment in errors


def test_plan_without_a_scene_allows_a_large_arena_and_imports_no_torch():
    command = [sys.executable, "-X", "importtime", "-m", "drone_nav", "plan", "go forward 10 m"]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "10 m" in result.stdout and "torch" not in result.stderr


@pytest.mark.parametrize(
    ("step", "fragment"),
    [
        ({"type": "move", "distance": 1}, "did you mean 'distance_m'"),
        ({"type": "move", "distance_m": True}, "distance_m = True"),
        ({"type": "hop"}, "'hop'"),
    ],
)
def test_invalid_plan_file_is_named_by_line(cli, step, fragment):
    Path("plan.json").write_text(f'{{"steps": [\n{json.dumps(step)}]}}')
    status, _, errors = cli("fly", "--plan", "plan.json")
    assert status == 2 and "plan.json, line 2, field steps[0]" in errors and fragment in errors


def test_scene_of_an_unsupported_size_is_refused(scene):
    with pytest.raises(drone_nav.InputError, match="3 to 30 m"):
        drone_nav.plan(INSTRUCTION, scene(size_m=100))

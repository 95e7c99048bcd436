import itertools
import json
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import drone_nav
from drone_nav import Climb, InputError, Move, Plan, Route, Target, Wait
from drone_nav.sim.builtin.vehicle import Simulator
from drone_nav.task.flight import read_flights
from tests.disk_faults import fail_nth_write, read_files

pytestmark = pytest.mark.shipped_model

BANANA, GORILLA, START = (2.2, 1.6), (3.5, 3.7), (0.6, 0.8)
"""In the built-in scene."""


def compute_end_distance(flight, point):
    return np.linalg.norm(flight.positions[-1] - point)


def write_plan(*steps):
    Path("plan.json").write_text(json.dumps(Plan(steps=steps).to_dict()))
    return "plan.json"


def test_fly_prints_and_stores_its_plan_and_keeps_earlier_flights(cli):
    status, output, _ = cli("fly", "Go round the left of the banana, then stop by the gorilla.")
    (flight,) = read_flights(Path("runs/fly-1/flights.jsonl"))
    assert status == 0 and flight.stopped and 0.3 < compute_end_distance(flight, GORILLA) < 0.9
    assert output.startswith(f"Plan:\n{flight.plan}\n") and "mushroom" in output
    with Image.open("runs/fly-1/flight.gif") as animation:
        assert animation.n_frames == len(flight.positions)
    files, plan = read_files(Path("runs/fly-1")), write_plan(Wait(duration_s=0))
    assert cli("fly", "--plan", plan)[0] == 0 and Path("runs/fly-2").exists()
    assert cli("fly", "--plan", plan, "--out", "runs/fly-1")[0] == 2
    assert read_files(Path("runs/fly-1")) == files


def test_edited_plan_is_flown_in_a_rectangular_arena(scene, shipped):
    (step,) = drone_nav.plan("go forward 1 m").steps
    plan = Plan(steps=[Climb(height_m=1.5), step.replace(distance_m=6)])
    flight = drone_nav.fly(plan, scene(start=(1, 2, 0), size_m=[8, 3]), model=shipped)
    assert flight.stopped and flight.plan == plan and compute_end_distance(flight, (7, 2)) < 0.15
    assert flight.heights[-1] == pytest.approx(1.5, abs=0.1)


def test_it_and_the_start_carry_over_between_instructions(shipped):
    instructions = ["go to the banana", "fly over it", "go back to the start"]
    _, over, home = drone_nav.fly_several(instructions, model=shipped)
    assert over.stopped and compute_end_distance(over, BANANA) < 0.3
    assert home.stopped and compute_end_distance(home, START) < 0.3


@pytest.mark.parametrize(
    ("instructions", "message"),
    [
        (["go to the banana", "make me a sandwich"], "instruction 2 was refused"),
        (["go forward 3 m", "go forward 3 m"], "instruction 2 .* leave the arena"),
        (["go forward 9 m", "make me a sandwich"], "instruction 1 .* leave the arena"),
        (["go forward 1 m", "fly over it"], "instruction 2 .* nothing was named"),
        ([Plan(steps=[Route(target=Target(description="zebra"))])], "never learned 'zebra'"),
        ([Plan(steps=[Move(distance_m=1).model_copy(update={"distance_m": -1})])], "distance_m"),
        ([], "at least one"),
        ("go to the banana", "a list"),
    ],
)
def test_whole_sequence_is_refused_before_take_off(
    instructions, message, shipped, monkeypatch, tmp_path
):
    monkeypatch.delattr(Simulator, "reset")
    with pytest.raises(InputError, match=message):
        drone_nav.fly_several(instructions, model=shipped, out=tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_one_word_instruction_may_follow_a_quoted_one(cli):
    assert cli("fly", "descend to 0.3 m", "land", "--out", "out")[0] == 0
    assert read_flights(Path("out/flights.jsonl"))[1].heights[-1] < 0.1
    assert "in quotes" in cli("fly", "go", "to", "the", "banana")[2]


def test_rerun_finishes_after_a_full_disk_in_any_write(cli):
    command = "fly", "--plan", write_plan(Wait(duration_s=0)), "--out"
    for index in itertools.count():
        with fail_nth_write(index):
            status, _, errors = cli(*command, out := f"out-{index}")
        if status == 0:
            break
        assert status == 1 and out in errors and cli(*command, out)[0] == 0
        assert read_files(Path(out)).keys() == {
            "flights.jsonl",
            "tasks.jsonl",
            "replay.json",
            "flight.gif",
        }
    assert index == 5

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import drone_nav
from drone_nav.errors import InputError
from drone_nav.policies.loading import open_model
from drone_nav.policies.model_files import save_model
from drone_nav.policies.onnx import export
from drone_nav.sim.builtin.vehicle import Simulator
from drone_nav.task.episode import Task
from drone_nav.task.protocols import TaskInfo
from drone_nav.task.rollout import run_rollouts

pytestmark = pytest.mark.xdist_group("export")
MAIN_WITHOUT_TORCH = """
import sys
from drone_nav.cli.main import main
try:
    main()
finally:
    assert "torch" not in sys.modules
"""


def assert_same_decisions(model, exported_model, tasks):
    """Given the frames of the model's own flights, both give the same commands and endings."""
    vehicle = Simulator(model.config.world)
    flights = run_rollouts(model.create_policy(), vehicle, tasks, 0, record=True)
    for task, flight in zip(tasks, flights, strict=True):
        assert flight.observations, flight.reason
        policies = model.create_policy(), exported_model.create_policy()
        assert [policy.reset([TaskInfo.from_task(task)]) for policy in policies] == [[None]] * 2
        for step in range(len(flight.positions)):
            observation = flight.observations.select_rows(slice(step, step + 1))
            expected, actual = (policy.act(np.array([0]), observation) for policy in policies)
            np.testing.assert_allclose(actual.command, expected.command, atol=5e-3)
            assert (actual.stop, actual.give_up) == (expected.stop, expected.give_up)
            if expected.stop:
                break


@pytest.fixture(scope="module")
def directory(tmp_path_factory):
    return drone_nav.export(out=tmp_path_factory.mktemp("export"))


@pytest.mark.slow
@pytest.mark.shipped_model
class TestShippedExport:
    def test_decisions_equal_the_models(self, directory, shipped, scene):
        landmarks = ("Banana", 2.6, 1.4), ("Banana", 2.6, 3.3), ("Gorilla", 3.6, 2.35)
        square, rectangle = scene(*landmarks), scene(("Gorilla", 7.5, 2), size_m=[9, 4])
        cases = [
            (square, "go to the left banana, then circle the gorilla"),
            (square, "fly between the bananas, then go back to the start"),
            (square, "go to the windmill"),
            (rectangle, "go to the gorilla"),
        ]
        tasks = [
            Task(id=text, instruction=text, arena=case.arena, start=case.start, max_steps=45)
            for case, text in cases
        ]
        assert_same_decisions(shipped, open_model(directory), tasks)

    def test_flights_equal_the_models(self, directory, shipped, episodes):
        """Rounding changes a pixel now and then, so whole flights agree less well than steps."""
        expected, actual = (
            drone_nav.evaluate(episodes[:20], model=m) for m in (shipped, directory)
        )
        errors = [
            np.abs(a.positions - b.positions).max() if len(a.positions) == len(b.positions) else 1
            for a, b in zip(expected.flights, actual.flights, strict=True)
        ]
        assert np.median(errors) < 0.01 and np.mean(np.array(errors) < 0.05) >= 0.8
        scores = zip(expected.scores, actual.scores, strict=True)
        assert sum(a.success != b.success for a, b in scores) <= 1

    def test_fly_and_rehearse_import_no_torch(self, directory, tmp_path, scene):
        episode = scene(("Banana", 2.5, 2.35)).model_dump(mode="json", exclude_none=True)
        episode |= {
            "id": "a",
            "instruction": "go to the banana",
            "path": [[0.6, 2.35], [1.9, 2.35]],
        }
        (tmp_path / "test.jsonl").write_text(json.dumps(episode))
        (home := tmp_path / "home").mkdir()
        environment = {k: v for k, v in os.environ.items() if not k.startswith(("ORT", "XDG"))}
        environment["HOME"] = str(home)
        for arguments in (
            ["fly", "go to the banana", "go to the gorilla", "--out", "flown"],
            ["rehearse", "test.jsonl", "--autopilot", "px4", "--out", "rehearsed"],
        ):
            command = [sys.executable, "-c", MAIN_WITHOUT_TORCH, *arguments, "--model", directory]
            subprocess.run(command, check=True, timeout=240, env=environment, cwd=tmp_path)
        assert not list(home.rglob("*")), "it wrote a telemetry identifier"
        assert (tmp_path / "flown/flight-2.gif").exists()
        assert json.loads((tmp_path / "rehearsed/flights.jsonl").read_text())["stopped"]

    def test_files_contain_no_local_path_and_are_not_overwritten(self, directory):
        assert not any(b"drone_nav/policies" in path.read_bytes() for path in directory.iterdir())
        with pytest.raises(InputError, match="already exists"):
            drone_nav.export(out=directory)

    def test_hash_covers_every_graph_and_a_missing_parser_is_named(self, directory, tmp_path):
        copied = shutil.copytree(directory, tmp_path / "copy")
        model = open_model(copied)
        hashes = [model.compute_hash()]
        for path in copied.glob("*.onnx"):
            path.write_bytes(path.read_bytes() + b" ")
            hashes.append(model.compute_hash())
        assert len(set(hashes)) == 5
        copied = shutil.copytree(
            directory, tmp_path / "bare", ignore=shutil.ignore_patterns("*.safetensors")
        )
        with pytest.raises(InputError, match=r"parser.safetensors: missing"):
            open_model(copied)


@pytest.mark.slow
def test_pvn2_exports_with_both_domains_and_any_instruction_length(small_pvn2, tmp_path, scene):
    save_model(tmp_path, small_pvn2, {})
    model = drone_nav.load_model(tmp_path)
    exported_model = open_model(drone_nav.export(tmp_path, out=tmp_path / "onnx"))
    case = scene(("Banana", 2, 2))
    tasks = [
        Task(id=str(index), instruction=text, arena=case.arena, start=case.start, max_steps=3)
        for index, text in enumerate(["go", "go to the banana " * 20])
    ]
    assert_same_decisions(model, exported_model, tasks)
    assert_same_decisions(model.for_real_images(), exported_model.for_real_images(), tasks)


def test_export_contains_a_stored_models_reader(tmp_path, monkeypatch):
    monkeypatch.setattr(export, "_write_graph", lambda *args, **kwargs: None)
    monkeypatch.setattr("drone_nav.policies.onnx.runtime.Graph", lambda *args: None)
    stored = Path(__file__).parents[1] / "fixtures/format-1/words"
    models = drone_nav.load_model(stored), open_model(drone_nav.export(stored, out=tmp_path))
    texts = ["fly between the school bus and the boat"]
    assert len({model.parser.parse(texts, model.catalogue)[0] for model in models}) == 1
    assert np.array_equal(*(model.encode_gists(texts) for model in models))

"""Models and exports that earlier releases wrote still open, and compute the same values.

`format-1` is from 0.1.0, `format-2` from 0.2.0 and `format-3` from 0.3.0. Each has a tiny model,
and that release's outputs for the first frame of the recording in `format-1`. `export-format-1` is
release 0.3.1's export of the last, with its commands for the recording in `release-0.3.1`.
"""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

import drone_nav
from drone_nav.data.recordings import list_recordings, read_recording
from drone_nav.errors import InputError
from drone_nav.geometry.frames import angle_to_vector
from drone_nav.io.array_files import read_arrays, write_arrays
from drone_nav.planning.conditions import SentenceCondition
from drone_nav.policies.loading import open_model
from drone_nav.policies.metadata import ModelCard
from drone_nav.policies.model_files import MODEL_FILE, save_model
from drone_nav.task.episode import MOVES, Task
from drone_nav.task.plan import Plan
from drone_nav.task.protocols import TaskInfo
from tests.policies.inputs import create_leg

FIXTURES = Path(__file__).parents[1] / "fixtures"
STORED_READER_MODELS = ["format-1/words", "format-2/words", "format-3/words"]


@pytest.fixture(scope="module")
def recording():
    return read_recording(*list_recordings(FIXTURES / "format-1"))


def assert_released_outputs(name, model, vector, condition, observation):
    expected, backend = json.loads((FIXTURES / f"{name}.json").read_text()), model.create_backend()
    map_ = backend.update_map(backend.create_map(1), observation)
    output = backend.decide(map_, condition, np.array([1.1607]), observation)  # the prior lag
    assert vector.tolist() == pytest.approx(expected["vector"], abs=1e-4)
    assert map_.features.mean((0, 2, 3)).tolist() == pytest.approx(expected["map"], abs=1e-4)
    assert output.unseen[0] == pytest.approx(expected["unseen"], abs=0.02)
    assert output.command[0] == pytest.approx(expected["command"], abs=0.02)


@pytest.mark.parametrize("is_saved_again", [False, True])
@pytest.mark.parametrize("name", STORED_READER_MODELS)
def test_stored_reader_model_gives_the_released_outputs(name, is_saved_again, recording, tmp_path):
    model = drone_nav.load_model(FIXTURES / name)
    if is_saved_again:
        save_model(tmp_path, model, {})
        model = drone_nav.load_model(tmp_path)
    observation = recording.observations.select_rows(slice(1))
    clause = model.parser.read_clauses(recording.episode.instruction)[0]
    vector, fits = clause.outputs["cues.vector"], clause.outputs["cues.kinds"]
    fits = fits * (fits >= fits.max(1, keepdims=True) / 2) * [[1], [len(clause.names) == 2]]
    move, turn = MOVES[clause.get_argument("move").argmax()], clause.get_argument("turn") * 1.0
    leg = create_leg(
        model, observation, move, turn=turn, gist=vector, through=clause.outputs["twice"]
    )
    assert_released_outputs(name, model, vector, leg._replace(kinds=fits[None]), observation)


def test_sentence_model_gives_the_released_outputs(recording):
    model = drone_nav.load_model(FIXTURES / "format-1/sentence")
    observation = recording.observations.select_rows(slice(1))
    words, facing = (
        model.tokenize([recording.episode.instruction]),
        angle_to_vector(observation.yaw),
    )
    condition = SentenceCondition(words.numpy(), observation.position, facing, np.zeros(1, bool))
    vector = model.stage1.reader(words)[0]
    assert_released_outputs("format-1/sentence", model, vector, condition, observation)


def test_stored_reader_model_flies_its_own_plan(recording):
    task = recording.episode.model_copy(update={"max_steps": 3})
    (flight,) = drone_nav.evaluate([task], model=FIXTURES / "format-1/words").flights
    assert isinstance(flight.plan, Plan) and len(flight.positions) == 4


@pytest.mark.parametrize("name", STORED_READER_MODELS)
def test_missing_reader_weight_is_named(name, tmp_path):
    arrays, card = read_arrays(FIXTURES / name / MODEL_FILE, ModelCard)
    del arrays["stage1.reader.program.weight"]
    write_arrays(tmp_path / MODEL_FILE, arrays, card)
    with pytest.raises(InputError, match=r"tensor program.weight: is absent"):
        drone_nav.load_model(tmp_path)


def test_format_1_export_gives_the_released_commands_and_refusal():
    episode, observations = read_recording(*list_recordings(FIXTURES / "release-0.3.1/recording"))
    ((text, expected),) = json.loads((FIXTURES / "export-format-1.json").read_text()).items()
    tasks = [
        Task(id="a", instruction=instruction, arena=episode.arena, start=episode.start)
        for instruction in (episode.instruction, text)
    ]
    traces = []
    policy = open_model(FIXTURES / "export-format-1").create_policy(traces.append, keep_maps=True)
    reasons = policy.reset([TaskInfo.from_task(task) for task in tasks])
    assert reasons == ["'than the tombstone': the model has never learned this object", None]
    for step, command in enumerate(expected):
        action = policy.act(np.array([1]), observations.select_rows(slice(step, step + 1)))
        assert action.command[0] == pytest.approx(command, abs=1e-4)
    assert traces[-1].visitation.sum((1, 2)) + traces[-1].unseen == pytest.approx([1, 1], abs=1e-4)
    assert np.array_equal(policy.maps[1]["map.observed"][0, 0], traces[-1].observed)


def test_damaged_or_newer_export_is_named(tmp_path):
    directory = shutil.copytree(FIXTURES / "export-format-1", tmp_path / "export")
    with pytest.raises(InputError, match="from which it was exported"):
        drone_nav.load_model(directory)
    (directory / "step.onnx").write_bytes(b"nonsense")
    with pytest.raises(InputError, match=r"step.onnx: missing or damaged"):
        open_model(directory)
    (directory / "export.json").write_text('{"format": 99}')
    with pytest.raises(InputError, match="upgrade"):
        open_model(directory)

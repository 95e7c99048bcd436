import copy
import json
import shutil
import sys
from pathlib import Path

import av
import numpy as np
import pytest
import torch

import drone_nav
from drone_nav.policies.baselines import ConstantPolicy
from drone_nav.task.flight import read_flights
from drone_nav.task.plan import Plan, Route, Target, Wait
from tests.evaluation.helpers import create_episode, create_plan

RELEASE_RUN = Path(__file__).parents[1] / "fixtures/release-0.3.1/run"


class RecordingPolicy(ConstantPolicy):
    def __init__(self):
        super().__init__(0.5, 0.3, 3, up_speed=0.1)
        self.images = []

    def act(self, slots, observation):
        self.images.append(observation.image[-1].copy())
        return super().act(slots, observation)


@pytest.fixture(scope="module")
def stored_run(tmp_path_factory, shipped):
    episodes = [
        create_episode("a", plan=create_plan("gorilla"), max_steps=4),
        create_episode("b", plan=create_plan("banana")),
        create_episode("c", plan=Plan(steps=[drone_nav.Climb(height_m=20)])),
    ]
    drone_nav.evaluate(episodes, model=shipped, out=(out := tmp_path_factory.mktemp("run")), seed=3)
    return out


@pytest.fixture
def run(stored_run, tmp_path):
    return shutil.copytree(stored_run, tmp_path / "run")


def edit_json_lines(path, edit):
    records = [json.loads(line) for line in path.read_text().splitlines()]
    path.write_text("".join(json.dumps(record | edit(record)) + "\n" for record in records))


@pytest.mark.parametrize("vehicle", ["builtin", "builtin:varied", "builtin:airsim", "mujoco"])
def test_camera_shows_what_the_policy_saw_in_its_batch(tmp_path, vehicle):
    policy, episodes = RecordingPolicy(), [create_episode("a"), create_episode("b")]
    drone_nav.evaluate(episodes, policy=policy, vehicle=vehicle, out=tmp_path, seed=5)
    result = drone_nav.replay(tmp_path, "b")
    assert result.note == "There are no maps: the run's policy has no model."
    assert abs(result.flight.observations.image - np.array(policy.images, int)).mean() < 0.05


@pytest.mark.shipped_model
def test_replay_has_the_runs_positions_and_the_models_maps(run, shipped):
    *flights, refused = read_flights(run / "flights.jsonl")
    for flight in flights:
        result = drone_nav.replay(run, flight.id, model=shipped)
        np.testing.assert_array_equal(result.flight.positions, flight.positions)
        np.testing.assert_allclose(result.flight.observations.position, flight.positions, atol=1e-4)
        assert len(result.snapshots) == len(flight.positions) and result.note == ""
    assert result.snapshots[-1].targets[0] == pytest.approx((3.6, 1), abs=0.3)
    assert "never took off" in drone_nav.replay(run, refused.id).note


@pytest.mark.shipped_model
def test_a_model_that_decides_differently_is_reported_and_moves_nothing(run):
    edit_json_lines(
        run / "flights.jsonl", lambda _: {"plan": Plan(steps=[Wait(duration_s=1)]).to_dict()}
    )
    result = drone_nav.replay(run, "b")
    assert result.note.startswith("From 0 s the maps")
    assert result.flight.observations.position[-1] == pytest.approx(
        result.flight.positions[-1], abs=1e-4
    )


@pytest.mark.shipped_model
def test_changed_model_gives_no_maps_or_an_error(run, shipped):
    with torch.no_grad():
        next((changed := copy.deepcopy(shipped)).parameters()).add_(1)
    with pytest.raises(drone_nav.InputError, match="differ from those of the run"):
        drone_nav.replay(run, "a", model=changed)
    for change, expected in (
        ({"model_hash": "0"}, "is not the run's model"),
        ({"model": "gone"}, "gone"),
    ):
        edit_json_lines(run / "replay.json", lambda _, change=change: change)
        result = drone_nav.replay(run, "a")
        assert expected in result.note and not result.snapshots


@pytest.mark.shipped_model
def test_positions_that_are_not_reproduced_fall_back_to_the_stored_poses(run):
    edit_json_lines(run / "replay.json", lambda _: {"seed": 4})
    result = drone_nav.replay(run, "b")
    assert "no longer give the stored positions" in result.note and not result.snapshots
    np.testing.assert_array_equal(result.flight.observations.position, result.flight.positions)


@pytest.mark.shipped_model
def test_later_flight_of_a_sequence_replays_with_the_earlier_map(shipped, tmp_path):
    plans = [
        create_plan("banana"),
        Plan(steps=[Route(relation="over", target=Target(reference="same"))]),
    ]
    flights = drone_nav.fly_several(plans, create_episode(), model=shipped, out=tmp_path)
    result = drone_nav.replay(tmp_path, "flight-2", model=shipped)
    assert result.note == "" and len(result.snapshots) == len(flights[1].positions)


@pytest.mark.shipped_model
def test_fly_with_an_episodes_id_repeats_its_evaluation(shipped):
    episode = create_episode("x/1", plan=create_plan("banana"))
    (expected,) = drone_nav.evaluate([episode], model=shipped, seed=2).flights
    actual = drone_nav.fly(episode.plan, episode, model=shipped, seed=2, id=episode.id)
    np.testing.assert_allclose(actual.positions, expected.positions, atol=1e-4)


def test_release_run_replays_as_a_video_and_overwrites_nothing(cli):
    flight = min(read_flights(RELEASE_RUN / "flights.jsonl"), key=lambda each: len(each.positions))
    status, output, _ = cli("replay", RELEASE_RUN, flight.id, "--mp4", "a.mp4")
    assert status == 0 and "an earlier release" in output
    with av.open("a.mp4") as video:
        assert video.duration / av.time_base == len(flight.positions) / 2
    assert "already exists" in cli("replay", RELEASE_RUN, flight.id, "--mp4", "a.mp4")[2]


@pytest.mark.shipped_model
def test_rerun_recording_has_the_camera_the_maps_and_the_plan(cli, run, monkeypatch):
    assert cli("replay", run, "a", "--rerun", "a.rrd")[0] == 0
    content = Path("a.rrd").read_bytes()
    assert content.startswith(b"RRF")
    assert all(
        name in content for name in (b"/camera", b"/goal_distribution", b"/plan", b"/world/drone")
    )
    monkeypatch.setitem(sys.modules, "rerun", None)
    assert "drone-nav[rerun]" in cli("replay", run, "a", "--rerun", "b.rrd")[2]


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ([RELEASE_RUN], "has 3 flights; give an id, such as 'dev-0-0'"),
        ([RELEASE_RUN, "dev-00"], "id = 'dev-00': no episode has this id; did you mean 'dev-0-0'?"),
        (["missing", "a"], "missing: expected the output directory of a run"),
    ],
)
def test_bad_arguments_name_their_cause(cli, arguments, expected):
    status, _, errors = cli("replay", *arguments)
    assert status == 2 and expected in errors

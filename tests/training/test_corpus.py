"""Training on a user's episodes, landmarks and arena."""

import json
import runpy
from pathlib import Path

import pytest

import drone_nav
from drone_nav.api import landmarks
from drone_nav.assets.catalogue import BUILT_IN_CATALOGUE
from drone_nav.data.recordings import list_recordings, read_recording
from drone_nav.task.episode_files import write_episodes
from drone_nav.training.corpus import build_corpus, label_episode
from drone_nav.training.corpus_parser_trainer import CorpusParserTrainer
from tests.training.conftest import JARGON_NAMES, JARGON_OFFSETS
from tests.training.helpers import EXAMPLES, FIXTURES, TWO_STEPS


def remove_labels(episode):
    return episode.model_copy(update={"stages": (), "stage_ends": (), "reference_plan": None})


def get_best_step(example):
    return example.candidates[0][0]


def test_names_and_offsets_are_inferred_from_paths(jargon_episodes):
    corpus = build_corpus(jargon_episodes)
    assert corpus.lexicon == {word: [kind] for kind, word in JARGON_NAMES.items()}
    for episode, example in zip(corpus.episodes, corpus.examples, strict=True):
        _, verb, _, name = episode.instruction.split()
        step, (stage,) = get_best_step(example), episode.stages
        assert (step.relation, step.target.description) == (stage.move, name) == ("over", name)
        assert step.offset_m == JARGON_OFFSETS[verb] == pytest.approx(stage.shift_m)
        assert JARGON_NAMES[episode.arena.landmarks[stage.mentions[0].landmark].kind] == name


def test_the_example_corpus_is_read_as_its_documentation_says():
    corpus = build_corpus(drone_nav.read_episodes(EXAMPLES / "corpus/train.jsonl"))
    assert corpus.lexicon["kev"] == ["Gorilla"] and len(corpus.examples) == 150
    for example in corpus.examples:
        step = get_best_step(example)
        if "audit" in example.text:
            assert (step.relation, step.side) == ("behind", "right")
        else:
            assert step.relation == "over" and step.target.order is None
            assert step.offset_m == pytest.approx((0, -0.8 * ("photo" in example.text)), abs=0.12)


def test_a_stated_length_becomes_the_distance_of_the_step(jargon_episodes):
    def create_episode(episode, length_m):
        start, banana = episode.start.xy, episode.arena.landmarks[0].xy
        goal = banana + length_m * (start - banana) / sum((start - banana) ** 2) ** 0.5
        changes = {"path": (episode.path[0], tuple(goal))}
        return episode.model_copy(update=changes | {"instruction": f"snorf banana {length_m} m"})

    episodes = [create_episode(e, (0.3, 0.8)[i % 2]) for i, e in enumerate(jargon_episodes[:30])]
    steps = [get_best_step(example) for example in build_corpus(episodes).examples]
    assert [(step.relation, step.distance_m) for step in steps] == [("to", 0.3), ("to", 0.8)] * 15


def test_generated_episodes_keep_their_labels_and_teach_no_wording():
    episodes = drone_nav.generate("dev", 20, commands=0.5)
    assert build_corpus(episodes) == (episodes, {}, [])


def test_a_single_episode_is_labelled_from_its_geometry(episodes):
    is_match = [
        label_episode(remove_labels(episode), {}).stages[0].move == episode.stages[0].move
        for episode in episodes
        if len(episode.stages) == 1
        and episode.stages[0].move.startswith(("behind", "past", "side"))
    ]
    assert len(is_match) > 15 and sum(is_match) > 0.7 * len(is_match)


def test_a_format_1_recording_gets_the_kinds_of_its_mentions():
    (path,) = list_recordings(FIXTURES / "format-1")
    episode = label_episode(read_recording(path).episode, {})
    mention = episode.stages[0].mentions[0]
    assert mention.kinds == {episode.arena.landmarks[mention.landmark].kind: 1}


@pytest.mark.slow
def test_the_parser_learns_jargon_from_paths_alone(create_setup, jargon_episodes):
    setup = create_setup("supervised.texts=12", preset="corpus", episodes=jargon_episodes)
    trainer = CorpusParserTrainer(setup)
    for step in range(60):
        trainer.run_step(step / 60)
    parser = trainer.export_parser().load_parser(setup.config.model.language)
    texts = ["please blick the wug", "please tove the zib", "fly over the mushroom"]
    steps = [plan.steps[0] for plan in parser.parse(texts)]
    assert [(step.relation, step.offset_m) for step in steps] == [
        ("over", offset_m) for offset_m in (*JARGON_OFFSETS.values(), (0, 0))
    ]
    matches = parser.match_names([step.target.description for step in steps[:2]])
    assert matches == [{"Gorilla": 1}, {"Banana": 1}]


@pytest.mark.parametrize("preset", ["corpus", "paper"])
def test_any_episode_file_trains(preset, jargon_episodes, episodes, tmp_path):
    """It has episodes with no landmark, with no length, with no labels and with commands."""
    first, second, third = jargon_episodes[:3]
    empty = first.model_copy(update={"arena": first.arena.model_copy(update={"landmarks": ()})})
    stationary = second.model_copy(update={"path": second.path[:1]})
    commands = drone_nav.generate("test", 2, commands=1)
    unlabelled = [remove_labels(e) for e in episodes if e.stages[0].move == "behind-left"][:3]
    write_episodes(
        path := tmp_path / "own.jsonl", [empty, stationary, third, *commands, *unlabelled]
    )
    overrides = [*TWO_STEPS, f"episodes={path}", "episodes_share=1", "supervised.replay=12"]
    model = drone_nav.load_model(drone_nav.train(preset, overrides, out=tmp_path / "run"))
    assert ("please" in model.words, bool(model.own_parser)) == (
        preset == "paper",
        preset != "paper",
    )
    short_episode = episodes[0].model_copy(update={"max_steps": 2})
    assert len(drone_nav.evaluate([short_episode], model=model).flights) == 1


@pytest.mark.shipped_model
def test_a_taught_model_carries_its_landmarks_and_keeps_its_success(cli, episodes, monkeypatch):
    catalogue_path = EXAMPLES / "landmarks/catalogue.yaml"
    assert cli("--landmarks", catalogue_path, "train", "teach", *TWO_STEPS, "--out", "run")[0] == 0
    monkeypatch.setattr(landmarks, "_default_catalogue", BUILT_IN_CATALOGUE)
    counts = "--train", 0, "--dev", 0, "--test", 3
    assert cli("generate", "--model", "run/model", *counts, "--out", ".")[0] == 0
    for line in Path("test.jsonl").read_text().splitlines():
        assert any(kind in line for kind in ("Teapot", "RubberDuck", "Rocket"))
    assert drone_nav.load_model("run/model").own_parser is None
    result = drone_nav.evaluate(episodes[:10], model="run/model")
    assert result.tags["all"].metrics["success"].mean >= 0.8


def test_model_world_sets_the_arena_height_and_camera(cli, episodes):
    world = ["model.world.size_m=6", "model.world.height_m=1", "model.world.camera.fov_deg=70"]
    assert cli("train", "teach", *TWO_STEPS, *world, "--out", "run")[0] == 0
    counts = "--train", 0, "--dev", 0, "--test", 1
    assert cli("generate", "--model", "run/model", *counts, "--out", ".")[0] == 0
    assert drone_nav.read_episodes("test.jsonl")[0].arena.size_m == 6
    flight = drone_nav.fly("go forward 1 m", model="run/model")
    assert flight.observations.camera_position[0, 2] == 1
    status, _, errors = cli("train", "corpus", "episodes=test.jsonl", "--out", "other")
    assert status == 2 and "arena.size_m = 6" in errors and "model.world.size_m = 4.7" in errors
    status, _, errors = cli("train", "teach", "model.map.cells=64", "--out", "other")
    assert status == 2 and "start_from" in errors


def test_the_puddle_world_converter_keeps_north_up(cli, capsys):
    grid, directory = [[0] * 10 for _ in range(10)], EXAMPLES / "puddle_world"
    grid[0][9], grid[5][5] = 11, 1
    example = {"map": "local/1", "split": "test", "instruction": "below the horse", "goal": [1, 9]}
    Path("maps.json").write_text(json.dumps({"local/1": grid}))
    Path("examples.jsonl").write_text(json.dumps(example))
    runpy.run_path(str(directory / "convert.py"))["main"](Path(), Path())
    assert '"x": 4.465, "y": 4.465' in Path("test.jsonl").read_text()
    evaluation = "evaluate", "test.jsonl", "--policy", "oracle", "--out", "out"
    assert cli("--landmarks", directory / "catalogue.yaml", *evaluation)[0] == 0
    runpy.run_path(str(directory / "score.py"))["main"](Path("out"))
    assert capsys.readouterr().out.split()[-6:-3] == ["local", "1", "0.000"]

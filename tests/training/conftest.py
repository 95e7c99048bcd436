import signal

import numpy as np
import pytest

import drone_nav
from drone_nav.api.vehicles import resolve_simulators
from drone_nav.task.episode import Episode
from drone_nav.training.config import load_config
from drone_nav.training.corpus import build_corpus
from drone_nav.training.model_init import create_model, merge_parent_config
from drone_nav.training.supervised import SupervisedTrainer
from drone_nav.training.trainer import TrainerSetup

JARGON_NAMES = {"Banana": "zib", "Gorilla": "wug", "Boat": "dax", "Pumpkin": "fep"}
JARGON_OFFSETS = {"blick": (0, 0.47), "tove": (0.47, 0)}


@pytest.fixture
def create_setup(tmp_path):
    def create(*overrides, preset="default", episodes=()):
        config, corpus = merge_parent_config(load_config(preset, overrides)), build_corpus(episodes)
        metadata, vehicles = create_model(config, episodes).metadata, resolve_simulators("builtin")
        return TrainerSetup(config, metadata, vehicles, tmp_path / "archive", corpus)

    return create


@pytest.fixture(scope="session")
def jargon_episodes():
    """Unlabelled episodes in which "blick" is 0.47 m north of an object and "tove" is east."""
    rng, episodes = np.random.default_rng(0), []
    for index in range(120):
        points = rng.permutation([(x, y) for x in (0.8, 2.3, 3.8) for y in (1.8, 3.7)]).tolist()
        positions = dict(zip(JARGON_NAMES, points, strict=False))
        kind, verb = rng.choice(list(JARGON_NAMES)), rng.choice(list(JARGON_OFFSETS))
        start = 2.3, (0.3, 4.6)[index % 2]
        episodes.append(
            Episode(
                id=index,
                instruction=f"please {verb} the {JARGON_NAMES[kind]}",
                arena={
                    "landmarks": [{"kind": k, "x": x, "y": y} for k, (x, y) in positions.items()]
                },
                start={"x": start[0], "y": start[1], "yaw_deg": 90},
                path=[start, np.add(positions[kind], JARGON_OFFSETS[verb]).tolist()],
            )
        )
    return episodes


@pytest.fixture
def train_until_interrupted(monkeypatch):
    """Return a `train` that receives Ctrl-C during its first supervised step."""
    run_step = SupervisedTrainer.run_step

    def run_interrupted_step(trainer, progress):
        signal.raise_signal(signal.SIGINT)
        return run_step(trainer, progress)

    def train(*arguments, **options):
        with monkeypatch.context() as patch:
            patch.setattr(SupervisedTrainer, "run_step", run_interrupted_step)
            with pytest.raises(drone_nav.DroneNavError, match="stopped at 50%"):
                drone_nav.train(*arguments, **options)

    return train

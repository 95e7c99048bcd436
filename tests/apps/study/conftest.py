import time
from functools import cache
from pathlib import Path

import pytest

from drone_nav.apps.study.collection import create_collection
from drone_nav.apps.study.config import CollectionConfig, StudyConfig
from drone_nav.apps.study.creation import create_study
from drone_nav.apps.study.database import Study
from drone_nav.apps.study.systems import read_items
from tests.apps.study.scripted import ScriptedParticipant, create_app, create_episode, write_run


@pytest.fixture(scope="session")
def systems(tmp_path_factory):
    """Directories by system name. Of four episodes, one system succeeds in all and one in none."""
    directory, episodes = tmp_path_factory.mktemp("runs"), list(map(create_episode, range(4)))
    return {
        name: write_run(directory / name, episodes, progress)
        for name, progress in (("secret-good", 1), ("secret-poor", 0.3))
    }


@pytest.fixture
def create_rating_study(systems, tmp_path):
    """Creates `tmp_path`/study, by default with no attention checks."""

    def create(systems=systems, **settings):
        config = StudyConfig(**{"check_every": 0} | settings)
        create_study(tmp_path / "study", read_items(systems), config)
        return Study(tmp_path / "study")

    return create


@pytest.fixture
def create_collection_study(tmp_path):
    """Creates `tmp_path`/study, with four routes."""

    def create(**settings):
        episodes = list(map(create_episode, range(4)))
        create_collection(tmp_path / "study", episodes, CollectionConfig(**settings))
        return Study(tmp_path / "study")

    return create


@pytest.fixture
def open_link():
    """Opens a study's entry link. One application serves the study for the whole test."""
    get_app = cache(create_app)
    return lambda study, *args, **kwargs: ScriptedParticipant(
        study, get_app(study), *args, **kwargs
    )


@pytest.fixture
def enrol(open_link):
    def enrol_participant(*args, **kwargs):
        participant = open_link(*args, **kwargs)
        assert participant.give_consent().status_code == 303
        return participant

    return enrol_participant


@pytest.fixture
def advance_clock(monkeypatch):
    def advance(minutes):
        get_time = time.time
        monkeypatch.setattr(time, "time", lambda: get_time() + 60 * minutes)

    return advance


@pytest.fixture
def release_files(tmp_path):
    """A copy of the files that release 0.3.1 wrote."""
    source = Path(__file__).parents[2] / "fixtures" / "release-0.3.1"
    return source.copy(tmp_path / "release")

import json

import pytest

import drone_nav
from drone_nav import InputError
from drone_nav.task.record import MAX_UNKNOWN_KEYS

EPISODE = {
    "id": "a",
    "instruction": "go to the banana",
    "arena": {"landmarks": [{"kind": "banana", "x": 2, "y": 2}]},
    "start": {"x": 0.6, "y": 2, "yaw_deg": 0},
    "path": [[0.6, 2], [1.4, 2]],
}


@pytest.fixture
def read_episode(tmp_path):
    def read(arena=None, start=None, **changes):
        episode = EPISODE | changes
        episode["arena"] = EPISODE["arena"] | (arena or {})
        episode["start"] = EPISODE["start"] | (start or {})
        (path := tmp_path / "episodes.jsonl").write_text(json.dumps(episode))
        return drone_nav.read_episodes(path)[0]

    return read


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"arena": {"obstacles": []}}, "arena.obstacles = 'obstacles': unknown key; expected only"),
        ({"arena": {"width_m": 3}}, "arena.width_m = 'width_m': unknown key"),
        ({"arena": {"size": 3}}, "did you mean 'size_m'"),
        ({"arena": {"landmarks": [{"kind": "Box", "x": 1, "y": 1, "w": 2}]}}, "w = 'w': unknown"),
        ({"start": {"altitude": 1}}, "start.altitude = 'altitude': unknown key"),
        ({"start": {"z": 2.5}}, "start.z = 2.5: the ceiling"),
        ({"arena": {"size_m": [8, 1.5]}}, r"landmarks\[0\].y = 2.0: outside the arena"),
        ({"arena": {"size_m": [8, 0.2]}}, r"arena.size_m\[1\] = 0.2"),
        ({"arena": {"size_m": [8, 5, 3]}}, "arena.size_m"),
        ({"arena": {"size_m": "8"}}, "arena.size_m = '8'"),
        ({"max_steps": True}, "max_steps = True: this field is not a boolean"),
        ({"format": True}, "format = True: this field is not a boolean"),
        ({"id": False}, "id = False: this field is not a boolean"),
        (dict.fromkeys(map(str, range(100_000)), 0), f"limit of {MAX_UNKNOWN_KEYS} unknown keys"),
    ],
)
def test_invalid_episode_error_names_field(read_episode, changes, message):
    with pytest.raises(InputError, match=f"line 1, field .*{message}"):
        read_episode(**changes)


def test_null_selects_default_and_top_level_keys_are_ignored(read_episode):
    episode = read_episode(tags=None, max_steps=None, start={"z": None}, check={"refuse": True})
    assert episode == read_episode()


def test_rectangular_arena_and_heights_round_trip(read_episode):
    episode = read_episode(arena={"size_m": [8, 3], "height_m": 4}, start={"z": 3})
    assert episode.arena.extent_m.tolist() == [8, 3] and episode.start.get_height(0.7) == 3
    assert type(episode).model_validate_json(episode.model_dump_json()) == episode
    assert read_episode(arena={"size_m": [5, 5]}).arena.size_m == 5

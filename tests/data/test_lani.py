"""The LANI importer, on synthetic workspaces."""

import json
import math
import tracemalloc
from pathlib import Path

import numpy as np
import pytest
from scipy.stats import wasserstein_distance_nd

from drone_nav import InputError, evaluate, import_lani, read_episodes
from drone_nav.data.lani import listing
from drone_nav.data.lani.examples import EXAMPLE_KINDS
from drone_nav.data.lani.made_up import (
    LAYOUT,
    MOVES,
    create_record,
    write_json,
    write_resources,
    write_synthetic_workspace,
)
from drone_nav.data.lani.workspace import SPLITS
from drone_nav.evaluation.metrics import score_flight, score_flight_as_lani
from drone_nav.geometry.paths import resample_by_spacing
from drone_nav.io.output_directory import lock_output_directory
from drone_nav.sim.builtin.renderer import WATER, render_overhead
from drone_nav.task.flight import Flight

NO_START = dict.fromkeys(("start_x", "start_z", "start_rot"))


@pytest.fixture
def root(tmp_path):
    return tmp_path / "workspace" / "configs"


@pytest.fixture
def import_records(root, tmp_path):
    """Return a function that imports records as the test split: (episodes by id, notes)."""

    def run_import(*records, **options):
        if records:
            write_json(root / "test_annotations_7000.json", records)
        import_lani(root.parent, out=(out := tmp_path / "out"), **options)
        notes = (out / "skipped.txt").read_text(encoding="utf-8").splitlines()
        episodes = {episode.id: episode for episode in read_episodes(out / "test.jsonl")}
        assert all(episode.has_labels for episode in episodes.values())
        return episodes, [note for note in notes if not note.startswith("skipped split")]

    return run_import


@pytest.mark.parametrize("curve_prefix", ["anno_paths/anno", None])
@pytest.mark.parametrize("rot", [0, 90, 195, 300])
def test_import_preserves_handedness(root, import_records, rot, curve_prefix):
    """A landmark to the follower's left, and an L move, are to the drone's left."""
    left = math.radians(rot - 90)
    layout = {"landmarkName": ["Banana"], "xPos": [500 + 100 * math.sin(left)]}
    layout["zPos"] = [500 + 100 * math.cos(left)]
    episodes, _ = import_records(
        write_resources(root, create_record(1, start=(250, 250, rot)), layout, curve_prefix)
    )

    def to_body_frame(episode, point):
        yaw, (x, y) = math.radians(episode.start.yaw_deg), point - episode.start.xy
        return x * math.cos(yaw) + y * math.sin(yaw), y * math.cos(yaw) - x * math.sin(yaw)

    straight, leftwards, rightwards = (episodes[f"lani-1-0-{i}"] for i in range(3))
    banana = straight.arena.landmarks[0].xy
    assert to_body_frame(straight, banana) == pytest.approx((0, 0.47), abs=0.002)
    for episode, end in ((straight, (0.94, 0)), (leftwards, (0, 0.47)), (rightwards, (0, -0.66))):
        assert to_body_frame(episode, episode.points[-1]) == pytest.approx(end, abs=0.1)


def test_examples_follow_the_authors_rules(root, import_records, tmp_path):
    episodes, notes = import_records(
        write_resources(root, create_record(6045)), examples=EXAMPLE_KINDS
    )
    assert not notes and [(name[12:], e.tags) for name, e in episodes.items()] == [
        *((name, ("1-segment", "small")) for name in "012"),
        *((name, ("2-segment", "small")) for name in "34"),
        ("all", ("paragraph", "small")),
    ]
    pair, whole = episodes["lani-6045-0-4"], episodes["lani-6045-0-all"]
    assert pair.instruction == "it s left to the fence turn right and go on"
    assert (pair.start.x, pair.start.y, pair.start.yaw_deg) == (1.41, 2.35, 90)
    assert pair.path[-1] == (0.94, 3.008)  # a step short, as the last point is never used
    assert [stage.words for stage in whole.stages] == [(0, 5), (6, 11), (12, 16)]
    assert (whole.stage_ends, whole.max_steps) == ((10, 15, 22), 90)
    assert whole.arena.positions.tolist() == [[0.47, 1.88], [2.82, 2.35]]
    written = (tmp_path / "out/test.jsonl").read_text().splitlines()[0]
    assert not any(key in written for key in ("move", "format", "size_m", "lakes"))
    assert json.loads(written)["max_steps"] == 60


def test_a_segment_with_no_length_or_no_words_is_merged_with_its_neighbour(root, import_records):
    record = create_record(1, ("LL", "FFFF", "FFF", "FFFF", "RR"), ("a b", "c", ".", "d e", "f"))
    episodes, notes = import_records(
        write_resources(root, record), examples=("1-segment", "paragraph")
    )
    whole = episodes.pop("lani-1-0-all")
    assert [stage.words for stage in whole.stages] == [(0, 2), (3, 5)]
    assert whole.stage_ends == (4, 11)
    assert list(episodes) == ["lani-1-0-1", "lani-1-0-3"]
    assert ["too short" in note for note in notes] == [True, False, True]


@pytest.mark.parametrize(
    ("changes", "curve_prefix"),
    [
        ({}, None),
        (NO_START, None),
        (NO_START, "anno_paths/anno"),
        (NO_START | {"end_rot": None}, "anno_paths/anno"),
        (NO_START | {"end_rot": None}, "paths/random"),
    ],
)
def test_missing_poses_and_paths_are_recovered(root, import_records, changes, curve_prefix):
    moves = ("RRRRRR" + MOVES[0], *MOVES[1:])
    full = write_resources(root, create_record(1, moves))
    episodes, notes = import_records(
        full, write_resources(root, create_record(2, moves, **changes), curve_prefix=curve_prefix)
    )
    assert not notes
    for index in range(5):
        expected, actual = episodes[f"lani-1-0-{index}"], episodes[f"lani-2-0-{index}"]
        assert (actual.start, actual.path) == (expected.start, expected.path)


def test_a_synthetic_record_is_in_config_units(root, import_records):
    record = {"id": "3", "instructions": ["go"], "moves": [], "end_x": [250], "end_z": [400]}
    record |= {"start_x": [250], "start_z": [240], "start_rot": [0]}
    curve = {"x_array": [250] * 6, "z_array": list(range(240, 480, 40))}
    (episode,) = import_records(
        write_resources(root, (record, curve), curve_prefix="paths/random")
    )[0].values()
    assert (episode.start.x, episode.start.y, episode.path[-1]) == (1.175, 1.128, (1.175, 1.88))


def test_inconsistent_moves_fall_back_to_the_generated_path(root, import_records):
    record, curve = create_record(1)
    record["moves"] = ("F" * 15, *MOVES[1:])
    episodes, (note,) = import_records(
        write_resources(root, (record, curve), curve_prefix="paths/random")
    )
    assert len(episodes) == 5 and "segment 0 miss its end by 0.47 m" in note


def test_lake_discs_cover_the_water_cells(root, import_records):
    cells = [(x, y) for x in range(10, 90) for y in range(70 - x // 4, 85 - x // 4)]
    layout = LAYOUT | {"lakeCoords": [{"y": y, "x": x} for x, y in cells]}
    arena = import_records(
        write_resources(root, create_record(1), layout | {"isEnabled": [False, True]})
    )[0]["lani-1-0-0"].arena
    assert len(arena.lakes) <= 24 and [landmark.kind for landmark in arena.landmarks] == ["Gorilla"]
    image = render_overhead(arena, 100, 0).astype(int)
    drawn = {(x, 99 - row) for row, x in np.argwhere(abs(image - WATER).max(axis=2) < 30)}
    assert len(drawn & set(cells)) / len(drawn | set(cells)) > 0.8


@pytest.mark.parametrize(
    ("name", "annotations", "resources"),
    [
        ("4000", "configs/annotation_results.json", "configs"),
        ("6000", "configs/{}_annotations_6000.json", "configs"),
        ("7000", "{}_annotations_7000.json", "."),
        ("few/8000", "configs/corpora/few/{}_annotations_8000.json", "configs"),
        ("ciff/6000", "data/nav_drone/{}_annotations_6000.json", "data/nav_drone"),
        ("ciff/6000", "data/nav_drone/{}_annotations_6000.json", "../elsewhere"),
    ],
)
def test_every_release_keeps_its_splits(cli, name, annotations, resources):
    (workspace := Path("workspace")).mkdir()
    splits = {
        split: [write_resources(workspace / resources, create_record(number))]
        for split, number in zip(SPLITS, (6168, 6169, 2), strict=True)
    }
    for split, records in splits.items():
        write_json(
            workspace / annotations.format(split), records if "{}" in annotations else splits
        )
    write_json(workspace / "configs/tmp/train.json", {"a cache": []})
    extra = ("--resources", "elsewhere") * ("elsewhere" in resources)
    status, output, _ = cli("import", "lani", workspace, "--out", "out", *extra)
    assert status == 0 and f"Release {name}." in output and "Nothing was skipped" in output
    actual = [read_episodes(f"out/{split}.jsonl") for split in SPLITS]
    assert [episodes[-1].id for episodes in actual] == [f"lani-{n}-0-4" for n in (6168, 6169, 2)]
    assert ["small" in episodes[0].tags for episodes in actual] == [False, True, False]


def test_ciff_opens_the_files_that_a_record_names(root, import_records):
    directory = root.parent / "data/nav_drone"
    write_resources(directory, create_record(9))
    names = ("configs/random_config_9.json", "../nav_drone/configs/random_config_9.json")
    records = [create_record(1, config_file=name)[0] for name in names]
    write_json(directory / "test_annotations_6000.json", records)
    episodes, (note,) = import_records()
    assert len(episodes) == 5 and "is not a file within" in note


def test_the_highest_release_is_the_default(root, tmp_path):
    for number in (6000, 7000):
        write_json(
            root / f"dev_annotations_{number}.json", [write_resources(root, create_record(number))]
        )
    assert import_lani(root.parent, out=tmp_path / "a").release == "7000"
    import_lani(root.parent, out=tmp_path / "b", release="6000")
    assert read_episodes(tmp_path / "b/dev.jsonl")[0].id == "lani-6000-0-0"
    write_json(root / "corpora/other/dev_annotations_7000.json", [])
    with pytest.raises(InputError, match="one of 6000, 7000, other/7000"):
        import_lani(root.parent, out=tmp_path / "c")


def test_small_sets_invalid_records_and_repeated_ids(root, import_records):
    records = (write_resources(root, create_record(n, valid=False)) for n in (6045, 7, 6045))
    episodes, notes = import_records(*records, small=True, keep_invalid=True, examples="paragraph")
    assert list(episodes) == ["lani-6045-0-all", "lani-6045-1-all"] and not notes


@pytest.mark.parametrize(
    ("changes", "file", "content", "cause"),
    [
        ({"valid": False}, None, None, "marked invalid"),
        ({"end_x": None}, None, None, "field end_x: missing"),
        ({"end_z": [250]}, None, None, "1 long, but instructions is 3"),
        ({"end_x": [240, 900, 240]}, None, None, "end_x[1] = 900.0: outside the field"),
        ({"end_rot": [0, math.nan, 0]}, None, None, "end_rot[1] = nan"),
        ({}, "configs/random_config_2", None, "random_config_2.json: No such file"),
        ({}, "configs/random_config_2", LAYOUT | {"landmarkName": ["Jet", "Yeti"]}, "'Yeti'"),
        ({}, "configs/random_config_2", LAYOUT | {"lakeCoords": [{"x": 1}]}, "lakeCoords[0]"),
        ({}, "anno_paths/anno_curve_2", {"x_array": [1, 2], "z_array": []}, "z_array"),
        ({"end_x": [270] * 3}, "anno_paths/anno_curve_2", None, "do not lead to its end"),
    ],
)
def test_import_skips_only_the_invalid_record(root, import_records, changes, file, content, cause):
    records = [
        write_resources(root, create_record(n, **(changes if n == 2 else {}))) for n in (1, 2, 3)
    ]
    if content:
        write_json(root / f"{file}.json", content)
    elif file:
        (root / f"{file}.json").unlink()
    episodes, (note,) = import_records(*records)
    assert len(episodes) == 10 and "record 2 (id '2')" in note and cause in note


@pytest.mark.parametrize("broken", ["null", '{"id": "2" "valid": true}', '{"id": "2', "[7]"])
def test_import_skips_non_object_record_in_windows_file(root, import_records, monkeypatch, broken):
    monkeypatch.setattr(listing, "BUFFER_LENGTH", 500)
    valid_json = [json.dumps(write_resources(root, create_record(number))) for number in range(8)]
    text = ",\r\n".join([*valid_json[:5], broken, *valid_json[5:]])
    (root / "test_annotations_7000.json").write_bytes(f"[\r\n{text}]\r\n".encode("utf-8-sig"))
    episodes, (note,) = import_records()
    assert len(episodes) == 40 and "line 7, record 6" in note


@pytest.mark.parametrize(
    ("content", "arguments", "cause"),
    [
        (None, (), "no LANI annotations"),
        (b"", (), "json, line 1: expected the train split's list"),
        (b'{"train": [GOOD], "test": [GOOD,\n{"id', (), "line 2: expected a whole record"),
        (b'{"train": [GOOD,], "dev": [GOOD, GOOD]}', (), "expected a whole record"),
        (b'{"train": [GOOD]} []', (), "expected the end of the file"),
        (b'{"train": ["\xe9"]}', (), "not UTF-8"),
        (b'{"train": [{"id": 1}]}', (), "field instructions: missing"),
        (b'{"train": [GOOD]}', ("--examples", "3"), "choose among 1-segment"),
        (b'{"train": [GOOD]}', ("--release", "9"), "no release '9'"),
        (b'{"train": [GOOD]}', ("--resources", "nowhere"), "holds no layouts"),
    ],
)
def test_bad_input_prints_one_error_and_writes_no_file(cli, root, content, arguments, cause):
    valid_json = json.dumps(write_resources(root, create_record(1))).encode()
    if content is not None:
        (root / "annotation_results.json").write_bytes(content.replace(b"GOOD", valid_json))
    status, _, errors = cli("import", "lani", root.parent, "--out", "out", *arguments)
    assert status == 2 and cause in errors and errors.count("\n") == 1
    assert not list(Path().glob("out/*"))


def test_a_large_split_continues_in_further_files_and_none_is_overwritten(tmp_path, monkeypatch):
    monkeypatch.setattr("drone_nav.api.import_lani.MAX_FILE_BYTES", 50_000)
    write_synthetic_workspace(tmp_path, 7)
    files = (result := import_lani(tmp_path, out=tmp_path / "out")).episodes
    assert tmp_path / "out/train-2.jsonl" in files
    assert files.total() + result.notes["skipped example: too short"] == 33 + 26
    assert all(len(read_episodes(p)) == files[p] and p.stat().st_size <= 50_000 for p in files)
    with pytest.raises(InputError, match="already exists"):
        import_lani(tmp_path, out=tmp_path / "out")


def test_an_annotation_file_is_streamed(tmp_path):
    (path := tmp_path / "train.json").write_text(json.dumps([{"id": "1" * 10_000}] * 1000))
    tracemalloc.start()
    count = sum(1 for _ in listing.read_entries(path, "train"))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert count == 1000 and peak < path.stat().st_size / 2


def test_lani_scoring_needs_no_stop_and_allows_50_steps(root, import_records):
    episode = import_records(write_resources(root, create_record(1)))[0]["lani-1-0-0"]

    def create_arrival(steps):
        return Flight("", episode.points[[0] * steps + [-1]], stopped=False)

    assert not score_flight(episode, create_arrival(50)).success
    assert score_flight_as_lani(episode, create_arrival(50)).success
    assert not score_flight_as_lani(episode, create_arrival(51)).success
    assert score_flight_as_lani(
        episode.model_copy(update={"max_steps": 90}), create_arrival(51)
    ).success
    flown = episode.points[0] + np.random.default_rng(0).normal(0.1, 0.1, (4, 2)).cumsum(axis=0)
    exact = wasserstein_distance_nd(
        resample_by_spacing(episode.points, 0.02), resample_by_spacing(flown, 0.02)
    )
    assert score_flight_as_lani(episode, Flight("", flown, True)).emd == pytest.approx(
        exact, abs=0.003
    )


def test_evaluate_takes_the_scoring_and_records_it(cli, root, import_records):
    episode = import_records(write_resources(root, create_record(1)))[0]["lani-1-0-0"]
    near = [episode.model_copy(update={"path": episode.path[:3], "max_steps": 1})]
    for scoring, success in (("standard", False), ("lani", True)):
        assert evaluate(near, policy="average", scoring=scoring).scores[0][0] == success
    command = ("evaluate", "out/test.jsonl", "--policy", "oracle", "--out", "flown", "--scoring")
    assert cli(*command, "paper")[0] == 2 and cli(*command, "lani")[0] == 0
    summary = json.loads(Path("flown/summary.json").read_text())
    assert summary["scoring"] == "lani" and summary["tags"]["2-segment"]["success"]["mean"] == 1


def test_import_refuses_a_locked_output_directory(root, tmp_path):
    write_json(root / "test_annotations_7000.json", [write_resources(root, create_record(1))])
    with lock_output_directory(tmp_path / "out"), pytest.raises(InputError, match="another run"):
        import_lani(root.parent, out=tmp_path / "out")

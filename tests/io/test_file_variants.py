"""A file saved by Windows, an editor or a spreadsheet gives the canonical result, or one error."""

import os
import re
from pathlib import Path

import pytest

from drone_nav import InputError
from drone_nav.api.vehicles import load_airsim_config, resolve_vehicle
from drone_nav.apps.study.config import StudyConfig, read_config
from drone_nav.apps.study.systems import read_items
from drone_nav.assets.catalogue_files import read_catalogue
from drone_nav.data.lani import listing
from drone_nav.io.text_files import read_text
from drone_nav.real.camera import calibration
from drone_nav.task.episode_files import DEMO_SCENE, read_scene
from drone_nav.task.flight import read_flights
from drone_nav.training.config import load_config

GUIDE = (Path(__file__).parents[2] / "docs/cage.md").read_text(encoding="utf-8")
CAGE = GUIDE.split("```yaml\n")[1].split("```")[0]
INTRINSICS = "width: 640\nheight: 480\nfx: 355.5\nfy: 355.5\ncx: 319.5\ncy: 239.5\n"
CRATE = "Crate:\n  names: [crate]\n  parts: [[box, [0.2, 0.2, 0.2], [0, 0, 0.1], red]]\n"
FLIGHT = '{"id": "a1", "positions": [[0.6, 2.0]], "stopped": true}\n'


@pytest.fixture(autouse=True)
def change_to_temporary_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write_file(text, name="file.yaml", encoding="utf-8"):
    (path := Path(name)).write_bytes(text.encode(encoding))
    return path


def get_error_message(reader, *arguments):
    with pytest.raises(InputError) as error:
        reader(*arguments)
    assert "\n" not in str(error.value)
    return str(error.value)


def load_cage(text):
    write_file(INTRINSICS, "camera.yaml")
    return resolve_vehicle(str(write_file(text)))


def create_alias_chain(form, count):
    """Return YAML in which each of `count` lines refers to the previous one as `*` in `form`."""
    lines = (f"a{n + 1}: &a{n + 1} {form.replace('*', f'*a{n}')}\n" for n in range(count))
    return "a0: &a0 {x: 1}\n" + "".join(lines)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("type: mavlink", "\ufefftype: MAVLink"),
        ("\n", "\r\n"),
        ("\n", " \t\n\t\n"),
        (": ", ":\t"),
        (": ", ":\xa0"),
        ("  # target", "\t# target"),
        ("px4", "PX4"),
        ("up: z", "up: Z"),
        ("yaw_deg: 45", "yaw_deg: 045"),
        ("source: 0", 'source: "0"'),
        ("camera.yaml", ".\\camera.yaml"),
        ("[-1.0, 5.7], y: [-1.0, 5.7]", "&side [-1.0, 5.7], y: *side"),
    ],
)
def test_cage_file_variant_equals_the_canonical_file(old, new):
    assert old in CAGE
    assert load_cage(CAGE.replace(old, new)) == load_cage(CAGE)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("  body", "\tbody", "line 10: .*not tabs"),
        ("drone\n", "\u201cdrone\u201d\n", "line 10: .*straight quotes.*body"),
        ("drone\n", "!!bool drone\n", "line 10: .*in quotes"),
        ("drone\n", "drone\x1a\n", "line 10: .*control character"),
        ("camera.yaml", r'"C:\Users\camera.yaml"', "line 16: .*single quotes.*calibration"),
        ("camera.yaml", r'"lab\top.yaml"', "line 16: .*single quotes.*calibration"),
        ("camera.yaml", r'"lab\new.yaml"', "new.yaml.*single quotes"),
        ("camera.yaml", ".", "a directory"),
        ("latency_s: 0.1", "latency_s: 0,1", "line 17, field camera.latency_s = '0,1'.*point"),
        ("x: 0.4", "x: 0,4", "line 27: .*point.*x: 0,4"),
        ("pitch_deg: 15", "pitch_deg: 1:00", "line 19, field camera.pitch_deg = '1:00'"),
        ("battery", "---\nbattery", "line 29: .*a single document"),
    ],
)
def test_ambiguous_cage_file_is_refused(old, new, message):
    assert re.search(message, get_error_message(load_cage, CAGE.replace(old, new)))


@pytest.mark.parametrize("code", ["0123", "1_0", "12:30", "2027-13-45"])
def test_completion_code_is_not_parsed_as_a_number_or_date(code):
    assert (
        read_config(write_file(f"completion_code: {code}"), StudyConfig()).completion_code == code
    )


@pytest.mark.parametrize(
    "text",
    [
        create_alias_chain("[*, *, *, *]", 15),
        create_alias_chain("{<<: [*, *, *, *]}", 9).replace("{x: 1}", "{x: 1234567890}"),
        create_alias_chain("[*]", 30),
        f"a: &a {'x' * 2000}\nextends: [{'*a, ' * 600}]",
        "extends: &a [*a]",
        "extends: " + "[" * 100 + "]" * 100,
    ],
    ids=["lists", "merges", "chain", "long text", "loop", "brackets"],
)
def test_yaml_over_the_size_or_depth_limit_is_refused(text):
    assert re.match(
        r"file.yaml, line \d+: .*the limit of", get_error_message(load_config, write_file(text))
    )


def test_duplicate_asset_is_refused():
    path = write_file("type: AirSim\nassets:\n  Banana: {name: a}\n  banana: {name: b}\n")
    assert "line 4, field assets.banana" in get_error_message(load_airsim_config, str(path))


def test_shape_name_is_case_insensitive():
    assert read_catalogue(write_file(CRATE.replace("box", "Box"))) == read_catalogue(
        write_file(CRATE)
    )


@pytest.mark.parametrize("name", ['"!!"', "__", '""'])
@pytest.mark.parametrize(("old", "line"), [("Crate", 1), ("crate", 2)])
def test_name_without_words_is_refused(old, line, name):
    assert f"line {line}" in get_error_message(read_catalogue, write_file(CRATE.replace(old, name)))


@pytest.mark.parametrize("name", ["a.obj", "a.mtl"])
def test_utf_16_mesh_is_refused(name):
    write_file("mtllib a.mtl\nusemtl a\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n", "a.obj")
    write_file("newmtl a\nKd 1 0 0\n", "a.mtl")
    write_file(Path(name).read_text(), name, "utf-16")
    path = write_file("Sail: {names: [sail], mesh: a.obj}")
    assert f"{name} is not UTF-8" in get_error_message(read_catalogue, path)


def test_concatenated_files_with_byte_order_marks_are_read():
    path = write_file(f"\ufeff{FLIGHT}\ufeff{FLIGHT.replace('a1', 'a2')}", "flights.jsonl")
    assert [flight.id for flight in read_flights(path)] == ["a1", "a2"]


def test_empty_flights_file_is_refused():
    write_file("", "flights.jsonl")
    assert "holds no flights" in get_error_message(read_items, {"ours": Path()})


@pytest.mark.parametrize(
    ("text", "fragment"),
    [
        ("\n", "empty"),
        ("[" * 100_000, "nested too deeply"),
        ('{"arena": ' + '{"a":\n' * 600 + "1" + "}" * 601, "field arena.a"),
    ],
    ids=["empty", "too deep for JSON", "too deep to find a line"],
)
def test_empty_or_deeply_nested_scene_is_refused(text, fragment):
    assert fragment in get_error_message(read_scene, write_file(text, "scene.json"))


@pytest.mark.skipif(os.name != "posix", reason="reads a device")
def test_size_limit_applies_to_a_stream():
    assert "limit of 1 MB" in get_error_message(read_text, Path("/dev/zero"), 1)


def test_size_limits_apply_to_images_and_annotations(monkeypatch):
    monkeypatch.setattr(calibration, "MAX_IMAGE_MB", 0)
    monkeypatch.setattr(listing, "MAX_ANNOTATIONS_MB", 0)
    assert "the limit" in get_error_message(calibration.calibrate_camera, [DEMO_SCENE], (9, 6))
    assert "the limit" in get_error_message(list, listing.read_entries(DEMO_SCENE, "test"))
    assert "not an image" in get_error_message(
        calibration.calibrate_camera, [write_file("", "a.png")], (9, 6)
    )


def test_line_number_is_correct_after_long_whitespace(monkeypatch):
    monkeypatch.setattr(listing, "BUFFER_LENGTH", 4)
    (entry,) = listing.read_entries(write_file("[" + "\n" * 20_000 + "{}]", "test.json"), "test")
    assert entry.location == "test.json, line 20001, record 1"

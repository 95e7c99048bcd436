import base64
import io
import json
import pickle
import re
import shutil
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
import trimesh
from PIL import Image

import drone_nav
from drone_nav.api import landmarks, study_server
from drone_nav.api.vehicles import resolve_simulators
from drone_nav.assets import mesh_files
from drone_nav.assets.catalogue import BUILT_IN_CATALOGUE, Catalogue, load_built_in_classes
from drone_nav.assets.catalogue_files import read_catalogue
from drone_nav.assets.meshes import MAX_FACES, build_mesh
from drone_nav.assets.stored_catalogue import StoredClass, decode_class, encode_class
from drone_nav.errors import InputError
from drone_nav.io.validation import validate_input
from drone_nav.sim.builtin.contact_sheet import render_landmark
from drone_nav.sim.builtin.renderer import render_overhead
from drone_nav.task.world import World

ROOT = Path(__file__).parents[2]
EXAMPLE = ROOT / "examples/landmarks/catalogue.yaml"
CUBE = "[[box, [0.4, 0.4, 0.4], [0, 0, 0.2], {}]]"
SHEET = "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nf 1 2 3 4\n"
EPISODE = {
    "id": "a",
    "instruction": "go to the teapot",
    "arena": {"landmarks": [{"kind": "teapot", "x": 2, "y": 2}]},
    "start": {"x": 0.6, "y": 2, "yaw_deg": 0},
    "path": [[0.6, 2], [1.4, 2]],
}


@pytest.fixture(scope="module")
def example_classes():
    return read_catalogue(EXAMPLE)


@pytest.fixture
def write_catalogue(tmp_path):
    """Writes a catalogue of one class, with `fields` from line 3 on."""

    def write(*fields, kind="Thing", names="[thing]"):
        lines = [f"{kind}:", f"names: {names}", *fields]
        (path := tmp_path / "own.yaml").write_text("\n  ".join(lines))
        return path

    return write


def find_magenta(image):
    red, green, blue = np.moveaxis(np.asarray(image, int), -1, 0)
    return (red > green + 30) & (blue > green + 30)


def test_custom_classes_follow_the_built_in_ones_and_are_rendered(example_classes, scene):
    catalogue = Catalogue(example_classes)
    assert list(catalogue) == [*BUILT_IN_CATALOGUE, "Teapot", "RubberDuck", "Rocket"]
    assert list(catalogue.indices.values()) == list(range(66))
    assert catalogue.resolve_kind("TEAPOT") == "Teapot"
    points = np.concatenate([build_mesh(entry).vertices for entry in catalogue.values()])
    assert np.hypot(*points.T[:2]).max() < 0.300001 and points[:, 2].max() < 0.550001
    assert (
        render_landmark("Banana", 24, catalogue).tobytes()
        == render_landmark("Banana", 24).tobytes()
    )
    assert (
        find_magenta(
            render_overhead(scene(("Teapot", 2, 2), catalogue=catalogue).arena, 100, 0)
        ).sum()
        > 20
    )
    assert build_mesh(example_classes["RubberDuck"]).vertices[:, 2].max() == pytest.approx(
        0.42, abs=2e-4
    )


def test_add_landmarks_replaces_a_class_and_keeps_its_index(write_catalogue, example_classes):
    drone_nav.add_landmarks(write_catalogue("parts: " + CUBE.format("gold")))
    drone_nav.add_landmarks(EXAMPLE)
    before = landmarks.get_catalogue()
    assert before.extend(example_classes) == before
    edited = write_catalogue("parts: " + CUBE.format("magenta"), kind="THING", names="[Big  Block]")
    assert drone_nav.add_landmarks(edited) == ["Thing"]
    after = landmarks.get_catalogue()
    assert after.indices["Thing"] == 63 and after["Thing"].names == ("big block",)
    assert find_magenta(render_landmark("Thing", 24, after)).any()
    assert not find_magenta(render_landmark("Thing", 24, before)).any()
    with pytest.raises(InputError, match="built-in"):
        after.extend({"banana": example_classes["Teapot"]})


def test_classes_round_trip_through_json_and_to_child_processes(example_classes):
    for kind in (*example_classes.values(), *load_built_in_classes().values()):
        decoded = decode_class(
            StoredClass.model_validate_json(encode_class(kind).model_dump_json())
        )
        assert decoded == kind == pickle.loads(pickle.dumps(kind))


@pytest.mark.parametrize(
    ("field", "damage"),
    [
        ("faces", lambda data: b"\xff\xff" + data[2:]),
        ("faces", lambda data: bytes(len(data))),
        ("vertices", lambda data: data[:-6]),
        ("vertices", lambda data: data[:-1]),
        ("vertices", lambda data: b"\xff\x7f" + data[2:]),
        ("colours", lambda data: data[:-3]),
    ],
)
def test_a_damaged_stored_mesh_is_refused(example_classes, field, damage):
    given = encode_class(example_classes["Rocket"]).model_dump()
    given["mesh"][field] = base64.b64encode(damage(base64.b64decode(given["mesh"][field]))).decode()
    with pytest.raises(InputError, match="damaged"):
        validate_input(StoredClass, given, "model")


def test_an_open_miswound_degenerate_mesh_shows_from_both_sides(write_catalogue, tmp_path):
    masks = []
    for faces in ("f 1 2 3 4", "f 4 3 2 1", "f 1 2 3\nf 4 3 1\nf 1 1 2\nf 1 2 5\nf 3 2 1"):
        (tmp_path / "m.obj").write_text(SHEET.replace("f 1 2 3 4", f"v 9 0 0\n{faces}"))
        drone_nav.add_landmarks(write_catalogue("mesh: m.obj", "colour: magenta"))
        masks.append(find_magenta(render_landmark("Thing", 32, landmarks.get_catalogue())))
    assert masks[0].sum() > 100 and all((each == masks[0]).all() for each in masks)


@pytest.mark.parametrize("file_type", ["obj", "glb"])
@pytest.mark.parametrize("colour_source", ["vertices", "texture"])
def test_a_dense_mesh_is_simplified_and_keeps_its_colours_upright(
    write_catalogue, tmp_path, file_type, colour_source
):
    ball = trimesh.creation.icosphere(4)
    up = ball.vertices[:, 1]
    if colour_source == "vertices":
        ball.visual.vertex_colors = np.where(up[:, None] > 0, [255, 0, 0], [0, 0, 255]).astype("u1")
    else:
        image = Image.fromarray(np.array([[[255, 0, 0]], [[0, 0, 255]]], np.uint8))
        material = trimesh.visual.material.SimpleMaterial(image, diffuse=(255, 255, 255))
        uv = np.column_stack([0 * up, 0.5 + 0.4 * up])
        ball.visual = trimesh.visual.TextureVisuals(uv, material)
    ball.apply_scale(70).apply_translation([500, -20, 3]).export(tmp_path / f"m.{file_type}")
    mesh = build_mesh(read_catalogue(write_catalogue(f"mesh: m.{file_type}"))["Thing"])
    heights = mesh.vertices[mesh.faces, 2].mean(axis=1)
    assert MAX_FACES < len(mesh.faces) <= 2 * MAX_FACES
    assert mesh.vertices.min(axis=0) == pytest.approx([-0.275, -0.275, 0], abs=0.01)
    assert (mesh.colours[heights > 0.32] == (255, 0, 0)).all()
    assert (mesh.colours[heights < 0.23] == (0, 0, 255)).all()


def test_relative_indices_count_back_from_their_own_line(tmp_path):
    text = "".join(f"v 0 0 {z}\nv 1 0 {z}\nv 0 1 {z}\nf -3 -2 -1\n" for z in (0, 5))
    (path := tmp_path / "m.obj").write_text(text)
    assert set(mesh_files.read_mesh(path, None).corners[..., 2].flat) == {0, 5}


def test_a_mesh_saved_on_windows_reads_the_same(example_classes, tmp_path):
    shutil.copytree(EXAMPLE.parent, tmp_path, dirs_exist_ok=True)
    for path in tmp_path.glob("teapot.*"):
        text = path.read_bytes().replace(b" ", b"\t").replace(b"\n", b" # caf\xe9\r\n  ")
        path.write_bytes(b"\xef\xbb\xbf" + text)
    assert read_catalogue(tmp_path / EXAMPLE.name) == example_classes


@pytest.mark.parametrize(
    ("fields", "obj", "message"),
    [
        (["mesh: gone.obj"], "", "line 3, field Thing.mesh = 'gone.obj': there is no file"),
        (["mesh: m.stl"], "", "expected an .obj or .glb"),
        (["mesh: m.glb"], SHEET, "damaged, or not in GLB format"),
        (["mesh: m.obj"], "hello", "holds no faces"),
        (["mesh: m.obj"], SHEET + "f 1 2 9", "damaged"),
        (["mesh: m.obj"], SHEET.replace("v 1 1", "v nan 1"), "not a finite number"),
        (["mesh: m.obj"], "v 0 0 0\nv 1 0 0\nf 1 2 2", "none of its faces has an area"),
        (["mesh: m.obj"], "mtllib gone.mtl\n" + SHEET, "gone.mtl; supply it"),
        (["mesh: m.obj", "height_m: 0.5", "up: z"], SHEET, "line 4, field Thing.height_m = 0.5"),
        (["mesh: m.obj", "height_m: 30"], SHEET, "line 4, field Thing.height_m = 30"),
        (["mesh: m.obj", "colour: #ff0000"], SHEET, "line 4, field Thing.colour = None: put it"),
        (["mesh: m.obj", "color: red"], SHEET, "did you mean 'colour'"),
        (["mesh: m.obj", "looks: [a red]"], SHEET, "line 4, field Thing.looks[0] = 'a red'"),
        (["mesh: m.obj", "parts: " + CUBE.format("red")], SHEET, "not both"),
        ([], "", "line 1, field Thing"),
        (["parts: " + CUBE.format("reddish")], "", "field Thing.parts[0][3] = 'reddish'"),
        (["parts:", "- [box, [1, 1, 1], [0, 0, 0], red]"], "", "line 4, field Thing.parts[0] ="),
        (["parts: [[box, [0, 0.1, 0.1], [0, 0, 0], red]]"], "", "parts[0][1][0] = 0"),
        (["parts: " + CUBE.format("red") + "\nformat: 2"], "", "line 4, field format = 2"),
        (["parts: " + CUBE.format("red") + "\nbANANA: {}"], "", "'Banana' is a built-in kind"),
        (["parts: " + CUBE.format("red") + "\nlake: {}"], "", "line 4, field lake = 'lake'"),
        (["parts: " + CUBE.format("red") + "\nTHING: {}"], "", "the same kind as 'Thing'"),
    ],
)
def test_invalid_catalogue_error_names_line_and_field(
    write_catalogue, tmp_path, fields, obj, message
):
    for name in ("m.obj", "m.glb"):
        (tmp_path / name).write_text(obj)
    with pytest.raises(InputError, match=f"own.yaml, .*{re.escape(message)}"):
        drone_nav.add_landmarks(write_catalogue(*fields))
    assert landmarks.get_catalogue() == BUILT_IN_CATALOGUE


@pytest.mark.parametrize("limit", ["MAX_FILE_MB", "MAX_TRIANGLES"])
def test_a_mesh_past_a_limit_is_refused(monkeypatch, limit):
    monkeypatch.setattr(mesh_files, limit, 0)
    with pytest.raises(InputError, match="the limit of 0"):
        read_catalogue(EXAMPLE)


def test_documented_catalogue_renders_and_is_not_overwritten(cli, tmp_path):
    shutil.copytree(EXAMPLE.parent, tmp_path, dirs_exist_ok=True)
    page = (ROOT / "docs/landmarks.md").read_text(encoding="utf-8")
    Path("own.yaml").write_text(re.findall("```yaml\n(.*?)```", page, re.S)[0])
    status, output, _ = cli("landmarks", "own.yaml", "--out", "sheet.png")
    assert status == 0 and "Snowman" in output
    assert find_magenta(Image.open("sheet.png")).any()
    assert cli("landmarks", "own.yaml", "--out", "sheet.png")[0] == 2


def test_study_renders_custom_classes_without_catalogue_file(cli, monkeypatch):
    Path("e.jsonl").write_text(json.dumps(EPISODE))
    evaluate = ("evaluate", "e.jsonl", "--policy", "oracle", "--out", "flown")
    status, _, errors = cli(*evaluate)
    assert status == 2 and "--landmarks" in errors
    assert cli("--landmarks", EXAMPLE, *evaluate)[0] == 0
    monkeypatch.setattr(landmarks, "_default_catalogue", BUILT_IN_CATALOGUE)
    assert cli("study", "create", "flown", "--out", "study")[0] == 0
    monkeypatch.setattr(study_server, "run_server", lambda site, *_: sites.append(site))
    sites = []
    assert cli("study", "serve", "study")[0] == 0 and not landmarks.get_catalogue().custom
    image = sites[0].test_client().get("/landmarks/Teapot.jpg").data
    assert find_magenta(Image.open(io.BytesIO(image))).sum() > 500

    shutil.copytree("flown", "other")
    (path := Path("other/landmarks.json")).write_text(path.read_text().replace("kettle", "urn"))
    status, _, errors = cli("study", "create", "flown", "other", "--out", "both")
    assert status == 2 and "another landmark of this name" in errors


def test_airsim_renders_parts_and_requires_an_asset_for_a_mesh(
    serve, example_classes, write_catalogue, scene
):
    def capture_frame(server, kind, blind=False):
        with closing(resolve_simulators(server.url).first(World(), 1, blind=blind)) as drone:
            return drone.reset(
                np.arange(1), [scene((kind, 2.2, 2.35), catalogue=catalogue)], [0]
            ).image[0]

    plain_server = serve()
    catalogue = Catalogue(
        example_classes | read_catalogue(write_catalogue("parts: " + CUBE.format("magenta")))
    )
    assert find_magenta(capture_frame(plain_server, "Thing")).sum() > 50
    assert find_magenta(capture_frame(serve(catalogue=catalogue), "Teapot")).sum() > 50
    with pytest.raises(InputError, match=r"assets: \{Teapot: .*airsim serve"):
        capture_frame(plain_server, "Teapot")
    capture_frame(plain_server, "Teapot", blind=True)


def test_trimesh_is_imported_lazily():
    code = "import sys, drone_nav.assets.catalogue_files; sys.exit('trimesh' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)

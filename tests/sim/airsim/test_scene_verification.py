"""A scene that AirSim renders incorrectly is an error before any flight."""

import os
import stat
import sys
from pathlib import Path

import cv2
import numpy as np
import pytest

import drone_nav
from drone_nav.assets.meshes import Mesh
from drone_nav.errors import VehicleFault
from drone_nav.sim.airsim import wire
from drone_nav.sim.airsim.settings import create_settings
from drone_nav.task.world import World
from tests.sim.airsim.helpers import ScriptedPolicy, create_episode
from tests.sim.helpers import ONE_SLOT

SCENE_FAULTS = {
    "unreadable-textures": "cannot read the texture files",
    "missing-shapes": "no sphere",
    "oversized-sphere": "sphere asset 'Sphere' is not a centred sphere",
}


def filter_frames(server, image_filter):
    scene = server.simulation.scene
    render_frame = scene.render_frame
    scene.render_frame = lambda *arguments: image_filter(render_frame(*arguments))


@pytest.mark.parametrize(("fault", "expected"), SCENE_FAULTS.items())
def test_evaluate_fails_before_flying(serve, fault, expected):
    server, policy = serve(faults=[fault]), ScriptedPolicy([(0, 0)])
    with pytest.raises(drone_nav.DroneNavError, match=expected):
        drone_nav.evaluate([create_episode()], policy=policy, vehicle=server.url)
    assert policy.reset_count == 0 and not server.simulation.scene.actors


@pytest.mark.parametrize(("fault", "expected"), SCENE_FAULTS.items())
def test_check_fails_and_saves_frame(serve, cli, fault, expected):
    status, output, _ = cli("airsim", "check", "--vehicle", serve(faults=[fault]).url)
    assert status == 1 and any("WRONG" in line and expected in line for line in output.splitlines())
    assert Path("runs/check-1/frame-1.png").exists()


@pytest.mark.parametrize("asset", ["Cube", "Cylinder", "Cone"])
@pytest.mark.parametrize(("scale", "offset_m"), [(0.01, 0), (0.7, 0), (1.4, 0), (1, 0.5)])
def test_asset_with_wrong_size_or_origin_is_named(serve, open_vehicle, asset, scale, offset_m):
    meshes = (server := serve()).simulation.scene.asset_meshes
    vertices, *faces_and_colours = meshes[asset]
    meshes[asset] = Mesh(scale * vertices + (0, 0, offset_m), *faces_and_colours)
    with pytest.raises(VehicleFault, match=f"verification: its \\w+ asset '{asset}'[^;]*$"):
        open_vehicle(server)


def test_swapped_colour_channels_are_detected(serve, open_vehicle):
    filter_frames(server := serve(), lambda image: image[..., ::-1])
    with pytest.raises(VehicleFault, match=r"renders a red object as RGB \(0, 0, "):
        open_vehicle(server)


@pytest.mark.parametrize(("gamma", "gain", "haze"), [(2.2 / 1.4, 0.6, 0), (0.6, 1.0, 0.2)])
def test_exposure_tint_blur_and_noise_are_accepted(
    serve, open_vehicle, episodes, gamma, gain, haze
):
    rng = np.random.default_rng(0)

    def degrade_image(image):
        exposed = gain * (haze + (1 - haze) * (image / 255) ** gamma) * (0.92, 0.96, 1.05)
        blurred = cv2.GaussianBlur(255 * exposed, (3, 3), 0.8)
        return np.clip(blurred + rng.normal(0, 2, image.shape), 0, 255).astype(np.uint8)

    filter_frames(server := serve(), degrade_image)
    vehicle = open_vehicle(server)
    assert vehicle.find_scene_errors() == []
    for episode in episodes[:3]:
        vehicle.reset(ONE_SLOT, [episode], [0])


@pytest.mark.parametrize(
    "world",
    [
        World(height_m=5, camera={"width": 96, "height": 96, "fov_deg": 40}),
        World(camera={"pitch_deg": 90}),
        World(height_m=0.56, camera={"fov_deg": 120, "pitch_deg": -5}),
    ],
)
def test_correct_scene_is_accepted_with_other_cameras(serve, open_vehicle, scene, world):
    vehicle = open_vehicle(serve(settings=create_settings(world)), world=world)
    assert vehicle.reset(ONE_SLOT, [scene()], [0]).height == pytest.approx(world.height_m, abs=0.03)


def test_map_object_is_an_error_only_inside_arena(serve, open_vehicle, connect_client, scene):
    vehicle = open_vehicle(server := serve())
    pose, scale = wire.Pose(wire.Vector3r(3, 0, 0)), wire.Vector3r(1, 20, 9)
    connect_client(server).call("simSpawnObject", "Block", "Cube", pose, scale, False, False)
    for x in (3.0, 4.5):  # The block's face is 0.15 m beyond the east fence.
        vehicle.reset(ONE_SLOT, [scene(start=(x, 2.35, 0.0))], [0])
    with pytest.raises(VehicleFault, match="in the first frame has the expected colours"):
        vehicle.reset(ONE_SLOT, [scene(size_m=12, start=(7.5, 6.0, 0.0))], [0])


def test_boxes_replace_missing_shapes_only_without_verification(serve, open_vehicle, scene, caplog):
    vehicle = open_vehicle(server := serve(faults=["missing-shapes"]), "verify_scene: false")
    vehicle.reset(ONE_SLOT, [scene(("Apple", 2.0, 2.0))], [0])
    assert {actor.asset for actor in server.simulation.scene.actors.values()} == {"Cube"}
    assert "boxes are used instead" in caplog.text


def test_replacement_shape_asset_is_used_and_verified(serve, open_vehicle):
    meshes = (server := serve()).simulation.scene.asset_meshes
    meshes["Ball"] = meshes.pop("Sphere")
    open_vehicle(server, "shapes: {sphere: Ball}").close()
    with pytest.raises(VehicleFault, match="sphere asset 'Cone' is not a centred sphere"):
        open_vehicle(server, "shapes: {sphere: Cone}")


@pytest.mark.skipif(sys.platform == "win32", reason="POSIX file modes")
def test_textures_are_readable_by_other_users_and_removed(serve, open_vehicle, tmp_path):
    (parent := tmp_path / "shared").mkdir()
    previous_umask = os.umask(0o077)
    try:
        vehicle = open_vehicle(serve(), f"textures: {parent}")
    finally:
        os.umask(previous_umask)
    (directory,) = parent.iterdir()
    assert stat.S_IMODE(directory.stat().st_mode) == 0o755
    assert {stat.S_IMODE(path.stat().st_mode) for path in directory.iterdir()} == {0o644}
    vehicle.close()
    assert not directory.exists()


def test_textures_on_server_translates_paths(serve, open_vehicle, tmp_path):
    scene = (server := serve()).simulation.scene
    set_texture = scene.set_texture
    scene.set_texture = lambda name, path: set_texture(
        name, path.replace(str(tmp_path), "absent").replace("Z:\\share", str(tmp_path))
    )
    with pytest.raises(VehicleFault, match="textures_on_server"):
        open_vehicle(server, f"textures: {tmp_path}")
    vehicle = open_vehicle(server, f"textures: {tmp_path}\ntextures_on_server: Z:\\share\\")
    assert vehicle.find_scene_errors() == []

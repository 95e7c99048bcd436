"""`drone-nav airsim settings` and `drone-nav airsim check`."""

import json
from pathlib import Path

import numpy as np
from PIL import Image

from drone_nav.sim.airsim.settings import create_settings, read_settings
from drone_nav.task.world import World


def test_settings_bind_to_loopback_and_are_never_overwritten(cli):
    _, output, _ = cli("airsim", "settings", "--out", ".", "--instances", 2)
    assert "airsim://127.0.0.1:41451,127.0.0.1:41452" in output
    settings = json.loads(Path("settings-41452.json").read_text())
    assert (settings["LocalHostIp"], settings["ApiServerPort"]) == ("127.0.0.1", 41452)
    camera = settings["Vehicles"]["Drone"]["Cameras"]["fpv"]
    assert {"X", "Y", "Z", "Roll", "Yaw"} < camera.keys() and camera["Pitch"] == -15
    assert camera["CaptureSettings"][0]["FOV_Degrees"] == 84
    assert read_settings(Path("settings-41451.json")) == create_settings(World())
    assert cli("airsim", "settings", "--out", ".", "--port", 41452)[0] == 2


def test_default_settings_have_visible_viewport_srgb_gamma_and_cosys_version(cli):
    cli("airsim", "settings", "--out", ".")
    settings = json.loads(Path("settings-41451.json").read_text())
    (capture,) = settings["Vehicles"]["Drone"]["Cameras"]["fpv"]["CaptureSettings"]
    assert settings["ViewMode"] == "FlyWithMe"
    assert settings["SettingsVersion"] == 2.0 and capture["TargetGamma"] == 2.2


def test_headless_settings_disable_viewport_and_print_offscreen_flag(cli):
    assert "-RenderOffScreen" in cli("airsim", "settings", "--out", ".", "--headless")[1]
    assert json.loads(Path("settings-41451.json").read_text())["ViewMode"] == "NoDisplay"


def test_check_accepts_generated_settings_and_annotates_frame(serve, cli):
    status, output, _ = cli("airsim", "check", "--vehicle", serve("cosys").url)
    assert status == 0 and "WRONG" not in output and "shapes and colours" in output
    with Image.open("runs/check-1/frame-1.png") as frame:
        assert (np.asarray(frame) == (255, 0, 255)).all(-1).any()


def test_check_reports_every_invalid_setting(serve, cli):
    settings = create_settings(World(camera={"width": 64, "fov_deg": 90, "pitch_deg": 0}))
    settings.clock_speed, settings.local_host_ip, settings.settings_version = 2.5, "", 1.2
    settings.vehicles["Drone"].cameras["fpv"].scene_capture.target_gamma = 1.4
    status, output, _ = cli("airsim", "check", "--vehicle", serve("cosys", settings=settings).url)
    assert status == 1
    for expected in (
        "64 x 72",
        "field of view is 90.0",
        "pitch is 0.0",
        "TargetGamma is 1.4",
        "SettingsVersion is 1.2",
        "2.5 down to 2",
        "LocalHostIp",
    ):
        assert expected in output


def test_check_reports_empty_images(serve, cli):
    assert "empty images" in cli("airsim", "check", "--vehicle", serve(faults=["no-images"]).url)[1]

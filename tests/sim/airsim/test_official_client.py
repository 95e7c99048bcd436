"""Compatibility with AirSim's official client, which needs its own environment: see `.ci/run`."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from PIL import Image

from drone_nav.sim.airsim.settings import create_settings
from drone_nav.task.world import World

PYTHON = os.environ.get("AIRSIM_PYTHON", "")
pytestmark = pytest.mark.skipif(not PYTHON, reason="AIRSIM_PYTHON is not set")


def test_official_client_arms_flies_spawns_and_captures_images(serve, tmp_path):
    server = serve(settings=create_settings(World(), clock_speed=4))
    script = Path(__file__).parent / "peers/official_client.py"
    Image.new("RGB", (2, 2), "red").save(tmp_path / "red.png")
    output = subprocess.check_output(
        [PYTHON, script, str(server.port), tmp_path / "red.png"], text=True, timeout=120
    )
    result = json.loads(output.splitlines()[-1])
    assert result["armed"] and result["x"] > 0.5 and result["z"] == pytest.approx(-1, abs=0.2)
    assert result["bgr_before"][0] > 50
    assert result["bgr_after"][:2] == [0, 0] and result["bgr_after"][2] > 100
    assert bytes(result["png"]) == b"PNG"


@pytest.mark.slow
def test_commands_work_with_old_msgpack(tmp_path):
    script = "import msgpack; assert msgpack.version < (1,); print(msgpack.__path__[0])"
    (tmp_path / "msgpack").symlink_to(
        subprocess.check_output([PYTHON, "-c", script], text=True).strip()
    )
    python_path = os.pathsep.join([str(tmp_path), os.environ.get("PYTHONPATH", "")])
    options = {"env": os.environ | {"PYTHONPATH": python_path}, "cwd": tmp_path, "text": True}
    command = [sys.executable, "-m", "drone_nav"]
    with subprocess.Popen(
        [*command, "airsim", "serve", "--port", "0"], stdout=subprocess.PIPE, **options
    ) as server:
        try:
            url = server.stdout.readline().split()[-1]
            assert "Stopped" in subprocess.check_output(
                [*command, "fly", "go to the banana", "--vehicle", url], **options
            )
        finally:
            server.kill()

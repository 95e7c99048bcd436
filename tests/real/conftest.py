import itertools
from contextlib import ExitStack

import numpy as np
import pytest

from drone_nav.real.mock import arducopter, px4
from drone_nav.real.mock.firmware import get_firmware
from drone_nav.real.mock.rehearsal import create_scene_config, open_mock_vehicle
from drone_nav.real.mock.sensors import CAMERA
from drone_nav.real.safety import preflight
from drone_nav.task.world import World
from tests.real.helpers import create_task

GRADIENT = np.indices((CAMERA.height, CAMERA.width, 3)).sum(axis=0).astype(np.uint8)


@pytest.fixture
def open_vehicle(tmp_path, monkeypatch):
    """Open a vehicle on a mock drone near the start of `task`, with a synthetic camera image.

    Delays on the ground are shortened, and the teardown stops the supervisor without a landing.
    """
    monkeypatch.setattr(preflight, "SETTLING_TIMEOUT_S", 2)
    monkeypatch.setattr(arducopter, "BOOT_DURATION_S", 0)
    for module in (arducopter, px4):
        monkeypatch.setattr(module, "SPOOL_UP_S", 0.5)
    numbers = itertools.count()

    def render_frame(*_):
        return GRADIENT + np.uint8(next(numbers) % 256)

    def open_(autopilot, task=None, seed=0, pose_source="rehearsal"):
        firmware, task = get_firmware(autopilot), task or create_task()
        config = create_scene_config(firmware, task)
        config = config.replace(pose=config.pose.replace(source=pose_source))
        directory = tmp_path / f"blackbox-{next(numbers)}"
        vehicle, host = open_mock_vehicle(
            config, firmware, World(), task.arena, lambda _: render_frame, directory, seed
        )
        stack.callback(vehicle.close)
        stack.callback(setattr, host, "is_alive", False)
        return vehicle

    with ExitStack() as stack:
        yield open_

import os
import signal
import socket
import subprocess
import sys
from contextlib import ExitStack, suppress
from queue import Queue
from threading import Thread

import pytest
import torch
from hypothesis import settings

import drone_nav
from drone_nav.api import landmarks
from drone_nav.assets.catalogue import BUILT_IN_CATALOGUE
from drone_nav.cli.main import main
from drone_nav.sim.airsim.mock.faults import FaultInjector
from drone_nav.sim.airsim.mock.server import MockServer
from drone_nav.sim.airsim.mock.simulation import MockSimulation
from drone_nav.sim.airsim.settings import create_settings
from drone_nav.sim.airsim.wire import DIALECTS
from drone_nav.task.scene import Scene
from drone_nav.task.world import World

# Two test processes and their children share the cores, and torch's threads wait by spinning.
os.environ["OMP_NUM_THREADS"] = "1"
torch.set_num_threads(1)
# A shell starts a background job with Ctrl-C ignored, and its children inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)

settings.register_profile("quick", max_examples=40, derandomize=True, deadline=None, database=None)
settings.load_profile("quick")


@pytest.fixture(autouse=True)
def restore_default_catalogue(monkeypatch):
    """Undo a test's `add_landmarks` calls."""
    monkeypatch.setattr(landmarks, "_default_catalogue", BUILT_IN_CATALOGUE)


@pytest.fixture(scope="session")
def episodes():
    return drone_nav.generate("dev", 200, commands=0)


@pytest.fixture(scope="session")
def shipped():
    return drone_nav.load_model()


@pytest.fixture
def serve():
    """Starts a mock AirSim server on a free port, and returns it, with a `url`."""
    servers = []

    def start(dialect="airsim", faults=(), settings=None, port=0, catalogue=BUILT_IN_CATALOGUE):
        server = MockServer(
            MockSimulation(
                settings or create_settings(World()),
                DIALECTS[dialect],
                FaultInjector(faults),
                catalogue,
            )
        )
        ports = Queue()

        def run():
            with suppress(drone_nav.DroneNavError):
                server.run(port, ports.put)

        server.thread = Thread(target=run, daemon=True)
        server.thread.start()
        server.port = ports.get(timeout=30)
        server.url = f"airsim://127.0.0.1:{server.port}"
        servers.append(server)
        return server

    yield start
    for server in servers:
        server.stopping = True
        server.thread.join()


@pytest.fixture
def cli(capsys, tmp_path, monkeypatch):
    """Runs the command line in an empty directory, and returns its status, stdout and stderr."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        with pytest.raises(SystemExit) as exit_info:
            main([str(argument) for argument in arguments])
        return (exit_info.value.code, *capsys.readouterr())

    return run


@pytest.fixture(scope="session")
def scene():
    def create_scene(*landmarks, start=(0.6, 2.35, 0.0), **arena):
        rows = [{"kind": kind, "x": x, "y": y} for kind, x, y in landmarks]
        pose = dict(zip(("x", "y", "yaw_deg"), start, strict=True))
        return Scene.model_validate({"arena": {"landmarks": rows, **arena}, "start": pose})

    return create_scene


@pytest.fixture
def web_server():
    """Runs a server command, and returns its process and the first URL that it prints."""

    def start(*arguments):
        command = [sys.executable, "-m", "drone_nav", *map(str, arguments)]
        process = resources.enter_context(
            subprocess.Popen(command, stdout=subprocess.PIPE, text=True)
        )
        resources.callback(process.kill)
        return process, process.stdout.readline().split()[-1]

    def free_port():
        with socket.create_server(("127.0.0.1", 0)) as probe:
            return probe.getsockname()[1]

    start.free_port = free_port
    with ExitStack() as resources:
        yield start

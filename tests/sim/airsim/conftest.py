from contextlib import ExitStack, closing

import pytest

from drone_nav.api.vehicles import resolve_simulators
from drone_nav.sim.airsim.rpc import RpcClient
from drone_nav.task.world import World


@pytest.fixture
def write_vehicle_file(tmp_path):
    """Writes a vehicle file for a mock server, with extra YAML, and returns its path."""

    def write(server, extra_yaml=""):
        path = tmp_path / "airsim.yaml"
        path.write_text(f"type: airsim\ninstances: [127.0.0.1:{server.port}]\n{extra_yaml}")
        return str(path)

    return write


@pytest.fixture
def exit_stack(serve):
    """Closes its resources before the mock servers stop."""
    with ExitStack() as stack:
        yield stack


@pytest.fixture
def open_vehicle(exit_stack, write_vehicle_file):
    def open_(server, extra_yaml="", blind=False, world=None):
        factory = resolve_simulators(write_vehicle_file(server, extra_yaml)).first
        return exit_stack.enter_context(closing(factory(world or World(), 1, blind=blind)))

    return open_


@pytest.fixture
def connect_client(exit_stack):
    return lambda server: exit_stack.enter_context(closing(RpcClient("127.0.0.1", server.port, 10)))

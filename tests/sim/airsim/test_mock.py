"""The mock server reproduces the behaviour of AirSim that a client must handle."""

import pytest

from drone_nav.sim.airsim import wire
from drone_nav.sim.airsim.rpc import RpcError
from drone_nav.sim.airsim.settings import AirSimSettings, VehicleSettings

NO_YAW = wire.YawMode()


def arm_paused(client, vehicle=""):
    client.call("simPause", True)
    client.call("enableApiControl", True, vehicle)
    client.call("armDisarm", True, vehicle)


@pytest.mark.parametrize("dialect", wire.DIALECTS)
def test_dialect_is_detected_and_other_encodings_are_rejected(serve, connect_client, dialect):
    client = connect_client(serve(dialect))
    assert client.dialect.name == dialect
    with pytest.raises(RpcError, match="C0002"):
        client.call("simGetCameraInfo", "fpv", "", *[False] * client.dialect.is_cosys)
    client.dialect = client.dialect._replace(uses_arrays=not client.dialect.uses_arrays)
    with pytest.raises(RpcError, match="bad_cast"):
        client.call("simSetVehiclePose", wire.Pose(), True, "")


def test_move_without_api_control_returns_true(serve, connect_client):
    assert connect_client(serve()).call("moveByVelocityZ", 1, 0, -1, 99, 0, NO_YAW, "") is True


def test_idle_drone_flies_back_after_teleport(serve, connect_client):
    arm_paused(client := connect_client(serve()))
    move_id = client.send_request("moveByVelocityZ", 0, 0, -1, 1, 0, NO_YAW, "")
    client.call("simContinueForTime", 2)
    assert client.get_result(move_id) is True
    client.call("simSetVehiclePose", wire.Pose(wire.Vector3r(9, 0, -1)), True, "")
    client.call("simContinueForTime", 20)
    assert abs(client.call_typed(wire.Pose, "simGetVehiclePose", "").position.x_val) < 1


def test_overlapping_moves_deadlock_paused_server(serve, connect_client):
    arm_paused(client := connect_client(serve(faults=["deadlock"])))
    for _ in range(2):
        client.send_request("moveByVelocityZ", 0, 0, -1, 1, 0, NO_YAW, "")
    assert not client.wait_for_reply(client.send_request("ping"), 0.3)


def test_setting_unreadable_texture_returns_true_if_actor_exists(serve, connect_client, tmp_path):
    client, path = connect_client(serve()), str(tmp_path / "absent.png")
    scale = wire.Vector3r(1, 1, 1)
    name = client.call("simSpawnObject", "crate", "Cube", wire.Pose(), scale, False, False)
    assert client.call("simSetObjectMaterialFromTexture", name, path, 0) is True
    assert client.call("simSetObjectMaterialFromTexture", "absent", path, 0) is False


def test_reset_affects_every_vehicle(serve, connect_client):
    vehicles = {"A": VehicleSettings(), "B": VehicleSettings(x=5)}
    arm_paused(client := connect_client(serve(settings=AirSimSettings(vehicles=vehicles))), "B")
    assert [client.call("isApiControlEnabled", name) for name in ("", "B")] == [False, True]
    client.call("reset")
    assert client.call("isApiControlEnabled", "B") is False


def test_ground_contact_is_a_collision_that_reading_clears(serve, connect_client):
    client = connect_client(serve())
    client.call("simContinueForTime", 2)
    first, second = (client.call_typed(wire.CollisionInfo, "simGetCollisionInfo", "") for _ in "12")
    assert first.has_collided and first.object_name == "Ground" and first.normal == (0, 0, -1)
    assert second == first._replace(has_collided=False)

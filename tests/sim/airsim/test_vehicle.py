"""The AirSim vehicle's effects on the simulator, and its handling of collisions and bad input."""

import socket

import pytest

import drone_nav
from drone_nav.errors import VehicleFault
from drone_nav.sim.airsim import wire
from drone_nav.sim.airsim.settings import AirSimSettings, VehicleSettings
from drone_nav.task.rollout import run_rollouts
from tests.sim.airsim.helpers import ScriptedPolicy, create_episode
from tests.sim.helpers import ONE_SLOT, hold_command


@pytest.fixture
def unused_port():
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        yield reserved.getsockname()[1]


@pytest.mark.slow
@pytest.mark.shipped_model
def test_shipped_model_flies_on_two_instances_and_restores_them(serve, episodes, shipped):
    servers = serve("colosseum"), serve("cosys", settings=AirSimSettings())
    url = f"{servers[0].url},127.0.0.1:{servers[1].port}"
    planned = [each.model_copy(update={"plan": each.reference_plan}) for each in episodes[:16]]
    result = drone_nav.evaluate(planned, model=shipped, vehicle=url)
    assert sum(score.followed for score in result.scores) >= 14
    for simulation in (server.simulation for server in servers):
        assert simulation.time_s > 20 and not simulation.scene.actors


def test_close_restores_camera_pause_state_and_scene(serve, open_vehicle, scene):
    simulation = (server := serve(settings=AirSimSettings())).simulation
    mock_vehicle = simulation.get_vehicle()
    mount = mock_vehicle.mounts["front_center"]
    vehicle = open_vehicle(server)
    vehicle.reset(ONE_SLOT, [scene()], [0])
    hold_command(vehicle, 8, up=-0.4)
    assert mount.camera.fov_deg == 84 and simulation.is_paused and simulation.scene.actors
    vehicle.close()
    assert mount.camera.fov_deg == 90 and mount.pose.position == pytest.approx((0.46, 0, 0))
    assert not (simulation.is_paused or simulation.scene.actors)
    assert not (mock_vehicle.drone.is_armed or mock_vehicle.pending_move)


def test_other_vehicles_are_not_reset(serve, connect_client, open_vehicle, scene):
    vehicles = {"Drone": VehicleSettings(), "Other": VehicleSettings(x=20)}
    client = connect_client(server := serve(settings=AirSimSettings(vehicles=vehicles)))
    client.call("enableApiControl", True, "Other")
    client.call("armDisarm", True, "Other")
    client.send_request("moveByVelocityZ", 0, 0, -3, 1000, 0, wire.YawMode(), "Other")
    vehicle = open_vehicle(server)
    vehicle.reset(ONE_SLOT, [scene()], [0])
    hold_command(vehicle, 4, forward=0.5)
    vehicle.close()
    own, other = (server.simulation.get_vehicle(name) for name in vehicles)
    assert other.drone.is_armed and other.pending_move
    assert other.drone.position == pytest.approx([0, 0, 3], abs=0.1)
    assert not (own.drone.is_armed or own.drone.has_api_control)
    assert own.drone.position == pytest.approx([0, 0, -0.6], abs=0.01)


def test_collision_ends_flight_with_reason_and_is_not_retried(serve):
    episode = create_episode(landmarks=[("PhoneBox", 2.0, 2.0)], z=0.1)
    policy = ScriptedPolicy([(0.5, 0)] * 12)
    result = drone_nav.evaluate([episode], policy=policy, vehicle=serve().url)
    (flight,) = result.flights
    assert flight.reason.startswith("collided: 'dronenav_") and not flight.stopped
    assert 1.5 < flight.positions[-1, 0] < 2 and len(flight.positions) < 12
    assert policy.reset_count == 1 and not result.scores[0].success


def test_collision_with_map_object_blocks_steps_until_reset(serve, connect_client, open_vehicle):
    vehicle = open_vehicle(server := serve(), blind=True)
    pose, scale = wire.Pose(wire.Vector3r(0, 0, 0)), wire.Vector3r(0.4, 9, 9)
    connect_client(server).call("simSpawnObject", "Wall", "Cube", pose, scale, False, False)
    (flight,) = run_rollouts(ScriptedPolicy([(0.7, 0)] * 12), vehicle, [create_episode()], 0)
    assert flight.reason.startswith("collided: 'Wall' at x = 2.15, y = 2.00")
    with pytest.raises(VehicleFault, match="collision with 'Wall'"):
        hold_command(vehicle, 1)
    (flight,) = run_rollouts(ScriptedPolicy([(0, 0)] * 2), vehicle, [create_episode()], 0)
    assert flight.stopped


@pytest.mark.parametrize(("landmark", "collides"), [(("Rock", 3, 3), False), (("Box", 1, 2), True)])
def test_landing_collides_with_landmark_but_not_floor(serve, open_vehicle, landmark, collides):
    server, commands = serve(), [(0, 0, 0, -0.4)] * 8 + [(0, 0, 0, 0)] * 2 + [(0, 0, 0, 0.4)] * 4
    contacts = []
    policy = ScriptedPolicy(commands)
    act = policy.act
    policy.act = lambda *arguments: (
        contacts.append(server.simulation.get_vehicle().drone.is_landed) or act(*arguments)
    )
    (flight,) = run_rollouts(
        policy, open_vehicle(server), [create_episode(landmarks=[landmark])], 0
    )
    assert any(contacts) and flight.stopped != collides
    assert (flight.reason or "").startswith("collided") == collides


def test_actors_are_reused_and_those_of_killed_run_are_removed(serve, open_vehicle, scene):
    actors = (server := serve()).simulation.scene.actors
    killed, scenes = open_vehicle(server), [scene((kind, 2.0, 2.0)) for kind in ("Apple", "Rock")]
    for each in scenes:
        killed.reset(ONE_SLOT, [each], [0])
    names = set(actors)
    killed.reset(ONE_SLOT, scenes[:1], [0])
    assert set(actors) == names
    killed.session.client.close()
    open_vehicle(server)
    assert names.isdisjoint(actors)


def test_custom_asset_replaces_landmark_parts(serve, open_vehicle, scene):
    vehicle = open_vehicle(server := serve(), "assets: {banana: {name: Cone, scale: 0.4}}")
    vehicle.reset(ONE_SLOT, [scene(("Banana", 2.0, 2.0))], [0])
    visible = [a for a in server.simulation.scene.actors.values() if a.pose.position.z_val < 100]
    assert [(a.asset, a.scale) for a in visible if a.asset != "Cube"] == [("Cone", (0.4,) * 3)]


@pytest.mark.parametrize(
    ("extra_yaml", "expected"),
    [
        ("assets: {banana: {name: Cylindre}}", "did you mean 'Cylinder'"),
        ("shapes: {sphere: Sfere}", "did you mean 'Sphere'"),
        ("shapes: {ball: Sphere}", "line 3"),
        ("camera: nose", "'nose'"),
        ("assets: {Banan: {name: Cone}}", "line 3"),
        ("textures: absent", "textures = "),
    ],
)
def test_invalid_name_is_input_error_and_does_not_crash_server(
    serve, cli, write_vehicle_file, extra_yaml, expected
):
    vehicle = write_vehicle_file(server := serve(faults=["fragile"]), extra_yaml)
    status, _, errors = cli("fly", "go to the banana", "--vehicle", vehicle)
    assert status == 2 and expected in errors and server.thread.is_alive()


def test_px4_vehicle_is_not_armed(serve, cli):
    vehicles = {"A": VehicleSettings(vehicle_type="PX4Multirotor")}
    server = serve(settings=AirSimSettings(vehicles=vehicles))
    status, _, errors = cli("fly", "go to the banana", "--vehicle", server.url)
    assert status == 2 and "PX4Multirotor" in errors
    assert not server.simulation.get_vehicle().drone.has_api_control


@pytest.mark.parametrize("command", [["fly", "go to the banana"], ["train"], ["airsim", "check"]])
def test_connection_error_explains_how_to_start_server(cli, unused_port, command):
    url = f"airsim://127.0.0.1:{unused_port}"
    status, _, errors = cli(*command, "--vehicle", url, "--out", "out")
    assert status == 1 and "-settings=" in errors and "airsim serve" in errors


@pytest.mark.parametrize(
    "url", ["airsim://", "airsim://127.0.0.1:port", "airsim://127.0.0.1:1,localhost:1"]
)
def test_invalid_url_is_input_error(cli, url):
    assert cli("fly", "go to the banana", "--vehicle", url)[0] == 2

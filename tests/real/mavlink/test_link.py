import json
import os
import socket
import time
from types import SimpleNamespace

import mavsdk
import pytest
from mavsdk.plugins.action_server import ActionServer
from mavsdk.plugins.mavlink_direct import MavlinkDirect

from drone_nav.real.mavlink.config import LinkConfig
from drone_nav.real.mavlink.link import Link
from drone_nav.real.mavlink.transport import Endpoint, mavlink
from tests.real.helpers import SETPOINT, VISION_POSE
from tests.waiting import wait_for


def create_link(url, passphrase=None):
    return Link(LinkConfig(), Endpoint(url, 245, 190, passphrase))


def create_listening_link(passphrase=None):
    link = create_link("udpin:127.0.0.1:0", passphrase)
    return link, link.endpoint.channel.socket.getsockname()[1]


def poll_until(link, condition):
    wait_for(lambda: link.poll_messages(time.monotonic()) or condition())


def test_link_ignores_every_component_but_first_autopilot():
    link, port = create_listening_link()
    peer = Endpoint(f"udpout:127.0.0.1:{port}", 7, 1)
    station, gimbal, other = (mavlink.MAVLink(peer, *ids) for ids in ((255, 190), (7, 154), (9, 1)))
    station.heartbeat_send(6, 8, 128, 1, 4)
    peer.write(b"\x01noise")
    peer.mav.heartbeat_send(2, 3, 1, 5, 3)
    gimbal.heartbeat_send(26, 3, 128, 9, 4)
    gimbal.attitude_send(0, 1, 1, 1, 0, 0, 0)
    other.heartbeat_send(2, 12, 128, 4, 4)
    poll_until(link, lambda: link.other_system_ids)
    assert (link.target, link.flight_mode, link.is_armed) == ((7, 1), 5, False)
    assert link.other_system_ids == {9} and "ATTITUDE" not in link.latest_messages


def test_signed_link_accepts_only_messages_signed_with_its_key():
    link, port = create_listening_link("our passphrase")
    for system_id, passphrase in ((1, None), (2, "another passphrase"), (3, "our passphrase")):
        peer = Endpoint(f"udpout:127.0.0.1:{port}", system_id, 1, passphrase)
        peer.mav.heartbeat_send(2, 3, 1, 5, 3)
    poll_until(link, lambda: link.target)
    link.send_heartbeat()
    wait_for(lambda: list(peer.receive_messages()))
    assert link.target == (3, 1) and not link.other_system_ids
    assert peer.mav.signing.goodsig_count == 1


def test_tcp_link_receives_and_is_silent_after_peer_closes():
    with socket.create_server(("127.0.0.1", 0)) as server:
        link = create_link(f"tcp:127.0.0.1:{server.getsockname()[1]}")
        with server.accept()[0] as connection:
            peer = mavlink.MAVLink(SimpleNamespace(write=connection.sendall), 1, 1)
            peer.heartbeat_send(2, 12, 1, 0, 3)
            poll_until(link, lambda: link.target)
    last_message_time_s = link.last_message_time_s
    for _ in range(3):
        link.send_heartbeat()
        link.poll_messages(last_message_time_s + 1)
    assert link.silence_s == pytest.approx(1) and link.autopilot_name == "px4"


@pytest.mark.skipif(not hasattr(os, "openpty"), reason="needs a pseudo-terminal")
def test_serial_link_sends_and_receives():
    controller, device = os.openpty()
    link = create_link(f"serial:{os.ttyname(device)}:921600")
    peer = mavlink.MAVLink(SimpleNamespace(write=lambda data: os.write(controller, data)), 1, 1)
    peer.heartbeat_send(2, 3, 1, 0, 3)
    poll_until(link, lambda: link.target)
    link.send_heartbeat()
    assert peer.parse_char(os.read(controller, 99)).get_srcSystem() == 245


def test_mavsdk_decodes_arming_setpoint_and_vision_pose():
    link, port = create_listening_link()
    received = {}

    def store_message(message, *_):
        received[message.message_name] = json.loads(message.fields_json)

    configuration = mavsdk.Configuration.create_with_component_type(mavsdk.ComponentType.AUTOPILOT)
    with mavsdk.Mavsdk(configuration) as peer:
        actions = ActionServer(peer.server_component())
        actions.set_armable(True, False)
        actions.subscribe_arm_disarm(lambda *arguments: received.update(arming=arguments))
        peer.add_any_connection(f"udpout://127.0.0.1:{port}")
        wait_for(lambda: list(link.endpoint.receive_messages()))
        link.endpoint.channel.select_last_sender()
        link.target = 1, 1  # MAVSDK reports a generic autopilot, which discovery ignores.
        wait_for(lambda: link.send_heartbeat() or peer.get_systems())
        direct = MavlinkDirect(peer.get_systems()[0])
        direct.subscribe_message("", store_message)
        link.poll_messages(time.monotonic())
        arm = mavlink.MAV_CMD_COMPONENT_ARM_DISARM
        for _ in link.execute_command("arm", arm, 1, max_attempts=100):
            time.sleep(0.01)
            link.poll_messages(time.monotonic())
        link.send_setpoint((0.5, -0.25, 0.125), 0.75)
        link.send_vision_pose(2.5, (1, 2, -0.5), (0, 0.25, 1.5), 258)
        wait_for(lambda: {"arming", SETPOINT, VISION_POSE} <= received.keys())
    expected_setpoint = {"coordinate_frame": 1, "type_mask": 1479, "yaw_rate": 0.75}
    expected_setpoint |= {"vx": 0.5, "vy": -0.25, "vz": 0.125}
    expected_pose = {"usec": 2_500_000, "x": 1, "y": 2, "z": -0.5, "pitch": 0.25, "yaw": 1.5}
    assert received[SETPOINT].items() >= expected_setpoint.items()
    assert received[VISION_POSE].items() >= (expected_pose | {"reset_counter": 2}).items()
    assert received["arming"][1].arm

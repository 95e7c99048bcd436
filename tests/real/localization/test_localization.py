import importlib.util
import json
import socket
from contextlib import closing
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from drone_nav.geometry.frames import euler_to_matrix
from drone_nav.real.localization.config import PoseConfig
from drone_nav.real.localization.lab_frame import LabFrame
from drone_nav.real.localization.mocap import MotionCapture
from drone_nav.real.localization.pose import PoseEstimate, PoseSample
from drone_nav.real.localization.tracker import PoseTracker
from tests.real.realtime_cage import FAKE_PACKAGES, find_free_udp_port
from tests.waiting import wait_for

IDENTITY = PoseConfig(source="test", origin=(0, 0, 0))


def create_samples():
    """One second at 100 Hz, moving at 0.5 m/s and turning at 1 rad/s."""
    return [
        PoseSample(time_s, np.array([1 + time_s / 2, 1, 0.7]), euler_to_matrix(0, 0, time_s))
        for time_s in np.arange(100) / 100
    ]


def track_samples(samples):
    tracker = PoseTracker(SimpleNamespace(read_samples=lambda: samples), IDENTITY)
    tracker.process_samples(is_armed=False)
    return tracker


def test_lab_with_y_up_and_rotated_arena():
    """The arena's x is the lab's -z. The drone is 2 m along it, and faces the lab's -x."""
    frame = LabFrame(PoseConfig(source="test", up="y", origin=(1, 0, 5), yaw_deg=90))
    sample = PoseSample(0, np.array([0.5, 0.7, 3]), euler_to_matrix(0, np.pi, 0))
    position, rotation = frame.sample_to_arena(sample)
    assert position == pytest.approx([2, 0.5, 0.7])
    assert rotation == pytest.approx(euler_to_matrix(0, 0, np.pi / 2))


@given(st.floats(-180, 180), st.floats(-3, 3))
def test_arena_forward_is_autopilot_forward_and_ned_transform_inverts(lab_yaw_deg, yaw):
    frame = LabFrame(PoseConfig(source="test", origin=(3, -2, 0), yaw_deg=lab_yaw_deg))
    rotation = euler_to_matrix(0, 0.1, yaw)
    pose = PoseEstimate(0, np.array([1, 2, 0.7]), rotation, yaw, None, 0)
    position_ned, (_, pitch, heading) = frame.pose_to_ned(pose)
    ahead_ned, _ = frame.pose_to_ned(pose._replace(position=pose.position + rotation[:, 0]))
    forward_ned = ahead_ned - position_ned
    expected = [np.cos(0.1) * np.cos(heading), np.cos(0.1) * np.sin(heading), np.sin(0.1)]
    assert forward_ned == pytest.approx(frame.vector_to_ned(rotation[:, 0]), abs=1e-9)
    assert forward_ned == pytest.approx(expected, abs=1e-9)
    assert (position_ned[2], pitch) == pytest.approx((-0.7, -0.1))
    position, forward = frame.ned_to_arena(position_ned, forward_ned)
    assert (*position, *forward) == pytest.approx((1, 2, 0.7, *rotation[:, 0]), abs=1e-9)


def test_pose_is_interpolated_at_capture_time_and_outlier_is_dropped():
    samples = create_samples()
    samples[50] = samples[50]._replace(position=np.array([3.0, 3, 1]))
    tracker = track_samples(samples)
    position, rotation = tracker.get_pose_at(0.503)
    assert position == pytest.approx([1.2515, 1, 0.7])
    assert rotation == pytest.approx(euler_to_matrix(0, 0, 0.503))
    assert tracker.get_pose(1.1).velocity == pytest.approx([0.5, 0, 0])
    assert tracker.get_pose(1.3) is None


@pytest.mark.parametrize("axis", range(3))
def test_rotation_jump_about_any_axis_is_rejected(axis):
    samples = create_samples()
    jump = euler_to_matrix(*0.8 * np.eye(3)[axis])
    samples[90:] = [each._replace(lab_from_body=each.lab_from_body @ jump) for each in samples[90:]]
    tracker = track_samples(samples)
    assert tracker.history[-1].time_s == 0.89 and tracker.rejection_reason == "the pose jumped"


def test_overturned_pose_is_not_accepted_after_tracking_restarts():
    samples, roll = create_samples(), euler_to_matrix(np.pi / 2, 0, 0)
    samples[20:] = [each._replace(lab_from_body=each.lab_from_body @ roll) for each in samples[20:]]
    tracker = track_samples(samples)
    assert tracker.get_pose(1) is None and "tilted" in tracker.rejection_reason


def assert_reads_named_body_and_detects_freeze(config, send_frame=lambda: None):
    with closing(MotionCapture(config)) as source:
        tracker = PoseTracker(source, IDENTITY)

        def is_frozen():
            send_frame()
            tracker.process_samples(is_armed=True)
            return "frozen" in tracker.rejection_reason

        wait_for(is_frozen)
    (pose,) = tracker.history
    assert (*pose.position, pose.yaw) == pytest.approx((1, 2, 0.5, 2 * np.arcsin(0.6)), abs=1e-6)


@pytest.mark.skipif(not importlib.util.find_spec("motioncapture"), reason="needs the mocap extra")
def test_real_motioncapture_library_is_read_by_body_name():
    options = {"rigid_bodies": "wand(9,9,9,1,0,0,0);drone(1,2,0.5,0.8,0,0,0.6)"}
    assert_reads_named_body_and_detects_freeze(IDENTITY.replace(source="mock", options=options))


def test_fake_motioncapture_library_is_read_by_body_name(monkeypatch):
    monkeypatch.syspath_prepend(FAKE_PACKAGES)
    port = find_free_udp_port()
    frame = json.dumps({"wand": [9, 9, 9, 0, 0, 0, 1], "drone": [1, 2, 0.5, 0, 0, 0.6, 0.8]})
    with socket.socket(type=socket.SOCK_DGRAM) as sender:
        assert_reads_named_body_and_detects_freeze(
            IDENTITY.replace(options={"port": port}),
            lambda: sender.sendto(frame.encode(), ("127.0.0.1", port)),
        )

import re

import numpy as np
import pytest

from drone_nav.errors import VehicleFault
from drone_nav.geometry.frames import euler_to_matrix
from tests.real.helpers import ARM, SLOT, create_task, get_failures, on_both_autopilots

ROLL = euler_to_matrix(0.25, 0, 0)


def set_parameters(**parameters):
    return lambda sensors: sensors.autopilot.parameters.update(parameters)


def set_autopilot(**attributes):
    return lambda sensors: vars(sensors.autopilot).update(attributes)


def set_sensors(**attributes):
    return lambda sensors: vars(sensors).update(attributes)


def turn_airframe(sensors):
    sensors.airframe.yaw += np.pi / 2


def roll_sample(sample):
    return sample._replace(lab_from_body=sample.lab_from_body @ ROLL)


@on_both_autopilots
@pytest.mark.parametrize(
    ("break_setup", "expected"),
    [
        (set_parameters(GUID_TIMEOUT=3.0, COM_OF_LOSS_T=1.0), "failsafes .*set it to 0.5"),
        (set_parameters(RC8_OPTION=0, RC_MAP_KILL_SW=0), "rc .*no kill switch; set"),
        (set_parameters(RC8_OPTION=0, RC12_OPTION=31, RC_MAP_KILL_SW=12), "rc .*channel 12"),
        (set_autopilot(has_rc_link=False), "rc .*transmitter"),
        (set_autopilot(is_kill_switch_engaged=True), "autopilot .*pre-arm checks fail"),
        (set_autopilot(battery_percent=30), "battery .*charge it"),
        (turn_airframe, "pose .*pose.yaw_deg"),
        (set_sensors(distort_sample=lambda _: None), "pose .*pose.body"),
        (set_sensors(distort_sample=roll_sample), "frames .*axes"),
        (set_sensors(distort_frame=lambda f: f._replace(bgr=f.bgr * 0)), "camera .*lens cap"),
        (
            set_sensors(distort_frame=lambda f: f._replace(bgr=f.bgr[::2])),
            "camera .*calibrated at",
        ),
    ],
)
def test_preflight_failure_names_fix_and_prevents_arming(
    open_vehicle, autopilot, break_setup, expected
):
    vehicle = open_vehicle(autopilot)
    break_setup(vehicle.host.sensors)
    with pytest.raises(VehicleFault, match="nothing was armed"):
        vehicle.reset(SLOT, [create_task()], [0])
    assert re.search(f"WRONG {expected}", vehicle.operator.messages[-1])
    assert not vehicle.host.sensors.autopilot.received_counts[ARM]


def test_silent_autopilot_fails_link_check_and_is_not_assumed_disarmed(open_vehicle):
    vehicle = open_vehicle("px4")
    vehicle.host.sensors.autopilot.should_send = lambda: False
    (failure,) = get_failures(vehicle)
    assert failure.startswith("link: no autopilot heartbeat")
    with pytest.raises(VehicleFault, match="may be armed"):
        vehicle.reset(SLOT, [create_task()], [0])


@on_both_autopilots
def test_failure_during_confirmation_prevents_arming(open_vehicle, autopilot):
    vehicle = open_vehicle(autopilot)
    mock = vehicle.host.sensors.autopilot
    vehicle.operator.confirm_arming = lambda: not setattr(mock, "has_rc_link", False)
    with pytest.raises(VehicleFault, match="no live RC"):
        vehicle.reset(SLOT, [create_task()], [0])
    assert not mock.received_counts[ARM]

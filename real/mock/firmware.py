"""The firmware versions of the mock autopilot."""

from typing import Literal, NamedTuple

from drone_nav.errors import InputError
from drone_nav.real.mavlink.transport import Endpoint
from drone_nav.real.mock.airframe import Airframe
from drone_nav.real.mock.arducopter import MockArduCopter
from drone_nav.real.mock.autopilot import MockAutopilot, Version
from drone_nav.real.mock.px4 import MockPx4


class Firmware(NamedTuple):
    autopilot: Literal["px4", "ardupilot"]
    version: Version

    def __str__(self) -> str:
        return "{}-{}.{}".format(self.autopilot, *self.version)

    def create_autopilot(self, airframe: Airframe, endpoint: Endpoint) -> MockAutopilot:
        mock_class = MockPx4 if self.autopilot == "px4" else MockArduCopter
        return mock_class(self.version, airframe, endpoint)


FIRMWARE_VERSIONS = (
    Firmware("px4", (1, 12)),
    Firmware("px4", (1, 14)),
    Firmware("px4", (1, 15)),
    Firmware("px4", (1, 17)),
    Firmware("ardupilot", (4, 6)),
    Firmware("ardupilot", (4, 7)),
)
"""Oldest first."""


def get_firmware(name: str) -> Firmware:
    """Return the firmware `name`, such as `px4-1.15`. With no version, it is the newest."""
    by_name = {firmware.autopilot: firmware for firmware in FIRMWARE_VERSIONS} | {
        str(firmware): firmware for firmware in FIRMWARE_VERSIONS
    }
    if name not in by_name:
        raise InputError(f"autopilot = {name!r}: not one of {', '.join(by_name)}")
    return by_name[name]

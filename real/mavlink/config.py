"""The `link` section of a cage file."""

import re
from pathlib import Path
from typing import Annotated, NamedTuple

from pydantic import AfterValidator, Field

from drone_nav.io.validation import Settings

_URL_PATTERN = re.compile(r"(udpin|udpout|tcp):([\w.-]+):(\d{1,5})|(serial):(.+):(\d{4,8})")


class LinkAddress(NamedTuple):
    scheme: str
    host_or_device: str
    port_or_baud: int


def parse_link_url(url: str) -> LinkAddress:
    """Split `url` into its three parts. Raises `ValueError`."""
    if not (match := _URL_PATTERN.fullmatch(url)) or int(match[3] or 0) > 65535:
        raise ValueError(
            "expected udpin:HOST:PORT, udpout:HOST:PORT, tcp:HOST:PORT or serial:DEVICE:BAUD"
        )
    scheme, host_or_device, port_or_baud = filter(None, match.groups())
    return LinkAddress(scheme, host_or_device, int(port_or_baud))


def _validate_link_url(url: str) -> str:
    parse_link_url(url)
    return url


class LinkConfig(Settings):
    url: Annotated[str, AfterValidator(_validate_link_url)] = "udpin:127.0.0.1:14540"
    system_id: int = Field(default=245, ge=1, le=255)
    """This program's id. A ground station uses 255, and its heartbeat would mask a lost link."""
    target_system: int | None = Field(default=None, ge=1, le=255)
    signing_key_file: Path | None = None
    """Contains the passphrase whose SHA-256 is the signing key."""

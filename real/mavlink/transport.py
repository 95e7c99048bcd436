"""Non-blocking MAVLink 2 transport over UDP, TCP or a serial port."""

import hashlib
import socket
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

import serial
from pymavlink.dialects.v20 import ardupilotmega

from drone_nav.errors import VehicleFault
from drone_nav.real.mavlink.config import parse_link_url

mavlink: Any = ardupilotmega
type Message = Any
SIGNING_EPOCH_S = 1_420_070_400
MAX_READS_PER_CALL = 2000
"""Bounds the duration of `receive_messages` when packets flood the link."""


class UdpChannel:
    def __init__(self, host: str, port: int, is_server: bool) -> None:
        self.socket = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
        self._is_server = is_server
        self._peer: Any = None
        self._last_sender: Any = None
        if is_server:
            self.socket.bind((host, port))
        else:
            self.socket.connect((host, port))
        self.socket.setblocking(False)

    def read(self) -> bytes | None:
        """Return one datagram, empty if it is not from the peer; `None` if there is none."""
        try:
            data, self._last_sender = self.socket.recvfrom(65535)
        except BlockingIOError:
            return None
        return data if self._peer in (None, self._last_sender) else b""

    def select_last_sender(self) -> None:
        """Make the sender of the last datagram the only peer."""
        self._peer = self._last_sender

    def write(self, data: bytes) -> None:
        if not self._is_server:
            self.socket.send(data)
        elif self._peer:
            self.socket.sendto(data, self._peer)

    def close(self) -> None:
        self.socket.close()


class StreamChannel:
    """A serial port or a TCP connection, given by a pyserial URL."""

    def __init__(self, url: str, baud_rate: int = 9600) -> None:
        self._port = serial.serial_for_url(url, baudrate=baud_rate, timeout=0, write_timeout=0.005)

    def read(self) -> bytes | None:
        return self._port.read(4096) or None

    def select_last_sender(self) -> None:
        """Do nothing: a stream has one peer."""

    def write(self, data: bytes) -> None:
        self._port.write(data)

    def close(self) -> None:
        self._port.close()


def _open_channel(url: str) -> UdpChannel | StreamChannel:
    scheme, host_or_device, port_or_baud = parse_link_url(url)
    try:
        if scheme == "serial":
            return StreamChannel(host_or_device, port_or_baud)
        if scheme == "tcp":
            return StreamChannel(f"socket://{host_or_device}:{port_or_baud}")
        return UdpChannel(host_or_device, port_or_baud, is_server=scheme == "udpin")
    except (OSError, ValueError) as error:
        raise VehicleFault(f"cannot open the link {url}: {error}") from None


class Endpoint:
    """One end of a link. I/O errors are suppressed, so a broken link appears as a silent one.

    `on_packet` is called with every packet sent or received.
    """

    def __init__(
        self,
        url: str,
        system_id: int,
        component_id: int,
        passphrase: str | None = None,
        on_packet: Callable[[bytes], None] | None = None,
    ) -> None:
        self.channel = _open_channel(url)
        self._on_packet = on_packet
        self.mav = mavlink.MAVLink(self, system_id, component_id)
        self.mav.robust_parsing = True
        if passphrase is not None:
            signing = self.mav.signing
            signing.secret_key = hashlib.sha256(passphrase.encode()).digest()
            signing.sign_outgoing = True
            signing.timestamp = int((time.time() - SIGNING_EPOCH_S) * 1e5)

    def write(self, packet: bytes) -> None:
        """Send `packet`. The send methods of `mav` call this."""
        if self._on_packet:
            self._on_packet(packet)
        with suppress(OSError):
            self.channel.write(packet)

    def receive_messages(self) -> Iterator[Message]:
        """Yield every valid message that is pending."""
        with suppress(OSError):
            for _ in range(MAX_READS_PER_CALL):
                if (data := self.channel.read()) is None:
                    return
                for message in self.mav.parse_buffer(data) or ():
                    if message.get_msgId() >= 0:
                        if self._on_packet:
                            self._on_packet(bytes(message.get_msgbuf()))
                        yield message

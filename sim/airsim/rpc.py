"""A msgpack-RPC client with a timeout on every wait.

It uses only the API of the old `msgpack-python`, which AirSim's official client installs over
`msgpack`.
"""

import socket
import time
from collections.abc import Generator, Iterable
from contextlib import contextmanager
from typing import Any

import msgpack

from drone_nav.errors import VehicleFault
from drone_nav.sim.airsim.wire import DIALECTS, decode_value, encode_value

CONNECT_TIMEOUT_S = 1.5
MAX_MESSAGE_BYTES = 2**28
PIPELINE_DEPTH = 3
"""Concurrent calls. AirSim has at least five RPC threads, and a pending move occupies one."""
START_INSTRUCTIONS = (
    "Write settings with `drone-nav airsim settings --out DIR` and start AirSim with them "
    "(Blocks.sh or Blocks.exe -settings=FILE), or start the mock AirSim server with "
    "`drone-nav airsim serve`."
)


class RpcError(VehicleFault):
    """The server replied with an error."""


def create_unpacker() -> Any:
    return msgpack.Unpacker(raw=False, max_buffer_size=MAX_MESSAGE_BYTES)


def pack_message(message: list[Any]) -> bytes:
    return bytes(msgpack.packb(message, use_bin_type=True))


class RpcClient:
    """A connection to one AirSim instance, which detects its dialect. A timeout closes it."""

    def __init__(self, host: str, port: int, timeout_s: float) -> None:
        self.address, self._timeout_s = f"{host}:{port}", timeout_s
        self._unpacker, self._last_request_id = create_unpacker(), 0
        self._pending_methods: dict[int, str] = {}
        self._replies: dict[int, tuple[Any, Any]] = {}
        self.dialect = DIALECTS["airsim"]
        try:
            self._socket = socket.create_connection((host, port), CONNECT_TIMEOUT_S)
        except OSError as error:
            reason = error.strerror or error
            raise VehicleFault(
                f"no AirSim answers at {self.address} ({reason}). {START_INSTRUCTIONS}"
            ) from None
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
        if self.call_typed(int, "getServerVersion") > 1:
            self.dialect = DIALECTS["cosys"]
        elif isinstance(self.call("simGetVehiclePose", ""), list):
            self.dialect = DIALECTS["colosseum"]

    def close(self) -> None:
        self._socket.close()

    def create_fault(self, predicate: str) -> VehicleFault:
        """Return a fault whose message is this instance's address followed by `predicate`."""
        return VehicleFault(f"AirSim at {self.address} {predicate}")

    def send_request(self, method: str, *arguments: Any) -> int:
        """Send a request without waiting, and return its id for `get_result`."""
        self._last_request_id = request_id = (self._last_request_id + 1) % 2**31
        self._pending_methods[request_id] = method
        with self._translate_errors(method):
            message = [0, request_id, method, encode_value(arguments, self.dialect)]
            self._socket.settimeout(self._timeout_s)
            self._socket.sendall(pack_message(message))
        return request_id

    def wait_for_reply(self, request_id: int, timeout_s: float) -> bool:
        """Return whether the reply to `request_id` arrives within `timeout_s`."""
        deadline = time.monotonic() + timeout_s
        with self._translate_errors(self._pending_methods[request_id]):
            while request_id not in self._replies and (wait_s := deadline - time.monotonic()) > 0:
                self._socket.settimeout(wait_s)
                try:
                    data = self._socket.recv(2**18)
                except TimeoutError:
                    break
                if not data:
                    raise ConnectionResetError("it closed the connection")
                self._unpacker.feed(data)
                for _, reply_id, error, result in self._unpacker:
                    self._replies[reply_id] = error, result
        return request_id in self._replies

    def get_result(self, request_id: int) -> Any:
        method = self._pending_methods[request_id]
        if not self.wait_for_reply(request_id, self._timeout_s):
            self.close()
            raise self.create_fault(f"did not reply to {method} within {self._timeout_s:g} s")
        del self._pending_methods[request_id]
        error, result = self._replies.pop(request_id)
        if error is not None:
            raise RpcError(f"AirSim at {self.address} rejected {method}: {error}")
        return result

    def call(self, method: str, *arguments: Any) -> Any:
        return self.get_result(self.send_request(method, *arguments))

    def call_typed[T](self, result_type: type[T], method: str, *arguments: Any) -> T:
        """Call `method`, and decode its result as `result_type`."""
        data = self.call(method, *arguments)
        with self._translate_errors(method):
            result: T = decode_value(result_type, data, self.dialect)
        return result

    def call_all(self, calls: Iterable[tuple[Any, ...]]) -> list[Any]:
        """Pipeline independent `calls` of (method, *arguments). Unreal replies once per frame."""
        pending_ids: list[int] = []
        results = []
        for call in calls:
            pending_ids.append(self.send_request(*call))
            if len(pending_ids) == PIPELINE_DEPTH:
                results.append(self.get_result(pending_ids.pop(0)))
        return results + [self.get_result(request_id) for request_id in pending_ids]

    @contextmanager
    def _translate_errors(self, method: str) -> Generator[None]:
        try:
            yield
        except (OSError, TypeError, ValueError, msgpack.UnpackException) as error:
            self.close()
            raise self.create_fault(f"failed during {method}: {error}") from None

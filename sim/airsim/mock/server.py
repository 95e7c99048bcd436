"""Serves a `MockSimulation` over msgpack-RPC, on loopback."""

import asyncio
import inspect
import math
from collections.abc import Callable
from contextlib import closing, suppress
from typing import Any

import msgpack

from drone_nav.errors import DroneNavError
from drone_nav.sim.airsim.mock.api import MockApi
from drone_nav.sim.airsim.mock.faults import CallHang, ServerCrash
from drone_nav.sim.airsim.mock.simulation import MockSimulation
from drone_nav.sim.airsim.rpc import create_unpacker, pack_message
from drone_nav.sim.airsim.wire import decode_value, encode_value

HOST = "127.0.0.1"
TICK_S = 0.02


def _is_finite(value: Any) -> bool:
    if isinstance(value, list | tuple):
        return all(map(_is_finite, value))
    return not isinstance(value, float) or math.isfinite(value)


def _get_parameter_types(method: Callable[..., Any], omitted_name: str) -> list[Any]:
    parameters = inspect.signature(method).parameters.values()
    return [parameter.annotation for parameter in parameters if parameter.name != omitted_name]


class MockServer:
    def __init__(self, simulation: MockSimulation) -> None:
        self.simulation, self.stopping, self._crash_message = simulation, False, ""
        omitted_name = "external" if simulation.dialect.is_cosys else "ned"
        self._handlers = {
            name: (method, _get_parameter_types(method, omitted_name))
            for name, method in inspect.getmembers(MockApi(simulation), inspect.ismethod)
            if not name.startswith("_")
        }

    def run(self, port: int, on_listening: Callable[[int], None]) -> None:
        """Serve until `stopping` is set. `on_listening` gets the port; 0 selects a free one."""
        asyncio.run(self._serve_until_stopped(port, on_listening))
        if self._crash_message:
            raise DroneNavError(f"crashed, as AirSim would: {self._crash_message}")

    async def _serve_until_stopped(self, port: int, on_listening: Callable[[int], None]) -> None:
        try:
            server = await asyncio.start_server(self._handle_connection, HOST, port)
        except OSError as error:
            raise DroneNavError(f"cannot listen on {HOST}:{port}: {error.strerror}") from None
        with closing(server):
            on_listening(server.sockets[0].getsockname()[1])
            while not (self.stopping or self._crash_message):
                self.simulation.sync_to_wall_clock()
                await asyncio.sleep(TICK_S)

    async def _handle_connection(
        self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter
    ) -> None:
        requests, faults, is_frozen = create_unpacker(), self.simulation.faults, False
        decode_errors = (ValueError, TypeError, msgpack.UnpackException)
        with closing(writer), suppress(ConnectionError, asyncio.CancelledError, *decode_errors):
            while data := await reader.read(2**16):
                requests.feed(data)
                for _, request_id, name, arguments in requests:
                    if faults.should_trigger("disconnect"):
                        return
                    is_frozen = is_frozen or faults.should_trigger("freeze")
                    if not (is_frozen or self.simulation.is_deadlocked):
                        self._handle_request(writer, request_id, name, arguments)
                await writer.drain()

    def _handle_request(
        self, writer: asyncio.StreamWriter, request_id: int, name: str, arguments: list[Any]
    ) -> None:
        dialect = self.simulation.dialect

        def send_reply(error: str | None, result: object = None) -> None:
            if not writer.is_closing():
                writer.write(pack_message([1, request_id, error, encode_value(result, dialect)]))

        if name not in self._handlers:
            return send_reply(f"rpclib: server could not find function '{name}'")
        method, parameter_types = self._handlers[name]
        if len(arguments) != len(parameter_types):
            return send_reply(
                f"rpclib: client error C0002: '{name}' was called with an invalid number of "
                "arguments"
            )
        try:
            values = [
                decode_value(value_type, data, dialect)
                for value_type, data in zip(parameter_types, arguments, strict=True)
            ]
            if not _is_finite(values):
                raise ValueError("an argument is not a finite number")
            self.simulation.sync_to_wall_clock()
            result = method(*values)
        except CallHang:
            return None
        except ServerCrash as crash:
            self._crash_message = str(crash)
            return None
        except Exception as error:
            return send_reply(f"rpclib: function '{name}' threw an exception: {error}")
        if isinstance(result, asyncio.Future):
            return result.add_done_callback(lambda future: send_reply(None, future.result()))
        return send_reply(None, result)

"""The MAVLink session with one autopilot.

An operation that waits is a `Procedure`: a generator that yields once per supervisor tick, so
that messages are read and setpoints are sent in the meantime.
"""

import math
import struct
from collections import deque
from collections.abc import Callable, Generator, Iterable

from drone_nav.errors import VehicleFault
from drone_nav.io.text_files import read_text
from drone_nav.real.mavlink.config import LinkConfig
from drone_nav.real.mavlink.transport import Endpoint, Message, mavlink

type Procedure[T] = Generator[None, None, T]

MULTICOPTER_TYPES = {2, 3, 13, 14, 15, 29, 35}
AUTOPILOT_NAMES = {
    mavlink.MAV_AUTOPILOT_ARDUPILOTMEGA: "ardupilot",
    mavlink.MAV_AUTOPILOT_PX4: "px4",
}
ACK_TIMEOUT_S, IN_PROGRESS_TIMEOUT_S, STATUS_TEXT_TIMEOUT_S = 0.3, 5.0, 0.5
MAX_ATTEMPTS = 5
COMPONENT_ID = mavlink.MAV_COMP_ID_MISSIONPLANNER
VELOCITY_AND_YAW_RATE_MASK = 0x5C7


class CommandRejected(VehicleFault):
    """The autopilot rejected a command, or did not carry it out."""


class Link:
    def __init__(self, config: LinkConfig, endpoint: Endpoint) -> None:
        self._config = config
        self.endpoint = endpoint
        self.mav = endpoint.mav
        self.time_s = -math.inf
        """The time of the last call of `poll_messages`."""
        self.last_message_time_s = -math.inf
        self.target: tuple[int, int] | None = None
        """The autopilot's system id and component id."""
        self.other_system_ids: set[int] = set()
        self.latest_messages: dict[str, Message] = {}
        self._receive_times_s: dict[str, float] = {}
        self._status_texts: deque[tuple[float, str]] = deque(maxlen=50)
        self._status_text_id = 0
        self._command_results: dict[int, int] = {}
        self._parameters: dict[str, float] = {}

    @property
    def autopilot_name(self) -> str:
        return AUTOPILOT_NAMES[self.latest_messages["HEARTBEAT"].autopilot]

    @property
    def flight_mode(self) -> int:
        return int(self.latest_messages["HEARTBEAT"].custom_mode)

    @property
    def is_armed(self) -> bool:
        return self.target is not None and bool(
            self.latest_messages["HEARTBEAT"].base_mode & mavlink.MAV_MODE_FLAG_SAFETY_ARMED
        )

    @property
    def silence_s(self) -> float:
        """The time since the autopilot's last message."""
        return self.time_s - self.last_message_time_s

    def get_recent_message(self, message_type: str, max_age_s: float) -> Message | None:
        if self.time_s - self._receive_times_s.get(message_type, -math.inf) <= max_age_s:
            return self.latest_messages[message_type]
        return None

    def format_status_texts(self, since_s: float) -> str:
        """Return the autopilot's STATUSTEXTs since `since_s`, as a suffix for an error message."""
        texts = dict.fromkeys(text for time_s, text in self._status_texts if time_s >= since_s)
        return "; it reported: " + " / ".join(texts) if texts else ""

    def poll_messages(self, time_s: float) -> None:
        """Read all pending messages, and keep those of the target autopilot."""
        self.time_s = time_s
        for message in self.endpoint.receive_messages():
            message_type = message.get_type()
            sender = (message.get_srcSystem(), message.get_srcComponent())
            if message_type == "HEARTBEAT":
                self._discover_autopilot(sender, message)
            if sender == self.target:
                self.latest_messages[message_type] = message
                self._receive_times_s[message_type] = self.last_message_time_s = time_s
                self._handle_reply(message_type, message)

    def _discover_autopilot(self, sender: tuple[int, int], heartbeat: Message) -> None:
        if heartbeat.autopilot not in AUTOPILOT_NAMES or heartbeat.type not in MULTICOPTER_TYPES:
            return
        if self.target is None and self._config.target_system in (None, sender[0]):
            self.target = sender
            self.endpoint.channel.select_last_sender()
        elif sender != self.target and self._config.target_system is None:
            self.other_system_ids.add(sender[0])

    def _handle_reply(self, message_type: str, message: Message) -> None:
        if message_type == "COMMAND_ACK" and message.target_system in (0, self._config.system_id):
            self._command_results[message.command] = message.result
        elif message_type == "STATUSTEXT":
            is_continued = message.id and message.id == self._status_text_id and self._status_texts
            self._status_text_id = message.id
            prefix = self._status_texts.pop()[1] if is_continued else ""
            self._status_texts.append((self.time_s, prefix + message.text))
        elif message_type == "PARAM_VALUE":
            value = message.param_value
            if self.autopilot_name == "px4" and message.param_type != mavlink.MAV_PARAM_TYPE_REAL32:
                # PX4 sends an integer's bytes in the float field.
                (value,) = struct.unpack("<i", struct.pack("<f", value))
            self._parameters[message.param_id] = value

    def wait_until(self, condition: Callable[[], object], timeout_s: float) -> Procedure[bool]:
        """Return whether `condition` became true within `timeout_s`."""
        deadline_s = self.time_s + timeout_s
        while not condition():
            if self.time_s >= deadline_s:
                return False
            yield
        return True

    def sleep(self, duration_s: float) -> Procedure[None]:
        yield from self.wait_until(lambda: False, duration_s)

    def send_command(self, command: int, *parameters: float, attempt: int = 0) -> None:
        padding = [0] * (7 - len(parameters))
        self.mav.command_long_send(*self.target or (0, 0), command, attempt, *parameters, *padding)

    def execute_command(
        self,
        description: str,
        command: int,
        *parameters: float,
        is_done: Callable[[], object] = bool,
        max_attempts: int = MAX_ATTEMPTS,
    ) -> Procedure[None]:
        """Send `command` until it is acknowledged. Raises `CommandRejected`.

        A rejection is ignored if `is_done()`: an earlier attempt succeeded, and its ACK was lost.
        """
        start_time_s, results = self.time_s, self._command_results
        results.pop(command, None)
        for attempt in range(max_attempts):
            self.send_command(command, *parameters, attempt=attempt)
            if (yield from self.wait_until(lambda: command in results, ACK_TIMEOUT_S)):
                break
        yield from self.wait_until(
            lambda: results.get(command) != mavlink.MAV_RESULT_IN_PROGRESS, IN_PROGRESS_TIMEOUT_S
        )
        result = results.get(command)
        if result == mavlink.MAV_RESULT_ACCEPTED or (
            yield from self.wait_until(is_done, STATUS_TEXT_TIMEOUT_S)
        ):
            return
        result_name = getattr(mavlink.enums["MAV_RESULT"].get(result), "name", result)
        raise CommandRejected(
            f"the autopilot did not {description} ({result_name or 'no acknowledgement'})"
            + self.format_status_texts(start_time_s)
        )

    def request_heartbeat(self) -> Procedure[None]:
        """Request a heartbeat and wait for it. The periodic one is up to a second old."""
        request_time_s = self.time_s
        for _ in range(MAX_ATTEMPTS):
            self.send_command(mavlink.MAV_CMD_REQUEST_MESSAGE, mavlink.MAVLINK_MSG_ID_HEARTBEAT)
            if (
                yield from self.wait_until(
                    lambda: self._receive_times_s["HEARTBEAT"] > request_time_s, ACK_TIMEOUT_S
                )
            ):
                return

    def read_parameters(self, names: Iterable[str]) -> Procedure[dict[str, float]]:
        """Read the parameters `names`. One that does not exist gets no reply, and is omitted."""
        requested = set(names)
        self._parameters.clear()
        for _ in range(MAX_ATTEMPTS):
            for name in sorted(requested - self._parameters.keys()):
                self.mav.param_request_read_send(*self.target or (0, 0), name.encode(), -1)
                yield
            yield from self.wait_until(
                lambda: requested <= self._parameters.keys(), ACK_TIMEOUT_S / 2
            )
        return dict(self._parameters)

    def send_heartbeat(self) -> None:
        """Identify as a ground station; otherwise PX4 sends no STATUSTEXT."""
        self.mav.heartbeat_send(
            mavlink.MAV_TYPE_GCS, mavlink.MAV_AUTOPILOT_INVALID, 0, 0, mavlink.MAV_STATE_ACTIVE
        )

    def send_setpoint(self, velocity_ned: Iterable[float], clockwise_yaw_rate: float) -> None:
        """Send a velocity in the only frame and type mask that both autopilots accept."""
        header = (
            int(self.time_s * 1e3) % 2**32,
            *(self.target or (0, 0)),
            mavlink.MAV_FRAME_LOCAL_NED,
            VELOCITY_AND_YAW_RATE_MASK,
        )
        self.mav.set_position_target_local_ned_send(
            *header, 0, 0, 0, *velocity_ned, 0, 0, 0, 0, clockwise_yaw_rate
        )

    def send_vision_pose(
        self,
        time_s: float,
        position_ned: Iterable[float],
        attitude: Iterable[float],
        reset_count: int = 0,
    ) -> None:
        """Send an external pose. A changed `reset_count` tells the estimator that it may jump."""
        unknown_covariance = [math.nan] + [0] * 20
        self.mav.vision_position_estimate_send(
            int(time_s * 1e6), *position_ned, *attitude, unknown_covariance, reset_count % 256
        )


def open_link(config: LinkConfig, on_packet: Callable[[bytes], None]) -> Link:
    """Open the link of `config`. `on_packet` is called with every packet sent or received."""
    key_file = config.signing_key_file
    passphrase = read_text(key_file, 1).strip() if key_file else None
    return Link(config, Endpoint(config.url, config.system_id, COMPONENT_ID, passphrase, on_packet))

"""A mock cage in real time: an autopilot on UDP, motion capture, and a camera over HTTP."""

import json
import socket
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import cv2
import yaml
from scipy.spatial.transform import Rotation

from drone_nav.api.rehearse import create_scene_renderer
from drone_nav.real.mock.firmware import get_firmware
from drone_nav.real.mock.rehearsal import create_scene_config
from drone_nav.real.mock.sensors import TICK_PERIOD_S, MockSensors

FAKE_PACKAGES = Path(__file__).with_name("fakes")
PART_HEADER = b"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: %d\r\n\r\n"


def find_free_udp_port():
    with socket.socket(type=socket.SOCK_DGRAM) as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class CameraServer(ThreadingHTTPServer):
    """Streams `get_frame()` as motion JPEG, unless `is_stalled`."""

    def __init__(self, get_frame):
        self.is_stalled = self.is_closed = False

        class Handler(BaseHTTPRequestHandler):
            def do_GET(handler):
                handler.send_response(200)
                handler.send_header("Content-Type", "multipart/x-mixed-replace; boundary=frame")
                handler.end_headers()
                with suppress(OSError):
                    while not self.is_closed:
                        if not self.is_stalled:
                            jpeg = cv2.imencode(".jpg", get_frame())[1].tobytes()
                            handler.wfile.write(PART_HEADER % len(jpeg) + jpeg + b"\r\n")
                        time.sleep(0.04)

            def log_message(handler, *_):
                pass

        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/camera.mjpg"
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def close(self):
        self.is_closed = True
        self.shutdown()
        self.server_close()


class RealTimeCage:
    """Writes its cage file to `path`."""

    def __init__(self, autopilot, scene, path):
        firmware = get_firmware(autopilot)
        config = create_scene_config(firmware, scene)
        self.sensors = MockSensors(config, firmware, create_scene_renderer(scene.arena, 0), 0)
        self.camera = CameraServer(lambda: self.sensors.get_latest_frame().bgr)
        self._mocap_port = find_free_udp_port()
        settings = config.model_dump(mode="json")
        settings["link"]["url"] = f"udpout:127.0.0.1:{self.sensors.port}"
        settings["pose"] |= {"source": "vicon", "options": {"port": self._mocap_port}}
        settings["camera"] |= {"source": self.camera.url, "latency_s": 0.15}
        path.write_text(yaml.safe_dump(settings))
        self._thread = threading.Thread(target=self._run_ticks, daemon=True)
        self._thread.start()

    def _run_ticks(self):
        start_time_s = time.monotonic()
        with socket.socket(type=socket.SOCK_DGRAM) as sender:
            while not self.camera.is_closed:
                due_time_s = start_time_s + self.sensors.time_s + TICK_PERIOD_S
                time.sleep(max(due_time_s - time.monotonic(), 0))
                self.sensors.run_tick()
                for _, position, rotation in self.sensors.read_samples():
                    bodies = {
                        "wand": [1, 1, 1, 0, 0, 0, 1],
                        "drone": [*position, *Rotation.from_matrix(rotation).as_quat()],
                    }
                    sender.sendto(json.dumps(bodies).encode(), ("127.0.0.1", self._mocap_port))

    def close(self):
        self.camera.close()
        self._thread.join()
        self.sensors.close()

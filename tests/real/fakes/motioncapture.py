"""A fake of the motioncapture package, with poses that a test sends over loopback UDP."""

import json
import socket
from types import SimpleNamespace


class System:
    def __init__(self, port):
        self._socket = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
        self._socket.bind(("127.0.0.1", port))
        self.rigidBodies = {}

    def waitForNextFrame(self):
        self.rigidBodies = {
            name: SimpleNamespace(
                position=pose[:3],
                rotation=SimpleNamespace(**dict(zip("xyzw", pose[3:], strict=True))),
            )
            for name, pose in json.loads(self._socket.recv(4096)).items()
        }


def connect(system_name, options):
    return System(int(options["port"]))

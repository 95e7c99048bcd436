"""Solid-colour texture files, which AirSim reads from its own file system."""

import secrets
import shutil
import tempfile
from pathlib import Path

from PIL import Image

from drone_nav.errors import InputError
from drone_nav.io.atomic import write_atomically
from drone_nav.sim.airsim.config import AirSimConfig


class TextureDirectory:
    """A temporary directory that every user can read, since AirSim may run as another user."""

    def __init__(self, config: AirSimConfig) -> None:
        parent = (config.textures or Path(tempfile.gettempdir())).resolve()
        # `mkdtemp` is not used, because on Windows `chmod` cannot undo its private ACL.
        self.path = parent / f"dronenav_{secrets.token_hex(8)}"
        try:
            self.path.mkdir()
            self.path.chmod(0o755)
        except OSError as error:
            raise InputError(
                f"textures = {str(parent)!r}: cannot create a directory in it: {error.strerror}"
            ) from None
        server_parent = (config.textures_on_server or str(parent)).rstrip("/\\")
        self.server_path = f"{server_parent}/{self.path.name}"

    def write_texture(self, colour: str) -> str:
        """Write the texture for `colour`, "#rrggbb", if new. Return its path on the server."""
        path = self.path / f"{colour[1:]}.png"
        if not path.exists():
            with write_atomically(path) as temporary_path:
                Image.new("RGB", (4, 4), colour).save(temporary_path)
                temporary_path.chmod(0o644)
        return f"{self.server_path}/{path.name}"

    def close(self) -> None:
        shutil.rmtree(self.path, ignore_errors=True)

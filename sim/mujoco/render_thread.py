"""Runs MuJoCo's renderer on a dedicated thread, because an OpenGL context is bound to one."""

import os
import sys
import threading
from collections.abc import Generator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from importlib import import_module

from drone_nav.assets.catalogue import BUILT_IN_CATALOGUE, Catalogue, LandmarkClass
from drone_nav.errors import MissingPackage
from drone_nav.geometry.camera import Camera
from drone_nav.geometry.frames import Array
from drone_nav.sim.mujoco.scene import SceneSpec

_thread_state = threading.local()
"""Holds each thread's renderer, so that the thread frees its own OpenGL context on exit."""


def select_gl_backend() -> None:
    """Select OSMesa on Linux with no display, unless `MUJOCO_GL` is set."""
    display = os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")
    if sys.platform == "linux" and not display:
        os.environ.setdefault("MUJOCO_GL", "osmesa")
    if os.environ.get("MUJOCO_GL") == "osmesa":
        os.environ.setdefault("LP_NUM_THREADS", "0")  # Frames are too small to gain from threads.
        # Torch imports Triton in training, and that crashes if OSMesa's LLVM was loaded first.
        with suppress(ImportError):
            import_module("triton")


@contextmanager
def guard_mujoco_import() -> Generator[None]:
    """Raise `MissingPackage` if the block fails to import MuJoCo or to create its renderer."""
    select_gl_backend()
    try:
        yield
    except Exception as error:  # A missing OpenGL library raises many different exception types.
        raise MissingPackage(
            "the MuJoCo simulator needs MuJoCo and OpenGL: run `pip install 'drone-nav[mujoco]'` "
            "and, on Linux with no display, `apt install libosmesa6` "
            f"({type(error).__name__}: {error})"
        ) from error


def _create_renderer(camera: Camera, classes: tuple[LandmarkClass, ...]) -> None:
    with guard_mujoco_import():
        from drone_nav.sim.mujoco.renderer import MujocoRenderer

        _thread_state.renderer = MujocoRenderer(camera, classes)


def _render_frames(
    scenes: Sequence[SceneSpec], position: Array, world_from_camera: Array
) -> list[Array]:
    views = zip(scenes, position, world_from_camera, strict=True)
    return [_thread_state.renderer.render_frame(*view) for view in views]


class RenderThread:
    """Renders scenes of the classes in `catalogue`. Its methods may be called from any thread."""

    def __init__(self, camera: Camera, catalogue: Catalogue = BUILT_IN_CATALOGUE) -> None:
        self.catalogue = catalogue
        self._executor = ThreadPoolExecutor(1, "mujoco-render")
        try:
            self._executor.submit(_create_renderer, camera, tuple(catalogue.values())).result()
        except BaseException:
            self.close()
            raise

    def render_frames(
        self, scenes: Sequence[SceneSpec], position: Array, world_from_camera: Array
    ) -> list[Array]:
        """Render each scene from `position` (B, 3) and `world_from_camera` (B, 3, 3)."""
        return self._executor.submit(_render_frames, scenes, position, world_from_camera).result()

    def close(self) -> None:
        self._executor.shutdown()

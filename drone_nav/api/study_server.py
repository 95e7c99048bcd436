"""Serve a study to its participants and its organiser."""

from collections.abc import Callable
from urllib.parse import SplitResult, urlsplit

import numpy as np
from PIL import Image

from drone_nav.apps.study.app import create_study_app
from drone_nav.apps.study.database import Study
from drone_nav.apps.web.app import LOOPBACK, LOOPBACK_NAMES, run_server
from drone_nav.assets.catalogue import Catalogue
from drone_nav.errors import InputError
from drone_nav.geometry.frames import euler_to_matrix
from drone_nav.sim.builtin.contact_sheet import render_landmark
from drone_nav.sim.builtin.renderer import build_render_scene, render_frames, render_overhead
from drone_nav.task.scene import Arena
from drone_nav.task.world import FLIGHT_HEIGHT_M, World

LANDMARK_PX = 160
MIN_CAMERA_HEIGHT_M = 0.05


class BuiltinRenderer:
    """Draws real and simulated flights alike in the built-in simulator, which keeps them blind."""

    def render_overhead(self, arena: Arena, side_px: int, margin_m: float) -> Image.Image:
        return Image.fromarray(render_overhead(arena, side_px, margin_m))

    def render_landmark(self, kind: str, catalogue: Catalogue) -> Image.Image:
        return render_landmark(kind, LANDMARK_PX, catalogue)

    def render_camera_frames(self, arena: Arena, poses: list[list[float]]) -> Image.Image:
        camera, (x, y, yaws_deg, *heights) = World().camera, np.transpose(poses)
        z = heights[0].clip(MIN_CAMERA_HEIGHT_M) if heights else np.full(len(x), FLIGHT_HEIGHT_M)
        world_from_camera = euler_to_matrix(0, 0, np.radians(yaws_deg)) @ camera.body_from_camera
        scenes = [build_render_scene(arena)] * len(poses)
        frames = render_frames(scenes, camera, np.column_stack([x, y, z]), world_from_camera)
        return Image.fromarray(np.concatenate(frames))


def _parse_public_url(public_url: str | None) -> SplitResult:
    try:
        url = urlsplit((public_url or "").rstrip("/"))
    except ValueError as error:
        raise InputError(f"public URL = {public_url!r}: {error}") from None
    if public_url and not (url.scheme in ("http", "https") and url.hostname):
        raise InputError(
            f"public URL = {public_url!r}: expected one such as https://example.org/study"
        )
    return url


def serve_study(
    study: Study,
    host: str,
    port: int,
    public_url: str | None,
    on_listening: Callable[[str, str], None],
) -> None:
    """Serve until interrupted. `on_listening` gets the participants' link and the organiser's."""
    url = _parse_public_url(public_url)
    if host not in LOOPBACK_NAMES and not public_url:
        raise InputError(
            f"host = {host!r}: remote participants also need --public-url, the URL that they use"
        )

    def report_links(bound_port: int) -> None:
        base_url = url.geturl() or f"http://{host}:{bound_port}"
        entry_link = f"{base_url}/enter/{study.entry_token}"
        on_listening(entry_link, f"{base_url}/organiser/{study.organiser_token}/")

    hosts = [*LOOPBACK_NAMES, url.hostname or LOOPBACK]
    app = create_study_app(study, BuiltinRenderer(), hosts, is_https=url.scheme == "https")
    run_server(app, host, port, report_links, url.path)

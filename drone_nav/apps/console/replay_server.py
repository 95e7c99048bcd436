"""The console's page for one stored flight."""

import flask
from flask import render_template
from flask.typing import ResponseReturnValue
from PIL import Image

from drone_nav.apps.console.server import ARENA_PX
from drone_nav.apps.web.app import LOOPBACK_NAMES, create_app, create_jpeg_response
from drone_nav.evaluation.replay import Replay
from drone_nav.viz.encoding import encode_data_url
from drone_nav.viz.overhead import MARGIN_M, ArenaRenderer
from drone_nav.viz.page_data import (
    encode_arena,
    encode_flight,
    encode_player_settings,
    encode_snapshot,
)


def create_replay_app(replay: Replay, render_arena: ArenaRenderer) -> flask.Flask:
    app = create_app("drone_nav.apps.console", LOOPBACK_NAMES)
    task, flight, snapshots, world, _ = replay

    @app.get("/")
    def get_page() -> ResponseReturnValue:
        setup = {
            "settings": encode_player_settings(world.camera.fov_deg),
            "arena": encode_arena(task.arena),
            "flight": encode_flight(task, flight, decimals=4),
            "snapshots": list(map(encode_snapshot, snapshots)),
        }
        return render_template("replay.html", replay=replay, setup=setup)

    @app.get("/arena.jpg")
    def render_background() -> ResponseReturnValue:
        return create_jpeg_response(Image.fromarray(render_arena(task.arena, ARENA_PX, MARGIN_M)))

    @app.get("/images/<int:step>")
    def render_images(step: int) -> ResponseReturnValue:
        """Return the data URLs of the camera's frame and of any maps."""
        if not flight.observations or step >= len(flight.positions):
            flask.abort(404)
        images = [Image.fromarray(flight.observations.image[step])]
        if snapshots:
            images += snapshots[step].render_panels(flight.observations.position[step])
        return [encode_data_url(image, "png") for image in images]

    return app

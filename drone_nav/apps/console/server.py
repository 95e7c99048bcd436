"""The console's page and its HTTP endpoints."""

import json
from collections.abc import Generator
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import flask
from flask import render_template, request
from flask.typing import ResponseReturnValue
from PIL import Image
from werkzeug.exceptions import UnsupportedMediaType

from drone_nav.apps.console.flight_stream import FlightEventStream
from drone_nav.apps.web.app import LOOPBACK_NAMES, create_app, create_jpeg_response
from drone_nav.assets.catalogue import Catalogue
from drone_nav.errors import InputError
from drone_nav.evaluation.setup import PolicySource
from drone_nav.io.validation import validate_input
from drone_nav.task.episode import MAX_CHARACTERS, MAX_WORDS, Task
from drone_nav.task.episode_files import read_scene
from drone_nav.task.protocols import VehicleFactory
from drone_nav.task.record import Record
from drone_nav.task.scene import Scene
from drone_nav.task.words import split_words
from drone_nav.task.world import DRONE_RADIUS_M, PERIOD_S
from drone_nav.viz.overhead import MARGIN_M, ArenaRenderer

ARENA_PX = 800


class _FlightRequest(Record):
    instruction: str
    scene: Scene
    checkpoint: str | None = None

    def create_task(self) -> Task:
        """Raises `InputError`, worded for the page, if `instruction` is empty or too long."""
        if len(self.instruction) > MAX_CHARACTERS:
            raise InputError(f"The instruction is over the limit of {MAX_CHARACTERS:,} characters.")
        if not (word_count := len(split_words(self.instruction))):
            raise InputError("The instruction has no words. Type where to fly.")
        if word_count > MAX_WORDS:
            raise InputError(f"The instruction has {word_count} words; the limit is {MAX_WORDS}.")
        arena, start = self.scene.arena, self.scene.start
        return Task(id="flight", instruction=self.instruction, arena=arena, start=start)


def _read_uploaded_scene(content: bytes, file_name: str, catalogue: Catalogue) -> Scene:
    """Read `content` with the reader of `--scene`. Errors name `file_name`."""
    with TemporaryDirectory() as directory:
        (path := Path(directory, "scene.json")).write_bytes(content)
        try:
            return read_scene(path, catalogue=catalogue)
        except InputError as error:
            raise InputError(str(error).replace(str(path), file_name)) from None


def _encode_scene(scene: Scene) -> dict[str, Any]:
    return scene.model_dump(include={*Scene.model_fields}, exclude_none=True)


def create_console_app(
    source: PolicySource,
    scene: Scene,
    open_vehicle: VehicleFactory,
    render_arena: ArenaRenderer,
    seed: int,
) -> flask.Flask:
    """Return the application of a console that begins with `scene`."""
    app = create_app("drone_nav.apps.console", LOOPBACK_NAMES)
    world, catalogue = source.world, scene.arena.catalogue
    stream = FlightEventStream(source, open_vehicle, seed)

    @app.before_request
    def require_json() -> None:
        """A page of another origin cannot post this content type without a CORS preflight."""
        if request.method == "POST" and not request.is_json:
            raise UnsupportedMediaType

    @app.errorhandler(InputError)
    def report_input_error(error: InputError) -> ResponseReturnValue:
        return {"error": str(error)}, 400

    @app.get("/")
    def get_page() -> ResponseReturnValue:
        setup = {
            "scene": _encode_scene(scene),
            "names": {kind: entry.names[0] for kind, entry in catalogue.items()},
            "margin": MARGIN_M,
            "period": PERIOD_S,
            "fov": world.camera.fov_deg,
            "defaultHeight": world.height_m,
            "droneRadius": DRONE_RADIUS_M,
        }
        return render_template("console.html", setup=setup, has_maps=bool(source.model))

    @app.post("/scene")
    def validate_scene_file() -> ResponseReturnValue:
        file_name = request.args.get("name", "the file")
        return _encode_scene(_read_uploaded_scene(request.get_data(), file_name, catalogue))

    @app.post("/arena.jpg")
    def render_background() -> ResponseReturnValue:
        arena = validate_input(Scene, request.get_json(), "The scene", catalogue).arena
        return create_jpeg_response(Image.fromarray(render_arena(arena, ARENA_PX, MARGIN_M)))

    @app.post("/fly")
    def start_flight() -> ResponseReturnValue:
        body = validate_input(_FlightRequest, request.get_json(), "The request", catalogue)
        task = body.create_task()

        def encode_events() -> Generator[str]:
            with closing(stream.stream_flight(task, body.checkpoint)) as events:
                yield from (json.dumps(event) + "\n" for event in events)

        return flask.Response(encode_events(), mimetype="application/x-ndjson")

    return app

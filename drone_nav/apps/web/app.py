"""A Flask application that loads nothing from other origins, and the server that runs it."""

import logging
from collections.abc import Callable

import flask
from PIL import Image
from waitress.server import create_server

from drone_nav.errors import DroneNavError
from drone_nav.viz.encoding import STATIC_DIRECTORY, encode_image

LOOPBACK = "127.0.0.1"
LOOPBACK_NAMES = [LOOPBACK, "localhost", "[::1]"]
THREAD_COUNT = 8
MAX_REQUEST_BYTES = 2**20
SECURITY_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data: blob:; base-uri 'none'; "
    "form-action 'self'",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}


def create_app(package: str, hosts: list[str]) -> flask.Flask:
    """Return an application with the templates and static files of `package` and the shared ones.

    It rejects a request whose Host header is not in `hosts`, which prevents DNS rebinding.
    """
    app = flask.Flask(package)
    app.config.update(TRUSTED_HOSTS=hosts, MAX_CONTENT_LENGTH=MAX_REQUEST_BYTES)
    app.register_blueprint(
        flask.Blueprint(
            "common",
            __name__,
            static_folder=STATIC_DIRECTORY,
            static_url_path="/common",
            template_folder="templates",
        )
    )

    @app.after_request
    def add_security_headers(response: flask.Response) -> flask.Response:
        response.headers.update(SECURITY_HEADERS)
        response.headers.setdefault("Cache-Control", "no-store")
        return response

    return app


def create_jpeg_response(image: Image.Image) -> flask.Response:
    return flask.Response(encode_image(image, "jpeg"), mimetype="image/jpeg")


def run_server(
    app: flask.Flask,
    host: str,
    port: int,
    on_listening: Callable[[int], None],
    url_prefix: str = "",
) -> None:
    """Serve `app` until interrupted. `on_listening` gets the bound port; `port` 0 picks one."""
    try:
        server = create_server(
            app,
            host=host,
            port=port,
            threads=THREAD_COUNT,
            url_prefix=url_prefix,
            max_request_body_size=MAX_REQUEST_BYTES,
            connection_limit=500,
        )
    except (OSError, ValueError) as error:
        raise DroneNavError(f"cannot listen on {host}:{port}: {error}") from None
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    on_listening(int(getattr(server, "effective_port", port)))
    server.run()

"""Servers on loopback for the browser tests."""

import threading
import time
from contextlib import closing, contextmanager
from http.client import HTTPConnection

from werkzeug.serving import make_server
from werkzeug.wrappers import Request, Response

ONE_WAY_DELAY_S = 0.1


@contextmanager
def serve_in_thread(app):
    """Serve the WSGI application `app`, and yield its port."""
    server = make_server("127.0.0.1", 0, app, threaded=True)
    thread = threading.Thread(target=server.serve_forever, args=(0.02,))
    thread.start()
    try:
        yield server.port
    finally:
        server.shutdown()
        thread.join()


class DelayingProxy:
    """A reverse proxy with a 200 ms round trip, as a WSGI application.

    It withholds the response to the first POST until `release_post` is set, which a second POST
    also does. A double click then overlaps the first request however loaded the machine is.
    """

    def __init__(self, upstream_port):
        self.upstream_port, self.post_count, self.statuses = upstream_port, 0, []
        self.post_forwarded, self.release_post = threading.Event(), threading.Event()

    @Request.application
    def __call__(self, request):
        time.sleep(ONE_WAY_DELAY_S)
        with closing(HTTPConnection("127.0.0.1", self.upstream_port)) as connection:
            connection.request(
                request.method, request.full_path, request.get_data(), dict(request.headers)
            )
            upstream = connection.getresponse()
            response = Response(upstream.read(), upstream.status, upstream.getheaders())
        self.statuses.append(upstream.status)
        if request.method == "POST":
            self.post_count += 1
            if self.post_forwarded.is_set():
                self.release_post.set()
            self.post_forwarded.set()
            self.release_post.wait(60)
        time.sleep(ONE_WAY_DELAY_S)
        return response


class MockProlific:
    """A recruitment site, as a WSGI application. Its front page links to `study_url`."""

    def __init__(self):
        self.study_url, self.submitted_codes = None, []

    @Request.application
    def __call__(self, request):
        if request.path == "/submissions/complete":
            self.submitted_codes.append(request.args["cc"])
            return Response("<h1>Submission complete</h1>", mimetype="text/html")
        return Response(f'<a href="{self.study_url}">Open study</a>', mimetype="text/html")

"""Dash's scripts and the layout, compressed once: a lecture hall fetches them over one wireless network."""

import flask
from flask_compress import Compress

from meanshift_lab.components.server.cache import Cache

BUDGET = 20_000_000


def register(server: flask.Flask, prefix: str) -> None:
    # The library would cache every reply by this key, so it is given only those that are the same for everyone.
    unchanging = (f"{prefix}_dash-component-suites/", f"{prefix}_dash-layout")
    server.config.update(
        COMPRESS_REGISTER=False,
        COMPRESS_CACHE_BACKEND=lambda: Cache(BUDGET),
        COMPRESS_CACHE_KEY=lambda request: request.path,
    )
    compressor = Compress(server)

    @server.after_request
    def compress(response: flask.Response) -> flask.Response:
        is_remote = flask.request.remote_addr not in ("127.0.0.1", "::1")
        is_bundle = flask.request.method == "GET" and flask.request.path.startswith(unchanging)
        return compressor.after_request(response) if is_remote and is_bundle else response

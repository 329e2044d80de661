"""Dash's page, layout and scripts, made and compressed once: a whole hall fetches them at the same moment."""

from typing import Any

import flask
from flask_compress import Compress

from meanshift_lab.components.server.cache import Cache

BUDGET = 40_000_000


def register(server: flask.Flask, prefix: str) -> None:
    # The library would cache every reply by this key, so it is given only those that are the same for everyone.
    unchanging = (f"{prefix}_dash-component-suites/", f"{prefix}_dash-layout")
    server.config.update(
        COMPRESS_REGISTER=False,
        COMPRESS_CACHE_BACKEND=lambda: Cache(BUDGET),
        COMPRESS_CACHE_KEY=lambda request: request.path,
    )
    compressor = Compress(server)

    held = Cache(BUDGET)

    def is_unchanging() -> bool:
        path = flask.request.path
        return flask.request.method == "GET" and (path == prefix or path.startswith(unchanging))

    @server.before_request
    def reuse() -> Any:
        found = held.get(flask.request.path) if is_unchanging() else None
        return found and flask.Response(*found).make_conditional(flask.request)

    @server.after_request
    def keep_and_compress(response: flask.Response) -> flask.Response:
        if not is_unchanging():
            return response
        if response.status_code == 200 and held.get(flask.request.path) is None:
            held.set(flask.request.path, (response.get_data(), 200, list(response.headers)))
        is_remote = flask.request.remote_addr not in ("127.0.0.1", "::1")
        return compressor.after_request(response) if is_remote else response

"""Dash's scripts and the layout, compressed once: a lecture hall fetches them over one wireless network."""

import gzip

import flask

from meanshift_lab.components.server.cache import Cache

BUDGET = 20_000_000


def register(server: flask.Flask, prefix: str) -> None:
    unchanging = (f"{prefix}_dash-component-suites/", f"{prefix}_dash-layout")
    packed = Cache(BUDGET)

    @server.after_request
    def compress(response: flask.Response) -> flask.Response:
        request = flask.request
        is_worth_it = request.remote_addr not in ("127.0.0.1", "::1") and request.accept_encodings["gzip"]
        if is_worth_it and response.status_code == 200 and request.path.startswith(unchanging):
            response.set_data(
                packed.get_or_compute(request.path, lambda: gzip.compress(response.get_data(), 5), lambda: None)
            )
            response.content_encoding = "gzip"
            response.vary.add("Accept-Encoding")
        return response

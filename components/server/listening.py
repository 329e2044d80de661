"""The HTTP server, held to the system's limit on open files and to a budget for arriving uploads."""

import logging
import socket
import sys
from typing import Any

import flask
import waitress
from waitress.channel import HTTPChannel

MOST_CONNECTIONS = 2000
SPARE_FILES = 256
"""For Python's own files and the workers' pipes, or a quarter of the limit if that is less."""
REQUEST_THREADS = 48
"""Most of them only wait for a job."""
SMALL_BODY = 100_000
"""Bytes that any request may send without waiting for room."""


def _make_room_for_connections() -> int:
    """Raises the limit on open files, which is 256 on macOS, and gives how many connections fit under it."""
    if sys.platform == "win32":
        return 500  # select() stops at 512 sockets
    import resource

    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    # A connection can also hold open the file that it is being sent.
    wanted = 2 * MOST_CONNECTIONS + SPARE_FILES
    allowed = wanted if hard == resource.RLIM_INFINITY else min(wanted, hard)
    if soft != resource.RLIM_INFINITY and soft < allowed:
        resource.setrlimit(resource.RLIMIT_NOFILE, (allowed, hard))
    return (allowed - min(SPARE_FILES, allowed // 4)) // 2


def _channel_within(budget: int) -> type:
    """Waitress holds a whole request before it calls the application, and has no limit on the sum of them."""
    arriving: dict[Any, int] = {}

    class Channel(HTTPChannel):  # type: ignore[misc]
        def readable(self) -> bool:
            if self.request is None or self.request.body_bytes_received <= SMALL_BODY:
                arriving.pop(self, None)
                return bool(super().readable())
            arriving[self] = self.request.body_bytes_received
            # The oldest always goes on, or they would all wait for each other.
            return super().readable() and (sum(arriving.values()) < budget or self is next(iter(arriving)))

        def del_channel(self, map: Any = None) -> None:
            arriving.pop(self, None)
            super().del_channel(map)

    return Channel


def listen(application: flask.Flask, host: str, port: int, arriving_budget: int) -> Any:
    """A server that is bound to the port, and serves once it is `run`."""
    # Waitress's own socket would share a busy port on Windows, and would leave out IPv4 on "::".
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    bound = socket.create_server((host, port), family=family, dualstack_ipv6=host == "::")
    most_bytes = application.config["MAX_CONTENT_LENGTH"]
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # a short queue is no fault
    server = waitress.create_server(
        application,
        sockets=[bound],
        threads=REQUEST_THREADS,
        connection_limit=_make_room_for_connections(),
        asyncore_use_poll=True,
        recv_bytes=2**18,
        max_request_body_size=most_bytes + 1,
        inbuf_overflow=most_bytes + 1,  # uploads never touch the disk
        outbuf_overflow=most_bytes,
    )
    server.channel_class = _channel_within(arriving_budget)
    return server

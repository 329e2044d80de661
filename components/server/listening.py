"""The HTTP server, held to the system's limit on open files and to a budget for arriving uploads."""

import logging
import socket
import sys
import threading
import time
from typing import Any

import flask
import waitress
from waitress import wasyncore
from waitress.channel import HTTPChannel

MOST_CONNECTIONS = 2000
SPARE_FILES = 256
"""For Python's own files and the workers' pipes, or a quarter of the limit if that is less."""
REQUEST_THREADS = 160
"""Most only wait for a job. With too few, a reply that is held would wait behind them."""
PAUSE_A_CONNECTION = 3e-5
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


class Listener:
    """A server that is bound to its port. Either `run` it, or `start` it in a thread and later `stop` it."""

    def __init__(self, application: flask.Flask, host: str, port: int, arriving_budget: int) -> None:
        # Waitress's own socket would share a busy port on Windows, and would leave out IPv4 on "::".
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        bound = socket.create_server((host, port), family=family, dualstack_ipv6=host == "::")
        self.port: int = bound.getsockname()[1]
        self.thread = threading.Thread(target=self.run, daemon=True)
        self.channels: dict[int, Any] = {}
        most_bytes = application.config["MAX_CONTENT_LENGTH"]
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # a short queue is no fault
        self._server = waitress.create_server(
            application,
            map=self.channels,
            sockets=[bound],
            threads=REQUEST_THREADS,
            connection_limit=_make_room_for_connections(),
            recv_bytes=2**18,
            max_request_body_size=most_bytes + 1,
            inbuf_overflow=most_bytes + 1,  # uploads never touch the disk
            outbuf_overflow=most_bytes,
        )
        self._server.channel_class = _channel_within(arriving_budget)

    def run(self) -> None:
        while self.channels:
            wasyncore.loop(timeout=1, use_poll=True, map=self.channels, count=1)
            # Each pass looks at every connection. Without a pause, hundreds of them would leave no time for requests.
            time.sleep(PAUSE_A_CONNECTION * len(self.channels))

    def start(self) -> "Listener":
        self.thread.start()
        return self

    def stop(self) -> None:
        if self.thread.is_alive():
            self._server.task_dispatcher.shutdown()
            self._server.trigger.pull_trigger(lambda: wasyncore.close_all(self.channels))
            self.thread.join()

"""Mean-Shift Lab: `python app.py [FILE]` serves the page."""

import argparse
import logging
import mimetypes
import os
import socket
import sys
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import flask
import waitress
from dash import Dash
from threadpoolctl import threadpool_limits

from meanshift_lab import data
from meanshift_lab.components import page, routes
from meanshift_lab.components.model import ServerState, Upload
from meanshift_lab.components.server import bundles, security

ROOT = Path(__file__).resolve().parent
MOST_CONNECTIONS = 2000
SPARE_FILES = 64
REQUEST_THREADS = 48
"""Most of them only wait for a job."""


def create_app(
    *, address: str | None = None, names: Callable[[], Iterable[str]] = tuple, opened: Upload | None = None
) -> Dash:
    """`address` is where people reach the page, path included, and `names` gives further hosts that it answers to."""
    prefix = urlsplit(address or "").path.rstrip("/") + "/"
    # Every visitor is given the opened file, so its id is no secret. It stays the same over a restart.
    files = {f"opened-{routes.mark_of(opened)}": opened} if opened else {}
    lab = ServerState(address and address.rstrip("/") + "/", files)
    for extension in (".js", ".mjs"):  # Windows may have them registered as plain text
        mimetypes.add_type("text/javascript", extension)
    app = Dash(
        __name__,
        title="Mean-Shift Lab",
        update_title=None,
        assets_folder=str(ROOT / "assets"),
        assets_ignore=r"(?<!^main)\.mjs$",  # main.mjs imports the others
        url_base_pathname=prefix,
    )
    app.index_string = app.index_string.replace("<html>", '<html lang="en">')
    app.layout = page.layout(lab, routes.config(lab))
    security.guard(app.server, names, address)
    routes.register(app.server, lab, page.FEEDS, prefix)
    bundles.register(app.server, prefix)
    app.server.extensions["lab"] = lab
    return app


def create_server() -> flask.Flask:
    """The WSGI application, for one process. MEANSHIFT_LAB_URL is its public address."""
    _tune_for_many_users()
    return create_app(address=os.environ.get("MEANSHIFT_LAB_URL")).server


def _tune_for_many_users() -> None:
    # Jobs already fill the cores, and a short request should not wait 5 ms whenever a job holds the interpreter.
    threadpool_limits(1)
    sys.setswitchinterval(0.001)
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # a short queue is no fault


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
    return (allowed - SPARE_FILES) // 2


def listen(app: Dash, host: str, port: int) -> Any:
    """A server that is bound to the port, and serves once it is `run`."""
    # Waitress's own socket would share a busy port on Windows, and would leave out IPv4 on "::".
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    bound = socket.create_server((host, port), family=family, dualstack_ipv6=host == "::")
    return waitress.create_server(
        app.server,
        sockets=[bound],
        threads=REQUEST_THREADS,
        connection_limit=_make_room_for_connections(),
        asyncore_use_poll=True,
        max_request_body_size=data.MAX_BYTES + 1,
        inbuf_overflow=data.MAX_BYTES + 1,  # uploads never touch the disk
        outbuf_overflow=data.MAX_BYTES,
    )


def _open(path: Path) -> Upload:
    try:
        return Upload(path.name, data.load_table(path).raw)
    except data.AmbiguousTable:
        return Upload(path.name, path.read_bytes())  # the page will ask


def main() -> None:
    parser = argparse.ArgumentParser(description="Serve Mean-Shift Lab.")
    parser.add_argument("file", nargs="?", type=Path, help="a table to open")
    parser.add_argument("--port", type=int, default=8050)
    parser.add_argument("--host", default="127.0.0.1", help="0.0.0.0 serves everyone on your network")
    arguments = parser.parse_args()
    names = security.network_names(arguments.host)
    address = f"http://{names[0]}:{arguments.port}/" if names else None
    try:
        app = create_app(
            address=address,
            names=lambda: security.network_names(arguments.host),
            opened=arguments.file and _open(arguments.file),
        )
    except (OSError, ValueError) as error:
        parser.error(str(error))
    _tune_for_many_users()
    try:
        server = listen(app, arguments.host, arguments.port)
    except (OSError, ValueError, OverflowError) as error:
        parser.error(f"Cannot listen on {arguments.host}, port {arguments.port} ({error}). Try another --port.")
    if not names or arguments.host in security.EVERY_INTERFACE:
        print(f"Mean-Shift Lab is at http://localhost:{arguments.port or server.effective_port}", flush=True)
    if address:
        print(f"Students on this network can open {address}", flush=True)
        if arguments.file:
            print(f"Every one of them gets {arguments.file.name}.", flush=True)
    try:
        server.run()
    finally:
        app.server.extensions["lab"].jobs.close()


if __name__ == "__main__":
    main()

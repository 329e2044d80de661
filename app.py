"""Mean-Shift Lab: `python app.py [FILE]` serves the page, and `python app.py cluster ...` needs no browser."""

import argparse
import gc
import os
import signal
import sys
from pathlib import Path

import flask

from meanshift_lab.components import command, site_command
from meanshift_lab.components.server import Jobs, security

SLOW_IMPORTS = ("scipy.optimize", "scipy.stats")
"""A single user waits for these only if a panel needs them. A class should not, in the middle of a lesson."""
COMMANDS = {"cluster": command.main, "site": site_command.main}
WORKERS_IMPORT = "meanshift_lab.components.application"
"""Importing it takes a second, so this module does so only once the first worker has begun to do the same."""


def create_server() -> flask.Flask:
    """The WSGI application, for one process. MEANSHIFT_LAB_URL is its --url, MEANSHIFT_LAB_LESSONS its --lessons."""
    jobs = Jobs(WORKERS_IMPORT)
    jobs.start_ahead(for_a_class=True, preload=SLOW_IMPORTS)
    from meanshift_lab.components.application import Application
    from meanshift_lab.components.lessons.own import read_lessons

    own = read_lessons(Path(file)) if (file := os.environ.get("MEANSHIFT_LAB_LESSONS")) else None
    application = Application(jobs, address=os.environ.get("MEANSHIFT_LAB_URL"), own=own)
    application.prepare_lessons()
    return application.dash.server


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        description="Serve Mean-Shift Lab.",
        epilog="To cluster a file without a browser, see: %(prog)s cluster --help. "
        "To write the lessons as a static site, see: %(prog)s site --help",
    )
    parser.add_argument("file", nargs="?", type=Path, help="a table or a project to open")
    parser.add_argument("--lessons", type=Path, metavar="FILE", help="add the lessons in this TOML file")
    parser.add_argument("--port", type=int, default=8050)
    parser.add_argument("--host", default="127.0.0.1", help="0.0.0.0 serves everyone on your network")
    parser.add_argument("--url", help="the page's public address, when it is behind a proxy")
    parser.add_argument("--workers", type=int, metavar="N", help="processes for quick jobs (default: one a core)")
    parser.add_argument("--memory", type=float, metavar="GB", help="for all processes (default: 3/4 of the machine's)")
    return parser


def main() -> None:
    if sys.argv[1:] and sys.argv[1] in COMMANDS:
        sys.exit(COMMANDS[sys.argv[1]](sys.argv[2:]))
    parser = _parser()
    arguments = parser.parse_args()
    for name in ("workers", "memory"):
        if (value := getattr(arguments, name)) is not None and not 1 <= value < 1e6:
            parser.error(f"--{name} must be 1 or more.")
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    names = security.network_names(arguments.host)
    jobs = Jobs(WORKERS_IMPORT, arguments.workers, arguments.memory and arguments.memory * 1e9)
    try:
        jobs.start_ahead(for_a_class=bool(names or arguments.url), preload=SLOW_IMPORTS)
        _serve(parser, arguments, names, jobs)
    except KeyboardInterrupt:
        pass
    finally:
        jobs.close()


def _serve(parser: argparse.ArgumentParser, arguments: argparse.Namespace, names: list[str], jobs: Jobs) -> None:
    from meanshift_lab.components.application import Application, open_file
    from meanshift_lab.components.lessons.own import read_lessons

    host, port = arguments.host, arguments.port
    address = arguments.url or (f"http://{names[0]}:{port}/" if names else None)
    try:
        opened = arguments.file and open_file(arguments.file)
        own = arguments.lessons and read_lessons(arguments.lessons)
    except (OSError, ValueError) as error:
        parser.error(str(error))
    application = Application(jobs, address=address, names=lambda: security.network_names(host), opened=opened, own=own)
    try:
        server = application.listen(host, port)
    except (OSError, ValueError, OverflowError) as error:
        parser.error(f"Cannot listen on {host}, port {port} ({error}). Try another --port.")
    if not names or host in security.EVERY_INTERFACE:
        print(f"Mean-Shift Lab is at http://localhost:{server.port}{application.prefix[:-1]}", flush=True)
    if address:
        print(f"Students can open {address}", flush=True)
        for given in (*application.lab.opened.values(), *application.lab.own.tables.values()):
            print(f"Every one of them gets {given.name}.", flush=True)
        application.prepare_lessons()
    else:
        jobs.start_background()
    gc.freeze()  # or each full collection would walk through all that was imported
    server.run()


if __name__ == "__main__":
    main()

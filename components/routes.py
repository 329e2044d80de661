"""What the browser asks the server for, beside Dash's layout and scripts."""

import io
import zlib
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any

import flask
import orjson
from werkzeug.exceptions import Gone, NotFound

from meanshift_lab import data
from meanshift_lab.components.analysis import NAMED, opens_with
from meanshift_lab.components.answers import Answers
from meanshift_lab.components.model import (
    Download,
    Request,
    ServerState,
    Upload,
    clustering,
    dataset,
    new_id,
)
from meanshift_lab.components.ui import Feed, Message, palette_of
from meanshift_lab.components.words import cell_text, clipped

MOST_DESCRIBED_COLUMNS = 14
MOST_IN_QR_CODE = 2000


def mark_of(upload: Upload) -> str:
    """A checksum, by which a link or a tab knows its file again. It is too short to tell anything of the contents."""
    return f"{zlib.crc32(upload.raw):08x}"


def _described(upload_id: str, upload: Upload) -> dict[str, Any]:
    """A file as the browser knows it. A project brings its settings; a damaged one is refused by the first feed."""
    file: dict[str, Any] = {"id": upload_id, "mark": mark_of(upload)}
    with suppress(ValueError):
        file |= {"opensWith": opens_with(upload.raw), "isProject": data.is_project(upload.raw)}
    return file


def config(lab: ServerState) -> dict[str, Any]:
    """What the browser needs to know of these routes."""
    opened = [_described(key, file) | {"name": file.name} for key, file in lab.opened.items()]
    return {
        "mostBytes": data.MAX_BYTES,
        "tooLarge": data.TOO_LARGE,
        "mostInQrCode": MOST_IN_QR_CODE,
        "address": lab.address,
        "opened": opened[0] if opened else None,
        "tables": {
            name: _described(lesson["table"], lab.own.tables[lesson["table"]])
            for name, lesson in lab.own.lessons.items()
            if "table" in lesson
        },
    }


def register(server: flask.Flask, answers: Answers, feeds: Iterable[Feed], prefix: str) -> None:
    server.config["MAX_CONTENT_LENGTH"] = data.MAX_BYTES
    lab, by_name = answers.lab, {feed.name: feed for feed in feeds}

    def respond(feed: Feed, message: Message) -> flask.Response:
        return flask.Response(orjson.dumps(answers.answer(feed, message)), mimetype="application/json")

    @server.post(f"{prefix}feed/<name>")
    def feed(name: str) -> flask.Response:
        if name not in by_name:
            raise NotFound
        return respond(by_name[name], flask.request.get_json())

    @server.post(f"{prefix}upload")
    def upload() -> dict[str, Any]:
        upload_id = new_id()
        sent = Upload(flask.request.args.get("name", "table")[:200], flask.request.get_data(cache=False))
        # The tab can still go back to its earlier files, but not at the cost of anyone else's.
        for earlier in flask.request.args.getlist("replaces"):
            lab.uploads.demote(earlier)
        lab.uploads.set(upload_id, sent)
        return _described(upload_id, sent)

    @server.get(f"{prefix}download/<key>")
    def download(key: str) -> flask.Response:
        held = lab.results.get(key)
        if not isinstance(held, Download):
            raise Gone("The server no longer holds this. Go back to the page and ask again.")
        return flask.send_file(
            io.BytesIO(held.content),
            "application/octet-stream",
            as_attachment=True,
            download_name=held.file_name or "paths.bin",
        )

    @server.get(f"{prefix}row")
    def row() -> flask.Response:
        arguments = flask.request.args.to_dict()
        query = arguments | {"point": arguments.get("row", "")}
        return respond(ROW, {"query": query, "upload": arguments.get("upload"), "tab": arguments.get("tab", "")})

    @server.get(f"{prefix}qr.svg")
    def qr_code() -> flask.Response:
        import segno  # only presenting needs it

        query = flask.request.args.get("query", "")
        if lab.address is None or not query.startswith("?") or len(query.encode()) > MOST_IN_QR_CODE:
            raise NotFound
        picture = io.BytesIO()
        segno.make_qr(lab.address + query, error="l").save(picture, kind="svg", light="white", border=2, omitsize=True)
        return flask.Response(picture.getvalue(), mimetype="image/svg+xml")


def register_shown(server: flask.Flask, on_shown: Callable[[Message], None], prefix: str) -> None:
    @server.post(f"{prefix}shown")
    def shown() -> str:
        on_shown(flask.request.get_json())
        return ""


def _render_row(request: Request) -> dict[str, Any]:
    point = request.settings.point
    if point is None or point >= len(dataset(request).prepared.points):
        raise ValueError("There is no such point.")
    return {"cells": _describe(request, point)}


ROW = Feed("row", (*NAMED, "point"), ("cells",), _render_row)
"""What a hover shows. It is a feed because the run may have to be computed again, as after a restart."""


def _describe(request: Request, point: int) -> list[tuple[str, str]]:
    cluster = clustering(request).run.labels[point]
    source = dataset(request)
    row = int(source.prepared.rows[point])
    names: list[Any] = list(
        dict.fromkeys([*source.prepared.columns[: MOST_DESCRIBED_COLUMNS - 4], *source.frame.columns])
    )
    cells = [
        (clipped(name), clipped(cell_text(source.frame[name].iat[row]), 60)) for name in names[:MOST_DESCRIBED_COLUMNS]
    ]
    return [("Row", f"{row + 1:,}"), ("Cluster", palette_of(request).label(int(cluster))), *cells]

"""Plain HTTP beside Dash's callbacks, for what is large or binary."""

import io
from typing import Any

import flask
from werkzeug.exceptions import Gone, NotFound

from meanshift_lab import data
from meanshift_lab.components.model import Download, Request, ServerState, Settings, Upload, clustering, dataset, new_id
from meanshift_lab.components.words import cell_text, clipped

MOST_DESCRIBED_COLUMNS = 14
MOST_IN_QR_CODE = 2000


def register(server: flask.Flask, lab: ServerState, prefix: str) -> None:
    server.config["MAX_CONTENT_LENGTH"] = data.MAX_BYTES

    @server.post(f"{prefix}upload")
    def upload() -> dict[str, str]:
        upload_id = new_id()
        lab.uploads.set(
            upload_id, Upload(flask.request.args.get("name", "table")[:200], flask.request.get_data(cache=False))
        )
        return {"id": upload_id}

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
    def row() -> list[tuple[str, str]]:
        arguments = flask.request.args
        try:
            request = Request(lab, Settings.parse(arguments), arguments.get("upload"), _refuse_to_compute)
            return _describe(request, int(arguments["row"]))
        except (ValueError, IndexError):
            return []

    @server.get(f"{prefix}qr.svg")
    def qr_code() -> flask.Response:
        import segno  # only presenting needs it

        query = flask.request.args.get("query", "")
        if lab.address is None or not query.startswith("?"):
            raise NotFound
        picture = io.BytesIO()
        link = lab.address + (query if len(query.encode()) <= MOST_IN_QR_CODE else "")
        segno.make_qr(link, error="l").save(picture, kind="svg", light="white", border=2, omitsize=True)
        return flask.Response(picture.getvalue(), mimetype="image/svg+xml")


def _refuse_to_compute(fraction: float) -> None:
    raise ValueError("Hovering reads a run that is held; it never starts one.")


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
    return [("Row", f"{row + 1:,}"), ("Cluster", str(cluster)), *cells]

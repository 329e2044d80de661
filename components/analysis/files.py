"""The files that the page and the command share: labelled tables and projects."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from meanshift_lab import data
from meanshift_lab.components.analysis.names import cluster_names, name_column
from meanshift_lab.components.analysis.new_rows import new_rows
from meanshift_lab.components.analysis.rows import membership
from meanshift_lab.components.model import (
    KEPT,
    UPLOAD,
    Request,
    Settings,
    Upload,
    clustering,
    column_position,
    dataset,
    known_labels,
    method_settings,
    project_query,
    table,
)

Writer = Callable[..., bytes]
"""`data.labelled_csv` or `data.labelled_xlsx`."""


def read_upload(path: Path) -> Upload:
    """A file that is named on the command line."""
    try:
        with path.open("rb") as file:
            raw = file.read(data.MAX_BYTES + 1)
    except OSError as error:
        raise ValueError(f"“{path.name}” cannot be opened: {error.strerror}. Check its path.") from None
    if len(raw) > data.MAX_BYTES:
        raise ValueError(data.TOO_LARGE)
    return Upload(path.name, raw)


def opens_with(raw: bytes) -> dict[str, str]:
    """The settings that a file brings: a project's own, or the method for a picture."""
    if data.is_project(raw):
        return project_query(data.read_manifest(raw)["settings"])
    return {"method": "segment"} if data.is_picture(raw) else {}


def more_columns(request: Request) -> dict[str, Any]:
    """What follows `cluster` in the user's own table."""
    found = clustering(request)
    more: dict[str, Any] = name_column(request, found.run.labels)
    if request.settings.confidence:
        more["confidence"] = membership(request).confidence.round(2)
    return more | ({"outlier": found.outliers} if found.outliers.any() else {})


def labelled_table(write: Writer, request: Request) -> bytes:
    source, more = dataset(request), more_columns(request.during(0, 0.3))
    labels = clustering(request).run.labels
    return write(source.table, source.prepared, labels, more=more, progress=request.during(0.3, 1).progress)


def labelled_new_rows(write: Writer, request: Request) -> bytes:
    new = new_rows(request.during(0, 0.3))
    more = name_column(request, new.fit.labels) | {"confidence": new.fit.confidence.round(2), "far": new.fit.is_far}
    return write(new.table, new.prepared, new.fit.labels, more=more, progress=request.during(0.3, 1).progress)


def project_file(request: Request) -> bytes:
    """A sample is saved as the table that it gave, since a later release may draw another."""
    source, labels = dataset(request), clustering(request).run.labels
    saved = source.table
    if request.settings.sample != UPLOAD and not data.is_picture(saved.raw):
        name = data.safe_file_name(saved.name, ".csv")
        saved = replace(saved, name=name, raw=data.frame_csv(table(request).frame), origin=None)
    return data.project_bytes(saved, source.prepared, labels, names=cluster_names(request), settings=_spelled(request))


def _spelled(request: Request) -> dict[str, str]:
    """The settings with everything filled in that was left to the data, which a later release may decide otherwise."""
    source, known = dataset(request), known_labels(request)
    prepared, report = source.prepared, source.table.report
    columns = tuple(column_position(source.frame, name) for name in prepared.columns)
    chosen = {
        "columns": columns,
        "scaling": prepared.scaling,
        "labels": known.column if known and known.column not in columns else "none",
        "sheet": report.sheets.index(report.sheet) if report.sheet in report.sheets else None,
    }
    settings = request.settings.only(KEPT).changed(**vars(method_settings(request)), **chosen)
    texts, defaults = settings.texts(KEPT), Settings().texts(KEPT)
    spelled = {name: text for name, text in texts.items() if text != defaults.get(name) or name == "method"}
    return {"v": Settings().v} | spelled

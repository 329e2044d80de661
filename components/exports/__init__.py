"""The Export menu. A new table to export is one entry in EXPORTS."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from dash import html

from meanshift_lab import core, data
from meanshift_lab.components.analysis import (
    labelled_new_rows,
    labelled_table,
    name_column,
    new_rows,
    project_file,
)
from meanshift_lab.components.exports.film import FRAME_MILLISECONDS, gif
from meanshift_lab.components.exports.report import report_html
from meanshift_lab.components.exports.script import script_text
from meanshift_lab.components.model import (
    UPLOAD,
    VIEWS,
    Download,
    Request,
    clustering,
    dataset,
    known_labels,
    schema,
    table,
    timeline_steps,
)
from meanshift_lab.components.ui import FACTS, Feed, action, attributes, checkbox, hint, menu, when
from meanshift_lab.components.views.explore.layers import picture
from meanshift_lab.components.views.explore.panels.trail.compute import variance_frame
from meanshift_lab.core.checks import as_weights
from meanshift_lab.core.numerics import column_moments, sample_rows
from meanshift_lab.core.types import Floats, Ints

MOST_PATH_CELLS = 10_000_000
APOSTROPHES = "Some cells could run as formulas. In CSV they get a leading apostrophe; in Excel they stay as they are."


@dataclass(frozen=True)
class Export:
    label: str
    suffix: str
    make: Callable[[Request], bytes]
    is_of_new_rows: bool = False
    is_of_picture: bool = False

    @property
    def shown(self) -> dict[str, Any]:
        """The attributes that say when the menu offers it."""
        return when(other="*") if self.is_of_new_rows else when(is_picture="1") if self.is_of_picture else {}


def _with_positions(request: Request, leading: dict[str, Any], points: Floats, *more: pd.DataFrame) -> bytes:
    """Our own columns, then the points in the table's units under the table's names."""
    prepared = dataset(request).prepared
    values = prepared.to_original(points)
    # Undoing the scaling leaves noise in the last digits.
    decimals = 12 - np.log10(np.abs(values).max(axis=0).clip(1e-100)).astype(int)
    positions = pd.DataFrame(values, columns=list(prepared.columns)).round(
        dict(zip(prepared.columns, decimals, strict=True))
    )
    return data.frame_csv(pd.concat([pd.DataFrame(leading), positions, *more], axis="columns"))


def _modes(request: Request) -> bytes:
    """A mode is where the paths end, which need not be the middle, so the clusters' means stand beside it."""
    run, source = clustering(request).run, dataset(request)
    prepared = source.prepared
    values = source.frame[list(prepared.columns)].iloc[prepared.rows].to_numpy(dtype=float, na_value=np.nan, copy=True)
    # Only a filled gap is not in the table.
    filled = values[prepared.filled]
    values[prepared.filled] = np.where(np.isfinite(filled), filled, prepared.to_original(run.points[prepared.filled]))
    means, _ = column_moments(values, run.labels, as_weights(run.weights, len(run.points)))
    beside = pd.DataFrame(means, columns=[f"mean: {name}" for name in prepared.columns])
    return _with_positions(
        request, _clusters(request, np.arange(len(run.modes))) | {"size": run.sizes}, run.modes, beside
    )


def _clusters(request: Request, labels: Ints) -> dict[str, Any]:
    return {"cluster": labels, **name_column(request, labels)}


def _variances(request: Request) -> bytes:
    frame = variance_frame(request)
    named = pd.DataFrame(_clusters(request, frame["cluster"].to_numpy()))
    return data.frame_csv(pd.concat([named, frame.drop(columns="cluster")], axis="columns"))


def _scores(request: Request) -> bytes:
    known = known_labels(request)
    scored = core.score_steps(clustering(request).run, known=known.codes if known else None, progress=request.progress)
    return data.frame_csv(pd.DataFrame({"step": scored.steps, **scored.values}))


def _paths(request: Request) -> bytes:
    """Every step of every row if they fit, then the timeline's steps, then those of a sample, as the name says."""
    run = clustering(request).run
    steps, points = _path_extent(request)
    rows = dataset(request).prepared.rows[points] + 1
    leading = {
        "row": np.tile(rows, len(steps)),
        "step": np.repeat(steps, len(rows)),
        **_clusters(request, np.tile(run.labels[points], len(steps))),
    }
    return _with_positions(request, leading, np.concatenate([run.positions(step, points) for step in steps]))


def _path_extent(request: Request) -> tuple[list[int], Any]:
    run = clustering(request).run
    n_rows, width = len(run.points), len(dataset(request).prepared.columns) + 3
    steps = list(range(run.n_steps + 1))
    if len(steps) * n_rows * width > MOST_PATH_CELLS:
        steps = [step for step in timeline_steps(request).tolist() if step <= run.n_steps]
    return steps, sample_rows(n_rows, MOST_PATH_CELLS // (len(steps) * width))


EXPORTS = {
    "csv": Export("Your table with clusters (CSV)", "-clusters.csv", partial(labelled_table, data.labelled_csv)),
    "xlsx": Export("Your table with clusters (Excel)", "-clusters.xlsx", partial(labelled_table, data.labelled_xlsx)),
    "new-csv": Export(
        "The new rows with clusters (CSV)",
        "-clusters.csv",
        partial(labelled_new_rows, data.labelled_csv),
        is_of_new_rows=True,
    ),
    "new-xlsx": Export(
        "The new rows with clusters (Excel)",
        "-clusters.xlsx",
        partial(labelled_new_rows, data.labelled_xlsx),
        is_of_new_rows=True,
    ),
    "segmented": Export("The segmented picture (PNG)", "-segmented.png", picture.segmented, is_of_picture=True),
    "mask": Export("Its label mask (16-bit PNG)", "-labels.png", picture.label_mask, is_of_picture=True),
    "project": Export("Save project", data.PROJECT_SUFFIX, project_file),
    "report": Export("Report (HTML)", "-report.html", report_html),
    "modes": Export("Modes and sizes", "-modes.csv", _modes),
    "variances": Export("Variances", "-variances.csv", _variances),
    "scores": Export("Scores by step", "-scores.csv", _scores),
    "paths": Export("Paths", "-paths.csv", _paths),
    "script": Export("Python script", "-run.py", lambda request: script_text(request).encode()),
}
GIF = Export("GIF", "-run.gif", gif)
"""Not among the others, since its button first has the browser draw the frames."""
FIELDS = tuple(schema())
"""A web page (components/saving/) depends on every setting."""


def subject_of(request: Request) -> str:
    """What a file of the view on screen is named after."""
    view = request.settings.view
    return table(request).name if view == "explore" else VIEWS[view]


def render(request: Request) -> dict[str, Any]:
    export = (EXPORTS | {"gif": GIF}).get(request.settings.export)
    if export is None:
        raise ValueError(f"There is no such export. Choose one of {', '.join(EXPORTS)}.")
    suffix = export.suffix
    if export.make is _paths and (n_rows := len(_path_extent(request)[1])) < len(dataset(request).prepared.rows):
        suffix = f"-paths-of-{n_rows}-sampled-rows.csv"
    subject = new_rows(request).table.name if export.is_of_new_rows else subject_of(request)
    file_name = data.safe_file_name(subject, suffix)
    return {FACTS: {"download": request.publish("export", FIELDS, lambda: Download(export.make(request), file_name))}}


FEED = Feed("export", FIELDS, (), render, on_demand=True)
FEEDS = (FEED,)


def layout() -> html.Div:
    tables: list[Any] = [
        html.Button(export.label, **attributes(data_export=name), **export.shown) for name, export in EXPORTS.items()
    ]
    tables.insert(2, checkbox("confidence", "Add a column of confidence"))
    guarded = hint(APOSTROPHES, **when(has_apostrophes="1"))
    files = html.Section([html.Hr(), *tables, guarded], className="needs-server", **when(view="explore"))
    return FEED.layout(menu("Export", [_web_pages(), *_pictures(), files], "export-menu"))


def _web_pages() -> html.Section:
    buttons = [
        html.Button("Save as web page", **attributes(data_export="run-page")),
        html.Button("Save the lesson as web page", **attributes(data_export="lesson-page"), **when(lesson="*")),
        hint("A web page of this run will hold data from your file.", **when(sample=UPLOAD)),
    ]
    return html.Section(buttons, className="needs-server")


def _pictures() -> list[html.Div]:
    """assets/page/exports.mjs lists the charts when the menu opens."""
    pace = attributes(data_frame_seconds=str(FRAME_MILLISECONDS / 1000))
    films = [action(GIF.label, "save-gif", className="needs-server", **pace), action("Video", "save-video")]
    chart = html.Select(id="chart-to-save", **attributes(aria_label="Chart to save"))
    stills = [action(kind.upper(), "save-picture", **attributes(data_format=kind)) for kind in ("png", "svg")]
    return [
        html.Div([html.Span("The run, animated"), *films], className="row"),
        html.Div([chart, *stills], className="row"),
    ]

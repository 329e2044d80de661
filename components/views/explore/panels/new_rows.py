"""The New rows panel: another file's rows, labelled with these clusters and drawn over them on the stage."""

from typing import Any

import numpy as np
from dash import html

from meanshift_lab.components.analysis import NEW, NewRows, new_rows, new_rows_line, oddities, ranked_columns
from meanshift_lab.components.model import AXES, Request, as_text, clustering, dataset
from meanshift_lab.components.ui import (
    FACTS,
    MOST_CLUSTERS,
    Feed,
    Palette,
    action,
    attributes,
    charts,
    hint,
    marks,
    options,
    palette_of,
    select,
    sets,
    stage_scene,
    when,
)
from meanshift_lab.components.views.explore.panels.clusters.row_lists import row_cells, shown_columns
from meanshift_lab.components.words import clipped, count, percent
from meanshift_lab.core.numerics import sample_rows
from meanshift_lab.core.types import Ints

MOST_DRAWN = 500
MOST_FAR_DRAWN = 50
MOST_LISTED = 8


def render(request: Request) -> dict[str, Any]:
    new, palette = new_rows(request), palette_of(request)
    sheets, (drawn, key) = new.table.report.sheets, _on_the_stage(request, new, palette)
    return {
        "new-result.children": new_rows_line(new),
        "new-read.children": " ".join([new.table.report.summary, *new.table.report.notes[:MOST_LISTED]]),
        "new-layer.data-layer": marks.layer_data(drawn),
        "new-key.children": key,
        "new-counts.children": _counts(request, new, palette),
        "new-far.children": _far_rows(request, new, palette),
        "other_sheet-select.children": options(dict(enumerate(sheets))),
        FACTS: {
            "other_has_sheets": as_text(len(sheets) > 1),
            "other_sheet": str(sheets.index(new.table.report.sheet or "")) if sheets else "",
        },
    }


def _on_the_stage(request: Request, new: NewRows, palette: Palette) -> tuple[list[marks.Mark], str]:
    """The marks, and how to read them. A far row may be out of view, so a line leads to it from its cluster's mode."""
    view, fit, run = stage_scene(request), new.fit, clustering(request).run
    near, far = np.flatnonzero(~fit.is_far), _farthest(new, MOST_FAR_DRAWN)
    rows = np.r_[near[sample_rows(len(near), MOST_DRAWN)], far]
    places = view.project(new.prepared.points[rows])
    if np.isnan(places).any():
        return [], "To see the new rows on the stage, choose clustered columns as its axes."
    outside = places[len(rows) - len(far) :]
    lines = np.stack([view.project(run.modes[fit.labels[far]]), outside, np.full_like(outside, np.nan)], axis=1)
    drawn = [
        marks.dots(places[:, 0], places[:, 1], [*map(palette, fit.labels[rows])], size=4, symbol="diamond"),
        marks.curve(*lines.reshape(-1, 2).T, dashed=True, width=1),
        marks.dots(outside[:, 0], outside[:, 1], size=8, symbol="ring"),
    ]
    some = f"{len(rows):,} of the new rows" if len(rows) < len(fit.labels) else "the new rows"
    return drawn, f"On the stage, {some} are coloured diamonds." + " A dashed line leads to each far one." * bool(
        len(far)
    )


def _farthest(new: NewRows, most: int) -> Ints:
    far = np.flatnonzero(new.fit.is_far)
    return far[np.argsort(-new.fit.remoteness[far], kind="stable")[:most]]


def _counts(request: Request, new: NewRows, palette: Palette) -> html.Div:
    """Beside the first table's shares, which shows whether the mix has changed."""
    old, labels = (np.minimum(each, MOST_CLUSTERS) for each in (clustering(request).run.labels, new.fit.labels))
    before = np.bincount(old)
    now, far = (np.bincount(each, minlength=len(before)) for each in (labels, labels[new.fit.is_far]))
    rows = [
        [
            palette.swatch(at),
            f"{now[at]:,}",
            percent(now[at] / len(labels)),
            percent(before[at] / len(old)),
            f"{far[at]:,}",
        ]
        for at in range(len(before))
    ]
    return charts.table("The new rows by cluster", ["Cluster", "New rows", "Share", "Share before", "Far"], rows)


def _far_rows(request: Request, new: NewRows, palette: Palette) -> html.Section | None:
    farthest, n_far = _farthest(new, MOST_LISTED), int(new.fit.is_far.sum())
    if not n_far:
        return None
    own_name = dict(zip(dataset(request).prepared.columns, new.prepared.columns, strict=True))
    names = shown_columns(new.table, [own_name[name] for name in ranked_columns(request)])
    labels = new.fit.labels[farthest]
    reasons = oddities(request, new.prepared.points[farthest], labels)
    rows = [
        [f"{row + 1:,}", palette.swatch(label), why, *row_cells(new.table, row, names)]
        for row, label, why in zip(new.prepared.rows[farthest], labels, reasons, strict=True)
    ]
    header = ["Row", "Cluster", "Why", *map(clipped, names)]
    which = f"The {len(rows)} farthest of {count(n_far, 'row')}. " if len(rows) < n_far else ""
    return charts.card(
        "Far from every cluster",
        f"{which}Each still has a cluster, and the export marks it as far.",
        charts.table("The new rows that are far from every cluster", header, rows),
    )


_PARTS = ("new-result", "new-read", "new-key", "new-counts", "new-far", "other_sheet-select")
FEED = Feed(
    "new-rows", (*NEW, "names", *AXES), ("new-layer.data-layer", *(f"{name}.children" for name in _PARTS)), render
)
FEEDS = (FEED,)


def layout() -> html.Div:
    """The choices of file and sheet stay outside the feed, so that they are still there when a file is refused."""
    choosing = [
        action("Label another file", "pick-other"),
        select("other_sheet", "Sheet", **when(other="*", other_has_sheets="1")),
        html.Button("Remove it", **sets(other=None), **when(other="*")),
        hint("Choose a file with the same columns, or drop it on this panel. The clusters stay as they are."),
    ]
    exports = [
        html.Button("Export the new rows (CSV)", className="primary", **attributes(data_export="new-csv")),
        html.Button("Excel", **attributes(data_export="new-xlsx")),
    ]
    words = html.Div(
        [html.P(id="new-result", className="finding"), hint(None, id="new-read"), hint(None, id="new-key")]
    )
    told = html.Div([words, html.Div(exports, className="row"), marks.layer("new-layer", "stage")], className="card")
    labelled = FEED.layout(
        html.Div([told, html.Div(id="new-counts")], className="cards"), html.Div(id="new-far"), class_name="stack"
    )
    return html.Div([html.Div(choosing, className="row"), html.Div(labelled, **when(other="*"))], className="stack")

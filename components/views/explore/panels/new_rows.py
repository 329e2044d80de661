"""The New rows panel: another file's rows, labelled with these clusters and drawn over them."""

from typing import Any

import numpy as np
from dash import html

from meanshift_lab.components.analysis import NEW, NewRows, new_rows, new_rows_line, ranked_columns
from meanshift_lab.components.model import AXES, Request, as_text, clustering, dataset
from meanshift_lab.components.ui import (
    FACTS,
    GREY,
    MOST_CLUSTERS,
    Feed,
    Palette,
    action,
    attributes,
    charts,
    hint,
    options,
    palette_of,
    select,
    sets,
    when,
)
from meanshift_lab.components.views.explore.panels.clusters.row_lists import row_cells, shown_columns
from meanshift_lab.components.views.explore.still import still_of
from meanshift_lab.components.words import clipped, count, percent
from meanshift_lab.core.numerics import sample_rows
from meanshift_lab.core.types import Floats

MOST_DRAWN = 2000
MOST_FAR_DRAWN = 300
MOST_LISTED = 8


def render(request: Request) -> dict[str, Any]:
    new, palette = new_rows(request), palette_of(request)
    sheets, n_rows = new.table.report.sheets, len(new.fit.labels)
    return {
        "new-result.children": new_rows_line(new),
        "new-read.children": " ".join([new.table.report.summary, *new.table.report.notes[:MOST_LISTED]]),
        "new-picture.figure": _picture(request, new, palette),
        "new-note.children": f"{MOST_DRAWN:,} of the new rows are drawn." if n_rows > MOST_DRAWN else "",
        "new-counts.children": _counts(request, new, palette),
        "new-far.children": _far_rows(request, new, palette),
        "other_sheet-select.children": options(dict(enumerate(sheets))),
        FACTS: {
            "other_has_sheets": as_text(len(sheets) > 1),
            "other_sheet": str(sheets.index(new.table.report.sheet or "")) if sheets else "",
        },
    }


def _dots(places: Floats, marker: dict[str, Any], **more: Any) -> dict[str, Any]:
    x, y = places.T
    return {"type": "scatter", "mode": "markers", "x": x.tolist(), "y": y.tolist(), "marker": marker, **more}


def _picture(request: Request, new: NewRows, palette: Palette) -> charts.Figure:
    still, fit = still_of(request, MOST_DRAWN), new.fit
    old = {"color": [*map(palette, still.labels)], "size": 5, "opacity": 0.25}
    traces = [_dots(still.places, old, hoverinfo="skip")]
    for is_far, most, symbol, size in ((False, MOST_DRAWN, "circle", 7), (True, MOST_FAR_DRAWN, "x", 11)):
        some = np.flatnonzero(fit.is_far == is_far)
        some = some[sample_rows(len(some), most)]
        labels = fit.labels[some].tolist()
        hovers = [
            charts.plain(f"Row {row + 1:,}: {'far from ' * is_far}cluster {palette.label(label)}", 100)
            for row, label in zip(new.prepared.rows[some], labels, strict=True)
        ]
        marker = {"color": [*map(palette, labels)], "symbol": symbol, "size": size, "line": {"color": GREY, "width": 1}}
        places = still.place(new.prepared.points[some], fit.labels[some])
        traces.append(_dots(places, marker, hovertext=hovers, hoverinfo="text"))
    return charts.figure(traces, **still.layout)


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
    far = np.flatnonzero(new.fit.is_far)
    if not len(far):
        return None
    own_name = dict(zip(dataset(request).prepared.columns, new.prepared.columns, strict=True))
    names = shown_columns(new.table, [own_name[name] for name in ranked_columns(request)])
    farthest = far[np.argsort(-new.fit.remoteness[far], kind="stable")[:MOST_LISTED]]
    rows = [
        [f"{row + 1:,}", palette.swatch(label), *row_cells(new.table, row, names)]
        for row, label in zip(new.prepared.rows[farthest], new.fit.labels[farthest], strict=True)
    ]
    which = f"The {len(rows)} farthest of {count(len(far), 'row')}. " if len(rows) < len(far) else ""
    return charts.card(
        "Far from every cluster",
        f"{which}Each still has a cluster, and the export marks it as far.",
        charts.table("The new rows that are far from every cluster", ["Row", "Cluster", *map(clipped, names)], rows),
    )


_PARTS = ("new-result", "new-read", "new-note", "new-counts", "new-far", "other_sheet-select")
FEED = Feed(
    "new-rows", (*NEW, "names", *AXES), ("new-picture.figure", *(f"{name}.children" for name in _PARTS)), render
)
FEEDS = (FEED,)


def layout() -> html.Div:
    """The choices of file and sheet stay outside the feed, so that they are still there when a file is refused."""
    choosing = [
        action("Label another file", "pick-other", className="drop"),
        select("other_sheet", "Sheet", **when(other="*", other_has_sheets="1")),
        html.Button("Remove it", **sets(other=None), **when(other="*")),
        hint("Choose a file with the same columns, or drop it on this panel. The clusters stay as they are."),
    ]
    exports = [
        html.Button("Export the new rows (CSV)", className="primary", **attributes(data_export="new-csv")),
        html.Button("Excel", **attributes(data_export="new-xlsx")),
    ]
    cards = [
        charts.card(
            "New rows over the old",
            "Pale dots are the first table's rows, and crosses the new rows that are far from every cluster.",
            charts.graph("new-picture", "The new rows, coloured by cluster, over the first table's", zoom=True),
            hint(None, id="new-note"),
        ),
        charts.card("By cluster", "", html.Div(id="new-counts"), html.Div(exports, className="row")),
    ]
    labelled = FEED.layout(
        html.Div([html.P(id="new-result", className="finding"), hint(None, id="new-read")]),
        html.Div(cards, className="cards"),
        html.Div(id="new-far"),
        class_name="stack",
    )
    return html.Div([html.Div(choosing, className="row"), html.Div(labelled, **when(other="*"))], className="stack")

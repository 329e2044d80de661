"""The Variance trail panel: a window grows over one cluster, and a table gives every cluster's spread."""

from typing import Any

import numpy as np
import pandas as pd
from dash import html

from meanshift_lab.components.analysis import NAMED
from meanshift_lab.components.model import AXES, RUN, Request, clustering, dataset
from meanshift_lab.components.ui import (
    FACTS,
    Feed,
    Palette,
    attributes,
    charts,
    checkbox,
    hint,
    marks,
    only_largest,
    options,
    palette_of,
    select,
    timeline,
    unless,
    when,
)
from meanshift_lab.components.views.explore.panels.trail.compute import (
    START,
    Chosen,
    chosen_trail,
    interval_text,
    point_name,
    variance_frame,
    variances,
)
from meanshift_lab.components.views.explore.panels.trail.curves import displacement_chart, legend, variance_chart
from meanshift_lab.components.views.explore.panels.trail.window_picture import TIMELINE, ellipses, picture
from meanshift_lab.components.words import amount, centre_and_deviation, clipped, number, sentences

MOST_COLUMNS = 12
SIGMAS = {
    "trail_sigma": "Trail σ",
    "interval": "95% interval",
    "grouped_sigma": "Grouped σ",
    "plain_sigma": "Plain σ",
    "true_sigma": "True σ",
    "trail_variance": "Trail σ²",
    "grouped_variance": "Grouped σ²",
    "plain_variance": "Plain σ²",
}


def render_trail(request: Request) -> dict[str, Any]:
    chosen, settings, run = chosen_trail(request), request.settings, clustering(request).run
    clusters = sorted({*range(min(len(run.sizes), charts.MOST_CLUSTERS)), chosen.cluster})
    starts = {str(cluster): f"Cluster {palette_of(request).label(cluster)}" for cluster in clusters}
    has_point = settings.point is not None and settings.point < len(run.points)
    if has_point:
        starts[""] = point_name(request, settings.point or 0)
    doubts = " ".join(chosen.trail.remarks)
    displacement, variance = displacement_chart(chosen), variance_chart(chosen)
    return {
        "trail-picture.figure": picture(request, chosen),
        "trail-displacement.figure": displacement,
        "trail-variance.figure": variance,
        "displacement-legend.children": legend(displacement),
        "variance-legend.children": legend(variance),
        "trail-result.children": _result(chosen),
        "trail-remarks.children": html.P(doubts, className="notice") if doubts else None,
        "trail-note.children": _note(request, chosen),
        "cluster-select.children": options(starts),
        FACTS: {"cluster": "" if has_point else "0", "has_trail": "1" if len(chosen.trail.radii) else ""},
    }


def _result(chosen: Chosen) -> list[Any]:
    trail = chosen.trail
    if trail.reason:
        plain = f" plain σ = {number(chosen.plain_sigma)}" if np.isfinite(chosen.plain_sigma) else None
        return [html.B(f"{chosen.name}: no estimate"), html.Span(plain)]
    truth = f" · true σ = {number(chosen.true_sigma)}" if np.isfinite(chosen.true_sigma) else ""
    details = f" 95% interval {interval_text(*trail.interval)} · uncorrected {number(trail.raw_sigma)}{truth}"
    return [html.B(f"{chosen.name}: σ = {number(trail.sigma)}"), html.Span(details)]


def _note(request: Request, chosen: Chosen) -> str:
    width, sampled = len(chosen.trail.center), chosen.trail.estimated_from
    shadow = (
        f"The window is a ball in {width} columns: the circle is its shadow, so it also covers points that are outside."
    )
    notes = [shadow if width > 2 else "", f"Estimated from {sampled:,} rows." if sampled else "", _units(request)]
    return sentences(*notes)


def _units(request: Request) -> str:
    prepared = dataset(request).prepared
    if prepared.log or prepared.scaling != "none":
        return f"σ is in the {'logged' if prepared.log else 'scaled'} units that were clustered."
    return ""


def render_tables(request: Request) -> dict[str, Any]:
    measured, palette = variances(request), palette_of(request)
    frame = variance_frame(request).loc[[cluster.label for cluster in measured.clusters]]
    footnotes = list(dict.fromkeys(text for cluster in measured.clusters for text in cluster.trail.remarks))
    columns = {name: title for name, title in SIGMAS.items() if name != "true_sigma" or frame[name].notna().any()}
    rows = []
    for cluster, row in zip(measured.clusters, frame.to_dict("records"), strict=True):
        start = html.Button(
            palette.swatch(cluster.label),
            name="cluster",
            value=str(cluster.label),
            **attributes(aria_label=f"Grow the window from cluster {cluster.label}"),
        )
        interval = row["trail_sigma_low"], row["trail_sigma_high"]
        cells = [interval_text(*interval) if name == "interval" else number(row[name]) for name in columns]
        notes = ", ".join(str(note) for note, text in enumerate(footnotes, 1) if text in cluster.trail.remarks)
        rows.append([start, amount(row["points"]), *cells, *([notes] if footnotes else [])])
    header = ["Cluster", "Points", *columns.values(), *(["Notes"] if footnotes else [])]
    sampled = f"Grouped σ is estimated from {measured.grouped_from:,} rows." if measured.grouped_from else ""
    is_unmatched = frame["grouped_sigma"].isna() & (frame["plain_sigma"] > 0)
    unmatched = "There is no grouped σ where no group of small clusters matches the cluster." * bool(is_unmatched.any())
    return {
        "sigma-table.children": [
            charts.table("Each cluster's sigma and variance", header, rows),
            html.Ol([html.Li(text) for text in footnotes], className="hint") if footnotes else None,
            hint(sentences(only_largest(measured.n_clusters), sampled, unmatched, _units(request))),
        ],
        "column-table.children": _column_table(frame, dataset(request).prepared.columns, palette),
    }


def _column_table(frame: pd.DataFrame, columns: tuple[str, ...], palette: Palette) -> list[Any]:
    shown = columns[:MOST_COLUMNS]
    rows = [
        [
            palette.swatch(row["cluster"]),
            row["centre_and_sd_from"],
            *(centre_and_deviation(row[f"centre: {name}"], row[f"sd: {name}"]) for name in shown),
        ]
        for row in frame.to_dict("records")
    ]
    header = ["Cluster", "Estimate", *(clipped(name) for name in shown)]
    more = hint(f"The first {len(shown)} columns are shown. The export has all.") if shown != columns else None
    return [charts.table("Each cluster's centre and standard deviation in each column", header, rows), more]


def render_ellipses(request: Request) -> dict[str, Any]:
    return {"ellipse-layer.data-layer": marks.layer_data(ellipses(request))}


TRAIL = Feed(
    "trail",
    (*START, *AXES, "names"),
    (
        *(f"trail-{name}.figure" for name in ("picture", "displacement", "variance")),
        *(f"{name}.children" for name in ("trail-result", "trail-remarks", "trail-note", "cluster-select")),
        *(f"{name}-legend.children" for name in ("displacement", "variance")),
    ),
    render_trail,
)
TABLES = Feed("variances", NAMED, ("sigma-table.children", "column-table.children"), render_tables)
ELLIPSES = Feed("ellipses", (*RUN, *AXES), ("ellipse-layer.data-layer",), render_ellipses)
FEEDS = (TRAIL, TABLES, ELLIPSES)


def layout() -> html.Div:
    return html.Div([_trail_layout(), html.Div(_tables_layout(), **unless(focus="trail"))], className="stack")


def over_the_stage() -> html.Div:
    """Apart from the panel, so that the ellipses stay while another is open."""
    return html.Div(ELLIPSES.layout(marks.layer("ellipse-layer", "stage")), **when(ellipses="1"))


def _trail_layout() -> html.Div:
    window = charts.card(
        "The growing window",
        "Play to grow it, or click a point to start there. The plain window (diamonds) counts every point. "
        "The shared one (coloured) counts only its cluster's share of each.",
        charts.graph("trail-picture", "The window over the points, and the trail of its centres", zoom=True),
        html.P(id="trail-caption"),
        timeline(TIMELINE, "Radius of the window", main=False, frames_per_second=10),
        hint(None, id="trail-note"),
    )
    displacement = charts.card(
        "How far the centre moves",
        "A neighbour pulls the plain window, but not the shared one.",
        charts.graph("trail-displacement", "The centre's displacement against the radius"),
        html.Div(id="displacement-legend", className="legend-row"),
    )
    variance = charts.card(
        "The variance in the window",
        "Corrected for the tails it cuts off, the shared window levels off at σ².",
        charts.graph("trail-variance", "The raw and corrected variance against the radius"),
        html.Div(id="variance-legend", className="legend-row"),
    )
    tools = [
        checkbox("ellipses", "1σ and 2σ ellipses", title="Here and on the stage: 1σ is solid and 2σ dashed"),
        select("cluster", "Start"),
    ]
    result = html.P(id="trail-result", **attributes(aria_live="polite"))
    curves = html.Div([displacement, variance], className="stack", **when(has_trail="1"))
    return TRAIL.layout(
        html.Div([result, html.Div(tools, className="row")], className="row heading"),
        html.Div(id="trail-remarks"),
        html.Div([window, curves], className="cards"),
    )


def _tables_layout() -> html.Div:
    return TABLES.layout(
        charts.card(
            "Every cluster's spread",
            "Trail σ comes from the growing window, grouped σ from pooling many small clusters, "
            "and plain σ from the rows with the cluster's label.",
            html.Div(id="sigma-table"),
        ),
        charts.card(
            "In the table's own units",
            "Mean ± standard deviation in each column: by the trail, or plain where the trail has a note.",
            html.Div(id="column-table"),
        ),
        html.Div(html.Button("Export variances", **attributes(data_export="variances"))),
        class_name="stack",
    )

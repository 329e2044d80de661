"""The check that Theorem 3.4 suggests, shown in the Stability panel: each cluster's shape at each step."""

from typing import Any

import numpy as np
from dash import html

from meanshift_lab.components import words
from meanshift_lab.components.model import RUN, Request, clustering, timeline_steps
from meanshift_lab.components.ui import FACTS, Feed, charts, hint, marks, palette_of, stacked, when, y_name
from meanshift_lab.components.views.explore.stage import TIMELINE
from meanshift_lab.core import Run
from meanshift_lab.core.scores import FEWEST_ROWS, Shapes, cluster_shapes

FIELDS = (*RUN, "pinned")
MEASURES = {"roundness": "How round", "normality": "How normal", "equality": "How equal in size (spread)"}
MOST_MARKERS = 25


def render(request: Request) -> dict[str, Any]:
    run, steps = clustering(request).run, timeline_steps(request)
    shapes = cluster_shapes(run, steps=steps[steps <= run.n_steps], progress=request.progress)
    clusters, last = shapes.clusters.tolist(), max(1, steps[-1])
    measures = {name: title for name, title in MEASURES.items() if _applies(name, run, shapes)}
    palette = palette_of(request)
    traces = [
        charts.line(
            shapes.steps.tolist(),
            values.tolist(),
            palette(cluster),
            f"{name} {cluster}",
            yaxis=y_name(plot),
            mode="lines+markers" if len(steps) <= MOST_MARKERS or np.isfinite(values).sum() < 2 else "lines",
            marker={"size": 5},
            hovertext=[f"Cluster {charts.plain(palette.label(cluster))}: {words.score(value)}" for value in values],
            hoverinfo="text",
        )
        for plot, name in enumerate(measures)
        for cluster, values in zip(clusters, getattr(shapes, name), strict=True)
    ]
    x_axis = charts.axis("Step", range=[-0.03 * last, 1.03 * last], **charts.whole_ticks(last))
    y_axes = {title: {"range": [-0.06, 1.06], "dtick": 0.5} for title in measures.values()}
    swatches = [palette.swatch(cluster) for cluster in clusters]
    has_shapes = bool(np.isfinite(shapes.normality).any())
    return {
        "shapes.figure": charts.figure(
            traces,
            meta=marks.overlay(TIMELINE, [marks.cursor(steps)]),
            margin={"l": 32, "r": 8, "t": 4, "b": 38},
            **stacked(x_axis, y_axes),
        ),
        "shapes-legend.children": [html.Span("Cluster"), *swatches],
        "shapes-note.children": _note(run, shapes)
        if has_shapes
        else f"No cluster has a shape to measure: that takes {FEWEST_ROWS} rows or more, not all in one place.",
        FACTS: {"has_shapes": "1" if has_shapes else ""},
    }


def _applies(measure: str, run: Run, shapes: Shapes) -> bool:
    return {"roundness": run.points.shape[1] > 1, "equality": len(shapes.clusters) > 1}.get(measure, True)


def _note(run: Run, shapes: Shapes) -> str:
    measured, total = len(shapes.clusters), len(run.modes)
    notes = {
        "A line ends where its cluster has collapsed.": np.isnan(shapes.normality).any(),
        "The theorem is about blurring; with this method, step 0 says most.": not run.window(0).blurring,
        f"Measured: the largest {measured} of {total:,} clusters.": measured < total,
        "One column has no roundness.": not _applies("roundness", run, shapes),
        "Equal size takes two clusters.": not _applies("equality", run, shapes),
        f"Estimated from a sample of {shapes.estimated_from or 0:,} rows.": shapes.estimated_from,
    }
    return " ".join(note for note, applies in notes.items() if applies)


FEED = Feed("shapes", (*FIELDS, "names"), ("shapes.figure", "shapes-legend.children", "shapes-note.children"), render)


def layout() -> html.Div:
    return FEED.layout(
        charts.card(
            "Shapes on the way",
            "By Theorem 3.4, clusters that converge correctly pass through round normal shapes of equal size: "
            "all near 1. This is a diagnostic, not a verdict.",
            charts.graph("shapes", "How round, how normal and how equal in size each cluster is at each step"),
            html.Div(id="shapes-legend", className="legend-row", **when(has_shapes="1")),
            hint(None, id="shapes-note"),
        )
    )

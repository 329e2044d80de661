"""Stability: which clusters come back when the data are resampled, and which points change sides."""

from typing import Any

import numpy as np
from dash import html

from meanshift_lab.components.model import AXES, RUN, Download, Request, clustering, dataset, is_stray, reruns
from meanshift_lab.components.ui import (
    MOST_IN_LEGEND,
    Feed,
    Palette,
    attributes,
    charts,
    hint,
    marks,
    palette_of,
    scene,
)
from meanshift_lab.components.views.explore.panels.stability import shapes
from meanshift_lab.components.words import UNDEFINED, amount, count, sentences
from meanshift_lab.core import Run
from meanshift_lab.core.selection import KEPT_SHARE, MAIN_SHARE, SURVIVING_OVERLAP, Stability
from meanshift_lab.core.types import Floats, Ints

FIELDS = (*RUN, *AXES, "names")
STABLE = 0.8
"""The share of reruns that a stable cluster survives."""
MOST_NAMED = 5
FEW_ROWS = 10
SHATTERED = "No verdict: most rows are in tiny clusters, which come back even in pure noise."
OFTEN = 0.25
CHANGES = {"never": charts.GREY, f"in under {OFTEN:.0%} of reruns": "#9b6bff", "more often": "#e11d48"}
"""These differ from the first clusters' colours, which are shown beside them."""


def render(request: Request) -> dict[str, Any]:
    result, run = reruns(request), clustering(request).run
    totals = np.bincount(_levels(result.changes[np.isfinite(result.changes)]), minlength=len(CHANGES))
    method = f"The method was run again {result.repeats} times, each on a random {KEPT_SHARE:.0%} of the rows."
    copies = "" if run.weights is None else "A weight counts as that many rows, so a heavy row is seldom left out."
    caution = "A stable answer can still be wrong."
    legend = [
        charts.swatch(ink, f"{name}: {total:,}") for (name, ink), total in zip(CHANGES.items(), totals, strict=True)
    ]
    return {
        "stability-verdict.children": _verdict_on(run, result.survival),
        "stability-method.children": sentences(method, copies, result.approximation, caution),
        "survival.figure": _survival_figure(result, run.sizes, palette_of(request)),
        "changes.figure": _changes_figure(request, result),
        "changes-legend.children": [html.Span("Points that changed"), *legend],
    }


def _verdict_on(run: Run, survival: Floats) -> str:
    """Leaving out other rows can hardly break up a tiny cluster, so its survival is no evidence."""
    n_rows = np.bincount(run.labels)
    is_tiny = is_stray(run) | ((n_rows < FEW_ROWS) & (run.sizes < MAIN_SHARE * run.sizes.sum()))
    if run.sizes[is_tiny].sum() > run.sizes.sum() / 2:
        return SHATTERED
    return verdict(np.where(is_tiny, np.nan, survival), run.sizes)


def verdict(survival: Floats, sizes: Floats) -> str:
    is_judged = np.isfinite(survival)
    judged, unstable = int(is_judged.sum()), np.flatnonzero(survival < STABLE)
    if not judged:
        return "No verdict: every cluster has too few rows in the sample to judge."
    if len(sizes) == 1:
        word = "Unstable" if len(unstable) else "Stable"
        return f"{word}: the one cluster came back in {survival[0]:.0%} of the reruns."
    unjudged = f" Too small to judge: {count(len(sizes) - judged, 'cluster')}." if judged < len(sizes) else ""
    if not len(unstable):
        every = "every cluster" + (" that could be judged" if unjudged else "")
        lowest = survival[is_judged].min()
        often = "every rerun" if lowest == 1 else f"at least {lowest:.0%} of the reruns"
        return f"Stable: {every} came back in {often}.{unjudged}"
    share = sizes[unstable].sum() / sizes.sum()
    which = f"{len(unstable):,} of the {len(sizes):,} clusters"
    if len(unstable) <= MOST_NAMED:
        *others, last = map(str, unstable)
        which = f"clusters {', '.join(others)} and {last}" if others else f"cluster {last}"
    if len(unstable) == len(sizes):
        return f"Unstable: every cluster came back in fewer than {STABLE:.0%} of the reruns."
    word, rows = "Unstable" if share > 0.5 else "Partly stable", "under 1%" if share < 0.01 else f"{share:.0%}"
    return f"{word}: {which}, with {rows} of the rows, came back in fewer than {STABLE:.0%} of the reruns.{unjudged}"


def _survival_figure(result: Stability, sizes: Floats, palette: Palette) -> charts.Figure:
    most = charts.MOST_CLUSTERS
    survival = result.survival[:most].tolist()
    names = [charts.plain(palette.label(cluster, 16)) for cluster in range(len(survival))]
    hovers = [
        f"Cluster {name}: size {amount(size)}, mean overlap {_percent(overlap)}"
        for name, size, overlap in zip(names, sizes, result.overlap, strict=False)
    ]
    if len(sizes) > most:
        rest = result.survival[most:][np.isfinite(result.survival[most:])]
        survival.append(rest.mean() if len(rest) else np.nan)
        names.append("other")
        hovers.append(f"The mean of {count(len(rest), 'smaller cluster')}")
    bars = {
        "type": "bar",
        "orientation": "h",
        "x": np.nan_to_num(survival).tolist(),
        "y": names,
        "width": min(0.75, 0.12 * len(names)),
        "marker": {"color": [palette(cluster) for cluster in range(len(names))]},
        "hovertext": hovers,
        "hoverinfo": "text",
    }
    beside = {"xref": "paper", "x": 1, "xanchor": "left", "showarrow": False}
    limit = {"type": "line", "x0": STABLE, "x1": STABLE, "yref": "paper", "y0": 0, "y1": 1}
    return charts.figure(
        [bars],
        xaxis=charts.axis("Reruns in which it came back", range=[0, 1], tickformat=".0%", dtick=0.2, tickangle=0),
        yaxis=charts.axis("Cluster", type="category", range=[len(names) - 0.5, -0.5], dtick=1, ticksuffix=" "),
        annotations=[beside | {"y": row, "text": _percent(share)} for row, share in enumerate(survival)],
        shapes=[limit | {"line": {"color": charts.GREY, "dash": "dash", "width": 1.5}}],
        margin={"l": 40, "r": 58, "t": 8, "b": 38},
    )


def _percent(share: float) -> str:
    return UNDEFINED if np.isnan(share) else f"{share:.0%}"


def _levels(changes: Floats) -> Ints:
    """Positions in CHANGES."""
    return (changes > 0).astype(np.intp) + (changes >= OFTEN)


def _changes_figure(request: Request, result: Stability) -> charts.Figure:
    """Only the rows that were resampled and judged: any other would pass for one that never changed."""
    view, points = scene(request), dataset(request).prepared.points
    # Those that change most come last, and so lie on top. NaN sorts after them.
    order = np.argsort(result.changes)[: np.isfinite(result.changes).sum()]
    rows, changes = result.rows[order], result.changes[order]
    places, layout, extent = view.project(points[rows]), view.layout(), view.extent()
    modes = view.project(clustering(request).run.modes[:MOST_IN_LEGEND])
    if view.is_line:
        places[:, 1] = changes
        layout["yaxis"] = charts.axis("Reruns in which it changed sides", range=[-0.05, 1.05], tickformat=".0%")
    origin = np.median(view.start[:1000], axis=0)
    url = request.publish("resampled points", FIELDS, lambda: Download(marks.pack_paths(rows, places[None], origin)))
    drawn = [
        marks.points(url, origin, _levels(changes), list(CHANGES.values())),
        marks.labels(modes[:, 0], modes[:, 1], [str(cluster) for cluster in range(len(modes))]),
    ]
    return charts.figure([extent], meta=marks.overlay(None, drawn if len(rows) else []), **layout)


_TEXTS = ("stability-verdict", "stability-method", "changes-legend")
FEED = Feed(
    "stability", FIELDS, ("survival.figure", "changes.figure", *(f"{name}.children" for name in _TEXTS)), render
)
FEEDS = (FEED, shapes.FEED)


def layout() -> html.Div:
    survival = charts.card(
        "How often each cluster survives",
        f"It came back if a rerun has a cluster overlapping it by {SURVIVING_OVERLAP:.0%}; past the line it is stable.",
        charts.graph("survival", "The share of reruns in which each cluster came back"),
    )
    changes = charts.card(
        "Points that change sides",
        "A coloured point left its cluster in some of the reruns, so its label is in doubt.",
        charts.graph("changes", "The data, coloured by how often each point changed sides", zoom=True),
        html.Div(id="changes-legend", className="legend-row"),
    )
    finding = [
        html.P(id="stability-verdict", className="finding", **attributes(aria_live="polite")),
        hint(None, id="stability-method"),
    ]
    resampling = FEED.layout(html.Div(finding), html.Div([survival, changes], className="cards"))
    return html.Div([resampling, shapes.layout()], id="stability")

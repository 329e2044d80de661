"""The Clusters panel's Silhouette bars."""

from typing import Any

import numpy as np
from dash import html

from meanshift_lab.components.analysis import NAMED
from meanshift_lab.components.model import Request, clustering, row_weights
from meanshift_lab.components.ui import Feed, charts, cluster_name, hint, palette_of
from meanshift_lab.components.views.explore.panels.clusters.compute import silhouettes
from meanshift_lab.components.words import score

SPACING = 0.012
"""Between clusters, as a share of all the rows."""


def render(request: Request) -> dict[str, Any]:
    run, estimate = clustering(request).run, silhouettes(request)
    if np.isnan(estimate.mean):
        reason = "it needs two clusters, and one with two points" if estimate.is_exact else "too many clusters"
        raise ValueError(f"There is no Silhouette: {reason}.")
    groups = np.minimum(run.labels[estimate.rows], charts.MOST_CLUSTERS)
    shares = np.bincount(np.minimum(np.arange(len(run.sizes)), charts.MOST_CLUSTERS), run.sizes) / run.sizes.sum()
    weights = row_weights(request)[estimate.rows]
    palette = palette_of(request)
    traces, middles, left = [], {}, 0.0
    for cluster in np.unique(groups).tolist():
        own = np.flatnonzero(groups == cluster)
        own = own[np.argsort(-estimate.values[own])]
        # A sample favours small clusters, so each is drawn at the width of all its rows.
        edges = left + shares[cluster] * np.append(0, weights[own].cumsum()) / weights[own].sum()
        heights, colour = estimate.values[np.append(own, own[-1])], palette(cluster)
        name = charts.plain(palette.label(cluster, 16)) if cluster < charts.MOST_CLUSTERS else cluster_name(cluster)
        bars = charts.line(edges.round(6).tolist(), heights.round(4).tolist(), colour, name, width=0)
        bars["line"]["shape"] = "hv"
        traces.append(bars | {"fill": "tozeroy", "fillcolor": colour, "hoverinfo": "y+name"})
        middles[name] = left + shares[cluster] / 2
        left = edges[-1] + SPACING
    style = {"color": charts.GREY, "dash": "dash", "width": 2}
    mean = {"type": "line", "xref": "paper", "x0": 0, "x1": 1, "y0": estimate.mean, "y1": estimate.mean, "line": style}
    figure = charts.figure(
        traces,
        xaxis=charts.axis("Points, by cluster", showgrid=False, **_ticks(middles)),
        yaxis=charts.axis("Silhouette", range=[min(0, estimate.values.min()) - 0.05, 1.02]),
        shapes=[mean],
    )
    sampled = "" if estimate.is_exact else f"Estimated from {len(estimate.rows):,} rows."
    return {
        "silhouettes.figure": figure,
        "silhouettes-result.children": f"The mean Silhouette (dashed) is {score(estimate.mean)}.",
        "silhouettes-note.children": sampled,
    }


def _ticks(middles: dict[str, float]) -> dict[str, Any]:
    """Leaves out the names that would run into each other."""
    kept: dict[str, float] = {}
    for name, middle in middles.items():
        if middle - max(kept.values(), default=-1) > 0.06:
            kept[name] = middle
    return {"tickvals": list(kept.values()), "ticktext": list(kept)}


FEED = Feed(
    "silhouettes", NAMED, ("silhouettes.figure", "silhouettes-result.children", "silhouettes-note.children"), render
)


def card(**more: Any) -> html.Div:
    content = charts.card(
        "How well each point fits",
        "One bar a point. Below 0, it is nearer to another cluster than to its own.",
        charts.graph("silhouettes", "Each point's Silhouette, by cluster"),
        html.P(id="silhouettes-result", className="finding"),
        hint(None, id="silhouettes-note"),
    )
    return html.Div(FEED.layout(content), className="stack", **more)

"""The Clusters panel's separation matrix, and one pair of clusters along their best direction."""

from typing import Any

import numpy as np
from dash import html

from meanshift_lab import core
from meanshift_lab.components.analysis import NAMED
from meanshift_lab.components.model import Request, as_text, dataset, row_weights
from meanshift_lab.components.ui import FACTS, Feed, charts, hint, marks, options, palette_of, select
from meanshift_lab.components.views.explore.panels.clusters.compute import (
    chosen_gap,
    members,
    pairs_by_separation,
    separations,
)
from meanshift_lab.components.words import clipped, score
from meanshift_lab.core.kde import density_on_grid
from meanshift_lab.core.numerics import sample_rows
from meanshift_lab.core.types import Floats

MOST_TICKS = 300
MOST_WRITTEN = 12
"""With more clusters a cell is too small for its number, which hovering and the list of pairs still give."""
MOST_TERMS = 4
TOUCHING = 0.05
ON_CELLS = "#1b2430"
"""The cells are light in both themes."""
SHADES = [[0, "#d9773c"], [0.35, "#f3c9ac"], [0.5, "#f2f2f0"], [0.65, "#bcd9f1"], [1, "#5ba0dd"]]


def _pair_text(first: int, second: int) -> str:
    return as_text((min(first, second), max(first, second)), "_")


def render_matrix(request: Request) -> dict[str, Any]:
    matrix, pairs = separations(request), pairs_by_separation(request)
    clusters, palette = range(len(matrix)), palette_of(request)
    cells = {
        "type": "heatmap",
        "z": np.where(np.eye(len(matrix)), np.nan, matrix).tolist(),
        "text": [["" if i == j else score(matrix[i, j]) for j in clusters] for i in clusters],
        "customdata": [[{"set": {"pair": _pair_text(i, j)}} if i != j else None for j in clusters] for i in clusters],
        "texttemplate": "%{text}" if len(matrix) <= MOST_WRITTEN else "",
        "textfont": {"color": ON_CELLS},
        "hovertemplate": "Clusters %{y} and %{x}: %{text}<extra></extra>",
        "hoverongaps": False,
        "colorscale": SHADES,
        "zmin": -1,
        "zmax": 1,
        "showscale": len(matrix) > MOST_WRITTEN,
        "colorbar": {"thickness": 10, "outlinewidth": 0},
        "xgap": 2,
        "ygap": 2,
    }
    figure = charts.figure(
        [cells],
        xaxis=charts.axis("Cluster", showgrid=False, **palette.ticks(len(matrix))),
        yaxis=charts.axis("Cluster", showgrid=False, autorange="reversed", **palette.ticks(len(matrix))),
        meta=marks.overlay(None, []),
    )
    choices = {_pair_text(i, j): f"{palette.label(i)} and {palette.label(j)}: {score(matrix[i, j])}" for i, j in pairs}
    return {
        "separation.figure": figure,
        "pair-select.children": options(choices),
        FACTS: {"pair": _pair_text(*pairs[0])},
    }


def render_pair(request: Request) -> dict[str, Any]:
    (first, second), gap = chosen_gap(request)
    prepared, weights = dataset(request).prepared, row_weights(request)
    rows = [members(request)[cluster] for cluster in (first, second)]
    along = [(prepared.points @ gap.direction)[each] for each in rows]
    grid = _grid(np.concatenate(along), gap.limits)
    traces, shapes, palette = [], [], palette_of(request)
    for side, cluster in enumerate((first, second)):
        traces += _cluster_traces(
            palette.label(cluster), palette(cluster), side, along[side], weights[rows[side]], grid
        )
        shapes += [_limit(place, palette(cluster)) for place in gap.limits[side]]
    start, end = sorted([gap.limits[0, 1], gap.limits[1, 0]])
    shapes.append(charts.band(start, end, colour=charts.translucent(charts.GREY, 0.16)))
    # The axis runs the way that the main column rises, as on the stage.
    ends = grid[[0, -1] if gap.direction[np.abs(gap.direction).argmax()] > 0 else [-1, 0]].tolist()
    figure = charts.figure(
        traces,
        xaxis=charts.axis("Position along the best direction", anchor="y2", range=ends, showgrid=False),
        yaxis=charts.axis("Density", domain=[0.14, 1], rangemode="tozero", showticklabels=False, showgrid=False),
        yaxis2=charts.axis(domain=[0, 0.12], range=[1.5, -0.5], visible=False),
        shapes=shapes,
        showlegend=True,
    )
    verdict = "just touch" if abs(gap.index) < TOUCHING else "overlap" if gap.index < 0 else "have a gap between them"
    both = f"{palette.label(first)} and {palette.label(second)}"
    corners = 0.42 * np.array([[-1, 1, 1, -1, -1], [-1, -1, 1, 1, -1]])
    outlines = [marks.curve(corners[0] + x, corners[1] + y, ON_CELLS) for x, y in ((first, second), (second, first))]
    return {
        "pair.figure": figure,
        "pair-result.children": f"Clusters {both} {verdict}: their index is {score(gap.index)}.",
        "pair-direction.children": _direction(gap.direction, prepared.axes),
        "pair-layer.data-layer": marks.layer_data(outlines),
    }


def _grid(along: Floats, limits: Floats) -> Floats:
    """Spans the limits and the points, but not a far outlier."""
    reach = np.ptp(limits) or 1.0
    low, high = np.clip([along.min(), along.max()], limits.min() - reach / 2, limits.max() + reach / 2)
    return np.linspace(min(low, limits.min()) - reach / 10, max(high, limits.max()) + reach / 10, 240)


def _cluster_traces(
    label: str, colour: str, side: int, along: Floats, weights: Floats, grid: Floats
) -> list[dict[str, Any]]:
    drawn = along[sample_rows(len(along), MOST_TICKS)]
    bandwidth = core.choose_bandwidth(along, weights=weights) if np.ptp(along) else 0.0
    density = density_on_grid(along, max(bandwidth, 2 * (grid[1] - grid[0])), [grid], weights)
    fill: dict[str, Any] = {"fill": "tozeroy", "fillcolor": charts.translucent(colour, 0.2), "hoverinfo": "skip"}
    ticks = {
        "type": "scatter",
        "mode": "markers",
        "x": drawn.tolist(),
        "y": [side] * len(drawn),
        "yaxis": "y2",
        "marker": {"symbol": "line-ns-open", "size": 10, "color": colour},
        "hoverinfo": "skip",
        "showlegend": False,
    }
    return [charts.line(grid.tolist(), density.tolist(), colour, charts.plain(f"Cluster {label}"), **fill), ticks]


def _limit(place: float, colour: str) -> dict[str, Any]:
    style = {"color": colour, "width": 1.5, "dash": "dash"}
    return {"type": "line", "x0": place, "x1": place, "yref": "paper", "y0": 0, "y1": 1, "line": style}


def _direction(direction: Floats, columns: tuple[str, ...]) -> str:
    largest = np.argsort(-np.abs(direction))[:MOST_TERMS]
    terms = ", ".join(f"{score(direction[index])} × {clipped(columns[index], 30)}" for index in largest)
    return f"Direction: {terms}{', …' if len(columns) > MOST_TERMS else '.'}"


MATRIX = Feed("separation", NAMED, ("separation.figure", "pair-select.children"), render_matrix)
PAIR = Feed(
    "pair",
    (*NAMED, "pair"),
    ("pair.figure", "pair-result.children", "pair-direction.children", "pair-layer.data-layer"),
    render_pair,
)


def cards() -> list[html.Div]:
    matrix = charts.card(
        "Separation",
        "Above 0 a pair has a gap, and below 0 it overlaps. Click one to see it.",
        charts.graph("separation", "The separation index of each pair of clusters"),
        select("pair", "Pair"),
    )
    pair = charts.card(
        "One pair, along its best direction",
        "Ticks are points, dashes the 95% limits, and grey the gap or overlap.",
        charts.graph("pair", "The densities of two clusters along the direction that separates them best"),
        html.P(id="pair-result", className="finding"),
        hint(None, id="pair-direction"),
        marks.layer("pair-layer", "separation"),
    )
    return [MATRIX.layout(matrix), PAIR.layout(pair)]

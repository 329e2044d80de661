"""The Clusters panel's box plots of one column across the clusters."""

from typing import Any

from dash import html

from meanshift_lab.components.analysis import NAMED
from meanshift_lab.components.model import TABLE, Request, clustering, column_choices
from meanshift_lab.components.ui import FACTS, Feed, charts, hint, only_largest, options, palette_of, select
from meanshift_lab.components.views.explore.panels.clusters.compute import RankTest, outcome, outcome_test
from meanshift_lab.components.words import count, number, sentences
from meanshift_lab.core.numerics import box_of, sample_rows, seeded
from meanshift_lab.core.types import Floats

MOST_DOTS = 1500
SMALLEST_P = 0.0001


def render(request: Request) -> dict[str, Any]:
    column = outcome(request)
    each = MOST_DOTS // len(column.values)
    traces, palette = [], palette_of(request)
    for cluster, (values, weights) in enumerate(zip(column.values, column.weights, strict=True)):
        if len(values):
            traces += [
                _dots(cluster, palette(cluster), values[sample_rows(len(values), each)]),
                _box(cluster, palette(cluster), values, weights),
            ]
    figure = charts.figure(
        traces,
        xaxis=charts.axis(
            "Cluster", range=[-0.6, len(column.values) - 0.4], showgrid=False, **palette.ticks(len(column.values))
        ),
        yaxis=charts.axis(charts.plain(column.name, 40)),
    )
    notes = [
        only_largest(len(clustering(request).run.sizes)),
        f"The dots are a sample of {each:,} rows a cluster." if max(map(len, column.values)) > each else "",
        f"{count(column.gaps, 'row')} with a gap here left out." if column.gaps else "",
    ]
    return {
        "outcome.figure": figure,
        "outcome-result.children": _finding(outcome_test(request)),
        "outcome-note.children": sentences(*notes),
        FACTS: {"outcome": str(column.position)},
    }


def render_choices(request: Request) -> dict[str, Any]:
    return {"outcome-select.children": options(column_choices(request, numbers_only=True))}


def _dots(cluster: int, colour: str, values: Floats) -> dict[str, Any]:
    across = cluster + seeded(cluster).uniform(-0.22, 0.22, len(values))
    marker = {"color": colour, "size": 5 if len(values) < 100 else 3, "opacity": 0.6}
    place = {"x": across.round(3).tolist(), "y": values.tolist()}
    return {"type": "scatter", "mode": "markers", **place, "marker": marker, "hoverinfo": "skip"}


def _box(cluster: int, colour: str, values: Floats, weights: Floats) -> dict[str, Any]:
    box = box_of(values, weights)
    return {
        "type": "box",
        "x": [cluster],
        "lowerfence": [box.low],
        "q1": [box.lower_quartile],
        "median": [box.median],
        "q3": [box.upper_quartile],
        "upperfence": [box.high],
        "width": 0.6,
        "line": {"color": colour},
        "fillcolor": charts.translucent(colour, 0.12),
        "hoverinfo": "y",
    }


def _finding(test: RankTest) -> str:
    if test.reason:
        return f"No test: {test.reason}."
    p_value = f"p < {SMALLEST_P}" if test.p_value < SMALLEST_P else f"p = {number(test.p_value, 2)}"
    verdict = "The clusters differ" if test.p_value < 0.05 else "No evidence of a difference"
    return f"{verdict}: Kruskal-Wallis H({test.groups - 1}) = {number(test.statistic)}, {p_value}."


FEED = Feed(
    "outcome", (*NAMED, "outcome"), ("outcome.figure", "outcome-result.children", "outcome-note.children"), render
)
CHOICES = Feed("outcome-choices", TABLE, ("outcome-select.children",), render_choices)


def card() -> html.Section:
    """The choice of column has a feed of its own, so that it is still there when a column is refused."""
    drawn = FEED.layout(
        charts.graph("outcome", "Box plots of one column in each cluster"),
        html.P(id="outcome-result", className="finding"),
        hint(None, id="outcome-note"),
        class_name="card",
    )
    return charts.card(
        "One column across the clusters",
        "Each box holds the middle half of a cluster's values, and its line is their median.",
        CHOICES.layout(select("outcome", "Column")),
        drawn,
    )

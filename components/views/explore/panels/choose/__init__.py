"""Choose h or K: the scores of many runs, any of which a click loads.

The current run has its own feed, so that loading a candidate leaves the chart, the table and the focus alone.
"""

from typing import Any

from dash import html

from meanshift_lab import core
from meanshift_lab.components import words
from meanshift_lab.components.model import RUN, Request, Settings, clustering
from meanshift_lab.components.ui import FACTS, Feed, attributes, charts, hint, marks, segments, sets, when
from meanshift_lab.components.views.explore.panels.choose import chart
from meanshift_lab.components.views.explore.panels.choose.chart import clusters_text, value_name
from meanshift_lab.components.views.explore.panels.choose.compute import (
    SWEPT,
    Candidate,
    Candidates,
    candidates,
    current_identity,
    is_plain,
    swept,
)
from meanshift_lab.components.views.explore.summary import method_name

RANGES = {"kernel": "Bandwidth h", "neighbours": "Neighbours K", "clues": "CLUES ladder"}


def render(request: Request) -> dict[str, Any]:
    settings, found = request.settings, candidates(request)
    header = ["Load", "Clusters", "Silhouette", "CH", "Notes"]
    return {
        "choose-chart.figure": chart.figure(found),
        "choose-finding.children": _finding(found, settings),
        "choose-method.children": " ".join(filter(None, [_method(settings), found.approximation])),
        "choose-legend.children": _legend(found),
        "choose-table.children": charts.table("Candidates", header, [_row(found, each) for each in found.tried]),
    }


def render_current(request: Request) -> dict[str, Any]:
    settings, result = request.settings, clustering(request)
    over, window = swept(settings), result.run.window(0)
    value = (result.k or window.bandwidth or window.k) if settings.method == over else None
    text = f"Current run: {method_name(request)}; {words.count(len(result.run.modes), 'cluster')}."
    if over != "clues" and not is_plain(settings):
        text += " Candidates run without sinks, crystallisation or exact steps, and loading one clears those."
    return {
        "choose-layer.data-layer": marks.layer_data(chart.current_marks(value) if value else []),
        "choose-current.children": text,
        FACTS: {"sweep": over, "candidate": current_identity(settings, window), "is_on_chart": "1" if value else ""},
    }


def _method(settings: Settings) -> str:
    over, data = swept(settings), "blurring" if settings.blurring else "fixed data"
    if over == "clues":
        return "Each rung starts where the one before left the points, so a plain run at its K may differ."
    if over == "neighbours":
        return f"K nearest, {settings.statistic}, {data}."
    return f"{core.KERNELS[settings.kernel].label} kernel, {data}."


def _finding(found: Candidates, settings: Settings) -> str:
    best = found.best
    if best is None:
        return "No candidate splits the data into two sizeable clusters, so none is marked as the best."
    by_ch = found.over == "clues" and settings.index == "ch"
    score = f"CH, {words.number(best.ch)}" if by_ch else f"Silhouette, {words.score(best.silhouette)}"
    finding = f"The best {score}, is at {value_name(found.over, best.value)}: {clusters_text(best)}."
    if found.over == "clues" and best.clusters == 2:
        return f"{finding} The ladder stops at two, so it cannot show how long they last."
    if not found.stable:
        return f"{finding} No answer lasts from one candidate to the next."
    longest = max(found.stable, key=lambda each: (sum(one.is_in(each) for one in found.tried), best.is_in(each)))
    low, high = (value_name(found.over, value) for value in (longest.low, longest.high))
    noun = "cluster" if found.over == "clues" else "main cluster"
    return f"{finding} The longest stable range, {low} to {high}, has {words.count(longest.main_clusters, noun)}."


def _legend(found: Candidates) -> list[html.Span]:
    entries = [
        (found.best, charts.ORANGE, "the best candidate", "ring"),
        (found.stable, charts.translucent(charts.GREEN, 0.3), "stable range", "band"),
        (any(each.is_second_pass for each in found.tried), charts.PINK, "second pass, in finer steps", "diamond"),
        (chart.has_small_clusters(found), charts.PINK, "main clusters: 1% of the rows or more", "dashed"),
    ]
    current = html.Span(charts.swatch("var(--ink)", "current run", "upright"), **when(is_on_chart="1"))
    return [*(charts.swatch(*entry) for is_drawn, *entry in entries if is_drawn), current]


def _row(found: Candidates, candidate: Candidate) -> list[Any]:
    notes = {
        "best": candidate.is_best,
        "stable": any(map(candidate.is_in, found.stable)) and not candidate.is_best,
        "second pass": candidate.is_second_pass,
        "not converged": not candidate.converged,
    }
    small = candidate.clusters - candidate.main_clusters
    current = html.Span(" (current)", className="offscreen", **when(candidate=candidate.identity))
    return [
        html.Button([value_name(found.over, candidate.value), current], **sets(**candidate.loads)),
        f"{candidate.main_clusters:,} + {small:,} tiny"
        if small and candidate.main_clusters
        else f"{candidate.clusters:,}",
        words.score(candidate.silhouette),
        words.number(candidate.ch),
        ", ".join(note for note, applies in notes.items() if applies),
    ]


_TEXTS = ("finding", "method", "legend", "table")
FEED = Feed("choose", SWEPT, ("choose-chart.figure", *(f"choose-{name}.children" for name in _TEXTS)), render)
CURRENT_FEED = Feed(
    "choose-current", (*RUN, "sweep"), ("choose-layer.data-layer", "choose-current.children"), render_current
)
FEEDS = (FEED, CURRENT_FEED)


def layout() -> html.Div:
    scores = charts.card(
        "Scores of each candidate",
        "Look for high scores that last over a range (neither can vote for one cluster), and click to load one.",
        charts.graph("choose-chart", "Silhouette, CH and the number of clusters for each candidate"),
        html.Div(id="choose-legend", className="legend-row"),
    )
    table = charts.card("Candidates", html.Span(id="choose-method"), html.Div(id="choose-table"))
    current = CURRENT_FEED.layout(marks.layer("choose-layer", "choose-chart"), hint(None, id="choose-current"))
    finding = html.P(id="choose-finding", className="finding", **attributes(aria_live="polite"))
    return html.Div(
        [
            html.Div(
                [html.Span("Try a range of"), segments("sweep", "Range to try", RANGES), current], className="row"
            ),
            FEED.layout(finding, html.Div([scores, table], className="cards")),
        ],
        id="choose",
    )

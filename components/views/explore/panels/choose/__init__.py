"""Choose h or K: the bandwidth tree and the scores of many runs, any of which a click loads.

The current run has its own feed, so that loading a candidate leaves the chart, the table and the focus alone.
"""

from typing import Any

from dash import html

from meanshift_lab.components import words
from meanshift_lab.components.model import (
    AXES,
    EXTRAS,
    POINTS,
    RUN,
    SAVED,
    SWEEPS,
    Candidate,
    Candidates,
    Request,
    Settings,
    as_text,
    candidates,
    clustering,
    dataset,
    method_call,
    method_settings,
)
from meanshift_lab.components.ui import FACTS, Feed, attributes, charts, hint, marks, own_units, segments, sets, when
from meanshift_lab.components.views.explore import summary
from meanshift_lab.components.views.explore.panels.choose import chart, tree
from meanshift_lab.components.views.explore.panels.choose.chart import clusters_text, value_name
from meanshift_lab.components.words import sentences
from meanshift_lab.core.selection import StableRange

SWEPT = (*POINTS, "sweep", "method", *dict.fromkeys(name for sweep in SWEEPS.values() for name in sweep.settings))


def swept(settings: Settings) -> str:
    """The method whose parameter is varied. One that has no sweep is shown beside the bandwidths."""
    chosen = settings.method if settings.sweep == "auto" else settings.sweep
    return chosen if chosen in SWEEPS else "kernel"


def render(request: Request) -> dict[str, Any]:
    found, prepared = candidates(request, swept(request.settings)), dataset(request).prepared
    header = ["Load", "Clusters", "Silhouette", "CH", "Notes"]
    line = own_units(prepared, 0, charts.bulk_range(prepared.points[:, 0])) if len(prepared.axes) == 1 else None
    return {
        **({"choose-tree.figure": tree.figure(found, line)} if found.tree else {}),
        FACTS: {"has_tree": as_text(bool(found.tree))},
        "choose-chart.figure": chart.figure(found),
        "choose-finding.children": _finding(found),
        "choose-method.children": sentences(found.description, found.approximation),
        "choose-legend.children": _legend(found),
        "choose-table.children": charts.table("Candidates", header, [_row(found, each) for each in found.tried]),
    }


def render_current(request: Request) -> dict[str, Any]:
    method, over, current = request.settings.method, swept(request.settings), clustering(request)
    value = SWEEPS[over].value_of(current.result) if method == over and current.method is not SAVED else None
    has_extras = bool(method_call(request).options.keys() & EXTRAS)
    text = f"Current run: {current.title}; {summary.found(current.run)}."
    if has_extras and not SWEEPS[over].is_ladder:
        text += " Candidates run without sinks, crystallisation or exact steps, and loading one clears those."
    identity = ""
    if method in SWEEPS and not has_extras:
        identity = f"{method} {as_text(getattr(method_settings(request), SWEEPS[method].varies))}".strip()
    return {
        "choose-layer.data-layer": marks.layer_data(chart.current_marks(value) if value else []),
        "tree-layer.data-layer": marks.layer_data([tree.cursor(over, value)]),
        "choose-picture.figure": tree.current_picture(request),
        "choose-current.children": text,
        FACTS: {"sweep": over, "candidate": identity, "is_on_chart": "1" if value else ""},
    }


def _finding(found: Candidates) -> str:
    best = found.best
    if best is None:
        return "No candidate splits the data into two sizeable clusters, so none is marked as the best."
    by_ch = found.index == "ch"
    score = f"CH, {words.number(best.ch)}" if by_ch else f"Silhouette, {words.score(best.silhouette)}"
    finding = f"The best {score}, is at {value_name(found.sweep, best.value)}: {clusters_text(best)}."
    if found.sweep.is_ladder and best.clusters == 2:
        return f"{finding} The ladder stops at two, so it cannot show how long they last."
    if found.sweep.counts_clusters:
        return finding
    if not found.stable:
        return f"{finding} No answer lasts from one candidate to the next."
    longest = longest_stable(found)
    low, high = (value_name(found.sweep, value) for value in (longest.low, longest.high))
    noun = "cluster" if found.sweep.is_ladder else "main cluster"
    return f"{finding} The longest stable range, {low} to {high}, has {words.count(longest.main_clusters, noun)}."


def longest_stable(found: Candidates) -> StableRange:
    """Of equally long ranges, the one that holds the best candidate."""

    def length(stable: StableRange) -> tuple[int, bool]:
        held = [candidate for candidate in found.tried if candidate.is_in(stable)]
        return len(held), any(candidate.is_best for candidate in held)

    return max(found.stable, key=length)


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
        html.Button([value_name(found.sweep, candidate.value), current], **sets(**candidate.loads)),
        f"{candidate.main_clusters:,} + {small:,} tiny"
        if small and candidate.main_clusters
        else f"{candidate.clusters:,}",
        words.score(candidate.silhouette),
        words.number(candidate.ch),
        ", ".join(note for note, applies in notes.items() if applies),
    ]


_TEXTS = ("finding", "method", "legend", "table")
FEED = Feed(
    "choose",
    SWEPT,
    ("choose-chart.figure", "choose-tree.figure", *(f"choose-{name}.children" for name in _TEXTS)),
    render,
)
CURRENT_FEED = Feed(
    "choose-current",
    (*RUN, *AXES, "sweep"),
    ("choose-layer.data-layer", "tree-layer.data-layer", "choose-picture.figure", "choose-current.children"),
    render_current,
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
    growth = charts.card(
        "Bandwidth tree",
        "Modes merge as the window grows, and a branch is as thick as its cluster is large. Drag the cursor.",
        charts.graph("choose-tree", "The modes at each candidate, merging as the window grows"),
        id="tree-card",
        **when(has_tree="1"),
    )
    current = CURRENT_FEED.layout(
        marks.layer("choose-layer", "choose-chart"),
        marks.layer("tree-layer", "choose-tree"),
        hint(None, id="choose-current"),
        charts.graph("choose-picture", "The current run's clusters"),
    )
    ranges = segments("sweep", "Range to try", {name: sweep.label for name, sweep in SWEEPS.items()})
    finding = html.P(id="choose-finding", className="finding", **attributes(aria_live="polite"))
    return html.Div(
        [
            html.Div([html.Span("Try a range of"), ranges], className="row"),
            FEED.layout(
                finding,
                html.Div([growth, current], className="cards", id="tree-cards"),
                html.Div([scores, table], className="cards"),
            ),
        ],
        id="choose",
    )

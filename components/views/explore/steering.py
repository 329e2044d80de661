"""Auto's controls: fewer or more clusters, a picture of its tree, and splitting or joining by hand."""

from typing import Any

import numpy as np
from dash import html

from meanshift_lab import core
from meanshift_lab.components.analysis import NAMED
from meanshift_lab.components.model import METHODS, SAVED, Request, Settings, as_text, clustering, methods_with
from meanshift_lab.components.ui import (
    FACTS,
    MOST_CLUSTERS,
    Feed,
    Palette,
    attributes,
    charts,
    hint,
    options,
    palette_of,
    select,
    sets,
    when,
)
from meanshift_lab.components.words import amount, count

NEXT_SPLITS = 2
"""How many splits past the cut the picture shows."""
MOST_LABELLED = 9
SMALL = {"size": 10}
Changes = dict[str, str | None]


def render(request: Request) -> dict[str, Any]:
    settings = request.settings
    if settings.method not in methods_with("clusters"):
        return {}
    if clustering(request).method is SAVED:
        afresh = _button("Cluster afresh to steer", {"afresh": "1"})
        empty = charts.figure([], xaxis={"visible": False}, yaxis={"visible": False})
        return {f"{name}.children": [] for name in _PARTS} | {"cluster-counter.children": afresh, "tree.figure": empty}
    best, palette = clustering(request).result, palette_of(request)
    listed = range(min(len(best.modes), MOST_CLUSTERS))
    chosen = settings.branch if settings.branch in listed else 0
    unsteered = dict.fromkeys(METHODS[settings.method].steering)
    counter = [
        _button("Fewer", _fewer(best, settings), id="fewer-clusters"),
        html.Output(amount(len(best.modes)), **attributes(aria_label="Number of clusters")),
        _button("More", _more(best, settings), id="more-clusters"),
        _button("Reset", unsteered if any(getattr(settings, name) for name in unsteered) else None, id="reset-cut"),
    ]
    joins = [
        _button(palette.swatch(other), _join(best, settings, chosen, other), title=f"Join {chosen} and {other}")
        for other in listed
        if other != chosen
    ]
    return {
        "cluster-counter.children": counter,
        "tree.figure": _tree_figure(best, palette),
        "branch-select.children": options({at: f"{palette.label(at)}: {amount(best.run.sizes[at])}" for at in listed}),
        "split-holder.children": _button("Split", _split(best, settings, chosen), id="split-cluster"),
        "join-with.children": [html.Span("Join with"), *joins] if joins else [],
        FACTS: {"branch": str(chosen)},
    }


def _button(label: Any, changes: Changes | None, **more: Any) -> html.Button:
    return html.Button(label, disabled=changes is None, **sets(**changes or {}), **more)


def _fewer(best: core.Auto, settings: Settings) -> Changes | None:
    n_clusters = len(best.modes)
    if n_clusters == 1:
        return None
    if not (settings.splits or settings.joins):
        return {"clusters": str(n_clusters - 1)}
    # Moving the cut would discard what was done by hand, so undo the latest split that parts two clusters.
    lineages = [best.tree.lineage(node) for node in best.nodes.tolist()]
    pairs = [(first, second) for second in range(n_clusters) for first in range(second)]
    closest = max(pairs, key=lambda pair: best.tree.order[max(lineages[pair[0]] & lineages[pair[1]])])
    return _join(best, settings, *closest)


def _more(best: core.Auto, settings: Settings) -> Changes | None:
    if not (settings.splits or settings.joins):
        return {"clusters": str(len(best.modes) + 1)} if len(best.modes) < best.tree.most_clusters else None
    order = best.tree.order[best.nodes]
    whole = [cluster for cluster, parts in enumerate(best.parts) if len(parts) == 1 and order[cluster] >= 0]
    return _split(best, settings, min(whole, key=order.item)) if whole else None


def _split(best: core.Auto, settings: Settings, cluster: int) -> Changes | None:
    """Splitting a joined cluster takes back its latest join."""
    parts = best.parts[cluster]
    if len(parts) > 1:
        inside = set().union(*(best.tree.lineage(part) for part in parts))
        own = [
            join
            for join in settings.joins
            if all(node in inside or best.tree.lineage(node) & {*parts} for node in join)
        ]
        return {"joins": as_text(tuple(join for join in settings.joins if join != own[-1])) or None}
    return {"splits": as_text((*settings.splits, parts[0]))} if best.tree.order[parts[0]] >= 0 else None


def _join(best: core.Auto, settings: Settings, first: int, second: int) -> Changes:
    return {"joins": as_text((*settings.joins, (int(best.nodes[first]), int(best.nodes[second]))))}


def _tree_figure(best: core.Auto, palette: Palette) -> charts.Figure:
    """A dendrogram of the splits that are made and the next few, the first at the top."""
    tree = best.tree
    cluster_of = {part: cluster for cluster, parts in enumerate(best.parts) for part in parts}
    made = set().union(*(tree.lineage(part) for part in cluster_of)) - set(cluster_of)
    waiting = [node for node in np.flatnonzero(tree.order >= 0).tolist() if node not in made]
    shown = sorted([*made, *sorted(waiting, key=tree.order.item)[:NEXT_SPLITS]], key=tree.order.item)
    places: dict[int, tuple[float, float]] = {}

    def place(node: int, left: int) -> int:
        """Lays out a node's leaves from `left`, and gives the next free position."""
        if node not in shown:
            places[node] = (left, len(shown))
            return left + 1
        first, second = tree.children[node].tolist()
        right = place(second, place(first, left))
        places[node] = ((places[first][0] + places[second][0]) / 2, shown.index(node))
        return right

    width = place(0, 0)
    traces = []
    for node in shown:
        y = places[node][1]
        (left, low_left), (right, low_right) = (places[half] for half in tree.children[node])
        style: dict[str, Any] = {"dash": "solid" if tree.is_valley[node] else "dot", "hoverinfo": "skip"}
        colour = charts.GREY if node in made else charts.translucent(charts.GREY, 0.45)
        traces.append(charts.line([left, left, right, right], [low_left, y, y, low_right], colour, **style))
    strengths = [f"{tree.strengths[node]:.0%}" for node in shown]
    hovers = [
        f"{'Dip' if tree.is_valley[node] else 'Overlap'}: strength {text}"
        for node, text in zip(shown, strengths, strict=True)
    ]
    # Each split has a row of its own, so a figure on its own bar meets no other line.
    labels = [
        {"x": places[node][0], "y": places[node][1], "text": text, "showarrow": False, "borderpad": 0, "font": SMALL}
        for node, text in zip(shown if len(shown) <= MOST_LABELLED else [], strengths, strict=False)
    ]
    leaves = {node: min(tree.lineage(node) & set(cluster_of)) for node in places if node not in shown}
    clusters = [
        f"Cluster {charts.plain(palette.label(cluster_of[part]))}: {count(tree.sizes[part], 'row')}"
        for part in leaves.values()
    ]
    colours = [palette(cluster_of[part]) for part in leaves.values()]
    traces += [
        _dots([places[node] for node in shown], hovers, {"opacity": 0}),
        _dots([places[node] for node in leaves], clusters, {"color": colours, "size": 10}),
    ]
    return charts.figure(
        traces,
        xaxis=charts.axis(visible=False, range=[-0.6, width - 0.4]),
        yaxis=charts.axis(visible=False, range=[1.07 * len(shown) + 0.1, -0.07 * len(shown) - 0.1]),
        annotations=labels,
        margin=dict.fromkeys("lrtb", 0),
    )


def _dots(places: list[tuple[float, float]], texts: list[str], marker: dict[str, Any]) -> dict[str, Any]:
    where = {"x": [x for x, _ in places], "y": [y for _, y in places]}
    return {"type": "scatter", "mode": "markers", **where, "marker": marker, "hovertext": texts, "hoverinfo": "text"}


_PARTS = ("cluster-counter", "branch-select", "split-holder", "join-with")
FEED = Feed("steering", (*NAMED, "branch"), ("tree.figure", *(f"{name}.children" for name in _PARTS)), render)


def layout() -> html.Div:
    controls = FEED.layout(
        html.Div(id="cluster-counter", className="row", role="group", **attributes(aria_label="Number of clusters")),
        charts.graph("tree", "Auto's tree of splits, with the strength of each and the present clusters"),
        hint("Solid: a dip in the density. Dotted: overlap. Pale: next. Figures: evidence of a dip, 50% borderline."),
        html.Div([select("branch", "Cluster"), html.Span(id="split-holder")], className="row"),
        html.Div(id="join-with", className="row"),
    )
    return html.Div(controls, **when(method=methods_with("clusters")))

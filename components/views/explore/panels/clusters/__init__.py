"""The Clusters panel: what each cluster is like, how far apart they are, and whether they mean anything."""

from typing import Any

import numpy as np
from dash import html

from meanshift_lab.components.analysis import NAMED, distinguishable
from meanshift_lab.components.model import Request, clustering, dataset
from meanshift_lab.components.ui import (
    MOST_IN_LEGEND,
    Feed,
    Palette,
    charts,
    hint,
    only_largest,
    palette_of,
    unless,
    when,
)
from meanshift_lab.components.views.explore.panels.clusters import (
    categories,
    described,
    outcome,
    row_lists,
    separation,
    silhouettes,
)
from meanshift_lab.components.views.explore.panels.clusters.compute import Profiles, known_agreement, profiles
from meanshift_lab.components.words import amount, clipped, count, number, score, sentences

MOST_LABELS = 12
INDICES = {"adjusted_rand": "Adjusted Rand", "rand": "Rand", "fowlkes_mallows": "Fowlkes-Mallows", "jaccard": "Jaccard"}


def render_medians(request: Request) -> dict[str, Any]:
    sizes, profiled, n_columns = (
        clustering(request).run.sizes,
        profiles(request),
        len(dataset(request).prepared.columns),
    )
    palette = palette_of(request)
    names, middles = profiled.names, profiled.medians
    cells = zip(*map(distinguishable, middles.T), strict=True)
    rows = [[palette.swatch(cluster), amount(sizes[cluster]), *texts] for cluster, texts in enumerate(cells)]
    others = sizes[charts.MOST_CLUSTERS :].sum()
    if others:
        rows.append([palette.swatch(charts.MOST_CLUSTERS), amount(others)])
    header = ["Cluster", "Size", *(clipped(name) for name in names)]
    notes = [
        only_largest(len(sizes)),
        f"Of {n_columns:,} columns, the clusters differ most in these {len(names)}." if n_columns > len(names) else "",
        "With one cluster there is no separation and no Silhouette." if len(middles) < 2 else "",
    ]
    return {
        "medians.children": [charts.table("Sizes and medians", header, rows), hint(sentences(*notes))],
        "profiles.figure": _profiles(profiled, palette),
    }


def _profiles(profiled: Profiles, palette: Palette) -> charts.Figure:
    middles, heights = profiled.medians, profiled.heights
    places, names = list(range(len(profiled.names))), [charts.plain(name, 28) for name in profiled.names]
    traces = [
        charts.line(
            places,
            heights[cluster].tolist(),
            palette(cluster),
            charts.plain(f"Cluster {palette.label(cluster)}"),
            mode="lines+markers",
            text=[f"{name}: {number(value)}" for name, value in zip(names, middles[cluster], strict=True)],
            hoverinfo="text+name",
        )
        for cluster in range(len(middles))
    ]
    return charts.figure(
        traces,
        xaxis=charts.axis("Column", tickvals=places, ticktext=names, autotickangles=[0, -40, -90]),
        yaxis=charts.axis("Standardised median"),
        showlegend=len(traces) <= MOST_IN_LEGEND,
        hoverlabel={"namelength": -1},
    )


def render_agreement(request: Request) -> dict[str, Any]:
    result, names, clusters = known_agreement(request)
    commonest = np.sort(np.argsort(-result.table.sum(axis=1), kind="stable")[:MOST_LABELS])
    shown = clusters[clusters < charts.MOST_CLUSTERS].tolist()
    table, labels = result.table, [clipped(names[index]) for index in commonest]
    if len(shown) < len(clusters):
        table = np.column_stack([table[:, : len(shown)], table[:, len(shown) :].sum(axis=1)])
        shown.append(charts.MOST_CLUSTERS)
    rows = [[label, *map(amount, counts)] for label, counts in zip(labels, table[commonest], strict=True)]
    if len(names) > MOST_LABELS:
        rest = np.delete(table, commonest, axis=0)
        rows.append([count(len(rest), "other label"), *map(amount, rest.sum(axis=0))])
    palette = palette_of(request)
    indices = [[title, score(getattr(result, name))] for name, title in INDICES.items()]
    return {
        "confusion.children": charts.table("Known labels by cluster", ["Label", *map(palette.swatch, shown)], rows),
        "indices.children": charts.table("Indices of agreement", ["Index", "Value"], indices),
    }


MEDIANS = Feed("medians", NAMED, ("medians.children", "profiles.figure"), render_medians)
AGREEMENT = Feed("agreement", NAMED, ("confusion.children", "indices.children"), render_agreement)
FEEDS = (
    described.FEED,
    described.NAMES,
    MEDIANS,
    categories.FEED,
    row_lists.FEED,
    separation.MATRIX,
    separation.PAIR,
    outcome.FEED,
    outcome.CHOICES,
    silhouettes.FEED,
    AGREEMENT,
)


def layout() -> html.Div:
    middles = [
        charts.card(
            "Sizes and medians",
            "Each cluster's middle in the table's own units, with the most telling column first.",
            html.Div(id="medians"),
        ),
        charts.card(
            "Profiles",
            "A line for each cluster, in standard deviations from the column's mean.",
            charts.graph("profiles", "Each cluster's median in each column, standardised"),
            **when(dimensions=("2", "many")),
        ),
    ]
    known = [
        charts.card("Known labels", "How many rows of each label are in each cluster.", html.Div(id="confusion")),
        charts.card(
            "Agreement",
            "Each index is 1 for a perfect match. Only adjusted Rand is 0 by chance.",
            html.Div(id="indices"),
        ),
    ]
    explained = [
        described.card(),
        categories.cards(),
        row_lists.card(),
        MEDIANS.layout(html.Div(middles, className="cards")),
    ]
    # A lesson's stop shows only the cards of its focus.
    whole, several = {"focus": ("", "panel")}, {"several_clusters": "1"}
    apart = when(focus=("", "panel", "separation"), **several)
    by_cluster = [outcome.card(), silhouettes.card(**when(**whole, **several))]
    return html.Div(
        [
            html.Div(explained, className="stack", **when(**whole)),
            html.Div(separation.cards(), id="separation-cards", className="cards", **apart),
            html.Div(by_cluster, className="cards", **unless(focus="separation")),
            html.Div(AGREEMENT.layout(html.Div(known, className="cards")), **when(has_labels="1", **whole)),
        ],
        className="stack",
    )

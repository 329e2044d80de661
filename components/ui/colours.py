"""The colours and names of clusters, the colour of each shown point, and the legend."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from dash import html
from plotly.colors import sequential

from meanshift_lab.components.analysis import cluster_names
from meanshift_lab.components.model import Request, clustering, dataset
from meanshift_lab.components.ui.charts import GREY, MOST_CLUSTERS, PALETTE, plain, swatch
from meanshift_lab.components.words import amount, cell_text, clipped, count, number
from meanshift_lab.core.types import Ints

MOST_IN_LEGEND = 10
RAMP = [*sequential.Viridis[1:], GREY]
CLUSTER_PALETTE = [*PALETTE, GREY]


@dataclass(frozen=True)
class Palette:
    """The colours of one run's largest clusters, and the user's names for them. The rest are grey."""

    colours: tuple[str, ...] = PALETTE
    names: Mapping[int, str] = field(default_factory=dict)

    def __call__(self, cluster: int) -> str:
        return self.colours[cluster] if 0 <= cluster < MOST_CLUSTERS else GREY

    def label(self, cluster: int, most: int = 30) -> str:
        """Its number, and its name if it has one. That is the user's text, so a chart needs `charts.plain`."""
        return f"{cluster} · {clipped(self.names[cluster], most)}" if cluster in self.names else str(cluster)

    def ticks(self, n_clusters: int) -> dict[str, Any]:
        """Options for an axis that has the clusters at 0, 1, 2 and so on."""
        texts = [plain(self.label(cluster, 16)) for cluster in range(n_clusters)]
        return {"tickvals": list(range(n_clusters)), "ticktext": texts} | ({} if self.names else {"tickangle": 0})

    def swatch(self, cluster: int) -> html.Span:
        return swatch(self(cluster), self.label(cluster) if cluster < MOST_CLUSTERS else cluster_name(cluster))


def palette_of(request: Request) -> Palette:
    """It has the names only if the feed's fields include "names"."""
    result, names = clustering(request), cluster_names(request)
    if result.method.colours is None:
        return Palette(names=names)
    wanted = result.method.colours(result.result)[:MOST_CLUSTERS]
    free = [place for place in range(MOST_CLUSTERS) if place not in wanted]
    places = list(wanted)
    for cluster in sorted(range(len(wanted)), key=wanted.__getitem__):
        if wanted[cluster] >= MOST_CLUSTERS:
            # Past its end the palette runs backwards, so that the colour rarely depends on the other clusters.
            mirrored = 2 * MOST_CLUSTERS - 1 - wanted[cluster]
            places[cluster] = free.pop(int(np.abs(np.subtract(free, mirrored)).argmin()))
    return Palette(tuple(PALETTE[place] for place in [*places, *free]), names)


def cluster_name(cluster: int) -> str:
    return str(cluster) if cluster < MOST_CLUSTERS else "other"


def only_largest(n_clusters: int) -> str:
    return f"These are the {MOST_CLUSTERS} largest of {n_clusters:,} clusters." if n_clusters > MOST_CLUSTERS else ""


@dataclass(frozen=True)
class Colouring:
    codes: Ints
    palette: list[str]
    legend: list[html.Span]


def _legend(names: list[str], palette: list[str], total: int) -> list[html.Span]:
    entries = [swatch(colour, name) for colour, name in zip(palette, names[:MOST_IN_LEGEND], strict=False)]
    if total > MOST_CLUSTERS:
        return [*entries[:-2], html.Span("…"), swatch(GREY, f"other: {total - MOST_CLUSTERS:,} smaller")]
    return entries + ([html.Span(f"and {total - MOST_IN_LEGEND} more")] if total > MOST_IN_LEGEND else [])


def by_cluster(request: Request, like: Request | None = None) -> Colouring:
    """With `like`, a request for a run on the same rows, each cluster takes the colour of its counterpart there."""
    run, shown, own = clustering(request).run, dataset(request).shown, palette_of(request)
    codes, palette = np.minimum(run.labels[shown], MOST_CLUSTERS), [*own.colours, GREY]
    if like is not None:
        from scipy.optimize import linear_sum_assignment  # slow to import, and only comparing needs it

        overlap = np.zeros((MOST_CLUSTERS + 1, MOST_CLUSTERS + 1))
        np.add.at(overlap, (codes, np.minimum(clustering(like).run.labels[shown], MOST_CLUSTERS)), 1)
        palette = [*map(palette_of(like), linear_sum_assignment(overlap[:-1, :-1], maximize=True)[1]), GREY]
    names = [f"{own.label(cluster)}: {amount(size)}" for cluster, size in enumerate(run.sizes[:MOST_IN_LEGEND])]
    return Colouring(
        codes,
        palette,
        [
            html.Span("Cluster: size" if run.weights is None else "Cluster: total weight"),
            *_legend(names, palette, len(run.sizes)),
        ],
    )


def colouring_of(request: Request, like: Request | None = None) -> Colouring:
    colour = request.settings.colour
    return by_cluster(request, like) if isinstance(colour, str) else _by_column(request, colour)


def _by_column(request: Request, position: int) -> Colouring:
    source = dataset(request)
    values = source.column(position).iloc[source.shown]
    title = html.Span(clipped(str(values.name)))
    gaps = [swatch(GREY, count(int(values.isna().sum()), "gap"))] if values.isna().any() else []
    if pd.api.types.is_numeric_dtype(values) and values.nunique() > MOST_IN_LEGEND:
        numbers = values.to_numpy(dtype=float, na_value=np.nan)
        edges = np.quantile(numbers[np.isfinite(numbers)], np.linspace(0, 1, len(RAMP)))
        codes = np.where(np.isnan(numbers), len(RAMP) - 1, np.searchsorted(edges[1:-1], numbers, side="right"))
        ends = [
            swatch(RAMP[code], number(edge))
            for code, edge in ((0, edges[0]), (4, np.mean(edges[4:6])), (-2, edges[-1]))
        ]
        return Colouring(codes, RAMP, [title, *ends, *gaps])
    commonest = values.value_counts().index
    codes = commonest[:MOST_CLUSTERS].get_indexer(pd.Index(values))
    names = [clipped(cell_text(name), 24) for name in commonest[:MOST_IN_LEGEND]]
    legend = [title, *_legend(names, CLUSTER_PALETTE, len(commonest)), *gaps]
    return Colouring(np.where(codes < 0, MOST_CLUSTERS, codes), CLUSTER_PALETTE, legend)

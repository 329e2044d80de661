"""The Clusters panel's lists of one cluster's typical, borderline and outlying rows."""

from typing import Any

from dash import html

from meanshift_lab import data
from meanshift_lab.components.analysis import NAMED, membership, oddities, ranked_columns, row_lists
from meanshift_lab.components.model import Request, SettingError, clustering, dataset
from meanshift_lab.components.ui import MOST_CLUSTERS, Feed, charts, hint, options, palette_of, select, sets
from meanshift_lab.components.words import cell_text, clipped, percent
from meanshift_lab.core.types import Ints

MOST_LISTED = 5
MOST_MEASUREMENTS = 6
MOST_OTHERS = 2


def render(request: Request) -> dict[str, Any]:
    cluster, n_clusters, palette = request.settings.listed, len(clustering(request).run.sizes), palette_of(request)
    if cluster >= n_clusters:
        raise SettingError("listed", f"There is no cluster {cluster:,} to list the rows of.")
    lists, fit, source = row_lists(request, cluster), membership(request), dataset(request)
    names = shown_columns(source.table, ranked_columns(request))

    def remarks(kind: str, some: list[int]) -> list[Any]:
        if kind == "Outlying":
            return oddities(request, source.prepared.points[some], fit.labels[some])
        return [
            ["borders on ", palette.swatch(rival)] if kind == "Borderline" and rival >= 0 else ""
            for rival in fit.rivals[some]
        ]

    def listed(kind: str, points: Ints) -> list[list[Any]]:
        some = points[:MOST_LISTED].tolist()
        title = kind if kind == "Typical" or len(some) == len(points) else f"{kind} ({len(some)} of {len(points):,})"
        rows: list[list[Any]] = [
            [
                "" if at else title,
                html.Button(
                    f"{source.prepared.rows[point] + 1:,}", title="Follow it on the stage", **sets(point=str(point))
                ),
                percent(fit.confidence[point]),
                remark,
                *row_cells(source.table, source.prepared.rows[point], names),
            ]
            for at, (point, remark) in enumerate(zip(some, remarks(kind, some), strict=True))
        ]
        return rows or [[kind, "none"]]

    rows = [
        *listed("Typical", lists.typical),
        *listed("Borderline", lists.borderline),
        *listed("Outlying", lists.outlying),
    ]
    header = ["Kind", "Row", "Confidence", "Why", *map(clipped, names)]
    choices = {each: palette.label(each) for each in sorted({*range(min(n_clusters, MOST_CLUSTERS)), cluster})}
    return {
        "row-lists.children": charts.table(f"Rows of cluster {cluster}", header, rows),
        "listed-select.children": options(choices),
    }


def shown_columns(table: data.Table, ranked: list[str]) -> list[str]:
    """What may identify a row, and then the leading measurements."""
    others = [each.name for each in table.columns if not each.is_measurement and each.name not in ranked]
    return [*others[:MOST_OTHERS], *ranked[:MOST_MEASUREMENTS]]


def row_cells(table: data.Table, row: int, names: list[str]) -> list[str]:
    return [clipped(cell_text(table.frame[name].iat[row]), 24) for name in names]


FEED = Feed("row-lists", (*NAMED, "listed"), ("row-lists.children", "listed-select.children"), render)


def card() -> html.Section:
    return charts.card(
        "Rows of one cluster",
        "Typical rows lie nearest its medians, borderline ones beside another cluster, and outlying ones far from all.",
        select("listed", "Cluster"),
        FEED.layout(html.Div(id="row-lists")),
        hint("Confidence is the share of a row's 10 nearest rows that are in its cluster. The export can add it."),
    )

"""The Clusters panel's tables of text columns by cluster."""

from typing import Any

from dash import html

from meanshift_lab.components.analysis import NAMED, Breakdown, breakdowns
from meanshift_lab.components.model import Request
from meanshift_lab.components.ui import Feed, Palette, charts, palette_of
from meanshift_lab.components.words import clipped, percent, sentences

MOST_COLUMNS = 6
MOST_VALUES = 6
HOW_TO_READ = "The share of each cluster's rows. ▲ marks more than elsewhere, beyond chance."


def render(request: Request) -> dict[str, Any]:
    found, palette = breakdowns(request), palette_of(request)
    if not found:
        return {"categories.children": []}
    more = f"Of {len(found):,} columns of categories, these {MOST_COLUMNS} go most closely with the clusters."
    tables = html.Div([_table(each, palette) for each in found[:MOST_COLUMNS]], className="tables")
    about = sentences(HOW_TO_READ, more if len(found) > MOST_COLUMNS else "")
    return {"categories.children": charts.card("Categories by cluster", about, tables)}


def cells_of(breakdown: Breakdown) -> tuple[list[str], list[list[str]], list[str]]:
    """The values that are shown, each cluster's shares of them, and those of all the rows."""
    values = breakdown.leading(MOST_VALUES)
    rows = [
        ["▲ " * bool(is_over[value]) + percent(shares[value]) for value in values]
        for shares, is_over in zip(breakdown.shares, breakdown.is_over, strict=True)
    ]
    return [clipped(breakdown.values[value]) for value in values], rows, [*map(percent, breakdown.overall[values])]


def title_of(breakdown: Breakdown) -> str:
    n_values = len(breakdown.values)
    return clipped(breakdown.name) + f" ({MOST_VALUES} of {n_values:,} values)" * (n_values > MOST_VALUES)


def _table(breakdown: Breakdown, palette: Palette) -> html.Div:
    header, cells, overall = cells_of(breakdown)
    rows: list[list[Any]] = [
        [palette.swatch(cluster), *(html.B(text) if "▲" in text else text for text in texts)]
        for cluster, texts in enumerate(cells)
    ]
    table = charts.table(f"{breakdown.name} by cluster", ["Cluster", *header], [*rows, ["All rows", *overall]])
    return html.Div([html.H4(title_of(breakdown)), table])


FEED = Feed("categories", NAMED, ("categories.children",), render)


def cards() -> html.Div:
    return FEED.layout(html.Div(id="categories"))

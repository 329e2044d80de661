"""What was understood of the table: its columns, its first rows, and anything skipped or in doubt."""

from typing import Any

from dash import html

from meanshift_lab import data
from meanshift_lab.components.model import POINTS, UPLOAD, Request, dataset, table
from meanshift_lab.components.ui import Feed, charts, hint, select, when
from meanshift_lab.components.words import cell_text, clipped

MOST_ROWS = 8
MOST_COLUMNS = 40


def render(request: Request) -> dict[str, Any]:
    loaded, prepared = table(request), dataset(request).prepared
    report, columns = loaded.report, loaded.columns[:MOST_COLUMNS]
    names = [column.name for column in columns]
    rows: list[list[Any]] = [
        ["Type", *(column.kind for column in columns)],
        ["Gaps", *(f"{column.gaps:,}" for column in columns)],
        ["Clustered", *(_use(column, prepared) for column in columns)],
    ]
    first = loaded.frame[names].head(MOST_ROWS).itertuples(index=False)
    rows += [[f"Row {row}", *(clipped(cell_text(value)) for value in values)] for row, values in enumerate(first, 1)]
    remarks = [*report.notes, *prepared.notes]
    more = f" The first {MOST_COLUMNS} columns are shown." if len(loaded.columns) > MOST_COLUMNS else ""
    body = [
        html.Ul([html.Li(remark) for remark in remarks[:MOST_COLUMNS]]) if remarks else None,
        charts.table("The table's columns and first rows", ["Column", *names], rows),
    ]
    return {"table-preview.children": charts.card(loaded.name, report.summary + more, *body)}


def _use(column: data.Column, prepared: data.Prepared) -> str:
    if column.name in prepared.columns:
        return "yes"
    return f"no: {column.reason}" if column.reason and column.kind == "number" else "no"


FEED = Feed("table", POINTS, ("table-preview.children",), render)
FEEDS = (FEED,)


def layout() -> html.Div:
    worked_out = {"": "As detected"}
    overrides = [
        hint("Misread? Set:"),
        select(
            "separator",
            "Separator",
            worked_out | {",": "Comma", ";": "Semicolon", "\t": "Tab", " ": "Spaces", "|": "Bar"},
            **when(is_text="1"),
        ),
        select("encoding", "Encoding", worked_out | data.ENCODINGS, **when(is_text="1")),
        select("decimal", "Decimal mark", worked_out | {".": "Point", ",": "Comma"}),
        select("header", "First row", worked_out | {"1": "Column names", "0": "Data"}),
    ]
    return FEED.layout(html.Div(id="table-preview"), html.Div(overrides, className="row", **when(sample=UPLOAD)))

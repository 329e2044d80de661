"""The look of every chart. Figures are plain dicts: plotly's classes take longer to validate than we to compute.

Text, grids and backgrounds take their colours from the style sheet, so one figure serves light and dark.
"""

import html as markup
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from dash import dcc, html

from meanshift_lab.components.ui.controls import attributes, hint
from meanshift_lab.core.types import Floats

Figure = dict[str, Any]

PALETTE = (
    *("#2b83d6", "#e69f00", "#009e73", "#d56aa8", "#d55e00", "#8f6b32", "#8d6ee0", "#a8a424", "#44aa99", "#b2456e"),
    *("#56b4e9", "#7f9cf5", "#f0876a", "#5c8f29", "#b44fc4", "#1c8a9c", "#c9b062", "#e8485f", "#6fcf97", "#5f6fae"),
)
"""The first five follow Okabe and Ito's colours, which most colour-blind people tell apart."""
MOST_CLUSTERS = len(PALETTE)
GREY = "#8a929e"
BLUE, ORANGE, GREEN, PINK, RED = PALETTE[:5]
SHADE = "rgba(213, 94, 0, 0.12)"
CLEAR = "rgba(0, 0, 0, 0)"


FEW, FAR = 0.02, 2.5
"""Up to this share of the values at each end are out of view, if this many times the others' span from their middle."""
MOST_ON_A_PHONE = 5
"""Columns of a table that fit side by side."""
PLOT_SHARE = 0.8
"""Of each plot's height. The rest holds its title."""


def translucent(colour: str, opacity: float) -> str:
    red, green, blue = bytes.fromhex(colour[1:])
    return f"rgba({red}, {green}, {blue}, {opacity})"


def plain(text: object, most: int = 60) -> str:
    """A user's text for a chart, where Plotly would otherwise read tags and templates in it."""
    text = str(text)
    if len(text) > most:  # long names often differ only at their ends
        text = f"{text[: most // 2]}…{text[1 - most // 2 :]}"
    return markup.escape(text, quote=False).replace("%", "&#37;")


def unescaped(text: str) -> str:
    """The inverse of `plain`, for a canvas, which reads no markup."""
    return markup.unescape(text)


def axis(title: str | None = None, **more: Any) -> dict[str, Any]:
    """`title` is markup: pass users' text through `plain`. Axes do not zoom unless `fixedrange=False`."""
    return {"title": {"text": title, "standoff": 6}, "automargin": True, "zeroline": False, "fixedrange": True, **more}


def figure(traces: Sequence[dict[str, Any]], **layout: Any) -> Figure:
    """Give `meta=marks.overlay(...)` to draw on it from a timeline.

    `xaxis` and `yaxis` may have `units=[scale, shift]`. Traces, ranges and marks are then given as values, and shown
    as value × scale + shift.
    """
    base = {
        "font": {"family": "system-ui, sans-serif", "size": 12},
        "margin": {"l": 48, "r": 12, "t": 8, "b": 38},
        "paper_bgcolor": CLEAR,
        "plot_bgcolor": CLEAR,
        "showlegend": False,
        "legend": {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom", "bgcolor": CLEAR},
        "hovermode": "closest",
        "dragmode": False,
    }
    drawn = [dict(trace) for trace in traces]
    for letter in "xy":
        if units := layout.get(f"{letter}axis", {}).get("units"):
            _convert(drawn, layout, letter, *units)
    return {"data": drawn, "layout": base | layout}


def _convert(traces: list[dict[str, Any]], layout: dict[str, Any], letter: str, scale: float, shift: float) -> None:
    for trace in traces:
        if f"{letter}axis" not in trace:
            trace[letter] = np.asarray(trace[letter], dtype=float) * scale + shift
    if ends := layout[f"{letter}axis"].get("range"):
        layout[f"{letter}axis"] = layout[f"{letter}axis"] | {"range": [end * scale + shift for end in ends]}


def bulk_range(values: Floats) -> tuple[float, float]:
    """The least and the greatest value, leaving out a few so far off that they would squeeze the rest together."""
    values = values[np.isfinite(values)]
    if not len(values):
        return 0.0, 1.0
    low, high = np.quantile(values, FEW, method="higher"), np.quantile(values, 1 - FEW, method="lower")
    if high > low and len(values) * FEW >= 0.5:
        values = values[np.abs(values - (low + high) / 2) <= FAR * (high - low)]
    return float(values.min()), float(values.max())


def line(
    x: Any, y: Any, colour: str, name: str = "", *, dash: str = "solid", width: float = 2, **more: Any
) -> dict[str, Any]:
    style = {"color": colour, "dash": dash, "width": width}
    return {"type": "scatter", "mode": "lines", "x": x, "y": y, "name": name, "line": style, **more}


def extent(x: Sequence[float], y: Sequence[float], **more: Any) -> dict[str, Any]:
    """An invisible trace that makes the axes span what the canvas draws."""
    hidden = {"mode": "markers", "marker": {"opacity": 0}, "hoverinfo": "skip", "showlegend": False}
    return {"type": "scatter", "x": list(x), "y": list(y), **hidden, **more}


def band(start: float, end: float, label: str = "", colour: str = SHADE) -> dict[str, Any]:
    """A shaded stretch of the x axis, for `shapes`."""
    place = {"type": "rect", "xref": "x", "yref": "paper", "x0": start, "x1": end, "y0": 0, "y1": 1, "layer": "between"}
    return place | {"fillcolor": colour, "line": {"width": 0}, "label": {"text": label, "textposition": "top right"}}


def heading(text: str, y: float) -> dict[str, Any]:
    """The title of one of several stacked plots, above it, for `annotations`. What follows a colon is not bold."""
    place = {"xref": "paper", "yref": "paper", "x": 0, "y": y, "xanchor": "left", "yanchor": "bottom"}
    title, colon, rest = text.partition(":")
    return place | {"text": f"<b>{title}</b>{colon}{rest}", "showarrow": False, "borderpad": 0}


def graph(name: str, label: str, content: Figure | None = None, *, zoom: bool = False) -> html.Div:
    """A chart that fills its box. `label` is its accessible name."""
    config: Any = {"displayModeBar": False, "showSendToCloud": False, "scrollZoom": zoom, "showTips": False}
    config["doubleClick"] = "autosize" if zoom else False
    content = content or figure([], xaxis={"visible": False}, yaxis={"visible": False})
    chart = dcc.Graph(id=name, figure=content, config=config, responsive=True, style={"height": "100%"})
    return html.Div(chart, className="chart", role="img", **attributes(aria_label=label, data_chart=name))


def card(title: str, how_to_read: Any, *children: Any, **more: Any) -> html.Section:
    """A chart or table with its title and its one sentence."""
    return html.Section([html.H3(title), hint(how_to_read), *children], className="card", **more)


def swatch(colour: str, text: str, shape: str = "dot") -> html.Span:
    """A legend's entry. The shapes are "dot", "line", "dashed", "diamond", "ring", "band" and "chip"."""
    return html.Span([html.I(className=shape, style={"color": colour}), text], className="swatch")


def table(label: str, header: Sequence[Any], rows: Sequence[Sequence[Any]]) -> html.Div:
    """Each row begins with its own heading. A wide table scrolls, or on a phone sets each row as a block."""
    head = html.Thead(html.Tr([html.Th(cell, scope="col") for cell in header]))
    is_wide = len(header) > MOST_ON_A_PHONE
    labels = [attributes(data_label=_text_of(cell)) if is_wide else {} for cell in header]

    def row(first: Any, *rest: Any) -> html.Tr:
        cells = [html.Td(cell, **label) for cell, label in zip(rest, labels[1:], strict=False)]
        return html.Tr([html.Th(first, scope="row", **labels[0]), *cells])

    whole = html.Table([head, html.Tbody([row(*cells) for cells in rows])])
    class_name = "table wide" if is_wide else "table"
    return html.Div(whole, className=class_name, tabIndex=0, role="group", **attributes(aria_label=label))


def _text_of(node: Any) -> str:
    if isinstance(node, list):
        return " ".join(filter(None, map(_text_of, node)))
    return "" if node is None else _text_of(node.children) if hasattr(node, "children") else str(node)


def whole_ticks(highest: float) -> dict[str, Any]:
    """Options that keep an axis of counts from showing fractions."""
    return {"dtick": 1} if highest <= 6 else {}


def y_name(index: int) -> str:
    return f"y{index + 1}" if index else "y"


def stacked(x_axis: dict[str, Any], plots: Mapping[str, dict[str, Any]]) -> dict[str, Any]:
    """A figure's layout, from each plot's title and the options of its vertical axis, top first."""
    layout: dict[str, Any] = {"xaxis": x_axis | {"anchor": y_name(len(plots) - 1)}, "annotations": []}
    for index, (title, options) in enumerate(plots.items()):
        bottom = (len(plots) - 1 - index) / len(plots)
        top = bottom + PLOT_SHARE / len(plots)
        layout[y_name(index).replace("y", "yaxis")] = axis(domain=[bottom, top], **options)
        layout["annotations"].append(heading(title, top))
    return layout

"""The page's figures as Plotly's own: what the canvas would draw (components/ui/marks.py) becomes traces and frames."""

import base64
import zlib
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import plotly.graph_objects as go

from meanshift_lab.components.ui import charts, marks
from meanshift_lab.core.numerics import sample_rows
from meanshift_lab.core.types import Floats

Trace = dict[str, Any]

INK = "#1b2430"
MOST_TRAILS = 600
PADDING = 0.06
SYMBOLS = {"diamond": "diamond", "ring": "circle-open"}
_ANGLES = np.linspace(0, 2 * np.pi, 73)


@dataclass(frozen=True)
class Drawing:
    """What the marks of one figure need beside themselves."""

    downloads: Mapping[str, bytes]
    legend: Mapping[str, str]
    """The name of each colour of the points."""
    row_names: Any
    """What hovering calls each row."""
    flags: frozenset[str] = frozenset()
    """The settings that are on, of those that a mark's `when` may name, and "trails"."""


@dataclass(frozen=True)
class _Moving:
    """A trace, with one place or a place for every frame."""

    style: Trace
    x: list[Floats]
    y: list[Floats]

    def at(self, frame: int) -> Trace:
        return {"type": "scatter", "x": self.x[min(frame, len(self.x) - 1)], "y": self.y[min(frame, len(self.y) - 1)]}


def still(figure: charts.Figure, **layout: Any) -> go.Figure:
    """Without its marks, on white, and free to zoom."""
    own = {name: value for name, value in figure["layout"].items() if name not in ("meta", "uirevision", "dragmode")}
    for name in filter(_is_axis, own):
        own[name] = {key: value for key, value in own[name].items() if key not in ("units", "fixedrange")}
    look = {"template": "plotly_white", "paper_bgcolor": "white", "plot_bgcolor": "white", "font_color": INK}
    return go.Figure(figure["data"], own).update_layout(look, margin={"t": 60, "r": 20}).update_layout(layout)


def with_marks(figure: charts.Figure, drawing: Drawing, *, seconds: float, glide: bool, **layout: Any) -> go.Figure:
    """With a player, if its timeline has more than one frame. Each frame lasts `seconds`."""
    overlay = figure["layout"]["meta"]
    names, start = overlay["frames"]["names"], overlay["frames"]["start"]
    shown = [mark for mark in overlay["marks"] if mark.get("when") in (None, *drawing.flags)]
    fields = [_contours(mark, drawing, figure["layout"]) for mark in shown if mark["kind"] == "field"]
    shown = [mark for mark in shown if mark["kind"] != "field"]
    parts = [_in_units(part, figure["layout"]) for mark in shown for part in _parts_of(mark, drawing)]
    traces = [{"showlegend": False, **trace} for trace in (*figure["data"], *fields)]
    drawn = still(figure | {"data": [*traces, *(part.style | part.at(start) for part in parts)]}, **layout)
    drawn.update_layout(_fixed_ranges(figure))
    if len(names) > 1:
        moving = {len(traces) + at: part for at, part in enumerate(parts) if max(len(part.x), len(part.y)) > 1}
        drawn.frames = [
            {"name": str(frame), "traces": list(moving), "data": [part.at(frame) for part in moving.values()]}
            for frame in range(len(names))
        ]
        drawn.update_layout(_player(names, start, 1000 * seconds, glide))
    return drawn


def _is_axis(name: str) -> bool:
    return name.startswith(("xaxis", "yaxis"))


def _layout_name(trace: Trace, letter: str) -> str:
    return trace.get(f"{letter}axis", letter).replace(letter, f"{letter}axis")


def _fixed_ranges(figure: charts.Figure) -> dict[str, Any]:
    """As on the page, only the traces that stay decide what is in view."""
    ranges = {}
    for name, axis in figure["layout"].items():
        if _is_axis(name) and "range" not in axis:
            own = [trace[name[0]] for trace in figure["data"] if _layout_name(trace, name[0]) == name]
            low, high = np.nanmin(np.concatenate(own)), np.nanmax(np.concatenate(own))
            padding = PADDING * (high - low) or 1.0
            ranges[name] = {"range": [0 if axis.get("rangemode") == "tozero" else low - padding, high + padding]}
    return ranges


def _in_units(part: _Moving, layout: dict[str, Any]) -> _Moving:
    (x_scale, x_shift), (y_scale, y_shift) = (layout[_layout_name(part.style, at)].get("units", (1, 0)) for at in "xy")
    return _Moving(part.style, [x * x_scale + x_shift for x in part.x], [y * y_scale + y_shift for y in part.y])


def _contours(mark: marks.Mark, drawing: Drawing, layout: dict[str, Any]) -> Trace:
    """A field's first frame, which is the density of the data."""
    width, height = mark["shape"]
    values = np.frombuffer(zlib.decompress(drawing.downloads[mark["url"]]), np.uint8, width * height)
    (left, right), (bottom, top) = mark["x"], mark["y"]
    nodes = _in_units(_Moving({}, [np.linspace(left, right, width)], [np.linspace(bottom, top, height)]), layout)
    look = {"contours": {"coloring": "none"}, "ncontours": 11, "line": {"color": charts.GREY}, "hoverinfo": "skip"}
    return nodes.at(0) | look | {"type": "contour", "z": values.reshape(height, width)}


def _parts_of(mark: marks.Mark, drawing: Drawing) -> list[_Moving]:
    if mark["kind"] == "points":
        return _points(mark, drawing)
    x, y = (_frames_of(mark[letter], mark.get("grow", False)) for letter in "xy")
    if mark["kind"] in ("circle", "ellipse"):
        size = np.array(mark["size"])
        a, b, c = (size * [1, 0, 1] if mark["kind"] == "circle" else size).T[:, :, None]
        cosine, sine = np.cos(_ANGLES), np.sin(_ANGLES)
        x, y = list(np.array(x) + a * cosine + b * sine), list(np.array(y) + b * cosine + c * sine)
    x_axis, _, y_number = mark.get("axes", "xy").partition("y")
    style = {"xaxis": x_axis, "yaxis": f"y{y_number}", "opacity": mark.get("opacity", 1), **_style(mark)}
    return [_Moving({"showlegend": False, "hoverinfo": "skip", **style}, x, y)]


def _frames_of(values: list[Any], grows: bool) -> list[Floats]:
    if values and isinstance(values[0], list):
        return [np.array(frame) for frame in values]
    return [np.array(values[: count + 1]) for count in range(len(values))] if grows else [np.array(values)]


def _style(mark: marks.Mark) -> Trace:
    colour = INK if mark["colour"] == "ink" else mark["colour"]
    if mark["kind"] == "labels":
        return {"mode": "text", "text": [f"  {text}" for text in mark["texts"]], "textposition": "top right"}
    if mark["kind"] == "dots":
        marker = {"color": colour, "size": 2 * mark["size"], "symbol": SYMBOLS.get(mark.get("symbol", ""), "circle")}
        return {"mode": "markers", "marker": marker | {"line": {"color": INK, "width": 1.5 * mark.get("outline", 0)}}}
    line = {"color": colour, "width": mark.get("width", 2), "dash": "dash" if mark.get("dashed") else "solid"}
    fill = {"fill": "toself", "fillcolor": charts.translucent(colour, mark["fill"])} if mark.get("fill") else {}
    return {"mode": "lines", "line": line, **fill}


def _points(mark: marks.Mark, drawing: Drawing) -> list[_Moving]:
    """For each colour: where its points began, their whole trails, and the points themselves."""
    codes = np.array([np.frombuffer(base64.b64decode(each), np.uint8) for each in np.atleast_1d(mark["colours"])])
    count = codes.shape[1]
    rows, paths = _unpack(drawing.downloads[mark["url"]], count, mark["origin"])
    size = 2 * np.clip(24 / count**0.3, 0.8, 4.5)
    has_trail = np.isin(np.arange(count), sample_rows(count, MOST_TRAILS))
    below, above = [], []
    for code in np.unique(codes):
        colour, own = mark["palette"][code], (codes == code).any(axis=0)
        # A point that changes colour is in several traces, and is a gap in all but one at each frame.
        x, y = np.where(codes[:, None, own] == code, paths[:, :, own], np.nan).transpose(1, 0, 2)
        dots = {"mode": "markers", "marker": {"color": colour, "size": size}, "legendgroup": colour}
        name = charts.plain(drawing.legend.get(colour, ""))
        hover = {"text": [charts.plain(row) for row in drawing.row_names[rows[own]]], "hoverinfo": "x+y+text"}
        above.append(
            _Moving(dots | hover | {"name": name, "showlegend": bool(name), "meta": "points"}, list(x), list(y))
        )
        if len(paths) > 1 and "trails" in drawing.flags:
            faint = dots | {"showlegend": False, "opacity": 0.3}
            lines = {"mode": "lines", "line": {"color": colour, "width": 1}, "hoverinfo": "skip"}
            trails = ([_broken(each[:, has_trail[own]])] for each in (x, y))
            below += [_Moving(faint | lines, *trails), _Moving(faint | hover, [x[0]], [y[0]])]
    return below + above


def _unpack(packed: bytes, count: int, origin: list[float]) -> tuple[Any, Floats]:
    """Undoes `marks.pack_paths`: the rows, and their places as frames x 2 x rows."""
    offsets = np.frombuffer(packed, "<f4", offset=4 * count).reshape(-1, 2, count)
    return np.frombuffer(packed, "<u4", count), offsets + np.reshape(origin, (2, 1))


def _broken(paths: Floats) -> Floats:
    """One line through each column's values in turn, with a gap between them."""
    return np.vstack([paths, np.full(paths.shape[1], np.nan)]).T.ravel()


def _player(names: list[str], start: int, duration: float, glide: bool) -> dict[str, Any]:
    jump = {"mode": "immediate", "frame": {"duration": 0, "redraw": False}, "transition": {"duration": 0}}
    play = {
        "frame": {"duration": duration, "redraw": False},
        # The first frame is a jump, or the points would glide back to it from the last.
        "transition": [{"duration": duration * (glide and at > 0), "easing": "linear"} for at in range(len(names))],
        "fromcurrent": True,
    }
    buttons = [
        {"label": "Play", "method": "animate", "args": [None, play]},
        {"label": "Pause", "method": "animate", "args": [[None], jump]},
    ]
    steps = [{"label": name, "method": "animate", "args": [[str(frame)], jump]} for frame, name in enumerate(names)]
    below = {"x": 0, "y": 0, "xanchor": "left", "yanchor": "top"}
    # The slider's font is that of its ticks, whose names are too long to fit.
    slider = {"font": {"color": charts.CLEAR, "size": 1}, "currentvalue": {"font": {"color": INK, "size": 12}}}
    return {
        "updatemenus": [{"type": "buttons", "direction": "left", "buttons": buttons, "pad": {"t": 62}, **below}],
        "sliders": [{"steps": steps, "active": start, "pad": {"t": 46, "l": 140}, **slider, **below}],
    }

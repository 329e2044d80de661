"""The centre's displacement and the variance estimate, against the window's radius."""

from typing import Any

import numpy as np
from dash import html

from meanshift_lab.components.ui import charts, marks
from meanshift_lab.components.views.explore.panels.trail.compute import Chosen
from meanshift_lab.components.views.explore.panels.trail.window_picture import DIAMOND, TIMELINE
from meanshift_lab.core.types import Floats
from meanshift_lab.core.variance import Trail

LINEAR_REACH = 8
"""A trail that runs on for more than this many times the radius that is read gets a logarithmic axis."""
PLAIN = charts.GREY
HOVER = "R = %{x:.3g}: %{y:.3g}"


def displacement_chart(chosen: Chosen) -> charts.Figure:
    trail, plain = chosen.trail, chosen.trail.plain.displacement
    traces = [_line(trail, plain, PLAIN, "plain window")]
    if trail.read is not None:
        traces.append(_line(trail, trail.shared.displacement, chosen.colour, "shared window", width=2.5))
    events = [
        _event(trail, trail.divergence, "diverges ", "right"),
        _event(trail, trail.reconvergence, " re-converges", "left"),
    ]
    top = 1.1 * max(plain.max(initial=0), trail.shared.displacement.max(initial=0)) or 1
    return _chart(trail, traces, events, plain, charts.axis("Displacement", range=[-0.06 * top, top], nticks=5))


def variance_chart(chosen: Chosen) -> charts.Figure:
    """Without an estimate there is only the plain window."""
    trail, colour = chosen.trail, chosen.colour
    traces = [_line(trail, trail.plain.corrected_variance, PLAIN, "plain window")]
    if trail.read is None:
        traces.append(_line(trail, trail.plain.raw_variance, PLAIN, "uncorrected", dash="dash", width=1.5))
        top = 2.5 * trail.plain.raw_variance.max(initial=0) or 1
    else:
        traces += [
            _line(trail, trail.shared.corrected_variance, colour, "shared window", width=2.5),
            _line(trail, trail.shared.raw_variance, colour, "uncorrected", dash="dash", width=1.5),
            _interval(trail, colour),
            _estimate(trail),
        ]
        top = 2.5 * np.nanmax([trail.variance, chosen.true_sigma**2])
    if np.isfinite(chosen.true_sigma):
        truth = np.full(len(trail.radii), chosen.true_sigma**2)
        traces.insert(0, _line(trail, truth, charts.GREY, "true", dash="dash", width=1))
    events = [_event(trail, trail.read, "levels off", "center")]
    return _chart(trail, traces, events, None, charts.axis("Variance σ²", range=[0, top], nticks=5))


def legend(figure: charts.Figure) -> list[html.Span]:
    """Plotly's own legend would take a third of these low charts."""

    def entry(trace: dict[str, Any]) -> html.Span:
        if "line" not in trace or "fill" in trace:
            return charts.swatch(trace.get("fillcolor") or trace["marker"]["color"], trace["name"])
        shape = "line" if trace["line"]["dash"] == "solid" else "dashed"
        return charts.swatch(trace["line"]["color"], trace["name"], shape)

    return [entry(trace) for trace in figure["data"]]


def _line(trail: Trail, values: Floats, colour: str, name: str, **style: Any) -> dict[str, Any]:
    return charts.line(trail.radii.tolist(), values.tolist(), colour, name, hovertemplate=HOVER, **style)


def _interval(trail: Trail, colour: str) -> dict[str, Any]:
    """One closed shape for each stretch of windows that has an interval."""
    defined = np.flatnonzero(np.isfinite(trail.shared.variance_interval).all(axis=1))
    x, y = [], []
    for stretch in np.split(defined, 1 + np.flatnonzero(np.diff(defined) > 1)):
        low, high = trail.shared.variance_interval[stretch].T
        x += [*trail.radii[stretch], *trail.radii[stretch][::-1], None]
        y += [*low, *high[::-1], None]
    fill = charts.translucent(colour, 0.2)
    return charts.line(x, y, colour, "95% interval", width=0, fill="toself", fillcolor=fill, hoverinfo="skip")


def _estimate(trail: Trail) -> dict[str, Any]:
    """At the end of the plateau, where the window cuts nothing off."""
    low, high = np.square(trail.interval)
    bar = {"array": [high - trail.variance], "arrayminus": [trail.variance - low], "color": charts.RED}
    return {
        "type": "scatter",
        "mode": "markers",
        "name": "estimate",
        "x": [trail.radii[-1]],
        "y": [trail.variance],
        "error_y": {"type": "data", "symmetric": False, **bar},
        "marker": {"size": 8, "color": charts.RED},
        "hovertemplate": HOVER,
    }


def _event(trail: Trail, window: int | None, text: str, anchor: str) -> dict[str, Any] | None:
    if window is None:
        return None
    radius = trail.radii[window]
    place = {"type": "line", "x0": radius, "x1": radius, "yref": "paper", "y0": 0, "y1": 1, "layer": "below"}
    label = {"text": text, "textposition": "end", "textangle": 0, "xanchor": anchor, "yanchor": "bottom"}
    return place | {"line": {"color": charts.RED, "width": 1, "dash": "dot"}, "label": label}


def _radius_axis(trail: Trail) -> dict[str, Any]:
    """It leaves room on the right for the word "re-converges"."""
    radii = trail.radii
    is_log = trail.read is not None and radii[-1] > LINEAR_REACH * radii[trail.read]
    places = np.log10(radii) if is_log else radii
    low, high = places[0] if is_log else 0, places[-1]
    if trail.reconvergence is not None:
        high = max(high, low + 1.42 * (places[trail.reconvergence] - low))
    scale = {"type": "log", "dtick": 1} if is_log else {"type": "linear"}
    return charts.axis("Radius R of the window", range=[low, high + 0.02 * (high - low)], **scale)


def _chart(
    trail: Trail,
    traces: list[dict[str, Any]],
    events: list[dict[str, Any] | None],
    followed: Floats | None,
    y_axis: dict[str, Any],
) -> charts.Figure:
    if not len(trail.radii):
        return charts.figure([], xaxis={"visible": False}, yaxis={"visible": False})
    shapes = [event for event in events if event]
    if trail.divergence is not None:
        shapes.append(charts.band(trail.radii[trail.divergence], trail.radii[trail.reconvergence or -1]))
    drawn = [marks.cursor(trail.radii)]
    if followed is not None:
        drawn.append(
            marks.dots(trail.radii[:, None], followed[:, None], DIAMOND, size=6, symbol="diamond", outline=True)
        )
    return charts.figure(
        traces,
        xaxis=_radius_axis(trail),
        yaxis=y_axis,
        shapes=shapes,
        margin={"l": 62, "r": 12, "t": 24, "b": 38},
        meta=marks.overlay(TIMELINE, drawn),
    )

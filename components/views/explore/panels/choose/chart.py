"""Silhouette, CH and the number of clusters for every candidate."""

import math
from collections.abc import Iterable, Sequence
from typing import Any

from meanshift_lab.components import words
from meanshift_lab.components.model import Candidate, Candidates, Sweep
from meanshift_lab.components.ui import charts, marks, stacked, y_name

PLOTS = {"silhouette": "Silhouette", "ch": "CH", "clusters": "Clusters"}
STABLE = charts.translucent(charts.GREEN, 0.14)
MOST_TICKS = 7


def value_name(sweep: Sweep, value: float) -> str:
    return f"{sweep.symbol} = {value:,.10g}"


def clusters_text(candidate: Candidate) -> str:
    main = f" ({candidate.main_clusters:,} main)" if candidate.main_clusters < candidate.clusters else ""
    return words.count(candidate.clusters, "cluster") + main


def figure(found: Candidates) -> charts.Figure:
    tried = found.tried
    first_pass = [candidate for candidate in tried if not candidate.is_second_pass]
    second_pass = [candidate for candidate in tried if candidate.is_second_pass]
    best = [found.best] if found.best else []

    def trace(shown: Sequence[Candidate], key: str, plot: int, name: str, colour: str, **style: Any) -> dict[str, Any]:
        return charts.line(
            [candidate.value for candidate in shown],
            [getattr(candidate, key) for candidate in shown],
            colour,
            name,
            yaxis=y_name(plot),
            customdata=[{"set": candidate.loads} for candidate in shown],
            hovertext=[_hover(found.sweep, candidate) for candidate in shown],
            hoverinfo="text",
            cliponaxis=False,
            **style,
        )

    traces = []
    if has_small_clusters(found):
        traces.append(trace(tried, "main_clusters", 2, "main clusters", charts.PINK, dash="dash"))
    for plot, key in enumerate(PLOTS):
        diamond, ring = {"symbol": "diamond", "size": 8}, {"symbol": "circle-open", "size": 16, "line": {"width": 3}}
        traces += [
            trace(first_pass, key, plot, key, charts.BLUE, mode="lines+markers", marker={"size": 7}),
            trace(second_pass, key, plot, f"{key}, second pass", charts.PINK, mode="markers", marker=diamond),
            trace(best, key, plot, f"{key}, best", charts.ORANGE, mode="markers", marker=ring),
        ]
    y_axes = [
        {"nticks": 4},
        _log_axis(candidate.ch for candidate in tried),
        _log_axis(count for candidate in tried for count in (1, candidate.clusters)),
    ]
    return charts.figure(
        [each for each in traces if each["x"]],
        shapes=[charts.band(each.low, each.high, colour=STABLE) for each in found.stable],
        meta=marks.overlay(None, []),
        hoverdistance=40,
        **stacked(value_axis(found), dict(zip(PLOTS.values(), y_axes, strict=True))),
    )


def value_axis(found: Candidates) -> dict[str, Any]:
    values, title = sorted({candidate.value for candidate in found.tried}), found.sweep.axis_title
    if found.sweep.is_ladder or found.sweep.counts_clusters:
        return charts.axis(title, tickformat=",d", **charts.whole_ticks(values[-1] - values[0]))
    return charts.axis(title, type="log", **_ticks(values[:: math.ceil(len(values) / MOST_TICKS)]))


def has_small_clusters(found: Candidates) -> bool:
    return any(candidate.main_clusters < candidate.clusters for candidate in found.tried)


def current_marks(value: float) -> list[marks.Mark]:
    """A line through every plot. Unlike a cursor it is clipped, so a value beyond those tried draws nothing."""
    heights = ([-1e3, 1e3], [1e-30, 1e30], [1e-30, 1e30])
    return [marks.curve([value] * 2, y, width=1.5, axes=f"x{y_name(plot)}") for plot, y in enumerate(heights)]


def _hover(sweep: Sweep, candidate: Candidate) -> str:
    scores = f"Silhouette {words.score(candidate.silhouette)}, CH {words.number(candidate.ch)}"
    return f"<b>{value_name(sweep, candidate.value)}</b>: {clusters_text(candidate)}<br>{scores}"


def _ticks(values: Sequence[float]) -> dict[str, Any]:
    return {"tickvals": values, "ticktext": [f"{value:,.10g}" for value in values]}


def _log_axis(values: Iterable[float]) -> dict[str, Any]:
    """Plotly's own ticks between the decades are bare digits, which read as the values 2 and 5."""
    logs = [math.log10(value) for value in values if 0 < value < math.inf] or [0.0]
    low, high = min(logs) - 0.2, max(logs) + 0.2
    decades = range(math.floor(low), math.ceil(high) + 1, math.ceil((high - low) / 4))
    digits = (1, 2, 5) if high - low < 1.5 else (1, 3) if high - low < 2.2 else (1,)
    ticks = [digit * 10.0**decade for decade in decades for digit in digits]
    return {"type": "log", "range": [low, high], **_ticks(ticks)}

"""The two charts of the Over-sharpening view, and the headline that follows their timeline."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from components import charts, marks
from components.words import number
from core.inputs import Floats, sample_rows
from core.sharpening import HeldOutSharpening, KnownSharpening, Sharpening

TIMELINE = "sharpening"
TRUTH, BEFORE, NOW = charts.GREY, charts.ORANGE, charts.BLUE
ERROR_SCALE = 1000
SERIES = {
    "error": (charts.BLUE, f"Error × {ERROR_SCALE}", "line"),
    "bias": (charts.PINK, "from squared bias", "dot"),
    "variance": (charts.GREEN, "from variance", "dot"),
    "likelihood": (charts.BLUE, "Log-likelihood a row", "line"),
}
"""The colour, name and swatch of each score."""
MOST_DOTS = 500

Result = KnownSharpening | HeldOutSharpening


def headlines(result: Result) -> list[str]:
    """One for each step. Up to the best it compares with step 0, and after that with the best."""
    best = result.best_step

    def compared(step: int, other: int) -> str:
        if isinstance(result, KnownSharpening):
            return f"{_change(result.error[step] / result.error[other], 'the error', 'error')} step {other}"
        ratio = math.exp(result.likelihood[step] - result.likelihood[other])
        return f"held-out rows are {_change(ratio, 'as likely', 'likely')} at step {other}"

    def headline(step: int) -> str:
        if step == 0:
            return "Before sharpening: " + ("the estimate is too smooth" if best else "no step does better")
        if step > best:
            return f"Over-sharpened: {compared(step, best)}"
        verdict = "The best step" if step == best else "Sharpening"
        return f"{verdict}: {compared(step, 0)}"

    return [headline(step) for step in range(len(result.positions))]


def _change(ratio: float, multiple: str, quality: str) -> str:
    if ratio >= 2:
        return f"{number(ratio, 2)} times {multiple} {'of' if quality == 'error' else 'as'}"
    return f"{number(100 * abs(ratio - 1), 2)}% {'more' if ratio > 1 else 'less'} {quality} than"


def estimate_figure(result: Result, variable: str) -> charts.Figure:
    x, last = result.x, len(result.positions) - 1
    traces = [charts.line(x, result.estimates[0], BEFORE, "before", dash="dash", hoverinfo="skip")]
    highest = result.estimates.max()
    if isinstance(result, KnownSharpening):
        shading = {"fill": "tozeroy", "fillcolor": charts.translucent(TRUTH, 0.2), "hoverinfo": "skip"}
        traces.insert(0, charts.line(x, result.truth, TRUTH, "truth", **shading))
        highest = max(highest, result.truth.max())
    sample = result.positions[:, sample_rows(result.positions.shape[1], MOST_DOTS)]
    # The dots' heights mean nothing: they only keep the dots apart.
    heights = np.random.default_rng(0).random(sample.shape[1])
    film = marks.film(
        TIMELINE,
        [
            marks.curve(x, result.estimates, NOW, width=3),
            marks.dots(sample, heights, NOW, size=2, opacity=0.6, axes="xy2"),
        ],
        # One identity, so that the timeline stays at its step while the sample or the bandwidth changes.
        frames=marks.frames(TIMELINE, [f"Step {step} of {last}" for step in range(last + 1)]),
        captions={"sharpening-headline": headlines(result)},
    )
    return charts.figure(
        [*traces, charts.extent([x[0], x[-1]], [0, 1], yaxis="y2")],
        xaxis=charts.axis(charts.plain(variable), range=[x[0], x[-1]], anchor="y2"),
        yaxis=charts.axis("Density", range=[0, 1.05 * highest], domain=[0.16, 1]),
        yaxis2=charts.axis("Sample", range=[-0.1, 1.1], domain=[0, 0.14], showticklabels=False, showgrid=False),
        meta=film,
    )


def error_figure(result: KnownSharpening) -> charts.Figure:
    values = {name: ERROR_SCALE * getattr(result, name) for name in ("error", "bias", "variance")}
    parts = [
        _series(name, values[name], width=0, stackgroup="error", fillcolor=charts.translucent(SERIES[name][0], 0.55))
        for name in ("variance", "bias")
    ]
    total = _measured("error", values["error"], ERROR_SCALE * result.error_margin)
    y_axis = charts.axis(f"Mean integrated squared error × {ERROR_SCALE}", range=[0, 1.15 * values["error"].max()])
    return _score_figure(result, [*parts, total], values, y_axis, label_offset=-42)


def likelihood_figure(result: HeldOutSharpening) -> charts.Figure:
    trace = _measured("likelihood", result.likelihood, result.likelihood_margin)
    low, high = (
        (result.likelihood - result.likelihood_margin).min(),
        (result.likelihood + result.likelihood_margin).max(),
    )
    room = (high - low) or 1
    y_axis = charts.axis("Log-likelihood a held-out row, in nats", range=[low - 0.05 * room, high + 0.2 * room])
    return _score_figure(result, [trace], {"likelihood": result.likelihood}, y_axis, label_offset=-36)


def _series(name: str, values: Floats, **more: Any) -> dict[str, Any]:
    return charts.line(np.arange(len(values)), values, SERIES[name][0], name, hoverinfo="skip", **more)


def _measured(name: str, values: Floats, margins: Floats) -> dict[str, Any]:
    bars = {"array": margins, "thickness": 1, "width": 3, "color": SERIES[name][0]}
    return _series(name, values, mode="lines+markers", error_y=bars)


def _score_figure(
    result: Sharpening,
    traces: list[dict[str, Any]],
    values: Mapping[str, Floats],
    y_axis: dict[str, Any],
    label_offset: int,
) -> charts.Figure:
    """The first of `values` is the score that chose the best step."""
    best, last = result.best_step, len(result.positions) - 1
    height = next(iter(values.values()))[best]
    label = {"x": best, "y": height, "text": "<b>best</b>", "ax": 0, "ay": label_offset, "standoff": 9}
    film = marks.film(
        TIMELINE,
        [marks.cursor(np.arange(last + 1)), marks.dots([best], [height], size=8, symbol="ring")],
        captions={f"now-{name}": [number(value) for value in series] for name, series in values.items()},
    )
    return charts.figure(
        traces,
        xaxis=charts.axis("Step", range=[-0.6, last + 0.6], dtick=1),
        yaxis=y_axis,
        shapes=[charts.band(best, last + 0.6, "over-sharpened")] if best < last else [],
        annotations=[label | {"arrowcolor": charts.GREY, "arrowwidth": 1}],
        meta=film,
    )

"""The two charts of the Over-sharpening view, and the headline that follows their timeline."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from meanshift_lab.components.ui import charts, marks
from meanshift_lab.components.words import number
from meanshift_lab.core.demos import HeldOutSharpening, KnownSharpening, Sharpening
from meanshift_lab.core.numerics import sample_rows, seeded
from meanshift_lab.core.types import Floats

TIMELINE = "sharpening"
TRUTH, BEFORE, NOW = charts.GREY, charts.ORANGE, charts.BLUE
ERROR_SCALE = 1000
MOST_DOTS = 500
LEAST_SPAN = 0.01
"""Of the likelihood's axis, in nats. A shorter axis would magnify rounding errors into a curve."""


@dataclass(frozen=True)
class Series:
    colour: str
    name: str
    shape: str = "line"
    text: Callable[[float], str] = number


SERIES = {
    "error": Series(charts.BLUE, f"Error × {ERROR_SCALE}"),
    "bias": Series(charts.PINK, "from squared bias", "dot"),
    "variance": Series(charts.GREEN, "from variance", "dot"),
    "likelihood": Series(charts.BLUE, "Log-likelihood", text=lambda value: number(value, 5)),
}

Result = KnownSharpening | HeldOutSharpening


def headlines(result: Result, is_hidden: bool = False) -> list[str]:
    """One for each step. Up to the best it compares with step 0, and after that with the best."""
    best = result.best_step

    def headline(step: int) -> str:
        if result.over_sharpened[step]:
            return f"Over-sharpened: {_compared(result, step, best)}"
        if step == 0:
            return "Before sharpening: " + ("the estimate is too smooth" if best else "no step does clearly better")
        other = best if step > best else 0
        if not (result.is_worse[step, other] or result.is_worse[other, step]):
            return f"No better and no worse: within noise of step {other}"
        return f"{'The best step' if step == best and not is_hidden else 'Sharpening'}: {_compared(result, step, 0)}"

    return [headline(step) for step in range(len(result.positions))]


def _compared(result: Result, step: int, other: int) -> str:
    if isinstance(result, HeldOutSharpening):
        ratio = math.exp(result.likelihood[step] - result.likelihood[other])
        return f"{_change(ratio)} likelihood than step {other}"
    ratio = result.error[step] / result.error[other]
    if ratio >= 2:
        return f"{number(ratio, 2)} times the error of step {other}"
    return f"{_change(ratio)} error than step {other}"


def _change(ratio: float) -> str:
    return f"{number(100 * abs(ratio - 1), 2)}% {'more' if ratio > 1 else 'less'}"


def estimate_figure(result: Result, variable: str, identity: str, *, is_hidden: bool = False) -> charts.Figure:
    x, last = result.x, len(result.positions) - 1
    traces = [charts.line(x, result.estimates[0], BEFORE, "before", dash="dash", hoverinfo="skip")]
    highest = result.estimates.max()
    if isinstance(result, KnownSharpening):
        shade = charts.translucent(TRUTH, 0.2)
        traces.insert(
            0, charts.line(x, result.truth, TRUTH, "truth", fill="tozeroy", fillcolor=shade, hoverinfo="skip")
        )
        highest = max(highest, result.truth.max())
    sample = result.positions[:, sample_rows(result.positions.shape[1], MOST_DOTS)]
    # The dots' heights mean nothing: they keep the dots apart. Seed 0 drew the sample, and would mirror it.
    heights = seeded(1).random_sample(sample.shape[1])
    overlay = marks.overlay(
        TIMELINE,
        [
            marks.curve(x, result.estimates, NOW, width=3),
            marks.dots(sample, heights, NOW, size=2, opacity=0.6, axes="xy2"),
        ],
        frames=marks.frames(identity, [f"Step {step} of {last}" for step in range(last + 1)], start=0),
        captions={"sharpening-headline": headlines(result, is_hidden)},
    )
    return charts.figure(
        [*traces, charts.extent([x[0], x[-1]], [0, 1], yaxis="y2")],
        xaxis=charts.axis(charts.plain(variable), range=[x[0], x[-1]], anchor="y2"),
        yaxis=charts.axis("Density", range=[0, 1.05 * highest], domain=[0.16, 1]),
        yaxis2=charts.axis(range=[-0.1, 1.1], domain=[0, 0.14], showticklabels=False, showgrid=False),
        meta=overlay,
    )


def error_figure(result: KnownSharpening, *, is_hidden: bool = False) -> charts.Figure:
    values = {name: ERROR_SCALE * getattr(result, name) for name in ("error", "bias", "variance")}
    parts = [
        _series(
            name, values[name], width=0, stackgroup="error", fillcolor=charts.translucent(SERIES[name].colour, 0.55)
        )
        for name in ("variance", "bias")
    ]
    total = _measured("error", values["error"], ERROR_SCALE * result.error_margin)
    highest = ERROR_SCALE * (result.error + result.error_margin).max()
    y_axis = charts.axis(SERIES["error"].name, range=[0, 1.12 * highest])
    return _score_figure(result, [*parts, total], values, y_axis, is_hidden)


def likelihood_figure(result: HeldOutSharpening, *, is_hidden: bool = False) -> charts.Figure:
    trace = _measured("likelihood", result.likelihood, result.likelihood_margin)
    low, high = (
        (result.likelihood - result.likelihood_margin).min(),
        (result.likelihood + result.likelihood_margin).max(),
    )
    room = max(high - low, LEAST_SPAN)
    y_axis = charts.axis("Mean log-likelihood, in nats", range=[low - 0.05 * room, low + 1.2 * room])
    return _score_figure(result, [trace], {"likelihood": result.likelihood}, y_axis, is_hidden)


def _series(name: str, values: Floats, **more: Any) -> dict[str, Any]:
    return charts.line(np.arange(len(values)), values, SERIES[name].colour, name, hoverinfo="skip", **more)


def _measured(name: str, values: Floats, margins: Floats) -> dict[str, Any]:
    bars = {"array": margins, "thickness": 1, "width": 3, "color": SERIES[name].colour}
    return _series(name, values, mode="lines+markers", error_y=bars)


def _score_figure(
    result: Sharpening,
    traces: list[dict[str, Any]],
    values: Mapping[str, Floats],
    y_axis: dict[str, Any],
    is_hidden: bool,
) -> charts.Figure:
    """The first of `values` is the score that chose the best step. A hidden answer marks no step as best or worse."""
    best, last = result.best_step, len(result.positions) - 1
    height = next(iter(values.values()))[best]
    label = {"x": best, "y": height, "text": "<b>best</b>", "ax": 0, "ay": -40, "standoff": 9}
    ring, has_best = marks.dots([best], [height], size=8, symbol="ring"), result.is_worse.any() and not is_hidden
    over = [] if is_hidden else np.flatnonzero(result.over_sharpened).tolist()
    overlay = marks.overlay(
        TIMELINE,
        [*([ring] if has_best else []), marks.curtain(np.arange(last + 1)), marks.cursor(np.arange(last + 1))],
        captions={f"now-{name}": [SERIES[name].text(value) for value in series] for name, series in values.items()},
    )
    return charts.figure(
        traces,
        xaxis=charts.axis("Step", range=[-0.6, last + 0.4], dtick=1),
        yaxis=y_axis,
        shapes=[charts.band(over[0] - 1, over[-1], "over-sharpened")] if over else [],
        annotations=[label | {"arrowcolor": charts.GREY, "arrowwidth": 1}] if has_best else [],
        meta=overlay,
    )

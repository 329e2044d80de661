"""The pictures of the Theory view: for each experiment a main chart, a second one, and a headline for every frame."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from dash import html

from meanshift_lab.components.ui import BLUE, GREEN, GREY, ORANGE, charts, marks, swatch
from meanshift_lab.components.words import number
from meanshift_lab.core.demos import AntiDiffusion, Instability, Supervision, VarianceLaw
from meanshift_lab.core.types import Floats

TIMELINE = "theory"
ARROW_STRETCH = 4
"""Real moves are too short to see."""
TIME = "Time t, in steps"


@dataclass(frozen=True)
class Picture:
    main: charts.Figure
    legend: list[html.Span]
    side: charts.Figure


def anti_diffusion(result: AntiDiffusion, identity: str) -> Picture:
    x, heights, moves = (
        each[:, 3::7] for each in (result.particles, result.particle_heights, result.particle_velocities)
    )
    tails_and_tips = np.stack([x, x + ARROW_STRETCH * moves], axis=2).reshape(len(x), -1)
    drawn = [
        _curve(result.x, result.density, BLUE, fill=0.12),
        marks.arrows(tails_and_tips, heights.repeat(2, axis=1), width=1.2),
        marks.dots(x, heights, ORANGE, size=3.5),
        _end_points(result),
    ]
    headlines = [f"The bumps narrow toward their points: σ = {number(sigma)}" for sigma in result.sigma]
    fastest = 1.6 * np.abs(moves).max()
    return Picture(
        _density_figure(result.x, [result.density], _overlay(identity, result.times, drawn, headlines)),
        [
            swatch(BLUE, "Closed form", "line"),
            swatch(ORANGE, "Real particles"),
            html.Span(f"→ Their next move × {ARROW_STRETCH}", className="swatch"),
            swatch(GREEN, "End points μ", "diamond"),
        ],
        _canvas_figure(
            charts.axis("Position x", range=[result.x[0], result.x[-1]]),
            charts.axis("Velocity, a step", range=[-fastest, fastest]),
            marks.overlay(TIMELINE, [_curve(result.x, result.velocity, BLUE), marks.dots(x, moves, ORANGE)]),
        ),
    )


def variance_law(result: VarianceLaw, identity: str) -> Picture:
    steps, last = result.times, result.times[-1]

    def headline(step: int) -> str:
        law = number(-result.slope)
        if step == 0:
            return f"The law says that the variance falls by {law} a step"
        taken = number(result.measured[step - 1] - result.measured[step])
        verdict = "Near the law" if step <= result.law_ends else "Past the law's end"
        return f"{verdict}: variance fell by {taken}, not {law}"

    drawn = [marks.cursor(steps), marks.dots(steps, result.measured, ORANGE, size=5, grow=True)]
    lines = [
        charts.line([0, -1 / result.slope], [1, 0], GREY, "law", dash="dash", hoverinfo="skip"),
        charts.line(steps, result.exact, BLUE, "exact", hoverinfo="skip"),
    ]
    step_axis = charts.axis(TIME, range=[-0.03 * last, 1.03 * last], **charts.whole_ticks(last))
    main = charts.figure(
        lines,
        xaxis=step_axis,
        yaxis=charts.axis("Variance σ²", range=[-0.03, 1.08]),
        shapes=[charts.band(result.law_ends, last, "past the law's end: σ < 2a")],
        meta=_overlay(identity, steps, drawn, [headline(step) for step in range(len(steps))], start=1),
    )
    stride = result.particles.shape[1] // 25
    paths = result.particles[:, stride // 2 :: stride]
    gaps = np.full((1, paths.shape[1]), np.nan)
    trails = charts.line(
        np.tile([*steps, np.nan], paths.shape[1]), np.vstack([paths, gaps]).T.ravel(), GREY, width=1, hoverinfo="skip"
    )
    now = marks.dots(np.broadcast_to(steps[:, None], paths.shape), paths, ORANGE)
    return Picture(
        main,
        [swatch(ORANGE, "Measured"), swatch(GREY, "The law: slope −2a²", "dashed"), swatch(BLUE, "Exact step", "line")],
        charts.figure(
            [trails],
            xaxis=step_axis,
            yaxis=charts.axis("Position x"),
            meta=marks.overlay(TIMELINE, [now]),
        ),
    )


def instability(result: Instability, identity: str) -> Picture:
    def headline(amplitude: float) -> str:
        share = amplitude / result.smooth.max()
        verdict = "is too small to see" if share < 0.003 else "shows" if share < 0.1 else "takes over"
        return f"The ripple {verdict}: {number(amplitude / result.amplitude[0])} times its first height"

    drawn = [_curve(result.x, result.smooth, GREY, dashed=True), _curve(result.x, result.density, BLUE)]
    overlay = _overlay(identity, result.times, drawn, [headline(amplitude) for amplitude in result.amplitude])
    return Picture(
        _density_figure(result.x, [result.density], overlay),
        [
            swatch(BLUE, "With the ripple", "line"),
            swatch(GREY, "Without it", "dashed"),
            html.Span(f"Frequencies above {result.cutoff} are cut off, and a = {result.a}."),
        ],
        _history_figure(result.times, result.entropy, result.smooth_entropy, "Entropy, in nats"),
    )


def supervision(result: Supervision, identity: str) -> Picture:
    term = "sink" if result.psi.sum() < 0 else "source"
    lowest = result.supervised.min(axis=1)
    dips = np.where(result.negative, [result.x[result.supervised.argmin(axis=1)], lowest], np.nan)[:, :, None]

    def headline(mass: float) -> str:
        if not result.psi.any():
            return "With no source or sink the two solutions are the same"
        if result.negative.any():
            dip = f"{number(lowest.min(), 2)} at t = {number(result.times[lowest.argmin()])}"
            return f"No data could lead to this end: the source needs a density below 0, down to {dip}"
        return f"With the {term}, the same end needs a mass of {number(mass)} now"

    drawn = [
        _curve(result.x, result.psi, ORANGE, fill=0.4),
        _curve(result.x, result.free, GREY, dashed=True),
        _curve(result.x, result.supervised, BLUE),
        _end_points(result),
        *(
            [marks.dots(dips[0], dips[1], charts.RED, size=9, symbol="ring", width=2.5)]
            if result.negative.any()
            else []
        ),
    ]
    headlines = [headline(mass) for mass in result.supervised_mass]
    overlay = _overlay(identity, result.times, drawn, headlines)
    return Picture(
        _density_figure(result.x, [result.free, result.supervised, result.psi], overlay),
        [
            swatch(BLUE, f"With the {term}", "line"),
            swatch(GREY, "Without it", "dashed"),
            swatch(ORANGE, f"The {term} ψ", "line"),
            *([swatch(charts.RED, "Where it is below 0", "ring")] if result.negative.any() else []),
            swatch(GREEN, "End points μ", "diamond"),
        ],
        _history_figure(result.times, result.supervised_mass, result.free_mass, "Total mass", tickformat=".2f"),
    )


def _curve(x: Floats, y: Floats, colour: str, **style: Any) -> marks.Mark:
    # Digits far below a pixel would triple the size of the reply.
    return marks.curve(x.round(4), y.round(5), colour, **style)


def _end_points(result: AntiDiffusion | Supervision) -> marks.Mark:
    return marks.dots(result.end_points, np.zeros_like(result.end_points), GREEN, size=7, symbol="diamond")


def _overlay(
    identity: str, times: Floats, drawn: Sequence[marks.Mark], headlines: Sequence[str], start: int = 0
) -> dict[str, Any]:
    are_whole = (times == times.round()).all()
    names = [f"t = {time:.0f}" if are_whole else f"t = {number(time)}" for time in times]
    frames = marks.frames(identity, names, start=start)
    return marks.overlay(TIMELINE, drawn, frames=frames, captions={"theory-headline": headlines})


def _canvas_figure(x_axis: dict[str, Any], y_axis: dict[str, Any], overlay: dict[str, Any]) -> charts.Figure:
    return charts.figure([charts.extent(x_axis["range"], y_axis["range"])], xaxis=x_axis, yaxis=y_axis, meta=overlay)


def _density_figure(x: Floats, curves: Sequence[Floats], overlay: dict[str, Any]) -> charts.Figure:
    low, high = min(0, *(curve.min() for curve in curves)), max(curve.max() for curve in curves)
    room = 0.03 * (high - low)
    y_axis = charts.axis("Density f", range=[low - room, high + room])
    return _canvas_figure(charts.axis("Position x", range=[x[0], x[-1]]), y_axis, overlay)


def _history_figure(times: Floats, changed: Floats, plain: Floats, title: str, **y_options: Any) -> charts.Figure:
    lines = [
        charts.line(times, plain.round(5), GREY, "without", dash="dash", hoverinfo="skip"),
        charts.line(times, changed.round(5), BLUE, "with", hoverinfo="skip"),
    ]
    overlay = marks.overlay(TIMELINE, [marks.cursor(times)])
    return charts.figure(lines, xaxis=charts.axis(TIME), yaxis=charts.axis(title, **y_options), meta=overlay)

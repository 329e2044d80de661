"""The live chart of scores against the step, and their values at the timeline's step."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from dash import html

from components import charts, marks, words
from components.controls import attributes, hint, when
from components.explore.stage import TIMELINE
from components.lab import Request
from components.pipeline import clustering, pinned_scores, scores, timeline_steps
from core.inputs import Floats
from core.step_scores import StepScores


@dataclass(frozen=True)
class Score:
    title: str
    meaning: str
    text: Callable[[float], str] = words.score
    log: bool = False


SCORES = {
    "entropy": Score("Entropy", "How spread out the moved points are, in nats."),
    "ch": Score("CH", "Calinski-Harabasz: spread between groups over spread within them.", words.number, log=True),
    "silhouette": Score("Silhouette", "From -1 to 1: how much nearer points are to their own group than to the next."),
    "groups": Score("Groups", "Points whose paths have met are one group.", words.amount, log=True),
    "ari": Score("Adj. Rand", "Adjusted Rand index: agreement with the known labels, 1 when they match."),
}
LOG_HEADROOM = 300
"""How far above the honest score a log axis follows the moved points' score, which runs off to infinity."""


def layout() -> html.Section:
    def row(name: str, score: Score) -> html.Tr:
        cells = [
            html.Td(id=f"value-{name}"),
            html.Td(id=f"value-{name}_moved"),
            html.Td(id=f"value-{name}-pinned", **when(pinned="*")),
        ]
        shown = when(has_labels="1") if name == "ari" else {}
        return html.Tr([html.Th(score.title, scope="row", title=score.meaning), *cells], **shown)

    header = [
        html.Th(id="value-step", scope="col"),
        html.Th(
            charts.swatch(charts.BLUE, "this run", "line"),
            scope="col",
            title="CH and Silhouette of the step's groups, on the original data",
        ),
        html.Th(
            charts.swatch(charts.PINK, "moved", "dashed"),
            scope="col",
            title="The run's clusters, scored where the points now are",
        ),
        html.Th(charts.swatch(charts.ORANGE, "pinned", "line"), scope="col", **when(pinned="*")),
    ]
    values = html.Table(
        [html.Thead(html.Tr(header)), html.Tbody([row(*item) for item in SCORES.items()])], className="values"
    )
    chart = charts.graph("scores", "Entropy, CH, Silhouette and the number of groups against the step")
    return html.Section(
        [chart, values, hint("", id="value-note")], className="scores", **attributes(aria_label="Scores")
    )


def scores_figure(request: Request) -> charts.Figure:
    steps, own, pinned = timeline_steps(request), scores(request), pinned_scores(request)
    names = [name for name in SCORES if name in own.values]
    traces, titles, captions, axes = [], [], {}, {}
    for index, name in enumerate(names):
        score, suffix = SCORES[name], str(index + 1) if index else ""
        lines = [
            (f"value-{name}", own, name, charts.BLUE, "solid"),
            (f"value-{name}_moved", own, f"{name}_moved", charts.PINK, "dash"),
        ]
        lines += [(f"value-{name}-pinned", pinned, name, charts.ORANGE, "solid")] if pinned else []
        captions |= {element: [""] for element, *_ in lines}
        lines = [line for line in lines if line[2] in line[1].values]
        span = _log_span([each.values[key] for _, each, key, _, _ in lines]) if score.log else {}
        for element, each, key, colour, dash in lines:
            values = each.values[key]
            captions[element] = [score.text(value) for value in values]
            heights = np.minimum(values, 10 ** (span["range"][1] + 1)) if span else values
            dots = {"mode": "lines+markers", "marker": {"size": 4}} if np.isfinite(heights).sum() < 25 else {}
            traces.append(
                charts.line(each.steps, heights, colour, key, dash=dash, yaxis=f"y{suffix}", hoverinfo="skip", **dots)
            )
        bottom = (len(names) - 1 - index) / len(names)
        domain = [bottom, bottom + 0.8 / len(names)]
        axes[f"yaxis{suffix}"] = charts.axis(domain=domain, nticks=4, **span)
        titles.append(charts.heading(score.title, domain[1]))
    captions |= {"value-step": [f"Step {step}" for step in steps], "value-note": _notes(own)}
    run, last = clustering(request).run, max(1, steps[-1])
    over_merged = run.collapse_step is not None and run.collapse_step < run.n_steps
    return charts.figure(
        traces,
        xaxis=charts.axis(
            "Step", anchor=f"y{len(names)}", range=[-0.03 * last, 1.03 * last], **charts.whole_ticks(last)
        ),
        shapes=[charts.band(run.collapse_step or 0, run.n_steps, "over-merged")] if over_merged else [],
        meta=marks.film(TIMELINE, [marks.cursor(steps)], captions=captions),
        annotations=titles,
        margin={"l": 42, "r": 8, "t": 4, "b": 38},
        **axes,
    )


def _log_span(series: list[Floats]) -> dict[str, Any]:
    """The first series is the honest one."""
    logs = [np.log10(values[np.isfinite(values) & (values > 0)]) for values in series]
    every = np.concatenate(logs)
    low, high = (every.min(), every.max()) if len(every) else (0, 1)
    high = min(high, logs[0].max() + np.log10(LOG_HEADROOM)) if len(logs[0]) else min(high, low + 6)
    low, high = min(low - 0.15, np.floor(high) - 0.1), max(high + 0.15, np.ceil(low) + 0.1)
    return {
        "type": "log",
        "range": [low, high],
        "dtick": int(np.ceil((high - low) / 3.5)),
        "exponentformat": "SI",
        "minexponent": 2,
    }


def _notes(own: StepScores) -> list[str]:
    """How to read the chart or, at a gap, the reason for it."""
    estimate = f" Estimated from {own.estimated_from:,} rows." if own.estimated_from else ""

    def note(groups: float, silhouette: float) -> str:
        if not np.isnan(silhouette):
            return (
                "Solid CH and Silhouette judge the original data. Dashed ones judge the moved points, and flatter."
                if not estimate
                else "Dashed lines judge the moved points, and flatter."
            )
        return (
            "One group has no CH or Silhouette."
            if groups < 2
            else "No CH or Silhouette while every point is its own group."
        )

    return [note(*pair) + estimate for pair in zip(own.values["groups"], own.values["silhouette"], strict=True)]

"""The live chart of scores against the step, and their values at the timeline's step."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from dash import html

from meanshift_lab.components import words
from meanshift_lab.components.model import Request, clustering, pinned_scores, scores, timeline_steps
from meanshift_lab.components.ui import attributes, charts, hint, marks, stacked, when, y_name
from meanshift_lab.components.views.explore.stage import TIMELINE
from meanshift_lab.core.scores import StepScores
from meanshift_lab.core.types import Floats, Ints


@dataclass(frozen=True)
class Score:
    title: str
    meaning: str
    text: Callable[[float], str] = words.score
    log: bool = False
    of_moved: bool = False
    """Whether it is defined only for the moved points."""


def _ratio(value: float) -> str:
    """The digits of a huge CH are those of rounding errors."""
    return "over 10⁹" if 1e9 <= value < np.inf else words.number(value)


def _roughly(value: float) -> str:
    return f"≈ {words.number(float(f'{value:.2g}'), 2)}" if value < 1e9 else _ratio(value)


SCORES = {
    "entropy": Score("Entropy", "How spread out the moved points are, in nats.", of_moved=True),
    "ch": Score("CH", "Calinski-Harabasz: spread between groups over spread within them.", _ratio, log=True),
    "silhouette": Score("Silhouette", "From -1 to 1: how much nearer points are to their own group than to the next."),
    "groups": Score("Groups", "Points whose paths have met are one group.", words.amount, log=True),
    "ari": Score("Adj. Rand", "Adjusted Rand index: agreement with the known labels, 1 when they match."),
}
MOST_MARKERS = 12
LOG_HEADROOM = 300
"""A log axis ends this many times above the original data's score, since the moved points' is unbounded."""


def layout() -> html.Section:
    def row(name: str, score: Score) -> html.Tr:
        own = [html.Td(id=f"value-{name}"), html.Td(id=f"value-{name}_moved")]
        cells = [*(own[::-1] if score.of_moved else own), html.Td(id=f"value-{name}-pinned", **when(pinned="*"))]
        shown = when(has_labels="1") if name == "ari" else {}
        return html.Tr([html.Th(score.title, scope="row", title=score.meaning), *cells], **shown)

    now = html.Div("now:", **when(pinned="*"))
    header = [
        html.Th(id="value-step", scope="col"),
        html.Th(
            [now, charts.swatch(charts.BLUE, "original", "line")],
            scope="col",
            title="CH and Silhouette of the step's groups, on the original data",
        ),
        html.Th(
            [now, charts.swatch(charts.PINK, "moved", "dashed")],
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


class _Line(NamedTuple):
    cell: str
    """The id of the element that shows its value."""
    steps: Ints
    values: Floats
    name: str
    colour: str
    dash: str = "solid"


def _lines(name: str, own: StepScores, pinned: StepScores | None) -> list[_Line]:
    """The score on the original data comes first."""
    moved = ("moved", charts.PINK, "dash")
    style = moved if SCORES[name].of_moved else ("original", charts.BLUE, "solid")
    lines = [_Line(f"value-{name}", own.steps, own.values[name], *style)]
    if f"{name}_moved" in own.values:
        lines.append(_Line(f"value-{name}_moved", own.steps, own.values[f"{name}_moved"], *moved))
    if pinned:
        values = pinned.values.get(name, np.full(len(pinned.steps), np.nan))
        lines.append(_Line(f"value-{name}-pinned", pinned.steps, values, "pinned", charts.ORANGE))
    return lines


def scores_figure(request: Request) -> charts.Figure:
    steps, own, pinned = timeline_steps(request), scores(request), pinned_scores(request)
    captions = {"value-step": [f"Step {step}" for step in steps], "value-note": _notes(own)}
    traces, plots = [], {}
    for index, name in enumerate(name for name in SCORES if name in own.values):
        score, lines = SCORES[name], _lines(name, own, pinned)
        span = _log_span([line.values for line in lines]) if score.log else {}
        plots[score.title] = {"nticks": 4, "automargin": False, **span}
        if not any(np.isfinite(line.values).any() for line in lines):
            plots[score.title]["showticklabels"] = False
        for line in lines:
            text = _roughly if line.cell == "value-ch_moved" and own.estimated_from else score.text
            captions[line.cell] = [text(value) for value in line.values]
            # An infinite score is drawn running off the top of its plot.
            heights = np.minimum(line.values, 10 ** (span["range"][1] + 1)) if span else line.values
            trace = charts.line(
                line.steps, heights, line.colour, line.name, dash=line.dash, yaxis=y_name(index), hoverinfo="skip"
            )
            is_sparse = np.isfinite(heights).sum() < MOST_MARKERS
            traces.append(trace | ({"mode": "lines+markers", "marker": {"size": 4}} if is_sparse else {}))
    run, last = clustering(request).run, max(1, steps[-1])
    is_over_merged = run.collapse_step is not None and run.collapse_step < run.n_steps
    return charts.figure(
        traces,
        shapes=[charts.band(run.collapse_step or 0, run.n_steps, "over-merged")] if is_over_merged else [],
        meta=marks.overlay(TIMELINE, [marks.cursor(steps)], captions=captions),
        margin={"l": 50, "r": 8, "t": 6, "b": 46},
        **stacked(charts.axis("Step", range=[-0.03 * last, 1.03 * last], **charts.whole_ticks(last)), plots),
    )


def _log_span(series: list[Floats]) -> dict[str, Any]:
    """The range of a log axis, set by the first series, which scores the original data."""
    logs = [np.log10(values[np.isfinite(values) & (values > 0)]) for values in series]
    every = np.concatenate(logs)
    low, high = (every.min(), every.max()) if len(every) else (0, 1)
    high = min(high, logs[0].max() + np.log10(LOG_HEADROOM)) if len(logs[0]) else min(high, low + 6)
    high = max(high, np.ceil(low), 1) + 0.15
    low = min(low, np.floor(high) - 1) - 0.15  # two ticks at least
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

    def note(groups: float, ch: float, silhouette: float) -> str:
        if groups < 2:
            return "One group has no CH or Silhouette."
        if np.isnan(ch):
            return "Every point is still its own group, so the groups have no CH or Silhouette."
        if np.isnan(silhouette):
            return "There are still too many groups to estimate a Silhouette."
        return (
            "Solid: this step's groups on the original data. Dashed: the moved points, in their final clusters."
            + estimate
        )

    return list(map(note, own.values["groups"], own.values["ch"], own.values["silhouette"]))

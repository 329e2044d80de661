"""The live chart of scores against the step, and their values at the timeline's step."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from dash import html

from meanshift_lab.components import words
from meanshift_lab.components.model import SCORE_CHOICES, Request, clustering, pinned_scores, scores, timeline_steps
from meanshift_lab.components.ui import FACTS, attributes, charts, hint, marks, sets, stacked, when, y_name
from meanshift_lab.components.views.explore.stage import TIMELINE
from meanshift_lab.core.scores import StepScores
from meanshift_lab.core.types import Floats, Ints


@dataclass(frozen=True)
class Score:
    title: str
    gist: str
    """A few words, for the heading of its plot."""
    meaning: str
    text: Callable[[float], str] = words.score
    log: bool = False
    of_moved: bool = False
    """Whether it is defined only for the moved points."""
    up_to_one: bool = False
    """Its axis then spans 0 to 1 at least, so that a poor score looks poor and two runs can be compared."""


def _ratio(value: float) -> str:
    """The digits of a huge CH are those of rounding errors."""
    return "over 10⁹" if 1e9 <= value < np.inf else words.number(value)


def _roughly(value: float) -> str:
    return f"≈ {words.number(float(f'{value:.2g}'), 2)}" if value < 1e9 else _ratio(value)


SCORES = {
    "entropy": Score(
        "Entropy", "how spread out points are", "The entropy of the moved points, in nats.", of_moved=True
    ),
    "ch": Score(
        "CH", "spread between ÷ within groups", "The Calinski-Harabasz index: higher is better.", _ratio, log=True
    ),
    "silhouette": Score(
        "Silhouette",
        "how well apart, up to 1",
        "From -1 to 1: how much nearer points are to their own group than to the next.",
        up_to_one=True,
    ),
    "groups": Score("Groups", "points whose paths have met", "At the last step, the clusters.", words.amount, log=True),
    "ari": Score(
        "Adj. Rand",
        "match to known labels",
        "The adjusted Rand index: 1 when they match, about 0 by chance.",
        up_to_one=True,
    ),
}
MOST_MARKERS = 12
LOG_HEADROOM = 300
"""A log axis ends this many times above the original data's score, since the moved points' is unbounded."""


def layout() -> html.Section:
    chart = charts.graph("scores", "The scores against the step")
    toggles = [
        html.Button("More scores", id="more-scores", **sets(scores="all"), **when(all_scores="", lesson="")),
        html.Button("Fewer scores", id="fewer-scores", **sets(scores=None), **when(all_scores="1", lesson="")),
    ]
    foot = html.Div([hint("", id="value-note"), *toggles], className="row")
    return html.Section(
        [chart, _values(), foot],
        id="score-box",
        className="scores",
        **when(no_scores=""),
        **attributes(aria_label="Scores"),
    )


def _values() -> html.Table:
    with_moved, with_pinned = when(shows_moved="1"), when(pinned="*")

    def row(name: str, score: Score) -> html.Tr:
        own = [html.Td(id=f"value-{name}"), html.Td(id=f"value-{name}_moved", **with_moved)]
        cells = [*(own[::-1] if score.of_moved else own), html.Td(id=f"value-{name}-pinned", **with_pinned)]
        return html.Tr(
            [html.Th(score.title, scope="row", title=score.meaning), *cells], **when(**{f"shows_{name}": "1"})
        )

    now = html.Div("now:", **with_pinned)
    original = [
        html.Div([now, charts.swatch(charts.BLUE, "original", "line")], **with_moved),
        html.Div(charts.swatch(charts.BLUE, "now", "line"), **when(shows_moved="")),
    ]
    header = [
        html.Th(id="value-step", scope="col"),
        html.Th(original, scope="col"),
        html.Th([now, charts.swatch(charts.PINK, "moved", "dashed")], scope="col", **with_moved),
        html.Th(charts.swatch(charts.ORANGE, "pinned", "line"), scope="col", **with_pinned),
    ]
    return html.Table(
        [html.Thead(html.Tr(header)), html.Tbody([row(*item) for item in SCORES.items()])], className="values"
    )


def _charted(request: Request) -> list[str]:
    """The chosen scores that this run has."""
    return [name for name in SCORES if name in request.settings.scores and name in scores(request).values]


def _has_moved(own: StepScores) -> bool:
    return any(name.endswith("_moved") for name in own.values)


def render(request: Request) -> dict[str, Any]:
    """The chart, and the facts that decide which rows and columns of values are shown."""
    names = _charted(request)
    if not names:
        return {FACTS: {"no_scores": "1"}}
    shown = [*names, *(["moved"] if _has_moved(scores(request)) else [])]
    is_all = request.settings.scores == SCORE_CHOICES
    return {
        "scores.figure": scores_figure(request),
        "score-box.style": {"--plots": str(len(names))},
        FACTS: {f"shows_{name}": "1" for name in shown} | {"all_scores": "1" if is_all else ""},
    }


class _Line(NamedTuple):
    cell: str
    """The id of the element that shows its value."""
    steps: Ints
    values: Floats
    name: str
    colour: str
    dash: str = "solid"


def _lines(name: str, own: StepScores, pinned: StepScores | None, with_moved: bool) -> list[_Line]:
    """The score on the original data comes first."""
    moved = ("moved", charts.PINK, "dash")
    style = moved if SCORES[name].of_moved and with_moved else ("original", charts.BLUE, "solid")
    lines = [_Line(f"value-{name}", own.steps, own.values[name], *style)]
    if f"{name}_moved" in own.values:
        lines.append(_Line(f"value-{name}_moved", own.steps, own.values[f"{name}_moved"], *moved))
    if pinned:
        values = pinned.values.get(name, np.full(len(pinned.steps), np.nan))
        lines.append(_Line(f"value-{name}-pinned", pinned.steps, values, "pinned", charts.ORANGE))
    return lines


def scores_figure(request: Request) -> charts.Figure:
    steps, own, pinned = timeline_steps(request), scores(request), pinned_scores(request)
    with_moved = _has_moved(own)
    captions = {"value-step": [f"Step {step}" for step in steps], "value-note": _notes(own, with_moved)}
    traces, plots = [], {}
    for index, name in enumerate(_charted(request)):
        score, lines = SCORES[name], _lines(name, own, pinned, with_moved)
        span = _log_span([line.values for line in lines]) if score.log else {}
        title = f"{score.title}: {score.gist}"
        plots[title] = {"nticks": 4, "automargin": False, **span}
        if score.up_to_one:
            plots[title]["range"] = [min(np.nanmin(line.values, initial=0) for line in lines) - 0.06, 1.06]
        if not any(np.isfinite(line.values).any() for line in lines):
            plots[title]["showticklabels"] = False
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
        meta=marks.overlay(TIMELINE, [marks.curtain(steps), marks.cursor(steps)], captions=captions),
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


def _notes(own: StepScores, with_moved: bool) -> list[str]:
    """How to read the chart or, at a gap, the reason for it."""
    reading = words.sentences(
        "Solid: this step's groups on the original data. Dashed: the moved points, in their final clusters."
        if with_moved
        else "A group is the points whose paths have met by this step.",
        f"Estimated from {own.estimated_from:,} rows." if own.estimated_from else "",
    )

    def note(at: int) -> str:
        undefined = [name for name in ("ch", "silhouette") if name in own.values and np.isnan(own.values[name][at])]
        if not undefined:
            return reading
        if "groups" in own.values and own.values["groups"][at] < 2:
            return "One group has no CH or Silhouette."
        if "ch" in undefined or own.steps[at] == 0:
            return "Each point is still its own group, so the groups have no score yet."
        return "There are still too many groups to estimate a Silhouette."

    return [note(at) for at in range(len(own.steps))]

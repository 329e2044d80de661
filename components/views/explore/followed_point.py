"""One point's window, weights and move at each step, laid over the stage."""

from typing import Any

import numpy as np
from dash import html

from meanshift_lab import core
from meanshift_lab.components.model import AXES, RUN, Request, clustering, dataset, timeline_steps
from meanshift_lab.components.ui import Feed, Scene, attributes, marks, scene, sets, when
from meanshift_lab.components.views.explore.stage import placed
from meanshift_lab.components.words import amount, count, number
from meanshift_lab.core.engine import Pull, follow_point
from meanshift_lab.core.types import Floats

FIELDS = (*RUN, *AXES, "pinned", "point")
MOST_COORDINATES = 3


def render(request: Request) -> dict[str, Any]:
    run, view, source, row = clustering(request).run, scene(request), dataset(request), request.settings.point or 0
    if row >= len(run.points):
        raise ValueError(f"There is no point {row:,} to follow: the data have {len(run.points):,}.")
    steps = [step for step in timeline_steps(request).tolist() if step <= run.n_steps]
    pulls = follow_point(run, row, among=source.shown, steps=steps, progress=request.progress)
    name = f"Row {source.prepared.rows[row] + 1:,}"
    captions = {
        "follow-window": [
            f"{name}: {_window_text(run.window(step), pull)}" for step, pull in zip(steps, pulls, strict=True)
        ],
        "follow-formula": [_formula(run.window(step), pull) for step, pull in zip(steps, pulls, strict=True)],
    }
    return {"follow-layer.data-layer": marks.layer_data(_marks(run, view, row, steps, pulls), captions)}


def _marks(run: core.Run, view: Scene, row: int, steps: list[int], pulls: tuple[Pull, ...]) -> list[marks.Mark]:
    here = np.array([placed(view, pull.position, step) for step, pull in zip(steps, pulls, strict=True)])
    there = np.array(
        [placed(view, pull.target, min(step + 1, run.n_steps)) for step, pull in zip(steps, pulls, strict=True)]
    )
    reach = np.array([pull.reach for pull in pulls])
    neighbours = [
        placed(view, run.positions(step if run.window(step).blurring else 0, pull.rows), step)
        for step, pull in zip(steps, pulls, strict=True)
    ]
    sizes = [(1 + 4 * np.sqrt(pull.weights / (pull.weights.max(initial=0) or 1))).round(1) for pull in pulls]
    if view.is_line:
        window = marks.curve(here[:, :1] + reach[:, None] * [-1, 1], here[:, [1, 1]], width=14, opacity=0.18)
    else:
        window = marks.circle(here[:, 0], here[:, 1], reach, fill=0.06, width=1.5)
    return [
        window,
        marks.dots(
            [each[:, 0] for each in neighbours],
            [each[:, 1] for each in neighbours],
            size=sizes,
            symbol="ring",
            width=1,
            opacity=0.45,
            jump=True,
        ),
        marks.arrows(np.column_stack([here[:, 0], there[:, 0]]), np.column_stack([here[:, 1], there[:, 1]]), width=2.5),
        marks.dots(here[:, :1], here[:, 1:], size=4.5),
    ]


def _vector(values: Floats) -> str:
    text = ", ".join(number(value) for value in values[:MOST_COORDINATES]) + (
        ", …" if len(values) > MOST_COORDINATES else ""
    )
    return text if len(values) == 1 else f"({text})"


def _window_text(window: core.Window, pull: Pull) -> str:
    if window.statistic == "join":
        return "its basin is joined to any other with no real valley between them."
    if window.kernel:
        weight = f"w = {core.KERNELS[window.kernel].formula}, u = distance / h"
        return f"{count(pull.count, 'point')} in its window. Rings show their weights: {weight}."
    return f"the small rings mark its {amount(pull.count)} nearest neighbours."


def _formula(window: core.Window, pull: Pull) -> str:
    start, end = _vector(pull.position), _vector(pull.target)
    if window.statistic == "join":
        return f"{start} → the peak of its cluster = {end}"
    if window.statistic == "hop":
        return f"{start} → the denser neighbour nearest to their mean, if any = {end}"
    if not pull.total_weight:
        return f"{start} stays: nothing pulls it."
    if window.statistic == "median":
        return f"{start} → the median of each column = {end}"
    return f"{start} → Σ w·x / Σ w = {_vector(pull.weighted_sum)} / {number(pull.total_weight)} = {end}"


FEED = Feed("follow", FIELDS, ("follow-layer.data-layer",), render)


def layout() -> html.Div:
    close = html.Button("×", className="close", **sets(point=None), **attributes(aria_label="Stop following the point"))
    texts = [html.P(id="follow-window"), html.P(id="follow-formula", className="formula")]
    return html.Div(
        [FEED.layout(marks.layer("follow-layer", "stage"), *texts), close], className="follow", **when(point="*")
    )

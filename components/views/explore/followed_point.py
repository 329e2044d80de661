"""One point's window, weights and move at each step, laid over the stage."""

from typing import Any

import numpy as np
from dash import html

from meanshift_lab import core, data
from meanshift_lab.components.model import AXES, RUN, Request, clustering, dataset, timeline_steps
from meanshift_lab.components.ui import Feed, Scene, attributes, marks, sets, stage_scene, when
from meanshift_lab.components.views.explore.stage import placed
from meanshift_lab.components.words import amount, clipped, count, number
from meanshift_lab.core.engine import Pull, follow_point
from meanshift_lab.core.types import Floats

FIELDS = (*RUN, *AXES, "pinned", "point")
MOST_COORDINATES = 3
MOST_DIGITS = 9
HELD = "a sink or crystallisation has stopped it, so its neighbours no longer move it."


def render(request: Request) -> dict[str, Any]:
    run, view, source, row = (
        clustering(request).run,
        stage_scene(request),
        dataset(request),
        request.settings.point or 0,
    )
    if row >= len(run.points):
        raise ValueError(f"There is no point {row:,} to follow: the data have {len(run.points):,}.")
    steps = [step for step in timeline_steps(request).tolist() if step <= run.n_steps]
    pulls = follow_point(run, row, among=source.shown, steps=steps, progress=request.progress)
    name = f"Row {source.prepared.rows[row] + 1:,}"
    held = [bool(run.frozen(step, [row])[0]) for step in steps]
    windows = [_window_text(run.window(step), pull) for step, pull in zip(steps, pulls, strict=True)]
    formulas = [_formula(run.window(step), pull) for step, pull in zip(steps, pulls, strict=True)]
    columns = _columns_note(source.prepared)
    captions = {
        "follow-window": [
            f"{name}: {HELD if is_held else text}{columns}" for text, is_held in zip(windows, held, strict=True)
        ],
        "follow-formula": [
            f"{_vector(pull.position)} stays." if is_held else text
            for text, pull, is_held in zip(formulas, pulls, held, strict=True)
        ],
    }
    return {"follow-layer.data-layer": marks.layer_data(_marks(run, view, row, steps, pulls), captions)}


def _marks(run: core.Run, view: Scene, row: int, steps: list[int], pulls: tuple[Pull, ...]) -> list[marks.Mark]:
    own = np.array(row)
    here = np.array([placed(view, pull.position, own, step) for step, pull in zip(steps, pulls, strict=True)])
    there = np.array(
        [placed(view, pull.target, own, min(step + 1, run.n_steps)) for step, pull in zip(steps, pulls, strict=True)]
    )
    reach = np.array([pull.reach for pull in pulls])
    neighbours = [
        placed(view, run.positions(step if run.window(step).blurring else 0, pull.rows), pull.rows, step)
        for step, pull in zip(steps, pulls, strict=True)
    ]
    sizes = [(1 + 4 * np.sqrt(pull.weights / (pull.weights.max(initial=0) or 1))).round(1) for pull in pulls]
    if view.is_line:
        window = marks.curve(here[:, :1] + reach[:, None] * [-1, 1], here[:, [1, 1]], width=14, opacity=0.18)
    else:
        window = marks.circle(here[:, 0], here[:, 1], reach, fill=0.06, width=1.5)
    return [
        *([window] if view.keeps_distances else []),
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


def _columns_note(prepared: data.Prepared) -> str:
    """Needed where the formula's coordinates are not those on the picture's axes."""
    if len(prepared.columns) < 3 and prepared.scaling == "none" and not prepared.log:
        return ""
    names = [clipped(name, 20) for name in (prepared.columns if prepared.is_columnwise else prepared.axes)]
    is_scaled = prepared.is_columnwise and prepared.axes != prepared.columns
    return f" Coordinates: {_listed(names, len(names))}{', as scaled for clustering' if is_scaled else ''}."


def _listed(texts: list[str], total: int) -> str:
    text = ", ".join(texts[:MOST_COORDINATES]) + (", …" if total > MOST_COORDINATES else "")
    return text if total == 1 else f"({text})"


def _vector(values: Floats, digits: int = 3) -> str:
    return _listed([number(value, digits) for value in values[:MOST_COORDINATES]], len(values))


def _digits(pull: Pull) -> int:
    """Enough significant digits to show two of the move's own, however far the point is from 0."""
    size, move = (np.abs(values[:MOST_COORDINATES]).max() for values in (pull.position, pull.target - pull.position))
    # A move that is a tiny share of the window is as good as none.
    move = max(move, pull.reach / 100)
    return int(np.clip(np.ceil(np.log10(size / move)) + 2, 3, MOST_DIGITS)) if size and move else 3


def _window_text(window: core.Window, pull: Pull) -> str:
    if window.statistic == "join":
        return "its basin is joined to the others of its cluster."
    is_partial = len(pull.rows) < pull.count
    if not window.kernel:
        neighbours = f"its {amount(pull.count)} nearest neighbours"
        return f"the small rings mark {f'{len(pull.rows)} of ' if is_partial else ''}{neighbours}."
    kernel = core.KERNELS[window.kernel]
    has_edge = kernel.bounded or window.radius is not None
    edge = "" if has_edge else f", drawn at {pull.reach / (window.bandwidth or 1):.3g}h; farther ones pull a little too"
    whose = f"the weights of {len(pull.rows)} of them" if is_partial else "their weights"
    return (
        f"{count(pull.count, 'point')} in its window{edge}. Rings show {whose}: w = {kernel.formula}, u = distance / h."
    )


def _formula(window: core.Window, pull: Pull) -> str:
    digits = _digits(pull)
    start, end = _vector(pull.position, digits), _vector(pull.target, digits)
    if window.statistic == "join":
        return f"{start} → the peak of its cluster = {end}"
    if window.statistic == "hop":
        return f"{start} → the denser neighbour nearest to their mean, if any = {end}"
    if not pull.total_weight:
        return f"{start} stays: nothing pulls it."
    if window.statistic == "median":
        return f"{start} → the median of each column = {end}"
    return f"{start} → Σ w·x / Σ w = {_vector(pull.weighted_sum, digits)} / {number(pull.total_weight, digits)} = {end}"


FEED = Feed("follow", FIELDS, ("follow-layer.data-layer",), render)


def layout() -> html.Div:
    close = html.Button("×", className="close", **sets(point=None), **attributes(aria_label="Stop following the point"))
    texts = [html.P(id="follow-window"), html.P(id="follow-formula", className="formula")]
    return html.Div(
        [FEED.layout(marks.layer("follow-layer", "stage"), *texts), close], className="follow", **when(point="*")
    )

"""One point's window, weights and move at each step, laid over the stage. The `probe` is told in the same way."""

from typing import Any

import numpy as np
from dash import html

from meanshift_lab import core, data
from meanshift_lab.components.model import (
    AXES,
    RUN,
    Request,
    SettingError,
    clustering,
    dataset,
    timeline_steps,
)
from meanshift_lab.components.ui import Feed, Scene, attributes, marks, sets, stage_scene, when
from meanshift_lab.components.views.explore.layers.centres import centre_paths
from meanshift_lab.components.views.explore.stage import placed, takes_probe
from meanshift_lab.components.words import amount, clipped, count, number
from meanshift_lab.core.engine import Pull, follow_point
from meanshift_lab.core.types import Floats, Ints

FIELDS = (*RUN, *AXES, "pinned")
LEAST_SHARE = 0.005
MOST_COORDINATES = 3
MOST_DIGITS = 9
HELD = "a sink or crystallisation has stopped it, so its neighbours no longer move it."


Told = tuple[list[marks.Mark], list[str], list[str]]
"""Marks, and for each frame a sentence and a formula."""


def render(request: Request) -> dict[str, Any]:
    found, source, row = clustering(request), dataset(request), request.settings.point or 0
    run = found.run
    if row >= len(run.points):
        raise ValueError(f"There is no point {row:,} to follow: the data have {len(run.points):,}.")
    if source.picture:
        raise SettingError("point", "A picture's pixels cannot be followed.")
    told = (
        among_centres(request, run.points[row], row)
        if isinstance(found.result, core.Fit)
        else _climb_of_row(request, row)
    )
    return layer_of(request, "follow", f"Row {source.prepared.rows[row] + 1:,}", told, run.points[row])


def layer_of(request: Request, feed: str, name: str, told: Told, start: Floats) -> dict[str, Any]:
    """The output of a feed that is about the point which begins at `start`."""
    drawn, texts, formulas = told
    if takes_probe(request):
        drawn = [*drawn, marks.handle("probe", *placed(stage_scene(request), start, None, 0))]
    columns = _columns_note(dataset(request).prepared)
    captions = {f"{feed}-window": [f"{name}: {text}{columns}" for text in texts], f"{feed}-formula": formulas}
    return {f"{feed}-layer.data-layer": marks.layer_data(drawn, captions)}


def steps_of(request: Request) -> list[int]:
    return [step for step in timeline_steps(request).tolist() if step <= clustering(request).run.n_steps]


def _climb_of_row(request: Request, row: int) -> Told:
    run, steps = clustering(request).run, steps_of(request)
    pulls = follow_point(run, row, among=dataset(request).shown, steps=steps, progress=request.progress)
    texts, formulas = [], []
    for step, pull in zip(steps, pulls, strict=True):
        is_held = run.frozen(step, [row])[0]
        texts.append(HELD if is_held else window_text(run.window(step), pull))
        formulas.append(f"{_vector(pull.position)} stays." if is_held else formula_text(run.window(step), pull))
    return pull_marks(run, stage_scene(request), np.array(row), steps, pulls), texts, formulas


def among_centres(request: Request, start: Floats, row: int | None) -> Told:
    """A line to each centre that has a share of the point."""
    fit, view, steps = clustering(request).result, stage_scene(request), steps_of(request)
    shares = np.array([fit.shares([start], step)[0] for step in steps])
    here = np.array([placed(view, start, None if row is None else np.array(row), step) for step in steps])
    drawn = [marks.dots(here[:, :1], here[:, 1:], size=4.5)]
    for own, path in zip(shares.T, centre_paths(fit, view, np.array(steps)).swapaxes(0, 1), strict=False):
        ends = np.where(own[:, None, None] >= LEAST_SHARE, np.stack([here, path], axis=1), np.nan)
        drawn += [marks.curve(ends[..., 0], ends[..., 1], width=1.5, dashed=True)] if own.max() >= LEAST_SHARE else []
    formulas = [
        " + ".join(f"{each[at]:.0%} centre {at}" for at in np.argsort(-each) if each[at] >= LEAST_SHARE)
        for each in shares
    ]
    return drawn, [f"it stays at {_vector(start)} while the centres move. Its shares:"], formulas


def pull_marks(
    run: core.Run, view: Scene, own: Ints | None, steps: list[int], pulls: tuple[Pull, ...]
) -> list[marks.Mark]:
    """`own` is the point's row, if it has one."""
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


def window_text(window: core.Window, pull: Pull) -> str:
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


def formula_text(window: core.Window, pull: Pull) -> str:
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


FEED = Feed("follow", (*FIELDS, "point"), ("follow-layer.data-layer",), render)


def bar(feed: Feed, setting: str, closing: str) -> html.Div:
    """The feed's layer and its words, while the setting has a value. `closing` names the button that clears it."""
    close = html.Button("×", className="close", **sets(**{setting: None}), **attributes(aria_label=closing))
    texts = [html.P(id=f"{feed.name}-window"), html.P(id=f"{feed.name}-formula", className="formula")]
    layer = feed.layout(marks.layer(f"{feed.name}-layer", "stage"), *texts)
    return html.Div([layer, close], className="follow", **when(**{setting: "*"}))


def layout() -> html.Div:
    return bar(FEED, "point", "Stop following the point")

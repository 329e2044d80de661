"""Plotly figures of a run, its scores, a trail and a sweep. The page's own code describes each."""

from __future__ import annotations

from typing import Any

import numpy as np
import plotly.graph_objects as go
from numpy.typing import ArrayLike

from meanshift_lab import core
from meanshift_lab.components.model import (
    SCORE_CHOICES,
    SWEEPS,
    clustering,
    dataset,
    rung_candidates,
    timeline_steps,
    trial_candidates,
)
from meanshift_lab.components.model import scores as scores_stage
from meanshift_lab.components.notebook.animation import Drawing, still, with_marks
from meanshift_lab.components.notebook.finished import Finished, request_for
from meanshift_lab.components.notebook.frames import Clustered, Origin, naming_of, run_of
from meanshift_lab.components.ui import Colouring, by_cluster, charts, colouring_of, marks, palette_of
from meanshift_lab.components.views.explore import score_chart, stage, summary
from meanshift_lab.components.views.explore.panels.choose import chart as sweep_chart
from meanshift_lab.components.views.explore.panels.trail import compute, curves, window_picture
from meanshift_lab.components.words import count, number
from meanshift_lab.core.checks import as_whole
from meanshift_lab.core.numerics import squared_distances

MOST_POINTS = 2000
HEIGHT = 560
LEGEND = {"orientation": "v", "x": 1.02, "y": 1, "yanchor": "top"}
TRAIL_CURVES = {"displacement": curves.displacement_chart, "variance": curves.variance_chart}


def plot_run(
    result: Clustered,
    *,
    table: Origin = None,
    step: int | None = None,
    x: str | None = None,
    y: str | None = None,
    colour: ArrayLike | None = None,
    trails: bool = True,
    contours: bool = False,
    most_points: int = MOST_POINTS,
) -> go.Figure:
    """The points on their way to the modes, with a player for the steps.

    Parameters
    ----------
    result : Run, Auto, Clues or Fit
        What `core.mean_shift` or another method returned, or an estimator's `run_`.
    table : DataFrame or Prepared, optional
        What was clustered. Hovering names a DataFrame's rows, and a `Prepared` puts the axes in the table's own units.
    step : int, optional
        Draw only this step, with no player.
    x, y : str, optional
        A clustered column, "pc1" or "pc2". More than two columns are drawn on their principal axes by default.
    colour : array_like of shape (n,), optional
        Values to colour by, in place of the clusters. With a `Prepared`, a whole column of its frame will do.
    trails, contours : bool
        Whether to draw where the points began and their paths, and the density of the data.
    most_points : int
        More rows than this are sampled.

    Returns
    -------
    plotly.graph_objects.Figure
        It opens at the step of the answer. The traces of the moving points have `meta="points"`.

    Examples
    --------
    >>> run = core.mean_shift([0, 1, 2, 10, 11, 12], bandwidth=3, kernel="flat", steps=2)
    >>> len(meanshift_lab.plot_run(run).frames)
    3
    """
    request = request_for(result, table, most_points=most_points, x=x, y=y, colour=colour, contours=contours)
    run, steps, colouring = run_of(result), timeline_steps(request), colouring_of(request)
    if step is None:
        frames = marks.frames("", summary.step_names(request, steps), start=int(steps.searchsorted(run.answer_step)))
        title = summary.headline(clustering(request))
    else:
        step = as_whole("The step", step, 0, run.n_steps)
        steps, title = np.append(steps[steps < step], step), f"Step {step} of {run.n_steps}"
        frames = marks.frames("", [title], start=len(steps) - 1)
    figure = stage.stage_figure(request, steps, colouring, frames)
    return _picture(figure, request, table, colouring, title, {"trails": trails}, seconds=0.4, glide=True)


def plot_scores(result: Clustered, scores: core.StepScores | None = None) -> go.Figure:
    """Entropy, CH, Silhouette and the number of groups, against the step.

    Parameters
    ----------
    result : Run, Auto, Clues or Fit
        What `core.mean_shift` or another method returned, or an estimator's `run_`.
    scores : StepScores, optional
        What `core.score_steps` gave for its run, as with known labels. By default up to 60 steps are scored.

    Returns
    -------
    plotly.graph_objects.Figure
        One plot for each score.

    Examples
    --------
    >>> figure = meanshift_lab.plot_scores(core.mean_shift([0, 1, 2, 10, 11, 12], bandwidth=3, kernel="flat"))
    >>> figure.data[-1].y.tolist()[:2]
    [6.0, 2.0]
    """
    request = request_for(result, scores=SCORE_CHOICES)
    if scores is not None:
        if not isinstance(scores, core.StepScores) or scores.steps.max() > run_of(result).n_steps:
            raise ValueError("The scores must be what core.score_steps returned for this run.")
        if not scores.values.keys() & score_chart.SCORES.keys():
            raise ValueError(f"The scores must include one of {', '.join(score_chart.SCORES)}.")
        request.give(scores_stage, scores)
        request.give(timeline_steps, scores.steps)
    figure = _with_legend(still(score_chart.scores_figure(request), height=HEIGHT))
    return figure.update_traces(hoverinfo="x+y")


def plot_trail(
    trail: core.Trail,
    result: Clustered,
    chart: str = "window",
    *,
    table: Origin = None,
    x: str | None = None,
    y: str | None = None,
    ellipses: bool = False,
    most_points: int = MOST_POINTS,
) -> go.Figure:
    """A growing window and the trail of its centres, with a player for the radius, or one of its two curves.

    Parameters
    ----------
    trail : Trail
        What `core.grow_window` returned.
    result : Run, Auto, Clues or Fit
        Clusters of the same points, which are drawn under the window.
    chart : {"window", "displacement", "variance"}
        The picture, or how far the centre moves at each radius, or the variance in the window.
    table, x, y, most_points : optional
        As for `plot_run`.
    ellipses : bool
        Whether to draw 1σ and 2σ around every cluster.

    Returns
    -------
    plotly.graph_objects.Figure
        The picture opens at the radius where the variance levels off.

    Examples
    --------
    >>> run = core.mean_shift(data.load_sample("two_normals", size=200).frame[["x", "y"]])
    >>> trail = core.grow_window(run.points, run.modes[0])
    >>> len(meanshift_lab.plot_trail(trail, run).frames) == len(trail.radii)
    True
    """
    request, run = request_for(result, table, most_points=most_points, x=x, y=y), run_of(result)
    if not isinstance(trail, core.Trail) or len(trail.center) != run.points.shape[1]:
        raise ValueError("Give what core.grow_window returned, and then clusters of the same points.")
    if chart not in ("window", *TRAIL_CURVES):
        raise ValueError(f"The chart must be 'window', 'displacement' or 'variance', not {chart!r}.")
    centres = trail.shared.centers
    cluster = int(run.labels[squared_distances(run.points, centres[-1]).argmin()]) if len(centres) else -1
    chosen = compute.Chosen("", cluster, palette_of(request)(cluster), trail, np.nan, np.nan)
    estimate = f"σ = {number(trail.sigma)}, 95% interval {compute.interval_text(*trail.interval)}"
    title, remarks = "No estimate" if trail.reason else estimate, {"title_subtitle_text": "<br>".join(trail.remarks)}
    if chart in TRAIL_CURVES:
        return _with_legend(still(TRAIL_CURVES[chart](chosen), title=_title(title), height=HEIGHT * 2 // 3, **remarks))
    figure, flags = window_picture.picture(request, chosen, with_ellipses=ellipses), {"ellipses": ellipses}
    return _picture(figure, request, table, by_cluster(request), title, flags, seconds=0.1, glide=False, **remarks)


def plot_sweep(result: core.Sweep | core.Clues) -> go.Figure:
    """Silhouette, CH and the number of clusters for each bandwidth or K that was tried.

    Parameters
    ----------
    result : Sweep or Clues
        What `core.sweep` or `core.clues` returned.

    Returns
    -------
    plotly.graph_objects.Figure
        A ring marks the best, and a green band each range over which an answer lasts.

    Examples
    --------
    >>> meanshift_lab.plot_sweep(core.sweep([0, 1, 2, 10, 11, 12])).layout.xaxis.title.text
    'Bandwidth h'
    """
    if isinstance(result, core.Clues):
        found = rung_candidates(SWEEPS["clues"], result)
    elif isinstance(result, core.Sweep):
        method = next(name for name, sweep in SWEEPS.items() if sweep.varies == result.over)
        found = trial_candidates(SWEEPS[method], result, method)
    else:
        raise ValueError(f"Give what core.sweep or core.clues returned, not a {type(result).__name__}.")
    title = "No value splits the data"
    if best := found.best:
        title = f"Best: {sweep_chart.value_name(found.sweep, best.value)}, {sweep_chart.clusters_text(best)}"
    return still(sweep_chart.figure(found), title=_title(title), height=HEIGHT, margin_t=80)


def _picture(
    figure: charts.Figure,
    request: Finished,
    table: Origin,
    colouring: Colouring,
    title: str,
    flags: dict[str, bool],
    **options: Any,
) -> go.Figure:
    n_rows, n_shown = len(dataset(request).prepared.points), len(dataset(request).shown)
    heading, *entries = colouring.legend
    swatches = [entry.children for entry in entries if getattr(entry, "className", "") == "swatch"]
    drawing = Drawing(
        request.downloads,
        {symbol.style["color"]: text for symbol, text in swatches},
        naming_of(table, None).index(n_rows),
        frozenset(name for name, is_on in flags.items() if is_on),
    )
    sampled = f" · {n_shown:,} of {count(n_rows, 'point')} drawn" if n_shown < n_rows else ""
    legend = LEGEND | {"title": {"text": charts.plain(heading.children)}}
    layout: dict[str, Any] = {"title": _title(title + sampled), "height": HEIGHT, "showlegend": True, "legend": legend}
    return with_marks(figure, drawing, **layout, **options)


def _title(text: str) -> dict[str, Any]:
    return {"text": charts.plain(text, most=200), "font": {"size": 15}}


def _with_legend(figure: go.Figure) -> go.Figure:
    """The page has its own legends. Traces of one name share an entry."""
    names = [trace.name for trace in figure.data]
    for position, trace in enumerate(figure.data):
        trace.update(legendgroup=trace.name, showlegend=names.index(trace.name) == position)
    return figure.update_layout(showlegend=True, legend=LEGEND)

"""The stage: a run's points, trails, modes, sinks and density."""

from typing import Any
from urllib.parse import urlencode

import numpy as np

from meanshift_lab import core
from meanshift_lab.components.model import (
    AXES,
    RUN,
    UPLOAD,
    Download,
    Request,
    cached_on,
    clustering,
    dataset,
    methods_with,
)
from meanshift_lab.components.ui import SCENE, Colouring, Scene, charts, marks, stage_scene
from meanshift_lab.core.kde import density_on_grid
from meanshift_lab.core.numerics import sample_rows
from meanshift_lab.core.types import Floats, Ints

TIMELINE = "steps"
SHARED_LABEL = 0.03
MOST_OUTLIERS = 2000
GRID = 90
LINE_GRID = 240
DENSITY_ROWS = 20_000


def placed(view: Scene, points: Floats, rows: Ints, step: int) -> Floats:
    """Where the stage draws these positions of these rows at this step."""
    return _at_step(view, view.project(points, rows), step)


def _at_step(view: Scene, flat: Floats, step: int) -> Floats:
    if view.is_line:
        flat[..., 1] = step
    return flat


def stage_figure(
    request: Request, steps: Ints, colouring: Colouring, frames: dict[str, Any] | None = None
) -> charts.Figure:
    """The main stage has the timeline's `frames`, and a click on it follows a point.

    A pinned one borrows the main stage's colours, so its own numbers for the modes would only mislead.
    """
    run, view, settings = clustering(request).run, stage_scene(request), request.settings
    own_steps = steps[steps <= run.n_steps]
    drawn = [
        _points(request, own_steps, colouring, pick="point" if frames else None),
        *_modes(run, view, colouring, settings.colour == "cluster")[: 2 if frames else 1],
        *_outliers(request, view),
    ]
    if settings.method in methods_with("sinks") and view.is_plane:
        for x, y, radius in settings.sinks:
            drawn += [marks.circle(x, y, radius, dashed=True, fill=0.06), marks.labels([x], [y + radius], ["sink"])]
    layout = view.layout()
    if view.is_line:
        traces, density = _line_density(request, own_steps)
        drawn += density
        layout["yaxis"] = charts.axis(
            "Step",
            domain=[0, 0.66],
            range=[steps[-1] * 1.06 + 0.1, -0.04 * steps[-1] - 0.1],
            **charts.whole_ticks(steps[-1]),
        )
        layout["yaxis2"] = charts.axis(
            "Density", domain=[0.7, 1], rangemode="tozero", showticklabels=False, showgrid=False
        )
    else:
        traces = [view.extent(), *([_contours(request)] if settings.contours and view.keeps_distances else [])]
    return charts.figure(
        traces, meta=marks.overlay(TIMELINE, drawn, frames=frames, title=clustering(request).title), **layout
    )


def _points(request: Request, steps: Ints, colouring: Colouring, pick: str | None) -> marks.Mark:
    run, view, shown = clustering(request).run, stage_scene(request), dataset(request).shown
    origin = np.mean([charts.bulk_range(values) for values in view.start[:: 1 + len(shown) // 1000].T], axis=1)

    def paths() -> Download:
        frames = np.array([placed(view, run.positions(step, shown), shown, step) for step in steps.tolist()])
        return Download(marks.pack_paths(shown, frames, origin))

    query = request.settings.query(RUN) | (
        {"upload": request.upload_id or ""} if request.settings.sample == UPLOAD else {}
    )
    url = request.publish(f"paths {steps.tolist()}", (*RUN, *AXES), paths)
    return marks.points(
        url, origin, colouring.codes, colouring.palette, paths=True, describe=f"row?{urlencode(query)}", pick=pick
    )


def _modes(run: core.Run, view: Scene, colouring: Colouring, in_colour: bool) -> list[marks.Mark]:
    places = _at_step(view, view.modes_of(run, charts.MOST_CLUSTERS), run.answer_step)
    colours = [colouring.of_cluster(cluster) if in_colour else charts.GREY for cluster in range(len(places))]
    # Modes that the picture cannot tell apart share a label.
    spans = np.ptp([charts.bulk_range(values) for values in view.start[:2000].T], axis=1)
    spans = np.maximum(spans.max() if view.keeps_distances else spans, 1e-300)
    is_near = np.hypot(*((places[:, None] - places) / spans).T) <= SHARED_LABEL
    first = (is_near | np.eye(len(places), dtype=bool)).argmax(axis=1)
    leaders = np.unique(first)
    names = [", ".join(map(str, np.flatnonzero(first == leader))) for leader in leaders]
    x, y = places.T
    return [marks.dots(x, y, colours, size=6, outline=True), marks.labels(x[leaders], y[leaders], names)]


def _outliers(request: Request, view: Scene) -> list[marks.Mark]:
    """Marked where they start, since their paths end at the nearest cluster."""
    flagged = np.flatnonzero(clustering(request).outliers[dataset(request).shown])
    x, y = view.start[flagged[sample_rows(len(flagged), MOST_OUTLIERS)]].T
    return [marks.dots(x, y, size=5 if len(x) < 100 else 3, symbol="diamond")] if len(x) else []


def _grid(values: Floats, bandwidth: float, size: int) -> Floats:
    low, high = charts.bulk_range(values)
    return np.linspace(low - 2 * bandwidth, high + 2 * bandwidth, size)


def _density_bandwidth(request: Request, points: Floats, weights: Floats | None) -> float:
    """As smooth as the run's own kernel, so that the peaks are where its points go."""
    window = clustering(request).run.window(0)
    if window.kernel and window.bandwidth:
        return window.bandwidth / core.KERNELS[window.kernel].width
    return core.choose_bandwidth(points, weights=weights)


@cached_on(*RUN, *SCENE)
def _contours(request: Request) -> dict[str, Any]:
    source, start = dataset(request), stage_scene(request).start
    weights = None if source.prepared.weights is None else source.prepared.weights[source.shown]
    bandwidth = _density_bandwidth(request, start, weights)
    x, y = (_grid(column, bandwidth, GRID) for column in start.T)
    density = density_on_grid(start, bandwidth, [x, y], weights)
    levels = {"coloring": "none", "start": 0.05, "end": 0.95, "size": 0.15}
    heights = np.ascontiguousarray((density / (density.max() or 1)).T.round(4))
    return {
        "type": "contour",
        "x": x,
        "y": y,
        "z": heights,
        "contours": levels,
        "line": {"color": charts.GREY, "width": 1},
        "hoverinfo": "skip",
    }


def _line_density(request: Request, steps: Ints) -> tuple[list[dict[str, Any]], list[marks.Mark]]:
    """The density of the data, and of the points at each step."""
    run = clustering(request).run
    rows = sample_rows(len(run.points), DENSITY_ROWS)
    weights = None if run.weights is None else run.weights[rows]
    bandwidth = _density_bandwidth(request, run.points[rows], weights)
    grid = _grid(run.points[rows, 0], bandwidth, LINE_GRID)
    densities = np.array(
        [density_on_grid(run.positions(step, rows), bandwidth, [grid], weights) for step in steps.tolist()]
    )
    densities = (densities / (densities.max() or 1)).round(4)
    start = stage_scene(request).start[:, 0]
    traces = [
        charts.extent(charts.bulk_range(start), [0, 0]),
        charts.extent(grid[[0, -1]].tolist(), [0, 1], yaxis="y2"),
        charts.line(
            grid,
            densities[0],
            charts.GREY,
            width=1,
            yaxis="y2",
            fill="tozeroy",
            fillcolor=charts.translucent(charts.GREY, 0.25),
            hoverinfo="skip",
        ),
    ]
    return traces, [marks.curve(grid, densities, axes="xy2")]

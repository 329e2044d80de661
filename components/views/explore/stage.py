"""The stage: a run's points, trails, modes and sinks, with the `layers` under and beside them."""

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
    clustering,
    dataset,
    methods_with,
)
from meanshift_lab.components.ui import Colouring, Scene, charts, colouring_of, marks, palette_of, stage_scene
from meanshift_lab.components.views.explore.layers import centres, landscape, picture
from meanshift_lab.core.kde import density_on_grid
from meanshift_lab.core.numerics import sample_rows
from meanshift_lab.core.types import Floats, Ints

TIMELINE = "steps"
SHARED_LABEL = 0.03
MOST_OUTLIERS = 2000
LINE_GRID = 240


def placed(view: Scene, points: Floats, rows: Ints | None, step: int) -> Floats:
    """Where the stage draws these positions of these rows at this step."""
    return _at_step(view, view.project(points, rows), step)


def _at_step(view: Scene, flat: Floats, step: int) -> Floats:
    if view.is_line:
        flat[..., 1] = step
    return flat


def stage_colouring(request: Request, like: Request | None = None) -> Colouring:
    """As `colouring_of`, but a picture's pixels have their own colours."""
    is_own = dataset(request).picture and request.settings.colour == "cluster"
    return picture.own_colouring(request) if is_own else colouring_of(request, like)


def stage_figure(
    request: Request,
    steps: Ints,
    colouring: Colouring,
    frames: dict[str, Any] | None = None,
    *,
    is_narrow: bool = False,
) -> charts.Figure:
    """The main stage has the timeline's `frames`, and a click on it follows a point or drops a probe.

    A pinned one borrows the main stage's colours, so its own numbers for the modes would only mislead.
    """
    found, view, settings, photo = clustering(request), stage_scene(request), request.settings, dataset(request).picture
    own_steps, is_main = steps[steps <= found.run.n_steps], frames is not None
    by_cluster, are_numbered = settings.colour == "cluster", is_main and not photo
    palette = (
        colouring.palette[: charts.MOST_CLUSTERS + 1] if by_cluster else [*palette_of(request).colours, charts.GREY]
    )
    mode_colours = palette if by_cluster else [charts.GREY] * len(palette)
    drawn = [*landscape.landscape(request, own_steps, palette), _points(request, own_steps, colouring, is_main)]
    if isinstance(found.result, core.Fit):
        drawn += centres.centres(found.result, view, own_steps, mode_colours, are_numbered=are_numbered)
    else:
        drawn += [*_modes(found.run, view, mode_colours)[: 2 if are_numbered else 1], *_outliers(request, view)]
    if settings.method in methods_with("sinks") and view.is_plane:
        for x, y, radius in settings.sinks:
            drawn += [marks.circle(x, y, radius, dashed=True, fill=0.06), marks.labels([x], [y + radius], ["sink"])]
    layout, traces = view.layout(), [view.extent()]
    if view.is_line:
        traces, density = _line_density(request, own_steps)
        drawn += density
        layout |= _line_axes(steps[-1])
    elif landscape.landscape_of(request) == "surface":
        layout = _without_axes(layout)
    if photo:
        traces.append(picture.make_room(photo, layout, is_narrow=is_narrow))
        drawn.append(picture.picture_mark(request, own_steps))
    return charts.figure(traces, meta=marks.overlay(TIMELINE, drawn, frames=frames, title=found.title), **layout)


def _line_axes(last: int) -> dict[str, Any]:
    down = [last * 1.06 + 0.1, -0.04 * last - 0.1]
    return {
        "yaxis": charts.axis("Step", domain=[0, 0.66], range=down, **charts.whole_ticks(last)),
        "yaxis2": charts.axis("Density", domain=[0.7, 1], rangemode="tozero", showticklabels=False, showgrid=False),
    }


def _without_axes(layout: dict[str, Any]) -> dict[str, Any]:
    """For a surface, which a drag turns, and which has no zoom."""
    hidden = {name: layout[name] | {"visible": False, "fixedrange": True} for name in ("xaxis", "yaxis")}
    return hidden | {"margin": dict.fromkeys("lrtb", 0)}


def takes_probe(request: Request) -> bool:
    view = stage_scene(request)
    return (view.is_plane or view.is_line) and not dataset(request).picture


def _points(request: Request, steps: Ints, colouring: Colouring, is_main: bool) -> marks.Mark:
    found, view, source = clustering(request), stage_scene(request), dataset(request)
    run, shown, codes = found.run, source.shown, colouring.codes
    fit = found.result if isinstance(found.result, core.Fit) else None
    if fit and request.settings.colour == "cluster" and not source.picture:
        codes = np.minimum([fit.assign(run.points[shown], step) for step in steps.tolist()], charts.MOST_CLUSTERS)
    # Among centres the rows stay where they are.
    steps = steps[:1] if fit and not view.is_line else steps
    origin = np.mean([charts.bulk_range(values) for values in view.start[:: 1 + len(shown) // 1000].T], axis=1)

    def paths() -> Download:
        frames = np.array([placed(view, run.positions(step, shown), shown, step) for step in steps.tolist()])
        return Download(marks.pack_paths(shown, frames, origin))

    query = request.settings.query(RUN) | (
        {"upload": request.upload_id or ""} if request.settings.sample == UPLOAD else {}
    )
    url = request.publish(f"paths {steps.tolist()}", (*RUN, *AXES), paths)
    pick = "point" if is_main and not source.picture else None
    clicks = {"pick": pick, "drop": "probe" if pick and takes_probe(request) else None}
    return marks.points(
        url, origin, codes, colouring.palette, paths=len(steps) > 1, describe=f"row?{urlencode(query)}", **clicks
    )


def _modes(run: core.Run, view: Scene, palette: list[str]) -> list[marks.Mark]:
    places = _at_step(view, view.modes_of(run, charts.MOST_CLUSTERS), run.answer_step)
    # Modes that the picture cannot tell apart share a label.
    spans = np.ptp([charts.bulk_range(values) for values in view.start[:2000].T], axis=1)
    spans = np.maximum(spans.max() if view.keeps_distances else spans, 1e-300)
    is_near = np.hypot(*((places[:, None] - places) / spans).T) <= SHARED_LABEL
    first = (is_near | np.eye(len(places), dtype=bool)).argmax(axis=1)
    leaders = np.unique(first)
    names = [", ".join(map(str, np.flatnonzero(first == leader))) for leader in leaders]
    x, y = places.T
    return [marks.dots(x, y, palette[: len(x)], size=6, outline=True), marks.labels(x[leaders], y[leaders], names)]


def _outliers(request: Request, view: Scene) -> list[marks.Mark]:
    """Marked where they start, since their paths end at the nearest cluster."""
    flagged = np.flatnonzero(clustering(request).outliers[dataset(request).shown])
    x, y = view.start[flagged[sample_rows(len(flagged), MOST_OUTLIERS)]].T
    return [marks.dots(x, y, size=5 if len(x) < 100 else 3, symbol="diamond")] if len(x) else []


def _line_density(request: Request, steps: Ints) -> tuple[list[dict[str, Any]], list[marks.Mark]]:
    """The density of the data, and of the points at each step."""
    run = clustering(request).run
    rows = sample_rows(len(run.points), landscape.DENSITY_ROWS)
    weights = None if run.weights is None else run.weights[rows]
    bandwidth = landscape.kernel_width(landscape.density_kernel(request))
    low, high = charts.bulk_range(run.points[rows, 0])
    grid = np.linspace(low - 2 * bandwidth, high + 2 * bandwidth, LINE_GRID)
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

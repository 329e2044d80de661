"""The stage: a run's points, trails, modes and sinks, with the `layers` under and beside them."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any
from urllib.parse import urlencode

import numpy as np

from meanshift_lab import core
from meanshift_lab.components.analysis import NAMED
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


def stage_colouring(request: Request, like: Request | None = None, *, is_hidden: bool = False) -> Colouring:
    """As `colouring_of`, but a picture's pixels have their own colours, and clusters that are hidden have none."""
    if request.settings.colour != "cluster":
        return colouring_of(request)
    is_picture = dataset(request).picture is not None
    colouring = picture.own_colouring(request) if is_picture else colouring_of(request, like)
    if not is_hidden:
        return colouring
    # Among centres the colours follow the step, and so give nothing away.
    is_telling = not is_picture and clustering(request).method.is_mean_shift
    return replace(colouring, codes=colouring.codes * (not is_telling), legend=[])


def stage_figure(
    request: Request,
    steps: Ints,
    colouring: Colouring,
    frames: dict[str, Any] | None = None,
    *,
    is_narrow: bool = False,
    is_hidden: bool = False,
) -> charts.Figure:
    """The main stage has the timeline's `frames`, and a click on it follows a point or drops a probe.

    A pinned one borrows the main stage's colours, so its own numbers for the modes would only mislead. A hidden
    answer has no modes.
    """
    view, photo, is_main = stage_scene(request), dataset(request).picture, frames is not None
    own_steps = steps[steps <= clustering(request).run.n_steps]
    by_cluster = request.settings.colour == "cluster"
    colours = colouring.palette if by_cluster else [*palette_of(request).colours, charts.GREY]
    colours = colours[: charts.MOST_CLUSTERS + 1]
    ends = _ends(request, own_steps, colours if by_cluster else [charts.GREY] * len(colours), is_main and not photo)
    drawn = [
        *landscape.landscape(request, own_steps, colours),
        _points(request, own_steps, colouring, is_main),
        *([] if is_hidden and clustering(request).method.is_mean_shift else ends),
        *_outliers(request, view),
        *_sinks(request, view),
    ]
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
    overlay = marks.overlay(TIMELINE, drawn, frames=frames, title=clustering(request).title)
    return charts.figure(traces, meta=overlay, **layout)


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

    query = request.settings.query(NAMED) | (
        {"upload": request.upload_id or ""} if request.settings.sample == UPLOAD else {}
    )
    url = request.publish(f"paths {steps.tolist()}", (*RUN, *AXES), paths)
    pick = "point" if is_main and not source.picture else None
    clicks = {"pick": pick, "drop": "probe" if pick and takes_probe(request) else None}
    return marks.points(
        url, origin, codes, colouring.palette, paths=len(steps) > 1, describe=f"row?{urlencode(query)}", **clicks
    )


def _ends(request: Request, steps: Ints, colours: list[str], are_named: bool) -> list[marks.Mark]:
    """The modes, or the centres on their way."""
    found, view = clustering(request), stage_scene(request)
    label = partial(palette_of(request).label, most=16)
    if isinstance(fit := found.result, core.Fit):
        x, y = centres.centre_paths(fit, view, steps).transpose(2, 0, 1)
        drawn, names = centres.centres(fit, view, steps, colours), marks.labels(x, y, [*map(label, range(x.shape[1]))])
    else:
        places = _at_step(view, view.modes_of(found.run, charts.MOST_CLUSTERS), found.run.answer_step)
        drawn = [marks.dots(places[:, 0], places[:, 1], colours[: len(places)], size=6, outline=True)]
        names = _mode_names(places, view, label)
    return [*drawn, names] if are_named else drawn


def _mode_names(places: Floats, view: Scene, label: Callable[[int], str]) -> marks.Mark:
    # Modes that the picture cannot tell apart share a label.
    spans = np.ptp([charts.bulk_range(values) for values in view.start[:2000].T], axis=1)
    spans = np.maximum(spans.max() if view.keeps_distances else spans, 1e-300)
    is_near = np.hypot(*((places[:, None] - places) / spans).T) <= SHARED_LABEL
    first = (is_near | np.eye(len(places), dtype=bool)).argmax(axis=1)
    leaders = np.unique(first)
    names = [", ".join(map(label, np.flatnonzero(first == leader).tolist())) for leader in leaders]
    return marks.labels(places[leaders, 0], places[leaders, 1], names)


def _sinks(request: Request, view: Scene) -> list[marks.Mark]:
    drawn: list[marks.Mark] = []
    if request.settings.method in methods_with("sinks") and view.is_plane:
        for x, y, radius in request.settings.sinks:
            drawn += [marks.circle(x, y, radius, dashed=True, fill=0.06), marks.labels([x], [y + radius], ["sink"])]
    return drawn


def _outliers(request: Request, view: Scene) -> list[marks.Mark]:
    """Marked where they start, since their paths end at the nearest cluster."""
    flagged = np.flatnonzero(clustering(request).outliers[dataset(request).shown])
    x, y = view.start[flagged[sample_rows(len(flagged), MOST_OUTLIERS)]].T
    return [marks.dots(x, y, size=5 if len(x) < 100 else 3, symbol="diamond")] if len(x) else []


def _line_density(request: Request, steps: Ints) -> tuple[list[dict[str, Any]], list[marks.Mark]]:
    """The density of the data, and at each step that of the points, or of the method's own model."""
    found = clustering(request)
    run, model = found.run, found.method.log_density
    rows = sample_rows(len(run.points), landscape.DENSITY_ROWS)
    weights = None if run.weights is None else run.weights[rows]
    bandwidth = landscape.kernel_width(landscape.density_kernel(request))
    low, high = charts.bulk_range(run.points[rows, 0])
    grid = np.linspace(low - 2 * bandwidth, high + 2 * bandwidth, LINE_GRID)
    densities = np.array(
        [density_on_grid(run.positions(step, rows), bandwidth, [grid], weights) for step in (0, *steps.tolist())]
    )
    if model:
        densities[1:] = [np.exp(model(found.result, grid[:, None], step)) for step in steps.tolist()]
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
    return traces, [marks.curve(grid, densities[1:], axes="xy2")]

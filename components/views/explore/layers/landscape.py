"""The landscape under the points: the density as a field or a surface, the basins of attraction, and the arrows."""

from dataclasses import replace
from functools import partial

import numpy as np

from meanshift_lab import core
from meanshift_lab.components.model import AXES, RUN, UPLOAD, Download, Request, cached_on, clustering, dataset
from meanshift_lab.components.ui import MOST_CLUSTERS, Scene, charts, marks, stage_scene
from meanshift_lab.core.engine import shifted
from meanshift_lab.core.kde import ScaledKernel
from meanshift_lab.core.landscape import hill_on_grid, map_basins
from meanshift_lab.core.numerics import sample_rows, squared_lengths
from meanshift_lab.core.types import Floats, Ints

LAYERS = ("landscape", "contours", "basins", "arrows")
COLOUR = "#6f7fd8"
DENSITY_ROWS = 20_000
MARGIN = 3.2
"""The field reaches this many widths of its kernel beyond the points, which is past its lowest contour."""
FEWEST_NODES, MOST_NODES = 110, 220
BASIN_NODES = 385
GUIDING_ROWS = 2000
"""Among centres every step has a map of basins, and so many rows are enough to reveal the small ones."""
STRANDING_STEPS = 6
"""A start that stops among a few stray rows does so within this many steps."""
ARROWS_ACROSS = 26
_DRAWN = (*RUN, *AXES)


def landscape_of(request: Request) -> str:
    """The setting, as far as this picture can show it. Left open, it is the field for a sample in two columns."""
    settings, view = request.settings, stage_scene(request)
    if view.is_line or not view.keeps_distances:
        return "off"
    if settings.landscape == "surface" and dataset(request).picture:
        return "field"
    return settings.landscape or ("field" if view.is_plane and settings.sample != UPLOAD else "off")


def has_shift(run: core.Run) -> bool:
    """Whether the run's rule can move a point that is none of its rows."""
    return run.window(0).statistic in ("mean", "median")


def landscape(request: Request, steps: Ints, palette: list[str]) -> list[marks.Mark]:
    """`palette` has the clusters' colours."""
    settings, view, kind = request.settings, stage_scene(request), landscape_of(request)
    has_basins = settings.basins and view.is_plane
    drawn = [_basins(request, steps, palette)] if has_basins else []
    if kind != "off" or (settings.contours and view.keeps_distances and not view.is_line):
        colour, fill = (charts.GREY, 0.07) if has_basins else (COLOUR, 0.062)
        fill *= kind == "field"
        drawn.append(_field(request, steps, colour, fill=fill, lines=settings.contours, surface=kind == "surface"))
    if kind == "surface":
        drawn += _ground(request)
    if settings.arrows and view.is_plane and has_shift(clustering(request).run):
        drawn.append(_arrows(request, steps))
    return drawn


@cached_on(*_DRAWN)
def density_kernel(request: Request) -> ScaledKernel:
    """The run's own kernel if it has one, so that the peaks are where its points go."""
    run, view = clustering(request).run, stage_scene(request)
    if run.window(0).kernel:
        return run.window(0).scaled_kernel
    weights = None if run.weights is None else run.weights[dataset(request).shown]
    bandwidth = core.choose_bandwidth(view.start[:, : 1 if view.is_line else 2], weights=weights)
    return ScaledKernel(core.KERNELS["gaussian"], bandwidth, None)


def kernel_width(kernel: ScaledKernel) -> float:
    """The standard deviation of a Gaussian that smooths about as much."""
    return kernel.bandwidth * min(1 / kernel.shape.width, kernel.cut or 1)


@cached_on(*_DRAWN)
def _field_axes(request: Request) -> tuple[Floats, Floats]:
    width = kernel_width(density_kernel(request))
    ends = _bulk(stage_scene(request)) + MARGIN * width * np.array([-1, 1])
    spans = np.ptp(ends, axis=1)
    spacing = np.clip(width / 2, spans.max() / MOST_NODES, spans.max() / FEWEST_NODES)
    x, y = (np.linspace(low, high, int((high - low) / spacing) + 8) for low, high in ends)
    return x, y


def _bulk(view: Scene) -> Floats:
    """The ends of each axis, without far points."""
    return np.array([charts.bulk_range(values) for values in view.start.T])


def _changing(run: core.Run, steps: Ints) -> list[int]:
    """The steps that need a frame of their own: only the first, if what attracts stays the same."""
    return steps.tolist() if run.window(0).blurring or run.frames[-1].absorbed is not None else [0]


def _field(request: Request, steps: Ints, colour: str, **style: object) -> marks.Mark:
    x, y = _field_axes(request)

    def grids() -> Download:
        heights = np.array(_densities(request, steps, x, y))
        return Download(marks.pack_grids((255 * np.sqrt(heights / (heights.max() or 1))).round(), 0))

    return marks.field(request.publish(f"field {steps.tolist()}", _DRAWN, grids), x, y, colour, **style)


def _densities(request: Request, steps: Ints, x: Floats, y: Floats) -> list[Floats]:
    """What attracts at each step or, for a normal mixture, its own density."""
    found, view, kernel = clustering(request), stage_scene(request), density_kernel(request)
    if found.method.log_density and view.is_plane:
        logs = [found.method.log_density(found.result, _nodes(x, y), step) for step in steps.tolist()]
        # A normal that has closed around one row would leave all the others flat.
        return list(np.exp(np.minimum(logs, np.quantile(logs, 0.9995))).reshape(-1, len(x), len(y)))
    # A peak that is narrower than the grid would flicker between its nodes.
    kernel = replace(kernel, bandwidth=kernel.bandwidth * max(1, (x[1] - x[0]) / kernel_width(kernel)))
    densities = []
    for step in _changing(found.run, steps):
        request.progress(0.0)
        places, masses = _sources(found.run, step)
        density = (
            hill_on_grid(view.project(places), masses, kernel, x, y) if masses.any() else np.zeros((len(x), len(y)))
        )
        densities.append(density * masses.sum())
    return densities


def _sources(run: core.Run, step: int) -> tuple[Floats, Floats]:
    """The places that attract at a step, or a sample of them, and their masses. A sink's points attract nothing."""
    frame = run.frame(step)
    masses = frame.masses if frame.absorbed is None else frame.masses * ~frame.absorbed
    if run.window(0).blurring and len(frame.places) <= DENSITY_ROWS:
        return frame.places, masses
    rows = sample_rows(len(run.points), DENSITY_ROWS)
    weights = (1 if run.weights is None else run.weights[rows]) * (masses[frame.place_of(rows)] > 0)
    return run.positions(step if run.window(0).blurring else 0, rows), weights * (len(run.points) / len(rows))


def _nodes(x: Floats, y: Floats) -> Floats:
    return np.stack(np.meshgrid(x, y, indexing="ij"), axis=-1).reshape(-1, 2)


def _ground(request: Request) -> list[marks.Mark]:
    """A surface has no axes, so two of its edges are named."""
    (x, y), view = _field_axes(request), stage_scene(request)
    names = [axis["title"]["text"].split(" (")[0] for axis in view.axes]
    return [marks.labels([x.mean(), x[-6]], [y[1], y.mean()], [charts.unescaped(name) for name in names])]


def _basins(request: Request, steps: Ints, palette: list[str]) -> marks.Mark:
    ends = _bulk(stage_scene(request))
    # Square, and wide enough for a stage of any usual shape.
    reach = max(np.ptp(ends, axis=1).max(), MARGIN * kernel_width(density_kernel(request)))
    x, y = (np.linspace(middle - reach, middle + reach, BASIN_NODES) for middle in ends.mean(axis=1))

    def grids() -> Download:
        found, shown = clustering(request), dataset(request).shown
        rows = found.run.points[shown]
        if isinstance(fit := found.result, core.Fit):
            rows = rows[sample_rows(len(rows), GUIDING_ROWS)]
            rules = [partial(fit.assign, step=step) for step in steps.tolist()]
            maps = [map_basins(rule, x, y, rows, rule(rows)) for rule in rules]
        else:
            maps = [map_basins(partial(_basin_of, request), x, y, rows, found.run.labels[shown])]
        codes = [np.where(labels < 0, marks.NO_REGION, np.minimum(labels, MOST_CLUSTERS)) for labels in maps]
        return Download(marks.pack_grids(codes, marks.NO_REGION))

    return marks.regions(request.publish(f"basins {steps.tolist()}", _DRAWN, grids), x, y, palette)


def _basin_of(request: Request, starts: Floats) -> Ints:
    """Each start's cluster, or -1 if a bounded window strands it: when empty, or on a few rows that all move away."""
    run = clustering(request).run
    labels, window = run.predict(starts, progress=lambda _: request.progress(0.0)), run.window(0)
    if not window.kernel or not (window.radius or window.scaled_kernel.shape.bounded):
        return labels
    reach = window.scaled_kernel.reach() * window.scaled_kernel.bandwidth
    for _ in range(1 if window.blurring else STRANDING_STEPS):
        before, starts = starts, shifted(run, 0, starts)
    has_stopped = squared_lengths(starts - before) < (1e-4 * reach) ** 2
    return np.where(has_stopped & (squared_lengths(starts - run.modes[labels]) > reach**2), -1, labels)


def _arrows(request: Request, steps: Ints) -> marks.Mark:
    """All are shortened by one factor, and the longest are cut, so that none reaches its neighbour."""
    run, axes = clustering(request).run, _field_axes(request)
    spacing = max(map(np.ptp, axes)) / ARROWS_ACROSS
    tails = _nodes(*(np.arange(axis[0] + spacing / 2, axis[-1] + spacing / 2, spacing) for axis in axes))
    moves = np.array([shifted(run, step, tails) - tails for step in _changing(run, steps)])
    lengths = np.linalg.norm(moves, axis=2, keepdims=True)
    longest = np.median(lengths[lengths > 0]) if lengths.any() else 1.0
    moves *= min(1, 0.7 * spacing / longest) * longest / np.maximum(lengths, longest)
    ends = np.stack([tails - moves / 2, tails + moves / 2], axis=2).reshape(len(moves), -1, 2)
    ends = ends.round(2 - int(np.floor(np.log10(spacing))))
    return marks.arrows(ends[..., 0], ends[..., 1], width=1, opacity=0.6)

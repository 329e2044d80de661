"""The growing window over the data, and the clusters' ellipses."""

from typing import Any

import numpy as np

from meanshift_lab import core
from meanshift_lab.components.model import Request, clustering, dataset
from meanshift_lab.components.ui import Scene, by_cluster, charts, marks, palette_of, scene, still_points
from meanshift_lab.components.views.explore.panels.trail.compute import START, Chosen, best_spread, trails
from meanshift_lab.components.words import count, number
from meanshift_lab.core.kde import density_on_grid
from meanshift_lab.core.numerics import seeded
from meanshift_lab.core.types import Floats
from meanshift_lab.core.variance import Trail, ellipse_outline

TIMELINE = "window"
DIAMOND = "#e0194f"


def picture(request: Request, chosen: Chosen, *, with_ellipses: bool = True) -> charts.Figure:
    """The ellipses need the variance of every cluster."""
    view, trail, colouring = scene(request), chosen.trail, by_cluster(request)
    identity = request.key("trail", START)
    layout = view.layout() | {"uirevision": identity + view.identity}
    centers, heights = view.project(trail.plain.centers), None
    shared, colour = view.project(trail.shared.centers), chosen.colour
    traces = [_extent(view, shared, trail)]
    if view.is_line:
        grid, density = _density(request)
        heights = np.interp(view.start[:, 0], grid, density) * seeded().random_sample(len(view.start))
        traces.append(charts.line(grid, density, charts.GREY, width=1, hoverinfo="skip"))
        layout["yaxis"] = charts.axis("Density", domain=[0, 0.48], rangemode="tozero", showticklabels=False)
        layout["yaxis2"] = charts.axis("Radius", domain=[0.52, 1], range=[0, 1.08 * max(trail.radii, default=1)])
        traces.append(charts.extent(view.start[:1, 0].tolist(), [0], yaxis="y2"))
        moving = _window_on_a_line(centers[:, 0], trail.radii, 2 * density.max())
        own = _interval(shared[:, 0], trail.radii, 2 * density.max(), colour, width=2.5)
    else:
        moving = [
            *(ellipses(request, when="ellipses") if with_ellipses else []),
            *_window_on_a_plane(centers, trail.radii),
        ]
        own = marks.circle(shared[:, 0], shared[:, 1], trail.radii, colour, fill=0.07, width=3)
    if trail.read is not None:
        moving.insert(0, own)
    points = still_points(request, colouring.codes, colouring.palette, heights=heights, pick="point")
    names = [f"R = {number(radius)}" for radius in trail.radii]
    overlay = marks.overlay(
        TIMELINE,
        [points, *(moving if names else [])],
        frames=marks.frames(identity, names or ["No window"], start=_opening_window(trail)),
        captions={"trail-caption": [_caption(trail, window) for window in range(len(names))] or [""]},
    )
    return charts.figure(traces, meta=overlay, **layout)


def _opening_window(trail: Trail) -> int:
    """Where the variance levels off or, failing that, halfway: the last window would cover the whole picture."""
    if trail.read is not None:
        return trail.read
    return int(np.searchsorted(trail.radii, trail.radii.max(initial=0) / 2))


def _extent(view: Scene, centers: Floats, trail: Trail) -> dict[str, Any]:
    """The data, or their part that the windows reach if that is small, and all of the window that opens."""
    if not len(centers):
        return view.extent()
    reach = trail.radii[:, None] * [1, not view.is_line]
    low, high = view.start.min(axis=0), view.start.max(axis=0)
    if (high - low).max() > 4 * trail.radii[-1]:
        low, high = (centers - reach).min(axis=0), (centers + reach).max(axis=0)
    if trail.read is not None:
        low, high = np.minimum(low, (centers - reach)[trail.read]), np.maximum(high, (centers + reach)[trail.read])
    return charts.extent([low[0], high[0]], [low[1], high[1]])


def _density(request: Request) -> tuple[Floats, Floats]:
    values = scene(request).start[:, 0]
    bandwidth = core.choose_bandwidth(values)
    grid = np.linspace(values.min() - bandwidth, values.max() + bandwidth, 300)
    prepared = dataset(request).prepared
    return grid, density_on_grid(prepared.points, max(bandwidth, grid[1] - grid[0]), [grid], prepared.weights)


def _window_on_a_plane(centers: Floats, radii: Floats) -> list[marks.Mark]:
    x, y = centers.T
    return [marks.circle(x, y, radii, fill=0.04, width=1.5), *_diamonds(x, y)]


def _window_on_a_line(centers: Floats, radii: Floats, top: float) -> list[marks.Mark]:
    ends = centers[:, None] + radii[:, None] * [-1, 1]
    return [
        _interval(centers, radii, top),
        marks.curve(ends, radii[:, None] * [1, 1], axes="xy2", width=2.5),
        *_diamonds(centers, radii, axes="xy2"),
    ]


def _interval(centers: Floats, radii: Floats, top: float, *colour: str, **style: Any) -> marks.Mark:
    corners = centers[:, None] + radii[:, None] * [-1, -1, 1, 1]
    return marks.curve(corners, [-top, top, top, -top], *colour, fill=0.07, **style)


def _diamonds(x: Floats, y: Floats, **style: Any) -> list[marks.Mark]:
    return [
        marks.curve(x, y, width=1, dashed=True, opacity=0.45, **style),
        marks.dots(x, y, size=4, symbol="diamond", opacity=0.3, **style),
        marks.curve(x, y, width=1.5, grow=True, **style),
        marks.dots(x, y, DIAMOND, size=5, symbol="diamond", outline=True, grow=True, **style),
        marks.dots(x[:, None], y[:, None], DIAMOND, size=9, symbol="diamond", outline=True, **style),
    ]


def _caption(trail: Trail, window: int) -> str:
    held = f"{count(float(f'{trail.plain.counts[window]:.7g}'), 'point')} inside."
    if trail.reconvergence is not None and window >= trail.reconvergence:
        return f"{held} The plain window has re-converged in a new place."
    if trail.divergence is not None and window >= trail.divergence:
        return f"{held} Others pull the plain window away: it diverges."
    if trail.read is None:
        return held
    if window < trail.read:
        return f"{held} The window is still filling its cluster."
    return f"{held} The window holds {trail.shared.counts[window] / trail.count:.0%} of its cluster."


def ellipses(request: Request, **style: Any) -> list[marks.Mark]:
    """1 and 2 σ around each cluster. With one column they are intervals, across the stage's steps."""
    view, palette, drawn = scene(request), palette_of(request), []
    beyond = 10.0 * clustering(request).run.n_steps + 1000
    for cluster in trails(request).clusters:
        spread, colour = best_spread(cluster), palette(cluster.label)
        for sigmas in (1, 2):
            x, y = (ellipse_outline(spread.center, spread.covariance, view.basis, sigmas=sigmas) - view.offset).T
            if view.is_line:
                x, y = np.repeat([x.min(), x.max()], 2), np.array([-1, beyond, beyond, -1])
            drawn += [
                marks.curve(x, y, colour, width=0, fill=0.1, **style),
                marks.curve(x, y, width=1.5, dashed=sigmas == 2, **style),
            ]
    return drawn

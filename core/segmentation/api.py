"""`segment`."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from ..checks import as_length, as_points, as_weights, check_size
from ..engine import mean_shift
from ..numerics import centroids, common_cells, members, totals
from ..progress import Progress, ignore_progress, part_of
from ..run import Run, StepState, Stop, Window, assemble, extend, merge_cells
from ..types import Floats, Ints
from .joint_shift import MOST_STEPS, climb
from .regions import find_segments

KERNEL = "epanechnikov"
_COLOUR_CELL, _JOINT_CELL = 0.25, 0.6
"""The sides of the cells in which pixels are pooled, in bandwidths."""
_BLOCK_PIXELS = 32
_MOST_GRID = 50_000_000


def segment(
    colours: ArrayLike,
    *,
    bandwidth: float = 12.0,
    spatial_bandwidth: float | None = None,
    pixels: ArrayLike | None = None,
    weights: ArrayLike | None = None,
    progress: Progress = ignore_progress,
) -> Run:
    """Segment a picture by mean shift with the Epanechnikov kernel, on colour alone or on colour and position.

    Pixels that are alike to within a fraction of the bandwidths are pooled, and share a path.

    Parameters
    ----------
    colours : array_like of shape (height, width, channels), or (n, channels) with `pixels`
        The picture, best in L*a*b* as `data.Picture` has it.
    bandwidth : float
        The window's radius in colour.
    spatial_bandwidth : float, optional
        Its radius in pixels. With it a segment is connected, and those under a quarter of its square join a neighbour.
        Without it a segment is all the pixels whose colours climb to one mode, wherever they are.
    pixels : array_like of int, of shape (n, 2), optional
        The column and the row of each colour, for a picture that has holes.
    weights : array_like of shape (n,), optional
        How much each pixel counts.
    progress : callable, optional
        Called with the fraction done. Raise from it to stop.

    Returns
    -------
    Run
        With a row for each pixel, in reading order. Its positions and modes are colours.

    Examples
    --------
    >>> stripes = np.array([[[20], [21], [80], [20]]] * 2)
    >>> core.segment(stripes).labels.reshape(2, 4).tolist()
    [[0, 0, 1, 0], [0, 0, 1, 0]]
    >>> core.segment(stripes, spatial_bandwidth=2).labels.reshape(2, 4).tolist()
    [[0, 0, 2, 1], [0, 0, 2, 1]]
    """
    points, places = _as_pixels(colours, pixels)
    check_size(points)
    masses = as_weights(weights, len(points)).copy()
    bandwidth = as_length("The colour bandwidth", bandwidth)
    if np.ptp(points, axis=0).max() > 500 * bandwidth:
        raise ValueError("The colour bandwidth is too small beside the range of the colours. Use a larger one.")
    if spatial_bandwidth is None:
        run = _on_colour(points, masses, bandwidth, progress)
    elif as_length("The spatial bandwidth", spatial_bandwidth) < 1:
        raise ValueError("The spatial bandwidth is under one pixel, so no pixel has a neighbour. Use a larger one.")
    else:
        run = _with_position(points, masses, places, bandwidth, float(spatial_bandwidth), progress)
    return replace(run, weights=None) if weights is None else run


def _as_pixels(colours: ArrayLike, pixels: ArrayLike | None) -> tuple[Floats, Ints]:
    shape = np.shape(colours)
    if pixels is None:
        if len(shape) != 3:
            raise ValueError(f"A picture has a height, a width and channels, not the shape {shape}. Or give `pixels`.")
        rows, columns = np.divmod(np.arange(shape[0] * shape[1]), shape[1])
        return as_points(np.reshape(colours, (len(rows), shape[2]))).copy(), np.column_stack([columns, rows])
    points, places = as_points(colours).copy(), np.asarray(pixels)
    if places.shape != (len(points), 2) or places.dtype.kind not in "iu":
        raise ValueError(f"Give a whole column and row for each of the {len(points):,} pixels.")
    places = places.astype(np.intp) - places.min(axis=0).astype(np.intp)
    if np.prod(places.max(axis=0) + 1.0) > _MOST_GRID:
        raise ValueError(f"The pixels are spread over more than {_MOST_GRID:,} places. Scale the picture down.")
    return points, places


def _on_colour(points: Floats, masses: Floats, bandwidth: float, progress: Progress) -> Run:
    pool = merge_cells(points, masses, _COLOUR_CELL * bandwidth, np.zeros(points.shape[1]))
    run = mean_shift(pool.places, weights=pool.masses, kernel=KERNEL, bandwidth=bandwidth, progress=progress)
    return replace(extend(run, points, masses, pool.parent), approximation=_pooling(pool))


def _with_position(
    points: Floats, masses: Floats, pixels: Ints, bandwidth: float, spatial: float, progress: Progress
) -> Run:
    joint = np.column_stack([pixels / spatial, points / bandwidth])
    pool = merge_cells(joint, masses, _JOINT_CELL, np.zeros(joint.shape[1]))
    steps = list(climb(pool, max(1.5, _BLOCK_PIXELS / spatial), part_of(progress, 0, 0.8)))
    mode_of = np.arange(len(steps[-1].places))
    for state in (*reversed(steps), pool):
        mode_of = mode_of[state.parent]
    segments = find_segments(pixels, mode_of, steps[-1].places[:, 2:], spatial**2 / 4)

    states = [StepState(points, masses, np.arange(len(points)))]
    window, place_of, segment_of = Window(KERNEL, bandwidth), pool.parent, segments
    # A run's groups only merge, so a place whose pixels end in several segments is stored once for each.
    for state in steps:
        place_of = state.parent[place_of]
        parent = common_cells(place_of, segment_of)
        place_of, segment_of = place_of[kept := members(parent)], segment_of[kept]
        states.append(
            StepState(state.places[place_of, 2:] * bandwidth, totals(parent, states[-1].masses), parent, window)
        )
    means = centroids(points, masses, segments)
    states.append(StepState(means, totals(segments, masses), segment_of, Window(statistic="join")))
    stop: Stop = "converged" if len(steps) < MOST_STEPS else "limit"
    return assemble(points, masses, states, stop=stop, approximation=_pooling(pool))


def _pooling(pool: StepState) -> str:
    return f"The {len(pool.parent):,} pixels were pooled into {len(pool.places):,} weighted points."

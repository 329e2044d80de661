"""`mean_shift`, and the checks of its options."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from ..checks import LARGEST, as_length, as_points, as_weights, as_whole, check_size, column_names
from ..kde import choose_bandwidth, kernel_named
from ..progress import Progress, ignore_progress
from ..run import Run, Window
from ..types import Floats
from .iterate import Task
from .sinks import Sink
from .strategy import path_ends, run_as_size_allows

MOST_STEPS = 5_000


def mean_shift(
    points: ArrayLike,
    *,
    bandwidth: float | None = None,
    kernel: str = "gaussian",
    k: int | None = None,
    statistic: str = "mean",
    blurring: bool = False,
    weights: ArrayLike | None = None,
    radius: float | None = None,
    steps: int | None = None,
    sinks: Sequence[tuple[ArrayLike, float]] = (),
    crystallise: bool = False,
    progress: Progress = ignore_progress,
) -> Run:
    """Move every point to the centre of its neighbourhood, again and again, and keep every path.

    Up to 2,000 distinct rows the run is exact. Above that, `Run.approximation` says what was traded for speed.

    Parameters
    ----------
    points : array_like of shape (n, d)
        One row a point. A flat sequence is one column.
    bandwidth : float, optional
        The kernel's width h, in the units of `points`. By default `choose_bandwidth` gives it.
    kernel : {"gaussian", "flat", "epanechnikov", "biweight"}
        For the Gaussian h is the standard deviation, and for the others the radius.
    k : int, optional
        Use the K nearest neighbours in place of a kernel.
    statistic : {"mean", "median"}
        The centre of the K neighbours.
    blurring : bool
        Whether the moved points attract, in place of the original data.
    weights : array_like of shape (n,), optional
        How many observations each row stands for.
    radius : float, optional
        The distance at which a Gaussian is cut off.
    steps : int, optional
        Take exactly this many steps. By default the run stops when it converges, or when Gaussian blurring has
        collapsed each cluster.
    sinks : sequence of (centre, radius)
        Balls that absorb the points that enter them.
    crystallise : bool
        With blurring, freeze each cluster as it collapses.
    progress : callable, optional
        Called with the fraction done. Raise from it to stop.

    Returns
    -------
    Run
        The clusters and every point's path.

    Examples
    --------
    >>> run = core.mean_shift([0, 1, 2, 10, 11, 12], bandwidth=1.5)
    >>> run.labels.tolist(), run.modes.round(2).tolist()
    ([0, 0, 0, 1, 1, 1], [[1.0], [11.0]])
    """
    data = as_points(points)
    check_size(data)
    masses = as_weights(weights, len(data))
    window = as_window(
        data, masses, bandwidth=bandwidth, kernel=kernel, radius=radius, k=k, statistic=statistic, blurring=blurring
    )
    task = Task(window, as_steps(steps), as_sinks(sinks, data.shape[1]), bool(crystallise))
    # The run outlives the call, and the caller may go on to change the arrays.
    data = data.copy() if data is points or data.base is not None else data
    run = run_as_size_allows(data, masses.copy(), task, progress)
    progress(1.0)
    return replace(run, weights=None if weights is None else run.weights, columns=column_names(points), climb=path_ends)


def as_window(
    points: Floats,
    masses: Floats,
    *,
    bandwidth: float | None,
    kernel: str,
    radius: float | None,
    k: int | None,
    statistic: str,
    blurring: bool,
) -> Window:
    shape = kernel_named(kernel)
    if statistic not in ("mean", "median"):
        raise ValueError(f"The statistic must be 'mean' or 'median', not {statistic!r}.")
    if k is not None:
        if bandwidth is not None or radius is not None:
            raise ValueError("K neighbours take no bandwidth or radius. Give either K or a bandwidth.")
        # With blurring, a point is not its own neighbour.
        most = int(masses.sum() * (1 + 1e-12)) - bool(blurring)
        if most < 1:
            raise ValueError("There are too few rows to have neighbours. Use a bandwidth instead of K.")
        return Window(k=as_whole("K", k, 1, most), statistic=statistic, blurring=bool(blurring))
    if statistic == "median":
        raise ValueError("The median needs K neighbours. Give K, or use the mean with a kernel.")
    if radius is not None:
        if shape.bounded:
            raise ValueError(f"The {kernel} kernel ends at its bandwidth. Leave out the radius, or use the Gaussian.")
        radius = as_length("The radius", radius)
    bandwidth = as_length("The bandwidth", choose_bandwidth(points, kernel, masses) if bandwidth is None else bandwidth)
    if max(points.max(), -points.min()) > LARGEST * min(bandwidth, radius or bandwidth):
        raise ValueError("The window is vanishingly small beside the data. Use a larger bandwidth or radius.")
    return Window(kernel, bandwidth, radius, blurring=bool(blurring))


def as_steps(steps: int | None) -> int | None:
    return None if steps is None else as_whole("The number of steps", steps, 0, MOST_STEPS)


def as_sinks(sinks: Sequence[tuple[ArrayLike, float]], n_columns: int) -> tuple[Sink, ...]:
    advice = f"Give each sink as (centre, radius), with a centre of {n_columns} finite numbers."
    try:
        pairs = [(np.asarray(center, dtype=np.float64).reshape(n_columns), radius) for center, radius in sinks]
    except (TypeError, ValueError):
        raise ValueError(advice) from None
    if not all((np.abs(center) <= LARGEST).all() for center, _ in pairs):
        raise ValueError(advice)
    return tuple(Sink(center, as_length("A sink's radius", radius)) for center, radius in pairs)

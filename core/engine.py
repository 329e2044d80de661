"""Mean shift."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from .bandwidth import choose_bandwidth
from .history import assemble
from .inputs import Progress, as_points, as_weights, ignore_progress
from .kernels import kernel_named
from .neighbours import neighbour_step
from .run import Run, Stop
from .swarm import Swarm, Window, cell_codes, centroids, gather


def shrink(swarm: Swarm, *, k: int, tolerance: float, limit: int, progress: Progress = ignore_progress) -> list[Swarm]:
    """The blurring K-median steps after `swarm`, until no coordinate moves more than `tolerance`, or `limit` steps."""
    window = Window(k=k, statistic="median", blurring=True)
    swarms = []
    for step in range(limit):
        progress(step / limit)
        moved = neighbour_step(swarm.places, swarm.places, swarm.masses, k, "median", True)[0]
        move = np.abs(moved - swarm.places).max()
        swarm = gather(moved, swarm.masses, window)
        swarms.append(swarm)
        if move <= tolerance:
            break
    return swarms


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
    """Move every point to the centre of its neighbourhood, again and again, and keep the paths."""
    data = as_points(points)
    masses = as_weights(weights, len(data))
    shape = kernel_named(kernel)
    if sinks or crystallise:
        raise NotImplementedError
    h = bandwidth or choose_bandwidth(data, kernel, masses)
    window = Window(k=k, statistic=statistic, blurring=blurring) if k else Window(kernel, h, radius, blurring=blurring)
    swarms = [gather(data, masses)]
    stop: Stop = "limit" if steps is None else "requested"
    collapse = None
    for step in range(500 if steps is None else steps):
        progress(step / 500)
        swarm = swarms[-1]
        source = swarm if blurring else swarms[0]
        if k:
            moved = neighbour_step(swarm.places, source.places, source.masses, k, statistic, blurring)[0]
        else:
            squared = sum((a[:, None] - b) ** 2 for a, b in zip(swarm.places.T, source.places.T, strict=True))
            pull = shape.weight(squared / h**2) * source.masses * (squared <= (radius or np.inf) ** 2)
            moved = pull @ source.places / pull.sum(axis=1, keepdims=True)
        move = np.abs(moved - swarm.places).max()
        if not (k and statistic == "median"):
            codes = cell_codes(moved, 1e-4 * h, turn=step)
            moved = centroids(moved, swarm.masses, codes)[codes]
        swarms.append(gather(moved, swarm.masses, window))
        if blurring and not k and not shape.bounded and collapse is None:
            gaps = np.linalg.norm(swarms[-1].places[:, None] - swarms[-1].places, axis=2)
            if not ((gaps > 0.01 * h) & (gaps <= h)).any():
                collapse = step + 1
        if steps is None and (collapse or move <= 1e-4 * h):
            stop = "collapsed" if collapse else "converged"
            break
    run = assemble(data, None if weights is None else masses, swarms, stop=stop)
    if not (k and blurring and statistic == "median"):
        gaps = np.linalg.norm(run.modes[:, None] - run.modes, axis=2)
        leader = (gaps <= (h if k or shape.bounded else 0.1 * h)).argmax(axis=1)
        run = assemble(
            data, run.weights, swarms, stop=stop, labels=np.unique(leader, return_inverse=True)[1][run.labels]
        )
    return replace(run, collapse_step=collapse)

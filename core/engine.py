"""Mean shift: exact for small data, approximate for large, and on a sample where even that would take too long."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from .blocks import FEW_COLUMNS, pair_work
from .climb import Task, climb
from .history import extend
from .inputs import Floats, Progress, as_points, as_weights, ignore_progress, part_of
from .loop import Motion
from .meter import Meter, TooMuchWork
from .options import as_sinks, as_steps, as_window, check_size
from .rules import NeighbourRule
from .run import Run
from .sampling import Sampler
from .swarm import Swarm, Window, gather

EXACT_ROWS = 2_000
_STEP_WORK = 4e8
_RUN_WORK = 3e9
_MOST_DIRECT_ROWS = 100_000
"""Beyond this, only the lattice can serve every row."""
_LARGEST_SAMPLE = 20_000
_FEWEST_NEIGHBOURS = 10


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

    The neighbourhood is a `kernel` with a `bandwidth` (chosen from the data by default; a Gaussian may be cut off at
    `radius`), or the `k` nearest neighbours with their mean or median as `statistic`. With `blurring` the moved points
    attract, instead of the original data. `weights` are frequencies.

    The run stops once it converges, or once Gaussian blurring has collapsed each cluster; `steps` asks for exactly that
    many instead. Each of `sinks`, a centre and a radius, absorbs the points that enter it. With blurring, `crystallise`
    freezes each cluster as it collapses.

    Up to 2,000 distinct rows the run is exact. Above that, `approximation` says what was traded for speed, if anything.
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
    run = _within_budget(data, masses.copy(), task, progress)
    progress(1.0)
    return replace(run, weights=None) if weights is None else run


def shrink(swarm: Swarm, *, k: int, tolerance: float, limit: int, progress: Progress = ignore_progress) -> list[Swarm]:
    """The blurring K-median steps after `swarm`, until no coordinate moves more than `tolerance`, or `limit` steps."""
    meter = Meter(progress)
    motion = Motion(swarm, NeighbourRule(Window(k=k, statistic="median", blurring=True), swarm.places, meter), meter)
    swarms: list[Swarm] = []
    while len(swarms) < limit and motion.largest_move > tolerance:
        swarms.append(motion.advance())
    return swarms


def _within_budget(points: Floats, masses: Floats, task: Task, progress: Progress) -> Run:
    (n_rows, n_columns), by_neighbours = points.shape, task.window.k is not None
    meter = Meter(part_of(progress, 0, 0.8))
    if few := _few_places(points, masses):
        return climb(points, masses, task, meter, few)
    size = float(min(n_rows, _LARGEST_SAMPLE))
    if n_rows <= _MOST_DIRECT_ROWS or (n_columns <= FEW_COLUMNS and not by_neighbours):
        meter.allow(_STEP_WORK, _RUN_WORK + 1000 * n_rows * n_columns * (n_columns <= FEW_COLUMNS))
        try:
            return climb(points, masses, task, meter)
        except TooMuchWork as refusal:
            size = min(size, _smaller(n_rows, refusal))
    if n_columns > FEW_COLUMNS:
        # In many columns, finding each row's nearest sampled row can take a look at every pair.
        size = min(size, _RUN_WORK / n_rows / pair_work(n_columns) * max(1, 12 / n_columns))
    sampler = Sampler(points, masses)
    while True:
        size = max(size, EXACT_ROWS / 2)
        meter.allow(*((_STEP_WORK / 2, _RUN_WORK / 2) if size > EXACT_ROWS / 2 else (np.inf, np.inf)))
        try:
            run, note = _on_sample(points, sampler, int(round(size, -2)), task, meter)
        except TooMuchWork as refusal:
            size = _smaller(size, refusal)
            continue
        whole = extend(run, points, masses, approximation=note, progress=part_of(progress, 0.8, 1))
        return replace(whole, windows=(task.window,))


def _smaller(n_rows: float, refusal: TooMuchWork) -> float:
    """Work grows with the square of the rows."""
    return 0.65 * n_rows / np.sqrt(refusal.excess)


def _few_places(points: Floats, masses: Floats) -> Swarm | None:
    """The distinct rows, if they are few enough for an exact run. Samples of growing size say no cheaply."""
    for size in (EXACT_ROWS + 100, 20 * EXACT_ROWS):
        rows = slice(0, len(points) // size * size, max(1, len(points) // size))
        if len(points) > size and len(Sampler(points[rows], np.ones(size)).rows) > EXACT_ROWS:
            return None
    swarm = gather(points, masses)
    return swarm if len(swarm.places) <= EXACT_ROWS else None


def _on_sample(points: Floats, sampler: Sampler, size: int, task: Task, meter: Meter) -> tuple[Run, str]:
    """A run on about `size` rows, and the sentence that says so."""
    k, rows, masses = task.window.k, sampler.rows, sampler.masses
    if len(rows) > size:
        rows, masses = sampler.draw(size)
        if k is not None:
            # The same share of the rows makes a window of the same size, unless too few are left to average.
            k = min(max(round(k * size / sampler.masses.sum()), min(k, _FEWEST_NEIGHBOURS)), size - 1)
    task = replace(task, window=replace(task.window, k=k))
    run = climb(points[rows], masses, task, meter, _few_places(points[rows], masses))
    return run, (
        f"A sample of {len(rows):,} of the {len(points):,} rows was clustered{f' with K = {k:,}' if k else ''}, "
        "and every row follows the nearest sampled one."
    )

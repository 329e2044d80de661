"""One point's window, its neighbours and their weights at every step."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from ..checks import as_weights
from ..numerics import float_slack, sample_rows, seeded, totals
from ..progress import Progress, Work, ignore_progress
from ..run import Run, Window, gather
from ..types import Floats, Ints
from .kernel_direct import DirectSums
from .knn_step import neighbour_centres, take_neighbours, weighted_medians
from .rules import SETTLED, STEP_LIMIT

MOST_NEIGHBOURS = 300
_PAIRS = 10_000_000
"""Past this many rows times steps, fixed data are represented by a sample."""
_MOST_SOURCES = 20_000
_GAUSSIAN_REACH = 2.0


@dataclass(frozen=True)
class Pull:
    """What acts on the point at one step."""

    position: Floats
    target: Floats
    """Where the rule sends it. For a mean, this is `weighted_sum / total_weight`, unless the point is frozen."""
    reach: float
    """The radius of the window. A Gaussian without a cut-off has no edge, and is drawn at two bandwidths."""
    total_weight: float
    weighted_sum: Floats
    count: int
    """The rows within `reach`; for K neighbours, K."""
    rows: Ints
    """The heaviest neighbours, heaviest first."""
    weights: Floats


@dataclass(frozen=True)
class _Sources:
    """What attracts at one step, and the place of each row that may be listed."""

    places: Floats
    masses: Floats
    rows: Ints
    place_of_row: Ints


def follow_point(
    run: Run,
    row: int,
    *,
    among: ArrayLike | None = None,
    steps: Iterable[int] | None = None,
    progress: Progress = ignore_progress,
) -> tuple[Pull, ...]:
    """One row's window, neighbours and weights at each step.

    In an approximate run a target is within the run's accuracy of the next position, not equal to it.

    Parameters
    ----------
    run : Run
        From any method.
    row : int
        The row to follow.
    among : array_like of int, optional
        The rows that may be listed as neighbours. By default, all.
    steps : iterable of int, optional
        By default, all.
    progress : callable, optional
        Called with the fraction done. Raise from it to stop.

    Returns
    -------
    tuple of Pull
        What acts on the row at each step.

    Examples
    --------
    >>> run = core.mean_shift([0, 1, 2, 10, 11, 12], bandwidth=3, kernel="flat")
    >>> core.follow_point(run, 0)[0].target.tolist()
    [1.0]
    """
    n_rows = len(run.points)
    if not isinstance(row, int | np.integer) or not 0 <= row < n_rows:
        raise ValueError(f"There is no row {row}. The rows are numbered from 0 to {n_rows - 1}.")
    listed = np.arange(n_rows) if among is None else np.asarray(among, dtype=np.intp).ravel()
    if len(listed) and not 0 <= listed.min() <= listed.max() < n_rows:
        raise ValueError(f"The rows to list must be numbered from 0 to {n_rows - 1}.")
    chosen = list(range(run.n_steps + 1) if steps is None else steps)
    size = max(_MOST_SOURCES, _PAIRS // max(len(chosen), 1))
    listed = listed[sample_rows(len(listed), size)]
    weights = as_weights(run.weights, n_rows)
    pulls: list[Pull] = []
    fixed = None
    for step in chosen:
        progress(len(pulls) / len(chosen))
        position = run.positions(step, [row])[0]
        window = run.window(step)
        if window.blurring or window.statistic == "join":
            sources = _moved_sources(run, step, listed)
        else:
            fixed = fixed or _fixed_sources(run, listed, size)
            sources = _still_attracting(run, step, *fixed)
        following = min(step + 1, run.n_steps)
        onward = run.positions(following, [row])[0]
        is_held = run.frozen(following, [row])[0] and np.array_equal(onward, position)
        told = onward if is_held or window.statistic in ("hop", "join") else None
        pulls.append(_pull(position, sources, window, weights, row, told))
    return tuple(pulls)


def follow_start(
    run: Run, start: Floats, *, among: Ints | None = None, progress: Progress = ignore_progress
) -> tuple[Pull, ...]:
    """What acts at each step on a point that begins anywhere and attracts nothing.

    On fixed data it climbs until it rests. The run must move its rows to a mean or a median.
    """
    listed = np.arange(len(run.points)) if among is None else among
    listed, weights = listed[sample_rows(len(listed), _MOST_SOURCES)], as_weights(run.weights, len(run.points))
    is_fixed = not run.window(0).blurring
    fixed = _fixed_sources(run, listed, _MOST_SOURCES) if is_fixed else None
    pulls: list[Pull] = []
    for count in range(STEP_LIMIT if is_fixed else run.n_steps + 1):
        progress(count / (count + run.n_steps + 1))
        step = min(count, run.n_steps)
        sources = _still_attracting(run, step, *fixed) if fixed else _moved_sources(run, step, listed)
        # The point is none of the rows, so no neighbour is left out as being the point itself.
        window = replace(run.window(step), blurring=False)
        pulls.append(pull := _pull(pulls[-1].target if pulls else start, sources, window, weights, -1, None))
        if is_fixed and np.linalg.norm(pull.target - pull.position) <= SETTLED * pull.reach / _GAUSSIAN_REACH:
            break
    return tuple(pulls)


def shifted(run: Run, step: int, places: Floats) -> Floats:
    """Where one step would send points at these places. The run must move its rows to a mean or a median."""
    window, nobody = run.window(step), np.arange(0)
    if window.blurring:
        sources = _moved_sources(run, step, nobody)
    else:
        sources = _still_attracting(run, step, *_fixed_sources(run, nobody, _MOST_SOURCES))
    if not sources.masses.any():
        return places
    state = gather(sources.places[sources.masses > 0], sources.masses[sources.masses > 0])
    if window.k is not None:
        return neighbour_centres(places, state.places, state.masses, window.k, window.statistic, False, Work())[0]
    kernel = window.scaled_kernel
    return DirectSums(state.places, state.masses, kernel, kernel.reach(True), False, Work()).means(places)[0]


def _moved_sources(run: Run, step: int, listed: Ints) -> _Sources:
    frame = run.frame(step)
    masses = frame.masses if frame.absorbed is None else frame.masses * ~frame.absorbed
    if frame.step == step:
        return _Sources(frame.places, masses, listed, frame.place_of(listed))
    later = next(later for later in run.frames if later.step > step)
    rows = frame.rows()
    onward = later.places[later.place_of(rows)] - frame.places
    places = frame.places + onward * ((step - frame.step) / (later.step - frame.step))
    return _Sources(places, masses, listed, frame.place_of(listed))


def _fixed_sources(run: Run, listed: Ints, size: int) -> tuple[_Sources, Ints]:
    """The data, or about `size` places that stand for them, and a row at each place."""
    start = run.frames[0]
    place_of_row = start.place_of(listed)
    kept = np.union1d(sample_rows(len(start.places), size), place_of_row)
    masses = start.masses[kept] * (start.masses.sum() / (start.masses[kept].sum() or 1.0))
    return _Sources(start.places[kept], masses, listed, kept.searchsorted(place_of_row)), start.rows()[kept]


def _still_attracting(run: Run, step: int, sources: _Sources, rows: Ints) -> _Sources:
    frame = run.frame(step)
    if frame.absorbed is None:
        return sources
    return replace(sources, masses=sources.masses * ~frame.absorbed[frame.place_of(rows)])


def _pull(position: Floats, sources: _Sources, window: Window, weights: Floats, row: int, told: Floats | None) -> Pull:
    offsets = np.subtract(sources.places.T, position[:, None], order="C")
    squared = np.einsum("ij,ij->j", offsets, offsets)
    if window.kernel is not None:
        kernel = window.scaled_kernel
        reach = window.radius or kernel.bandwidth * (1.0 if kernel.shape.bounded else _GAUSSIAN_REACH)
        shares = kernel.weight(squared / kernel.bandwidth**2) * (sources.masses > 0)
        taken = shares * sources.masses
        count = sources.masses @ (squared <= reach**2 * (1 + 2e-9))
    else:
        taken, reach = _neighbours(squared, sources, window)
        shares, count = taken / np.maximum(sources.masses, 1e-300), taken.sum()
    total = float(taken.sum())
    shift = offsets @ taken
    target = position + shift / total if total else position
    if window.statistic == "median" and total:
        used = np.flatnonzero(taken)
        target = weighted_medians(sources.places[used], taken[used])

    pulling = shares[sources.place_of_row] * weights[sources.rows]
    if window.k is not None and window.blurring:
        pulling = _without_self(pulling, sources, weights, row)
    heaviest = np.flatnonzero(pulling > 1e-8 * pulling.max(initial=0))
    if len(heaviest) > MOST_NEIGHBOURS:
        # Among equal weights the choice is spread over the window, since the order of the rows may mean something.
        heaviest = seeded().permutation(heaviest)
        heaviest = heaviest[np.argpartition(-pulling[heaviest], MOST_NEIGHBOURS)[:MOST_NEIGHBOURS]]
    heaviest = heaviest[np.argsort(-pulling[heaviest], kind="stable")]
    return Pull(
        position,
        target if told is None else told,
        reach,
        total,
        position * total + shift,
        round(count),
        sources.rows[heaviest],
        pulling[heaviest],
    )


def _neighbours(squared: Floats, sources: _Sources, window: Window) -> tuple[Floats, float]:
    """How much of each place is among the K nearest, and the distance to the last."""
    taken = np.zeros(len(squared))
    present = np.flatnonzero(sources.masses)
    if window.k is None or not len(present):
        return taken, 0.0
    state = gather(sources.places[present], sources.masses[present])
    distinct = np.empty((1, len(state.places)))
    distinct[0, state.parent] = squared[present]
    chosen, amounts, edge = take_neighbours(
        distinct, state.masses, window.k, window.blurring, len(state.places), float_slack(state.places)
    )
    taken[present] = (totals(chosen[0], amounts[0], len(state.places)) / state.masses)[state.parent]
    return taken * sources.masses, float(edge[0])


def _without_self(pulling: Floats, sources: _Sources, weights: Floats, row: int) -> Floats:
    """The point is not its own neighbour, so what its place gives comes from the others there."""
    own = sources.rows == row
    if not own.any():
        return pulling
    place = sources.place_of_row[own][0]
    itself = min(weights[row], 1.0)
    pulling[own] *= 1 - itself / (weights[row] or 1.0)
    if sources.masses[place] > itself:
        pulling[sources.place_of_row == place] *= sources.masses[place] / (sources.masses[place] - itself)
    return pulling

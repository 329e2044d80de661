"""Mean shift across a range of bandwidths or K, to show which answers last and which scores best."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import groupby, pairwise

import numpy as np
from numpy.typing import ArrayLike

from ..checks import EXACT_ROWS, as_points, as_weights
from ..engine import mean_shift
from ..kde import choose_bandwidth
from ..numerics import adjusted_rand_of_codes, count_observations, sample_rows
from ..progress import Progress, ignore_progress, part_of
from ..run import Run
from ..types import Floats, Ints
from .mode_tree import Level, mode_tree
from .reduced_data import MOST_CELLS, WHOLE_ROWS, gridded, reduced

_DECADE = (1, 1.25, 1.6, 2, 2.5, 3.2, 4, 5, 6.3, 8)  # Round numbers, evenly spaced on a log scale.
MAIN_SHARE = 0.01
_SAME = 0.9  # The adjusted Rand index at which neighbouring candidates give the same answer.


@dataclass(frozen=True)
class Trial:
    value: float
    """The bandwidth or K (then an int), ready to pass to `mean_shift` on all rows."""
    clusters: int
    main_clusters: int
    """Those with more than one row and at least 1% of them all."""
    silhouette: float
    ch: float
    converged: bool


@dataclass(frozen=True)
class StableRange:
    """Every candidate from `low` to `high` gives much the same main clusters."""

    low: float
    high: float
    main_clusters: int


@dataclass(frozen=True, repr=False)
class Sweep:
    """What `sweep` found.

    Attributes
    ----------
    over : str
        "bandwidth" or "k".
    candidates : tuple of Trial
        By rising `value`. Each has its `clusters`, `main_clusters`, `silhouette`, `ch` and `converged`.
    stable : tuple of StableRange
        The stretches, from `low` to `high`, over which the main clusters stay much the same.
    best : Trial or None
        The highest Silhouette among those with two main clusters or more: splitting off outliers does not count.
    approximation : str or None
        None if every candidate is exact, and otherwise a sentence on how it is not.
    tree : tuple of Level
        For each candidate, the `modes` and `shares` of its largest clusters, and their `parents` at the next.

    Examples
    --------
    >>> core.sweep([0, 1, 2, 10, 11, 12]).best.clusters
    2
    """

    over: str
    candidates: tuple[Trial, ...]
    stable: tuple[StableRange, ...]
    best: Trial | None
    approximation: str | None
    tree: tuple[Level, ...]

    def __repr__(self) -> str:
        best = f"best at {self.best.value:g} with {self.best.clusters} clusters" if self.best else "no split"
        return f"Sweep({len(self.candidates)} values of {self.over}, {best})"


def sweep(
    points: ArrayLike,
    *,
    over: str = "bandwidth",
    kernel: str = "gaussian",
    statistic: str = "mean",
    blurring: bool = False,
    radius: float | None = None,
    weights: ArrayLike | None = None,
    progress: Progress = ignore_progress,
) -> Sweep:
    """Try values of "bandwidth" or "k", from one that shatters the data to one that makes them a single cluster.

    Parameters
    ----------
    points : array_like of shape (n, d)
        One row a point. A flat sequence is one column.
    over : {"bandwidth", "k"}
        What to vary.
    kernel, statistic, blurring, radius, weights, progress : optional
        As for `mean_shift`.

    Returns
    -------
    Sweep
        The scores at each value, and the ranges over which an answer lasts.

    Examples
    --------
    >>> points = data.load_sample("blobs", size=200).frame[["x", "y"]]
    >>> len(core.mean_shift(points, bandwidth=core.sweep(points).best.value).modes)
    4
    """
    if over not in ("bandwidth", "k"):
        raise ValueError(f'A sweep is over "bandwidth" or "k", not {over!r}.')
    data = as_points(points)
    masses = as_weights(weights, len(data))
    if over == "k":
        values, start = _k_values(masses.sum())
        few = reduced(data, masses, EXACT_ROWS, EXACT_ROWS, part_of(progress, 0, 0.1))
    else:
        present = np.flatnonzero(masses)
        rows = present[sample_rows(len(present), EXACT_ROWS)]
        start = choose_bandwidth(data[rows], kernel, masses[rows])
        size = MOST_CELLS if data.shape[1] <= 2 else WHOLE_ROWS
        few = gridded(data, masses, start) or reduced(data, masses, size, WHOLE_ROWS, part_of(progress, 0, 0.1))
        is_few = len(few.pool.points) <= EXACT_ROWS and not few.is_pooled
        # On many points, narrow windows are the slowest by far; pooled points could not resolve them either.
        values = _round_numbers(start / (30 if is_few else 5), start * 10)

    def run_on(table: Floats, frequencies: Floats, value: float, watch: Progress) -> Run:
        return mean_shift(
            table,
            bandwidth=value if over == "bandwidth" else None,
            k=int(value) if over == "k" else None,
            kernel=kernel,
            statistic=statistic,
            blurring=blurring,
            radius=radius,
            weights=frequencies,
            progress=watch,
        )

    pool = few.pool
    run_at = partial(run_on, pool.points, pool.masses)
    outcomes = _walk(values, start, run_at, count_observations(masses), part_of(progress, 0.1, 0.7))
    scores = few.scores([outcome.labels for outcome in outcomes], EXACT_ROWS, part_of(progress, 0.7, 0.8))
    candidates = tuple(
        Trial(o.value, int(o.labels.max()) + 1, o.main_clusters, float(silhouette), float(ch), o.converged)
        for o, silhouette, ch in zip(outcomes, *scores, strict=True)
    )
    note = "The scores are estimated from a sample." if few.is_pooled or len(pool.points) > EXACT_ROWS else None
    best = _best(candidates, 0.01 if note else 1e-3)
    if few.is_pooled:
        checked = min(outcomes, key=lambda outcome: abs(outcome.value - (best.value if best else start)))
        whole = run_on(few.rows, few.row_weights, checked.value, part_of(progress, 0.8, 1))
        agreement = adjusted_rand_of_codes(checked.labels[pool.cell_of], whole.labels, few.row_weights)
        note = (
            f"This sweep pooled the {len(data):,} rows into {len(pool.points):,} weighted points. At "
            f"{checked.value:g}, that agrees with the run on the table at an adjusted Rand index of {agreement:z.2f}. "
            f"{note}"
        )
    tree = mode_tree([each.labels for each in outcomes], [each.modes for each in outcomes], pool.masses)
    return Sweep(over, candidates, _stable(outcomes, pool.masses), best, note, tree)


def _round_numbers(low: float, high: float) -> list[float]:
    exponents = range(int(np.floor(np.log10(low))), int(np.floor(np.log10(high))) + 1)
    values = (float(f"{digits}e{exponent}") for exponent in exponents for digits in _DECADE)
    return [value for value in values if low <= value <= high]


def _k_values(total: float) -> tuple[list[float], float]:
    if total < 3:
        raise ValueError("Choosing K needs at least 3 rows, or weights that add up to 3. Choose a bandwidth instead.")
    # Fewer than 1% of the rows would be only a handful of pooled points.
    least = max(2 if total > 5 else 1, total / 100)
    return sorted({int(value) for value in _round_numbers(least, total / 2)}), total / 10


@dataclass(frozen=True)
class _Outcome:
    value: float
    labels: Ints
    modes: Floats
    main_clusters: int
    converged: bool


def _walk(
    values: list[float], start: float, run_at: Callable[[float, Progress], Run], n: float, progress: Progress
) -> list[_Outcome]:
    """Up from `start` until one cluster is left, then down until the data shatter: nothing of use lies beyond."""
    rising, falling = [v for v in values if v >= start], [v for v in reversed(values) if v < start]
    outcomes: list[_Outcome] = []
    for leg in (rising, falling):
        for value in leg:
            run = run_at(value, part_of(progress, len(outcomes) / len(values), (len(outcomes) + 1) / len(values)))
            shares = run.sizes / run.sizes.sum()
            main = np.count_nonzero(shares >= max(MAIN_SHARE, 1.5 / n))
            outcomes.append(_Outcome(value, run.labels, run.modes, int(main), run.converged))
            is_shattered = shares[:20].sum() < 0.5 or len(shares) >= len(run.points)
            # A narrower kernel needs more steps, so stop at the first bandwidth that reaches the step limit.
            is_shattered |= not run.converged and run.window(0).k is None and len(shares) > 20
            if len(shares) == 1 if leg is rising else is_shattered:
                break
    return sorted(outcomes, key=lambda outcome: outcome.value)


def _stable(outcomes: list[_Outcome], weights: Floats) -> tuple[StableRange, ...]:
    def is_same(pair: tuple[_Outcome, _Outcome]) -> bool:
        a, b = pair
        return a.main_clusters == b.main_clusters >= 2 and adjusted_rand_of_codes(a.labels, b.labels, weights) >= _SAME

    stretches = [list(pairs) for same, pairs in groupby(pairwise(outcomes), is_same) if same]
    return tuple(StableRange(pairs[0][0].value, pairs[-1][1].value, pairs[0][0].main_clusters) for pairs in stretches)


def _best(candidates: tuple[Trial, ...], tolerance: float) -> Trial | None:
    scored = [c for c in candidates if c.main_clusters >= 2 and not np.isnan(c.silhouette)]
    if not scored:
        return None
    # Of several that tie, the middle one is the furthest from another answer.
    top = max(scored, key=lambda c: c.silhouette)
    tied = [c for c in scored if c.main_clusters == top.main_clusters and c.silhouette >= top.silhouette - tolerance]
    return tied[len(tied) // 2]

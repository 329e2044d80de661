"""Mean shift across a range of bandwidths or K, to show which answers last and which scores best."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import groupby, pairwise

import numpy as np
from numpy.typing import ArrayLike

from .agreement import adjusted_rand_of_codes
from .bandwidth import choose_bandwidth
from .engine import mean_shift
from .inputs import Floats, Ints, Progress, as_points, as_weights, ignore_progress, part_of, sample_rows
from .partitions import count_observations, stratified_sample
from .run import Run
from .sampled_silhouette import estimate_silhouettes
from .scores import calinski_harabasz
from .swarm import cell_codes, centroids, totals

SAMPLE_ROWS = 1500
_MOST_CELLS = 40_000
_DECADE = (1, 1.25, 1.6, 2, 2.5, 3.2, 4, 5, 6.3, 8)  # Round numbers, evenly spaced on a log scale.
_MAIN_SHARE = 0.01
_SAME = 0.9  # The adjusted Rand index at which neighbouring candidates give the same answer.


@dataclass(frozen=True)
class Candidate:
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


@dataclass(frozen=True)
class Sweep:
    over: str
    candidates: tuple[Candidate, ...]
    """By rising value."""
    stable: tuple[StableRange, ...]
    best: Candidate | None
    """The highest Silhouette among those with two main clusters or more: splitting off outliers does not count."""
    approximation: str | None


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
    """Try values of "bandwidth" or "k", from one that shatters the data to one that makes them a single cluster."""
    if over not in ("bandwidth", "k"):
        raise ValueError(f'A sweep is over "bandwidth" or "k", not {over!r}.')
    data = as_points(points)
    masses = as_weights(weights, len(data))
    if over == "k":
        values, start = _k_values(masses.sum())
        stand_in = _sampled(data, masses, SAMPLE_ROWS)
    else:
        present = np.flatnonzero(masses)
        rows = present[sample_rows(len(present), SAMPLE_ROWS)]
        start = choose_bandwidth(data[rows], kernel, masses[rows])
        size = _MOST_CELLS if data.shape[1] <= 2 else SAMPLE_ROWS
        stand_in = _pooled(data, masses, start) or _sampled(data, masses, size)
        values = _round_numbers(max(start / 30, stand_in.least_bandwidth), start * 10)

    def run_at(value: float, watch: Progress) -> Run:
        return mean_shift(
            stand_in.points,
            bandwidth=value if over == "bandwidth" else None,
            k=int(value) if over == "k" else None,
            kernel=kernel,
            statistic=statistic,
            blurring=blurring,
            radius=radius,
            weights=stand_in.weights,
            progress=watch,
        )

    outcomes = _walk(values, start, run_at, count_observations(masses), part_of(progress, 0, 0.9))
    partitions = [outcome.labels for outcome in outcomes]
    by_silhouette = estimate_silhouettes(stand_in.points, partitions, stand_in.weights, part_of(progress, 0.9, 1))
    candidates = tuple(
        Candidate(
            outcome.value,
            int(outcome.labels.max()) + 1,
            outcome.main_clusters,
            float(score),
            calinski_harabasz(stand_in.points, outcome.labels, weights=stand_in.weights),
            outcome.converged,
        )
        for outcome, score in zip(outcomes, by_silhouette, strict=True)
    )
    return Sweep(over, candidates, _stable(outcomes, stand_in.weights), _best(candidates), stand_in.note)


def _round_numbers(low: float, high: float) -> list[float]:
    exponents = range(int(np.floor(np.log10(low))), int(np.floor(np.log10(high))) + 1)
    values = (float(f"{digits}e{exponent}") for exponent in exponents for digits in _DECADE)
    return [value for value in values if low <= value <= high]


def _k_values(total: float) -> tuple[list[float], float]:
    if total < 3:
        raise ValueError("Choosing K needs at least 3 rows, or weights that add up to 3. Choose a bandwidth instead.")
    # Fewer than 1% of the rows would be only a handful of a sample.
    least = max(2 if total > 5 else 1, total / 100)
    return sorted({int(value) for value in _round_numbers(least, total / 2)}), total / 10


@dataclass(frozen=True)
class _StandIn:
    """Few enough weighted points to run many times. Their weights add up to the data's, so K needs no scaling."""

    points: Floats
    weights: Floats
    note: str | None
    least_bandwidth: float = 0.0


def _pooled(points: Floats, weights: Floats, bandwidth: float) -> _StandIn | None:
    """Cells keep every outlier and the true density, where a sample would have small modes of its own."""
    if len(points) <= _MOST_CELLS or points.shape[1] > 3:
        return None
    for diameter in (bandwidth / 40, bandwidth / 20, bandwidth / 10):
        cells = cell_codes(points, diameter / np.sqrt(points.shape[1]))
        points, weights = centroids(points, weights, cells), totals(cells, weights)
        if len(points) <= _MOST_CELLS:
            note = "For this sweep, rows much closer together than any of its bandwidths were pooled."
            return _StandIn(points[weights > 0], weights[weights > 0], note, 2 * diameter)
    return None


def _sampled(points: Floats, weights: Floats, size: int) -> _StandIn:
    sample = stratified_sample(np.zeros(len(points), dtype=np.intp), weights, size, size)
    note = (
        f"This sweep used {len(sample.rows):,} of the {len(points):,} rows. All of them may give other small clusters."
    )
    is_sampled = len(sample.rows) < np.count_nonzero(weights)
    return _StandIn(points[sample.rows], sample.stands_for, note if is_sampled else None)


@dataclass(frozen=True)
class _Outcome:
    value: float
    labels: Ints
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
            main = np.count_nonzero(shares >= max(_MAIN_SHARE, 1.5 / n))
            outcomes.append(_Outcome(value, run.labels, int(main), run.converged))
            is_shattered = shares[:20].sum() < 0.5 or len(shares) >= len(run.points)
            if len(shares) == 1 if leg is rising else is_shattered:
                break
    return sorted(outcomes, key=lambda outcome: outcome.value)


def _stable(outcomes: list[_Outcome], weights: Floats) -> tuple[StableRange, ...]:
    def is_same(pair: tuple[_Outcome, _Outcome]) -> bool:
        a, b = pair
        return a.main_clusters == b.main_clusters >= 2 and adjusted_rand_of_codes(a.labels, b.labels, weights) >= _SAME

    stretches = [list(pairs) for same, pairs in groupby(pairwise(outcomes), is_same) if same]
    return tuple(StableRange(pairs[0][0].value, pairs[-1][1].value, pairs[0][0].main_clusters) for pairs in stretches)


def _best(candidates: tuple[Candidate, ...]) -> Candidate | None:
    scored = [c for c in candidates if c.main_clusters >= 2 and not np.isnan(c.silhouette)]
    if not scored:
        return None
    # Of several that tie, the middle one is the furthest from another answer.
    top = max(c.silhouette for c in scored)
    tied = [c for c in scored if c.silhouette >= top - 1e-3]
    return tied[len(tied) // 2]

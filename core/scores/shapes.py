"""The check that Theorem 3.4 suggests: clusters that converge correctly pass through round normal shapes of equal size.

These are diagnostics, not a verdict.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import ArrayLike

from ..checks import as_weights
from ..numerics import cluster_moments, count_observations, mass_inside, stratified_sample
from ..progress import Progress, ignore_progress
from ..run import Run
from ..types import Floats, Ints

FEWEST_ROWS = 8
_ROWS_A_CLUSTER = 1000
_COLLAPSED = 0.01  # Of a cluster's deviation at step 0.
_AXES = 3


@dataclass(frozen=True)
class Shapes:
    """Each measure is clusters x steps, from 0 to 1, and NaN once the cluster has collapsed."""

    steps: Ints
    clusters: Ints
    """The largest clusters, of those with at least 8 rows."""
    roundness: Floats
    """1 for the same variance in every direction, 0 for a line."""
    normality: Floats
    """1 for a normal cluster of any proportions, about 0.7 for an even disc, 0 for a thin ring."""
    equality: Floats
    """The cluster's deviation against the median of the others', the smaller over the larger."""
    estimated_from: int | None
    """How many rows were sampled; None when every row of these clusters was used."""


def cluster_shapes(
    run: Run, *, steps: ArrayLike | None = None, largest: int = 8, progress: Progress = ignore_progress
) -> Shapes:
    """How round, how normal and how equal in size the `largest` clusters are at each of `steps` (by default, all)."""
    chosen = np.arange(run.n_steps + 1) if steps is None else np.unique(np.asarray(steps))
    weights = as_weights(run.weights, len(run.points))
    observations = np.bincount(run.labels, np.maximum(weights, weights > 0))
    clusters = np.flatnonzero(observations >= FEWEST_ROWS)[:largest]
    roundness, normality, deviations = np.full((3, len(clusters), len(chosen)), np.nan)
    # A constant column is no direction in which a cluster could be round.
    columns = np.flatnonzero((run.points != run.points[0]).any(axis=0))
    n_used = n_members = 0
    for i, cluster in enumerate(clusters):
        members = np.flatnonzero((run.labels == cluster) & (weights > 0))
        codes = np.zeros(len(members), dtype=np.intp)
        sample = stratified_sample(codes, weights[members], _ROWS_A_CLUSTER, _ROWS_A_CLUSTER)
        rows, n = members[sample.rows], count_observations(sample.weights)
        codes, shares = codes[: len(rows)], sample.stands_for / sample.stands_for.sum()
        n_used, n_members = n_used + len(rows), n_members + len(members)
        least = _COLLAPSED * np.sqrt(cluster_moments(run.points[rows], codes, shares * n)[1][0].trace())
        for j, step in enumerate(chosen.tolist()):
            progress((i + j / len(chosen)) / len(clusters))
            points = run.positions(step, rows)[:, columns]
            (mean,), (covariance,) = cluster_moments(points, codes, shares * n)
            deviations[i, j] = np.sqrt(covariance.trace())
            if deviations[i, j] > least > 0:
                roundness[i, j] = _roundness(covariance / covariance.trace(), n)
                normality[i, j] = _normality(points - mean, covariance, shares, n)
    equality = np.where(np.isnan(roundness), np.nan, _equality(deviations))
    return Shapes(chosen, clusters, roundness, normality, equality, n_used if n_used < n_members else None)


def _roundness(covariance: Floats, n: float) -> float:
    """The effective number of directions, (tr Σ)² / tr Σ², taken from 1..d to 0..1. `covariance` has trace 1."""
    d, freedom = len(covariance), n - 1
    if d == 1:
        return 1.0
    # Chance alone makes a sample's variances uneven: these estimates are unbiased for normal data.
    squares = float((covariance**2).sum())
    directions = (freedom + 1 - 2 * squares) / max(freedom * squares - 1, 1e-300)
    return float(np.clip((min(directions, d) - 1) / (d - 1), 0, 1))


def _normality(offsets: Floats, covariance: Floats, shares: Floats, n: float) -> float:
    """1 less the worst misfit to a normal: along each of the three longest axes, and in distance from the centre."""
    variances, axes = np.linalg.eigh(covariance)
    kept = np.flatnonzero(variances > 1e-10 * variances[-1])[-_AXES:]
    standard = offsets @ axes[:, kept] / np.sqrt(variances[kept])
    levels = [(1 + np.sign(column) * np.interp(np.abs(column), *_chi(1))) / 2 for column in standard.T]
    levels.append(np.interp(np.linalg.norm(standard, axis=1), *_chi(len(kept))))
    misfit = max(_kuiper(level, shares) for level in levels)
    by_chance = min(1.2 / np.sqrt(n), 0.5)
    return float(np.clip((1 - misfit) / (1 - by_chance), 0, 1))


def _kuiper(levels: Floats, shares: Floats) -> float:
    """The largest gap between the share of `levels` in an interval and the interval's length."""
    order = np.argsort(levels)
    excess = np.cumsum(shares[order]) - levels[order]
    return float(excess.max() - (excess - shares[order]).min())


@cache
def _chi(d: int) -> tuple[Floats, Floats]:
    """Radii, and the share of a standard normal in d columns that lies within each."""
    radii = np.linspace(1e-9, 7, 701)
    return radii, mass_inside(d, radii)


def _equality(deviations: Floats) -> Floats:
    if len(deviations) < 2:
        return np.full_like(deviations, np.nan)
    others = np.stack([np.median(np.delete(deviations, i, axis=0), axis=0) for i in range(len(deviations))])
    return np.minimum(deviations, others) / np.maximum(np.maximum(deviations, others), 1e-300)

"""`k_means` and `normal_mixture`."""

from __future__ import annotations

from dataclasses import replace
from numbers import Integral

import numpy as np
from numpy.typing import ArrayLike

from ..checks import as_points, as_weights, as_whole, check_size, column_names
from ..numerics import Sampler, seeded
from ..progress import Progress, ignore_progress, part_of
from ..types import Floats
from ..variance import Mixture, em
from .result import Fit, assemble_fit
from .steps import KMeans, NormalMixture, spread_centres

MOST_CLUSTERS = 256
FITTED_ROWS = 20_000
STARTS = 10
_MOST_STEPS = 500
_MOST_NUMBERS = 20_000_000
"""In the covariances of all steps together."""


def k_means(
    points: ArrayLike,
    n_clusters: int,
    *,
    start: int | ArrayLike | None = None,
    weights: ArrayLike | None = None,
    progress: Progress = ignore_progress,
) -> Fit:
    """Lloyd's k-means: give each row to its nearest centre, move each centre to the mean of its rows, and repeat.

    Above 20,000 distinct rows the centres are fitted to a sample, and then label every row.

    Parameters
    ----------
    points : array_like of shape (n, d)
        One row a point. A flat sequence is one column.
    n_clusters : int
        The number of centres.
    start : int or array_like of shape (n_clusters, d), optional
        The first centres, or a seed with which to draw them from the rows. By default, the best of ten k-means++ runs.
    weights : array_like of shape (n,), optional
        How many observations each row stands for.
    progress : callable, optional
        Called with the fraction done. Raise from it to stop.

    Returns
    -------
    Fit
        The clusters, and the centres at every step.

    Examples
    --------
    >>> core.k_means([0, 1, 2, 10, 11, 12], 2).modes.tolist()
    [[1.0], [11.0]]
    """
    return _run(KMeans, points, n_clusters, start, weights, progress)


def normal_mixture(
    points: ArrayLike,
    n_clusters: int,
    *,
    start: int | ArrayLike | None = None,
    weights: ArrayLike | None = None,
    progress: Progress = ignore_progress,
) -> Fit:
    """A mixture of normals with free covariances, fitted by EM. Each row's cluster is its likeliest.

    Above 20,000 distinct rows the mixture is fitted to a sample, and then labels every row.

    Parameters
    ----------
    points : array_like of shape (n, d)
        One row a point. A flat sequence is one column.
    n_clusters : int
        The number of normals. They start round and alike.
    start : int or array_like of shape (n_clusters, d), optional
        The first centres, or a seed with which to draw them from the rows. By default, the answer of `k_means`.
    weights : array_like of shape (n,), optional
        How many observations each row stands for.
    progress : callable, optional
        Called with the fraction done. Raise from it to stop.

    Returns
    -------
    Fit
        The clusters, and the mixture at every step.

    Examples
    --------
    >>> fit = core.normal_mixture([0, 1, 2, 8, 11, 14], 2)
    >>> fit.mixtures[-1].covariances.ravel().round(1).tolist()
    [0.7, 6.0]
    """
    return _run(NormalMixture, points, n_clusters, start, weights, progress)


def _run(
    kind: type[KMeans],
    points: ArrayLike,
    n_clusters: int,
    start: int | ArrayLike | None,
    weights: ArrayLike | None,
    progress: Progress,
) -> Fit:
    data = as_points(points).copy()
    check_size(data)
    masses = as_weights(weights, len(data)).copy()
    sampler = Sampler(data, masses)
    is_sampled = len(sampler.rows) > FITTED_ROWS
    rows, counts = sampler.draw(FITTED_ROWS) if is_sampled else (sampler.rows, sampler.masses)
    k = as_whole("The number of centres", n_clusters, 1, min(len(rows), MOST_CLUSTERS))
    # Every step works along the columns.
    method = kind(np.asfortranarray(data[rows]), counts * (masses.sum() / counts.sum()))
    steps = min(_MOST_STEPS, max(20, _MOST_NUMBERS // (k * data.shape[1] ** 2)))
    if start is None:
        best = _best_k_means(KMeans(method.points, method.weights), k, part_of(progress, 0, 0.5))
        centers = best[0 if kind is KMeans else -1].centers
    else:
        centers = _given_start(method, k, start)
    mixtures, losses = _iterate(method, centers, steps, part_of(progress, 0.5, 0.8))
    if kind is KMeans:
        mixtures = [method.around(mixture.centers) for mixture in mixtures]
    note = f"The centres were fitted to a sample of {FITTED_ROWS:,} of the {len(data):,} rows." if is_sampled else None
    fit = assemble_fit(
        data,
        None if weights is None else masses,
        mixtures,
        np.array(losses),
        method.judge,
        "limit" if len(mixtures) > steps else "converged",
        note,
        part_of(progress, 0.8, 1),
    )
    return replace(fit, run=replace(fit.run, columns=column_names(points)))


def _iterate(method: KMeans, centers: Floats, steps: int, progress: Progress) -> tuple[list[Mixture], list[float]]:
    """The mixture at each step, and the rows' mean loss under it."""
    losses, parts = [], method.weights / method.weights.sum()

    def share(mixture: Mixture) -> Floats:
        shares, loss = method.share(mixture)
        losses.append(float(loss @ parts))
        return shares

    def tolerance(mixture: Mixture) -> Floats:
        return method.tolerance * mixture.counts

    first = method.around(centers)
    return [first, *em(share(first), method.weights, method.fit, share, tolerance, steps, progress)], losses


def _best_k_means(method: KMeans, k: int, progress: Progress) -> list[Mixture]:
    random = seeded()
    starts = [spread_centres(method.points, method.weights, k, random) for _ in range(STARTS)]
    runs = (
        _iterate(method, centers, _MOST_STEPS, part_of(progress, tried / STARTS, (tried + 1) / STARTS))
        for tried, centers in enumerate(starts)
    )
    return min(runs, key=lambda run: run[1][-1])[0]


def _given_start(method: KMeans, k: int, start: int | ArrayLike) -> Floats:
    if isinstance(start, Integral):
        random = seeded(as_whole("The seed", start, 0, 2**32 - 1))
        chances = method.weights / method.weights.sum()
        return method.points[random.choice(len(chances), k, replace=False, p=chances)]
    centers, wanted = as_points(start).copy(), (k, method.points.shape[1])
    if centers.shape != wanted:
        raise ValueError(f"The start must have a row for each centre, so the shape {wanted}, not {centers.shape}.")
    return centers

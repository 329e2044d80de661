"""The exact Silhouette, of one labelling or of many from one pass over the distances."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ..checks import as_labels, as_points, as_weights
from ..numerics import Sample, common_cells, compact, count_observations, members, near_one
from ..progress import Progress, ignore_progress, part_of
from ..types import Floats, Ints
from .silhouette_table import MeanDistances, silhouette_values

_TABLE_CELLS = 4_000_000
_MOST_PROBES = 2048


def silhouette(
    points: ArrayLike, labels: ArrayLike, *, weights: ArrayLike | None = None, progress: Progress = ignore_progress
) -> float:
    """The mean Silhouette, exactly. Its time grows as n².

    Parameters
    ----------
    points : array_like of shape (n, d)
        One row a point. A flat sequence is one column.
    labels : array_like of shape (n,)
        Each row's cluster.
    weights : array_like of shape (n,), optional
        How many observations each row stands for.
    progress : callable, optional
        Called with the fraction done. Raise from it to stop.

    Returns
    -------
    float
        From −1 to 1. NaN unless there are from 2 to n − 1 clusters.

    Examples
    --------
    >>> round(core.silhouette([0, 1, 2, 10, 11, 12], [0, 0, 0, 1, 1, 1]), 3)
    0.866
    """
    return float(silhouettes(points, [labels], weights=weights, progress=progress)[0])


def silhouette_samples(
    points: ArrayLike, labels: ArrayLike, *, weights: ArrayLike | None = None, progress: Progress = ignore_progress
) -> Floats:
    """Each row's Silhouette.

    Parameters
    ----------
    points : array_like of shape (n, d)
        One row a point. A flat sequence is one column.
    labels : array_like of shape (n,)
        Each row's cluster.
    weights : array_like of shape (n,), optional
        How many observations each row stands for.
    progress : callable, optional
        Called with the fraction done. Raise from it to stop.

    Returns
    -------
    ndarray of shape (n,)
        0 for a row alone in its cluster, and NaN for a row of weight 0.

    Examples
    --------
    >>> core.silhouette_samples([0, 1, 5], [0, 0, 1]).round(2).tolist()
    [0.8, 0.75, 0.0]
    """
    data = as_points(points)
    return _silhouettes_by_row(data, [labels], as_weights(weights, len(data)), progress)[0]


def silhouettes(
    points: ArrayLike,
    partitions: Iterable[ArrayLike],
    *,
    weights: ArrayLike | None = None,
    progress: Progress = ignore_progress,
) -> Floats:
    """The exact mean Silhouette of each of many labellings, from one pass over the distances.

    It is fastest when each labelling only merges clusters of the one before, as the steps of a run do.
    """
    data = as_points(points)
    masses = as_weights(weights, len(data))
    values = _silhouettes_by_row(data, partitions, masses, progress)
    return values[:, masses > 0] @ masses[masses > 0] / masses.sum()


@dataclass(frozen=True)
class _Link:
    """How to reach a labelling: by merging the clusters of the one before it, or afresh from the finest groups."""

    index: int
    codes: Ints
    parent: Ints
    is_fresh: bool


def _silhouettes_by_row(points: Floats, partitions: Iterable[ArrayLike], weights: Floats, progress: Progress) -> Floats:
    rows = np.flatnonzero(weights)
    labellings = [compact(as_labels(labels, len(points))[rows]) for labels in partitions]
    values = np.full((len(labellings), len(points)), np.nan)
    points, weights = near_one(points[rows]), weights[rows]
    n_observations = count_observations(weights)
    finest, links = _plan({i: codes for i, codes in enumerate(labellings) if 2 <= codes.max() + 1 < n_observations})
    if not links:
        return values
    size = int(np.clip(_TABLE_CELLS // (finest.max() + 1), 16, _MOST_PROBES))
    for start in range(0, len(rows), size):
        block = slice(start, start + size)
        probes = Sample(rows[block], weights[block], weights[block])
        watch = part_of(progress, start / len(rows), min(1, block.stop / len(rows)))
        table = base = MeanDistances(points, weights, finest, points[block], progress=watch)
        if any(link.is_fresh for link in links):
            table = base.copy()
        for link in links:
            watch(1)
            if link.is_fresh:
                table = base.copy()
            table.merge(link.parent)
            own = link.codes[block]
            values[link.index, probes.rows] = silhouette_values(*table.own_and_nearest(own), table.masses[own], probes)
    return values


def _plan(labellings: dict[int, Ints]) -> tuple[Ints, list[_Link]]:
    """The groups that no labelling splits, and the way from those to each labelling, finest first."""
    ordered = sorted(labellings.items(), key=lambda item: -item[1].max())
    finest = ordered[0][1] if ordered else np.zeros(0, dtype=np.intp)
    for _, codes in ordered[1:]:
        if not _merges(finest, codes):
            finest = common_cells(finest, codes)
    links, before = [], finest
    for index, codes in ordered:
        is_fresh = not _merges(before, codes)
        links.append(_Link(index, codes, codes[members(finest if is_fresh else before)], is_fresh))
        before = codes
    return finest, links


def _merges(fine: Ints, coarse: Ints) -> bool:
    return bool((coarse[members(fine)][fine] == coarse).all())

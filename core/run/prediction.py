"""A run's labelled rows as a model: the cluster of a new row, and how well a row fits its cluster."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..checks import EXACT_ROWS
from ..numerics import RowIndex, centroids, find_rows, members, nearest, squared_lengths, stratified_sample, totals
from ..progress import Progress, ignore_progress, part_of
from ..types import Bools, Floats, Ints
from .basins import Basins, Density, LatticeBasins
from .state import StepState, gather, gather_if_few

NEIGHBOURS = 10
_MOST_EXACT = 10_000
"""More new rows than this climb as the rows of a large run do: on a lattice, or on joined paths."""
_COMPANY = 3
"""A row's isolation is the distance within which it has this many others."""
_SPACINGS, _RADII = 1.5, 0.8
"""A row is far if its isolation exceeds a multiple of its cluster's 95th percentile plus one of its median radius."""


@dataclass(frozen=True)
class Membership:
    """How well some rows fit the clusters of a run.

    Attributes
    ----------
    labels : ndarray of shape (m,)
        Each row's cluster.
    confidence : ndarray of shape (m,)
        The share of its 10 nearest rows that are in that cluster; of fewer, if the cluster has fewer.
    rivals : ndarray of shape (m,)
        The cluster of the nearest of those rows that is in another, or -1.
    remoteness : ndarray of shape (m,)
        Its distance from its third nearest row, as a multiple of the most that is ordinary in its cluster. Above 1
        the row `is_far`.

    Examples
    --------
    >>> run = core.mean_shift([0, 1, 2, 3, 20, 21, 22, 23], bandwidth=2)
    >>> fit = run.membership([1.5, 80])
    >>> fit.labels.tolist(), fit.is_far.tolist()
    ([0, 1], [False, True])
    """

    labels: Ints
    confidence: Floats
    rivals: Ints
    remoteness: Floats

    @property
    def is_far(self) -> Bools:
        return self.remoteness > 1


class LabelledRows:
    """The rows of a run. With a `density`, new rows climb it, if the rows are few or have few columns."""

    def __init__(self, points: Floats, weights: Floats | None, labels: Ints, density: Density | None) -> None:
        self._points, self._row_labels, self._density = points, labels, density
        # In units of a typical row, or under survey weights every row would be all of its own neighbours.
        self._masses = np.ones(len(points)) if weights is None else weights / np.median(weights[weights > 0])

    @cached_property
    def _few(self) -> StepState | None:
        return gather_if_few(self._points, self._masses, EXACT_ROWS)

    @cached_property
    def _distinct(self) -> StepState:
        return self._few or gather(self._points, self._masses)

    @cached_property
    def _labels(self) -> Ints:
        """Of the distinct rows."""
        return self._row_labels[members(self._distinct.parent)]

    @cached_property
    def _index(self) -> RowIndex:
        return RowIndex(self._distinct.places)

    @cached_property
    def _basins(self) -> Basins | None:
        if self._density is None or self._few is None:
            return None
        return Basins(self._distinct.places, self._distinct.masses, self._labels, self._density)

    @cached_property
    def _lattice_basins(self) -> LatticeBasins | None:
        if self._density is None:
            return None
        return LatticeBasins.if_affordable(self._points, self._masses, self._row_labels, self._density)

    def predict(self, points: Floats, progress: Progress) -> Ints:
        found = find_rows(points, self._points)
        labels = np.where(found < 0, -1, self._row_labels.take(found))
        ways = self._ways(len(points))
        for at, way in enumerate(ways):
            if len(new := np.flatnonzero(labels < 0)):
                labels[new] = way(points.take(new, axis=0), part_of(progress, at / len(ways), (at + 1) / len(ways)))
        return labels

    def _ways(self, n_points: int) -> list[Callable[[Floats, Progress], Ints]]:
        """Each labels the points that those before it left at -1."""
        if self._basins is None:
            return [self._lattice_basins, self._nearest_label] if self._lattice_basins else [self._vote]
        if n_points <= _MOST_EXACT:
            return [self._basins]
        return [self._lattice_basins or self._basins.near_ends, self._climb]

    def _climb(self, points: Floats, progress: Progress) -> Ints:
        assert self._density is not None
        assert self._basins is not None
        if self._density.climb is None or len(points) <= _MOST_EXACT:
            return self._basins(points, progress)
        ends, end_of = self._density.climb(points, self._distinct, self._density.window, part_of(progress, 0, 0.9))
        return self._basins(ends, part_of(progress, 0.9, 1))[end_of]

    def _nearest_label(self, points: Floats, progress: Progress) -> Ints:
        """For the few points that a lattice leaves, which are not worth an index."""
        return self._row_labels[nearest(points, self._points, progress=progress)]

    def _vote(self, points: Floats, progress: Progress) -> Ints:
        """The nearest rows vote, each by the inverse square of its distance."""
        labels = np.empty(len(points), dtype=np.intp)
        for some, listed in self._index.cells(points, progress):
            if not np.ptp(self._labels[listed]):
                labels[some] = self._labels[listed[0]]
                continue
            near, squared = self._index.neighbours(points.take(some, axis=0), listed, NEIGHBOURS)
            theirs = self._labels[near]
            labels[some] = theirs[:, 0]
            split = np.flatnonzero((theirs != theirs[:, :1]).any(axis=1))
            theirs, squared = theirs[split], squared[split].clip(np.finfo(float).tiny)
            votes = np.einsum("ijk,ik->ij", theirs[:, :, None] == theirs[:, None], squared[:, :1] / squared)
            labels[some[split]] = theirs[np.arange(len(split)), votes.argmax(axis=1)]
        return labels

    def own_membership(self, progress: Progress) -> Membership:
        """No row counts as its own neighbour."""
        fit = self.membership(self._distinct.places, self._labels, progress, are_own=True)
        return Membership(*(values[self._distinct.parent] for values in vars(fit).values()))

    def membership(self, points: Floats, labels: Ints, progress: Progress, *, are_own: bool = False) -> Membership:
        confidence, isolation, rivals = np.empty(len(points)), np.empty(len(points)), np.empty_like(labels)
        asked = (totals(self._labels, self._distinct.masses) - are_own).clip(1, NEIGHBOURS)[labels]
        for some, listed in self._index.cells(points, progress):
            near, squared = self._index.neighbours(points.take(some, axis=0), listed, NEIGHBOURS + 1)
            counts = (self._distinct.masses[near] - (are_own & (near == some[:, None]))).clip(0)
            passed, rows = counts.cumsum(axis=1), np.arange(len(some))
            taken = (asked[some, None] - passed + counts).clip(0, counts)
            is_other = (self._labels[near] != labels[some, None]) & (taken > 0)
            confidence[some] = 1 - (taken * is_other).sum(axis=1) / taken.sum(axis=1).clip(1e-300)
            rivals[some] = np.where(is_other.any(axis=1), self._labels[near[rows, is_other.argmax(axis=1)]], -1)
            isolation[some] = squared[rows, (passed < _COMPANY).sum(axis=1).clip(0, near.shape[1] - 1)]
        with np.errstate(over="ignore"):
            return Membership(labels, confidence, rivals, np.sqrt(isolation) / self._limits[labels])

    @cached_property
    def _limits(self) -> Floats:
        """For each cluster, the isolation past which a row is far."""
        places, labels, ones = self._distinct.places, self._labels, np.ones(len(self._labels))
        tried = stratified_sample(labels, ones, 2 * EXACT_ROWS, 3 * NEIGHBOURS).rows
        isolation = np.empty(len(tried))
        for some, listed in self._index.cells(places[tried], ignore_progress):
            isolation[some] = np.sqrt(self._index.neighbours(places[tried[some]], listed, _COMPANY + 1)[1][:, -1])
        radii = np.sqrt(squared_lengths(places[tried] - centroids(places, ones, labels)[labels[tried]]))
        # In a large table even a cluster's fringe has close neighbours, so the cluster's width counts too.
        limits = _SPACINGS * _quantiles(isolation, labels[tried], 0.95) + _RADII * _quantiles(radii, labels[tried], 0.5)
        # A few rows cannot tell their own spacing: their neighbours are in other clusters.
        is_small = np.bincount(labels) <= NEIGHBOURS
        limits[is_small] = np.median(limits[labels])
        return limits.clip(1e-300)


def _quantiles(values: Floats, codes: Ints, level: float) -> Floats:
    """The lower quantile of each code's values."""
    sizes = np.bincount(codes)
    return values[np.lexsort((values, codes))][sizes.cumsum() - sizes + (level * (sizes - 1)).astype(np.intp)]

"""A run's labelled rows as a model: the cluster of a new row, and how well a row fits its cluster."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..checks import EXACT_ROWS
from ..kde import ScaledKernel
from ..numerics import RowIndex, centroids, members, squared_lengths, stratified_sample, totals
from ..progress import Progress, ignore_progress
from ..types import Bools, Floats, Ints
from .basins import Basins, Ends
from .state import gather

NEIGHBOURS = 10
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
    """The distinct rows of a run. With a `kernel`, new rows climb its density, if the rows are few enough."""

    def __init__(
        self, points: Floats, weights: Floats | None, labels: Ints, ends: Ends, kernel: ScaledKernel | None
    ) -> None:
        state = gather(points, np.ones(len(points)) if weights is None else weights)
        self._places, self._place_of, self._labels = state.places, state.parent, labels[members(state.parent)]
        # In units of a typical row, or under survey weights every row would be all of its own neighbours.
        self._counts = state.masses / (1 if weights is None else np.median(weights[weights > 0]))
        self._basins = None
        if kernel is not None and len(self._places) <= EXACT_ROWS:
            self._basins = Basins(self._places, self._counts, self._labels, ends, kernel)

    @cached_property
    def _index(self) -> RowIndex:
        return RowIndex(self._places)

    def predict(self, points: Floats, progress: Progress) -> Ints:
        labels = self._known_labels(points)
        if len(new := np.flatnonzero(labels < 0)):
            labels[new] = (self._basins or self._vote)(points.take(new, axis=0), progress)
        return labels

    def _known_labels(self, points: Floats) -> Ints:
        """The label of each point that is one of the rows, and -1 for the others."""
        labels = np.full(len(points), -1)
        first = self._places[:, 0]  # sorted
        suspects = np.flatnonzero(first.take(first.searchsorted(points[:, 0]), mode="clip") == points[:, 0])
        if len(suspects):
            both = np.vstack([self._places, points[suspects]])
            own, theirs = np.split(gather(both, np.ones(len(both))).parent, [len(first)])
            by_place = np.full(len(both), -1)
            by_place[own] = self._labels
            labels[suspects] = by_place[theirs]
        return labels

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
        fit = self.membership(self._places, self._labels, progress, are_own=True)
        return Membership(*(values[self._place_of] for values in vars(fit).values()))

    def membership(self, points: Floats, labels: Ints, progress: Progress, *, are_own: bool = False) -> Membership:
        confidence, isolation, rivals = np.empty(len(points)), np.empty(len(points)), np.empty_like(labels)
        asked = (totals(self._labels, self._counts) - are_own).clip(1, NEIGHBOURS)[labels]
        for some, listed in self._index.cells(points, progress):
            near, squared = self._index.neighbours(points.take(some, axis=0), listed, NEIGHBOURS + 1)
            counts = (self._counts[near] - (are_own & (near == some[:, None]))).clip(0)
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
        places, labels, ones = self._places, self._labels, np.ones(len(self._places))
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

"""Kernel sums over points that are sorted along one column, so that those near a place are one slice."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from ..kde import ScaledKernel
from ..numerics import TILE, Distances, squared_distances, squared_lengths
from ..types import Floats, Ints

_MOST_PLACES = 32
"""In one matrix product."""
_ROUNDING = 1e-14
"""A bound on the product's error in a squared distance, relative to the squared distance from its origin."""


class Strips:
    """Weighted points, ready for windows of one kernel and bandwidth."""

    def __init__(self, points: Floats, masses: Floats, kernel: ScaledKernel) -> None:
        some = np.sort(points[:: 1 + len(points) // 256], axis=0)
        self._axis = int((some[-1 - len(some) // 10] - some[len(some) // 10]).argmax())
        self._order = points[:, self._axis].argsort()
        self._points = points.take(self._order, axis=0)
        self._along = self._points[:, self._axis].copy()
        self._moments = np.ones((points.shape[1] + 1, len(points)))
        self._moments[:-1] = self._points.T
        self._moments *= masses.take(self._order)
        self._distances = Distances(self._points, some[len(some) // 2], kernel.bandwidth)
        self._kernel = kernel
        self._reach = kernel.reach() * kernel.bandwidth * (1 + 1e-9)

    def within_bandwidth(self, place: Floats) -> Ints:
        first, last = self._bounds(place[self._axis])
        return self._order[first:last][squared_distances(self._points[first:last], place) <= self._kernel.bandwidth**2]

    def sums(self, places: Floats) -> Floats:
        """For each place, the weighted sum of the points in its window, and then their total weight."""
        order = places[:, self._axis].argsort()
        places = places[order]
        prepared = self._distances.prepare(places)
        sums = np.zeros((len(places), len(self._moments)))
        for rows, columns in self._tiles(places[:, self._axis]):
            weights = self._weights(places[rows], prepared[rows], columns)
            sums[rows] += weights @ self._moments[:, columns].T
        return sums[order.argsort()]

    def _bounds(self, along: Floats) -> tuple[Ints, Ints]:
        return self._along.searchsorted(along - self._reach), self._along.searchsorted(along + self._reach, "right")

    def _tiles(self, along: Floats) -> Iterator[tuple[slice, slice]]:
        """Neighbouring places share a strip, as long as it is not much wider than their own."""
        first, last = (bounds.tolist() for bounds in self._bounds(along))
        start = 0
        while start < len(along):
            stop, own = start + 1, last[start] - first[start]
            while stop < min(len(along), start + _MOST_PLACES):
                own += last[stop] - first[stop]
                if (stop + 1 - start) * (last[stop] - first[start]) > 1.3 * own + TILE // 4:
                    break
                stop += 1
            for begin, end in pairwise([*range(first[start], last[stop - 1], TILE // (stop - start)), last[stop - 1]]):
                yield slice(start, stop), slice(begin, end)
            start = stop

    def _weights(self, places: Floats, prepared: Floats, columns: slice) -> Floats:
        if not self._kernel.has_edge:
            return self._kernel.weight(self._distances.to(places, columns))
        squared = self._distances.rough(prepared, columns)
        doubt = _ROUNDING * (1 + prepared[:, -2].max())
        is_inside = squared <= 1 + doubt
        # Rounded data lie exactly on the window's edge. There the plain sum of squares decides, as in scikit-learn.
        if np.count_nonzero(squared < 1 - doubt) < np.count_nonzero(is_inside):
            i, j = np.nonzero(is_inside & (squared >= 1 - doubt))
            is_inside[i, j] = squared_lengths(places[i] - self._points[columns][j]) <= self._kernel.bandwidth**2
        np.copyto(squared, is_inside)
        return squared

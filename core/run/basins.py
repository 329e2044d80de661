"""The basin of a point under a kernel on fixed data: the point climbs until it is among the rows of one cluster."""

import numpy as np

from ..kde import ScaledKernel
from ..numerics import Distances, anchor, nearest_of, slices, squared_distance_blocks, squared_lengths
from ..progress import Progress
from ..types import Bools, Floats, Ints

_ROW_MARGIN, _END_MARGIN = 0.05, 0.3
"""A point is in the basin of a row, or of a path's end, once it is within this share of its distance from any other
cluster. A row may lie beside a border that no row across it reveals, so its margin is narrow."""
_SETTLED = 1e-4
"""A move below this many bandwidths ends a climb."""
_MOST_STEPS = 500

Ends = tuple[Floats, Ints]
"""Where the paths end, and the cluster of each. A flat kernel has many ends in a cluster besides its mode."""


class Basins:
    def __init__(self, places: Floats, masses: Floats, labels: Ints, ends: Ends, kernel: ScaledKernel) -> None:
        self._marks, self._labels = np.vstack([places, ends[0]]), np.r_[labels, ends[1]]
        self._kernel, self._centre, self._first_end = kernel, anchor(places), len(places)
        self._distances = Distances(self._marks, self._centre, kernel.bandwidth)
        self._moments = (self._distances.offsets_and_ones * np.r_[masses / masses.max(), np.zeros(len(ends[0]))]).T
        self._squared_radii = np.empty(len(self._marks))
        for block, squared in squared_distance_blocks(self._marks, self._marks):
            np.putmask(squared, self._labels[block, None] == self._labels, np.inf)
            self._squared_radii[block] = squared.min(axis=1)
        self._squared_radii *= np.where(np.arange(len(self._marks)) < len(places), _ROW_MARGIN, _END_MARGIN) ** 2

    def __call__(self, points: Floats, progress: Progress) -> Ints:
        closest, climbing = np.empty(len(points), dtype=np.intp), np.arange(len(points))
        # The ends come first, because they are few and their balls are wide.
        for first in (self._first_end, 0):
            if len(climbing):
                found, squared = nearest_of(points[climbing], self._marks[first:], lambda _: progress(0.0))
                closest[climbing] = first + found
                climbing = climbing[squared > self._squared_radii[first + found]]
        here = points[climbing]
        for _ in range(_MOST_STEPS):
            if not len(climbing):
                break
            goes_on = np.empty(len(climbing), dtype=bool)
            for tile in slices(len(climbing), len(self._marks) // 2):
                progress(1 - len(climbing) / len(points))
                closest[climbing[tile]], here[tile], goes_on[tile] = self._step(here[tile])
            climbing, here = climbing[goes_on], here[goes_on]
        return self._labels[closest]

    def _step(self, here: Floats) -> tuple[Ints, Floats, Bools]:
        """The end that each point has reached, or else its nearest mark; where it goes next; and whether it must."""
        squared, bandwidth = self._distances.to(here), self._kernel.bandwidth
        rows, radii = np.arange(len(here)), self._squared_radii / bandwidth**2
        end = self._first_end + squared[:, self._first_end :].argmin(axis=1)
        closest = np.where(squared[rows, end] <= radii[end], end, squared.argmin(axis=1))
        is_inside = squared[rows, closest] <= radii[closest]
        # exp is many times slower where it underflows.
        sums = self._kernel.weight(squared.clip(0, 200, out=squared)) @ self._moments
        is_filled = sums[:, -1] > 1e-30
        moved = self._centre + bandwidth * sums[:, :-1] / np.where(is_filled, sums[:, -1], 1)[:, None]
        return closest, moved, is_filled & ~is_inside & (squared_lengths(moved - here) > (_SETTLED * bandwidth) ** 2)

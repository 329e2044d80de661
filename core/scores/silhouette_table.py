"""The table behind Silhouette: the mean distance from each of some probe points to each group."""

from collections.abc import Iterable
from copy import deepcopy

import numpy as np

from ..numerics import Sample, Tile, members, squared_distance_blocks, totals
from ..progress import Progress, ignore_progress
from ..types import Floats, Ints

_BLOCK_ROWS = 32
_FEW_PROBES = 0.1  # Gathering a larger share of the table's columns costs more than reading them all.


class MeanDistances:
    """Distances are measured once. When groups merge, only their rows of the table are touched."""

    def __init__(
        self,
        points: Floats,
        weights: Floats,
        groups: Ints,
        probes: Floats,
        *,
        resolution: float = 0.0,
        progress: Progress = ignore_progress,
    ) -> None:
        """`groups` has a code from 0 for each of `points`, whose `weights` are positive."""
        self.masses = totals(groups, weights)
        # The table lists the groups by size, so that single points come in blocks that need no adding up.
        self._slots = np.argsort(np.argsort(np.bincount(groups), kind="stable"))
        order = np.argsort(self._slots[groups], kind="stable")

        def distances() -> Iterable[tuple[slice, Tile]]:
            for block, squared in squared_distance_blocks(points[order], probes, resolution=resolution):
                progress(block.start / len(order))
                yield block, np.sqrt(squared, out=squared)

        self._table = _add_up(distances(), self._slots[groups[order]], (weights / self.masses[groups])[order])
        self._to_nearest = np.full(len(probes), np.nan, dtype=self._table.dtype)
        """NaN where it must be recomputed."""

    def copy(self) -> "MeanDistances":
        return deepcopy(self)

    def merge(self, parent: Ints) -> None:
        """Make group i part of group `parent[i]`."""
        masses = totals(parent, self.masses)
        slots = self._slots[members(parent)]
        joining = np.flatnonzero(np.bincount(parent)[parent] > 1)
        if len(joining):
            joining = joining[np.argsort(parent[joining], kind="stable")]
            joined, codes = np.unique(parent[joining], return_inverse=True)

            def old_rows() -> Iterable[tuple[slice, Tile]]:
                for start in range(0, len(joining), _BLOCK_ROWS):
                    block = slice(start, start + _BLOCK_ROWS)
                    rows = self._table[self._slots[joining[block]]]
                    # A merged group is no nearer than its nearest part, so only probes nearest to a part need updating.
                    self._to_nearest[rows.min(axis=0) <= self._to_nearest] = np.nan
                    yield block, rows

            means = _add_up(old_rows(), codes, (self.masses / masses[parent])[joining])
            self._table[slots[joined]] = means
            # Rows that fell out of use are blanked, and dropped only once they are many: that saves copying the table.
            if 2 * len(slots) < len(self._table):
                self._table, slots = self._table[slots], np.arange(len(slots))
            else:
                self._table[self._slots[joining][self._slots[joining] != slots[parent[joining]]]] = np.inf
        self.masses, self._slots = masses, slots

    def own_and_nearest(self, own: Ints) -> tuple[Floats, Floats]:
        """Each probe's mean distance to its `own` group, and to the nearest other. Only `merge` changes `own`."""
        cells = self._slots[own], np.arange(len(own))
        to_own = self._table[cells]
        self._table[cells] = np.inf
        unknown = np.flatnonzero(np.isnan(self._to_nearest))
        if len(unknown) < _FEW_PROBES * len(own):
            self._to_nearest[unknown] = self._table.take(unknown, axis=1).min(axis=0)
        else:
            self._to_nearest = self._table.min(axis=0)
        self._table[cells] = to_own
        return to_own.astype(np.float64), self._to_nearest.astype(np.float64)


def silhouette_values(to_own: Floats, to_nearest: Floats, masses: Floats, probes: Sample) -> Floats:
    """(b − a) / max(a, b) for each probe, where `masses` is the mass of its group.

    A probe's mean distance to its own group includes its distance to itself, with the weight that it stands for.
    """
    others = masses - probes.stands_for
    companions = masses - np.minimum(probes.weights, 1)
    is_alone = companions <= 1e-12 * masses
    with np.errstate(divide="ignore", invalid="ignore"):
        a = np.where(others > 1e-12 * masses, to_own * masses / others * (masses - probes.weights) / companions, 0)
        values = (to_nearest - a) / np.maximum(a, to_nearest)
    return np.where(is_alone | np.isnan(values), 0.0, values)


def _add_up(blocks: Iterable[tuple[slice, Tile]], codes: Ints, shares: Floats) -> Tile:
    """The weighted sum of the rows of each code. `codes` rise from 0 in steps of at most 1."""
    for block, values in blocks:
        if block.start == 0:
            sums = np.empty((codes[-1] + 1, values.shape[1]), dtype=values.dtype)
        own = codes[block]
        first, last = own[0], own[-1]
        weights = shares[block].astype(values.dtype)
        carried = sums[first].copy() if block.start and codes[block.start - 1] == first else 0
        if first == last:
            sums[first] = weights @ values
        elif last - first + 1 == len(own):
            np.multiply(values, weights[:, None], out=sums[first : last + 1])
        else:
            np.matmul((own == np.arange(first, last + 1)[:, None]) * weights, values, out=sums[first : last + 1])
        sums[first] += carried
    return sums

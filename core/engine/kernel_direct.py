"""Kernel means, summed over the sources in reach."""

from functools import cached_property

import numpy as np

from ..checks import EXACT_ROWS
from ..kde import ScaledKernel
from ..numerics import TILE, Distances, Leaves, Tile, Tiles, anchor, pair_work, slices
from ..progress import Work
from ..types import Floats, Ints

_FAINTEST = 1e-26
"""Smaller weights are raised to this, because exp is many times slower where it underflows."""
_REACHES = (0.6, 0.7, 0.8, 0.9)
"""The shares of the full reach that are tried for rough steps."""
_COMPACT = 32
"""Across this many bandwidths, single precision keeps a step within a tenth of the stopping tolerance."""


class DirectSums:
    """The kernel-weighted mean of fixed sources around any queries, and the total weight.

    Sources more than `reach` bandwidths from a query may be left out. Unless `precise`, sums are in single precision.
    """

    def __init__(
        self, sources: Floats, masses: Floats, kernel: ScaledKernel, reach: float, precise: bool, work: Work
    ) -> None:
        self._sources, self._kernel, self._work = sources, kernel, work
        self._reach, self._precision = min(reach, 1e30), np.float64 if precise else np.float32
        self._scale = masses.max(initial=0) or 1.0
        self._masses = masses / self._scale
        self._farthest = kernel.shape.reach(_FAINTEST) ** 2
        self._work_a_pair = 2 * pair_work(sources.shape[1]) + (0.0 if kernel.shape.bounded else 0.7)

    @cached_property
    def _leaves(self) -> Leaves:
        return Leaves(self._sources, self._kernel.bandwidth, self._reach, self._precision)

    @cached_property
    def _moments(self) -> Tile:
        rows = self._leaves.rows
        shares = (self._masses / np.bincount(rows.ravel())).astype(self._precision)
        return np.multiply(self._leaves.offsets_and_ones, shares[rows][:, :, None], order="C")

    @cached_property
    def _box(self) -> Floats:
        columns = np.ascontiguousarray(self._sources.T)
        return np.array([columns.min(axis=1), columns.max(axis=1)])

    @cached_property
    def _is_compact(self) -> bool:
        """Whether the sources are so few and close together that a tree would leave out too few pairs to pay."""
        if len(self._sources) > EXACT_ROWS:
            return False
        diagonal = np.linalg.norm(np.ptp(self._box, axis=0)) / self._kernel.bandwidth
        return bool(diagonal <= min(4 * self._reach, _COMPACT))

    @cached_property
    def _whole(self) -> tuple[Floats, Distances, Floats]:
        centre = self._box.mean(axis=0) if self._is_compact else anchor(self._sources)
        precision = self._precision if self._is_compact else np.float64
        distances = Distances(self._sources, centre, self._kernel.bandwidth, precision)
        return centre, distances, (distances.offsets_and_ones * self._masses).T.astype(precision)

    def work_for(self, queries: Floats) -> float:
        return self._leaves.pairs(queries) * self._work_a_pair if len(self._sources) else 0.0

    def shorten_reach(self, tolerance: float) -> None:
        """Skip as many more boxes as changes a typical step by no more than `tolerance` bandwidths.

        In many columns a box is much nearer than any source in it, so about half can go.
        """
        probes = self._sources[:: 1 + len(self._sources) // 128]
        full = self.means(probes)[0]
        for share in _REACHES:
            self._leaves.narrow(share)
            if np.linalg.norm(self.means(probes)[0] - full, axis=1).mean() <= tolerance * self._kernel.bandwidth:
                return
        self._leaves.narrow(1)

    def means(self, queries: Floats) -> tuple[Floats, Floats]:
        """With an empty window, a query stays put."""
        n_pairs = len(queries) * len(self._sources)
        if not n_pairs:
            return queries.copy(), np.zeros(len(queries))
        if n_pairs <= TILE or self._is_compact:
            centre, sums = self._whole[0], self._sum_over_all(queries)
        else:
            centre, sums = queries, self._sum_by_leaves(queries)
        total = sums[:, -1:]
        is_filled = total > 1e-20
        means = centre + sums[:, :-1] * (self._kernel.bandwidth / np.maximum(total, 1e-20))
        return np.where(is_filled, means, queries), (total * is_filled)[:, 0] * self._scale

    def _sum_over_all(self, queries: Floats) -> Floats:
        """As `_sum_by_leaves`, with offsets from one centre."""
        _, distances, moments = self._whole
        left, measure = (distances.prepare(queries), distances.rough) if self._is_compact else (queries, distances.to)
        sums = np.empty((len(queries), moments.shape[1]))
        for tile in slices(len(queries), len(moments) // 2):
            sums[tile] = self._weights(measure(left[tile]), is_wide=not self._is_compact) @ moments
        self._work.spend(len(queries) * len(moments) * self._work_a_pair)
        return sums

    def _sum_by_leaves(self, queries: Floats) -> Floats:
        """For each query, the weighted sum of the offsets to the sources, and then the total weight."""
        moments = self._moments

        def sum_tiles(tiles: Tiles) -> tuple[Ints, Floats]:
            weights, own = self._weights(tiles.squared, tiles.is_wide), moments.take(tiles.leaves, axis=0)
            if tiles.is_wide:
                weights *= own[:, None, :, -1]
                parts = np.concatenate(
                    [np.einsum("i...k,...k->i...", tiles.offsets, weights), weights.sum(axis=2)[None]]
                )
            else:
                parts = (weights @ own).transpose(2, 0, 1).astype(np.float64, order="C")
                parts[:-1] += tiles.offsets * parts[-1]
            return tiles.rows.ravel(), parts.reshape(len(parts), -1)

        sums = np.zeros((queries.shape[1] + 1, len(queries) + 1))
        for rows, parts in self._leaves.visit(queries, sum_tiles):
            for total, part in zip(sums, parts, strict=True):
                np.add.at(total, rows, part)
            self._work.spend(len(rows) * moments.shape[1] * self._work_a_pair)
        return sums[:, :-1].T

    def _weights(self, u_squared: np.ndarray, is_wide: bool) -> Tile:
        if self._kernel.shape.bounded:
            return self._kernel.weight(u_squared)
        weights = self._kernel.weight(u_squared.clip(0, self._farthest, out=u_squared))
        if is_wide:
            # A weight raised to the floor would still move the mean, if its source is very far away.
            weights *= u_squared < self._farthest
        return weights

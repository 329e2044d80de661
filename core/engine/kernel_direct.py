"""Kernel means, summed over the sources in reach."""

from functools import cached_property

import numpy as np

from ..kde import ScaledKernel
from ..numerics import FEW_COLUMNS, TILE, Distances, Sieve, anchor, pair_work, plan_blocks, slices, squared_distances
from ..progress import WorkBudget
from ..types import Floats

_FAINTEST = 1e-26
"""Smaller weights are raised to this, because exp is many times slower where it underflows."""


class DirectSums:
    """The kernel-weighted mean of fixed sources around any queries, and the total weight."""

    def __init__(self, sources: Floats, masses: Floats, kernel: ScaledKernel, budget: WorkBudget) -> None:
        self.sources, self._masses, self._kernel, self._budget = sources, masses, kernel, budget
        self._whole: dict[bool, _Patch] = {}

    @cached_property
    def _ball(self) -> tuple[Floats, float]:
        centre = np.sort(self.sources[:: 1 + len(self.sources) // 32], axis=0)
        centre = centre[len(centre) // 2]
        return centre, _radius(self.sources, centre)

    @cached_property
    def _sieve(self) -> Sieve:
        return Sieve(self.sources, self._kernel.reach() * self._kernel.bandwidth)

    def means(self, queries: Floats, precise: bool) -> tuple[Floats, Floats]:
        """With an empty window, a query stays put."""
        kernel, budget = self._kernel, self._budget
        n_pairs, reach = len(queries) * len(self.sources), kernel.reach(precise) * kernel.bandwidth
        if not n_pairs:
            return queries.copy(), np.zeros(len(queries))
        work = (pair_work(queries.shape[1]) + (0.3 if kernel.shape.bounded else 1.0)) * (2 if precise else 1)
        if n_pairs <= 3 * TILE or (n_pairs <= 50 * TILE and self._ball[1] < 2 * reach):
            # Blocks would leave out too few pairs to pay for themselves.
            centre, radius = self._ball
            if precise not in self._whole:
                self._whole[precise] = _Patch(self.sources, self._masses, centre, radius, kernel, precise)
            if _radius(queries, centre) <= radius + reach:
                return self._whole[precise].means(queries, budget, work)
        sources, masses = self.sources, self._masses
        if queries.shape[1] <= FEW_COLUMNS and len(sources) > max(20_000, 5 * len(queries)):
            near = self._sieve.near(queries)
            budget.spend(3 * len(sources) + 10 * len(near))
            sources, masses = sources[near], masses[near]
        targets, support = np.empty(queries.shape), np.empty(len(queries))
        for block in plan_blocks(queries, sources, lambda _, radius: radius + reach, budget, work):
            near = block.candidates
            patch = _Patch(sources[near], masses[near], block.centre, block.radius, kernel, precise)
            targets[block.rows], support[block.rows] = patch.means(queries[block.rows], budget, work)
        return targets, support


def _radius(points: Floats, centre: Floats) -> float:
    return float(np.sqrt(squared_distances(points, centre).max()))


class _Patch:
    """Sources made ready for queries that lie within about `radius` of `centre`."""

    def __init__(
        self, sources: Floats, masses: Floats, centre: Floats, radius: float, kernel: ScaledKernel, precise: bool
    ) -> None:
        radius /= kernel.bandwidth
        self._is_compact = radius < 100 or not len(sources)
        if not self._is_compact:
            centre = anchor(sources)
        self._centre, self._kernel, self._scale = centre, kernel, masses.max(initial=0) or 1.0
        is_single = radius < 15 and not precise
        self._distances = Distances(sources, centre, kernel.bandwidth, np.float32 if is_single else np.float64)
        moments = self._distances.offsets_and_ones
        self._moments = (moments * (masses / self._scale).astype(moments.dtype)).T
        self._farthest = kernel.shape.reach(_FAINTEST) ** 2
        # In single precision exp underflows beyond u = 13, and in double precision beyond u = 37.
        self._underflows = not kernel.shape.bounded and 2 * radius + kernel.reach() > (13 if is_single else 37)

    def means(self, queries: Floats, budget: WorkBudget, work_a_pair: float) -> tuple[Floats, Floats]:
        distances, moments = self._distances, self._moments
        prepared = distances.prepare(queries) if self._is_compact else queries
        measure = distances.rough if self._is_compact else distances.to
        sums = np.zeros((len(queries), moments.shape[1]))
        for start in range(0, len(moments), 2048):
            columns = slice(start, start + 2048)
            width = len(moments[columns])
            for tile in slices(len(queries), width * moments.itemsize // 8):
                u_squared = measure(prepared[tile], columns)
                if self._underflows:
                    u_squared.clip(0, self._farthest, out=u_squared)
                weights = self._kernel.weight(u_squared)
                if not self._is_compact:
                    # A weight raised to the floor would still move the mean, if its source is very far away.
                    weights *= u_squared < self._farthest
                sums[tile] += weights @ moments[columns]
            budget.spend(len(queries) * width * work_a_pair)
        total = sums[:, -1:]
        is_filled = total > 1e-20
        means = self._centre + sums[:, :-1] * (self._kernel.bandwidth / np.maximum(total, 1e-20))
        return np.where(is_filled, means, queries), (total * is_filled)[:, 0] * self._scale

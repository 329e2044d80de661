"""Kernel means, summed over the sources in reach."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .blocks import TILE, Block, Distances, pair_work, plan_blocks, slices
from .inputs import Floats
from .kernels import KERNELS, TIE, Kernel
from .meter import Meter
from .swarm import Window

_FAINTEST = 120.0
"""u² is capped here: exp is many times slower where it underflows, and a weight of 1e-26 is as good as none."""


@dataclass(frozen=True)
class Profile:
    """A kernel with its bandwidth and its cut-off."""

    kernel: Kernel
    bandwidth: float
    cut: float | None
    """The cut-off, in bandwidths."""

    @classmethod
    def of(cls, window: Window) -> "Profile":
        assert window.kernel is not None
        assert window.bandwidth is not None
        cut = None if window.radius is None else window.radius / window.bandwidth
        return cls(KERNELS[window.kernel], window.bandwidth, cut)

    @cached_property
    def has_edge(self) -> bool:
        """Whether a point's weight jumps as it enters the window."""
        return self.kernel.has_edge or (self.cut is not None and self.cut < 4)

    def reach(self, precise: bool = False) -> float:
        """The u beyond which weights can be left out: those under 1e-8, or under 1e-15."""
        return min(1.0 if self.kernel.bounded else 8.5 if precise else 6.0, self.cut or np.inf)

    def weight(self, u_squared: Floats) -> Floats:
        weights = self.kernel.weight(u_squared)
        if self.cut is not None:
            weights *= u_squared <= min(self.cut, 1e3) ** 2 * (1 + 2 * TIE)
        return weights


def direct_means(
    queries: Floats, sources: Floats, masses: Floats, profile: Profile, precise: bool, meter: Meter
) -> tuple[Floats, Floats]:
    """The kernel-weighted mean of the sources around each query, and the total weight. An empty window stays put."""
    reach = profile.reach(precise) * profile.bandwidth
    work = (pair_work(queries.shape[1]) + (0.3 if profile.kernel.bounded else 1.0)) * (2 if precise else 1)
    scale = masses.max(initial=0) or 1.0
    if len(queries) * len(sources) <= TILE:
        blocks = [Block(np.arange(len(queries)), queries[0], np.inf, np.arange(len(sources)))]
    else:
        blocks = plan_blocks(queries, sources, lambda _, radius: radius + reach, meter, work)
    targets, support = queries.copy(), np.zeros(len(queries))
    for block in blocks:
        near = block.candidates
        sums = _sums(block, queries[block.rows], sources[near], masses[near] / scale, profile, precise, meter, work)
        filled = sums[:, -1] > 1e-20
        rows, sums = block.rows[filled], sums[filled].astype(np.float64)
        targets[rows] = block.centre + sums[:, :-1] * (profile.bandwidth / sums[:, -1:])
        support[rows] = sums[:, -1] * scale
    return targets, support


def _sums(
    block: Block,
    queries: Floats,
    sources: Floats,
    masses: Floats,
    profile: Profile,
    precise: bool,
    meter: Meter,
    work_a_pair: float,
) -> Floats:
    """For each query, the weighted sum of the sources' offsets from the block's centre, and then of 1."""
    radius = block.radius / profile.bandwidth
    dtype = np.float32 if radius < 15 and not precise else np.float64
    distances = Distances(sources, block.centre, profile.bandwidth, dtype)
    moments = (distances.offsets_and_ones * masses.astype(dtype)).T
    is_compact = radius < 100
    prepared = distances.prepare(queries) if is_compact else queries
    measure = distances.rough if is_compact else distances.to
    # In single precision exp underflows beyond u = 13, and in double precision beyond u = 37.
    underflows = not profile.kernel.bounded and 2 * radius + profile.reach(precise) > (37 if precise else 13)
    sums = np.zeros((len(queries), moments.shape[1]), dtype=dtype)
    for start in range(0, len(sources), 2048):
        columns = slice(start, start + 2048)
        width = len(moments[columns])
        for tile in slices(len(queries), width * sums.itemsize // 8):
            u_squared = measure(prepared[tile], columns)
            if underflows:
                u_squared.clip(0, _FAINTEST, out=u_squared)
            sums[tile] += profile.weight(u_squared) @ moments[columns]
        meter.spend(len(queries) * width * work_a_pair)
    return sums

"""Kernel means in up to three columns, at a cost that hardly depends on the number of rows.

The sources are spread on the nodes of a lattice, convolved with the kernel by FFT, and read off between the nodes.
"""

import math
from dataclasses import dataclass
from functools import lru_cache, reduce

import numpy as np

from ..numerics import FEW_COLUMNS
from ..progress import Work
from ..types import Bools, Floats, Ints
from .kernels import ScaledKernel

_MOST_NODES = 5_000_000
_MOST_LINES = 2**19
"""A point more than this many nodes from the origin is off the lattice."""
_CHUNK = 16_384
_FFT_SIZES = np.unique([2**a * 3**b * 5**c for a in range(1, 23) for b in range(4) for c in range(3)])


@dataclass(frozen=True)
class Axis:
    """One axis of the grid, with long empty stretches cut out so that distant clusters need few nodes."""

    first: int
    nodes: Ints
    """The node of each line from `first` on; -1 where a point just past that line would be off the lattice."""
    readable: Bools
    size: int
    """The number of nodes, with enough padding that the FFT does not wrap around."""
    half_width: int
    """Of the kernel, in nodes."""

    @classmethod
    def around(cls, coordinates: Floats, reach: int, fewest: int) -> "Axis":
        """Keep the stretches that have at least `fewest` coordinates within `reach` lines."""
        lines = np.floor(coordinates.clip(-_MOST_LINES, _MOST_LINES)).astype(np.intp)
        if np.ptp(lines) > 4096:
            # A few outliers must not stretch the tables.
            ends = np.partition(lines, [fewest - 1, len(lines) - fewest])[[fewest - 1, -fewest]]
            lines = lines[(lines >= ends.min() - 2 * reach) & (lines <= ends.max() + 2 * reach)]
        first = int(lines.min()) - 1
        counts = np.bincount(lines - first, minlength=lines.max() - first + 3)
        readable = _nearby(counts, reach // 2) >= fewest
        readable &= np.abs(np.arange(len(counts)) + first) < _MOST_LINES - reach - 1
        kept = _nearby(readable, reach + 1) > 0
        nodes = np.where(kept & np.roll(kept, -1), kept.cumsum() - 1, -1)
        nodes[[0, -1]] = -1
        count = max(2, int(kept.sum()))
        half_width = min(reach, count)
        return cls(first, nodes, readable, int(_FFT_SIZES[_FFT_SIZES.searchsorted(count + half_width)]), half_width)


def _nearby(counts: Ints | Bools, reach: int) -> Ints:
    """The sum of the counts within `reach` of each."""
    below = np.concatenate([[0], counts.cumsum()])
    lines = np.arange(len(counts))
    return below.take(lines + reach + 1, mode="clip") - below.take(lines - reach, mode="clip")


class Lattice:
    """Plan one, see whether its `work` is worth it, `fill` it, then read `means` as often as needed."""

    @staticmethod
    def suits(kernel: ScaledKernel, n_columns: int) -> bool:
        """Many columns, or a kernel with long tails, would take too many nodes."""
        return n_columns <= FEW_COLUMNS and kernel.reach() <= 10 * kernel.shape.width

    def __init__(self, sources: Floats, masses: Floats, kernel: ScaledKernel, origin: Floats, ample: int) -> None:
        """The spacing is as coarse as the kernel allows, or finer while there are fewer than `ample` nodes."""
        self._sources, self._masses, self._kernel, self._origin = sources, masses, kernel, origin
        n_columns = sources.shape[1]
        # The lattice blurs where a window ends. That averages out only if the window holds enough separate sources.
        self.fewest: float = 200 if kernel.has_edge else 20 if kernel.shape.bounded else 0
        # The spacing follows the kernel's own spread; an edge needs a finer one.
        per_bandwidth = (2.3 if kernel.has_edge else 2.7) / math.sqrt(_variance(kernel, n_columns))
        # Long tails would take most of the nodes, so they are left to direct sums, as far as necessary.
        for sparsest in (30, 200, 1500):
            self._lay_out(per_bandwidth, sparsest)
            if self.n_nodes <= _MOST_NODES / 3 or len(sources) < 500 * sparsest:
                break
        finer = (ample / self.n_nodes) ** (1 / n_columns)
        if finer > 1.2:
            self._lay_out(per_bandwidth * min(finer, 64), sparsest)
        self.work = self.n_nodes * 15 * (n_columns + 2) + len(sources) * self._work_a_point() + 400_000
        if self.n_nodes > _MOST_NODES:
            self.work = math.inf

    def _lay_out(self, per_bandwidth: float, sparsest: int) -> None:
        self.per_bandwidth = per_bandwidth
        self._spacing = self._kernel.bandwidth / per_bandwidth
        reach = math.ceil(self._kernel.reach() * per_bandwidth + 0.5)
        fewest = min(sparsest, len(self._sources))
        self._axes = [Axis.around(column, reach, fewest) for column in self._scaled(self._sources)]
        self._shape = tuple(axis.size for axis in self._axes)
        self.n_nodes = math.prod(self._shape)
        self._offsets = reduce(lambda low, size: (low[:, None] * size + [0, 1]).ravel(), self._shape, np.zeros(1, int))
        """Of each corner of a cell from its lowest."""

    def _work_a_point(self) -> float:
        return 3 * 2 ** len(self._axes) * (len(self._axes) + 2)

    def _scaled(self, points: Floats) -> Floats:
        scaled = np.subtract(points.T, self._origin[:, None], order="C")
        scaled /= self._spacing
        return scaled

    def _locate(self, points: Floats) -> tuple[Ints, Floats, Bools, Bools]:
        """Each point's lowest corner, its coordinates in nodes, whether it is on the lattice, and can be read."""
        coordinates = self._scaled(points).clip(-_MOST_LINES, _MOST_LINES)
        corner = np.zeros(len(points), dtype=np.intp)
        is_on, is_readable = np.ones((2, len(points)), dtype=bool)
        for axis, column in zip(self._axes, coordinates, strict=True):
            lines = np.floor(column)
            index = lines.astype(np.intp) - axis.first
            nodes = axis.nodes.take(index, mode="clip")
            is_on &= nodes >= 0
            is_readable &= axis.readable.take(index, mode="clip")
            column += nodes - lines
            corner = corner * axis.size + nodes
        return corner * is_on, coordinates, is_on, is_readable & is_on

    def _shares(self, coordinates: Floats) -> Floats:
        """For each corner of a cell, each point's share of it."""
        upper = coordinates - np.floor(coordinates)
        sides = np.stack([1 - upper, upper], axis=1)
        return reduce(lambda shares, side: (shares[:, None] * side).reshape(-1, side.shape[1]), sides)

    def fill(self, work: Work) -> None:
        """The channels are the weighted sum of each coordinate, the total weight, and the sum of squared masses."""
        n_columns = len(self._axes)
        self._scale = self._masses.max() or 1.0
        self._channels = np.zeros((n_columns + 1 + bool(self.fewest), self.n_nodes))
        size = max(_CHUNK, self.n_nodes // 2)
        for start in range(0, len(self._sources), size):
            corner, coordinates, is_on, _ = self._locate(self._sources[start : start + size])
            masses = self._masses[start : start + size] * is_on / self._scale
            moments = [*(coordinates * masses), masses, masses * masses]
            for offset, share in zip(self._offsets, self._shares(coordinates), strict=True):
                for channel, moment in zip(self._channels, moments, strict=False):
                    np.add.at(channel[offset:], corner, share * moment)
                work.spend(len(corner) * self._work_a_point() / 2**n_columns)
        axes = tuple(range(n_columns))
        spectrum = np.fft.rfftn(self._stencil()).real
        work.spend(8 * self.n_nodes)
        for channel in self._channels:
            product = np.fft.rfftn(channel.reshape(self._shape))
            product *= spectrum
            work.spend(8 * self.n_nodes)
            channel[:] = np.fft.irfftn(product, self._shape, axes).ravel()
            work.spend(8 * self.n_nodes)
        self._faintest = 1e-9 * self._channels[n_columns].max()

    def _stencil(self) -> Floats:
        """The kernel at the nodes, narrowed by as much as spreading and reading off will widen it."""
        kernel = self._kernel
        steps = [np.arange(-axis.half_width, axis.half_width + 1) for axis in self._axes]
        distance = np.sqrt(reduce(np.add.outer, [np.square(step, dtype=np.float64) for step in steps]))
        # An edge is blurred across one spacing, or it would count whole nodes in or out.
        blur = np.linspace(-0.4, 0.4, 5) if kernel.has_edge else np.zeros(1)
        widening = (1 / 3 + blur.var()) / (_variance(kernel, len(steps)) * self.per_bandwidth**2)
        unit = self.per_bandwidth * math.sqrt(1 - widening)
        stencil = np.zeros(self._shape)
        stencil[np.ix_(*steps)] = sum(kernel.weight(((distance + shift) / unit) ** 2) for shift in blur) / len(blur)
        return stencil

    def means(self, queries: Floats, work: Work) -> tuple[Floats, Floats, Bools]:
        """The mean and the total weight around each query, and whether they can be trusted."""
        targets, support = np.empty(queries.shape, order="F"), np.empty(len(queries))
        trusted = np.empty(len(queries), dtype=bool)
        n_columns = len(self._axes)
        for start in range(0, len(queries), size := _CHUNK >> n_columns - 1):
            part = slice(start, start + size)
            corner, coordinates, _, is_readable = self._locate(queries[part])
            values = self._channels.take(corner + self._offsets[:, None], axis=1)
            sums = np.einsum("ijk,jk->ik", values, self._shares(coordinates))
            total = np.maximum(sums[n_columns], self._faintest or 1.0)
            shifts = (sums[:n_columns] / total - coordinates) * self._spacing
            targets[part], support[part] = (queries[part].T + shifts).T, total * self._scale
            trusted[part] = is_readable & (sums[n_columns] > self._faintest)
            if self.fewest:
                trusted[part] &= total**2 >= self.fewest * sums[n_columns + 1]
            work.spend(len(corner) * self._work_a_point())
        return targets, support, trusted


@lru_cache(maxsize=64)
def _variance(kernel: ScaledKernel, n_columns: int) -> float:
    """The kernel's variance along one axis, in squared bandwidths."""
    u = (np.arange(400) + 0.5) * (kernel.reach() / 400)
    shells = kernel.weight(u**2) * u ** (n_columns - 1)
    return float(shells @ u**2 / shells.sum() / n_columns)

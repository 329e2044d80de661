"""The step rules: where points go next, when two are one, when they have settled, and which ends are one mode."""

from dataclasses import replace
from typing import Protocol

import numpy as np

from ..kde import KERNELS, Lattice
from ..numerics import cell_codes, float_slack, lower_quantiles
from ..progress import Work
from ..run import StepState, Window, gather, merge_cells
from ..types import Bools, Floats
from .kernel_direct import DirectSums
from .kernel_fft import lattice_for
from .knn_step import neighbour_centres
from .merge_modes import MET

SETTLED = 1e-4
"""A move below this many bandwidths counts as converged. Ten times as much would stop a run on a flat stretch."""
EARLY_STEPS = 5
"""The steps that are computed with the most care, since they are the ones that people study."""
STEP_LIMIT = 500
LONG_STEP_LIMIT = 2_500
"""Many rows mean narrow windows and short steps. Stopping with the bulk of them on the way would split clusters."""
STUDIED_ROWS = 5_000
"""Up to this many distinct rows, no sources are pooled and every point takes the early steps itself."""
_FINE_CELL, _ROUGH_CELL = 0.2, 0.6
"""The sides of the cells in which sources are pooled, in window widths. An edge needs half the finer one."""
_NEGLIGIBLE = 1e-3
"""In a fast run on fixed data, a source that weighs less than this share of a typical row may be left out."""
_ROUGH_ERROR = 2e-3
"""In bandwidths. Rough steps may err by this much for skipped sources, which is half of what pooling costs."""
_COARSE = 0.03
"""The side of the cells in which 100,000 places or more are merged, in bandwidths."""
_MANY_PLACES = 20_000


class Rule(Protocol):
    window: Window
    origin: Floats
    scale: float
    """The length that tolerances are relative to."""
    is_exact: bool
    is_smooth: bool
    """Whether a step changes gradually with its start."""

    def attract_to(self, sources: Floats, masses: Floats) -> None:
        """Set what attracts the points from now on."""

    def roughen(self) -> None:
        """Allow rougher steps from now on, since the points have only to reach a path that is known."""

    def widths(self, windows: Floats) -> Floats:
        """For each window, the standard deviation of a Gaussian that smooths about as much."""

    def pull(self, places: Floats, step: int) -> tuple[Floats, Floats]:
        """Where each place goes, and its window's total weight (or, for K neighbours, radius)."""

    def merge(self, places: Floats, masses: Floats, step: int) -> StepState:
        """Make one place of those that are as good as equal."""

    def has_settled(self, moves: Floats, windows: Floats) -> Bools:
        """Which of these moves are too small to go on for."""

    def is_at_rest(self, moves: Floats, windows: Floats, step: int) -> Bools:
        """Which places need no more steps, as long as the sources stay as they are."""

    def joining(self, masses: Floats, windows: Floats) -> tuple[Floats, Floats]:
        """The radius within which each end point takes in others, and its precedence."""


class KernelRule:
    """Kernel means by direct sums."""

    def __init__(self, window: Window, places: Floats, masses: Floats, exact: bool, work: Work) -> None:
        self.window, self.is_exact, self._work = window, exact, work
        self.origin = lower_quantiles(places, masses, 0.5)
        self._kernel = kernel = window.scaled_kernel
        self.is_smooth = not kernel.has_edge
        self.scale = kernel.bandwidth * min(1.0, kernel.cut or 1.0)
        self._width = kernel.bandwidth * min(1 / kernel.shape.width, (kernel.cut or np.inf) / KERNELS["flat"].width)
        if kernel.has_edge:
            # Rounding blurs a distance by more than the usual allowance for ties: far from 0, and in single precision.
            slack = float_slack(places) + (0.0 if exact else 1e-5 * kernel.bandwidth)
            self._kernel = replace(kernel, bandwidth=kernel.bandwidth + slack)

    def attract_to(self, sources: Floats, masses: Floats) -> None:
        self._sources, self._masses = sources, masses
        self._cell = _FINE_CELL if self.is_smooth else _FINE_CELL / 2
        self._sums: dict[bool, DirectSums] = {}

    def roughen(self) -> None:
        if self.is_smooth and self._is_worth_pooling(_ROUGH_CELL):
            self._cell, self._sums = _ROUGH_CELL, {}
        if self.is_smooth and not self._kernel.shape.bounded and len(self._sources) > STUDIED_ROWS:
            self._direct().shorten_reach(_ROUGH_ERROR)

    def _is_worth_pooling(self, cell: float) -> bool:
        """Whether a fair share of the sources have company in their cells. Sources that are near in order tell."""
        if self.is_exact or len(self._sources) <= STUDIED_ROWS:
            return False
        some = self._sources[max(0, len(self._sources) // 2 - 4 * STUDIED_ROWS) :][: 8 * STUDIED_ROWS]
        return bool(cell_codes(some, cell * self._width, origin=self.origin).max() < 0.9 * len(some))

    def widths(self, windows: Floats) -> Floats:
        return np.full(len(windows), self._width)

    def pull(self, places: Floats, step: int) -> tuple[Floats, Floats]:
        # Single precision is within a hundredth of the stopping tolerance, but it cannot judge ties at an edge.
        return self._direct(self.is_exact and (step < EARLY_STEPS or not self.is_smooth)).means(places)

    def _direct(self, precise: bool = False) -> DirectSums:
        if precise not in self._sums:
            sources, masses, kernel = self._sources, self._masses, self._kernel
            reach = kernel.reach(precise)
            if not (self.is_exact or self.window.blurring or kernel.shape.bounded) and masses.any():
                faintest = _NEGLIGIBLE * np.median(masses[masses > 0]) / (masses / masses.sum() @ masses)
                reach = min(reach, kernel.shape.reach(max(faintest, 1e-300)))
            if self._is_worth_pooling(self._cell):
                pooled = merge_cells(sources, masses, self._cell * self._width, self.origin)
                sources, masses = pooled.places, pooled.masses
            self._sums[precise] = DirectSums(sources, masses, kernel, reach, precise, self._work)
        return self._sums[precise]

    def merge(self, places: Floats, masses: Floats, step: int) -> StepState:
        self._work.spend(len(places) * 12 * (2 + places.shape[1]) + 150_000)
        return merge_cells(places, masses, self.scale * self._merging_side(places, step), self.origin, step)

    def _merging_side(self, places: Floats, step: int) -> float:
        return SETTLED if step > EARLY_STEPS else 1e-10

    def has_settled(self, moves: Floats, windows: Floats) -> Bools:
        return moves <= SETTLED * self.scale

    def is_at_rest(self, moves: Floats, windows: Floats, step: int) -> Bools:
        return moves <= self.scale * (1e-11 if self.is_exact and step < EARLY_STEPS else SETTLED / 10)

    def joining(self, masses: Floats, windows: Floats) -> tuple[Floats, Floats]:
        # A bounded kernel has many small local maxima near one mode, so join ends over a wider radius.
        is_bumpy = self._kernel.shape.bounded or (self._kernel.cut or np.inf) < 2
        return np.full(len(masses), self.scale * (1.0 if is_bumpy else 10 * MET)), windows


class FastKernelRule(KernelRule):
    """For many points that move in step: they merge sooner, and in few columns the sums come from a lattice."""

    def __init__(self, window: Window, places: Floats, masses: Floats, work: Work, can_join: bool) -> None:
        """If the points `can_join` paths instead, a lattice is made only where it is the better of the two."""
        super().__init__(window, places, masses, False, work)
        self._can_join, self._coarsening = can_join, 1.0
        self.lattice: Lattice | None = None

    def attract_to(self, sources: Floats, masses: Floats) -> None:
        super().attract_to(sources, masses)
        blurring = self.window.blurring
        self.lattice = lattice_for(sources, masses, self._kernel, self.origin, blurring, self._can_join, self._work)

    def work_a_step(self) -> float:
        """Of direct sums for every source."""
        probes = self._sources[:: 1 + len(self._sources) // 256]
        return self._direct().work_for(probes) * len(self._sources) / max(len(probes), 1)

    def pull(self, places: Floats, step: int) -> tuple[Floats, Floats]:
        # The last points can oscillate between the lattice's answer and the direct one, so use only the latter.
        if self.lattice is None or (self.lattice.fewest and step >= 30 and len(places) * len(self._sources) < 2e7):
            return super().pull(places, step)
        targets, support, trusted = self.lattice.means(places, self._work)
        if len(rest := np.flatnonzero(~trusted)):
            targets[rest], support[rest] = super().pull(places[rest], step)
        return targets, support

    def _merging_side(self, places: Floats, step: int) -> float:
        count, n_columns = places.shape
        if step > EARLY_STEPS and count > _MANY_PLACES:
            # Larger cells only mislead rows at the very edge of a basin.
            self._coarsening = min(1.25 * self._coarsening, 16)
        # Merging costs accuracy, so use smaller cells when there are few places.
        side = _COARSE * min(1.0, count / 100_000) ** 0.6 * min(1.0, 2 / n_columns) ** 0.5 * self._coarsening
        if self.window.blurring:
            # The places are the next step's sources, so merging must not eat into their spread.
            side = min(side, 0.05 * places[:: 1 + count // 256].std(axis=0).max() / self.scale)
        return max(side, SETTLED)


class NeighbourRule:
    is_exact, is_smooth = True, False

    def __init__(self, window: Window, places: Floats, work: Work) -> None:
        assert window.k is not None
        self.window, self._k, self._work = window, window.k, work
        self.origin = places[len(places) // 2]
        self.scale = 0.0
        self._rounding = float_slack(places)

    def attract_to(self, sources: Floats, masses: Floats) -> None:
        self._sources, self._masses = sources[masses > 0], masses[masses > 0]
        if len(self._sources) > 1 and not (self._sources[1:, 0] > self._sources[:-1, 0]).all():
            state = gather(self._sources, self._masses)
            self._sources, self._masses = state.places, state.masses

    def roughen(self) -> None:
        """Neighbours are always exact."""

    def widths(self, windows: Floats) -> Floats:
        return np.minimum(windows, self.scale) / KERNELS["flat"].width

    def pull(self, places: Floats, step: int) -> tuple[Floats, Floats]:
        window = self.window
        targets, reaches = neighbour_centres(
            places, self._sources, self._masses, self._k, window.statistic, window.blurring, self._work
        )
        if not self.scale and reaches.any():
            positive = np.sort(reaches[reaches > 0])
            self.scale = float(positive[len(positive) // 2])
        return targets, reaches

    def merge(self, places: Floats, masses: Floats, step: int) -> StepState:
        self._work.spend(len(places) * 60 * places.shape[1] + 200_000)
        # Coordinates that differ only by rounding are made equal, since they decide ties and what has met.
        tolerance = 1e-11 * self.scale + self._rounding
        levelled = np.empty(places.shape)
        for out, column in zip(levelled.T, places.T, strict=True):
            order = column.argsort()
            values = column[order]
            is_new = np.ones(len(values), dtype=bool)
            is_new[1:] = values[1:] - values[:-1] > tolerance
            out[order] = values[is_new][is_new.cumsum() - 1]
        return gather(levelled, masses)

    def has_settled(self, moves: Floats, windows: Floats) -> Bools:
        return moves <= SETTLED * (self.scale if self.window.blurring else windows) + self._rounding

    def is_at_rest(self, moves: Floats, windows: Floats, step: int) -> Bools:
        return moves <= 1e-10 * windows

    def joining(self, masses: Floats, windows: Floats) -> tuple[Floats, Floats]:
        if not self.window.blurring:
            return windows, -windows
        # Medians meet exactly, but means only approach each other and need a tolerance.
        return np.full(len(masses), 0.0 if self.window.statistic == "median" else MET * self.scale), masses

"""The step rules: where points go next, when two are one, when they have settled, and which ends are one mode."""

from dataclasses import replace
from typing import Protocol

import numpy as np

from ..numerics import FEW_COLUMNS, float_slack, lower_quantiles
from ..progress import WorkBudget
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
_COARSE = 0.03
"""The side of the cells in which 100,000 places or more are merged, in bandwidths."""
_MANY_PLACES = 20_000


class Rule(Protocol):
    window: Window
    origin: Floats
    scale: float
    """The length that tolerances are relative to."""
    is_exact: bool

    def attract_to(self, sources: Floats, masses: Floats) -> None:
        """Set what attracts the points from now on."""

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
    def __init__(self, window: Window, places: Floats, masses: Floats, exact: bool, budget: WorkBudget) -> None:
        self.window, self.is_exact, self._budget = window, exact, budget
        self.origin = lower_quantiles(places, masses, 0.5)
        self._kernel = window.scaled_kernel
        self.scale = self._kernel.bandwidth * min(1.0, self._kernel.cut or 1.0)
        if self._kernel.has_edge:
            # Far from 0, rounding blurs a distance by more than the usual allowance for ties.
            self._kernel = replace(self._kernel, bandwidth=self._kernel.bandwidth + float_slack(places))
        self._coarsening = 1.0

    def attract_to(self, sources: Floats, masses: Floats) -> None:
        self._direct = DirectSums(sources, masses, self._kernel, self._budget)
        self._lattice = None
        if not self.is_exact:
            self._lattice = lattice_for(sources, masses, self._kernel, self.origin, self.window.blurring, self._budget)

    def pull(self, places: Floats, step: int) -> tuple[Floats, Floats]:
        n_sources = len(self._direct.sources)
        # The last points can oscillate between the lattice's answer and the direct one, so use only the latter.
        if self._lattice is None or (self._lattice.fewest and step >= 30 and len(places) * n_sources < 2e7):
            return self._pull_directly(places, step)
        targets, support, is_read, trusted = self._lattice.means(places, self._budget)
        rest = np.flatnonzero(~trusted)
        affordable = max(4_000, 400_000_000 // n_sources)
        if len(rest) > affordable:
            # Only the emptiest windows are summed directly: a blurred edge is a smaller loss than a sample would be.
            is_emptiest = support[rest] < np.partition(support[rest], affordable)[affordable]
            rest = rest[is_emptiest | ~is_read[rest]]
        if len(rest):
            targets[rest], support[rest] = self._pull_directly(places[rest], step)
        return targets, support

    def _pull_directly(self, places: Floats, step: int) -> tuple[Floats, Floats]:
        # Single precision is within a hundredth of the stopping tolerance, but it cannot judge ties at an edge.
        precise = self._kernel.has_edge and places.shape[1] <= FEW_COLUMNS
        if self.is_exact:
            precise = step < EARLY_STEPS or self._kernel.has_edge
        return self._direct.means(places, precise)

    def merge(self, places: Floats, masses: Floats, step: int) -> StepState:
        count, n_columns = places.shape
        self._budget.spend(count * 12 * (2 + n_columns) + 150_000)
        if self.is_exact:
            return merge_cells(
                places, masses, self.scale * (SETTLED if step > EARLY_STEPS else 1e-10), self.origin, step
            )
        if step > EARLY_STEPS and count > _MANY_PLACES:
            # Larger cells only mislead rows at the very edge of a basin.
            self._coarsening = min(1.25 * self._coarsening, 16)
        # Merging costs accuracy, so use smaller cells when there are few places.
        side = _COARSE * min(1.0, count / 100_000) ** 0.6 * min(1.0, 2 / n_columns) ** 0.5 * self._coarsening
        if self.window.blurring:
            # The places are the next step's sources, so merging must not eat into their spread.
            side = min(side, 0.05 * places[:: 1 + count // 256].std(axis=0).max() / self.scale)
        return merge_cells(places, masses, self.scale * max(side, SETTLED), self.origin, step)

    def has_settled(self, moves: Floats, windows: Floats) -> Bools:
        return moves <= SETTLED * self.scale

    def is_at_rest(self, moves: Floats, windows: Floats, step: int) -> Bools:
        return moves <= self.scale * (1e-11 if self.is_exact and step < EARLY_STEPS else SETTLED / 10)

    def joining(self, masses: Floats, windows: Floats) -> tuple[Floats, Floats]:
        # A bounded kernel has many small local maxima near one mode, so join ends over a wider radius.
        is_bumpy = self._kernel.shape.bounded or (self._kernel.cut or np.inf) < 2
        return np.full(len(masses), self.scale * (1.0 if is_bumpy else 10 * MET)), windows


class NeighbourRule:
    is_exact = True

    def __init__(self, window: Window, places: Floats, budget: WorkBudget) -> None:
        assert window.k is not None
        self.window, self._k, self._budget = window, window.k, budget
        self.origin = places[len(places) // 2]
        self.scale = 0.0
        self._rounding = float_slack(places)

    def attract_to(self, sources: Floats, masses: Floats) -> None:
        self._sources, self._masses = sources[masses > 0], masses[masses > 0]
        if len(self._sources) > 1 and not (self._sources[1:, 0] > self._sources[:-1, 0]).all():
            state = gather(self._sources, self._masses)
            self._sources, self._masses = state.places, state.masses

    def pull(self, places: Floats, step: int) -> tuple[Floats, Floats]:
        window = self.window
        targets, reaches = neighbour_centres(
            places, self._sources, self._masses, self._k, window.statistic, window.blurring, self._budget
        )
        if not self.scale and reaches.any():
            positive = np.sort(reaches[reaches > 0])
            self.scale = float(positive[len(positive) // 2])
        return targets, reaches

    def merge(self, places: Floats, masses: Floats, step: int) -> StepState:
        self._budget.spend(len(places) * 60 * places.shape[1] + 200_000)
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

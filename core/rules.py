"""The step rules: where the points go next, when two are one, when they have settled and which end points are a mode."""

from dataclasses import replace
from typing import Protocol

import numpy as np

from .direct import Profile, direct_means
from .inputs import Bools, Floats
from .lattice import MOST_COLUMNS, Lattice
from .meter import Meter
from .modes import MET
from .neighbours import neighbour_centres, rounding_error
from .swarm import Swarm, Window, gather, merge_cells, middle

SETTLED = 1e-4
"""A move of this many bandwidths is none. Ten times as much would stop a run on a flat stretch."""
EARLY_STEPS = 5
"""The steps that are computed with the most care, since they are the ones that people study."""
_COARSE = 0.04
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

    def merge(self, places: Floats, masses: Floats, step: int) -> Swarm:
        """Make one place of those that are as good as equal."""

    def has_settled(self, moves: Floats, windows: Floats) -> bool:
        """Whether these last moves end the run."""

    def is_at_rest(self, moves: Floats, windows: Floats, step: int) -> Bools:
        """Which places need no more steps, as long as the sources stay as they are."""

    def joining(self, masses: Floats, windows: Floats) -> tuple[Floats, Floats]:
        """The radius within which each end point takes in others, and its precedence."""


class KernelRule:
    def __init__(self, window: Window, places: Floats, masses: Floats, exact: bool, meter: Meter) -> None:
        self.window, self.is_exact, self._meter = window, exact, meter
        self.origin = middle(places, masses)
        self._profile = Profile.of(window)
        self.scale = self._profile.bandwidth * min(1.0, self._profile.cut or 1.0)
        if self._profile.has_edge:
            # Far from 0, rounding blurs a distance by more than the usual allowance for ties.
            self._profile = replace(self._profile, bandwidth=self._profile.bandwidth + rounding_error(places))
        self._cell = _COARSE * min(1.0, (2 / places.shape[1]) ** 0.5)

    def attract_to(self, sources: Floats, masses: Floats) -> None:
        self._sources, self._masses = sources, masses
        self._lattice: Lattice | None = None
        direct_work = len(sources) ** 2 * (0.5 if self.window.blurring else 3)
        if not self.is_exact and sources.shape[1] <= MOST_COLUMNS and direct_work > 500_000 and masses.any():
            lattice = Lattice(sources, masses, self._profile, self.origin)
            if lattice.work < direct_work:
                lattice.fill(self._meter)
                self._lattice = lattice

    def pull(self, places: Floats, step: int) -> tuple[Floats, Floats]:
        if self._lattice is None:
            return self._pull_directly(places, step)
        targets, support, trusted = self._lattice.means(places, self._meter)
        if not trusted.all():
            rest = np.flatnonzero(~trusted)
            targets[rest], support[rest] = self._pull_directly(places[rest], step)
        return targets, support

    def _pull_directly(self, places: Floats, step: int) -> tuple[Floats, Floats]:
        # Single precision is within a hundredth of the stopping tolerance, but it cannot judge ties at an edge.
        precise = self._profile.has_edge and places.shape[1] <= MOST_COLUMNS
        if self.is_exact:
            precise = step < EARLY_STEPS or self._profile.has_edge
        return direct_means(places, self._sources, self._masses, self._profile, precise, self._meter)

    def _cell_side(self, step: int) -> float:
        if not self.is_exact:
            return self._cell * self.scale
        return self.scale * (SETTLED if step > EARLY_STEPS else 1e-10)

    def merge(self, places: Floats, masses: Floats, step: int) -> Swarm:
        self._meter.spend(len(places) * 12 * (2 + places.shape[1]) + 150_000)
        if not self.is_exact and step > EARLY_STEPS and len(places) > _MANY_PLACES:
            # Larger cells only matter to rows at the very edge of a basin, and slow runs have few of those.
            self._cell = min(1.25 * self._cell, 8 * _COARSE)
        side = self._cell_side(step)
        if not self.is_exact and self.window.blurring:
            # The places are the next step's sources, so merging must not eat into their spread.
            side = max(min(side, 0.1 * places[:: 1 + len(places) // 256].std(axis=0).max()), SETTLED * self.scale)
        return merge_cells(places, masses, side, self.origin, step)

    def has_settled(self, moves: Floats, windows: Floats) -> bool:
        return bool(moves.max(initial=0) <= SETTLED * self.scale)

    def is_at_rest(self, moves: Floats, windows: Floats, step: int) -> Bools:
        return moves <= min(self._cell_side(step), SETTLED * self.scale) / 10

    def joining(self, masses: Floats, windows: Floats) -> tuple[Floats, Floats]:
        # A bounded window comes to rest at any of many small bumps of the same hill.
        is_bumpy = self._profile.kernel.bounded or (self._profile.cut or np.inf) < 2
        return np.full(len(masses), self.scale * (1.0 if is_bumpy else 10 * MET)), windows


class NeighbourRule:
    is_exact = True

    def __init__(self, window: Window, places: Floats, meter: Meter) -> None:
        assert window.k is not None
        self.window, self._k, self._meter = window, window.k, meter
        self.origin = places[len(places) // 2]
        self.scale = 0.0
        self._rounding = rounding_error(places)

    def attract_to(self, sources: Floats, masses: Floats) -> None:
        self._sources, self._masses = sources[masses > 0], masses[masses > 0]
        if len(self._sources) > 1 and not (self._sources[1:, 0] > self._sources[:-1, 0]).all():
            swarm = gather(self._sources, self._masses)
            self._sources, self._masses = swarm.places, swarm.masses

    def pull(self, places: Floats, step: int) -> tuple[Floats, Floats]:
        window = self.window
        targets, reaches = neighbour_centres(
            places, self._sources, self._masses, self._k, window.statistic, window.blurring, self._meter
        )
        if not self.scale and reaches.any():
            positive = np.sort(reaches[reaches > 0])
            self.scale = float(positive[len(positive) // 2])
        return targets, reaches

    def merge(self, places: Floats, masses: Floats, step: int) -> Swarm:
        self._meter.spend(len(places) * 60 * places.shape[1] + 200_000)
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

    def has_settled(self, moves: Floats, windows: Floats) -> bool:
        return bool((moves <= SETTLED * (self.scale if self.window.blurring else windows) + self._rounding).all())

    def is_at_rest(self, moves: Floats, windows: Floats, step: int) -> Bools:
        return moves <= 1e-10 * windows

    def joining(self, masses: Floats, windows: Floats) -> tuple[Floats, Floats]:
        if not self.window.blurring:
            return windows, -windows
        # Medians come to coincide. Means only draw ever nearer.
        return np.full(len(masses), 0.0 if self.window.statistic == "median" else MET * self.scale), masses

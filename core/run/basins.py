"""The basin of a point under a kernel on fixed data: the point climbs until it is among the rows of one cluster."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..kde import Lattice, ScaledKernel
from ..numerics import Distances, anchor, nearest_of, slices, squared_distance_blocks, squared_lengths
from ..progress import Progress, Work
from ..types import Bools, Floats, Ints
from .state import StepState, Window, merge_cells

_ROW_MARGIN, _END_MARGIN = 0.05, 0.3
"""A point is in the basin of a row, or of a path's end, once it is within this share of its distance from any other
cluster. A row may lie beside a border that no row across it reveals, so its margin is narrow."""
_SETTLED = 1e-4
"""A move below this many bandwidths ends a climb."""
_MOST_STEPS = 500
_AMPLE, _MOST_WORK = 50_000, 4e8
"""Nodes beyond which a finer lattice gains little, and the most that a lattice and its modes may cost."""
_MERGING = 0.03
"""Points that climb on a lattice move as one when they share a cell this many bandwidths wide."""

Climb = Callable[[Floats, StepState, Window, Progress], tuple[Floats, Ints]]
"""From points and the sources that attract them, to the ends of their paths and the end of each point."""


@dataclass(frozen=True)
class Density:
    """What a run on fixed data has found out about the density that its rows climbed."""

    window: Window
    modes: Floats
    ends: Floats
    """Where the paths end. A flat kernel has many ends in a cluster besides its mode."""
    end_labels: Ints
    climb: Climb | None

    @property
    def kernel(self) -> ScaledKernel:
        return self.window.scaled_kernel


class Basins:
    def __init__(self, places: Floats, masses: Floats, labels: Ints, density: Density) -> None:
        kernel, ends = density.kernel, density.ends
        self._marks, self._labels = np.vstack([places, ends]), np.r_[labels, density.end_labels]
        self._kernel, self._centre, self._first_end = kernel, anchor(places), len(places)
        self._distances = Distances(self._marks, self._centre, kernel.bandwidth)
        self._moments = (self._distances.offsets_and_ones * np.r_[masses / masses.max(), np.zeros(len(ends))]).T
        self._squared_radii = np.empty(len(self._marks))
        for block, squared in squared_distance_blocks(self._marks, self._marks):
            np.putmask(squared, self._labels[block, None] == self._labels, np.inf)
            self._squared_radii[block] = squared.min(axis=1)
        self._squared_radii *= np.where(np.arange(len(self._marks)) < len(places), _ROW_MARGIN, _END_MARGIN) ** 2

    def near_ends(self, points: Floats, progress: Progress) -> Ints:
        """The label of each point in the ball of an end, or -1. The ends are few, and their balls are wide."""
        found, squared = nearest_of(points, self._marks[self._first_end :], progress)
        found += self._first_end
        return np.where(squared <= self._squared_radii[found], self._labels[found], -1)

    def __call__(self, points: Floats, progress: Progress) -> Ints:
        labels = self.near_ends(points, lambda _: progress(0.0))
        climbing = np.flatnonzero(labels < 0)
        if len(climbing):
            found, squared = nearest_of(points[climbing], self._marks, lambda _: progress(0.0))
            labels[climbing], climbing = self._labels[found], climbing[squared > self._squared_radii[found]]
        here = points[climbing]
        for _ in range(_MOST_STEPS):
            if not len(climbing):
                break
            goes_on = np.empty(len(climbing), dtype=bool)
            for tile in slices(len(climbing), len(self._marks) // 2):
                progress(1 - len(climbing) / len(points))
                closest, here[tile], goes_on[tile] = self._step(here[tile])
                labels[climbing[tile]] = self._labels[closest]
            climbing, here = climbing[goes_on], here[goes_on]
        return labels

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


class LatticeBasins:
    """For many points in few columns. It gives -1 for a point that leaves the lattice, or ends at no known mode."""

    @classmethod
    def if_affordable(cls, rows: Floats, masses: Floats, labels: Ints, density: Density) -> LatticeBasins | None:
        if density.kernel.has_edge or not Lattice.suits(density.kernel, rows.shape[1]):
            return None
        lattice = Lattice(rows, masses, density.kernel, density.modes[0], _AMPLE)
        return (
            cls(lattice, rows, labels, density) if lattice.work + len(rows) * len(density.modes) < _MOST_WORK else None
        )

    def __init__(self, lattice: Lattice, rows: Floats, labels: Ints, density: Density) -> None:
        self._lattice, self._modes, self._bandwidth = lattice, density.modes, density.kernel.bandwidth
        lattice.fill(Work())
        self._distances = Distances(self._modes, self._modes[0], self._bandwidth)
        to_rows, gaps = Distances(rows, self._modes[0], self._bandwidth), np.empty(len(self._modes))
        for label, mode in enumerate(to_rows.prepare(self._modes)):
            gaps[label] = to_rows.rough(mode).min(where=labels != label, initial=np.inf)
        self._squared_radii = (_END_MARGIN**2 * gaps).clip(_MERGING**2)

    def __call__(self, points: Floats, progress: Progress) -> Ints:
        """Each step notes its places' labels so far, and which place of the next step each of the others became."""
        here, work = points, Work(progress)
        steps: list[tuple[Ints, Ints, Ints]] = []
        while len(here) and len(steps) < _MOST_STEPS:
            labels = self._arrivals(here)
            climbing = np.flatnonzero(labels < 0)
            here = here.take(climbing, axis=0)
            targets, _, is_trusted = self._lattice.means(here, work)
            goes_on = is_trusted & (squared_lengths(targets - here) > (_SETTLED * self._bandwidth) ** 2)
            here, parent = targets[goes_on], np.arange(0)
            if len(here):
                merged = merge_cells(here, np.ones(len(here)), _MERGING * self._bandwidth, self._modes[0], len(steps))
                here, parent = merged.places, merged.parent
            steps.append((labels, climbing[goes_on], parent))
        later = np.full(len(here), -1)
        for labels, climbing, parent in reversed(steps):
            labels[climbing] = later.take(parent)
            later = labels
        return later

    def _arrivals(self, points: Floats) -> Ints:
        """The mode in whose ball each point lies, or -1."""
        labels = np.empty(len(points), dtype=np.intp)
        for tile in slices(len(points), len(self._modes) // 4 + 2):
            is_inside = self._distances.rough(self._distances.prepare(points[tile])) <= self._squared_radii
            rows, modes = np.divmod(np.flatnonzero(is_inside), len(self._modes))
            labels[tile] = -1
            labels[tile][rows] = modes
        return labels

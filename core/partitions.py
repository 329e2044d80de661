"""Partitions of the rows: their codes, their sums of squares, and samples that keep every cluster."""

from dataclasses import dataclass

import numpy as np

from .inputs import Floats, Ints
from .swarm import centroids


def compact(codes: Ints) -> Ints:
    """Non-negative codes renumbered from 0, in order and with none skipped."""
    if codes.max() > 8 * len(codes):
        return np.unique(codes, return_inverse=True)[1]
    return (np.cumsum(np.bincount(codes) > 0) - 1)[codes]


def members(codes: Ints) -> Ints:
    """One row for each code."""
    rows = np.empty(codes.max() + 1, dtype=np.intp)
    rows[codes] = np.arange(len(codes))
    return rows


def count_observations(weights: Floats) -> float:
    """Weights are frequencies, but a row lighter than 1 is still one observation."""
    return float(np.maximum(weights, weights > 0).sum())


@dataclass(frozen=True)
class Scatter:
    """The mass and mean of each group, and the sum of squares within the groups. Rows start as groups of their own."""

    means: Floats
    masses: Floats
    within: float = 0.0

    def merged(self, parent: Ints) -> "Scatter":
        """With group i made part of group `parent[i]`."""
        # Measuring from a member keeps the sum exactly 0 for equal points, and loses no digits to a far origin.
        anchors = self.means.take(members(parent), axis=0)
        offsets = self.means - anchors.take(parent, axis=0)
        shifts = centroids(offsets, self.masses, parent)
        offsets -= shifts.take(parent, axis=0)
        added = float(self.masses @ np.einsum("ij,ij->i", offsets, offsets))
        return Scatter(anchors + shifts, np.bincount(parent, self.masses).astype(np.float64), self.within + added)

    def calinski_harabasz(self, n_observations: float) -> float:
        n_groups = np.count_nonzero(self.masses)
        if not 2 <= n_groups < n_observations:
            return np.nan
        offsets = self.means - self.means[0]
        offsets -= self.masses @ offsets / self.masses.sum()
        between = float(self.masses @ np.einsum("ij,ij->i", offsets, offsets))
        rounding = 1e-30 * float(self.masses @ np.einsum("ij,ij->i", self.means, self.means))
        if self.within <= rounding:
            return np.inf if between > rounding else np.nan
        return float(between / (n_groups - 1) / (self.within / (n_observations - n_groups)))


@dataclass(frozen=True)
class Sample:
    """Some rows, their own weights, and the weight that each stands for among all rows."""

    rows: Ints
    weights: Floats
    stands_for: Floats


def stratified_sample(codes: Ints, weights: Floats, size: int, at_least: float) -> Sample:
    """A seeded sample of about `size` rows, topped up to about `at_least` rows (or all) of each code.

    Up to `size` rows it is all of them. Rows of weight 0 are never in it.
    """
    if len(codes) <= size:
        rows = np.flatnonzero(weights)
        return Sample(rows, weights[rows], weights[rows])
    masses, counts = np.bincount(codes, weights), np.bincount(codes, weights > 0)
    wanted = np.maximum(size * masses / masses.sum(), at_least)
    rates = np.divide(wanted, masses, out=np.zeros(len(masses)), where=masses > 0)
    chances = np.where((counts <= wanted)[codes], weights > 0, np.minimum(rates[codes] * weights, 1))
    generator = np.random.default_rng(0)
    # Thinning at random leaves few enough rows to sort; systematic sampling of those gives each code its due count.
    thinned = np.minimum(8 * chances, 1)
    rows = np.flatnonzero(generator.random(len(codes)) < thinned)
    rows = rows[np.argsort(codes[rows] + generator.random(len(rows)) / 2)]
    is_certain = chances[rows] == 1
    strides = np.where(is_certain, 0, chances[rows] / thinned[rows])
    due = np.bincount(codes, chances * (chances < 1))
    strides *= due[codes[rows]] / np.maximum(np.bincount(codes[rows], strides)[codes[rows]], 1e-300)
    rows = np.sort(rows[is_certain | (np.diff(np.floor(np.cumsum(strides) + 0.5), prepend=0) > 0)])
    stands_for = weights[rows] / chances[rows]
    if at_least >= 2:
        stands_for *= masses[codes[rows]] / np.bincount(codes[rows], stands_for)[codes[rows]]
    return Sample(rows, weights[rows], stands_for)

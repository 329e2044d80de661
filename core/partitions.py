"""Partitions of the rows: their codes, their sums of squares, and samples that keep every cluster."""

from dataclasses import dataclass

import numpy as np

from .inputs import Floats, Ints
from .swarm import centroids, compact, totals

_BLOCK_ROWS = 2048
_SURPLUS = 4
_ALL = 1e150  # The rate of a code that is taken whole.


def common_cells(first: Ints, second: Ints) -> Ints:
    """Codes from 0 that are equal where both `first` and `second` are."""
    return compact(first * (second.max() + 1) + second)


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
        anchors = self.means[members(parent)]
        # With a row for each column, the sums below read memory in order.
        offsets = np.ascontiguousarray(anchors.T).take(parent, axis=1)
        for start in range(0, len(parent), _BLOCK_ROWS):
            block = offsets[:, start : start + _BLOCK_ROWS]
            np.subtract(self.means[start : start + _BLOCK_ROWS].T, block, out=block)
        shifts = centroids(offsets.T, self.masses, parent)
        for column, shift in zip(offsets, shifts.T, strict=True):
            column -= shift.take(parent)
        added = float(self.masses @ np.einsum("ij,ij->j", offsets, offsets))
        return Scatter(anchors + shifts, totals(parent, self.masses), self.within + added)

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
    masses = totals(codes, weights)
    rates = _rates(codes, weights, masses, np.maximum(size * masses / masses.sum(), at_least))
    generator = np.random.default_rng(0)
    # Thinning at random leaves few enough rows to sort; systematic sampling of those gives each code its due count.
    rows = np.flatnonzero(generator.random(len(codes)) < (_SURPLUS * rates).take(codes) * weights)
    chances = rates[codes[rows]] * weights[rows]
    certain, rows = rows[chances >= 1], rows[chances < 1]
    rows = rows[np.argsort(codes[rows] + generator.random(len(rows)) / 2)]
    rest = np.where(rates < _ALL, np.maximum(masses - totals(codes[certain], weights[certain], len(masses)), 0), 0)

    def scaled(values: Floats, sums: Floats) -> Floats:
        """`values`, one for each of `rows`, made to add up to `sums`: code by code if each is sure to be present."""
        if at_least < 2:
            return values * (sums.sum() / max(values.sum(), 1 / _ALL))
        return values * sums[codes[rows]] / totals(codes[rows], values)[codes[rows]]

    strides = scaled(np.maximum(rates[codes[rows]] * weights[rows], 1 / _SURPLUS), rates * rest)
    rows = rows[np.diff(np.floor(np.cumsum(strides) + 0.5), prepend=0) > 0]
    stands_for = np.r_[weights[certain], scaled(1 / rates[codes[rows]], rest)]
    rows, order = np.unique(np.r_[certain, rows], return_index=True)
    return Sample(rows, weights[rows], stands_for[order])


def _rates(codes: Ints, weights: Floats, masses: Floats, wanted: Floats) -> Floats:
    """A row's chance is its weight times its code's rate. A row so heavy that it is certain takes one place."""
    is_whole = np.bincount(codes) <= wanted
    rates = np.where(is_whole, _ALL, wanted / np.maximum(masses, 1 / _ALL))
    for _ in range(0 if weights.min() == weights.max() else 4):
        is_light = rates.take(codes) * weights < 1
        places = wanted - np.bincount(codes[~is_light], minlength=len(rates))
        rest = totals(codes, weights * is_light)
        rates = np.maximum(rates, np.where(rest > 0, places / np.maximum(rest, 1 / _ALL), _ALL))
    return rates

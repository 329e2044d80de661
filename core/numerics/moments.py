"""Weighted means, covariances and quantiles. Weights are frequencies, and undefined is NaN."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ..types import Floats, Ints
from .codes import centroids, members, totals

_BLOCK_ROWS = 2048


def middle(positions: Floats, masses: Floats) -> Floats:
    """The weighted median of each column: the lower one, where there are two."""
    if masses.min() == masses.max():
        half = (len(masses) - 1) // 2
        return np.array([np.partition(column, half)[half] for column in positions.T])
    medians = []
    for column in positions.T:
        order = column.argsort()
        below = masses[order].cumsum()
        medians.append(column[order[below.searchsorted(below[-1] / 2)]])
    return np.array(medians)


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


def quantiles(values: Floats, weights: Floats, levels: ArrayLike) -> Floats:
    """For levels strictly between 0 and 1, and positive weights. One that falls between two values takes their mean."""
    if not len(values):
        return np.full(np.shape(levels), np.nan)
    if weights.min() == weights.max():
        return np.quantile(values, np.asarray(levels), method="averaged_inverted_cdf")
    order = values.argsort()
    below = weights[order].cumsum() / weights.sum()
    lower, upper = (values[order[below.searchsorted(np.add(levels, slack))]] for slack in (-1e-12, 1e-12))
    return (lower + upper) / 2


def column_moments(points: Floats, codes: Ints, weights: Floats) -> tuple[Floats, Floats]:
    """Each code's mean and sample variance in each column, however many codes there are."""
    sizes = np.bincount(codes, weights)
    means = np.array([np.bincount(codes, weights * column) for column in points.T]) / np.where(sizes, sizes, np.nan)
    squares = [
        np.bincount(codes, weights * (column - mean[codes]) ** 2) for column, mean in zip(points.T, means, strict=True)
    ]
    return means.T, (np.array(squares) / np.where(sizes > 1, sizes - 1, np.nan)).T


def cluster_moments(points: Floats, codes: Ints, weights: Floats) -> tuple[Floats, Floats]:
    """Each code's mean and sample covariance: 0 for a single point, and NaN where there is no weight."""
    g, d = int(codes.max()) + 1, points.shape[1]
    means, covariances = np.full((g, d), np.nan), np.full((g, d, d), np.nan)
    order = np.argsort(codes.astype(np.min_scalar_type(g)), kind="stable")
    for code, rows in enumerate(np.split(order, np.cumsum(np.bincount(codes))[:-1])):
        masses = weights[rows]
        total = masses.sum()
        if total > 0:
            offsets = points.take(rows, axis=0) - points[rows[0]]
            shift = masses @ offsets / total
            offsets -= shift
            offsets *= np.sqrt(masses)[:, None]
            freedom = total - masses @ np.minimum(masses, 1) / total
            means[code] = points[rows[0]] + shift
            covariances[code] = offsets.T @ offsets / freedom if freedom > 1e-12 * total else 0
    return means, covariances

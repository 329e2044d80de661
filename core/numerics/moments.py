"""Weighted means, covariances and quantiles. Weights are frequencies, and undefined is NaN."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ..types import Floats, Ints
from .codes import centroids, members, totals
from .distances import squared_lengths

_BLOCK_ROWS = 2048


def lower_quantiles(values: Floats, weights: Floats, levels: ArrayLike) -> Floats:
    """Down each column, the first value at which the cumulative weight reaches each of `levels`."""
    # Without weights NumPy partitions, which is several times faster than its sort.
    frequencies = None if weights.min() == weights.max() else weights
    return np.quantile(values, np.asarray(levels), axis=0, weights=frequencies, method="inverted_cdf")


def mean_and_scatter(points: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """The weighted mean, and the weighted sum of outer products about it. The weights must not all be 0."""
    blocks = [slice(start, start + _BLOCK_ROWS) for start in range(0, len(points), _BLOCK_ROWS)]
    # Measuring from one of the points makes the variance of a constant column exactly 0.
    shift = np.sum([weights[block] @ (points[block] - points[0]) for block in blocks], axis=0) / weights.sum()
    scatter = np.zeros((len(shift), len(shift)))
    for block in blocks:
        offsets = (points[block] - points[0] - shift) * np.sqrt(weights[block])[:, None]
        scatter += offsets.T @ offsets
    return points[0] + shift, scatter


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
        between = float(self.masses @ squared_lengths(offsets))
        rounding = 1e-30 * float(self.masses @ squared_lengths(self.means))
        if self.within <= rounding:
            return np.inf if between > rounding else np.nan
        return float(between / (n_groups - 1) / (self.within / (n_observations - n_groups)))


def quantiles(values: Floats, weights: Floats, levels: ArrayLike) -> Floats:
    """For levels strictly between 0 and 1, and positive weights. One that falls between two values takes their mean."""
    if not len(values):
        return np.full(np.shape(levels), np.nan)
    return lower_quantiles(values, weights, np.add.outer([-1e-12, 1e-12], levels)).mean(axis=0)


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
            means[code], scatter = mean_and_scatter(points.take(rows, axis=0), masses)
            freedom = total - masses @ np.minimum(masses, 1) / total
            covariances[code] = scatter / freedom if freedom > 1e-12 * total else 0
    return means, covariances

"""The start and the two steps of each method.

k-means is the normal mixture whose clusters are round and alike, and whose shares are all or nothing.
"""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..numerics import Distances, anchor, squared_distances
from ..types import Floats
from ..variance import Mixture, expect, maximise

_RIDGE = 1e-6
"""This share of each column's variance is added to every cluster's, so that none collapses onto tied values."""


@dataclass(frozen=True)
class KMeans:
    points: Floats
    weights: Floats
    tolerance = 0.0
    """The share of a cluster's weight that may still change hands when the run stops."""

    @staticmethod
    def judge(points: Floats, mixture: Mixture) -> tuple[Floats, Floats]:
        """Each cluster's share of each point (k x n), and each point's loss: here, its squared distance."""
        squared = Distances(points, anchor(mixture.centers)).to(mixture.centers)
        least = squared.min(axis=0)
        is_nearest = squared == least
        # argmin is slow along this axis, and only ties need it.
        if np.count_nonzero(is_nearest) > len(points):
            is_nearest = squared.argmin(axis=0) == np.arange(len(squared))[:, None]
        return is_nearest.astype(np.float64), least

    def around(self, centers: Floats) -> Mixture:
        """Round clusters of one size, and of the variance that the rows have about their nearest centres."""
        unit = self._of_unit_variance(centers)
        variance = np.average(KMeans.judge(self.points, unit)[1], weights=self.weights) / centers.shape[1]
        return replace(unit, covariances=np.broadcast_to(variance * unit.covariances[0], unit.covariances.shape))

    def _of_unit_variance(self, centers: Floats) -> Mixture:
        k, d = centers.shape
        return Mixture(np.full(k, self.weights.sum() / k), centers, np.broadcast_to(np.eye(d), (k, d, d)))

    def share(self, mixture: Mixture) -> tuple[Floats, Floats]:
        """As `judge`, for the rows that are fitted."""
        shares, squared = self.judge(self.points, mixture)
        # A centre that is nearest to no row takes the farthest row of a cluster that can spare one.
        for empty in np.flatnonzero(shares.max(axis=1) == 0):
            farthest = np.where(shares.sum(axis=1) @ shares > 1, squared, -1).argmax()
            shares[:, farthest] = np.arange(len(shares)) == empty
        return shares, squared

    def fit(self, shares: Floats) -> Mixture:
        """No step of k-means needs the variance, so that is left to `around`."""
        sums = shares @ self._moments
        return self._of_unit_variance(self.points[0] + sums[:, :-1] / sums[:, -1:])

    @cached_property
    def _moments(self) -> Floats:
        """Each row's offset from the first, and a 1, times its weight."""
        return np.column_stack([self.points - self.points[0], np.ones(len(self.points))]) * self.weights[:, None]


class NormalMixture(KMeans):
    tolerance = 2e-4

    @staticmethod
    def judge(points: Floats, mixture: Mixture) -> tuple[Floats, Floats]:
        """The loss is minus the log of the density."""
        shares, log_density = expect(points, mixture)
        return shares, -log_density

    def around(self, centers: Floats) -> Mixture:
        return self._with_ridge(super().around(centers))

    def share(self, mixture: Mixture) -> tuple[Floats, Floats]:
        return self.judge(self.points, mixture)

    def fit(self, shares: Floats) -> Mixture:
        return self._with_ridge(maximise(self.points, shares * self.weights))

    def _with_ridge(self, mixture: Mixture) -> Mixture:
        return replace(mixture, covariances=mixture.covariances + self._ridge)

    @cached_property
    def _ridge(self) -> Floats:
        variances = self.points.var(axis=0)
        return np.diag(_RIDGE * np.where(np.ptp(self.points, axis=0) > 0, variances, variances.max() or 1.0))


def spread_centres(points: Floats, weights: Floats, k: int, random: np.random.RandomState) -> Floats:
    """Greedy k-means++: each centre is the best of a few rows, drawn by squared distance from the centres so far."""
    chosen = [random.choice(len(points), p=weights / weights.sum())]
    squared = squared_distances(points, points[chosen[0]])
    for _ in range(1, k):
        chances = weights * squared
        tried = random.choice(len(points), 2 + int(math.log(k)), p=chances / chances.sum())
        after = np.minimum(squared, [squared_distances(points, points[row]) for row in tried])
        best = (after @ weights).argmin()
        chosen.append(tried[best])
        squared = after[best]
    return points[chosen]

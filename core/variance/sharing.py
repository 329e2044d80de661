"""Sharing the points between clusters: a normal mixture in which each cluster sees only what lies in its window.

The shares let a cluster keep the tails that it has under a neighbour. The window keeps outliers out.
"""

import math
from collections import deque
from dataclasses import dataclass, replace

import numpy as np

from ..numerics import lower_quantiles, squared_distances
from ..progress import Progress, ignore_progress
from ..types import Bools, Floats
from .local_sample import LocalSample, unbiased
from .mixture import Mixture, em, expect, maximise

_DEPTH = 3  # A window this far into the tails holds 99.99% of a normal cluster, so its variance needs no correction.
_MOST_STEPS = 300
_MOST_WORK = 4e7  # in rows x clusters x steps, for few columns
_TOUCHING = 0.02  # the part of a cluster that it must share with another for the two to be neighbours


@dataclass(frozen=True)
class Sharing:
    """Each cluster's `shares` of the points (k x n; 0 outside its window), and the `clusters` that they give.

    `smoothed` has the covariances by which the points were shared, which are never singular.
    """

    data: LocalSample
    shares: Floats
    clusters: Mixture
    smoothed: Mixture

    def overlaps(self, k: int) -> Floats:
        """The part of cluster k that lies under each other cluster."""
        held = self.shares[k] * self.data.weights
        return np.where(np.arange(len(self.shares)) == k, 0, self.shares @ held / held.sum())

    def neighbours(self, k: int) -> list[int]:
        """The clusters that touch cluster k, closest first."""
        overlaps = self.overlaps(k)
        return [int(other) for other in np.argsort(-overlaps) if overlaps[other] > _TOUCHING]

    def toward(self, k: int, other: int) -> Floats:
        """Each point's place on the axis that best tells two clusters apart: 0 at k's centre and 1 at the other's."""
        centers, covariances = self.smoothed.centers, self.smoothed.covariances
        gap = centers[other] - centers[k]
        axis = np.linalg.solve(covariances[k] + covariances[other], gap)
        return (self.data.points - centers[k]) @ axis / (gap @ axis or 1)

    def error(self, k: int) -> float:
        """The standard error of cluster k's log sigma, which allows for the shares being estimates too.

        It comes from the mixture's empirical information on the parameters that neighbours can trade: each one's size
        and scale, and its centre and width on the axis between them.
        """
        data, own = self.data, self.shares[k]
        held, squares = own * data.weights, squared_distances(data.points, self.clusters.centers[k])
        effect = (squares / (held @ squares / held.sum()) - 1) / 2
        features, others = [np.ones(len(own)), effect], []
        for other in self.neighbours(k):
            along = self.toward(k, other)
            features += [along, along**2]
            around = squared_distances(data.points, self.clusters.centers[other]) / self.spread(other)
            others += [self.shares[other] * feature for feature in (features[0], around, along, along**2)]
        scores = np.array([*(own * np.array(features)), *others])
        gradient = np.pad(np.array(features) @ (held * effect) / held.sum(), (0, len(others)))
        influence = np.linalg.lstsq(scores * data.weights @ scores.T, gradient, rcond=1e-12)[0] @ scores
        # A few points often understate their own scatter, so a lone normal cluster's variance is the least.
        least = 1 / (2 * self.dimensions(k) * float(data.effective(own)))
        return math.sqrt(max(float(data.noise @ influence**2), least))

    def spread(self, k: int) -> float:
        """The mean squared distance from the centre."""
        return float(self.clusters.covariances[k].trace())

    def dimensions(self, k: int) -> float:
        """In how many dimensions a round cluster has squared distances that vary as much: (tr Σ)² / tr Σ²."""
        shape = self.smoothed.covariances[k] / self.smoothed.covariances[k].trace()
        return float(1 / (shape**2).sum())


def reach(covariances: Floats) -> Floats:
    """The radius of each cluster's widest window: its typical distance, and `_DEPTH` sigmas of its longest axis."""
    return np.sqrt(covariances.trace(0, -2, -1)) + _DEPTH * np.sqrt(np.linalg.eigvalsh(covariances)[..., -1])


def without_outliers(data: LocalSample, members: Bools) -> Bools:
    """The members within four times the distance from their median that holds three quarters of them."""
    points, weights = data.points[members], data.weights[members]
    squares = squared_distances(data.points, lower_quantiles(points, weights, 0.5))
    return members & (squares <= (4**2 * lower_quantiles(squares[members], weights, 0.75) or math.inf))


def share_out(
    data: LocalSample,
    shares: Floats,
    steps: int = _MOST_STEPS,
    *,
    is_free: Bools | bool = True,
    progress: Progress = ignore_progress,
) -> Sharing:
    """EM on the points that are free, from the given shares, until these change by far less than their error."""
    n, d = data.points.shape
    work = len(shares) * (n + 10 * d) * (1 + d / 8 + d**2 / 300)
    steps = min(steps, max(20, int(_MOST_WORK / work)))

    def fit(shares: Floats) -> Sharing:
        seen = maximise(data.points, shares * data.weights)
        clusters = replace(seen, covariances=seen.covariances * unbiased(data.effective(shares))[:, None, None])
        return Sharing(data, shares, clusters, smooth(clusters, data.evidence(shares), data.rounding))

    def share(found: Sharing) -> Floats:
        squares = np.array([squared_distances(data.points, center) for center in found.clusters.centers])
        inside = (squares <= reach(found.clusters.covariances)[:, None] ** 2) & is_free
        shares = expect(data.points, found.smoothed)[0] * inside
        # A cluster that would vanish, or shrink onto tied values, keeps its last few points.
        return np.where(shares.sum(axis=1, keepdims=True) < 3, found.shares, shares)

    def tolerance(found: Sharing) -> Floats:
        return 0.005 * found.clusters.counts / np.sqrt(data.effective(found.shares))

    return deque(em(shares, data.weights, fit, share, tolerance, steps, progress), maxlen=1).pop()


def smooth(clusters: Mixture, evidence: Floats, rounding: Floats) -> Mixture:
    """A shape that rests on few points is partly chance, so it is drawn toward the shape that all have in common."""
    d = clusters.centers.shape[1]
    variances = clusters.covariances.diagonal(0, 1, 2)
    # No axis is left flat, or one cluster would have an infinite density on tied values.
    floor = np.maximum(rounding - variances, 0) + 1e-6 * variances + 1e-12 * (variances.max() or 1)
    own = clusters.covariances + floor[:, None] * np.eye(d)
    common = np.average(own / own.trace(0, 1, 2)[:, None, None], axis=0, weights=evidence)
    common += min(0.8, 2 * (d / evidence.sum()) ** 2) * (common * np.eye(d) - common)
    sizes = (np.linalg.inv(common) * own).sum(axis=(1, 2), keepdims=True) / d
    parameters = d * (d + 1) / 2
    shrinkage = np.minimum(0.8, parameters / (parameters + evidence))[:, None, None]
    return replace(clusters, covariances=own + shrinkage * (sizes * common - own))

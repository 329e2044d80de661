"""A cluster's variance by grouping cluster centres: many small clusters, joined by mean shift and then pooled."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..engine import mean_shift
from ..numerics import centroids, compact, mean_and_scatter, nearest, sample_rows, squared_distances
from ..progress import Progress, part_of
from ..types import Bools, Floats
from .diagnostics import agreement

_SMALL_BANDWIDTH = 0.25
_SMALL_STEPS = 3  # enough to gather neighbours; the small clusters need not have settled
_MOST_CENTRES = 400
_NARROWINGS = np.array([1, 0.7, 0.5])  # of the bandwidth, where a wider one joins a cluster to its neighbour
_LEAST_AGREEMENT = 0.9
_SURROUNDINGS = 8  # in bandwidths; centres further off cannot join the cluster's group or sway it


@dataclass(frozen=True, repr=False)
class Spread:
    """The centre and covariance of `count` points. The covariance is NaN for a count of 1 or less."""

    center: Floats
    covariance: Floats
    count: float

    def __repr__(self) -> str:
        return f"Spread({self.count:.6g} points, sigma {self.sigma:.3g})"

    @property
    def variance(self) -> float:
        """Per column, averaged over the columns."""
        return float(self.covariance.diagonal().mean())

    @property
    def sigma(self) -> float:
        return math.sqrt(self.variance)

    @property
    def column_sigmas(self) -> Floats:
        return np.sqrt(self.covariance.diagonal())


def undefined_spread(n_columns: int) -> Spread:
    return Spread(np.full(n_columns, math.nan), np.full((n_columns, n_columns), math.nan), math.nan)


def spread_of(points: Floats, weights: Floats) -> Spread:
    count = float(weights.sum())
    center, scatter = mean_and_scatter(points, weights)
    return Spread(center, scatter / (count - 1 if count > 1 else math.nan), count)


def group_centers(
    points: Floats, weights: Floats, clusters: Sequence[Bools], rough: Sequence[Spread], progress: Progress
) -> list[Spread]:
    """For each cluster, given as its rows and its rough spread, the group of small clusters that matches it.

    The centres are grouped at the cluster's own scale, as one bandwidth would split the wide or merge the narrow.
    It is NaN for a cluster with no spread, and for one that no group matches.
    """
    scales = np.array([_scale_of(spread) for spread in rough])
    found = [undefined_spread(points.shape[1])] * len(clusters)
    pending = [int(i) for i in np.argsort(scales) if scales[i] > 0 and clusters[i].any()]
    if not pending:
        return found
    small = mean_shift(
        points,
        bandwidth=_SMALL_BANDWIDTH * scales[pending[0]],
        blurring=True,
        steps=_SMALL_STEPS,
        weights=weights,
        progress=part_of(progress, 0, 0.2),
    )
    # In many columns few points gather. The centres are then thinned, since grouping takes time with their square.
    kept = np.unique(small.labels[sample_rows(len(points), _MOST_CENTRES)])
    centers = small.modes[kept] if len(small.modes) > _MOST_CENTRES else small.modes
    codes = compact(nearest(small.modes, centers)[small.labels])
    centers, sizes = centroids(small.modes[small.labels], weights, codes), np.bincount(codes, weights)
    for done, i in enumerate(pending):
        watch = part_of(progress, *[0.2 + 0.8 * done / len(pending)] * 2)
        distances = squared_distances(centers, rough[i].center)
        near = np.flatnonzero(distances <= max((_SURROUNDINGS * scales[i]) ** 2, distances.min()))
        for bandwidth in scales[i] * _NARROWINGS:
            groups = np.full(len(centers), -1)
            groups[near] = mean_shift(centers[near], bandwidth=bandwidth, weights=sizes[near], progress=watch).labels
            groups = groups[codes]
            members = groups == np.bincount(groups[groups >= 0], (weights * clusters[i])[groups >= 0]).argmax()
            if agreement(weights, members, clusters[i]) >= _LEAST_AGREEMENT:
                # The variance of the group's rows is that within its small clusters plus that between their centres.
                found[i] = spread_of(points[members], weights[members])
                break
            if weights @ members < weights @ clusters[i]:
                break
    return found


def _scale_of(spread: Spread) -> float:
    """A bandwidth for one mode: it spans the longest axis, and the gaps between points in many columns."""
    if not spread.variance > 0:
        return 0.0
    return max(0.8 * math.sqrt(np.linalg.eigvalsh(spread.covariance)[-1]), 0.6 * math.sqrt(spread.covariance.trace()))

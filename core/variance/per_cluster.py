"""The variance of each of the largest clusters, three ways."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from ..checks import as_labels, as_points, as_weights, column_names
from ..numerics import lower_quantiles, sample_each, sample_rows, squared_distances
from ..progress import Progress, ignore_progress, part_of
from ..types import Floats, Ints
from .diagnostics import Caution
from .pooled_centres import Spread, group_centers, spread_of, undefined_spread
from .survey import MOST_FITTED, largest, sample_labelled, survey
from .trail import Trail, trail_of


@dataclass(frozen=True)
class ClusterVariance:
    """One cluster. `trail`, `grouped` and `plain` each have center, covariance, variance, sigma, column_sigmas, count.

    label: its position among the sorted labels, which for a run's labels is the label itself.
    start: the row near its middle from which the window grew.
    trail: the growing window, which shares the points at a border between the clusters.
    grouped: by grouping cluster centres; NaN when no group of them is this cluster, or it has no spread.
    plain: of the rows with this label. It is too small where a boundary cuts the tails, too large with outliers.
    """

    label: int
    start: int
    trail: Trail
    grouped: Spread
    plain: Spread


@dataclass(frozen=True, repr=False)
class Variances:
    """What `cluster_variances` measured.

    Attributes
    ----------
    clusters : tuple of ClusterVariance
        Largest first. Each has its `label` and the estimates `trail`, `grouped` and `plain`.
    n_clusters : int
        How many there are in all.
    grouped_from : int or None
        The number of rows that were sampled for `grouped`.
    columns : tuple of str or None
        The names of the input's columns, if it was a DataFrame.

    Examples
    --------
    >>> points = np.random.RandomState(0).normal(0, 2, (2000, 2))
    >>> core.cluster_variances(points, [0] * 2000).n_clusters
    1
    """

    clusters: tuple[ClusterVariance, ...]
    n_clusters: int
    grouped_from: int | None

    def __repr__(self) -> str:
        sigmas = ", ".join(f"{cluster.trail.sigma:.3g}" for cluster in self.clusters)
        return f"Variances({len(self.clusters)} of {self.n_clusters} clusters, trail sigma {sigmas})"

    @property
    def columns(self) -> tuple[str, ...] | None:
        return self.clusters[0].trail.columns


def cluster_variances(
    points: ArrayLike,
    labels: ArrayLike,
    *,
    weights: ArrayLike | None = None,
    most: int = 20,
    progress: Progress = ignore_progress,
) -> Variances:
    """Measure the largest clusters' spread in three ways: by the displacement trail, by grouping centres, and plainly.

    Parameters
    ----------
    points : array_like of shape (n, d)
        One row a point. A flat sequence is one column.
    labels : array_like of shape (n,)
        Each row's cluster.
    weights : array_like of shape (n,), optional
        How many observations each row stands for.
    most : int
        How many clusters to measure.
    progress : callable, optional
        Called with the fraction done. Raise from it to stop.

    Returns
    -------
    Variances
        One entry a cluster, largest first.

    Examples
    --------
    >>> points = np.random.RandomState(0).normal(0, 2, (2000, 2))
    >>> round(core.cluster_variances(points, [0] * 2000).clusters[0].trail.sigma)
    2
    """
    data = as_points(points)
    masses = as_weights(weights, len(data))
    codes = as_labels(labels, len(data))
    if most < 1:
        raise ValueError(f"Ask for at least one cluster, not {most}.")
    found = cluster_trails(data, masses, codes, most, part_of(progress, 0, 0.7), column_names(points))
    found = with_grouped(found, data, masses, codes, part_of(progress, 0.7, 1))
    progress(1.0)
    return found


def cluster_trails(
    points: Floats, masses: Floats, codes: Ints, most: int, progress: Progress, columns: tuple[str, ...] | None = None
) -> Variances:
    """The first half of `cluster_variances`, which leaves `grouped` undefined."""
    fitted = largest(codes, masses, max(most, MOST_FITTED))
    sample = sample_labelled(points, masses, codes, fitted, progress)
    found, measured = survey(sample, codes[sample.rows], fitted, part_of(progress, 0, 0.6)), fitted[:most]
    clusters = []
    for done, label in enumerate(measured):
        watch = part_of(progress, 0.6 + 0.4 * done / len(measured), 0.6 + 0.4 * (done + 1) / len(measured))
        watch(0.0)
        rows = np.flatnonzero((codes == label) & (masses > 0))
        start, plain = _middle_row(points, masses, rows), spread_of(points[rows], masses[rows])
        trail = replace(trail_of(found, label, points[start], watch), columns=columns)
        clusters.append(ClusterVariance(label, start, trail, undefined_spread(points.shape[1]), plain))
    return Variances(tuple(clusters), int(np.count_nonzero(np.bincount(codes, masses))), None)


def with_grouped(found: Variances, points: Floats, masses: Floats, codes: Ints, progress: Progress) -> Variances:
    """The second half of `cluster_variances`, which often takes longer than the first."""
    labels = [cluster.label for cluster in found.clusters]
    parts = [*(codes == label for label in labels), ~np.isin(codes, labels)]
    members = [np.flatnonzero(part & (masses > 0)) for part in parts]
    rows, stands_for = sample_each(members, masses, 12_000 if points.shape[1] <= 2 else 4000)
    # No group can match a cluster that was cut out of a larger cloud.
    owned = [(codes[rows] == each.label) & (Caution.BLENDED not in each.trail.cautions) for each in found.clusters]
    grouped = group_centers(points[rows], stands_for, owned, [each.plain for each in found.clusters], progress)
    clusters = tuple(replace(each, grouped=spread) for each, spread in zip(found.clusters, grouped, strict=True))
    return replace(found, clusters=clusters, grouped_from=len(rows) if len(rows) < np.count_nonzero(masses) else None)


def ellipse_outline(center: Floats, covariance: Floats, basis: Floats, *, sigmas: float = 1.0) -> Floats:
    """A closed curve of 65 x 2, `sigmas` standard deviations around a cluster as seen along `basis` (d x 2).

    For two of the columns, `basis` is those columns of the identity. For a `Projection`, give its basis and the
    cluster's centre less the projection's. An estimate that is NaN gives a curve of NaN.
    """
    angles = np.linspace(0, 2 * np.pi, 65)
    if not np.isfinite(covariance).all():
        return np.full((len(angles), 2), math.nan)
    variances, axes = np.linalg.eigh(basis.T @ covariance @ basis)
    circle = np.column_stack([np.cos(angles), np.sin(angles)])
    return center @ basis + sigmas * circle * np.sqrt(np.maximum(variances, 0)) @ axes.T


def _middle_row(points: Floats, weights: Floats, rows: Ints) -> int:
    rows = rows[sample_rows(len(rows), 2000)]
    median = lower_quantiles(points[rows], weights[rows], 0.5)
    return int(rows[squared_distances(points[rows], median).argmin()])

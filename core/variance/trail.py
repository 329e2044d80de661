"""A cluster's variance, from the trail that a growing mean shift window leaves (Taillon 2013)."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from ..checks import as_labels, as_points, as_weights, column_names
from ..numerics import Z, squared_distances
from ..progress import Progress, ignore_progress, part_of
from ..types import Floats, Ints
from .diagnostics import Caution, Reason
from .finding_clusters import find_labels
from .growing_window import Growth, grow, no_growth
from .local_sample import draw, sample_size, weight_nearer
from .mixture import expect
from .pooled_centres import Spread, undefined_spread
from .sharing import reach
from .survey import MOST_FITTED, Survey, largest, sample_labelled, survey


@dataclass(frozen=True, repr=False)
class Trail(Spread, Growth):
    """A growing window, and the cluster that it measured.

    Attributes
    ----------
    center, covariance, count
        The estimate: where the shared window levels off. `count` is the cluster's size, tails included.
    sigma, variance, column_sigmas, interval
        `sigma` is √(tr covariance / d), and `interval` its 95% range.
    reason : Reason or None
        Why the estimate is NaN. It prints as a sentence.
    cautions : tuple of Caution
        Why an estimate may be wrong. Each prints as a sentence.
    remarks : tuple of str
        The reason, or else the cautions.
    radii : ndarray
        Rising. It is empty if there are too few distinct points to grow a window.
    plain, shared : Windows
        The window that counts every point, and the one that weighs each by its share of the cluster. Each has
        `centers`, `counts`, `displacement`, `raw_variance`, `corrected_variance` and `variance_interval` by radius.
    read, divergence, reconvergence : int or None
        The radii, by position, at which the shared window holds 95% of the cluster, other points pull the plain window
        away from it, and the plain window is at rest again.
    raw_sigma : float
        The uncorrected spread in the shared window at `read`.
    rows, row_weights : ndarray
        The distinct rows that the estimate rests on, and the weight that the cluster has of each.
    estimated_from : int or None
        The number of distinct points in the sample that stood for large data.
    columns : tuple of str or None
        The names of the input's columns, if it was a DataFrame.

    Examples
    --------
    >>> points = np.random.RandomState(0).normal(0, 2, (2000, 2))
    >>> low, high = core.grow_window(points, [0, 0]).interval
    >>> 1.8 < low < high < 2.2
    True
    """

    interval: tuple[float, float]
    reason: Reason | None
    cautions: tuple[Caution, ...]
    rows: Ints
    row_weights: Floats
    estimated_from: int | None
    columns: tuple[str, ...] | None = None

    def __repr__(self) -> str:
        low, high = self.interval
        estimate = "no estimate" if self.reason else f"sigma {self.sigma:.3g}, 95% interval {low:.3g} to {high:.3g}"
        return f"Trail({'; '.join([f'{len(self.radii)} radii, {estimate}', *self.remarks])})"

    @property
    def remarks(self) -> tuple[str, ...]:
        return (self.reason,) if self.reason else self.cautions

    @property
    def raw_sigma(self) -> float:
        return math.nan if self.read is None else math.sqrt(self.shared.raw_variance[self.read])


def grow_window(
    points: ArrayLike,
    start: ArrayLike,
    *,
    labels: ArrayLike | None = None,
    weights: ArrayLike | None = None,
    progress: Progress = ignore_progress,
) -> Trail:
    """Estimate the centre and spread of the cluster around a start, with no bandwidth.

    It assumes roughly normal clusters, which may touch. Where that fails, the result has `cautions`, or is NaN with a
    `reason`.

    Parameters
    ----------
    points : array_like of shape (n, d)
        One row a point. A flat sequence is one column.
    start : array_like of shape (d,)
        Coordinates inside the cluster.
    labels : array_like of shape (n,), optional
        Each row's cluster. The estimate is then that of `cluster_variances` for the label of the row nearest the start.
        Without them, the clusters around the start are found first.
    weights : array_like of shape (n,), optional
        How many observations each row stands for.
    progress : callable, optional
        Called with the fraction done. Raise from it to stop.

    Returns
    -------
    Trail
        Every window, and the estimate.

    Examples
    --------
    >>> points = np.random.RandomState(0).normal(0, 2, (2000, 2))
    >>> round(core.grow_window(points, [1, 1]).sigma)
    2
    """
    array = as_points(points)
    masses, position = as_weights(weights, len(array)), _as_start(start, array.shape[1])
    fitting, growing = part_of(progress, 0, 0.8), part_of(progress, 0.8, 1)
    if labels is None:
        trail = _unlabelled(array, masses, position, fitting, growing)
    else:
        codes = as_labels(labels, len(array))
        label = int(codes[np.where(masses > 0, squared_distances(array, position), math.inf).argmin()])
        wanted = list(dict.fromkeys([*largest(codes, masses, MOST_FITTED), label]))
        data = sample_labelled(array, masses, codes, wanted, fitting)
        trail = trail_of(survey(data, codes[data.rows], wanted, fitting), label, position, growing)
    progress(1.0)
    return replace(trail, columns=column_names(points))


def trail_of(found: Survey, label: int, start: Floats, progress: Progress, *, is_given: bool = True) -> Trail:
    """Every trail is made here. The start decides where the windows begin, and nothing about the estimate."""
    data, estimate, d = found.data, found.estimate(label, is_given=is_given), len(start)
    if isinstance(estimate, Reason):
        shares, growth = (found.codes == label).astype(np.float64), no_growth(d)
        if estimate is Reason.HOLLOW:
            growth = replace(grow(data, shares, start, d, progress), read=None)
        spread, margin = undefined_spread(d), math.nan
    else:
        sharing, k = estimate.sharing, estimate.k
        shares, clusters = sharing.shares[k], sharing.clusters
        growth = grow(data, shares, start, sharing.dimensions(k), progress)
        spread = Spread(clusters.centers[k], clusters.covariances[k], float(clusters.counts[k]))
        margin = math.exp(min(Z * sharing.error(k), 10))
    held = shares > 1e-6
    return Trail(
        **vars(growth),
        **vars(spread),
        interval=(spread.sigma / margin, spread.sigma * margin),
        reason=estimate if isinstance(estimate, Reason) else None,
        cautions=() if isinstance(estimate, Reason) else estimate.cautions,
        rows=data.rows[held],
        row_weights=(shares * data.weights)[held],
        estimated_from=len(data.points) if data.is_thinned else None,
    )


def _unlabelled(points: Floats, weights: Floats, start: Floats, fitting: Progress, growing: Progress) -> Trail:
    size, rates = sample_size(len(start)), None
    if np.count_nonzero(weights) > size:
        # A uniform sample would lose a small cluster. This one keeps it whole, and thousands of rows of a large one.
        rates = size / 6 / np.maximum(weight_nearer(points, weights, start), 1e-300)
    data = draw(points, weights, rates)
    codes = find_labels(data, start, part_of(fitting, 0, 0.6))
    found = survey(data, codes, largest(codes, data.weights, len(codes)), part_of(fitting, 0.6, 1))
    label = int(codes[squared_distances(data.points, start).argmin()])
    if found.fits is None or found.refused.get(label) in (Reason.TIED, Reason.HOLLOW):
        return trail_of(found, label, start, growing, is_given=False)
    k = int(expect(start[None], found.fits[1].smoothed)[0].argmax())
    trail = trail_of(found, found.fitted[k], start, growing, is_given=False)
    is_outside = math.dist(start, trail.center) > 1.25 * reach(trail.covariance)
    return replace(trail, cautions=(*trail.cautions, Caution.START_OUTSIDE)) if is_outside else trail


def _as_start(start: ArrayLike, n_columns: int) -> Floats:
    try:
        array = np.asarray(start, dtype=np.float64).ravel()
    except (TypeError, ValueError):
        array = np.empty(0)
    if len(array) != n_columns or not np.isfinite(array).all():
        raise ValueError(f"The start must be a position: one finite number for each of the {n_columns} columns.")
    return array

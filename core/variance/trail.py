"""A cluster's variance, from the trail that a growing mean shift window leaves (Taillon 2013)."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from ..checks import as_points, as_weights
from ..numerics import Z, squared_distances
from ..progress import Progress, ignore_progress, part_of
from ..types import Floats
from .diagnostics import cautions_for, has_no_tails
from .ellipsoid_fit import Fit, fit_cluster
from .growing_window import FEWEST_DISTINCT, FEWEST_POINTS, Plateau, find_plateau
from .local_sample import Surroundings, surroundings

TOO_FEW = f"There are too few points: a variance needs a cluster of at least {FEWEST_POINTS}."
TIED = "The points here are tied at a few values, so they have no spread to measure."
NO_PLATEAU = (
    "The estimate reached no plateau: the points here do not thin out from one centre as a normal cluster does."
)
SET_ASIDE = "A denser cluster is too close and pulled the window away, so its points were set aside."
START_OUTSIDE = "The start lies outside the cluster that the window found."

_FRINGE = 2.3  # about one point of a normal cluster in a thousand lies deeper in its tails


@dataclass(frozen=True)
class Trail:
    """A growing window, and the cluster that it found. Variances are per column, averaged over the columns.

    Attributes
    ----------
    radii, centers, counts : ndarray
        Each converged window, by rising radius, and the summed weight in it.
    displacement, tolerance : ndarray
        How far each centre moved from the one before, and how far chance alone could move it.
    raw_variance : ndarray
        The variance of the points in each window, which is too small.
    corrected_variance, variance_interval : ndarray
        That of a normal cluster which would fill the window so, with its 95% interval. NaN while it looks uniform.
    read, divergence, reconvergence : int or None
        The windows at which the estimate is read, other points pull the centre away, and it is at rest again.
    center, covariance, sigma, interval
        The estimate, refined with an ellipsoid. `sigma` is √(tr covariance / d), and `interval` its 95% range.
    raw_sigma : float
        The uncorrected spread in the window at `read`.
    count : float
        The cluster's estimated size, tails included.
    reason : str or None
        Why the estimate is NaN. The arrays are empty if no window could be grown.
    cautions : tuple of str
        Why an estimate may be wrong.
    estimated_from : int or None
        The number of distinct points in the sample that stood for large data.

    Examples
    --------
    >>> points = np.random.RandomState(0).normal(0, 2, (2000, 2))
    >>> low, high = core.grow_window(points, [0, 0]).interval
    >>> 1.8 < low < high < 2.2
    True
    """

    radii: Floats
    centers: Floats
    counts: Floats
    displacement: Floats
    tolerance: Floats
    raw_variance: Floats
    corrected_variance: Floats
    variance_interval: Floats
    read: int | None
    divergence: int | None
    reconvergence: int | None
    center: Floats
    covariance: Floats
    sigma: float
    interval: tuple[float, float]
    raw_sigma: float
    count: float
    reason: str | None
    cautions: tuple[str, ...]
    estimated_from: int | None

    @property
    def variance(self) -> float:
        return self.sigma**2

    @property
    def column_sigmas(self) -> Floats:
        """The cluster's standard deviation in each column."""
        return np.sqrt(self.covariance.diagonal())


@dataclass(frozen=True)
class _Finding:
    plateau: Plateau
    fit: Fit | None = None
    reason: str | None = None
    cautions: tuple[str, ...] = ()


def grow_window(
    points: ArrayLike, start: ArrayLike, *, weights: ArrayLike | None = None, progress: Progress = ignore_progress
) -> Trail:
    """Estimate the centre and spread of the cluster around a start, with no bandwidth and no labels.

    It assumes a roughly normal cluster whose centre is about 3(σ₁ + σ₂) or more from its neighbours'. Where that fails,
    the result has `cautions`, or is NaN with a `reason`.

    Parameters
    ----------
    points : array_like of shape (n, d)
        One row a point. A flat sequence is one column.
    start : array_like of shape (d,)
        Coordinates inside the cluster.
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
    return trail_from(array, as_weights(weights, len(array)), _as_start(start, array.shape[1]), progress)


def trail_from(points: Floats, weights: Floats, start: Floats, progress: Progress) -> Trail:
    """`grow_window` for inputs that have been checked."""
    progress(0.0)
    data = surroundings(points, weights, start)
    progress(0.0)
    origin = np.zeros(len(start))
    if data.weights.sum() < FEWEST_POINTS:
        finding = _Finding(Plateau(()), reason=TOO_FEW)
    elif len(data.points) < FEWEST_DISTINCT or _starts_on_a_spike(data):
        finding = _Finding(Plateau(()), reason=TIED)
    else:
        finding = _search(data, origin, part_of(progress, 0, 0.7))
        if finding.fit is not None and finding.fit.depth_of(origin) > _FRINGE:
            finding = _search_again(finding, finding.fit, part_of(progress, 0.7, 1))
    progress(1.0)
    return _as_trail(finding, start, len(data.points) if data.sampled else None)


def _as_start(start: ArrayLike, n_columns: int) -> Floats:
    try:
        array = np.asarray(start, dtype=np.float64).ravel()
    except (TypeError, ValueError):
        array = np.empty(0)
    if len(array) != n_columns or not np.isfinite(array).all():
        raise ValueError(f"The start must be a position: one finite number for each of the {n_columns} columns.")
    return array


def _starts_on_a_spike(data: Surroundings) -> bool:
    """Whether the start is on a heap of equal points that stands apart, unlike one value of a rounded column."""
    heap = int(squared_distances(data.points, np.zeros(data.points.shape[1])).argmin())
    if data.weights[heap] < FEWEST_POINTS:
        return False
    from_heap = squared_distances(data.points, data.points[heap])
    neighbour = np.argpartition(from_heap, 1)[1]
    spacing = np.partition(squared_distances(data.points, data.points[neighbour]), 2)[2]
    stands_out = data.weights[heap] > 5 * data.weights[neighbour]
    return bool(stands_out and from_heap[neighbour] > 3**2 * spacing)


def _search(data: Surroundings, start: Floats, progress: Progress) -> _Finding:
    plateau = find_plateau(data, start, progress)
    if plateau.read is None:
        return _Finding(plateau, reason=NO_PLATEAU)
    fit = fit_cluster(data, plateau.balls[plateau.read])
    if has_no_tails(fit):
        return _Finding(Plateau(plateau.balls), reason=NO_PLATEAU)
    return _Finding(plateau, fit, cautions=cautions_for(fit, cut_short=plateau.cut_short))


def _search_again(first: _Finding, found: Fit, progress: Progress) -> _Finding:
    """From the fringe of a wide cluster the window can climb a dense neighbour. Look for the start's own without it."""
    origin = np.zeros_like(found.held.center)
    rest = found.data.only(found.distances > math.sqrt(found.dimensions) + 2.5)
    if len(rest.points) >= FEWEST_POINTS:
        without = _search(rest, origin, part_of(progress, 0, 0.5))
        own = without.fit
        # What is left of a heavy-tailed cluster lies all round the hole, and is no second cluster.
        apart = own is not None and own.held.distinct >= 3 * FEWEST_POINTS and found.depth_of(own.held.center) > 2.5
        if own and apart and own.log_density(origin) > found.log_density(origin):
            whole = _search(found.data, own.held.center, part_of(progress, 0.5, 1))
            if whole.fit and own.depth_of(whole.fit.held.center) < 0.5 - math.sqrt(own.dimensions):
                return _noting_a_far_start(whole, whole.fit)
            return _noting_a_far_start(replace(without, cautions=(SET_ASIDE, *without.cautions)), own)
    return _noting_a_far_start(first, found)


def _noting_a_far_start(finding: _Finding, fit: Fit) -> _Finding:
    far = fit.depth_of(np.zeros_like(fit.held.center)) > 4
    return replace(finding, cautions=finding.cautions + (START_OUTSIDE,) * far)


def _as_trail(finding: _Finding, start: Floats, estimated_from: int | None) -> Trail:
    plateau, fit, d = finding.plateau, finding.fit, len(start)
    balls = plateau.balls
    raw = np.array([ball.held.spread / d for ball in balls])
    corrected = raw / [ball.kept if ball.held.spread > 0 else math.nan for ball in balls]
    errors = np.array([ball.held.effective * ball.information for ball in balls]) ** -0.5
    # Near uniformity the interval has no upper end worth drawing.
    errors[errors > 0.5] = math.nan
    covariance = np.full((d, d), math.nan) if fit is None else fit.covariance
    sigma = math.nan if fit is None else fit.sigma
    margin = math.nan if fit is None else math.exp(Z * fit.error)
    return Trail(
        radii=np.array([ball.radius for ball in balls]),
        centers=start + np.array([ball.held.center for ball in balls]).reshape(-1, d),
        counts=np.array([ball.held.count for ball in balls]),
        displacement=plateau.displacement if balls else np.empty(0),
        tolerance=np.array([ball.tolerance for ball in balls[:1] + balls[:-1]]),
        raw_variance=raw,
        corrected_variance=corrected,
        variance_interval=corrected[:, None] * np.exp(2 * Z * np.outer(errors, [-1, 1])),
        read=plateau.read,
        divergence=plateau.divergence,
        reconvergence=plateau.reconvergence,
        center=start + (math.nan if fit is None else fit.held.center),
        covariance=covariance,
        sigma=sigma,
        interval=(sigma / margin, sigma * margin),
        raw_sigma=math.nan if plateau.read is None else math.sqrt(raw[plateau.read]),
        count=math.nan if fit is None else fit.count,
        reason=finding.reason,
        cautions=finding.cautions,
        estimated_from=estimated_from,
    )

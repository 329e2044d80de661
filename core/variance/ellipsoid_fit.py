"""The normal cluster in an ellipsoid that takes the cluster's own shape."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..numerics import information, mass_inside, squared_distances, squared_lengths, variance_kept
from ..types import Bools, Floats
from .growing_window import FEWEST_DISTINCT, FULL_DEPTH, Ball
from .local_sample import Moments, Surroundings

FLAT = 1e-12  # an axis with a smaller share of the variance is no dimension of the cluster
_DEPTHS = (FULL_DEPTH, 0.8, 0.5)  # the ellipsoid draws back from a neighbour, at the price of a wider interval
_CLEAR_DEPTH = 2.1
_MOST_FITS = 60


@dataclass(frozen=True)
class Fit:
    """A cluster estimated from the points `held` within `reach` sigmas. `whitening` turns an offset into sigmas."""

    data: Surroundings
    held: Moments
    dimensions: float
    reach: float
    whitening: Floats

    @cached_property
    def whitened(self) -> Floats:
        return (self.data.points - self.held.center) @ self.whitening

    @cached_property
    def distances(self) -> Floats:
        return np.sqrt(squared_lengths(self.whitened))

    @property
    def inside(self) -> Bools:
        return self.distances <= self.reach

    @property
    def covariance(self) -> Floats:
        return self.held.covariance / variance_kept(self.dimensions, self.reach)

    @property
    def sigma(self) -> float:
        return math.sqrt(self.covariance.trace() / len(self.held.center))

    @property
    def count(self) -> float:
        """The size of the whole cluster, tails included."""
        return self.held.count / float(mass_inside(self.dimensions, self.reach))

    @property
    def error(self) -> float:
        """The standard error of log sigma."""
        flattening = self.dimensions / self.held.dimensions
        return math.sqrt(flattening / (self.held.effective * information(self.dimensions, self.reach)))

    def depth_of(self, position: Floats) -> float:
        """How far a position lies in the tails: its distance in sigmas, less the √d at which most points lie."""
        return float(np.linalg.norm((position - self.held.center) @ self.whitening)) - math.sqrt(self.dimensions)

    def log_density(self, position: Floats) -> float:
        """Of the cluster's points at a position, up to a constant, taking the cluster's volume as that of a ball."""
        distance = self.depth_of(position) + math.sqrt(self.dimensions)
        return math.log(self.count) - self.dimensions * math.log(self.sigma) - distance**2 / 2

    def shell(self, inner: float, outer: float) -> tuple[float, float]:
        """The count from `inner` to `outer` sigmas beyond the window, and the count that the fit predicts there."""
        edges = self.reach + np.array([inner, outer])
        count = self.data.weights @ ((self.distances > edges[0]) & (self.distances <= edges[1]))
        return float(count), self.count * float(np.diff(mass_inside(self.dimensions, edges))[0])

    def is_crowded(self, width: float) -> bool:
        """Whether the shell outside holds more than the cluster's tails, beyond chance and by enough to matter."""
        count, expected = self.shell(0, width)
        per_point = self.held.count / self.held.evidence
        return count - expected > max(3.5 * math.sqrt((expected + per_point) * per_point), 0.03 * self.count)


def fit_cluster(data: Surroundings, read: Ball) -> Fit:
    """Refine a window with the widest ellipsoid that stays clear of other points. Failing that, keep the window."""
    core = _core_of(data, read)
    fit = None
    for depth in _DEPTHS:
        fit = _fit_ellipsoid(data, core, depth, read) or fit
        if fit is not None and not fit.is_crowded(0.4):
            return _widened(fit, read)
    sigma = math.sqrt(read.held.spread / read.kept / read.dimensions)
    return fit or Fit(data, read.held, read.dimensions, read.radius / sigma, np.eye(len(read.held.center)) / sigma)


def _core_of(data: Surroundings, read: Ball) -> Bools:
    """The inner quarter of a window, which no neighbour reaches; or more, if that is too few points to give a shape."""
    squares = squared_distances(data.points, read.held.center)
    order = np.argsort(squares)
    quarter = int(np.searchsorted(np.cumsum(data.weights[order]), read.held.count / 4))
    last = min(max(quarter, 25, 10 * len(read.held.center)), read.held.distinct - 1)
    return squares <= squares[order[last]]


def _widened(fit: Fit, read: Ball) -> Fit:
    """A cluster with empty space around it can lend its tails to the estimate, which is then more precise."""
    wide = _fit_ellipsoid(fit.data, fit.distances <= math.sqrt(fit.dimensions) + _CLEAR_DEPTH, _CLEAR_DEPTH, read)
    if (
        wide is None
        or wide.shell(0, 1)[0] > 0.01 * wide.count
        or math.log(wide.sigma / fit.sigma) > 4 * fit.error + 0.03
    ):
        return fit
    return wide


def _fit_ellipsoid(data: Surroundings, inside: Bools, depth: float, read: Ball) -> Fit | None:
    """Fit the window to its points and the points to the window, in turn. None if it leaves the trail's cluster."""
    spread = read.held.spread / read.kept
    # The window's own estimate is rough when it rests on few points.
    leeway = 1 + 8 / math.sqrt(read.held.evidence * read.dimensions)
    seen = set()
    for _ in range(_MOST_FITS):
        if np.count_nonzero(inside) < FEWEST_DISTINCT:
            return None
        held = data.moments(inside)
        if held.spread > 1.5 * leeway * spread:
            return None
        axes, variances, dimensions, freedom = _shape(held)
        reach = math.sqrt(dimensions) + depth
        fit = Fit(data, held, dimensions, reach, axes * np.sqrt(variance_kept(dimensions, reach) / variances))
        seen.add(inside.tobytes())
        # A point inside has stretched the ellipsoid toward itself. One outside is judged as if it had too.
        limit = np.where(inside, reach, reach * math.sqrt(1 + freedom * reach**2 / held.evidence))
        previous, inside = inside, fit.distances <= limit
        if inside.tobytes() in seen or np.count_nonzero(inside != previous) < held.distinct / 2000:
            break
    strayed = math.dist(held.center, read.held.center) ** 2 > 0.25 * leeway * spread
    return None if strayed or held.count < 0.3 * read.held.count else fit


def _shape(held: Moments) -> tuple[Floats, Floats, float, float]:
    """The window's axes, their variances, the dimensions it fills, and how freely it follows the points (0 to 1)."""
    d = len(held.center)
    variances, axes = np.linalg.eigh(held.covariance)
    filled = variances > FLAT * held.spread
    rank = int(filled.sum())
    if held.distinct < 5 * rank and rank > 1:
        # With so few points the axes are mostly chance, and the window would shut out whatever it had not yet seen.
        return np.eye(d), np.full(d, held.spread / held.dimensions), held.dimensions, 0.0
    # The shape is drawn toward a ball by as much as chance explains it (oracle approximating shrinkage).
    shares = variances[filled] / held.spread
    flatness = float(shares @ shares)
    chance = (1 + flatness) / (held.evidence + 1)
    shrinkage = chance / max(flatness - 1 / rank, chance)
    rounded = shares ** (1 - shrinkage)
    variances[filled] = rounded * (variances[filled] / rounded).mean()
    variances[~filled] = FLAT * held.spread
    return axes, variances, float(rank), 1 - shrinkage

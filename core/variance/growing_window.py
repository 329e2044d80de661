"""A flat window that grows and converges again: plainly, and weighing each point by its share of one cluster."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..numerics import Z, squared_distances, squared_lengths, untruncate
from ..progress import Progress
from ..types import Floats
from .diagnostics import FEWEST_POINTS
from .local_sample import LocalSample, unbiased

_MOST_WINDOWS = 400
_MOST_SHIFTS = 30
_FULL = 0.95  # the part of its cluster that the shared window holds where the corrected variance has levelled off
_PLATEAU = 1.5  # the least growth after that


@dataclass(frozen=True)
class Windows:
    """A window at each radius of a trail. Variances are per column, averaged over the columns.

    centers, counts: where it converged, and the weight in it.
    raw_variance: that of the points in it, which is too small.
    corrected_variance: that of a normal cluster which would fill it so. NaN while it looks uniform.
    variance_interval: the 95% range of that, taking the shares as known.
    """

    centers: Floats
    counts: Floats
    raw_variance: Floats
    corrected_variance: Floats
    variance_interval: Floats

    @property
    def displacement(self) -> Floats:
        """How far each centre moved from the one before."""
        return np.linalg.norm(np.diff(self.centers, axis=0, prepend=self.centers[:1]), axis=1)


@dataclass(frozen=True)
class Growth:
    """Both windows at each radius, and the positions at which something happens. See `Trail`."""

    radii: Floats
    plain: Windows
    shared: Windows
    read: int | None
    divergence: int | None
    reconvergence: int | None


class _Ball(NamedTuple):
    """`spread` is the mean squared distance from the centre."""

    center: Floats
    weight: float
    effective: float
    spread: float


class _Window:
    """Mean shift with a flat kernel on shares of the points, which records where it converges at each radius."""

    def __init__(self, data: LocalSample, shares: Floats, start: Floats) -> None:
        rows = np.flatnonzero(shares > 1e-4)
        self._columns = (data.points[rows] - start).T.copy()
        self._weights, self._noise = (data.weights * shares)[rows], (data.noise * shares)[rows]
        self._start, self.total = start, float(self._weights.sum())
        self.center = np.zeros(len(start))
        self.balls: list[_Ball] = []

    def first_radius(self, count: float) -> float:
        """Move to the nearest points, and hold them. It takes a few moves, as in many columns all are far out."""
        for _ in range(3):
            order = np.argsort(squared_distances(self._columns.T, self.center))
            nearest = order[: max(4, int(np.searchsorted(np.cumsum(self._weights[order]), count)) + 1)]
            self.center = np.average(self._columns[:, nearest], axis=1, weights=self._weights[nearest])
        return 1.001 * math.sqrt(squared_distances(self._columns.T[nearest], self.center).max())

    def converge(self, radius: float) -> _Ball:
        shift = np.full(len(self.center), math.inf)
        for _ in range(_MOST_SHIFTS):
            # Only the points around the window are searched, so small windows cost little.
            if shift @ shift > (0.3 * radius) ** 2:
                anchor, offsets = self.center, self._columns - self.center[:, None]
                squares, shift = squared_lengths(offsets.T), np.zeros(len(anchor))
                near = np.flatnonzero(squares <= (1.3 * radius) ** 2)
                offsets, squares, weights = offsets.take(near, axis=1), squares.take(near), self._weights.take(near)
            inside = squares - 2 * shift @ offsets <= radius**2 - shift @ shift
            held = weights * inside
            count = float(held.sum())
            previous, shift = shift, offsets @ held / count
            self.center = anchor + shift
            if math.dist(previous, shift) <= 1e-3 * radius:
                break
        spread = max(float(held @ squares) / count - float(shift @ shift), 0)
        effective = count**2 / float(self._noise.take(near) @ inside)
        self.balls.append(_Ball(self.center, count, effective, float(spread * unbiased(effective))))
        return self.balls[-1]

    def windows(self, radii: Floats, dimensions: float) -> Windows:
        centers, counts, effective, spreads = map(np.array, zip(*self.balls[: len(radii)], strict=True))
        kept, information = np.array([untruncate(dimensions, filling) for filling in spreads / radii**2]).T
        errors, raw = (effective * information) ** -0.5, spreads / len(self._start)
        # While a window looks almost uniform the correction is wild.
        corrected = np.where((errors < 0.5) & (raw > 0), raw / kept, math.nan)
        interval = corrected[:, None] * np.exp(2 * Z * np.outer(np.minimum(errors, 0.5), [-1, 1]))
        return Windows(self._start + centers, counts, raw, corrected, interval)


def no_growth(n_columns: int) -> Growth:
    none = Windows(np.empty((0, n_columns)), np.empty(0), np.empty(0), np.empty(0), np.empty((0, 2)))
    return Growth(np.empty(0), none, none, None, None, None)


def grow(data: LocalSample, shares: Floats, start: Floats, dimensions: float, progress: Progress) -> Growth:
    """Grow both windows until the shared one is full, and the plain one has left it or holds every point."""
    plain, shared = _Window(data, np.ones(len(shares)), start), _Window(data, shares, start)
    fewest = max(min(FEWEST_POINTS, shared.total / 2), shared.total / 50)
    radii = [max(plain.first_radius(fewest), shared.first_radius(fewest))]
    read = divergence = None
    for at in range(_MOST_WINDOWS):
        progress(at / (at + 50))
        radius = radii[at]
        every, own = plain.converge(radius), shared.converge(radius)
        if read is None and own.weight >= _FULL * shared.total:
            read = at
        # Chance moves a centre by up to three standard errors. A window that comes back had not diverged.
        if math.dist(every.center, own.center) ** 2 <= own.spread * max(min(9 / own.effective, 0.5**2), 0.1**2):
            divergence = None
        elif divergence is None and own.weight >= 0.3 * shared.total:
            divergence = at
        has_left = divergence is not None and radius > 2.2 * radii[divergence]
        if read is not None and radius > _PLATEAU * radii[read] and (has_left or every.weight >= 0.999 * plain.total):
            break
        if read is None:
            # In many dimensions a cluster is a thin shell, which steps of 5% would cross at once.
            radii.append(radius * (1 + min(0.05, 0.15 / math.sqrt(dimensions))))
        else:
            is_in_a_void = radius > 2 * radii[read] and divergence is None and every.weight == plain.balls[-2].weight
            radii.append(radius * (1.25 if is_in_a_void else 1.05))
    grown = np.array(radii[: at + 1])
    rest = None if divergence is None else _at_rest(plain.windows(grown, dimensions).displacement, grown, divergence)
    if read is not None and rest is not None:
        grown = grown[: max(rest + 4, int(np.searchsorted(grown, _PLATEAU * grown[read])))]
    return Growth(grown, plain.windows(grown, dimensions), shared.windows(grown, dimensions), read, divergence, rest)


def _at_rest(displacement: Floats, radii: Floats, divergence: int) -> int | None:
    """The first window after the largest jump that moves by under a fifth of it."""
    peak = divergence + int(displacement[divergence:][radii[divergence:] <= 1.6 * radii[divergence]].argmax())
    return next((at for at in range(peak, len(radii)) if displacement[at] < displacement[peak] / 5), None)

"""Is there a real dip in the density between two groups of points?

Near the place where the groups meet, the points are projected on the direction that best tells the groups apart, and
counted. Counting along a line works as well in 30 columns as in two, which comparing densities does not.
"""

import math
from dataclasses import dataclass

import numpy as np

from ..numerics import squared_lengths
from ..types import Bools, Floats, Ints
from .graph import Graph
from .tuning import FEW, FIRST_SIZE, JUMP, MIDDLE, MOST, NEARLY_ALL, RESOLUTION, THIN_ODDS

# The line is cut into bins between the groups' means, and half as many beyond each. Windows are runs of bins.
_BETWEEN, _BEYOND, _BINS = FIRST_SIZE, FIRST_SIZE // 2, 2 * FIRST_SIZE
_PEAK_WIDTHS = 2 ** np.arange(_BEYOND.bit_length())[:, None]
_VALLEY_START, _VALLEY_END = np.array(
    [(start, end) for start in range(_BEYOND, _BINS - _BEYOND) for end in range(start + 2, _BINS - _BEYOND + 1, 2)]
).T
_PEAK_START = np.maximum(np.arange(_BINS + 1) - _PEAK_WIDTHS, 0)
_PEAK_END = np.minimum(np.arange(_BINS + 1) + _PEAK_WIDTHS, _BINS)
_PEAK_SHARE = _PEAK_WIDTHS / (_PEAK_WIDTHS + _VALLEY_END - _VALLEY_START)


def evidence_needed(n_points: int, n_valleys: int = 1) -> float:
    """The log likelihood ratio that each valley needs, after correcting for multiple tests.

    There is about one test for each point. As in Benjamini and Hochberg's rule, many valleys vouch for each other,
    but at a quarter of their rate: a few plain gaps must not let a chance dip split a cluster.
    """
    return math.log(2 * (n_points - 1) / max(1, n_valleys / 4))


def valley_evidence(graph: Graph, first: Ints, second: Ints, border: tuple[int, int], enough: float) -> float:
    """The log likelihood ratio for a valley between two groups that meet at the two points of `border`.

    It is the best over the 16, 32, 64… points of each group nearest to the border, or the first that is `enough`.
    """
    smaller, larger = sorted((len(first), len(second)))
    if smaller < 2:
        return 0.0
    offsets = graph.points - (graph.points[border[0]] + graph.points[border[1]]) / 2
    squared = squared_lengths(offsets)
    sides = np.zeros(len(offsets), dtype=np.intp)
    sides[first], sides[second] = 1, 2
    # Each side spreads from its own end of the border, so that it stays on its own stretch of a winding shape.
    groups = [_nearest_first(offsets, first, border[0]), _nearest_first(offsets, second, border[1])]
    # A few points cannot pay the whole discount, and have few places for a chance dip.
    thin_discount = math.log(min(max(2 * (smaller + larger) / FIRST_SIZE, 1), THIN_ODDS))
    best, discount, size = 0.0, 0.0, FIRST_SIZE
    while True:
        left, right = (_Side.of(rows[:size], distances[:size], offsets) for rows, distances in groups)
        discount = thin_discount if _is_thin(left, right) else discount
        near = np.flatnonzero(squared <= 4 * max(squared[left.rows].max(), squared[right.rows].max()))
        line = _project(offsets, near, left, right)
        if size == FIRST_SIZE or not line.is_bypassed():
            in_tube = line.in_tube()
            best = max(best, dip_evidence(line.along[in_tube], sides[near[in_tube]]) / graph.dispersion)
        if best - thin_discount >= enough or size >= min(larger, JUMP * smaller):
            return max(0.0, best - discount)
        size *= 2


def dip_evidence(along: Floats, sides: Ints) -> float:
    """The log likelihood ratio of the clearest dip on a line where side 1 has its mean at 0, and side 2 at 1.

    A window between the means must be emptier, for its width, than a window to its left is of side 1 and than one to
    its right is of side 2. The weaker of the two comparisons counts. Points of side 0 can only fill the dip.
    """
    bins = np.floor(along * _BETWEEN + _BEYOND)
    seen = (bins >= 0) & (bins < _BINS)
    counts = np.bincount(sides[seen] * _BINS + bins[seen].astype(np.intp), minlength=3 * _BINS)
    below = np.zeros((3, _BINS + 1))
    below[:, 1:] = counts.reshape(3, _BINS).cumsum(axis=1)
    everyone = below.sum(axis=0)
    left = np.maximum.accumulate(below[1] - below[1][_PEAK_START], axis=1)[:, _VALLEY_START]
    right = np.maximum.accumulate((below[2][_PEAK_END] - below[2])[:, ::-1], axis=1)[:, _BINS - _VALLEY_END]
    # A peak's window was put where a point is, so that point is no evidence.
    peak = np.maximum(np.array([left, right]) - 1, RESOLUTION**2)
    valley = everyone[_VALLEY_END] - everyone[_VALLEY_START] + RESOLUTION**2
    expected = (peak + valley) * _PEAK_SHARE
    ratio = peak * np.log(peak / expected) + valley * np.log(valley / (peak + valley - expected))
    return float((ratio * (peak > expected)).max(axis=1).min(axis=0).max())


def _nearest_first(points: Floats, rows: Ints, origin: int) -> tuple[Ints, Floats]:
    squared = squared_lengths(points.take(rows, axis=0) - points[origin])
    order = np.argsort(squared)
    return rows[order], squared[order]


@dataclass(frozen=True)
class _Side:
    rows: Ints
    mean: Floats
    residuals: Floats

    @classmethod
    def of(cls, rows: Ints, squared: Floats, offsets: Floats) -> "_Side":
        """`rows` are in order of distance from the border. Far outliers among them would drag the mean away."""
        rows = rows[: max(2, int(np.searchsorted(squared, (2 * JUMP) ** 2 * squared[len(rows) // 2], side="right")))]
        points = offsets.take(rows, axis=0)
        mean = points.sum(axis=0) / len(rows)
        return cls(rows, mean, points - mean)


def _is_thin(left: _Side, right: _Side) -> bool:
    """Whether most of the two sides' variance lies along the line between them."""
    axis = right.mean - left.mean
    residuals = np.concatenate([left.residuals, right.residuals])
    return bool(squared_lengths(residuals @ axis) > MOST * (axis @ axis) * np.vdot(residuals, residuals))


@dataclass(frozen=True)
class _Line:
    """Points as seen from the line between the two sides' means."""

    along: Floats
    aside: Floats
    """The offset from the line."""
    across: Floats
    """Its squared length."""
    own: Ints
    """Which of the points make up the two sides."""

    def in_tube(self) -> Bools:
        return self.across <= np.sort(self.across[self.own])[round(NEARLY_ALL * (len(self.own) - 1))]

    def is_bypassed(self) -> bool:
        """Whether a good share of the points pass from mean to mean beside the line, so that it misses the ridge.

        On a thick arc they keep to one side of it, and on a ring to both.
        """
        between = self.own[np.abs(self.along[self.own] - 0.5) < MIDDLE]
        n = len(between)
        if n < max(2 * FEW, MIDDLE * len(self.own) / 2):
            return False
        is_lopsided = squared_lengths(self.aside[between].sum(axis=0)) > n * self.across[between].sum() / 2
        n_far = np.count_nonzero(self.across[between] > np.sort(self.across[self.own])[len(self.own) // 2])
        return bool(is_lopsided or n_far >= max(MOST * n, n / 2 + math.sqrt(n)))


def _project(offsets: Floats, near: Ints, left: _Side, right: _Side) -> _Line:
    """Place the `near` points along Fisher's direction, with the left mean at 0 and the right at 1."""
    axis = right.mean - left.mean
    relative = offsets.take(near, axis=0) - left.mean
    own = np.searchsorted(near, np.concatenate([left.rows, right.rows]))
    if len(axis) == 1:
        return _Line(relative[:, 0] / axis[0], np.zeros_like(relative), np.zeros(len(near)), own)
    residuals = np.concatenate([left.residuals, right.residuals])
    precision, shrinkage = _shrunk_precision(residuals, floor=RESOLUTION**2 * float(axis @ axis))
    direction = precision @ axis
    length = direction @ axis
    along = relative @ direction / length
    aside = relative - along[:, None] * axis
    # A direction fitted to few points in many columns parts them even in noise. So each point is placed as if it had
    # been left out of its side's mean and of the covariance (Sherman and Morrison).
    leverage = np.einsum("ij,ij->i", residuals @ precision, residuals)
    sizes = [len(left.rows), len(right.rows)]
    from_mean = leverage * np.repeat([1 / (sizes[0] - 1), -1 / (sizes[1] - 1)], sizes)
    influence = leverage * (1 - shrinkage) / len(own)
    from_covariance = influence * (residuals @ direction + from_mean) / np.maximum(1 - influence, 1 / FIRST_SIZE)
    along[own] += (from_mean + from_covariance) / length
    return _Line(along, aside, squared_lengths(aside), own)


def _shrunk_precision(residuals: Floats, floor: float) -> tuple[Floats, float]:
    """The inverse of the covariance after oracle approximating shrinkage (Chen and others 2010), and the shrinkage."""
    n, d = residuals.shape
    covariance = residuals.T @ residuals / n
    variance = covariance.trace() / d
    mean_square = np.vdot(covariance, covariance) / d**2
    excess = (n + 1) * (mean_square - variance**2 / d)
    shrinkage = min(1.0, (mean_square + variance**2) / excess) if excess > 0 else 1.0
    return np.linalg.inv((1 - shrinkage) * covariance + (shrinkage * variance + floor) * np.eye(d)), shrinkage

"""The bandwidth and the seeds that scikit-learn's rule starts from. Every mass must be above 0."""

import numpy as np

from ..kde import choose_bandwidth
from ..numerics import cell_codes, count_observations, members, squared_distance_blocks, totals
from ..types import Floats

_QUANTILE = 0.3
_ALMOST = 1 - 1e-12
"""Fractional weights that add up to this share of a count have reached it."""


def default_bandwidth(points: Floats, masses: Floats, kernel: str) -> float:
    """Scikit-learn's for the flat kernel, unless that is 0, as it is for very few rows or tied ones."""
    theirs = quantile_bandwidth(points, masses, _QUANTILE) if kernel == "flat" else 0.0
    return theirs or choose_bandwidth(points, kernel, masses)


def quantile_bandwidth(points: Floats, masses: Floats, quantile: float) -> float:
    """The mean radius of the ball around a row that holds `quantile` of the rows, itself included.

    It measures every pair of rows.
    """
    counts = _as_counts(masses)
    k = max(1, int(count_observations(masses) * quantile))
    is_weighted = bool((counts != 1).any())
    squared_radii = np.empty(len(points))
    for rows, squared in squared_distance_blocks(points, points):
        if is_weighted:
            order = squared.argsort(axis=1)
            rank = (counts[order].cumsum(axis=1) >= k * _ALMOST).argmax(axis=1)
            each = np.arange(len(squared))
            squared_radii[rows] = squared[each, order[each, rank]]
        else:
            squared.partition(k - 1, axis=1)
            squared_radii[rows] = squared[:, k - 1]
    return np.average(np.sqrt(squared_radii), weights=counts)


def seeds_of(points: Floats, masses: Floats, side: float | None, fewest: int) -> Floats:
    """The nodes of a grid through 0 that are nearest to at least `fewest` rows.

    Without a `side`, or if every row has a node of its own, the rows themselves are the seeds.
    """
    counts = _as_counts(masses)
    if not side:
        return points
    nodes = np.round(points / side)
    codes = cell_codes(nodes, 1.0)
    is_full = totals(codes, counts) >= (fewest * _ALMOST if fewest > 1 else 0)
    return points if is_full.sum() >= counts.sum() * _ALMOST else _placed(nodes[members(codes)[is_full]], side)


def _placed(nodes: Floats, side: float) -> Floats:
    """Scikit-learn rounds seeds to single precision, unless `side` is a NumPy double.

    That decides which rounded rows are on a window's edge, so it is followed wherever it hardly moves a seed.
    """
    exact = nodes * side
    with np.errstate(all="ignore"):
        rounded = (nodes.astype(np.float32) * side).astype(np.float64)
    return np.where(np.abs(rounded - exact) < 1e-3 * side, rounded, exact)


def _as_counts(masses: Floats) -> Floats:
    """How many observations each row stands for."""
    return masses * (count_observations(masses) / masses.sum())

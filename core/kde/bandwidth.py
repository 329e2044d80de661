"""A bandwidth chosen from the data."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike

from ..checks import as_points, as_weights
from ..numerics import FEW_COLUMNS, TIE, Distances, Sampler, anchor, chi_quantile, lower_quantiles, recording_step
from ..types import Floats
from .kernels import KERNELS, Kernel, kernel_named

_SAMPLE_ROWS = 250
_FEWEST_LEVELS = 5
_MOST_SHARE = 0.3
_CLOSE = 0.05
"""The closest pairs, up to this share, are assumed to lie within one cluster."""
_MOST_ROWS = 100_000
"""More rows than this do not narrow the bandwidth: the steps would be too short for the points to arrive."""
_MOST_ROWS_IN_MANY_COLUMNS = 2_000
"""In many columns, a narrower bandwidth would shatter the sparse parts of a real table."""


def choose_bandwidth(points: ArrayLike, kernel: str = "gaussian", weights: ArrayLike | None = None) -> float:
    """A bandwidth for mean shift, chosen from the data.

    It is a share of the median distance between rows that shrinks as rows are added. The share is raised where it would
    shatter a single cluster: by sampling noise, in many columns, or by rounding.

    Parameters
    ----------
    points : array_like of shape (n, d)
        One row a point. A flat sequence is one column.
    kernel : str
        A name in `KERNELS`.
    weights : array_like of shape (n,), optional
        How many observations each row stands for.

    Returns
    -------
    float
        Above 0, in the units of `points`.

    Examples
    --------
    >>> points = data.load_sample("blobs").frame[["x", "y"]]
    >>> len(core.mean_shift(points, bandwidth=core.choose_bandwidth(points)).modes)
    4
    """
    shape = kernel_named(kernel)
    data = as_points(points)
    masses = as_weights(weights, len(data))
    sampler = Sampler(data, masses)
    if len(sampler.rows) == 1:
        return shape.width
    rows, counts = sampler.rows, sampler.masses
    if len(rows) > _SAMPLE_ROWS:
        rows, counts = sampler.draw(_SAMPLE_ROWS)
    if len(rows) == 1:
        # One point has nearly all the weight, so use the distances from that point.
        rows = np.union1d(rows, sampler.rows[:: 1 + len(sampler.rows) // _SAMPLE_ROWS])
        counts = np.ones(len(rows))
    sample = data[rows]
    n_columns = int(np.count_nonzero(np.ptp(sample, axis=0)))
    n_rows = min(masses.sum(), _MOST_ROWS if n_columns <= FEW_COLUMNS else _MOST_ROWS_IN_MANY_COLUMNS)
    distances, (close, typical) = _distances(sample, counts, (_CLOSE, 0.5))
    bandwidth = max(
        typical * n_rows ** (-1 / (n_columns + 4)) / np.sqrt(2 * n_columns),
        _smooth_enough(close, n_rows, n_columns),
    )
    stands_for, largest = counts * (n_rows / counts.sum()), _MOST_SHARE * typical
    bandwidth = shape.width * _with_company(distances, stands_for, KERNELS["gaussian"], bandwidth, largest)
    if shape.bounded:
        bandwidth = _with_company(distances, stands_for, shape, bandwidth, shape.width * largest)
    # Rounded data must not split at every recorded value. A bounded window sticks there unless it is wider still.
    step = max(_rounding_of(column, counts) for column in sample.T)
    sticking = 1.3 * np.cbrt(step / typical) * typical if shape.bounded else 0.0
    return float(max(bandwidth, 0.7 * shape.width * step, min(sticking, 4 * shape.width * step)))


def _distances(sample: Floats, counts: Floats, levels: tuple[float, ...]) -> tuple[Floats, Floats]:
    """The distances between the distinct rows of the sample, and their weighted quantiles."""
    distances = np.sqrt(Distances(sample, anchor(sample)).to(sample))
    pairs = np.tri(len(sample), k=-1, dtype=bool)
    shares = counts / counts.max()
    return distances, lower_quantiles(distances[pairs], np.outer(shares, shares)[pairs], np.multiply(levels, 1 - TIE))


def _smooth_enough(close: float, n_rows: float, n_columns: int) -> float:
    """The best bandwidth for the density's gradient, in a normal cluster whose closest pairs are `close` apart."""
    # Distances in a standard normal are √2 times a chi variable.
    sigma = close / (np.sqrt(2) * chi_quantile(n_columns, _CLOSE))
    # With g clusters, sigma comes out g^(1/d) times too large, which matters in one or two columns.
    return float({1: 0.7, 2: 0.8}.get(n_columns, 1.0) * sigma * (4 / (n_columns + 4) / n_rows) ** (1 / (n_columns + 6)))


def _with_company(distances: Floats, masses: Floats, kernel: Kernel, bandwidth: float, largest: float) -> float:
    """Widen the bandwidth until a typical row's neighbours outweigh the row itself, so that it moves."""
    # A window with an edge leaves every row outside it unmoved, so it has to take in most of a neighbourhood.
    company = 25.0 if kernel.has_edge else 2.0
    while bandwidth < largest:
        near = kernel.weight(np.minimum(distances / bandwidth, 30) ** 2)
        np.fill_diagonal(near, 0)
        if masses[near @ masses >= company].sum() >= masses.sum() / 2:
            return bandwidth
        bandwidth *= 1.1
    return largest


def _rounding_of(column: Floats, counts: Floats) -> float:
    """The step to which a column was rounded, or 0. A few repeated values are clusters, not a scale."""
    levels = np.unique(column)
    return recording_step(levels) if _FEWEST_LEVELS <= len(levels) <= counts.sum() / 2 else 0.0

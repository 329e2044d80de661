"""A bandwidth chosen from the data."""

import numpy as np
from numpy.typing import ArrayLike

from .inputs import Floats, as_points, as_weights
from .kernels import kernel_named
from .lattice import MOST_COLUMNS
from .sampling import Sampler
from .swarm import middle

_SAMPLE_ROWS = 250
_FEWEST_LEVELS = 5
_MOST_ROWS_IN_MANY_COLUMNS = 10_000
"""Large tables of many columns are clustered on a sample, which a bandwidth fit for all their rows would shatter."""


def choose_bandwidth(points: ArrayLike, kernel: str = "gaussian", weights: ArrayLike | None = None) -> float:
    """A share of the median distance between rows that shrinks as rows are added. It is never 0."""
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
        # Nearly all the weight is on one point, so nearly every distance but 0 starts there.
        rows = np.union1d(rows, sampler.rows[:: 1 + len(sampler.rows) // _SAMPLE_ROWS])
        counts = np.ones(len(rows))
    sample = data[rows]
    typical = _median_distance(sample, counts / counts.max())
    n_columns = np.count_nonzero(np.ptp(sample, axis=0))
    n_rows = masses.sum() if n_columns <= MOST_COLUMNS else min(masses.sum(), _MOST_ROWS_IN_MANY_COLUMNS)
    bandwidth = typical * min(0.3, n_rows ** (-1 / (n_columns + 4)) / np.sqrt(2 * n_columns))
    # Rounded data must not split at every recorded value. A bounded window sticks there unless it is wider still.
    step = max(_recording_step(column, counts) for column in sample.T)
    sticking = 1.3 * np.cbrt(step / typical) * typical if shape.bounded else 0.0
    return float(max(shape.width * max(bandwidth, 0.7 * step), min(sticking, 4 * shape.width * step)))


def _median_distance(sample: Floats, counts: Floats) -> float:
    extent = np.abs(sample - sample[0]).max()
    i, j = np.triu_indices(len(sample), 1)
    squared = sum(((column[i] - column[j]) / extent) ** 2 for column in sample.T)
    return float(np.sqrt(middle(np.reshape(squared, (-1, 1)), counts[i] * counts[j])[0]) * extent)


def _recording_step(column: Floats, counts: Floats) -> float:
    """The step to which a column was rounded, or 0. A few repeated values are clusters, not a scale."""
    levels = np.unique(column)
    if len(levels) < _FEWEST_LEVELS or counts.sum() < 2 * len(levels):
        return 0.0
    gaps = np.sort(np.diff(levels))
    step = gaps[len(gaps) // 2]
    return float(step) if np.count_nonzero(np.abs(gaps - step) <= 0.01 * step) > len(gaps) / 2 else 0.0

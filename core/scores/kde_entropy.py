"""Entropy, from a Gaussian kernel density estimate."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike

from ..checks import as_length, as_points, as_weights
from ..numerics import squared_distance_blocks
from ..progress import Progress, ignore_progress
from ..types import Floats


def entropy(
    points: ArrayLike, bandwidth: float, *, weights: ArrayLike | None = None, progress: Progress = ignore_progress
) -> float:
    """The entropy of the points' Gaussian density estimate f: the mean of −log f over them. Its time grows as n².

    Parameters
    ----------
    points : array_like of shape (n, d)
        One row a point. A flat sequence is one column.
    bandwidth : float
        The Gaussian's standard deviation.
    weights : array_like of shape (n,), optional
        How many observations each row stands for.
    progress : callable, optional
        Called with the fraction done. Raise from it to stop.

    Returns
    -------
    float
        In nats.

    Examples
    --------
    >>> round(core.entropy([0, 0], 1), 4)  # log √(2π)
    0.9189
    """
    data = as_points(points)
    masses = as_weights(weights, len(data))
    bandwidth = as_length("The bandwidth", bandwidth)
    kept = data[masses > 0]
    unit_entropy = entropy_at_unit_bandwidth((kept - kept[0]) / bandwidth, masses[masses > 0], progress=progress)
    return unit_entropy + data.shape[1] * float(np.log(bandwidth))


def entropy_at_unit_bandwidth(
    points: Floats, weights: Floats, *, resolution: float = 0.0, progress: Progress = ignore_progress
) -> float:
    """`entropy` with a bandwidth of 1, for checked points of positive weight."""
    shares = weights / weights.sum()
    sums = np.zeros(len(points))
    for block, squared in squared_distance_blocks(points * np.sqrt(0.5), resolution=resolution):
        progress(1 - (1 - block.start / len(points)) ** 2)
        # The cap keeps the exponentials out of the subnormal range, where arithmetic is many times slower.
        kernel = np.exp(np.negative(squared.clip(0, 60, out=squared), out=squared), out=squared)
        later = shares[block.start :].astype(kernel.dtype)
        sums[block] += kernel @ later
        sums[block.stop :] += (later[: len(kernel)] @ kernel)[len(kernel) :]
    return float(points.shape[1] * np.log(2 * np.pi) / 2 - shares @ np.log(sums))

"""The Calinski-Harabasz index (CH), or variance ratio criterion."""

from __future__ import annotations

from numpy.typing import ArrayLike

from ..checks import as_labels, as_points, as_weights
from ..numerics import Scatter, count_observations, near_one


def calinski_harabasz(points: ArrayLike, labels: ArrayLike, *, weights: ArrayLike | None = None) -> float:
    """The Calinski-Harabasz index: variance between clusters over variance within them.

    Parameters
    ----------
    points : array_like of shape (n, d)
        One row a point. A flat sequence is one column.
    labels : array_like of shape (n,)
        Each row's cluster.
    weights : array_like of shape (n,), optional
        How many observations each row stands for.

    Returns
    -------
    float
        Higher is better. It is infinite when each cluster is one repeated point, and NaN for one cluster.

    Examples
    --------
    >>> round(core.calinski_harabasz([0, 1, 2, 10, 11, 12], [0, 0, 0, 1, 1, 1]), 6)
    150.0
    """
    data = as_points(points)
    masses = as_weights(weights, len(data))
    scatter = Scatter(near_one(data), masses).merged(as_labels(labels, len(data)))
    return scatter.calinski_harabasz(count_observations(masses))

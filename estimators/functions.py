"""The stand-ins for the functions that come with `sklearn.cluster.MeanShift`."""

from __future__ import annotations

import sys
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import check_array, check_random_state

from meanshift_lab.core import seeding
from meanshift_lab.core.checks import as_whole, check_range
from meanshift_lab.core.types import Floats, Ints
from meanshift_lab.estimators.drop_in import MeanShift


def estimate_bandwidth(
    X: ArrayLike,
    *,
    quantile: float = 0.3,
    n_samples: int | None = None,
    random_state: Any = 0,
    n_jobs: int | None = None,
) -> float:
    """The mean radius of the ball around a row that holds a share of the rows: a bandwidth for the flat kernel.

    Parameters
    ----------
    X : array_like of shape (n, d)
        One row a point.
    quantile : float
        That share, from 0 to 1.
    n_samples : int, optional
        Use only this many rows. The time grows with their square.
    random_state : int or numpy.random.RandomState
        Chooses those rows.
    n_jobs : int, optional
        Ignored.

    Returns
    -------
    float
        It is 0 if that share of the rows is one row, or copies of one.

    Examples
    --------
    >>> from meanshift_lab.estimators import estimate_bandwidth
    >>> float(estimate_bandwidth([[0], [1], [10], [13]], quantile=0.5))
    2.0
    """
    points = check_array(X, dtype=np.float64)
    check_range("The quantile", quantile, 0, 1)
    if n_samples is not None:
        size = as_whole("n_samples", n_samples, 1, sys.maxsize)
        points = points[check_random_state(random_state).permutation(len(points))[:size]]
    return seeding.quantile_bandwidth(points, np.ones(len(points)), quantile)


def get_bin_seeds(X: ArrayLike, bin_size: float, min_bin_freq: int = 1) -> Floats:
    """The seeds of `MeanShift(bin_seeding=True)`.

    Parameters
    ----------
    X : array_like of shape (n, d)
        One row a point.
    bin_size : float
        The spacing of a grid through 0.
    min_bin_freq : int
        How many rows must be nearest to a node for it to be a seed.

    Returns
    -------
    ndarray of shape (n_seeds, d)
        Those nodes, or the rows themselves if each has its own.

    Examples
    --------
    >>> from meanshift_lab.estimators import get_bin_seeds
    >>> get_bin_seeds([[3.9], [4.2], [10]], 2, min_bin_freq=2).tolist()
    [[4.0]]
    """
    points = check_array(X, dtype=np.float64)
    return seeding.seeds_of(points, np.ones(len(points)), bin_size, min_bin_freq)


def mean_shift(X: ArrayLike, **parameters: Any) -> tuple[Floats, Ints]:
    """`MeanShift` as one call. Unlike `core.mean_shift`, its default kernel is flat.

    Parameters
    ----------
    X : array_like of shape (n, d)
        One row a point.
    parameters : optional
        Those of `MeanShift`.

    Returns
    -------
    cluster_centers, labels : ndarray
        As its attributes.

    Examples
    --------
    >>> from meanshift_lab.estimators import mean_shift
    >>> mean_shift([[0], [1], [2], [10], [11]], bandwidth=2)[1].tolist()
    [0, 0, 0, 1, 1]
    """
    model = MeanShift(**parameters).fit(X)
    return model.cluster_centers_, model.labels_

"""The separation index of Qiu and Joe (2006): how wide the gap between two clusters is, along their best direction."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ..checks import as_labels, as_points, as_weights
from ..numerics import Z, cluster_moments
from ..progress import Progress, ignore_progress
from ..types import Floats

_RIDGE = 1e-12
_MOST_WORK = 3e9
_BATCH_CELLS = 400_000


@dataclass(frozen=True)
class Gap:
    """Two clusters along `direction`, a unit vector from the first to the second. Project with `points @ direction`."""

    direction: Floats
    index: float
    means: Floats
    limits: Floats
    """2 x 2: the lower and upper limit of each cluster, which are its mean ± 1.96 deviations."""


def separation(
    points: ArrayLike, labels: ArrayLike, *, weights: ArrayLike | None = None, progress: Progress = ignore_progress
) -> Floats:
    """The separation index of Qiu and Joe (2006) for every pair of clusters.

    It rests on means and covariances, so it misjudges curved clusters.

    Parameters
    ----------
    points : array_like of shape (n, d)
        One row a point. A flat sequence is one column.
    labels : array_like of shape (n,)
        Each row's cluster.
    weights : array_like of shape (n,), optional
        How many observations each row stands for.
    progress : callable, optional
        Called with the fraction done. Raise from it to stop.

    Returns
    -------
    ndarray of shape (g, g)
        In the order of the sorted labels: above 0 for a gap, below 0 for an overlap, and −1 on the diagonal.

    Examples
    --------
    >>> core.separation([0, 1, 2, 10, 11, 12], [0, 0, 0, 1, 1, 1]).round(2).tolist()
    [[-1.0, 0.44], [0.44, -1.0]]
    """
    data = as_points(points)
    codes = as_labels(labels, len(data))
    g, d = int(codes.max()) + 1, data.shape[1]
    if g * (g - 1) / 2 * (d + 20) ** 2 * max(d / 20, 1) * 20 > _MOST_WORK:
        raise ValueError(f"{g:,} clusters in {d} columns are too many to compare in pairs. Pass only the largest.")
    means, covariances = cluster_moments(data, codes, as_weights(weights, len(data)))
    matrix = np.full((g, g), -1.0)
    firsts, seconds = np.triu_indices(g, 1)
    size = 1 + _BATCH_CELLS // (d + 10) ** 2
    for start in range(0, len(firsts), size):
        progress(start / len(firsts))
        i, j = firsts[start : start + size], seconds[start : start + size]
        matrix[i, j] = matrix[j, i] = _widest_gaps(means[j] - means[i], covariances[i], covariances[j])[0]
    return matrix


def gap_between(
    points: ArrayLike, labels: ArrayLike, first: object, second: object, *, weights: ArrayLike | None = None
) -> Gap:
    """The best direction, the index and the limits for the clusters labelled `first` and `second`."""
    data = as_points(points)
    as_labels(labels, len(data))
    masses = as_weights(weights, len(data))
    in_first, in_second = ((np.asarray(labels) == label) & (masses > 0) for label in (first, second))
    if first == second or not (in_first.any() and in_second.any()):
        raise ValueError(f"Choose two different clusters that both have rows, not {first!r} and {second!r}.")
    rows = in_first | in_second
    means, covariances = cluster_moments(data[rows], in_second[rows].astype(np.intp), masses[rows])
    indices, directions = _widest_gaps(means[1:] - means[:1], covariances[:1], covariances[1:])
    direction = directions[0]
    centres = means @ direction
    reach = Z * np.sqrt(np.maximum(covariances @ direction @ direction, 0))
    return Gap(direction, float(indices[0]), centres, np.column_stack([centres - reach, centres + reach]))


def _widest_gaps(between: Floats, first: Floats, second: Floats) -> tuple[Floats, Floats]:
    """For a batch of pairs, given the differences of their means and their covariances: indices and directions."""
    n_pairs, d = between.shape
    distances = np.linalg.norm(between, axis=1)
    indices, directions = np.where(np.isnan(distances), np.nan, -1.0), np.tile(np.eye(d)[0], (n_pairs, 1))
    apart = distances > 0
    unit = between[apart] / distances[apart, None]
    first, second = (covariance[apart] / distances[apart, None, None] ** 2 for covariance in (first, second))
    # Rounding can leave a wide, singular covariance slightly indefinite, so the ridge keeps pace with each variance.
    ridge = (_RIDGE + 1e-14 * d * np.einsum("pii->pi", first + second))[:, None] * np.eye(d)
    # In axes that whiten their sum, both covariances are diagonal, and each round below costs only d.
    whiten = np.linalg.inv(np.linalg.cholesky(first + second + 2 * ridge))
    shares, turn = np.linalg.eigh(whiten @ (first + ridge) @ whiten.mT)
    axes = whiten.mT @ turn
    shares, gap = shares.clip(0, 1), np.vecmat(unit, axes)
    # The best direction is (tΣ₁ + (1−t)Σ₂)⁻¹ (m₂−m₁) for the t at which t·s₁ = (1−t)·s₂. Bisect on its logit.
    low, high = np.full((2, len(unit), 1), [[[-40.0]], [[40.0]]])
    for _ in range(40):
        middle = (low + high) / 2
        ratio = np.exp(middle)
        along = gap / (ratio * shares + (1 - shares))
        is_high = (along**2 * (ratio**2 * shares - (1 - shares))).sum(axis=1, keepdims=True) > 0
        low, high = np.where(is_high, low, middle), np.where(is_high, middle, high)
    best = np.matvec(axes, along)
    best /= np.linalg.norm(best, axis=1, keepdims=True)
    width = np.vecdot(best, unit)
    spread = Z * sum(np.sqrt(np.maximum(np.vecdot(best, np.matvec(c, best)), 0)) for c in (first, second))
    indices[apart], directions[apart] = (width - spread) / (width + spread), best
    return indices, directions

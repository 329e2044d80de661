"""A mixture of normal clusters, the two steps of EM that fit it, and the loop that repeats them.

Arrays that have a value for each cluster and point are k x n.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from ..numerics import mean_and_scatter, squared_lengths
from ..progress import Progress
from ..types import Floats

Model = TypeVar("Model")


@dataclass(frozen=True)
class Mixture:
    """The size, centre and covariance of each of k clusters. The E step needs positive definite covariances."""

    counts: Floats
    centers: Floats
    covariances: Floats


def expect(points: Floats, mixture: Mixture) -> tuple[Floats, Floats]:
    """The E step: each cluster's share of each point, and the log of the mixture's density there."""
    whitening = np.linalg.inv(np.linalg.cholesky(2 * np.pi * mixture.covariances))
    peaks = np.log(mixture.counts / mixture.counts.sum()) + np.log(whitening.diagonal(0, 1, 2)).sum(axis=1)
    logs = np.empty((len(peaks), len(points)))
    for k, center in enumerate(mixture.centers):
        logs[k] = peaks[k] - np.pi * squared_lengths((whitening[k] @ (points - center).T).T)
    highest = logs.max(axis=0)
    # The exponential is slow where it underflows.
    densities = np.exp(np.maximum(logs - highest, -100))
    totals = densities.sum(axis=0)
    return densities / totals, highest + np.log(totals)


def maximise(points: Floats, weights: Floats) -> Mixture:
    """The M step, given the weight that each cluster has of each point. Every cluster must have some."""
    counts, centers, scatters = weights.sum(axis=1), [], []
    for held in weights:
        rows = np.flatnonzero(held > 1e-9 * held.max())
        center, scatter = mean_and_scatter(points.T.take(rows, axis=1).T, held.take(rows))
        centers.append(center)
        scatters.append(scatter)
    return Mixture(counts, np.array(centers), np.array(scatters) / counts[:, None, None])


def em(
    shares: Floats,
    weights: Floats,
    fit: Callable[[Floats], Model],
    share: Callable[[Model], Floats],
    tolerance: Callable[[Model], Floats],
    steps: int,
    progress: Progress,
) -> Iterator[Model]:
    """Each model of EM: `fit` one to the shares, `share` the points by it, and repeat up to `steps` times.

    It stops once no cluster's shares have changed by more weight than its `tolerance`.
    """
    for step in range(steps):
        progress(step / steps)
        yield (model := fit(shares))
        before, shares = shares, share(model)
        if (np.abs(shares - before) @ weights <= tolerance(model)).all():
            return

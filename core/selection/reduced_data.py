"""A few weighted points that stand in for many rows, where a method has to be run again and again."""

from dataclasses import dataclass

import numpy as np

from ..checks import EXACT_ROWS
from ..numerics import cell_codes, centroids, count_observations, stratified_sample, totals
from ..progress import Progress, ignore_progress, part_of
from ..scores import calinski_harabasz, estimate_silhouette, silhouettes
from ..types import Floats, Ints

MOST_CELLS = 40_000


@dataclass(frozen=True)
class ReducedData:
    points: Floats
    weights: Floats
    """They add up to the weight of all rows, so K needs no scaling."""
    is_sampled: bool = False
    is_pooled: bool = False

    def scores(self, partitions: list[Ints], progress: Progress = ignore_progress) -> tuple[Floats, Floats]:
        """Silhouette and CH for each labelling of `points`, as estimates of their values on all rows."""
        # Count a sampled row once: counted as many copies, it would score as a perfectly tight cluster.
        weights = self.weights / self.weights.mean() if self.is_sampled else self.weights
        ch = np.array([calinski_harabasz(self.points, labels, weights=weights) for labels in partitions])
        if self.is_sampled:
            g = np.array([labels.max() + 1 for labels in partitions])
            ch *= (count_observations(self.weights) - g) / np.maximum(count_observations(weights) - g, 1)
        if len(self.points) <= EXACT_ROWS:
            return silhouettes(self.points, partitions, weights=weights, progress=progress), ch
        means = np.empty(len(partitions))
        for i, labels in enumerate(partitions):
            watch = part_of(progress, i / len(means), (i + 1) / len(means))
            means[i] = estimate_silhouette(self.points, labels, weights=weights, rows=EXACT_ROWS, progress=watch).mean
        return means, ch


def sampled(points: Floats, weights: Floats, size: int) -> ReducedData:
    """The rows of positive weight, or a seeded sample of `size` of them if they are more."""
    sample = stratified_sample(np.zeros(len(points), dtype=np.intp), weights, size, size)
    return ReducedData(points[sample.rows], sample.stands_for, bool(len(sample.rows) < np.count_nonzero(weights)))


def pooled(points: Floats, weights: Floats, bandwidth: float) -> ReducedData | None:
    """The centroids of cells much smaller than `bandwidth`, if that leaves few enough.

    Cells keep every outlier and the true density, where a sample would have small modes of its own.
    """
    if len(points) <= MOST_CELLS or points.shape[1] > 3:
        return None
    for diameter in (bandwidth / 20, bandwidth / 10):
        cells = cell_codes(points, diameter / np.sqrt(points.shape[1]))
        points, weights = centroids(points, weights, cells), totals(cells, weights)
        if len(points) <= MOST_CELLS:
            return ReducedData(points[weights > 0], weights[weights > 0], is_pooled=True)
    return None

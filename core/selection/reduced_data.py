"""A few weighted points that stand in for many rows, where a method has to be run again and again."""

from dataclasses import dataclass

import numpy as np

from ..numerics import FEW_COLUMNS, Pool, cell_codes, compact, count_observations, pool_rows, stratified_sample
from ..progress import Progress, ignore_progress
from ..run import gather_if_few
from ..scores import calinski_harabasz, silhouettes
from ..types import Floats, Ints

WHOLE_ROWS = 10_000
"""Up to this many rows, a method that is run again and again can still use them all."""
MOST_CELLS = 40_000


@dataclass(frozen=True)
class ReducedData:
    rows: Floats
    row_weights: Floats
    pool: Pool
    """Its masses add up to the weight of all rows, so K needs no scaling."""
    is_pooled: bool = True
    """False if the pool is just the distinct rows."""

    def scores(self, partitions: list[Ints], size: int, progress: Progress = ignore_progress) -> tuple[Floats, Floats]:
        """Silhouette and CH of the rows for each labelling of the pool, from a sample above `size` rows."""
        if self.is_pooled:
            rows, frequencies, cell_of = self.rows, self.row_weights, self.pool.cell_of
        else:
            rows, frequencies, cell_of = self.pool.points, self.pool.masses, np.arange(len(self.pool.points))
        sample = stratified_sample(np.zeros(len(rows), dtype=np.intp), frequencies, size, size)
        points, weights = rows[sample.rows], sample.stands_for
        if len(points) < len(rows):
            # Count a sampled row once: counted as many copies, it would score as a perfectly tight cluster.
            weights = weights / weights.mean()
        labellings = [compact(labels[cell_of[sample.rows]]) for labels in partitions]
        ch = np.array([calinski_harabasz(points, labels, weights=weights) for labels in labellings])
        if len(points) < len(rows):
            g = np.array([labels.max() + 1 for labels in labellings])
            ch *= (count_observations(self.row_weights) - g) / np.maximum(count_observations(weights) - g, 1)
        return silhouettes(points, labellings, weights=weights, progress=progress), ch


def reduced(points: Floats, weights: Floats, most: int, size: int, progress: Progress) -> ReducedData:
    """The rows of positive weight, pooled into `size` points if more than `most` are distinct."""
    points, weights = (points, weights) if weights.all() else (points[weights > 0], weights[weights > 0])
    if len(points) <= most:
        return ReducedData(points, weights, Pool(points, weights, np.arange(len(points))), is_pooled=False)
    if distinct := gather_if_few(points, weights, most):
        return ReducedData(points, weights, Pool(distinct.places, distinct.masses, distinct.parent), is_pooled=False)
    return ReducedData(points, weights, pool_rows(points, weights, size, progress))


def gridded(points: Floats, weights: Floats, bandwidth: float) -> ReducedData | None:
    """The rows of positive weight, pooled in cells much smaller than `bandwidth`, if that leaves few enough."""
    if len(points) <= MOST_CELLS or points.shape[1] > FEW_COLUMNS:
        return None
    points, weights = points[weights > 0], weights[weights > 0]
    for diameter in (bandwidth / 20, bandwidth / 10):
        cells = cell_codes(points, diameter / np.sqrt(points.shape[1]))
        if cells.max() < MOST_CELLS:
            return ReducedData(points, weights, Pool.of(points, weights, cells))
    return None

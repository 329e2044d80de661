"""A few weighted points that stand for many rows. Unlike a sample, they keep the weight of every region."""

from dataclasses import dataclass

import numpy as np

from ..progress import Progress, ignore_progress
from ..types import Floats, Ints
from .codes import centroids, compact, totals
from .distances import slices, squared_lengths
from .neighbour_search import nearest
from .sampling import Sampler


@dataclass(frozen=True)
class Pool:
    """The centroid and the total weight of each cell, and the cell of each row."""

    points: Floats
    masses: Floats
    cell_of: Ints

    @classmethod
    def of(cls, points: Floats, masses: Floats, cell_of: Ints) -> "Pool":
        return cls(centroids(points, masses, cell_of), totals(cell_of, masses), cell_of)


def pool_rows(points: Floats, masses: Floats, size: int, progress: Progress = ignore_progress) -> Pool:
    """At most `size` cells: the rows nearest each of some pivots, which are drawn by weight."""
    sampler, n_alone = Sampler(points, masses), size // 10
    pivots = sampler.rows if len(sampler.rows) <= size - n_alone else sampler.draw(size - n_alone)[0]
    cell_of, squared = nearest_of(points, points[pivots], progress)
    # An outlier would drag its cell's centroid away, so the farthest rows are cells of their own.
    squared *= masses > 0
    alone = np.flatnonzero(squared > np.sort(squared)[-min(n_alone + 1, len(squared))])
    cell_of[alone] = len(pivots) + np.unique(points[alone], axis=0, return_inverse=True)[1].ravel()
    return Pool.of(points, masses, compact(cell_of))


def nearest_of(points: Floats, places: Floats, progress: Progress = ignore_progress) -> tuple[Ints, Floats]:
    """For each point the nearest place, and the squared distance to it."""
    found = nearest(points, places, progress=progress)
    parts = slices(len(points), points.shape[1])
    return found, np.concatenate([squared_lengths(points[part] - places[found[part]]) for part in parts])

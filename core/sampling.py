"""A sample that depends neither on the order of the rows nor on whether repeats are rows or weights."""

import numpy as np

from .inputs import Floats, Ints
from .swarm import totals

_DIRECTION = np.random.default_rng(0).uniform(0.5, 1.5, 256)


class Sampler:
    """Distinct rows are lined up along one oblique direction, and drawn at even steps of their total weight."""

    def __init__(self, points: Floats, masses: Floats) -> None:
        # Unlike a matrix product, einsum rounds equal rows alike wherever they are in the array.
        along = np.einsum("ij,j->i", points, _DIRECTION.take(np.arange(points.shape[1]), mode="wrap"))
        order = along.argsort()
        if not masses.all():
            order = order[masses[order] > 0]
        along = along[order]
        is_new = np.concatenate([[True], along[1:] != along[:-1]])
        self.rows = order[is_new]
        """One row for each distinct point that has any weight."""
        self.masses = totals(is_new.cumsum() - 1, masses[order])

    def draw(self, size: int) -> tuple[Ints, Floats]:
        """Rows, and how many of the `size` draws fell on each."""
        below = self.masses.cumsum()
        drawn, counts = np.unique(
            below.searchsorted((np.arange(size) + 0.382) * (below[-1] / size)), return_counts=True
        )
        return self.rows[drawn], counts.astype(np.float64)

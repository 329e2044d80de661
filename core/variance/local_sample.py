"""The distinct rows that stand for the data. Large data are sampled so that small clusters stay whole."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from ..numerics import recording_step, seeded, squared_distances
from ..types import Floats, Ints


@dataclass(frozen=True)
class LocalSample:
    """Distinct points, a row number of each, the frequency that each stands for, and that frequency's variance."""

    points: Floats
    rows: Ints
    weights: Floats
    noise: Floats
    is_thinned: bool

    @cached_property
    def rounding(self) -> Floats:
        """The variance that rounding adds to each column."""
        levels = (np.unique(column) for column in self.points.T)
        return np.array([recording_step(values) ** 2 / 12 if len(values) > 3 else 0.0 for values in levels])

    def only(self, kept: Ints, shares: Floats) -> "LocalSample":
        points, weights, noise = np.asfortranarray(self.points[kept]), self.weights[kept], self.noise[kept]
        return LocalSample(points, self.rows[kept], weights * shares, noise * shares, self.is_thinned)

    def effective(self, shares: Floats) -> Floats:
        """The count of these shares of the points, as far as precision goes: less than their weight on a sample."""
        return (shares @ self.weights) ** 2 / (shares @ self.noise)

    def evidence(self, shares: Floats) -> Floats:
        """The count by which to judge a pattern. Many copies of a few points can form any pattern by chance."""
        return np.minimum(self.effective(shares), shares.sum(axis=-1))


def unbiased(effective: ArrayLike) -> Floats:
    """The factor n / (n - 1) that makes a variance unbiased, and at most 2."""
    return 1 + 1 / np.maximum(np.subtract(effective, 1), 1)


def sample_size(n_columns: int) -> int:
    return int(np.clip(200_000 // n_columns, 5000, 20_000))


def weight_nearer(points: Floats, weights: Floats, center: Floats) -> Floats:
    """For each row, about how much weight lies at least as near to `center`."""
    # A positive float's leading bits rise with it, so they rank the rows in narrow shells with no sort.
    shells = squared_distances(points, center).view(np.int64) >> 46
    return np.cumsum(np.bincount(shells, weights))[shells]


def draw(points: Floats, weights: Floats, rates: Floats | None, codes: Ints | None = None) -> LocalSample:
    """Keep each row with the chance rate x weight, or all without `rates`. Equal rows of one code are joined."""
    chance = (weights > 0).astype(np.float64) if rates is None else np.minimum(1, rates * weights)
    rows = np.flatnonzero(seeded().random_sample(len(chance)) < chance)
    # Adding 0 turns -0 into 0, so that equal rows have equal bytes.
    keys = np.column_stack([points[rows] + 0.0, np.zeros(len(rows)) if codes is None else codes[rows]])
    _, first, place = np.unique(keys.view(f"V{keys.strides[0]}").ravel(), return_index=True, return_inverse=True)
    stands_for = weights[rows] / chance[rows]
    noise = stands_for + stands_for**2 * (1 - chance[rows])
    totals = [np.bincount(place, values).astype(np.float64) for values in (stands_for, noise)]
    is_thinned = len(rows) < int(np.count_nonzero(weights))
    return LocalSample(np.asfortranarray(points[rows[first]]), rows[first], totals[0], totals[1], is_thinned)

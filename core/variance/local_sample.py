"""The data as seen from one place: every row nearby, and ever fewer of the rows further off."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..numerics import mean_and_scatter, recording_step, seeded, squared_distances
from ..types import Bools, Floats, Ints


@dataclass(frozen=True)
class Moments:
    """What a window holds. `effective` is the count as far as precision goes: less than `count` on a sample."""

    count: float
    effective: float
    distinct: int
    center: Floats
    covariance: Floats

    @property
    def spread(self) -> float:
        """The mean squared distance from the centre."""
        return float(self.covariance.trace())

    @property
    def evidence(self) -> float:
        """The count by which to judge a pattern. Many copies of a few points can form any pattern by chance."""
        return min(self.effective, self.distinct)

    @property
    def dimensions(self) -> float:
        """In how many dimensions a round cluster has squared distances that vary as much: (tr Σ)² / tr Σ²."""
        if self.spread == 0:
            return 1.0
        # Chance alone makes a sample's covariance look flattened, by about 1/n on this scale.
        n = max(self.evidence, 2)
        flatness = (float(((self.covariance / self.spread) ** 2).sum()) - 1 / n) * n / (n + 1)
        return max(1.0, 1 / max(flatness, 1 / len(self.center)))


@dataclass(frozen=True)
class Surroundings:
    """Distinct points relative to a start, with the frequency that each stands for and that frequency's variance."""

    points: Floats
    weights: Floats
    noise: Floats
    sampled: bool

    @cached_property
    def is_rounded(self) -> bool:
        """Whether the values of every column are evenly spaced, but for some gaps."""
        levels = (np.unique(column) for column in self.points.T)
        return all(len(values) < 3 or recording_step(values) for values in levels)

    def only(self, rows: Bools | Ints) -> "Surroundings":
        return Surroundings(self.points[rows], self.weights[rows], self.noise[rows], self.sampled)

    def moments(self, inside: Bools) -> Moments:
        rows = np.flatnonzero(inside)
        points, weights = self.points.take(rows, axis=0), self.weights.take(rows)
        count = float(weights.sum())
        center, scatter = mean_and_scatter(points, weights)
        effective = count
        if self.sampled:
            # The tails say most about the variance, and they are where the sample is thinnest.
            squares = squared_distances(points, center)
            say = 1e-9 + (squares / (weights @ squares / count or 1) - 1) ** 2
            effective *= float(weights @ say / (self.noise.take(rows) @ say))
        unbiased = effective / max(effective - 1, effective / 2)
        return Moments(count, effective, len(rows), center, scatter * (unbiased / count))


def surroundings(points: Floats, weights: Floats, start: Floats) -> Surroundings:
    """Large data are sampled with a chance that falls as 1 / rank of the distance from `start`.

    A uniform sample would lose a small cluster. This one keeps it whole, and keeps thousands of rows of a large one.
    """
    kept_whole = int(np.clip(100_000 // points.shape[1], 1500, 5000))
    rows = np.flatnonzero(weights)
    chance = np.ones(len(rows))
    sampled = len(rows) > 4 * kept_whole
    if sampled:
        # A positive float's leading bits rise with it, so they rank the rows in narrow shells with no sort.
        shells = squared_distances(points, start).view(np.int64) >> 46
        nearer = np.cumsum(np.bincount(shells, weights))[shells[rows]]
        chance = np.minimum(1, kept_whole * weights[rows] / nearer)
        drawn = seeded().random_sample(len(rows)) < chance
        rows, chance = rows[drawn], chance[drawn]
    offsets = points[rows] - start + 0.0  # adding 0 turns -0 into 0, so that equal rows have equal bytes
    as_bytes = offsets.view(f"V{offsets.strides[0]}").ravel()
    _, first, place = np.unique(as_bytes, return_index=True, return_inverse=True)
    stands_for = weights[rows] / chance
    noise = stands_for + stands_for**2 * (1 - chance)
    totals = [np.bincount(place, values).astype(np.float64) for values in (stands_for, noise)]
    return Surroundings(offsets[first], totals[0], totals[1], sampled)

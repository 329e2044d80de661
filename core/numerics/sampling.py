"""Seeded samples of rows: uniform, systematic by weight, and stratified by cluster."""

from dataclasses import dataclass

import numpy as np

from ..types import Floats, Ints
from .codes import totals

_SURPLUS = 4
_ALL = 1e150  # The sampling rate of a code whose rows are all kept.


def seeded(seed: int = 0) -> np.random.RandomState:
    """The one source of random numbers. NumPy has frozen this stream; `default_rng` may change, and links with it."""
    return np.random.RandomState(np.random.PCG64(seed))


_DIRECTION = seeded().uniform(0.5, 1.5, 256)


def sample_rows(n_rows: int, size: int, seed: int = 0) -> Ints:
    """A seeded, sorted sample of row numbers: all of them when there are at most `size`."""
    if n_rows <= size:
        return np.arange(n_rows)
    return np.sort(seeded(seed).choice(n_rows, size, replace=False))


@dataclass(frozen=True)
class Sample:
    """Some rows, their own weights, and the weight that each stands for among all rows."""

    rows: Ints
    weights: Floats
    stands_for: Floats


def stratified_sample(codes: Ints, weights: Floats, size: int, at_least: float) -> Sample:
    """A seeded sample of about `size` rows, topped up to about `at_least` rows (or all) of each code.

    Up to `size` rows it is all of them. Rows of weight 0 are never in it.
    """
    if len(codes) <= size:
        rows = np.flatnonzero(weights)
        return Sample(rows, weights[rows], weights[rows])
    masses = totals(codes, weights)
    rates = _rates(codes, weights, masses, np.maximum(size * masses / masses.sum(), at_least))
    generator = seeded()
    # Thinning at random leaves few enough rows to sort; systematic sampling of those gives each code its due count.
    rows = np.flatnonzero(generator.random_sample(len(codes)) < (_SURPLUS * rates).take(codes) * weights)
    chances = rates[codes[rows]] * weights[rows]
    certain, rows = rows[chances >= 1], rows[chances < 1]
    rows = rows[np.argsort(codes[rows] + generator.random_sample(len(rows)) / 2)]
    rest = np.where(rates < _ALL, np.maximum(masses - totals(codes[certain], weights[certain], len(masses)), 0), 0)

    def scaled(values: Floats, sums: Floats) -> Floats:
        """`values`, one for each of `rows`, made to add up to `sums`: code by code if each is sure to be present."""
        if at_least < 2:
            return values * (sums.sum() / max(values.sum(), 1 / _ALL))
        return values * sums[codes[rows]] / totals(codes[rows], values)[codes[rows]]

    strides = scaled(np.maximum(rates[codes[rows]] * weights[rows], 1 / _SURPLUS), rates * rest)
    rows = rows[np.diff(np.floor(np.cumsum(strides) + 0.5), prepend=0) > 0]
    stands_for = np.r_[weights[certain], scaled(1 / rates[codes[rows]], rest)]
    rows, order = np.unique(np.r_[certain, rows], return_index=True)
    return Sample(rows, weights[rows], stands_for[order])


def _rates(codes: Ints, weights: Floats, masses: Floats, wanted: Floats) -> Floats:
    """The sampling rate of each code. A row's chance is its weight times that rate, capped at 1."""
    is_whole = np.bincount(codes) <= wanted
    rates = np.where(is_whole, _ALL, wanted / np.maximum(masses, 1 / _ALL))
    for _ in range(0 if weights.min() == weights.max() else 4):
        is_light = rates.take(codes) * weights < 1
        places = wanted - np.bincount(codes[~is_light], minlength=len(rates))
        rest = totals(codes, weights * is_light)
        rates = np.maximum(rates, np.where(rest > 0, places / np.maximum(rest, 1 / _ALL), _ALL))
    return rates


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
        drawn, counts = np.unique(systematic_sample(self.masses, size), return_counts=True)
        return self.rows[drawn], counts.astype(np.float64)


def systematic_sample(masses: Floats, size: int, offset: float = 0.382) -> Ints:
    """`size` positions at even steps of the total mass, so each is taken its expected number of times, rounded."""
    below = masses.cumsum()
    return below.searchsorted((np.arange(size) + offset) * (below[-1] / size))


def draw_copies(copies: Ints, size: int, random: np.random.RandomState) -> Ints:
    """How many of each row's `copies` are among `size` that are drawn without replacement."""
    if len(copies) == 1:
        return np.array([size])
    # Share the draws among pairs of rows first, then within each pair.
    first, second = np.pad(copies, (0, len(copies) % 2)).reshape(-1, 2).T
    in_pair = draw_copies(first + second, size, random)
    in_first, some = np.zeros_like(in_pair), in_pair > 0
    in_first[some] = random.hypergeometric(first[some], second[some], in_pair[some])
    return np.column_stack([in_first, in_pair - in_first]).ravel()[: len(copies)]


def sample_each(parts: list[Ints], weights: Floats, budget: int) -> tuple[Ints, Floats]:
    """About `budget` rows, shared equally among the parts too large to keep whole, and what each stands for."""
    parts = [part for part in parts if len(part)]
    lengths = np.sort([len(part) for part in parts])
    each = int(((budget - np.cumsum(lengths) + lengths) / np.arange(len(parts), 0, -1)).max())
    drawn = [part[sample_rows(len(part), max(each, 1))] for part in parts]
    scaled = [
        weights[rows] * weights[part].sum() / weights[rows].sum() for rows, part in zip(drawn, parts, strict=True)
    ]
    return np.concatenate(drawn), np.concatenate(scaled)

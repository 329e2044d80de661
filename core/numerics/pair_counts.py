"""How far two labellings of the same rows agree, counted over pairs of rows."""

import numpy as np

from ..types import Floats, Ints
from .codes import common_cells


def count_pairs(
    first: Ints, second: Ints, weights: Floats, cells: Ints | None = None
) -> tuple[float, float, float, float]:
    """The pairs of rows that are together in both labellings, in the first, in the second, and all pairs."""
    # A row lighter than 1 still is one observation, which makes no pair with itself.
    with_itself = weights * np.minimum(weights, 1)

    def pairs(codes: Ints) -> float:
        return float((np.bincount(codes, weights) ** 2 - np.bincount(codes, with_itself)).sum() / 2)

    cells = common_cells(first, second) if cells is None else cells
    return pairs(cells), pairs(first), pairs(second), pairs(np.zeros_like(first))


def adjusted_rand_of_codes(first: Ints, second: Ints, weights: Floats, cells: Ints | None = None) -> float:
    """The adjusted Rand index of labels that are small codes from 0. `cells` saves time if they are at hand."""
    both, in_first, in_second, total = count_pairs(first, second, weights, cells)
    if both == in_first == in_second:
        return 1.0
    expected = in_first * in_second / total
    return (both - expected) / ((in_first + in_second) / 2 - expected)

"""The Rand index and its relatives, for labels of any type."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ..checks import as_labels, as_weights
from ..numerics import adjusted_rand_of_codes, count_pairs
from ..types import Floats, Ints

LARGEST_TABLE = 25_000_000


@dataclass(frozen=True)
class Agreement:
    """`table[i, j]` counts the rows with the i-th known label and the j-th cluster, both in sorted order."""

    table: Floats
    adjusted_rand: float
    rand: float
    fowlkes_mallows: float
    jaccard: float


def adjusted_rand(a: ArrayLike, b: ArrayLike, *, weights: ArrayLike | None = None) -> float:
    """The adjusted Rand index of two labellings of the same rows.

    Parameters
    ----------
    a, b : array_like of shape (n,)
        The labels, of any type that sorts.
    weights : array_like of shape (n,), optional
        How many observations each row stands for.

    Returns
    -------
    float
        1 for the same partition, and about 0 for unrelated ones.

    Examples
    --------
    >>> core.adjusted_rand([0, 0, 1, 1], ["b", "b", "a", "a"])
    1.0
    """
    return adjusted_rand_of_codes(*_checked(a, b, weights))


def agreement(known: ArrayLike, labels: ArrayLike, *, weights: ArrayLike | None = None) -> Agreement:
    """The confusion table and four indices of agreement."""
    first, second, frequencies = _checked(known, labels, weights)
    height, width = int(first.max()) + 1, int(second.max()) + 1
    if height * width > LARGEST_TABLE:
        raise ValueError(
            f"A table of {height:,} known labels by {width:,} clusters is too large. Choose a column with fewer values."
        )
    both, in_first, in_second, total = count_pairs(first, second, frequencies)
    either = in_first + in_second - both
    return Agreement(
        table=np.bincount(first * width + second, frequencies, height * width).reshape(height, width).astype(float),
        adjusted_rand=adjusted_rand_of_codes(first, second, frequencies),
        rand=1 - _ratio(either - both, total),
        fowlkes_mallows=_ratio(both, np.sqrt(in_first * in_second)),
        jaccard=_ratio(both, either),
    )


def _checked(a: ArrayLike, b: ArrayLike, weights: ArrayLike | None) -> tuple[Ints, Ints, Floats]:
    n_rows = np.size(a)
    if n_rows == 0:
        raise ValueError("There are no labels to compare. Give at least one labelled row.")
    return as_labels(a, n_rows), as_labels(b, n_rows), as_weights(weights, n_rows)


def _ratio(numerator: float, denominator: float) -> float:
    return float(numerator / denominator) if denominator > 0 else np.nan

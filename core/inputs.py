"""What callers hand to the library, checked once at the boundary."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.intp]
Bools = NDArray[np.bool_]
Progress = Callable[[float], None]
"""Told the fraction of the work that is done. It stops the work by raising."""


def ignore_progress(fraction: float) -> None:
    """The default `Progress`."""


def part_of(progress: Progress, start: float, end: float) -> Progress:
    """The `Progress` for a stretch of a larger job."""
    return lambda fraction: progress(start + fraction * (end - start))


def as_points(points: ArrayLike) -> Floats:
    """An n x d array of finite numbers. A flat sequence is one column."""
    try:
        array = np.asarray(points, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise ValueError(f"The points must be numbers, in rows of equal length ({error}).") from None
    if array.ndim == 1:
        array = array[:, None]
    if array.ndim != 2 or array.size == 0:
        raise ValueError(f"The points must have at least one row and one column, not the shape {array.shape}.")
    if not np.isfinite(array).all():
        row, column = np.argwhere(~np.isfinite(array))[0]
        raise ValueError(f"Row {row}, column {column} is {array[row, column]}. Drop or fill gaps and infinities first.")
    return np.ascontiguousarray(array)


def as_weights(weights: ArrayLike | None, n_rows: int) -> Floats:
    """One frequency a row; ones when there are no weights."""
    if weights is None:
        return np.ones(n_rows)
    try:
        array = np.asarray(weights, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise ValueError(f"The weights must be numbers ({error}).") from None
    if array.shape != (n_rows,):
        raise ValueError(f"Give one weight for each of the {n_rows} rows, not the shape {array.shape}.")
    if not np.isfinite(array).all() or (array < 0).any():
        raise ValueError("The weights must not be negative, missing or infinite.")
    if not array.any():
        raise ValueError("Every weight is 0. At least one row needs a positive weight.")
    return array


def as_labels(labels: ArrayLike, n_rows: int) -> Ints:
    """Codes from 0, in the order of the sorted labels."""
    array = np.asarray(labels)
    if array.shape != (n_rows,):
        raise ValueError(f"Give one label for each of the {n_rows} rows, not the shape {array.shape}.")
    try:
        return np.unique(array, return_inverse=True)[1]
    except TypeError:
        raise ValueError("The labels must be all numbers or all text, with none missing.") from None


def sample_rows(n_rows: int, size: int, seed: int = 0) -> Ints:
    """A seeded, sorted sample of row numbers: all of them when there are at most `size`."""
    if n_rows <= size:
        return np.arange(n_rows)
    return np.sort(np.random.default_rng(seed).choice(n_rows, size, replace=False))

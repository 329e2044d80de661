"""Checks of what callers hand to the library, and the limits on its size."""

from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .types import Floats, Ints

MOST_ROWS = 2_000_000
MOST_COLUMNS = 200
EXACT_ROWS = 2_000
"""Up to this many rows, runs and scores use every pair. Above it they may approximate, and say so."""
LARGEST = 1e100


def as_points(points: ArrayLike) -> Floats:
    """An n x d array of finite numbers. A flat sequence is one column."""
    if hasattr(type(points), "nnz"):
        raise ValueError("The points are a sparse matrix. Make them dense first, with its `toarray` method.")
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


def column_names(points: ArrayLike) -> tuple[str, ...] | None:
    """The names of a DataFrame's columns, or that of a Series. None unless they are all text."""
    names: tuple[Any, ...] = tuple(getattr(points, "columns", [getattr(points, "name", None)]))
    return names if all(isinstance(name, str) for name in names) else None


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


def check_size(points: Floats) -> None:
    n_rows, n_columns = points.shape
    if n_rows > MOST_ROWS:
        raise ValueError(f"There are {n_rows:,} rows, and the limit is {MOST_ROWS:,}. Cluster a sample of them.")
    if n_columns > MOST_COLUMNS:
        raise ValueError(f"There are {n_columns:,} columns, and the limit is {MOST_COLUMNS}. Choose fewer columns.")
    largest = max(points.max(), -points.min())
    if largest > LARGEST or 0 < largest < 1 / LARGEST:
        raise ValueError(f"Values of size {largest:.3g} are too extreme to measure distances. Rescale the columns.")


def as_length(name: str, value: object) -> float:
    if not isinstance(value, Real) or not 0 < float(value) < np.inf:
        raise ValueError(f"{name} must be a positive number, and finite, not {value!r}.")
    if not 1e-120 <= float(value) <= 1e120:
        raise ValueError(f"{name}, {value!r}, is too extreme to compute with. Use one nearer the size of the data.")
    return float(value)


def as_whole(name: str, value: object, least: int, most: int) -> int:
    if not isinstance(value, Real) or not least <= float(value) <= most or float(value) % 1:
        raise ValueError(f"{name} must be a whole number from {least} to {most:,}, not {value!r}.")
    return int(float(value))


def check_range(name: str, value: float, least: float, most: float) -> None:
    if not least <= value <= most:
        raise ValueError(f"{name} must be from {least} to {most}, not {value}.")

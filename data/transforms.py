"""The steps from a table's values to points. Each maps both ways, with the columns along the last axis."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from .column_patterns import Floats

NORMAL_IQR = 1.349
MAX_EXACT_SIDE = 1_500
"""Principal axes are exact while the table's rows or its columns number at most this."""
NEGLIGIBLE_VARIANCE = 1e-12


class Step(Protocol):
    def forward(self, values: Floats) -> Floats: ...

    def backward(self, points: Floats) -> Floats: ...


@dataclass(frozen=True, eq=False)
class Logarithm:
    """log x in the columns whose cofactor is 0, and arcsinh(x / cofactor) in the others."""

    cofactors: Floats

    def forward(self, values: Floats) -> Floats:
        with np.errstate(divide="ignore", invalid="ignore"):
            return np.where(self.cofactors > 0, np.arcsinh(values / self.cofactors), np.log(values))

    def backward(self, points: Floats) -> Floats:
        return np.where(self.cofactors > 0, np.sinh(points) * self.cofactors, np.exp(points))


@dataclass(frozen=True, eq=False)
class ColumnScaling:
    center: Floats
    scale: Floats

    def forward(self, values: Floats) -> Floats:
        return (values - self.center) / self.scale

    def backward(self, points: Floats) -> Floats:
        return points * self.scale + self.center


@dataclass(frozen=True)
class RowScaling:
    """Each row's own mean and deviation are lost, so the way back uses those of a typical row."""

    mean: float
    deviation: float

    def forward(self, values: Floats) -> Floats:
        centred = values - values.mean(axis=-1, keepdims=True)
        deviation = centred.std(axis=-1, keepdims=True)
        return centred / np.where(deviation > 0, deviation, 1.0)

    def backward(self, points: Floats) -> Floats:
        return points * self.deviation + self.mean


@dataclass(frozen=True, eq=False)
class LinearMap:
    center: Floats
    matrix: Floats
    inverse: Floats

    def forward(self, values: Floats) -> Floats:
        return (values - self.center) @ self.matrix

    def backward(self, points: Floats) -> Floats:
        return points @ self.inverse + self.center


def quantiles(values: Floats, shares: float | list[float], weights: Floats | None) -> Floats:
    """Each column's quantiles, by the only method for which a weight of 3 equals three copies."""
    return np.asarray(np.quantile(values, shares, axis=0, weights=weights, method="inverted_cdf"))


def logarithm(values: Floats, weights: Floats | None) -> Logarithm:
    cofactors = np.zeros(values.shape[1])
    for index in np.flatnonzero(values.min(axis=0) <= 0):
        cofactors[index] = _cofactor(values[:, index], weights)
    return Logarithm(cofactors)


def _cofactor(column: Floats, weights: Floats | None) -> float:
    """The size below which arcsinh is linear. It comes from the data, so that the column's unit does not matter."""
    counts = np.ones(len(column)) if weights is None else weights
    sides = [side for side in ((column > 0) & (counts > 0), (column < 0) & (counts > 0)) if side.any()]
    if not sides:
        return 1.0
    # Noise around 0 must stay in the linear part, or it would split into a negative and a positive cluster.
    share, factor = (0.5, 2) if len(sides) == 2 else (0.05, 1)
    size = factor * min(float(quantiles(np.abs(column[side]), share, counts[side])) for side in sides)
    return float(f"{size:.2g}")


def deviations(values: Floats, weights: Floats | None) -> tuple[Floats, Floats]:
    """Each column's mean and standard deviation. A constant column's deviation is 0, without rounding error."""
    mean = np.average(values, axis=0, weights=weights)
    deviation = np.sqrt(np.average((values - mean) ** 2, axis=0, weights=weights))
    return mean, deviation * (np.ptp(values if weights is None else values[weights > 0], axis=0) > 0)


def column_scaling(values: Floats, weights: Floats | None, *, robust: bool = False) -> ColumnScaling:
    mean, deviation = deviations(values, weights)
    deviation = np.where(deviation > 0, deviation, 1.0)
    if not robust:
        return ColumnScaling(mean, deviation)
    lower, median, upper = quantiles(values, [0.25, 0.5, 0.75], weights)
    return ColumnScaling(median, np.where(upper > lower, (upper - lower) / NORMAL_IQR, deviation))


def row_scaling(values: Floats, weights: Floats | None) -> RowScaling:
    return RowScaling(*(float(np.average(each, weights=weights)) for each in (values.mean(axis=1), values.std(axis=1))))


def principal_axes(values: Floats, weights: Floats | None, most: int) -> tuple[LinearMap, Floats, float]:
    """The map onto at most `most` leading axes, the variance along each, and the total variance."""
    center = np.average(values, axis=0, weights=weights)
    shares = np.full(len(values), 1 / len(values)) if weights is None else weights / weights.sum()
    centred = (values - center) * np.sqrt(shares)[:, None]
    total = float(np.einsum("ij,ij->", centred, centred))
    if min(centred.shape) > MAX_EXACT_SIDE:
        centred = _sketch(centred, most + 20)
    if len(centred) < centred.shape[1]:
        variances, scores = np.linalg.eigh(centred @ centred.T)
        vectors = centred.T @ scores[:, -most:]
    else:
        variances, vectors = np.linalg.eigh(centred.T @ centred)
    count = int(np.clip(np.count_nonzero(variances > NEGLIGIBLE_VARIANCE * variances[-1]), 1, most))
    basis = vectors[:, ::-1][:, :count]
    # An eigenvector's sign is arbitrary. Fixing it keeps the picture from flipping between similar tables.
    lengths = np.linalg.norm(basis, axis=0) * np.sign(basis[np.abs(basis).argmax(axis=0), np.arange(count)])
    basis = basis / np.where(lengths == 0, 1.0, lengths)
    return LinearMap(center, basis, basis.T), variances[::-1][:count], total


def _sketch(centred: Floats, size: int) -> Floats:
    """A matrix of `size` rows with nearly the same leading axes, by randomised subspace iteration."""
    sketch = np.random.RandomState(0).standard_normal((size, centred.shape[1]))
    for _ in range(4):
        sketch = np.linalg.qr(centred @ sketch.T)[0].T @ centred
    return sketch


def sphering(values: Floats, weights: Floats | None) -> LinearMap:
    """Symmetric (ZCA) whitening, which keeps each axis as close to its column as it can."""
    axes, variances, total = principal_axes(values, weights, values.shape[1])
    n_rows = len(values) if weights is None else np.count_nonzero(weights)
    if len(variances) >= n_rows - 1:
        raise ValueError(
            f"Sphering needs more rows than columns: it would put these {n_rows:,} rows all equally far apart. "
            "Choose another scaling, or fewer columns."
        )
    roots = np.sqrt(variances) if total else np.ones(1)
    return LinearMap(axes.center, axes.matrix / roots @ axes.inverse, axes.matrix * roots @ axes.inverse)

"""Plain descriptions of clusters: quantiles, boxes and deviations. Weights are frequencies, and undefined is NaN."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from .inputs import Floats, Ints


@dataclass(frozen=True)
class Box:
    """Tukey's box. Its whiskers end at the last values within 1.5 box lengths of it."""

    low: float
    lower_quartile: float
    median: float
    upper_quartile: float
    high: float


def quantiles(values: Floats, weights: Floats, levels: ArrayLike) -> Floats:
    """For levels strictly between 0 and 1, and positive weights. One that falls between two values takes their mean."""
    if not len(values):
        return np.full(np.shape(levels), np.nan)
    if weights.min() == weights.max():
        return np.quantile(values, np.asarray(levels), method="averaged_inverted_cdf")
    order = values.argsort()
    below = weights[order].cumsum() / weights.sum()
    lower, upper = (values[order[below.searchsorted(np.add(levels, slack))]] for slack in (-1e-12, 1e-12))
    return (lower + upper) / 2


def box_of(values: Floats, weights: Floats) -> Box:
    """For at least one value, and positive weights."""
    lower, median, upper = quantiles(values, weights, [0.25, 0.5, 0.75])
    reach = 1.5 * (upper - lower)
    inside = values[(values >= lower - reach) & (values <= upper + reach)]
    return Box(inside.min(initial=lower), lower, median, upper, inside.max(initial=upper))


def column_moments(points: Floats, codes: Ints, weights: Floats) -> tuple[Floats, Floats]:
    """Each code's mean and sample variance in each column, however many codes there are."""
    sizes = np.bincount(codes, weights)
    means = np.array([np.bincount(codes, weights * column) for column in points.T]) / np.where(sizes, sizes, np.nan)
    squares = [
        np.bincount(codes, weights * (column - mean[codes]) ** 2) for column, mean in zip(points.T, means, strict=True)
    ]
    return means.T, (np.array(squares) / np.where(sizes > 1, sizes - 1, np.nan)).T


def standard_scores(values: Floats, points: Floats, weights: Floats) -> Floats:
    """`values` in standard deviations from the mean of each column of `points`: 0 in a constant column."""
    shares = weights / weights.sum()
    offsets = points - points[0]
    shift = shares @ offsets
    offsets -= shift
    deviations = np.sqrt(np.einsum("i,ij,ij->j", shares, offsets, offsets))
    return (values - points[0] - shift) / np.where(deviations > 0, deviations, np.inf)


def lognormal_deviation(median: Floats, log_deviation: Floats) -> Floats:
    """The standard deviation of values whose logarithms are normal."""
    with np.errstate(over="ignore"):
        return median * np.exp(log_deviation**2 / 2) * np.sqrt(np.expm1(log_deviation**2))

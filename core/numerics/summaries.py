"""Descriptive statistics for charts: box plots and standard scores."""

from dataclasses import dataclass

import numpy as np

from ..types import Floats
from .moments import count_observations, lower_quantiles


@dataclass(frozen=True)
class Box:
    """Tukey's box. Its whiskers end at the last values within 1.5 box lengths of it."""

    low: float
    lower_quartile: float
    median: float
    upper_quartile: float
    high: float


def box_of(values: Floats, weights: Floats) -> Box:
    """For at least one value, and positive weights. The quartiles are interpolated, as NumPy's are by default."""
    total = count_observations(weights)
    ranks = (total - 1) * np.array([0.25, 0.5, 0.75])
    below, above = lower_quantiles(values, weights, np.minimum(np.add.outer([0.5, 1.5], np.floor(ranks)) / total, 1))
    lower, median, upper = below + (above - below) * (ranks % 1)
    reach = 1.5 * (upper - lower)
    inside = values[(values >= lower - reach) & (values <= upper + reach)]
    return Box(inside.min(initial=lower), lower, median, upper, inside.max(initial=upper))


def standard_scores(values: Floats, points: Floats, weights: Floats) -> Floats:
    """`values` in standard deviations from the mean of each column of `points`: 0 in a constant column."""
    shares = weights / weights.sum()
    offsets = points - points[0]
    shift = shares @ offsets
    offsets -= shift
    deviations = np.sqrt(np.einsum("i,ij,ij->j", shares, offsets, offsets))
    return (values - points[0] - shift) / np.where(deviations > 0, deviations, np.inf)

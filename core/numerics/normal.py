"""The normal distribution, whole and truncated to a ball.

`reach` is the ball's radius in standard deviations. `dimensions` need not be whole: a flattened cluster behaves much
like a round one in fewer dimensions.
"""

import math
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike

from ..types import Floats

_NOTHING_CUT = 8.0  # this far beyond √d, the tails hold less than rounding error

Z = 1.959963984540054  # 95% of a normal cluster lies within this many deviations of its mean.


def _series(dimensions: float, reach: ArrayLike) -> tuple[Floats, Floats]:
    """x = reach²/2, and S - 1, where P(a, x) = S xᵃ exp(-x) / Γ(a + 1) is the incomplete gamma function at a = d/2."""
    x = np.minimum(reach, math.sqrt(dimensions) + _NOTHING_CUT) ** 2 / 2
    terms = np.arange(1, 120 + 18 * math.sqrt(dimensions))
    return x, np.cumprod(x[..., None] / (dimensions / 2 + terms), axis=-1).sum(axis=-1)


def mass_inside(dimensions: float, reach: ArrayLike) -> Floats:
    """The share of the cluster that lies in the ball: P(d/2, reach²/2)."""
    x, rest = _series(dimensions, reach)
    return (1 + rest) * np.exp(dimensions / 2 * np.log(x) - x - math.lgamma(dimensions / 2 + 1))


def variance_kept(dimensions: float, reach: ArrayLike) -> Floats:
    """The variance in the ball as a share of the cluster's: P(d/2 + 1, reach²/2) / P(d/2, reach²/2)."""
    rest = _series(dimensions, reach)[1]
    return rest / (1 + rest)


def information(dimensions: float, reach: ArrayLike) -> Floats:
    """What one point in the ball tells about log sigma: the variance of its squared distance, in sigmas."""
    mean = dimensions * variance_kept(dimensions, reach)
    return mean * ((dimensions + 2) * variance_kept(dimensions + 2, reach) - mean)


def untruncate(dimensions: float, filling: float) -> tuple[float, float]:
    """`variance_kept` and `information` for a ball whose points' mean squared distance is `filling` times its radius².

    Both are NaN when the ball looks uniform, from d/(d + 2) upward, since no normal cluster fills it so evenly.
    """
    fillings, kept, told = _table(round(dimensions, 1))
    return float(np.interp(filling, fillings, kept, right=np.nan)), float(
        np.interp(filling, fillings, told, right=np.nan)
    )


@lru_cache(maxsize=1024)
def _table(dimensions: float) -> tuple[Floats, Floats, Floats]:
    reach = np.linspace(math.sqrt(dimensions) + 5, 0.3 * math.sqrt(dimensions), 200)
    kept = variance_kept(dimensions, reach)
    return dimensions * kept / reach**2, kept, information(dimensions, reach)


def normal_density(offsets: ArrayLike, variance: ArrayLike) -> Floats:
    return np.exp(np.square(offsets) * np.divide(-0.5, variance)) * np.power(np.multiply(2 * np.pi, variance), -0.5)


def chi_quantile(dimensions: int, level: float) -> float:
    """The radius that holds the share `level` of a standard normal, to within 0.01."""
    radii = np.linspace(0.005, 20, 2000)
    below = np.exp((dimensions - 1) * np.log(radii) - radii**2 / 2).cumsum()
    return float(np.interp(level, below / below[-1], radii))

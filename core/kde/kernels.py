"""The kernels. Each is named after its weight, a function of u = distance / h."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from ..numerics import TIE
from ..types import Floats


@dataclass(frozen=True)
class Kernel:
    """A kernel, as a function of u = distance / h.

    Attributes
    ----------
    label, formula, meaning : str
        Its name, its weight and what h is, as the page writes them.
    weight : callable
        The weight of each u², in a new array of the same shape and precision.
    bounded : bool
        Whether the weight is 0 beyond u = 1.
    width : float
        The h that smooths about as much as a Gaussian of standard deviation 1.
    reach : callable, optional
        For an unbounded kernel, the u beyond which every weight is below the given one. Without it, every point counts.

    Examples
    --------
    >>> core.KERNELS["epanechnikov"].weight(np.array([0, 0.25, 4])).tolist()
    [1.0, 0.75, 0.0]
    """

    label: str
    formula: str
    meaning: str
    weight: Callable[[Floats], Floats]
    bounded: bool
    width: float
    reach: Callable[[float], float] = field(default_factory=lambda: _unlimited)

    @cached_property
    def has_edge(self) -> bool:
        """Whether the weight drops to 0 with a jump."""
        return self.bounded and bool(self.weight(np.ones(1))[0] > 0)


def _unlimited(weight: float) -> float:
    return math.inf


def _gaussian(u_squared: Floats) -> Floats:
    exponent = np.asarray(np.multiply(u_squared, -0.5))
    return np.exp(exponent, out=exponent)


def _flat(u_squared: Floats) -> Floats:
    return np.less_equal(u_squared, 1 + 2 * TIE).astype(np.result_type(u_squared, np.float32))


def _epanechnikov(u_squared: Floats) -> Floats:
    weight = np.asarray(np.subtract(1.0, u_squared))
    return np.maximum(weight, 0.0, out=weight)


def _biweight(u_squared: Floats) -> Floats:
    weight = _epanechnikov(u_squared)
    return np.square(weight, out=weight)


KERNELS: dict[str, Kernel] = {
    "gaussian": Kernel(
        "Gaussian",
        "exp(−u²/2)",
        "the standard deviation",
        _gaussian,
        bounded=False,
        width=1.0,
        reach=lambda weight: math.sqrt(-2 * math.log(weight)),
    ),
    "flat": Kernel("Flat", "1 for u ≤ 1", "the radius", _flat, bounded=True, width=2.2),
    "epanechnikov": Kernel("Epanechnikov", "1 − u² for u ≤ 1", "the radius", _epanechnikov, bounded=True, width=2.6),
    "biweight": Kernel("Biweight", "(1 − u²)² for u ≤ 1", "the radius", _biweight, bounded=True, width=3.0),
}


def kernel_named(name: str) -> Kernel:
    if not isinstance(name, str) or name not in KERNELS:
        raise ValueError(f"There is no kernel called {name!r}. Choose one of: {', '.join(KERNELS)}.")
    return KERNELS[name]


@dataclass(frozen=True)
class ScaledKernel:
    """A kernel with its bandwidth and its cut-off."""

    shape: Kernel
    bandwidth: float
    cut: float | None
    """The cut-off, in bandwidths."""

    @cached_property
    def has_edge(self) -> bool:
        """Whether a point's weight jumps as it enters the window."""
        return self.shape.has_edge or (self.cut is not None and self.cut < self.shape.reach(math.exp(-8)))

    def reach(self, precise: bool = False) -> float:
        """The u beyond which weights can be left out, because they are below single or double precision."""
        own = 1.0 if self.shape.bounded else self.shape.reach(2e-16 if precise else math.exp(-18))
        return min(own, self.cut or math.inf)

    def weight(self, u_squared: Floats) -> Floats:
        weights = self.shape.weight(u_squared)
        if self.cut is not None:
            weights *= u_squared <= min(self.cut, 1e3) ** 2 * (1 + 2 * TIE)
        return weights

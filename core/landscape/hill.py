"""The density whose gradient a kernel's mean shift follows.

It is the estimate made with the kernel's shadow, whose profile is the integral of the kernel's. The Gaussian is its own
shadow, and the flat kernel's is the Epanechnikov.
"""

from itertools import product

import numpy as np

from ..kde import KERNELS, ScaledKernel, density_on_grid
from ..types import Floats

_PROFILE_NODES = 1024


def hill_on_grid(points: Floats, weights: Floats, kernel: ScaledKernel, x: Floats, y: Floats) -> Floats:
    """The density at each `[i, j]` of two evenly spaced, rising axes. Points outside the grid count too."""
    if kernel.shape is KERNELS["gaussian"] and not kernel.has_edge:
        return density_on_grid(points, kernel.bandwidth, [x, y], weights)
    spacing = np.array([x[1] - x[0], y[1] - y[0]])
    margin = np.ceil(kernel.reach() * kernel.bandwidth / spacing).astype(np.intp)
    shape = (len(x) + 2 * margin[0], len(y) + 2 * margin[1])
    mass = _binned((points - [x[0], y[0]]) / spacing + margin, weights / weights.sum(), shape)
    across, up = (np.arange(-nodes, nodes + 1) * step for nodes, step in zip(margin, spacing, strict=True))
    stencil = _shadow(kernel, (across[:, None] ** 2 + up**2) / kernel.bandwidth**2)
    stencil /= stencil.sum() * spacing.prod()
    density = np.fft.irfft2(np.fft.rfft2(mass) * np.fft.rfft2(stencil, shape), shape)
    return density[2 * margin[0] :, 2 * margin[1] :].clip(0)


def _shadow(kernel: ScaledKernel, u_squared: Floats) -> Floats:
    """The integral of the kernel's weight from each u² outward, up to a constant factor."""
    edges = np.linspace(0, kernel.reach() ** 2, _PROFILE_NODES + 1)
    weights = kernel.weight((edges[1:] + edges[:-1]) / 2)
    return np.interp(u_squared, edges, np.append(weights[::-1].cumsum()[::-1], 0))


def _binned(places: Floats, shares: Floats, shape: tuple[int, int]) -> Floats:
    """Each share, split between the four nodes around its place. Places are in nodes from the first."""
    is_inside = ((places >= 0) & (places < np.subtract(shape, 1))).all(axis=1)
    places, shares = places[is_inside], shares[is_inside]
    corners = places.astype(np.intp)
    mass = np.zeros(shape)
    for offset in product((0, 1), repeat=2):
        np.add.at(mass, tuple((corners + offset).T), shares * (1 - np.abs(places - corners - offset)).prod(axis=1))
    return mass

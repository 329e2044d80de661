"""The Gaussian kernel density estimate on a grid, for contours and curves."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np
from numpy.typing import ArrayLike

from ..checks import EXACT_ROWS, as_length, as_points, as_weights
from ..numerics import normal_density
from ..types import Floats, Ints

REACH = 5.0  # Bandwidths beyond which a point's contribution is left out.
NODES_PER_BANDWIDTH = 4


@dataclass(frozen=True)
class _Spread:
    """Along one axis, row i gives `shares[t][i]` to node `first[i] + t`, and `to_axis` takes nodes to the axis."""

    first: Ints
    shares: list[Floats]
    to_axis: Floats


def density_on_grid(
    points: ArrayLike, bandwidth: float, axes: Sequence[ArrayLike], weights: ArrayLike | None = None
) -> Floats:
    """The density at every node of one or two evenly spaced axes, one for each column.

    Exact up to 2,000 rows, and within about 1% of the peak above that. Points outside the grid count too.
    """
    data = as_points(points)
    shares = as_weights(weights, len(data))
    shares = shares / shares.sum()
    grid = [as_points(axis)[:, 0] for axis in axes]
    if len(grid) != data.shape[1] or len(grid) > 2:
        raise ValueError(f"Give one or two columns and an axis for each, not {data.shape[1]} and {len(grid)}.")
    bandwidth = as_length("The bandwidth", bandwidth)
    if len(data) <= EXACT_ROWS:
        factors = [
            normal_density(axis[:, None] - column, bandwidth**2) for axis, column in zip(grid, data.T, strict=True)
        ]
        return factors[0] @ shares if len(grid) == 1 else (factors[0] * shares) @ factors[1].T
    return _binned_density(data, shares, bandwidth, grid)


def _binned_density(points: Floats, shares: Floats, bandwidth: float, axes: list[Floats]) -> Floats:
    near = np.ones(len(points), dtype=bool)
    for axis, column in zip(axes, points.T, strict=True):
        near &= (column >= axis.min() - REACH * bandwidth) & (column <= axis.max() + REACH * bandwidth)
    spreads = [_spread(column[near], axis, bandwidth) for axis, column in zip(axes, points.T, strict=True)]
    shape = tuple(spread.to_axis.shape[1] for spread in spreads)
    corner = np.ravel_multi_index(tuple(spread.first for spread in spreads), shape)
    mass = np.zeros(np.prod(shape))
    shares = shares[near]
    for taps in product(*(range(len(spread.shares)) for spread in spreads)):
        given = shares
        for spread, tap in zip(spreads, taps, strict=True):
            given = given * spread.shares[tap]
        mass += np.bincount(corner + np.ravel_multi_index(taps, shape), given, len(mass))
    density = spreads[0].to_axis @ mass.reshape(shape)
    return density if len(axes) == 1 else density @ spreads[1].to_axis.T


def _spread(values: Floats, axis: Floats, bandwidth: float) -> _Spread:
    spacing = np.ptp(axis) / max(len(axis) - 1, 1)
    if bandwidth < spacing / 2:
        # A lattice that resolves so narrow a kernel would be huge, but a point reaches only a few nodes of the axis.
        order = np.argsort(axis)
        taps = min(int(2 * REACH * bandwidth / spacing) + 1, len(axis))
        first = np.ceil((values - axis.min() - REACH * bandwidth) / spacing).clip(0, len(axis) - taps).astype(np.intp)
        shares = [normal_density(axis[order][first + tap] - values, bandwidth**2) for tap in range(taps)]
        return _Spread(first, shares, np.eye(len(axis))[:, order])
    width = bandwidth / NODES_PER_BANDWIDTH
    origin = axis.min() - REACH * bandwidth
    nodes = width * np.arange(int((np.ptp(axis) + 2 * REACH * bandwidth) / width) + 3)
    place = (values - origin) / width
    first = place.astype(np.intp)
    # Sharing a point between two nodes adds width²/6 to its variance on average, so the kernel gives that up.
    to_axis = normal_density((axis - origin)[:, None] - nodes, bandwidth**2 - width**2 / 6)
    return _Spread(first, [1 - (place - first), place - first], to_axis)

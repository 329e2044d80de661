"""The points at one step. Points at the same place are one weighted place, which is where the speed comes from."""

from dataclasses import dataclass

import numpy as np

from .inputs import Bools, Floats, Ints


@dataclass(frozen=True)
class Window:
    """The neighbourhood that moves the points by one step."""

    kernel: str | None = None
    bandwidth: float | None = None
    radius: float | None = None
    """Where the Gaussian is cut off."""
    k: int | None = None
    statistic: str = "mean"
    """The centre: "mean" or "median", or for Auto "hop" or "join"."""
    blurring: bool = False


@dataclass(frozen=True)
class Swarm:
    places: Floats
    masses: Floats
    """The total weight at each place."""
    parent: Ints
    """Where each place of the step before went, as an index into `places`. At step 0, the place of each row."""
    window: Window | None = None
    """What moved the points here; None at step 0."""
    frozen: Bools | None = None


def gather(positions: Floats, masses: Floats, window: Window | None = None) -> Swarm:
    """Merge equal positions. The places are in lexicographic order, so the order of the rows leaves no trace."""
    order = np.argsort(positions[:, 0])
    first = positions[order, 0]
    if positions.shape[1] > 1 and (first[1:] == first[:-1]).any():
        order = np.lexsort(positions.T[::-1])
    ordered = positions.take(order, axis=0)
    is_new = np.ones(len(order), dtype=bool)
    is_new[1:] = (ordered[1:] != ordered[:-1]).any(axis=1)
    parent = np.empty(len(order), dtype=np.intp)
    parent[order] = np.cumsum(is_new) - 1
    return Swarm(ordered[is_new], np.bincount(parent, masses), parent, window)


def centroids(positions: Floats, masses: Floats, codes: Ints) -> Floats:
    """The weighted mean position of each code. Where all the masses are 0, the plain mean."""
    shares = masses if masses.all() else np.where(np.bincount(codes, masses)[codes] > 0, masses, 1.0)
    totals = np.bincount(codes, shares)
    return np.stack([np.bincount(codes, shares * column) / totals for column in positions.T], axis=1)


def cell_codes(positions: Floats, side: float, *, turn: int = 0, within: Ints | None = None) -> Ints:
    """Codes from 0 that are equal for positions in the same cell of a grid, and with the same `within`.

    Each `turn` shifts the grid, so that no cell wall keeps close points apart for long. The shift is irrational, so
    that rounded data do not lie on the walls.
    """
    cells = positions / side
    cells += (turn + 1) * 0.6180339887498949 % 1
    # A cell's number is a hash of its coordinates' bits: no range of values can overflow it.
    bits = np.floor(cells, out=cells).view(np.uint64)
    keys = np.zeros(len(cells), dtype=np.uint64) if within is None else within.astype(np.uint64)
    for column in bits.T:
        keys ^= column
        keys ^= keys >> np.uint64(32)
        keys *= np.uint64(0x9E3779B97F4A7C15)
        keys ^= keys >> np.uint64(29)
        keys *= np.uint64(0xBF58476D1CE4E5B9)
    return np.unique(keys, return_inverse=True)[1]

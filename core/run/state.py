"""The points at one step. Points that coincide are merged into one weighted place, which saves most of the work."""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np

from ..kde import KERNELS, ScaledKernel
from ..numerics import Sampler, cell_codes, centroids, totals
from ..types import Bools, Floats, Ints


@dataclass(frozen=True)
class Window:
    """The neighbourhood that moves the points by one step.

    Attributes
    ----------
    kernel, bandwidth : str and float, or None
        Set for a kernel.
    radius : float or None
        Where the Gaussian is cut off.
    k : int or None
        Set for K neighbours.
    statistic : str
        The centre: "mean" or "median", for Auto "hop" or "join", or "assign" where centres move and rows stay.
    blurring : bool
        Whether the moved points attract.

    Examples
    --------
    >>> core.mean_shift([0, 1, 2, 10, 11, 12], k=3).window(0).k
    3
    """

    kernel: str | None = None
    bandwidth: float | None = None
    radius: float | None = None
    k: int | None = None
    statistic: str = "mean"
    blurring: bool = False

    @property
    def scaled_kernel(self) -> ScaledKernel:
        """Only for a window that has a kernel."""
        assert self.kernel is not None
        assert self.bandwidth is not None
        cut = None if self.radius is None else self.radius / self.bandwidth
        return ScaledKernel(KERNELS[self.kernel], self.bandwidth, cut)


@dataclass(frozen=True)
class WeightedPlaces:
    stored: Floats
    """The places, or an array of them that many steps share."""
    masses: Floats
    """The total weight at each place."""
    entries: Ints | None = field(default=None, kw_only=True)
    """The rows of a shared array that are this step's places."""

    @property
    def places(self) -> Floats:
        return self.stored if self.entries is None else self.stored.take(self.entries, axis=0)


@dataclass(frozen=True)
class StepState(WeightedPlaces):
    parent: Ints
    """Where each place of the step before went, as an index into `places`. At step 0, the place of each row."""
    window: Window | None = None
    """What moved the points here; None at step 0."""
    frozen: Bools | None = None
    absorbed: Bools | None = None
    """The frozen places that a sink holds."""


def gather(positions: Floats, masses: Floats, window: Window | None = None) -> StepState:
    """Merge equal positions. The places are in lexicographic order, so the order of the rows leaves no trace."""
    order = np.argsort(positions[:, 0])
    first = positions[order, 0]
    if positions.shape[1] > 1 and (repeats := first[1:] == first[:-1]).any():
        # Only rows that tie in the first column need the others.
        tied = np.flatnonzero(np.append(repeats, False) | np.append(False, repeats))
        rows = np.sort(order[tied])
        order[tied] = rows[np.lexsort(positions.take(rows, axis=0).T[::-1])]
    ordered = positions.take(order, axis=0)
    is_new = np.ones(len(order), dtype=bool)
    is_new[1:] = (ordered[1:] != ordered[:-1]).any(axis=1)
    parent = np.empty(len(order), dtype=np.intp)
    parent[order] = is_new.cumsum() - 1
    return StepState(ordered[is_new], totals(parent, masses), parent, window)


def gather_if_few(points: Floats, masses: Floats, most: int) -> StepState | None:
    """The distinct rows, if they are at most `most`. Samples of growing size say no cheaply."""
    for size in (most + 100, 20 * most):
        rows = slice(0, len(points) // size * size, max(1, len(points) // size))
        if len(points) > size and len(Sampler(points[rows], np.ones(size)).rows) > most:
            return None
    state = gather(points, masses)
    return state if len(state.places) <= most else None


def merge_cells(positions: Floats, masses: Floats, side: float, origin: Floats, turn: int = 0) -> StepState:
    """Merge the positions in each cell of a grid through `origin` into their centroid."""
    codes = cell_codes(positions, side, origin=origin, turn=turn)
    if codes.max() + 1 == len(codes):
        return StepState(positions, masses, np.arange(len(codes)))
    return StepState(centroids(positions, masses, codes), totals(codes, masses), codes)

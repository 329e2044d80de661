"""From seeds to centres."""

from dataclasses import dataclass

import numpy as np

from ..kde import KERNELS, ScaledKernel
from ..numerics import cell_codes, members, squared_lengths
from ..run import Window
from ..types import Bools, Floats
from .strips import Strips

_STOPPED = 1e-3
"""A seed stops after a step of at most this many bandwidths."""
_SAME = 1e-10
"""Seeds this many bandwidths apart differ by rounding error only."""
_FEW = 16
"""Seeds among which copies are not worth looking for."""


@dataclass(frozen=True)
class Centres:
    centres: Floats
    """By falling weight in the window, and then by falling position."""
    n_iter: int
    """The steps of the slowest seed, not counting its last."""


def find_centres(points: Floats, masses: Floats, seeds: Floats, window: Window, max_iter: int) -> Centres:
    """Each seed takes at most `max_iter` + 1 steps. One with an empty window is dropped."""
    kernel = window.scaled_kernel
    strips, bandwidth = Strips(points, masses, kernel), kernel.bandwidth
    places, n_iter = _distinct(seeds, bandwidth), -1
    ends = [np.empty((0, points.shape[1] + 1))]
    while len(places):
        n_iter += 1
        sums = strips.sums(places)
        is_filled = sums[:, -1] > 0
        places, sums = places[is_filled], sums[is_filled]
        sums[:, :-1] /= sums[:, -1:]
        goes_on = (squared_lengths(sums[:, :-1] - places) > (_STOPPED * bandwidth) ** 2) & (n_iter < max_iter)
        ends.append(sums[~goes_on])
        places = _distinct(sums[goes_on, :-1], bandwidth)
    stopped = np.concatenate(ends)
    if not len(stopped):
        raise ValueError(
            f"No point was within bandwidth={bandwidth:f} of any seed. Use other seeds or a larger bandwidth."
        )
    return Centres(_densest(stopped[:, :-1], stopped[:, -1], kernel), n_iter)


def is_orphan(points: Floats, centres: Floats, window: Window) -> Bools:
    """Which rows are outside the window at their own centre. The Gaussian's is the flat one that smooths as much."""
    kernel = window.scaled_kernel
    radius = kernel.bandwidth * (1 if kernel.shape.bounded else KERNELS["flat"].width / kernel.shape.width)
    return np.sqrt(squared_lengths(points - centres)) > radius


def _distinct(places: Floats, bandwidth: float) -> Floats:
    """Flat windows that hold the same rows have the same mean, so most seeds soon meet another."""
    return places if len(places) <= _FEW else places[members(cell_codes(places, _SAME * bandwidth))]


def _densest(ends: Floats, weights: Floats, kernel: ScaledKernel) -> Floats:
    """From the densest down, each end that is still there removes the others within a bandwidth."""
    # Rounding error in a sum of fractional weights must not decide between equal windows.
    ends = ends[np.lexsort((*ends.T[::-1], np.round(weights / weights.max(), 12)))[::-1]]
    strips, is_kept = Strips(ends, np.ones(len(ends)), kernel), np.ones(len(ends), dtype=bool)
    for index, end in enumerate(ends):
        if is_kept[index]:
            is_kept[strips.within_bandwidth(end)] = False
            is_kept[index] = True
    return ends[is_kept]

"""Places that are not moved themselves: the moved place that each follows, and how doubtful that is."""

import numpy as np

from ...numerics import RowIndex, pair_work
from ...progress import Work
from ...types import Floats, Ints

_ASKED = 6
"""The nearest guides that are asked for their clusters."""
_CLEAR = 0.25
"""A guide is clearly the one to follow if its squared distance is under this share of any other cluster's guide's."""
_TYPICAL = 256
"""The places come in random order, so this many of the first show how far from a guide it is usual to be."""


def nearest_guides(places: Floats, guides: Floats, clusters: Ints, work: Work) -> tuple[Ints, Floats]:
    """The nearest guide of each place, and a doubt that is 0 if it surely leads to the place's own cluster.

    The doubt rises to 1 midway between the guides of two clusters. It is more for the places that are unusually far
    from any guide, since they may be clusters of their own.
    """
    index = RowIndex(guides, rough=True)
    nearest, gaps, doubts = np.empty(len(places), dtype=np.intp), np.empty(len(places)), np.empty(len(places))
    for some, listed in index.cells(places, lambda _: work.spend(0)):
        near, squared = index.neighbours(places.take(some, axis=0), listed, _ASKED if np.ptp(clusters[listed]) else 1)
        to_rival = np.where(clusters[near] != clusters[near[:, :1]], squared, np.inf).min(axis=1)
        nearest[some], gaps[some], doubts[some] = near[:, 0], squared[:, 0], squared[:, 0] / to_rival.clip(1e-300)
        work.spend(len(some) * len(listed) * pair_work(places.shape[1]))
    doubts[doubts < _CLEAR] = 0
    is_far = gaps > 2 * gaps[:_TYPICAL].max()
    doubts[is_far] = 1 + gaps[is_far] / gaps.max()
    return nearest, doubts

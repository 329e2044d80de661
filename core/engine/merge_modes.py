"""From where the paths end to the clusters."""

import numpy as np

from ..numerics import TIE, Distances, Leaves, Tiles, cell_codes, nearby_distances, pair_work
from ..progress import Work
from ..types import Bools, Floats, Ints

MET = 0.01
"""Points this many bandwidths apart have met."""
_MOST_JOINED = 30_000
_CHUNK = 128


def has_collapsed(places: Floats, bandwidth: float, work: Work) -> bool:
    """Whether blurring's first phase is over: all points within a bandwidth of each other have met."""
    # Until the end is near, a few probes are enough to say no.
    for probes in (places[:: 1 + len(places) // 3], places):
        for _, _, squared in nearby_distances(probes, places, bandwidth, work):
            if ((squared > MET**2) & (squared <= 1)).any():
                return False
    return True


def find_leaders(places: Floats, radii: Floats, support: Floats, origin: Floats, work: Work) -> Ints:
    """The place that each place joins: the best supported one that has it within its radius and joins no other."""
    # Rounding error must not decide between equal supports: position does.
    level = np.round((places - origin) / (radii.max() or 1.0), 6)
    rank = np.round(support / (np.abs(support).max() or 1.0), 9)
    leaders = np.arange(len(places))
    if not radii.any():
        return leaders
    if len(places) > _MOST_JOINED:
        # This many end points are isolated or unconverged, so merge them by grid cell and skip the pairwise search.
        codes, order = cell_codes(places, float(np.median(radii)) or radii.max(), origin=origin), rank.argsort()
        leaders[codes[order]] = order
        return leaders[codes]
    order = np.lexsort((*level.T[::-1], -rank))
    waiting = order[_has_company(places, radii.max(), work)[order]] if len(places) > _CHUNK else order
    while len(waiting):
        best = waiting[:_CHUNK]
        claims = _claims(places, best, best, radii)
        is_free = np.ones(len(best), dtype=bool)
        for index in np.flatnonzero(claims.sum(axis=1) > 1):
            if is_free[index]:
                is_free[index + 1 :] &= ~claims[index, index + 1 :]
        best = best[is_free]
        claims = _claims(places, best, waiting, radii)
        is_claimed = claims.any(axis=0)
        leaders[waiting[is_claimed]] = best[claims[:, is_claimed].argmax(axis=0)]
        leaders[best] = best
        waiting = waiting[~is_claimed]
        work.spend(claims.size * (pair_work(places.shape[1]) + 1))
    return leaders


def _claims(places: Floats, leaders: Ints, others: Ints, radii: Floats) -> np.ndarray:
    squared = Distances(places[others], places[leaders[0]]).to(places[leaders])
    return squared <= (radii[leaders, None] * (1 + TIE)) ** 2


def _has_company(places: Floats, reach: float, work: Work) -> Bools:
    """False only for places that have no other within reach."""
    # Leaves are quick only while they are few units wide, so the unit is a hundred times the reach.
    near = 0.01 * (1 + 1e-3)
    leaves, counts = Leaves(places, 100 * reach, near, np.float64), np.zeros(len(places) + 1, dtype=np.intp)

    def count(tiles: Tiles) -> tuple[Ints, int]:
        return tiles.rows.take(np.flatnonzero(tiles.squared <= near**2) // leaves.rows.shape[1]), tiles.squared.size

    for rows, n_pairs in leaves.visit(places, count):
        np.add.at(counts, rows, 1)
        work.spend(n_pairs * (pair_work(places.shape[1]) + 1))
    return counts[:-1] > 1

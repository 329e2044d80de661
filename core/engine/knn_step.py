"""The mean or the median of the K nearest neighbours. Sources are distinct places in lexicographic order."""

import numpy as np

from ..numerics import TIE, TILE, Block, Distances, anchor, float_slack, pair_work, plan_blocks, slices
from ..progress import Work
from ..types import Floats, Ints

_WORK_TO_SORT = 3.5


def neighbour_centres(
    queries: Floats, sources: Floats, masses: Floats, k: float, statistic: str, leave_out: bool, work: Work
) -> tuple[Floats, Floats]:
    """The centre of each query's K neighbours, and the distance to the last of them. With none, it stays put.

    With `leave_out`, one unit of the mass at the query's own place is the query itself.
    """
    targets, reaches = queries.copy(), np.zeros(len(queries))
    if not len(sources) or not len(queries):
        return targets, reaches
    enough = places_needed(masses, k + leave_out)
    n_columns = queries.shape[1]
    work_a_pair = pair_work(n_columns) + _WORK_TO_SORT
    work_to_take = _work_to_take(enough, n_columns, statistic)
    if len(queries) * len(sources) <= 4 * TILE or (len(queries) < 1500 and 10 * enough > len(sources)):
        blocks = [Block(np.arange(len(queries)), queries[0], np.inf, np.arange(len(sources)))]
    else:
        blocks = plan_blocks(
            queries,
            sources,
            lambda squared, radius: np.sqrt(np.partition(squared, enough - 1)[enough - 1]) + 2 * radius,
            work,
        )
    slack = float_slack(sources)
    for block in blocks:
        near, near_masses = sources[block.candidates], masses[block.candidates]
        centre = anchor(near)
        distances = Distances(near, centre)
        medians = _Medians(near) if statistic == "median" else None
        for tile in slices(len(block.rows), len(near) // 2):
            rows = block.rows[tile]
            squared = distances.to(queries[rows])
            chosen, taken, reaches[rows] = take_neighbours(squared, near_masses, k, leave_out, enough, slack)
            filled = taken.any(axis=1)
            if not filled.all():
                rows, chosen, taken = rows[filled], chosen[filled], taken[filled]
            if not len(rows):
                continue
            if medians is None:
                squared.fill(0)
                squared[np.arange(len(rows))[:, None], chosen] = taken
                sums = squared[: len(rows)] @ distances.offsets_and_ones.T
                targets[rows] = centre + sums[:, :-1] / sums[:, -1:]
            else:
                targets[rows] = medians.of(chosen, taken)
            work.spend(len(squared) * (len(near) * work_a_pair + work_to_take))
    return targets, reaches


def work_a_query(masses: Floats, n_columns: int, k: float, statistic: str) -> float:
    """An estimate for one of many queries. With each column, pruning leaves about three times as many candidates."""
    enough = places_needed(masses[masses > 0], k)
    candidates = min(len(masses), (enough + 128) * 3.0**n_columns) + len(masses) / 128
    return candidates * (pair_work(n_columns) + _WORK_TO_SORT) + _work_to_take(enough, n_columns, statistic)


def _work_to_take(n_neighbours: int, n_columns: int, statistic: str) -> float:
    return n_neighbours * (12 + (6 * n_columns if statistic == "median" else 0))


def places_needed(masses: Floats, k: float) -> int:
    """The number of neighbours that is sure to weigh at least `k`, even if they are the lightest."""
    return min(len(masses), int(np.sort(masses).cumsum().searchsorted(k * (1 - TIE))) + 1)


def take_neighbours(
    squared: Floats, masses: Floats, k: float, leave_out: bool, enough: int, slack: float
) -> tuple[Ints, Floats, Floats]:
    """From rows of squared distances: the nearest sources, how much of each is taken, and the distance to the last."""
    chosen, taken, last = _nearest_first(squared, masses, k, leave_out, enough + 1)
    rows = np.arange(len(squared))[:, None]
    around = (last[:, None] + np.array([-1, 0, 1])).clip(0, chosen.shape[1] - 1)
    before, edge, after = np.sqrt(squared[rows, chosen[rows, around]]).T
    band = edge * TIE + slack
    tied = np.flatnonzero(((edge - before <= band) & (last > 0)) | ((after - edge <= band) & (around[:, 2] > last)))
    tied = tied[edge[tied] > band[tied]]
    if len(tied):
        # Made exactly equal, distances that tie are ordered by index, and so by coordinates.
        level, centre = squared[tied], edge[tied, None]
        is_tie = (level >= (centre - band[tied, None]) ** 2) & (level <= (centre + band[tied, None]) ** 2)
        chosen[tied], taken[tied], last[tied] = _nearest_first(
            np.where(is_tie, centre**2, level), masses, k, leave_out, enough + 1
        )
    width = last.max() + 1
    return chosen[:, :width], taken[:, :width], edge


def _nearest_first(squared: Floats, masses: Floats, k: float, leave_out: bool, count: int) -> tuple[Ints, Floats, Ints]:
    """The `count` nearest sources in order, how much of each is taken, and the column of the last one taken."""
    # Positive floats sort as their bits do. With the index in the lowest bits, a plain sort replaces a slow argsort.
    low_bits = (1 << squared.shape[1].bit_length()) - 1
    keys = squared.view(np.int64) & ~low_bits
    keys |= np.arange(squared.shape[1])
    if 1.5 * count < squared.shape[1]:
        keys.partition(count - 1, axis=1)
        keys = keys[:, :count].copy()
    keys.sort(axis=1)
    chosen = keys[:, :count] & low_bits
    available = np.minimum(masses, k + 1).take(chosen)
    if leave_out:
        available[:, 0] -= np.minimum(available[:, 0], 1) * (keys[:, 0] <= low_bits)
    wanting = k - available.cumsum(axis=1)
    last = np.minimum(np.count_nonzero(wanting > k * TIE, axis=1), chosen.shape[1] - 1)
    wanting += available
    taken = np.minimum(wanting, available, out=available)
    taken *= wanting > k * TIE
    return chosen, taken, last


def weighted_medians(sources: Floats, taken: Floats) -> Floats:
    """The median of each column, as a step takes it."""
    return _Medians(sources).of(np.arange(len(sources))[None], taken[None])[0]


class _Medians:
    """Weighted medians of each column over subsets of fixed sources: the mean of the two middles, where two exist."""

    def __init__(self, sources: Floats) -> None:
        order = sources.argsort(axis=0)
        self._sorted = np.take_along_axis(sources, order, axis=0).T
        self._ranks = order.argsort(axis=0).T.astype(np.int32 if len(sources) < 2**15 else np.int64, order="C")

    def of(self, chosen: Ints, taken: Floats) -> Floats:
        medians = np.empty((len(chosen), len(self._sorted)))
        rows = np.arange(len(chosen))
        skipped = int(not taken[:, 0].any())
        is_plain = bool((taken[:, skipped:] == 1).all())
        chosen, taken = chosen[:, skipped:], np.ascontiguousarray(taken[:, skipped:])
        width = chosen.shape[1]
        bits, half = width.bit_length(), taken.sum(axis=1, keepdims=True) / 2
        for median, values, ranks in zip(medians.T, self._sorted, self._ranks, strict=True):
            keys = ranks.take(chosen)
            if is_plain:
                keys.sort(axis=1)
                low, high = keys[:, (width - 1) // 2], keys[:, width // 2]
            else:
                keys <<= bits
                keys |= np.arange(width, dtype=keys.dtype)
                keys.sort(axis=1)
                below = taken.take((keys & (1 << bits) - 1) + rows[:, None] * width).cumsum(axis=1)
                low, high = (keys[rows, (below >= half * (1 + side)).argmax(axis=1)] >> bits for side in (-TIE, TIE))
            median[:] = (values[low] + values[high]) / 2
        return medians

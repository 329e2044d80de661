"""Stability: cluster random parts of the data again, and see which clusters and which points hold."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..checks import EXACT_ROWS, as_labels, as_points, as_weights
from ..engine import mean_shift
from ..kde import choose_bandwidth
from ..numerics import adjusted_rand_of_codes, count_observations, draw_copies, sample_rows, seeded
from ..progress import Progress, ignore_progress, part_of
from ..types import Bools, Floats, Ints
from .reduced_data import WHOLE_ROWS

Clusterer = Callable[[Floats, Floats | None], ArrayLike]
"""Given points and their weights (None when the data have none), it returns a label for each point."""

KEPT_SHARE = 0.8
SURVIVING_OVERLAP = 0.75
_FEWEST_SAMPLED = 10


@dataclass(frozen=True, repr=False)
class Stability:
    survival: Floats
    """For each cluster, in the order of the sorted labels: the share of reruns that had a cluster overlapping it by
    75% or more. NaN for a cluster with too few rows in the sample to judge."""
    overlap: Floats
    """The mean of that overlap, which is the Jaccard index of the cluster and its best match."""
    rows: Ints
    """The rows that were resampled."""
    changes: Floats
    """For each of `rows`: the share of its reruns in which it was not in its cluster's match. NaN if not judged."""
    repeats: int
    approximation: str | None

    def __repr__(self) -> str:
        return f"Stability({self.repeats} reruns, survival {np.array2string(self.survival, precision=2, threshold=20)})"


def stability(
    points: ArrayLike,
    labels: ArrayLike,
    cluster: Clusterer,
    *,
    weights: ArrayLike | None = None,
    repeats: int = 20,
    size: int = EXACT_ROWS,
    progress: Progress = ignore_progress,
) -> Stability:
    """Rerun `cluster` on 80% of the rows, `repeats` times; above `size` rows, on 80% of one sample of that size.

    Rows are drawn without replacement, because a repeated row looks like structure to any method that counts
    neighbours. A `cluster` with a fixed K must scale it to the rows that it is given: see `mean_shift_stability`.
    """
    return _resample(points, labels, lambda part, masses, _: cluster(part, masses), weights, repeats, size, progress)


def mean_shift_stability(
    points: ArrayLike,
    labels: ArrayLike,
    *,
    bandwidth: float | None = None,
    k: int | None = None,
    weights: ArrayLike | None = None,
    repeats: int = 20,
    progress: Progress = ignore_progress,
    **options: Any,
) -> Stability:
    """`stability` under the options of `mean_shift`. K takes the same share of each part as of the whole."""
    data = as_points(points)
    total = as_weights(weights, len(data)).sum()
    if k is None and bandwidth is None:
        bandwidth = choose_bandwidth(data, options.get("kernel", "gaussian"), weights)

    def cluster(part: Floats, masses: Floats | None, watch: Progress) -> Ints:
        held = as_weights(masses, len(part)).sum()
        scaled = None if k is None else max(1, min(round(k * held / total), int(held) - 1))
        return mean_shift(part, bandwidth=bandwidth, k=scaled, weights=masses, progress=watch, **options).labels

    # A bandwidth that suits many rows finds false modes in a few, so take as many as the engine is quick on.
    size = EXACT_ROWS if k is not None else WHOLE_ROWS * (5 if data.shape[1] <= 2 else 1)
    return _resample(data, labels, cluster, weights, repeats, size, progress)


def _resample(
    points: ArrayLike,
    labels: ArrayLike,
    cluster: Callable[[Floats, Floats | None, Progress], ArrayLike],
    weights: ArrayLike | None,
    repeats: int,
    size: int,
    progress: Progress,
) -> Stability:
    data = as_points(points)
    codes, masses = as_labels(labels, len(data)), as_weights(weights, len(data))
    present = np.flatnonzero(masses)
    rows = present[sample_rows(len(present), size)]
    if repeats < 1 or count_observations(masses[rows]) < 5:
        raise ValueError("Resampling needs at least 5 rows and 1 repeat. Add rows, or judge these clusters by eye.")
    g = int(codes.max()) + 1
    # A weight is that many copies, and it is copies that are drawn. NumPy draws from at most 10⁹ of them.
    copies = np.ceil(masses[rows] * min(1, 5e8 / masses[rows].sum())).astype(np.int64)
    generator = seeded()
    overlaps = np.empty((repeats, g))
    times_drawn, times_changed = np.zeros((2, len(rows)))
    for repeat in range(repeats):
        watch = part_of(progress, repeat / (repeats + 1), (repeat + 1) / (repeats + 1))
        watch(0)
        drawn = draw_copies(copies, round(KEPT_SHARE * copies.sum()), generator)
        kept = np.flatnonzero(drawn)
        held = (masses[rows] * drawn / copies)[kept]
        found = cluster(data[rows[kept]], None if weights is None else held, watch)
        overlaps[repeat], stays = _match(codes[rows[kept]], as_labels(found, len(kept)), held, g)
        times_drawn[kept] += 1
        times_changed[kept] += ~stays
    sampled, whole = np.bincount(codes[rows], minlength=g), np.bincount(codes[present], minlength=g)
    is_judged = (sampled >= _FEWEST_SAMPLED) | (sampled == whole)
    reruns = np.isfinite(overlaps).sum(axis=0) * is_judged
    note = None
    if len(rows) < len(present):
        found = cluster(
            data[rows], None if weights is None else masses[rows], part_of(progress, repeats / (repeats + 1), 1)
        )
        agreement = adjusted_rand_of_codes(codes[rows], as_labels(found, len(rows)), masses[rows])
        note = (
            f"The reruns used a sample of {len(rows):,} of the {len(data):,} rows, so they err towards instability. "
            f"Clustered whole, that sample agrees with the run at an adjusted Rand index of {agreement:z.2f}."
        )
    return Stability(
        survival=_share((overlaps >= SURVIVING_OVERLAP).sum(axis=0), reruns),
        overlap=_share(np.nansum(overlaps, axis=0), reruns),
        rows=rows,
        changes=_share(times_changed, times_drawn * is_judged[codes[rows]]),
        repeats=repeats,
        approximation=note,
    )


def _match(old: Ints, new: Ints, weights: Floats, g: int) -> tuple[Floats, Bools]:
    """Each old cluster's best Jaccard index, and whether each row's two clusters are one another's best match."""
    width = new.max() + 1
    cells, cell_of = np.unique(old * width + new, return_inverse=True)
    cell_old, cell_new = np.divmod(cells, width)
    shared = np.bincount(cell_of, weights)
    jaccard = shared / (np.bincount(old, weights)[cell_old] + np.bincount(new, weights)[cell_new] - shared)
    order = np.argsort(-jaccard, kind="stable")
    best_of_old, best_of_new = (order[np.unique(side[order], return_index=True)[1]] for side in (cell_old, cell_new))
    overlaps = np.full(g, np.nan)
    overlaps[cell_old[best_of_old]] = jaccard[best_of_old]
    return overlaps, np.isin(cell_of, np.intersect1d(best_of_old, best_of_new))


def _share(counts: ArrayLike, totals: Floats) -> Floats:
    return np.divide(counts, totals, out=np.full(len(totals), np.nan), where=totals > 0)

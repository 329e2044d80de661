"""How each numeric column sets each cluster apart from all the other rows.

The evidence is the gap between two distribution functions, as in the Kolmogorov-Smirnov test. Units, skew and outliers
do not affect it. Taken in both directions, as in Kuiper's test, it also finds a cluster that lies between others.
"""

from dataclasses import dataclass

import numpy as np

from meanshift_lab.components.model import RUN, Request, cached_on, clustering, dataset, row_weights
from meanshift_lab.core.numerics import stratified_sample, totals
from meanshift_lab.core.types import Floats, Ints

MOST_DESCRIBED = 20
"""Of the largest clusters."""
HIGH, LOW, MIDDLING, SPREAD = KINDS = "high", "low", "middling", "spread"
_SAMPLED_ROWS, _LEAST_SAMPLED = 10_000, 300
_TWO_SIDED = 0.4
"""With the smaller gap at least this share of the larger, a cluster is neither high nor low."""
_KUIPER = 2.0
"""The 1% point of Kuiper's statistic, times the root of the effective number of rows."""


@dataclass(frozen=True)
class Contrasts:
    """Clusters x columns, for the clustered columns and the table's other measurements."""

    positions: Ints
    """Of the columns in the table."""
    is_clustered: np.ndarray
    strengths: Floats
    """From 0 where the cluster is like the rest, to just over 1 where they do not overlap."""
    kinds: Ints
    """Positions in `KINDS`."""
    is_beyond_chance: np.ndarray


@cached_on(*RUN)
def contrasts(request: Request) -> Contrasts:
    source, run, weights = dataset(request), clustering(request).run, row_weights(request)
    clustered, n_clusters = set(source.prepared.columns), min(len(run.sizes), MOST_DESCRIBED)
    positions = [
        position
        for position, column in enumerate(source.table.columns)
        if column.name in clustered or (column.is_measurement and position != request.settings.weights)
    ]
    codes = np.minimum(run.labels, n_clusters)
    sample = stratified_sample(codes, weights, _SAMPLED_ROWS, _LEAST_SAMPLED)
    cells = source.frame.iloc[source.prepared.rows[sample.rows], positions].to_numpy(dtype=float, na_value=np.nan)
    found = []
    for done, values in enumerate(cells.T):
        request.progress(done / len(positions))
        is_known = np.isfinite(values)
        found.append(_contrast(values[is_known], codes[sample.rows[is_known]], sample.stands_for[is_known], n_clusters))
    strengths, kinds, is_beyond_chance = (np.transpose(each) for each in zip(*found, strict=True))
    is_clustered = source.frame.columns[positions].isin(clustered)
    return Contrasts(np.array(positions), is_clustered, strengths, kinds, is_beyond_chance)


def ranked_columns(request: Request) -> list[str]:
    """The clustered columns, with those first in which the clusters differ most."""
    found, sizes = contrasts(request), clustering(request).run.sizes[:MOST_DESCRIBED]
    order = np.argsort(-(np.sqrt(sizes) @ found.strengths**2), kind="stable")
    return dataset(request).frame.columns[found.positions[order[found.is_clustered[order]]]].tolist()


def _contrast(values: Floats, codes: Ints, weights: Floats, n_clusters: int) -> tuple[Floats, Ints, np.ndarray]:
    levels, ranks = np.unique(values, return_inverse=True)
    if len(levels) < 2:
        return np.zeros(n_clusters), np.zeros(n_clusters, dtype=np.intp), np.zeros(n_clusters, dtype=bool)
    below = totals(codes * len(levels) + ranks, weights, (n_clusters + 1) * len(levels)).reshape(-1, len(levels))
    below = below.cumsum(axis=1)
    own, rest = below[:-1], below.sum(axis=0) - below[:-1]
    counts = np.bincount(codes, minlength=n_clusters)[:n_clusters]
    is_compared = (counts > 0) & (counts < len(codes))
    with np.errstate(all="ignore"):
        gaps = np.where(is_compared[:, None], rest / rest[:, -1:] - own / own[:, -1:], 0)
        chance = _KUIPER * np.sqrt(1 / counts + 1 / (len(codes) - counts))
    higher, lower = gaps.max(axis=1), -gaps.min(axis=1)
    larger, smaller = np.maximum(higher, lower), np.minimum(higher, lower)
    is_inside = gaps.argmax(axis=1) < gaps.argmin(axis=1)
    kinds = np.where(smaller > _TWO_SIDED * larger, np.where(is_inside, 2, 3), np.where(higher >= lower, 0, 1))
    # Several columns may part a cluster completely. The one in which it lies farthest off then comes first.
    distance = np.abs(gaps[:, :-1]) @ np.diff(levels) / np.ptp(levels)
    return larger + smaller / 2 + distance / 10, kinds, higher + lower > chance

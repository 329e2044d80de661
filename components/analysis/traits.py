"""How each numeric column sets each cluster apart from all the other rows.

The evidence is the gap between two distribution functions, as in the Kolmogorov-Smirnov test. Units, skew and outliers
do not affect it. Taken in both directions, as in Kuiper's test, it also finds a cluster that lies between others.
"""

from dataclasses import dataclass

import numpy as np

from meanshift_lab.components.model import RUN, Request, cached_on, clustering, dataset, row_weights
from meanshift_lab.core.numerics import quantiles, stratified_sample, totals
from meanshift_lab.core.types import Bools, Floats, Ints

MOST_DESCRIBED = 20
"""Of the largest clusters."""
HIGH, LOW, MIDDLING, SPREAD = KINDS = "high", "low", "middling", "spread"
_SAMPLED_ROWS, _LEAST_SAMPLED = 10_000, 300
_TWO_SIDED = 0.4
"""With the smaller gap at least this share of the larger, a cluster is neither high nor low."""
_KUIPER = 2.0
"""The 1% point of Kuiper's statistic, times the root of the effective number of rows."""
MOST_TRAITS, MOST_OTHER_TRAITS = 3, 2
_WEAKEST, _MOST_CANDIDATES = 0.3, 40
_TOLD_APART = 0.05
"""The weight that a row keeps once a trait has told it from the cluster."""


@dataclass(frozen=True)
class Trait:
    position: int
    """Of the column in the table."""
    kind: str


@dataclass(frozen=True)
class Contrasts:
    """Of the clustered columns and the table's other measurements, on a sample of the rows."""

    positions: Ints
    """Of the columns in the table."""
    is_clustered: Bools
    cells: Floats
    codes: Ints
    weights: Floats
    strengths: Floats
    """Clusters x columns: 0 where the cluster is like the rest, and just over 1 where they do not overlap."""
    kinds: Ints
    """Positions in `KINDS`."""
    is_beyond_chance: Bools

    def traits(self, cluster: int) -> list[Trait]:
        """The strongest clustered column, and then those that best tell the cluster from the rows that still match.

        Ranked by strength alone, three measures of size would describe several clusters alike.
        """
        strengths, is_other = self.strengths[cluster], (self.codes != cluster).astype(np.intp)
        candidates = self._strongest(cluster, self.is_clustered & (strengths > 0))[:_MOST_CANDIDATES]
        chosen, weights = candidates[:1], self.weights
        candidates = [column for column in candidates[1:] if strengths[column] >= _WEAKEST]
        while candidates and len(chosen) < MOST_TRAITS:
            weights = weights * np.where(is_other & self._is_outside(cluster, chosen[-1]), _TOLD_APART, 1)
            further = [_contrast(self.cells[:, column], is_other, weights, 1)[0][0] for column in candidates]
            chosen.append(candidates.pop(int(np.argmax(further * np.sqrt(strengths[candidates])))))
        return self._as_traits(cluster, chosen)

    def other_traits(self, cluster: int) -> list[Trait]:
        """The clusters need not differ in a column that was not clustered, so chance has to be ruled out."""
        is_telling = ~self.is_clustered & self.is_beyond_chance[cluster] & (self.strengths[cluster] >= _WEAKEST)
        return self._as_traits(cluster, self._strongest(cluster, is_telling)[:MOST_OTHER_TRAITS])

    def _strongest(self, cluster: int, is_eligible: Bools) -> list[int]:
        order = np.argsort(-self.strengths[cluster], kind="stable")
        return order[is_eligible[order]].tolist()

    def _is_outside(self, cluster: int, column: int) -> Bools:
        values, kind = self.cells[:, column], KINDS[self.kinds[cluster, column]]
        is_own = (self.codes == cluster) & np.isfinite(values)
        low, high = quantiles(values[is_own], self.weights[is_own], [0.05, 0.95])
        return ((values < low) & (kind != LOW)) | ((values > high) & (kind != HIGH))

    def _as_traits(self, cluster: int, columns: list[int]) -> list[Trait]:
        return [Trait(int(self.positions[column]), KINDS[self.kinds[cluster, column]]) for column in columns]


@cached_on(*RUN)
def contrasts(request: Request) -> Contrasts:
    source, run = dataset(request), clustering(request).run
    clustered, n_clusters = set(source.prepared.columns), min(len(run.sizes), MOST_DESCRIBED)
    positions = [
        position
        for position, column in enumerate(source.table.columns)
        if column.name in clustered or (column.is_quantity and position != request.settings.weights)
    ]
    codes = np.minimum(run.labels, n_clusters)
    sample = stratified_sample(codes, row_weights(request), _SAMPLED_ROWS, _LEAST_SAMPLED)
    cells = source.frame.iloc[source.prepared.rows[sample.rows], positions].to_numpy(dtype=float, na_value=np.nan)
    codes, found = codes[sample.rows], []
    for done, values in enumerate(cells.T):
        request.progress(done / len(positions))
        found.append(_contrast(values, codes, sample.stands_for, n_clusters))
    is_clustered = source.frame.columns[positions].isin(clustered)
    by_cluster = (np.transpose(each) for each in zip(*found, strict=True))
    return Contrasts(np.array(positions), is_clustered, cells, codes, sample.stands_for, *by_cluster)


def ranked_columns(request: Request) -> list[str]:
    """The clustered columns, with those first in which the clusters differ most."""
    found, sizes = contrasts(request), clustering(request).run.sizes[:MOST_DESCRIBED]
    order = np.argsort(-(np.sqrt(sizes) @ found.strengths**2), kind="stable")
    return dataset(request).frame.columns[found.positions[order[found.is_clustered[order]]]].tolist()


def _contrast(values: Floats, codes: Ints, weights: Floats, n_clusters: int) -> tuple[Floats, Ints, Bools]:
    """For the first `n_clusters` codes, each against the rest: the strength, the kind, and whether it beats chance."""
    is_known = np.isfinite(values)
    values, codes, weights = values[is_known], codes[is_known], weights[is_known]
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

"""The numbers behind the Clusters panel, for the largest clusters. Its cards and the lessons read them here."""

from dataclasses import dataclass

import numpy as np

from meanshift_lab import core, data
from meanshift_lab.components.analysis import ranked_columns
from meanshift_lab.components.model import (
    RUN,
    Request,
    cached_on,
    clustering,
    column_name,
    column_position,
    dataset,
    known_labels,
    row_weights,
)
from meanshift_lab.components.ui import MOST_CLUSTERS
from meanshift_lab.core.numerics import quantiles, standard_scores
from meanshift_lab.core.scores import Agreement, Gap, SilhouetteEstimate, agreement, estimate_silhouette, gap_between
from meanshift_lab.core.types import Floats, Ints

MOST_COLUMNS = 30
MOST_RANKED = 5_000_000


@dataclass(frozen=True)
class Outcome:
    """One column's values and their weights in each cluster, without its gaps."""

    position: int
    name: str
    values: tuple[Floats, ...]
    weights: tuple[Floats, ...]
    gaps: int


@dataclass(frozen=True)
class RankTest:
    """Kruskal-Wallis, or the `reason` why there is none."""

    statistic: float = np.nan
    p_value: float = np.nan
    groups: int = 0
    reason: str = ""


@cached_on(*RUN)
def members(request: Request) -> tuple[Ints, ...]:
    """The points of each cluster that is shown. Rows of weight 0 count for nothing."""
    run, counts = clustering(request).run, row_weights(request) > 0
    shown = np.count_nonzero(run.sizes[:MOST_CLUSTERS])
    return tuple(np.flatnonzero((run.labels == cluster) & counts) for cluster in range(shown))


@dataclass(frozen=True)
class Profiles:
    """Clusters x columns: each median in the table's own units, and in standard deviations from the column's mean."""

    names: tuple[str, ...]
    medians: Floats
    heights: Floats


@cached_on(*RUN)
def profiles(request: Request) -> Profiles:
    """Of the clustered columns in which the clusters differ most, in that order."""
    source, weights, clusters = dataset(request), row_weights(request), members(request)
    names = tuple(ranked_columns(request)[:MOST_COLUMNS])
    medians, heights = [], []
    for done, name in enumerate(names):
        request.progress(done / len(names))
        values = source.numbers(column_position(source.frame, name))
        is_known = np.isfinite(values)
        kept = [rows[is_known[rows]] for rows in clusters]
        medians.append(np.array([quantiles(values[rows], weights[rows], 0.5) for rows in kept]))
        heights.append(standard_scores(medians[-1], values[is_known, None], weights[is_known]))
    return Profiles(names, np.transpose(medians), np.transpose(heights))


def _compared(request: Request) -> tuple[Ints, ...]:
    if len(clusters := members(request)) < 2:
        raise ValueError("One cluster has no other to be compared with.")
    return clusters


@cached_on(*RUN)
def separations(request: Request) -> Floats:
    run, rows = clustering(request).run, np.concatenate(_compared(request))
    weights = row_weights(request)[rows]
    return core.separation(run.points[rows], run.labels[rows], weights=weights, progress=request.progress)


def pairs_by_separation(request: Request) -> list[tuple[int, int]]:
    """The least separated pair comes first."""
    matrix = separations(request)
    firsts, seconds = np.triu_indices(len(matrix), 1)
    return sorted(zip(firsts.tolist(), seconds.tolist(), strict=True), key=lambda pair: matrix[pair])


@cached_on(*RUN, "pair")
def chosen_gap(request: Request) -> tuple[tuple[int, int], Gap]:
    run, pairs, asked = clustering(request).run, pairs_by_separation(request), request.settings.pair
    pair = (min(asked), max(asked)) if asked else pairs[0]
    if pair not in pairs:
        raise ValueError(f"Clusters {pair[0]:,} and {pair[1]:,} are not a pair of the matrix. Choose another.")
    return pair, gap_between(run.points, run.labels, *pair, weights=run.weights)


def default_outcome(request: Request) -> int:
    """The sample's own; else a measurement, and one that was not clustered if there is one."""
    source, sample = dataset(request), data.SAMPLES.get(request.settings.sample)
    if sample and sample.outcome:
        return column_position(source.frame, sample.outcome)
    ranks = [
        (
            position == request.settings.weights,
            not column.is_measurement,
            column.name in source.prepared.columns,
            position,
        )
        for position, column in enumerate(source.table.columns)
        if column.kind == "number"
    ]
    return min(ranks)[-1]


@cached_on(*RUN, "outcome")
def outcome(request: Request) -> Outcome:
    source, position = dataset(request), request.settings.outcome
    position = default_outcome(request) if position is None else position
    name = column_name(source.frame, position)
    if source.table.columns[position].kind != "number":
        raise ValueError(f"“{name}” does not hold numbers. Choose a numeric column.")
    values, weights, clusters = source.numbers(position), row_weights(request), members(request)
    kept = [rows[np.isfinite(values[rows])] for rows in clusters]
    gaps = sum(map(len, clusters)) - sum(map(len, kept))
    return Outcome(position, name, tuple(values[rows] for rows in kept), tuple(weights[rows] for rows in kept), gaps)


@cached_on(*RUN, "outcome")
def outcome_test(request: Request) -> RankTest:
    column = outcome(request)
    groups = [(values, weights) for values, weights in zip(column.values, column.weights, strict=True) if len(values)]
    if column.name in dataset(request).prepared.columns:
        return RankTest(reason="this column was clustered, so the clusters differ in it by construction")
    if len(groups) < 2:
        return RankTest(reason="it needs values in at least two clusters")
    if np.ptp(np.concatenate(column.values)) == 0:
        return RankTest(reason="every value is the same")
    frequencies = np.concatenate(column.weights)
    if (frequencies % 1).any() or frequencies.sum() > MOST_RANKED:
        return RankTest(reason=f"it ranks whole rows, so weights must be whole and add up to {MOST_RANKED:,} or less")
    from scipy.stats import kruskal  # slow to import, and only this test needs it

    result = kruskal(*(np.repeat(values, weights.astype(int)) for values, weights in groups))
    return RankTest(float(result.statistic), float(result.pvalue), len(groups))


@cached_on(*RUN)
def silhouettes(request: Request) -> SilhouetteEstimate:
    run = clustering(request).run
    return estimate_silhouette(run.points, run.labels, weights=run.weights, progress=request.progress)


@cached_on(*RUN)
def known_agreement(request: Request) -> tuple[Agreement, list[str], Ints]:
    """Over the rows that have a known label, with the labels and the clusters that its table's edges stand for."""
    run, known, weights = clustering(request).run, known_labels(request), row_weights(request)
    if known is None or not (kept := (known.codes >= 0) & (weights > 0)).any():
        raise ValueError("No row has a known label. Choose their column under “Columns and scaling”.")
    codes, labels = known.codes[kept], run.labels[kept]
    if codes.max() >= len(known.names):
        raise ValueError(f"The known labels have over {len(known.names):,} values. Choose a column of groups.")
    names = [known.names[code] for code in np.unique(codes)]
    return agreement(codes, labels, weights=weights[kept]), names, np.unique(labels)

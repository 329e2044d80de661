"""Single rows of a cluster: the most typical, the borderline and the outlying."""

from dataclasses import dataclass

import numpy as np

from meanshift_lab import core
from meanshift_lab.components.analysis.descriptions import distinguishable
from meanshift_lab.components.model import RUN, Request, cached_on, clustering, dataset
from meanshift_lab.components.words import clipped
from meanshift_lab.core.numerics import squared_distances
from meanshift_lab.core.types import Bools, Floats, Ints

BORDERLINE = 0.8
"""The confidence below which a row is borderline."""


@dataclass(frozen=True)
class RowLists:
    """Points of one cluster, the clearest case first."""

    typical: Ints
    borderline: Ints
    outlying: Ints


@cached_on(*RUN)
def membership(request: Request) -> core.Membership:
    return clustering(request).run.membership(progress=request.progress)


def row_lists(request: Request, cluster: int) -> RowLists:
    """Outlying rows are those that the method flagged, and any others that are far from the rest."""
    found, fit = clustering(request), membership(request)
    own = np.flatnonzero(found.run.labels == cluster)
    points, confidence, remoteness = found.run.points[own], fit.confidence[own], fit.remoteness[own]
    off_centre = squared_distances(points, np.median(points, axis=0))
    is_borderline, is_outlying = confidence < BORDERLINE, found.outliers[own] | fit.is_far[own]

    def listed(is_listed: Bools, *keys: Floats) -> Ints:
        order = np.lexsort(keys[::-1])
        return own[order[is_listed[order]]]

    return RowLists(
        listed(~is_borderline & ~is_outlying, off_centre),
        listed(is_borderline & ~is_outlying, confidence, -off_centre),
        listed(is_outlying, -remoteness),
    )


def oddities(request: Request, points: Floats, labels: Ints) -> list[str]:
    """For each point, the column in which it is farthest from its cluster's median. Blank if the axes mix columns."""
    prepared, run = dataset(request).prepared, clustering(request).run
    if not prepared.is_columnwise:
        return [""] * len(points)
    medians = {cluster: np.median(run.points[run.labels == cluster], axis=0) for cluster in set(labels)}

    def oddity(point: Floats, median: Floats) -> str:
        column = np.abs(point - median).argmax()
        # Undoing the scaling leaves noise where the table has 0.
        values = prepared.to_original(np.array([point, median]))[:, column]
        own, usual = distinguishable(np.where(np.abs(values) < 1e-9 * np.ptp(values), 0, values))
        return f"{clipped(prepared.columns[column])} ({own} against {usual})"

    return [oddity(point, medians[cluster]) for point, cluster in zip(points, labels, strict=True)]

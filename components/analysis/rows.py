"""Single rows of a cluster: the most typical, the borderline and the outlying."""

from dataclasses import dataclass

import numpy as np

from meanshift_lab import core
from meanshift_lab.components.model import RUN, Request, cached_on, clustering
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

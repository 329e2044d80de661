"""Silhouette at any size: some probe rows are measured against a pool of rows in which every cluster is present."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ..checks import EXACT_ROWS, as_labels, as_points, as_weights
from ..numerics import Sample, compact, count_observations, stratified_sample
from ..progress import Progress, ignore_progress
from ..types import Floats, Ints
from .silhouette_table import MeanDistances, silhouette_values

SAMPLE_ROWS = 800
FEWEST_PROBES = 64
FEWEST_MEMBERS = 6
_MEMBERS_OF_A_FEW = 40


@dataclass(frozen=True)
class Survey:
    pool: Sample
    groups: Ints
    """A code from 0 for each row of the pool."""
    probes: Sample
    """Its rows are positions in the pool, and it carries the pool's weights for them."""
    shares: Floats
    """Each probe's share in a mean over all rows."""

    def values(self, to_own: Floats, to_nearest: Floats, masses: Floats) -> Floats:
        return silhouette_values(to_own, to_nearest, masses, self.probes)


def plan_survey(groups: Ints, weights: Floats, *, pairs: int, size: int = SAMPLE_ROWS) -> Survey | None:
    """A survey that costs about `pairs` distances, or None if the groups are too many. Small data are taken whole."""
    size = len(groups) if len(groups) <= max(EXACT_ROWS, size) else size
    n_groups = groups.max() + 1
    pool = stratified_sample(groups, weights, size, np.clip(size / n_groups, FEWEST_MEMBERS, _MEMBERS_OF_A_FEW))
    codes = compact(groups[pool.rows])
    n_probes = len(codes) if size == len(groups) else pairs // len(codes)
    if 3 * n_probes < min(FEWEST_PROBES, len(codes)):
        return None
    n_probes = max(n_probes, FEWEST_PROBES)
    chosen = stratified_sample(codes, pool.stands_for, n_probes, min(n_probes / n_groups / 4, _MEMBERS_OF_A_FEW))
    probes = Sample(chosen.rows, pool.weights[chosen.rows], chosen.weights)
    return Survey(pool, codes, probes, chosen.stands_for / chosen.stands_for.sum())


@dataclass(frozen=True)
class SilhouetteEstimate:
    """The `values` of some `rows`, and the mean for all rows. Small clusters have more than their share of `rows`."""

    mean: float
    rows: Ints
    values: Floats
    is_exact: bool


def estimate_silhouette(
    points: ArrayLike,
    labels: ArrayLike,
    *,
    weights: ArrayLike | None = None,
    rows: int = 4000,
    progress: Progress = ignore_progress,
) -> SilhouetteEstimate:
    """Silhouette in a fraction of a second: exact up to `rows` rows, and from a sample of every cluster above that.

    It is NaN, with no rows, where Silhouette is undefined or the clusters number over 100,000.
    """
    data = as_points(points)
    masses = as_weights(weights, len(data))
    survey = plan_survey(as_labels(labels, len(data)), masses, pairs=rows**2, size=rows)
    if survey is None or not 2 <= survey.groups.max() + 1 < count_observations(masses):
        return SilhouetteEstimate(np.nan, np.zeros(0, dtype=np.intp), np.zeros(0), survey is not None)
    probed, own = survey.pool.rows[survey.probes.rows], survey.groups[survey.probes.rows]
    table = MeanDistances(
        data[survey.pool.rows], survey.pool.stands_for, survey.groups, data[probed], progress=progress
    )
    values = survey.values(*table.own_and_nearest(own), table.masses[own])
    return SilhouetteEstimate(float(survey.shares @ values), probed, values, len(probed) == np.count_nonzero(masses))

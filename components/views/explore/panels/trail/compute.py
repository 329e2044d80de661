"""The numbers behind the Variance trail panel. Its pictures, its export and the lessons all read them here."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from meanshift_lab import core, data
from meanshift_lab.components.model import RUN, Request, cached_on, clustering, dataset
from meanshift_lab.components.ui import MOST_CLUSTERS
from meanshift_lab.core import cluster_variances
from meanshift_lab.core.checks import as_weights
from meanshift_lab.core.numerics import column_moments, lognormal_deviation
from meanshift_lab.core.types import Floats
from meanshift_lab.core.variance import OTHER_POINTS, ClusterVariance, Spread, Trail, Variances

START = (*RUN, "cluster", "point")
NOT_MEASURED = f"Only the {MOST_CLUSTERS} largest clusters have a trail."


@dataclass(frozen=True)
class Chosen:
    """The trail that the panel plays."""

    name: str
    cluster: int
    start: Floats
    trail: Trail
    true_sigma: float
    plain_sigma: float


@cached_on(*RUN)
def variances(request: Request) -> Variances:
    run = clustering(request).run
    return cluster_variances(run.points, run.labels, weights=run.weights, most=MOST_CLUSTERS, progress=request.progress)


@cached_on(*START)
def chosen_trail(request: Request) -> Chosen:
    """From the chosen cluster, else from the followed point, else from the largest cluster."""
    run, cluster, point = clustering(request).run, request.settings.cluster, request.settings.point
    trail, plain_sigma = None, np.nan
    if cluster is None and point is not None:
        if point >= len(run.points):
            raise ValueError(f"There is no point {point:,} to start from. Click a point, or a cluster in the table.")
        name, cluster, start = point_name(request, point), int(run.labels[point]), run.points[point]
    else:
        cluster = cluster or 0
        if cluster >= len(run.modes):
            raise ValueError(f"There is no cluster {cluster:,}. Choose one in the table.")
        name, start = f"Cluster {cluster}", run.modes[cluster]
        for measured in variances(request).clusters:
            if measured.label == cluster:
                start, trail, plain_sigma = run.points[measured.start], measured.trail, measured.plain.sigma
    trail = trail or core.grow_window(run.points, start, weights=run.weights, progress=request.progress)
    return Chosen(name, cluster, start, trail, true_sigma(request, trail), plain_sigma)


def point_name(request: Request, point: int) -> str:
    return f"From row {dataset(request).prepared.rows[point] + 1:,}"


def true_sigma(request: Request, trail: Trail) -> float:
    """That of the generated cluster which the trail found, in the clustered units, or NaN.

    Logarithms, weights and drawing all change a cluster's shape, so the generator's figure no longer holds.
    """
    sample, prepared = data.SAMPLES.get(request.settings.sample), dataset(request).prepared
    is_changed = prepared.log or prepared.weights is not None or request.settings.strokes
    if sample is None or is_changed or not set(prepared.columns) <= set(sample.columns):
        return np.nan
    columns = [sample.columns.index(name) for name in prepared.columns]
    found = prepared.to_original(trail.center)
    near = [sigma for center, sigma in sample.truth if np.linalg.norm(np.take(center, columns) - found) < sigma]
    # With a column left out, two clusters can lie on top of each other.
    return float(near[0] * np.sqrt(np.mean(prepared.scale**-2.0))) if len(near) == 1 else np.nan


def has_missed(trail: Trail) -> bool:
    """A figure for other points than the cluster's is no estimate of it."""
    return bool(trail.reason) or OTHER_POINTS in trail.cautions


def best_spread(cluster: ClusterVariance) -> Trail | Spread:
    """The trail's estimate if nothing casts doubt on it, and else that of the cluster's own rows."""
    return cluster.plain if remarks(cluster.trail) else cluster.trail


def remarks(trail: Trail) -> tuple[str, ...]:
    return (trail.reason,) if trail.reason else trail.cautions


def in_original_units(prepared: data.Prepared, centers: Floats, sigmas: Floats) -> tuple[Floats, Floats]:
    """Centres and standard deviations, with the columns along the last axis."""
    centers, sigmas = prepared.to_original(centers), sigmas * prepared.scale
    unlogged = lognormal_deviation(centers + prepared.log_offset, sigmas)
    return centers, np.where(np.isnan(prepared.log_offset), sigmas, unlogged)


@cached_on(*RUN)
def variance_frame(request: Request) -> pd.DataFrame:
    """A row for every cluster. Sigmas and variances are in the clustered units, centres and sd in the table's own."""
    run, prepared = clustering(request).run, dataset(request).prepared
    centers, squares = column_moments(run.points, run.labels, as_weights(run.weights, len(run.points)))
    sigmas, plain = np.sqrt(squares), squares.mean(axis=1)
    measured = {}
    for cluster in variances(request).clusters:
        trail, best = cluster.trail, best_spread(cluster)
        centers[cluster.label], sigmas[cluster.label] = best.center, best.column_sigmas
        sigma, low, high = [np.nan] * 3 if has_missed(trail) else [trail.sigma, *trail.interval]
        measured[cluster.label] = {
            "trail_sigma": sigma,
            "trail_sigma_low": low,
            "trail_sigma_high": high,
            "trail_variance": sigma**2,
            "grouped_sigma": cluster.grouped.sigma,
            "grouped_variance": cluster.grouped.variance,
            "true_sigma": true_sigma(request, trail),
            "centre_and_sd_from": "trail" if best is trail else "plain",
            "notes": " ".join(remarks(trail)),
        }
    frame = pd.DataFrame.from_dict(measured, orient="index").reindex(range(len(plain)))
    frame = frame.fillna({"centre_and_sd_from": "plain", "notes": NOT_MEASURED})
    centers, sigmas = in_original_units(prepared, centers, sigmas)
    parts = [
        pd.DataFrame({"cluster": frame.index, "points": run.sizes}),
        frame.loc[:, :"grouped_variance"],
        pd.DataFrame({"plain_sigma": np.sqrt(plain), "plain_variance": plain}),
        frame.loc[:, "true_sigma":],
        pd.DataFrame(centers, columns=[f"centre: {name}" for name in prepared.columns]),
        pd.DataFrame(sigmas, columns=[f"sd: {name}" for name in prepared.columns]),
    ]
    return pd.concat(parts, axis="columns")

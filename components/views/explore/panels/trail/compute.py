"""The numbers behind the Variance trail panel. Its pictures, its export and the lessons all read them here."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from meanshift_lab import core, data
from meanshift_lab.components.model import RUN, Request, cached_on, clustering, dataset
from meanshift_lab.components.ui import MOST_CLUSTERS, palette_of
from meanshift_lab.components.words import UNDEFINED, number
from meanshift_lab.core.checks import as_weights
from meanshift_lab.core.numerics import column_moments, seeded, squared_distances
from meanshift_lab.core.variance import (
    ClusterVariance,
    Spread,
    Trail,
    Variances,
    cluster_trails,
    spread_of,
    with_grouped,
)

START = (*RUN, "cluster", "point")
NOT_MEASURED = f"Only the {MOST_CLUSTERS} largest clusters have a trail."


@dataclass(frozen=True)
class Chosen:
    """The trail that the panel plays."""

    name: str
    cluster: int
    colour: str
    trail: Trail
    true_sigma: float
    plain_sigma: float


@cached_on(*RUN)
def trails(request: Request) -> Variances:
    """Without the grouped estimates, which only the table needs."""
    run = clustering(request).run
    masses = as_weights(run.weights, len(run.points))
    return cluster_trails(run.points, masses, run.labels, MOST_CLUSTERS, request.progress)


@cached_on(*RUN)
def variances(request: Request) -> Variances:
    run, found = clustering(request).run, trails(request.during(0, 0.7))
    masses = as_weights(run.weights, len(run.points))
    return with_grouped(found, run.points, masses, run.labels, request.during(0.7, 1).progress)


@cached_on(*START)
def chosen_trail(request: Request) -> Chosen:
    """From the chosen cluster, else from the followed point, else from the largest cluster."""
    run, cluster, point = clustering(request).run, request.settings.cluster, request.settings.point
    start = None
    if cluster is None and point is not None:
        if point >= len(run.points):
            raise ValueError(f"There is no point {point:,} to start from. Click a point, or a cluster in the table.")
        cluster, start = int(run.labels[point]), run.points[point]
        name = f"{point_name(request, point)}, in cluster {cluster}"
    else:
        cluster = cluster or 0
        if cluster >= len(run.modes):
            raise ValueError(f"There is no cluster {cluster:,}. Choose one in the table.")
        name = f"Cluster {cluster}"
    rows = np.flatnonzero(run.labels == cluster)
    own = run.points[rows]
    in_table = {} if start is not None else {row.label: row.trail for row in trails(request).clusters}
    start = own[squared_distances(own, run.modes[cluster]).argmin()] if start is None else start
    trail = in_table.get(cluster) or core.grow_window(
        run.points, start, labels=run.labels, weights=run.weights, progress=request.progress
    )
    plain = spread_of(own, as_weights(run.weights, len(run.points))[rows])
    return Chosen(name, cluster, palette_of(request)(cluster), trail, true_sigma(request, trail), plain.sigma)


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
    found, truth = prepared.to_original(trail.center), [(np.take(at, columns), sigma) for at, sigma in sample.truth]
    near = [(center, sigma) for center, sigma in truth if np.linalg.norm(center - found) < sigma]
    # With a column left out, two clusters can lie on top of each other.
    if len(near) != 1:
        return np.nan
    # These draws have exactly the mean and covariance of a standard normal, so a linear scaling gives no error.
    half = np.linalg.qr(seeded().normal(size=(500, len(columns))))[0] * np.sqrt(500)
    drawn = prepared.from_original(near[0][0] + near[0][1] * np.r_[half, -half])
    return float(np.sqrt(drawn.var(axis=0).mean()))


def best_spread(cluster: ClusterVariance) -> Trail | Spread:
    """The trail's estimate if nothing casts doubt on it, and else that of the cluster's own rows."""
    return cluster.plain if cluster.trail.remarks else cluster.trail


def interval_text(low: float, high: float) -> str:
    return UNDEFINED if np.isnan(low) else f"{number(low)} to {number(high)}"


@cached_on(*RUN)
def variance_frame(request: Request) -> pd.DataFrame:
    """A row for every cluster. Sigmas and variances are in the clustered units, centres and sd in the table's own."""
    run, prepared = clustering(request).run, dataset(request).prepared
    weights, original = as_weights(run.weights, len(run.points)), prepared.to_original(run.points)
    plain = column_moments(run.points, run.labels, weights)[1].mean(axis=1)
    centers, squares = column_moments(original, run.labels, weights)
    measured = {}
    for cluster in variances(request).clusters:
        trail, best = cluster.trail, best_spread(cluster)
        if best is trail:
            moments = column_moments(original[trail.rows], np.zeros_like(trail.rows), trail.row_weights)
            centers[cluster.label], squares[cluster.label] = (values[0] for values in moments)
        measured[cluster.label] = {
            "trail_sigma": trail.sigma,
            "trail_sigma_low": trail.interval[0],
            "trail_sigma_high": trail.interval[1],
            "trail_variance": trail.variance,
            "grouped_sigma": cluster.grouped.sigma,
            "grouped_variance": cluster.grouped.variance,
            "true_sigma": true_sigma(request, trail),
            "centre_and_sd_from": "trail" if best is trail else "plain",
            "notes": " ".join(trail.remarks),
        }
    frame = pd.DataFrame.from_dict(measured, orient="index").reindex(range(len(plain)))
    frame = frame.fillna({"centre_and_sd_from": "plain", "notes": NOT_MEASURED})
    parts = [
        pd.DataFrame({"cluster": frame.index, "points": run.sizes}),
        frame.loc[:, :"grouped_variance"],
        pd.DataFrame({"plain_sigma": np.sqrt(plain), "plain_variance": plain}),
        frame.loc[:, "true_sigma":],
        pd.DataFrame(centers, columns=[f"centre: {name}" for name in prepared.columns]),
        pd.DataFrame(np.sqrt(squares), columns=[f"sd: {name}" for name in prepared.columns]),
    ]
    return pd.concat(parts, axis="columns")

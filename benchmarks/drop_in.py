"""`estimators.MeanShift` beside scikit-learn's, with the same parameters"""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from sklearn import cluster
from sklearn.datasets import make_blobs

from benchmarks.common import header, row, seconds, two_digits
from benchmarks.real_tables import standardised
from meanshift_lab import estimators
from meanshift_lab.core.types import Floats

SHARED = ("air", "gvhd", "letters", "storms", "coffee")
OTHERS = ("wages", "ice core", "flights", "budgets", "baseball", "rain")
ROWS = 5000
"""Scikit-learn takes minutes to move this many seeds."""


def example() -> Floats:
    """The data of scikit-learn's documented example."""
    return make_blobs(n_samples=10_000, centers=[[1, 1], [-1, -1], [1, -1]], cluster_std=0.6, random_state=0)[0]


def sampled(name: str) -> Floats:
    points = standardised(name)
    return points[np.random.default_rng(0).permutation(len(points))[:ROWS]]


def compare(name: str, load: Callable[[], Floats], quantile: float | None, *, bin_seeding: bool) -> None:
    """With a quantile the bandwidth is estimated beforehand, from 500 rows. Without one, `fit` estimates it."""
    points = load()
    parameters: dict[str, Any] = {"bin_seeding": bin_seeding}
    if quantile:
        parameters["bandwidth"] = float(cluster.estimate_bandwidth(points, quantile=quantile, n_samples=500))
    ours, theirs = estimators.MeanShift(**parameters), cluster.MeanShift(**parameters)
    fast, slow = (seconds(partial(model.fit, points), 5, 0.5) for model in (ours, theirs))
    row(
        name,
        "{:,} × {}".format(*points.shape),
        "bins" if bin_seeding else "rows",
        f"{quantile or 'default'}",
        f"{len(ours.cluster_centers_)} / {len(theirs.cluster_centers_)}",
        f"{np.mean(ours.labels_ == theirs.labels_):.4f}",
        fast,
        slow,
        f"{two_digits(slow / fast)}×",
    )


def main() -> None:
    header("table", "size", "seeds", "quantile", "clusters", "equal labels", "ours, s", "theirs, s", "ratio")
    compare("example", example, 0.2, bin_seeding=True)
    for name in (*SHARED, *OTHERS):
        compare(name, partial(sampled, name), 0.1, bin_seeding=True)
        compare(name, partial(standardised, name), 0.3, bin_seeding=True)
    for name in SHARED:
        compare(name, partial(sampled, name), None, bin_seeding=True)
    compare("example", example, 0.2, bin_seeding=False)
    for name in SHARED:
        compare(name, partial(sampled, name), 0.1, bin_seeding=False)

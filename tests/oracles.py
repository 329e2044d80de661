"""Plain versions of the fast code, written as their definitions read."""

import numpy as np
from scipy.spatial.distance import cdist

WEIGHTS = {
    "gaussian": lambda u: np.exp(-np.minimum(u * u, 1000) / 2),
    "flat": lambda u: 1.0 * (u <= 1 + 1e-9),
    "epanechnikov": lambda u: np.maximum(1 - u * u, 0),
    "biweight": lambda u: np.maximum(1 - u * u, 0) ** 2,
}


def kernel_step(queries, sources, bandwidth, kernel="gaussian", weights=None, radius=None):
    targets = queries.copy()
    size = 1 + 100_000 // len(sources)
    for start in range(0, len(queries), size):
        distances = cdist(queries[start : start + size], sources)
        pull = WEIGHTS[kernel](distances / bandwidth)
        if weights is not None:
            pull *= weights
        if radius is not None:
            pull *= distances <= radius * (1 + 1e-9)
        total = pull.sum(axis=1, keepdims=True)
        np.divide(pull @ sources, total, out=targets[start : start + size], where=total > 0)
    return targets


def neighbour_step(queries, sources, k, statistic="mean", leave_out=False):
    targets = []
    for row, distances in enumerate(cdist(queries, sources)):
        if leave_out:
            distances[row] = np.inf
        edge = np.sort(distances)[k - 1]
        tied = np.flatnonzero(np.abs(distances - edge) <= 1e-9 * edge)
        tied = tied[np.lexsort(sources[tied].round(11).T[::-1])]
        chosen = np.concatenate([np.flatnonzero(distances < edge * (1 - 1e-9)), tied])[:k]
        targets.append(getattr(np, statistic)(sources[chosen], axis=0))
    return np.array(targets)


def plain_path(points, steps, *, rows=slice(None), blurring=False, **rule):
    """The positions at steps 0 to `steps`. With fixed data, `rows` picks the points to move."""
    path = [points[rows]]
    for _ in range(steps):
        sources = path[-1] if blurring else points
        if "k" in rule:
            path.append(neighbour_step(path[-1], sources, leave_out=blurring, **rule))
        else:
            path.append(kernel_step(path[-1], sources, **rule))
    return path


def plain_clusters(points, rows, bandwidth, kernel="gaussian", weights=None):
    """The labels of some rows, each moved over all the points until it stops."""
    ends, moving = points[rows], np.arange(len(rows))
    while len(moving):
        here = ends[moving]
        ends[moving] = kernel_step(here, points, bandwidth, kernel, weights)
        moving = moving[np.linalg.norm(ends[moving] - here, axis=1) > 1e-4 * bandwidth]
    support = WEIGHTS[kernel](cdist(ends, points) / bandwidth) @ (np.ones(len(points)) if weights is None else weights)
    is_near = cdist(ends, ends) <= bandwidth * (0.1 if kernel == "gaussian" else 1)
    labels = np.full(len(rows), -1)
    for row in np.argsort(-support):
        if labels[row] < 0:
            labels[is_near[row] & (labels < 0)] = row
    return labels

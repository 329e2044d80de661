"""The bottom of the tree: the best division of a cloud that has no valley."""

import numpy as np

from ..numerics import Distances, squared_lengths
from ..types import Bools, Floats, Ints
from .graph import path_ends
from .tuning import FITTING_STEPS, FREEDOM, LOCAL_ROWS, RESOLUTION, SHRINKAGE


def halve(points: Floats) -> Bools:
    """Which of two overlapping groups each point is in. The two or more points must be in random order."""
    onward = np.arange(min(len(points), LOCAL_ROWS))
    into, merged = ward(points[:LOCAL_ROWS])[:-1].T
    onward[merged] = into
    return _fit_border(points, path_ends(onward) > 0)


def ward(means: Floats, sizes: Floats | None = None) -> Ints:
    """Ward's merges, cheapest first. Each row names two groups by their first members, the earlier one first.

    Groups that are each other's cheapest partner stay so whatever else merges, so each round merges all such pairs.
    """
    means, names = means - means.mean(axis=0), np.arange(len(means))
    sizes = np.ones(len(means)) if sizes is None else sizes.astype(np.float64)
    merges, costs, height = [np.empty((0, 2), dtype=np.intp)], [np.empty(0)], np.zeros(len(means))
    while len(names) > 1:
        distances = Distances(means, np.zeros(means.shape[1]))
        cost = distances.rough(distances.prepare(means))
        cost /= np.add.outer(1 / sizes, 1 / sizes)
        np.fill_diagonal(cost, np.inf)
        own, partner = np.arange(len(names)), cost.argmin(axis=1)
        a = np.flatnonzero((partner[partner] == own) & (own < partner))
        b = partner[a]
        if not len(a):
            # Rounding error can hide every mutual pair among equal points.
            a, b = np.sort(np.divmod([cost.argmin()], len(names)), axis=0)
        # It must not put a merge before its own parts either.
        height[a] = np.maximum(cost[a, b], np.maximum(height[a], height[b]))
        merges.append(np.column_stack([names[a], names[b]]))
        costs.append(height[a])
        means[a] += (means[b] - means[a]) * (sizes[b] / (sizes[a] + sizes[b]))[:, None]
        sizes[a] += sizes[b]
        left = np.delete(own, b)
        means, sizes, names, height = means[left], sizes[left], names[left], height[left]
    return np.concatenate(merges)[np.argsort(np.concatenate(costs), kind="stable")]


def ward_cost(first: Floats, second: Floats) -> float:
    """How much the sum of squares rises when two groups of points are merged."""
    return float(squared_lengths(first.mean(axis=0) - second.mean(axis=0)) / (1 / len(first) + 1 / len(second)))


def _fit_border(points: Floats, halves: Bools) -> Bools:
    """Fit two Student distributions, starting from the `halves` of the first points, and label all by the likelier.

    Ward's border is half-way between the groups, which is wrong when they differ in spread or are long.
    """
    n, d = points.shape
    points = points - points.mean(axis=0)
    shares = np.zeros((2, n))
    shares[halves.astype(np.intp), np.arange(len(halves))] = 1
    pulls, labels = shares, None
    for _ in range(FITTING_STEPS):
        sizes = shares.sum(axis=1)
        offsets = points - (pulls @ points / pulls.sum(axis=1, keepdims=True))[:, None]
        scatters = (offsets * pulls[:, :, None]).transpose(0, 2, 1) @ offsets
        scatters += RESOLUTION**2 * np.eye(d)
        # Only the shapes are shrunk. Pooling the scales too would swell a tight group beside a wide one.
        scales = np.trace(scatters, axis1=1, axis2=2)[:, None, None] / d
        shapes = (1 - SHRINKAGE) * scatters / scales + SHRINKAGE * scatters.sum(axis=0) / scales.sum()
        spreads = ((1 - SHRINKAGE) * shapes + SHRINKAGE * np.eye(d)) * scales / sizes[:, None, None]
        squared = np.einsum("gij,gij->gi", offsets @ np.linalg.inv(spreads), offsets)
        heights = np.log(sizes) - np.linalg.slogdet(spreads)[1] / 2
        odds = np.diff(heights[:, None] - (FREEDOM + d) / 2 * np.log1p(squared / FREEDOM), axis=0)[0]
        if (odds > 0).all() or (odds <= 0).all():
            break
        labels = odds > 0
        shares = (1 + np.tanh([-odds / 2, odds / 2])) / 2
        pulls = shares * (FREEDOM + d) / (FREEDOM + squared)
    return np.less(*squared_lengths(offsets)[::-1]) if labels is None else labels

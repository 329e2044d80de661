"""One step towards the mean or the median of the K nearest neighbours."""

import numpy as np

from .inputs import Floats, Ints
from .kernels import TIE


def take_neighbours(
    queries: Floats, sources: Floats, masses: Floats, k: float, leave_out: bool
) -> tuple[Ints, Floats, Floats]:
    """For each query: candidate sources, how much of each is among its K neighbours, and the distance to the last."""
    squared = np.zeros((len(queries), len(sources)))
    for a, b in zip(queries.T, sources.T, strict=True):
        squared += (a[:, None] - b) ** 2
    mass = np.broadcast_to(masses, squared.shape)
    if leave_out:
        mass = np.where(squared == 0, np.maximum(mass - 1, 0), mass)
    order = np.argsort(squared, axis=1)
    last = (np.take_along_axis(mass, order, 1).cumsum(axis=1) < k * (1 - TIE)).sum(axis=1).clip(max=len(sources) - 1)
    rows = np.arange(len(queries))
    edge = squared[rows, order[rows, last]][:, None]
    inside = squared < edge * (1 - 2 * TIE)
    tied = mass * (~inside & (squared <= edge * (1 + 2 * TIE)))
    taken = mass * inside
    taken += np.clip(k - taken.sum(axis=1, keepdims=True) - (tied.cumsum(axis=1) - tied), 0, tied)
    return np.arange(len(sources)), taken, np.sqrt(edge[:, 0])


def neighbour_step(
    queries: Floats, sources: Floats, masses: Floats, k: float, statistic: str, leave_out: bool
) -> tuple[Floats, Floats]:
    _, taken, reach = take_neighbours(queries, sources, masses, k, leave_out)
    total = taken.sum(axis=1, keepdims=True)
    if statistic == "mean":
        return taken @ sources / total, reach
    targets = np.empty_like(queries)
    for axis, column in enumerate(sources.T):
        order = np.argsort(column)
        below = taken[:, order].cumsum(axis=1)
        low, high = ((below < total * (0.5 + slack)).sum(axis=1) for slack in (-TIE, TIE))
        targets[:, axis] = (column[order[low]] + column[order[high]]) / 2
    return targets, reach

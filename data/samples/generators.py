"""Seeded samples whose true clusters are known.

A link stores only a sample's name, size and seed, so these must never change what they draw. They use `RandomState`,
whose stream NumPy has frozen; `default_rng` makes no such promise.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.random import RandomState

from ..column_roles import Floats

Normals = tuple[tuple[tuple[float, ...], float], ...]
"""The centre and the standard deviation of each round normal cluster."""

TWO_NORMALS: Normals = (((-2.7, 0.0), 0.5), ((2.7, 0.0), 1.2))
BLOBS: Normals = (((-5.0, -1.5), 0.6), ((-1.5, 2.5), 0.8), ((1.0, -2.5), 0.7), ((5.0, 1.5), 0.9))
MIXTURE: Normals = (((-1.5,), 0.7), ((1.5,), 0.7))


def two_normals(random: RandomState, size: int) -> pd.DataFrame:
    return _normals(random, size, TWO_NORMALS, ("narrow", "wide"))


def blobs(random: RandomState, size: int) -> pd.DataFrame:
    return _normals(random, size, BLOBS, ("A", "B", "C", "D"))


def mixture(random: RandomState, size: int) -> pd.DataFrame:
    return _normals(random, size, MIXTURE, ("left", "right"))


def moons(random: RandomState, size: int) -> pd.DataFrame:
    is_lower = np.arange(size) % 2
    angle = random.uniform(0, np.pi, size)
    arc = np.column_stack([np.cos(angle), np.sin(angle)])
    points = np.where(is_lower[:, None], (1.0, 0.5) - arc, arc) + random.normal(0, 0.06, (size, 2))
    return _frame(points).assign(truth=_named(is_lower, ("upper", "lower")))


def noise(random: RandomState, size: int) -> pd.DataFrame:
    return _frame(random.uniform(0, 1, (size, 2)))


def broken_ring(random: RandomState, size: int) -> pd.DataFrame:
    """A quarter of the points fill a disc. The others fill a ring around it, cut into four along the axes."""
    disc = _annulus(random, size // 4, 0.0, 0.075)
    ring = np.empty((0, 2))
    while len(disc) + len(ring) < size:
        drawn = _annulus(random, size, 0.11, 0.15)
        ring = np.vstack([ring, drawn[np.abs(drawn).min(axis=1) > 0.022]])
    points = np.vstack([disc, ring])[:size]
    part = 1 + (points[:, 0] < 0) + 2 * (points[:, 1] < 0)
    part[: len(disc)] = 0
    return _frame(points).assign(truth=_named(part, ("disc", "upper right", "upper left", "lower right", "lower left")))


def _annulus(random: RandomState, size: int, inner: float, outer: float) -> Floats:
    radius = np.sqrt(random.uniform(inner**2, outer**2, size))
    angle = random.uniform(0, 2 * np.pi, size)
    return radius[:, None] * np.column_stack([np.cos(angle), np.sin(angle)])


def _normals(random: RandomState, size: int, normals: Normals, names: Sequence[str]) -> pd.DataFrame:
    centers = np.array([center for center, _ in normals])
    sigmas = np.array([sigma for _, sigma in normals])
    cluster = np.arange(size) % len(normals)
    points = centers[cluster] + sigmas[cluster, None] * random.standard_normal((size, centers.shape[1]))
    return _frame(points).assign(truth=_named(cluster, names))


def _frame(points: Floats) -> pd.DataFrame:
    # Rounding hides the last digits, in which one platform's sines differ from another's.
    return pd.DataFrame(points.round(6), columns=["x", "y"][: points.shape[1]])


def _named(codes: np.ndarray, names: Sequence[str]) -> pd.api.extensions.ExtensionArray:
    return pd.array(list(names), dtype="str").take(codes)

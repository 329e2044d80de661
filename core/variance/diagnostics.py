"""Whether to believe a cluster's sigma. The method assumes that clusters are roughly normal."""

import math
from enum import StrEnum

import numpy as np

from ..numerics import mean_and_scatter
from ..types import Bools, Floats
from .local_sample import LocalSample
from .sharing import Sharing

FEWEST_POINTS = 10
_FEWEST_DISTINCT = 4


class _Sentence(StrEnum):
    def __repr__(self) -> str:
        return repr(self.value)


class Reason(_Sentence):
    """Why there is no estimate. Each prints as a sentence."""

    TOO_FEW = f"This cluster has too few points: σ needs at least {FEWEST_POINTS}."
    TIED = "This cluster's points are tied at a few values, so they have no spread to measure."
    HOLLOW = "This cluster is curved, or in pieces, with an empty middle. One σ does not describe it."


class Caution(_Sentence):
    """Why an estimate may be wrong. Each prints as a sentence."""

    BLENDED = "This cluster is part of a larger cloud, with nothing to show where it ends, so σ depends on the cut."
    NO_VALLEY = "The points do not thin out between this cluster and the next, so σ is right only if both are normal."
    OTHER_POINTS = "The window and the labels disagree on which points belong here. σ is for the window's choice."
    LOPSIDED = "This cluster is lopsided: it reaches further than σ suggests on one side, and less far on the other."
    NO_PEAK = "This cluster has no single peak: its points are spread evenly, or it is several clusters."
    LONG_TAILS = "This cluster has many far points. σ describes its main body, and leaves the furthest out."
    START_OUTSIDE = "The start is in no cluster, so this is the σ of the nearest one."


def reason_against(data: LocalSample, members: Bools) -> Reason | None:
    """What rules out a normal cluster for these points, before any is fitted."""
    if data.weights @ members < FEWEST_POINTS:
        return Reason.TOO_FEW
    if np.count_nonzero(members) < _FEWEST_DISTINCT:
        return Reason.TIED
    weights, scores = _on_longest_axes(data, members.astype(np.float64), 2)
    # A quarter of a normal cluster lies this near to its centre.
    middle = weights @ ((scores**2).sum(axis=0) < (0.102, 0.575)[len(scores) - 1])
    chance = math.sqrt(0.25 * 0.75 / float(data.evidence(members.astype(np.float64))))
    return Reason.HOLLOW if middle < min(0.05, 0.25 - 3.5 * chance) else None


def shape_cautions(data: LocalSample, shares: Floats) -> set[Caution]:
    """Skewness and excess kurtosis on the three longest axes that are beyond chance, and large enough to matter."""
    weights, scores = _on_longest_axes(data, shares, 3)
    evidence = float(data.evidence(shares))
    # The kurtosis of each axis and of the distance from the centre, against its value for a normal cluster.
    squares, normal = (
        np.vstack([scores**2, (scores**2).sum(axis=0)]),
        np.r_[[3] * len(scores), len(scores) * (len(scores) + 2)],
    )
    excess, error = np.log(squares**2 @ weights / normal), np.sqrt(8 / normal / evidence)
    found = {
        Caution.LOPSIDED: np.abs(scores**3 @ weights).max() > max(0.6, 3.5 * math.sqrt(6 / evidence)),
        Caution.NO_PEAK: (-excess > np.maximum(0.25, 3.3 * error)).any(),
        Caution.LONG_TAILS: (excess > np.maximum(0.25, 4 * error)).any(),
    }
    return {caution for caution, holds in found.items() if holds}


def has_valley(sharing: Sharing, k: int, other: int, errors: float) -> bool:
    """Whether the points thin out between two clusters, by at least so many standard errors."""
    data, along, both = sharing.data, sharing.toward(k, other), sharing.shares[k] + sharing.shares[other]
    slabs = np.maximum(0, 1 - np.abs(along - np.array([0, 1, 0.3, 0.5, 0.7])[:, None]) / 0.25) * both
    counts, noise = slabs @ data.weights, slabs**2 @ data.noise
    peak, dip = int(counts[:2].argmin()), 2 + int(counts[2:].argmin())
    return bool(
        counts[dip] < 0.85 * counts[peak] and counts[peak] - counts[dip] > errors * math.sqrt(noise[peak] + noise[dip])
    )


def agreement(weights: Floats, shares: Floats | Bools, members: Bools) -> float:
    """The weight that a cluster has in common with the labelled one, as a part of the larger of the two."""
    held = weights * shares
    return float(held @ members / max(held.sum(), weights @ members))


def _on_longest_axes(data: LocalSample, shares: Floats, most: int) -> tuple[Floats, Floats]:
    """Weights that add up to 1, and standard scores with a row for each principal axis that is not flat."""
    rows = np.flatnonzero(shares > 1e-6)
    points, weights = data.points[rows], data.weights[rows] * shares[rows]
    weights /= weights.sum()
    center, covariance = mean_and_scatter(points, weights)
    variances, axes = np.linalg.eigh(covariance)
    longest = np.flatnonzero(variances > 1e-9 * variances[-1])[-most:]
    return weights, (axes[:, longest] / np.sqrt(variances[longest])).T @ (points - center).T

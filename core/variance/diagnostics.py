"""Whether to believe a fitted cluster: the method assumes that it is roughly normal, and stands apart."""

import math
from itertools import combinations_with_replacement

import numpy as np

from ..numerics import kurtosis_kept
from ..types import Floats
from .ellipsoid_fit import FLAT, Fit
from .growing_window import FULL_DEPTH

CLOSE_NEIGHBOUR = "Another cluster is too close: the density between the two stays high, so σ may be wrong."
NOT_NORMAL = "The cluster is far from normal, or is several that overlap, so σ and its interval may be wrong."

# Between normal clusters 2(σ₁ + σ₂) apart the density falls to 27% of the peak; at 2.5 to 9%, and at 3 to 2%.
_SHALLOW_VALLEY = 0.13


def cautions_for(fit: Fit, *, cut_short: bool) -> tuple[str, ...]:
    """`cut_short` is whether other points ended the plateau early: the only sign of them in a small cluster."""
    close = _valley(fit) > _SHALLOW_VALLEY or (cut_short and fit.held.evidence < 50)
    return (CLOSE_NEIGHBOUR,) * close + (NOT_NORMAL,) * (_has_heavy_tails(fit) or _is_misshapen(fit))


def has_no_tails(fit: Fit) -> bool:
    """Whether the points end at an edge, where a normal cluster would surely go on."""
    edge = math.sqrt(fit.dimensions) + FULL_DEPTH - fit.reach
    count, expected = fit.shell(edge, edge + 0.8)
    return expected > 10 * fit.held.count / fit.held.evidence and count < 0.1 * expected


def _outward_pull(fit: Fit) -> Floats:
    """The mean direction of the points in the tails and just beyond."""
    depth = fit.distances - math.sqrt(fit.dimensions)
    shell = (depth > 0.8) & (depth < 2.3)
    weights = fit.data.weights[shell]
    return weights / weights.sum() @ (fit.whitened[shell] / fit.distances[shell, None])


def _valley(fit: Fit) -> float:
    """The lowest density on the way out toward the neighbours, as a share of the density at the centre."""
    pull = _outward_pull(fit)
    if not pull.any():
        return 0.0
    along = fit.whitened @ pull / np.linalg.norm(pull)
    tube = fit.distances**2 - along**2 <= (math.sqrt(fit.dimensions) + 0.5) ** 2
    along, weights = along[tube], fit.data.weights[tube]
    slabs = [weights @ (np.abs(along - middle) <= 0.3) for middle in np.arange(1, 3.6, 0.25)]
    return float(min(slabs)) / (fit.count * math.erf(0.3 / math.sqrt(2)))


def _has_heavy_tails(fit: Fit) -> bool:
    """Whether too many points lie outside and thin out with distance, where a neighbour's would thicken."""
    inner, outer, beyond = (fit.shell(*edges)[0] for edges in [(0, 0.5), (0.5, 1), (1, 2)])
    return fit.is_crowded(1) and outer < 1.2 * inner and beyond < 0.8 * (inner + outer)


def _is_misshapen(fit: Fit) -> bool:
    """Whether any skewness or excess kurtosis on the three longest axes is beyond chance, and enough to matter."""
    data, inside = fit.data, fit.inside
    weights = data.weights[inside] / data.weights[inside].sum()
    offsets = data.points[inside] - weights @ data.points[inside]
    variances, axes = np.linalg.eigh(fit.held.covariance)
    z = offsets @ axes[:, variances > FLAT * fit.held.spread][:, :-4:-1]
    z = (z / np.sqrt(weights @ z**2)).T
    # Each feature has mean 0 for a normal cluster, and is blind to errors in the fitted centre and scale.
    features = [
        z[i] * z[j] * z[k] - (i == j) * z[k] - (i == k) * z[j] - (j == k) * z[i]
        for i, j, k in combinations_with_replacement(range(len(z)), 3)
    ]
    kept = kurtosis_kept(fit.dimensions, fit.reach)
    for squares, dimensions in [*((axis**2, 1) for axis in z), ((z**2).mean(axis=0), len(z))]:
        features.append(squares**2 - kept * (1 + 2 / dimensions) * (2 * squares - 1))
    table = np.array(features)
    means = table @ weights
    effects = np.abs(means) / np.sqrt((table - means[:, None]) ** 2 @ weights + 1e-12)
    evidence = fit.held.evidence
    return float(effects.max()) > max(4 / math.sqrt(evidence), 0.1) + (10 + fit.dimensions) / evidence

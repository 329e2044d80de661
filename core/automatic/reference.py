"""Has a cloud more structure than reference data of the same size and covariance that hold no groups?

The idea is that of the gap statistic and of SigClust, with normal and uniform references.
"""

from collections.abc import Callable

import numpy as np

from ..numerics import nearest_others, seeded, squared_lengths
from ..progress import Progress, ignore_progress
from ..scores import silhouettes
from ..types import Floats
from .division import sharpen, ward, ward_cuts
from .prepare import tame
from .tuning import FEW, LOCAL_ROWS, MANY, MORE_CLUSTERS, NEARLY_ALL, REFERENCES, SIGNIFICANCE


def has_groups(points: Floats, *, is_whole: bool, progress: Progress = ignore_progress) -> bool:
    """Whether points in random order beat normal reference data, and are not just an evenly filled shape.

    Bars, discs and arcs beat a normal cloud too, but have no outskirts. A cloud without outskirts must beat uniform
    data as well. Bent shapes can do even that, so it must not be hollow, and it must be the whole table: next to a
    valley that was found, a second one is what it would take.
    """
    points = points[:LOCAL_ROWS]
    if len(points) < MANY:
        return False
    points = points - points.mean(axis=0)
    spreads = np.linalg.svd(points, compute_uv=False) / np.sqrt(len(points) - 1)
    shape, rng = (REFERENCES, len(points), len(spreads)), seeded()
    normal, uniform = spreads * rng.standard_normal(shape), spreads * np.sqrt(12) * (rng.random_sample(shape) - 0.5)

    def beats(references: Floats, score: Callable[[Floats], float]) -> bool:
        chance = []
        for reference in references:
            progress(0)
            chance.append(score(reference))
        return bool(score(points) > np.mean(chance) + SIGNIFICANCE * np.std(chance, ddof=1))

    def is_clumpier(references: Floats) -> bool:
        return beats(references, _variance_kept) or beats(references, _best_silhouette)

    half_way = np.mean([_outskirts(reference) for reference in (*normal, *uniform)])
    if _outskirts(points) > half_way and beats(uniform, _outskirts):
        return is_clumpier(normal)
    return is_whole and not _is_hollow(points) and is_clumpier(uniform) and is_clumpier(normal)


def _outskirts(points: Floats) -> float:
    """How far the outermost points lie beyond the typical one, as the logarithm of a ratio of distances."""
    typical, outer = np.quantile(np.linalg.norm(points - points.mean(axis=0), axis=1), [0.5, NEARLY_ALL])
    return float(np.log(outer / typical))


def _variance_kept(points: Floats) -> float:
    """The share of the variance that survives sharpening. One cloud shrinks to its centre, and groups stay apart."""
    tamed = tame(points)
    return float(sharpen(tamed).var(axis=0).sum() / tamed.var(axis=0).sum())


def _best_silhouette(points: Floats) -> float:
    tamed = tame(points)
    return float(silhouettes(tamed, ward_cuts(ward(sharpen(tamed)), len(points), MORE_CLUSTERS // 2)).max())


def _is_hollow(centred: Floats) -> bool:
    """Whether the points bend round their own mean, so that it is twice as far from them as they are apart."""
    spacing = np.median(nearest_others(centred, 2 * FEW)[1][:, -1])
    return bool(np.sort(squared_lengths(centred))[2 * FEW - 1] > 2**2 * spacing)

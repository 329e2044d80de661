"""Has a cloud more structure than reference data that hold no groups?

The idea is that of the gap statistic. The references have the cloud's size and covariance, and are uniform, normal or
a blend of the two, to match its kurtosis.
"""

import numpy as np

from ..numerics import nearest_others, seeded, squared_lengths
from ..progress import Progress, ignore_progress
from ..scores import silhouettes
from ..types import Floats
from .division import sharpen, ward, ward_cuts
from .prepare import tame
from .tuning import FEW, LOCAL_ROWS, MANY, MORE_CLUSTERS, REFERENCES, SIGNIFICANCE


def has_groups(points: Floats, *, is_whole: bool, progress: Progress = ignore_progress) -> bool:
    """Whether points in random order beat the references. They are the whole table, or a cluster that valleys bound."""
    points = points[:LOCAL_ROWS]
    if len(points) < MANY:
        return False
    points = points - points.mean(axis=0)
    lengths = np.linalg.svd(points, compute_uv=False)[: len(points) - 1]
    # If independent axes all had this kurtosis, the squared distance from the mean would vary as it does. The kurtosis
    # is 9/5 for uniform axes and 3 for normal ones.
    kurtosis = 1 + squared_lengths(points).var() / np.sum((lengths**2 / len(points)) ** 2)
    flatness = float(np.interp(kurtosis, [9 / 5, 3], [1, 0]))
    # An evenly filled shape beats the references just by being bent. In a plane the valley test is the better judge.
    if flatness > 0.5 and ((not is_whole and points.shape[1] <= 2) or _is_hollow(points)):
        return False
    rng, chance = seeded(), []
    for index in range(REFERENCES):
        progress(index / REFERENCES)
        shape = len(points), len(lengths)
        uniform, normal = np.sqrt(3) * rng.uniform(-1, 1, shape), rng.standard_normal(shape)
        # The excess kurtosis of a blend goes with the fourth power of its uniform part.
        blend = flatness**0.25 * uniform + np.sqrt(1 - np.sqrt(flatness)) * normal
        # Exactly the cloud's covariance: a sample's own error would make the references longer, and so easier to cut.
        left, _, right = np.linalg.svd(blend - blend.mean(axis=0), full_matrices=False)
        chance.append(_clumpiness(left @ right * lengths))
    # Chance gaps count for more in a flat cloud, which gives its score a longer tail.
    return bool(_clumpiness(points) > np.mean(chance) + (SIGNIFICANCE + flatness) * np.std(chance, ddof=1))


def _clumpiness(points: Floats) -> float:
    """The mean Silhouette of the first few cuts of Ward's tree, before and after sharpening.

    The mean varies much less by chance than the best does, which makes for a far more powerful test.
    """
    tamed = tame(points)
    sharpened = sharpen(tamed)
    cuts = ward_cuts(ward(sharpened), len(points), MORE_CLUSTERS // 2)
    return float(np.mean([silhouettes(each, cuts) for each in (tamed, sharpened)]))


def _is_hollow(centred: Floats) -> bool:
    """Whether the points bend round their own mean, so that it is twice as far from them as they are apart."""
    spacing = np.median(nearest_others(centred, 2 * FEW)[1][:, -1])
    return bool(np.sort(squared_lengths(centred))[2 * FEW - 1] > 2**2 * spacing)

"""Has a cloud more structure than reference data that hold no groups?

The idea is that of the gap statistic. The references have the cloud's size and covariance, and are uniform, normal or
a blend of the two, to match its kurtosis.
"""

from collections.abc import Callable

import numpy as np

from ..numerics import nearest_others, seeded, squared_lengths
from ..progress import Progress, ignore_progress
from ..scores import silhouettes
from ..types import Floats
from .division import sharpen, ward, ward_cuts
from .prepare import tame
from .tuning import FEW, LOCAL_ROWS, MANY, MORE_CLUSTERS, NEARLY_ALL, REFERENCES, RESOLUTION, SIGNIFICANCE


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
    rng = seeded()
    references = [_reference(len(points), lengths, flatness, rng) for _ in range(REFERENCES)]

    def beats(score: Callable[[Floats], float], deviations: float) -> bool:
        progress(0)
        chance = [score(reference) for reference in references]
        # Chance gaps count for more in a flat cloud, which gives its scores a longer tail.
        return bool(score(points) > np.mean(chance) + (deviations + flatness) * np.std(chance, ddof=1))

    # In a small table, groups that overlap much show only as skew or as uneven density. That is worth a division where
    # the alternative is no answer at all. Further scores are further chances, so they have to be plainer.
    if is_whole and (beats(_skewness, SIGNIFICANCE + 1) or beats(_crowding, SIGNIFICANCE + 1)):
        return True
    return beats(_clumpiness, SIGNIFICANCE)


def _reference(n_points: int, lengths: Floats, flatness: float, rng: np.random.RandomState) -> Floats:
    """A cloud without groups, whose singular values are `lengths`."""
    shape = n_points, len(lengths)
    # The excess kurtosis of a blend goes with the fourth power of its uniform part.
    blend = flatness**0.25 * np.sqrt(3) * rng.uniform(-1, 1, shape)
    blend += np.sqrt(1 - np.sqrt(flatness)) * rng.standard_normal(shape)
    # A sample's own error in the covariance would make the references longer, and so easier to cut.
    left, _, right = np.linalg.svd(blend - blend.mean(axis=0), full_matrices=False)
    return left @ right * lengths


def _skewness(points: Floats) -> float:
    """The cube root of Mardia's skewness, on as many principal axes as the points can fill, with tails tamed."""
    tamed = tame(points)
    axes, lengths, _ = np.linalg.svd(tamed - tamed.mean(axis=0), full_matrices=False)
    # Whitening an axis with no spread of its own would blow up rounding error.
    n_axes = min(MANY, len(points) // MANY, np.count_nonzero(lengths > np.sqrt(RESOLUTION) * lengths[0]))
    white = tame(axes[:, :n_axes] * np.sqrt(len(points)))
    white -= white.mean(axis=0)
    moments = np.einsum("ni,nj,nk->ijk", white, white, white) / len(white)
    return float(np.cbrt(np.vdot(moments, moments)) / squared_lengths(white).mean())


def _crowding(points: Floats) -> float:
    """The mean logarithm of the density at the points, which is least for a given covariance in a normal cloud."""
    tamed = tame(points)
    return float(-np.log(nearest_others(tamed, 2 * FEW)[1][:, FEW - 1 :] / tamed.var(axis=0).sum()).mean())


def _clumpiness(points: Floats) -> float:
    """The mean Silhouette of the first few cuts of Ward's tree, before and after sharpening.

    The mean varies much less by chance than the best does, which makes for a far more powerful test.
    """
    tamed = tame(points)
    sharpened = sharpen(tamed)
    cuts = ward_cuts(ward(sharpened), len(points), MORE_CLUSTERS // 2)
    return float(np.mean([silhouettes(each, cuts) for each in (tamed, sharpened)]))


def _is_hollow(centred: Floats) -> bool:
    """Whether the points bend round their own mean, so that it is twice as far from them as nearly any are apart."""
    spacing = np.quantile(nearest_others(centred, 2 * FEW)[1][:, -1], NEARLY_ALL)
    return bool(np.sort(squared_lengths(centred))[2 * FEW - 1] > 2**2 * spacing)

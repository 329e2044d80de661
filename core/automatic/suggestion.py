"""Which divisions to suggest: those up to the best Silhouette, in clusters that beat reference data without groups."""

import math
from functools import cache

import numpy as np

from ..numerics import nearest_others, seeded, squared_lengths
from ..progress import Progress, part_of
from ..scores import silhouette_samples
from ..types import Bools, Floats, Ints
from .prepare import tame
from .tuning import (
    FEW,
    FIRST_SIZE,
    LOCAL_ROWS,
    MANY,
    NEARLY_ALL,
    PLAIN_SILHOUETTE,
    REFERENCES,
    RESOLUTION,
    SAMPLE_SIZE,
    SHARPENING_STEPS,
    SIGNIFICANCE,
)


def divisions_to_keep(
    points: Floats, is_outlier: Bools, labels: Ints, divisions: list[Ints], progress: Progress
) -> list[int]:
    """The indices of the divisions to suggest. Each is given as the points that it parts from the rest of a cluster.

    `labels` are the clusters that valleys part. Ties must be spread, or cutting between every two values scores best.
    """
    cuts, within = [labels], [labels.item(division[0]) for division in divisions]
    for division in divisions:
        cuts.append(cuts[-1].copy())
        cuts[-1][division] = cuts[-1].max() + 1
    some = slice(SAMPLE_SIZE // 2)
    sharpened = _sharpened(tame(points[some]), labels[some])
    scores = np.nan_to_num([silhouette_samples(sharpened, cut[some]) for cut in cuts], nan=-1)
    # Peeling off a few remote rows scores well but says little, so the rest is treated as the whole table.
    whole = next((label for label in set(within) if np.mean(labels == label) > NEARLY_ALL), None)

    @cache
    def holds_groups(label: int) -> bool:
        done = holds_groups.cache_info().currsize
        told = part_of(progress, done / len(set(within)), (done + 1) / len(set(within)))
        return _beats_references(points[(labels == label) & ~is_outlier], told, is_beside_valley=label != whole)

    first = within.index(whole) + 1 if whole is not None and holds_groups(whole) else 0
    best = first + _best_cut(scores[first:])

    def is_worth_dividing(label: int) -> bool:
        if label == whole:
            return holds_groups(label)
        is_own = labels[some] == label
        pieces = np.unique(cuts[best][some][is_own], return_counts=True)[1]
        silhouette = scores[best, is_own].mean() if is_own.any() else 0
        if silhouette > PLAIN_SILHOUETTE and pieces.min() >= FIRST_SIZE:
            return True
        # In a plane the valley test misses little, so weak groups there are mostly skew.
        return (silhouette > 0.5 or not _is_planar(points[(labels == label) & ~is_outlier])) and holds_groups(label)

    passed = {label for label in sorted(set(within[:best])) if is_worth_dividing(label)}
    return [index for index in range(best) if within[index] in passed]


def _sharpened(points: Floats, labels: Ints) -> Floats:
    """Move each point a few times to the mean of its original neighbours, leaving out those with another label."""
    own = np.arange(len(points))[:, None]
    k = min(round(math.sqrt(len(points))), len(points) // 2) - 1
    if k < 1:
        return points
    near = np.hstack([own, nearest_others(points, k)[0]])
    near = np.where(labels[near] == labels[own], near, own)
    for _ in range(SHARPENING_STEPS):
        points = np.einsum("ijk->ik", points.take(near, axis=0)) / (k + 1)
    return points


def _best_cut(scores: Floats) -> int:
    """The cut whose points' Silhouettes are highest, or past the first few an earlier one within a standard error."""
    best = int(scores.mean(axis=1).argmax())
    shortfalls = scores[best] - scores
    is_as_good = shortfalls.mean(axis=1) <= shortfalls.std(axis=1) / math.sqrt(scores.shape[1])
    return max(int(is_as_good.argmax()), min(best, FEW - 1))


def _beats_references(points: Floats, progress: Progress, *, is_beside_valley: bool) -> bool:
    """Whether points in random order are more crowded and asymmetric than clouds that hold no groups.

    As in the gap statistic, the references have the points' number and covariance. They are uniform, normal or a blend
    of the two, to match the kurtosis. The two scores are added, since in few rows each is often just short.
    """
    points = points[:LOCAL_ROWS]
    if len(points) < MANY:
        return False
    points = points - points.mean(axis=0)
    lengths = np.linalg.svd(points, compute_uv=False)[: len(points) - 1]
    flatness = flatness_of(points)
    # An evenly filled shape beats the references just by being bent.
    if flatness > 0.5 and ((is_beside_valley and _is_planar(points)) or _is_hollow(points)):
        return False
    rng, chance = seeded(), np.empty((REFERENCES, 2))
    for index in range(REFERENCES):
        progress(index / REFERENCES)
        chance[index] = _scores(_reference(len(points), lengths, flatness, rng))
    weights = 1 / chance.std(axis=0)
    score, by_chance = _scores(points) @ weights, chance @ weights
    # A flat cloud may be flatter than its kurtosis shows, and so more crowded than its references.
    return bool(score > by_chance.mean() + (SIGNIFICANCE + flatness / 2) * by_chance.std(ddof=1))


def flatness_of(points: Floats) -> float:
    """From 0 for a cloud with the kurtosis of a normal one or more, to 1 for that of a uniform one or less."""
    centred = points - points.mean(axis=0)
    covariance = centred.T @ centred / len(points)
    # If independent axes all had this kurtosis, the squared distance from the mean would vary as it does.
    kurtosis = 1 + squared_lengths(centred).var() / np.vdot(covariance, covariance)
    return float(np.interp(kurtosis, [9 / 5, 3], [1, 0]))


def _reference(n_points: int, lengths: Floats, flatness: float, rng: np.random.RandomState) -> Floats:
    """A cloud without groups, whose singular values are `lengths`."""
    shape = n_points, len(lengths)
    # The excess kurtosis of a blend goes with the fourth power of its uniform part.
    blend = flatness**0.25 * np.sqrt(3) * rng.uniform(-1, 1, shape)
    blend += np.sqrt(1 - np.sqrt(flatness)) * rng.standard_normal(shape)
    # A sample's own error in the covariance would change its entropy.
    left, _, right = np.linalg.svd(blend - blend.mean(axis=0), full_matrices=False)
    return left @ right * lengths


def _scores(points: Floats) -> Floats:
    """Crowding and asymmetry, with the tails tamed: heavy tails are no sign of groups."""
    tamed = tame(points)
    tamed -= tamed.mean(axis=0)
    return np.array([_crowding(tamed / np.linalg.norm(tamed)), _asymmetry(tamed)])


def _crowding(points: Floats) -> float:
    """The mean log density at the points, from their √n neighbours. For its covariance a normal cloud has the least.

    The nearest neighbour is left out, as its distance is the noisiest.
    """
    return float(-np.log(nearest_others(points, round(math.sqrt(len(points))))[1][:, 1:]).mean())


def _asymmetry(centred: Floats) -> float:
    """How far the points are from their own reflection in the mean, by a Gaussian kernel's mean discrepancy.

    They are whitened, on as many principal axes as they can fill. The cube root makes the score about normal.
    """
    axes, lengths, _ = np.linalg.svd(centred, full_matrices=False)
    # Whitening an axis with no spread of its own would blow up rounding error.
    n_axes = min(MANY, len(centred) // (2 * FEW), int(np.sum(lengths > np.sqrt(RESOLUTION) * lengths[0])))
    white = axes[:, :n_axes] * np.sqrt(len(centred) / n_axes)
    products, squares = 2 * white @ white.T, np.add.outer(squared_lengths(white), squared_lengths(white))
    return float(np.cbrt(np.mean(np.exp(products - squares) - np.exp(-products - squares))))


def _is_planar(points: Floats) -> bool:
    """Whether two principal axes hold nearly all the variance."""
    variances = np.linalg.svd(points - points.mean(axis=0), compute_uv=False) ** 2
    return bool(variances[:2].sum() >= NEARLY_ALL * variances.sum())


def _is_hollow(centred: Floats) -> bool:
    """Whether the points bend round their own mean, so that it is twice as far from them as nearly any are apart."""
    spacing = np.quantile(nearest_others(centred, 2 * FEW)[1][:, -1], NEARLY_ALL)
    return bool(np.sort(squared_lengths(centred))[2 * FEW - 1] > 2**2 * spacing)

"""Labels for the clusters around a start, when the caller has none.

Small cells are merged for as long as one normal cluster describes two of them as well. That tells apart whatever has a
clear gap. Clusters that touch need shares, so the start's cluster is then tried with its neighbour as one, and as two.
"""

import math
from dataclasses import replace

import numpy as np

from ..numerics import centroids, compact, mean_and_scatter, nearest, squared_distances, systematic_sample
from ..progress import Progress
from ..types import Floats, Ints
from .diagnostics import FEWEST_POINTS, has_valley, shape_cautions
from .local_sample import LocalSample
from .mixture import Mixture, expect, maximise
from .sharing import Sharing, share_out, smooth, without_outliers

_MOST_AXES = 6
_MOST_CELLS = 48
_MOST_CHANGES = 10
_TRIAL_STEPS = 25
_LEAST_GAP = 1.3  # in σ₁ + σ₂. Closer normals are more likely one cluster that is skewed or has long tails.


def find_labels(data: LocalSample, start: Floats, progress: Progress) -> Ints:
    order = np.argsort(squared_distances(data.points, start))
    data = _on_few_axes(data)
    codes = _merged(data, _cells(data, order))
    bodies = [without_outliers(data, codes == code) for code in range(codes.max() + 1)]
    shares = np.array([body for body in bodies if _has_a_shape(data, body.astype(np.float64))], dtype=np.float64)
    if not len(shares):
        return codes
    for change in range(_MOST_CHANGES):
        progress(change / _MOST_CHANGES)
        sharing = share_out(data, shares, _TRIAL_STEPS)
        is_held = sharing.shares.sum(axis=0) > 0.5
        own = int(sharing.shares[:, order[is_held[order].argmax()]].argmax())
        around = [own, *sharing.neighbours(own)]
        changed = _joined(sharing, around)
        changed = _split(sharing, around) if changed is None else changed
        if changed is None:
            break
        shares = changed
    found, cloud = sharing.shares.argmax(axis=0), _cloud(sharing, own)
    # Enough normals fit any shape. More than two with no valley between them are one cluster that is not normal.
    found[np.isin(found, cloud) & (len(cloud) > 2)] = own
    return compact(np.where(is_held, codes.max() + 1 + found, codes))


def _has_a_shape(data: LocalSample, shares: Floats) -> bool:
    """Whether there are enough points to fit a covariance to, without it closing around a chance few."""
    return bool(shares @ data.weights >= FEWEST_POINTS and shares.sum() >= 4 * data.points.shape[1])


def _cloud(sharing: Sharing, own: int) -> list[int]:
    """The clusters that can be reached from this one without crossing a valley."""
    reached = [own]
    for k in reached:
        reached += [to for to in sharing.neighbours(k) if to not in reached and not has_valley(sharing, k, to, 2)]
    return reached


def _on_few_axes(data: LocalSample) -> LocalSample:
    if data.points.shape[1] <= _MOST_AXES:
        return data
    body = data.points[without_outliers(data, np.ones(len(data.points), dtype=bool))]
    center, scatter = mean_and_scatter(body, np.ones(len(body)))
    return replace(data, points=np.asfortranarray((data.points - center) @ np.linalg.eigh(scatter)[1][:, -_MOST_AXES:]))


def _cells(data: LocalSample, order: Ints) -> Ints:
    """A few steps of k-means, with smaller cells toward the start. `order` has the rows from there outward."""
    n = len(order)
    places = data.points[order[np.unique(systematic_sample(1 / (np.arange(n) + 300), min(1 + n // 8, _MOST_CELLS)))]]
    for _ in range(4):
        codes = compact(nearest(data.points, places))
        places = centroids(data.points, np.ones(n), codes)
    return codes


def _merged(data: LocalSample, cells: Ints) -> Ints:
    """Merge the pair that costs the least likelihood, until all are one, and keep the best partition."""
    d, members = data.points.shape[1], (cells == np.arange(cells.max() + 1)[:, None]).astype(np.float64)
    fitted, evidence = maximise(data.points, members * data.weights), data.evidence(members)
    counts, centers = fitted.counts, fitted.centers
    balls = fitted.covariances.trace(0, 1, 2) / d
    # A few points that happen to lie in a line must not make a cell that nothing can join.
    added = data.rounding + (balls / evidence + 1e-6 * balls + 1e-12 * (balls.max() or 1))[:, None]
    covariances = fitted.covariances + added[:, None] * np.eye(d)

    def union(i: int) -> tuple[Mixture, Floats]:
        """Cell i joined with each cell, and the log likelihood that the two lose by it, less the allowance."""
        part, gaps = (counts / (counts + counts[i]))[:, None, None], (centers - centers[i])[:, :, None]
        between = gaps * gaps.transpose(0, 2, 1)
        joint = part * covariances + (1 - part) * covariances[i] + part * (1 - part) * between
        inverse, volume = np.linalg.inv(joint), np.linalg.slogdet(joint)[1]
        loss = -_allowance(d, evidence + evidence[i])
        for share, own, weight in ((part, covariances, evidence), (1 - part, covariances[i], evidence[i])):
            misfit = (inverse * (own + (1 - share) ** 2 * between)).sum(axis=(1, 2)) - d
            loss += weight * (np.log(share.ravel()) + (volume - np.linalg.slogdet(own)[1] + misfit) / 2)
        loss[(group != np.arange(len(group))) | (group == i)] = math.inf
        return Mixture(counts + counts[i], centers[i] + (part * gaps)[:, :, 0], joint), loss

    group, best, debts = np.arange(len(counts)), np.arange(len(counts)), np.zeros(len(counts))
    losses = np.array([union(i)[1] for i in range(len(group))])
    for _ in group[1:]:
        i, j = divmod(int(losses.argmin()), len(group))
        joined = union(i)[0]
        counts[i], centers[i], covariances[i] = joined.counts[j], joined.centers[j], joined.covariances[j]
        evidence[i] += evidence[j]
        group[group == j] = i
        # A merge that loses is kept only if later ones make up for it.
        debts[i] = max(0, debts[i] + debts[j] + losses[i, j])
        if not debts[i]:
            best[group == i] = i
        losses[j] = losses[:, j] = math.inf
        losses[i] = losses[:, i] = union(i)[1]
    return compact(best[cells])


def _allowance(d: int, evidence: Floats) -> Floats:
    """The log likelihood that one more cluster must gain: half the log of the count for each parameter (BIC)."""
    return (d + 1) * (d + 2) / 4 * np.log(evidence)


def _joined(sharing: Sharing, around: list[int]) -> Floats | None:
    """The shares with one of these clusters joined to a neighbour, if the two are one."""
    touching = ((k, other) for k in range(len(sharing.shares)) for other in sharing.neighbours(k))
    pairs = {(min(pair), max(pair)) for pair in touching if set(pair) & set(around)}
    for pair in sorted(pairs, key=lambda pair: -sharing.overlaps(pair[0])[pair[1]]):
        if not _are_two(sharing, *pair):
            return np.vstack([np.delete(sharing.shares, pair, axis=0), sharing.shares[list(pair)].sum(axis=0)])
    return None


def _split(sharing: Sharing, around: list[int]) -> Floats | None:
    """The shares with one of these clusters cut across one of its two longest axes, if it is two."""
    data = sharing.data
    for k in around:
        own = sharing.shares[k]
        rows = np.flatnonzero(own > 1e-3)
        part = data.only(rows, own[rows])
        for axis in np.linalg.eigh(sharing.clusters.covariances[k])[1].T[:-3:-1]:
            along = (part.points - sharing.clusters.centers[k]) @ axis
            # The smaller of two clusters skews the whole toward itself, so the cut moves that way.
            side = along * (part.weights @ along**2) > 1.3 * (part.weights @ along**3)
            sides = np.array([side, ~side], dtype=np.float64)
            if not all(_has_a_shape(part, half) for half in sides):
                continue
            pair = share_out(part, sides, _TRIAL_STEPS)
            if _are_two(pair, 0, 1):
                halves = np.zeros((2, len(own)))
                halves[:, rows] = pair.shares * own[rows]
                return np.vstack([np.delete(sharing.shares, k, axis=0), halves])
    return None


def _are_two(sharing: Sharing, k: int, other: int) -> bool:
    """Whether two clusters fit better than one on the axis between them, and have a valley or are both normal."""
    data, shares = sharing.data, sharing.shares[[k, other]]
    if not all(_has_a_shape(data, own) for own in shares):
        return False
    along, held = sharing.toward(k, other)[:, None], shares * data.weights
    evidence, both = data.evidence(shares), held.sum(axis=0)
    two, one = (smooth(maximise(along, weights), np.ones(len(weights)), np.zeros(1)) for weights in (held, both[None]))
    gain = evidence.sum() * np.average(expect(along, two)[1] - expect(along, one)[1], weights=both)
    # The axis was chosen to look good, which is worth up to 1 for each column.
    if gain < _allowance(1, evidence.sum()) + data.points.shape[1] - 1:
        return False
    is_apart = bool(np.ptp(two.centers) > _LEAST_GAP * np.sqrt(two.covariances).sum())
    return is_apart and (has_valley(sharing, k, other, 2) or not any(shape_cautions(data, own) for own in shares))

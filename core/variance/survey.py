"""One fit of all the labelled clusters, from which each one's estimate is read, whatever the start."""

from dataclasses import dataclass

import numpy as np

from ..numerics import compact
from ..progress import Progress
from ..types import Floats, Ints
from .diagnostics import Caution, Reason, agreement, has_valley, reason_against, shape_cautions
from .local_sample import LocalSample, draw, sample_size, weight_nearer
from .pooled_centres import spread_of
from .sharing import Sharing, share_out, without_outliers

MOST_FITTED = 40  # more than are shown, so that those have their neighbours
_CLOSE_AGREEMENT = 0.65
_MOST_OVERLAP = 0.4  # Normal clusters 1.5 (σ₁ + σ₂) apart overlap by up to about 0.2.


@dataclass(frozen=True)
class Estimate:
    """Cluster `k` of a sharing."""

    sharing: Sharing
    k: int
    cautions: tuple[Caution, ...]


@dataclass(frozen=True)
class Survey:
    """The labels in `fitted`, with their points as labelled and as shared, and why other labels have no part."""

    data: LocalSample
    codes: Ints
    fitted: list[int]
    refused: dict[int, Reason]
    fits: tuple[Sharing, Sharing] | None

    def estimate(self, label: int, *, is_given: bool) -> Estimate | Reason:
        """A label that the caller did not give needs stronger evidence of its border."""
        if self.fits is None or label in self.refused:
            return self.refused[label]
        data, (labelled, shared), k = self.data, self.fits, self.fitted.index(label)
        members, cautions = self.codes == label, shape_cautions(data, shared.shares[k])
        is_normal, seen = not cautions, members & shared.shares.any(axis=0)
        if not all(has_valley(shared, k, other, 0 if is_given else 3) for other in shared.neighbours(k)):
            cautions.add(Caution.NO_VALLEY)
        if data.weights @ (members & ~seen) > 0.03 * data.weights @ members + 2:
            cautions.add(Caution.LONG_TAILS)
        # Shares assume normal clusters. Where that fails they drift from the labels, which are then the better guide.
        common = agreement(data.weights, shared.shares[k], members)
        if common < (_CLOSE_AGREEMENT if cautions else 0.5) or shared.overlaps(k).sum() > _MOST_OVERLAP:
            return Estimate(labelled, k, (Caution.BLENDED,))
        if not is_normal:
            return Estimate(labelled, k, tuple(sorted(cautions - {Caution.NO_VALLEY})))
        ratio = spread_of(data.points[seen], data.weights[seen]).covariance.trace() / shared.spread(k)
        if is_given and (common < _CLOSE_AGREEMENT or not 1.2**-2 < ratio < 1.2**2):
            cautions.add(Caution.OTHER_POINTS)
        return Estimate(shared, k, tuple(sorted(cautions)))


def largest(codes: Ints, weights: Floats, most: int) -> list[int]:
    sizes = np.bincount(codes, weights)
    return [int(label) for label in np.argsort(-sizes, kind="stable")[:most] if sizes[label] > 0]


def sample_labelled(points: Floats, weights: Floats, codes: Ints, labels: list[int], progress: Progress) -> LocalSample:
    """About equally many rows of each of these labels, and of all the others together."""
    size = sample_size(points.shape[1])
    if np.count_nonzero(weights) <= size:
        return draw(points, weights, None, codes)
    parts = np.full(codes.max() + 1, len(labels))
    parts[labels] = np.arange(len(labels))
    parts = compact(parts[codes])
    sizes, each = np.bincount(parts, weights), size / max(len(labels), 3)
    rates = each / sizes[parts].clip(min=1e-300)
    # A thinly sampled neighbour would put a few heavy rows into a small cluster, so its surroundings are kept too.
    for part in np.flatnonzero(sizes[: len(labels)] < sizes.max() / 20):
        progress(0.0)
        center = np.average(points[parts == part], axis=0, weights=weights[parts == part])
        nearer = weight_nearer(points, weights, center).clip(min=sizes[part])
        rates = np.maximum(rates, min(each, sizes[part]) / nearer)
    return draw(points, weights, rates, codes)


def survey(data: LocalSample, codes: Ints, labels: list[int], progress: Progress) -> Survey:
    """`codes` has the label of each of the sample's points."""
    bodies, refused = {}, {}
    for label in labels:
        progress(0.0)
        members = codes == label
        body = without_outliers(data, members) if members.any() else members
        if reason := reason_against(data, body):
            refused[label] = reason
        else:
            bodies[label] = body
    # A cluster that no normal describes keeps its points. Those of a tiny cluster may be another's tail.
    is_free = ~np.isin(codes, [label for label, reason in refused.items() if reason is not Reason.TOO_FEW])
    shares = np.array(list(bodies.values()), dtype=np.float64)
    fits = (share_out(data, shares, 1), share_out(data, shares, is_free=is_free, progress=progress)) if bodies else None
    return Survey(data, codes, list(bodies), refused, fits)

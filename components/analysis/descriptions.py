"""A sentence for each cluster, from the columns that set it apart most, in the table's own units."""

from dataclasses import dataclass

import numpy as np

from meanshift_lab.components.analysis.categories import Breakdown, breakdowns
from meanshift_lab.components.analysis.traits import HIGH, KINDS, MIDDLING, SPREAD, contrasts
from meanshift_lab.components.model import (
    RUN,
    Clustering,
    Request,
    cached_on,
    clustering,
    column_name,
    dataset,
    row_weights,
)
from meanshift_lab.components.words import amount, clipped, count, number, percent
from meanshift_lab.core.numerics import quantiles
from meanshift_lab.core.types import Floats

MOST_TRAITS = 3
_WEAKEST = 0.3
_WEAKEST_BESIDE_THE_FIRST = 0.5


@dataclass(frozen=True)
class Description:
    sentence: str
    """The cluster's size, and the clustered columns that set it apart."""
    also: str
    """What else it stands out in, among the columns that were not clustered. It may be empty."""


@cached_on(*RUN)
def descriptions(request: Request) -> list[Description]:
    run, found, by_text = (
        clustering(request).run,
        contrasts(request.during(0, 0.4)),
        breakdowns(request.during(0.4, 0.6)),
    )
    n_rows, described = np.bincount(run.labels, minlength=len(run.sizes)), []
    for cluster, strengths in enumerate(found.strengths):
        request.progress(0.6 + 0.4 * cluster / len(found.strengths))
        order = np.argsort(-strengths, kind="stable")
        clustered = order[found.is_clustered[order] & (strengths[order] > 0)][:MOST_TRAITS]
        least = max(_WEAKEST, _WEAKEST_BESIDE_THE_FIRST * strengths[clustered].max(initial=0))
        main = [*clustered[:1], *clustered[1:][strengths[clustered[1:]] >= least]]
        others = order[(~found.is_clustered & found.is_beyond_chance[cluster] & (strengths >= _WEAKEST))[order]]
        traits, also = (
            [_trait(request, cluster, found.positions[at], KINDS[found.kinds[cluster, at]]) for at in columns]
            for columns in (main, others[: MOST_TRAITS - 1])
        )
        also = [*[_commoner(each, cluster) for each in by_text if each.is_over[cluster].any()][:MOST_TRAITS], *also]
        size = count(n_rows[cluster], "row") + (
            "" if run.weights is None else f" of weight {amount(run.sizes[cluster])}"
        )
        nothing = (
            "no column sets them apart" if len(run.sizes) > 1 else "all in one cluster, with no other to set it against"
        )
        described.append(
            Description(f"{size}: {', '.join(traits) or nothing}.", f"Also: {'; '.join(also)}." * bool(also))
        )
    return described


def _trait(request: Request, cluster: int, position: int, kind: str) -> str:
    """The cluster's median against that of all the other rows, or whatever else shows the difference."""
    source, weights = dataset(request), row_weights(request)
    name, values = clipped(column_name(source.frame, position)), source.numbers(position)
    is_known, is_own = np.isfinite(values) & (weights > 0), clustering(request).run.labels == cluster
    own, rest = ((values[rows], weights[rows]) for rows in (is_known & is_own, is_known & ~is_own))
    if kind == MIDDLING:
        return f"middling {name} ({_bulk(*own)})"
    if kind == SPREAD:
        return f"widely spread {name} ({_bulk(*own)}, against {_bulk(*rest)})"
    means = np.array([np.average(each, weights=masses) for each, masses in (own, rest)])
    if np.isin(values[is_known], (0, 1)).all():
        return f"{name} in {percent(means[0])} (against {percent(means[1])})"
    medians = np.array([quantiles(*own, 0.5), quantiles(*rest, 0.5)])
    # Counts and grades can differ plainly and still have the same median.
    is_shown = medians[0] > medians[1] if kind == HIGH else medians[0] < medians[1]
    first, second = _plain(medians if is_shown else means)
    return f"{kind} {name} ({'' if is_shown else 'mean '}{first} against {second})"


def _bulk(values: Floats, weights: Floats) -> str:
    low, high = _plain(quantiles(values, weights, [0.1, 0.9]))
    return low if low == high else f"mostly {low} to {high}"


def _commoner(breakdown: Breakdown, cluster: int) -> str:
    values = breakdown.over_represented(cluster)[:2]
    own, rest = (percent(shares[cluster, values].sum()) for shares in (breakdown.shares, breakdown.elsewhere))
    which = " or ".join(f"“{clipped(breakdown.values[value])}”" for value in values)
    return f"{clipped(breakdown.name)} is {which} in {own} (against {rest})"


def _plain(values: Floats) -> list[str]:
    """Without the zeros that would claim more digits than the table has."""
    return [
        text.rstrip("0").rstrip(".") if "." in text and "e" not in text else text for text in distinguishable(values)
    ]


def distinguishable(values: Floats) -> list[str]:
    """With more digits where values such as 1000.2 and 1000.4 would read alike."""
    known = values[np.isfinite(values)]
    extra = np.log10(np.abs(known).max() / np.ptp(known)) if len(known) and np.ptp(known) else 0
    return [number(value, 3 + int(np.clip(extra, 0, 9))) for value in values]


def reason_of(found: Clustering) -> str:
    """Why the method chose this answer, without the page's advice on what to click."""
    return getattr(found.result, "reason", found.reason)

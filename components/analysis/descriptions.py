"""A sentence for each cluster, from the columns that set it apart most, in the table's own units."""

from dataclasses import dataclass

import numpy as np

from meanshift_lab.components.analysis.categories import BLANK, Breakdown, breakdowns
from meanshift_lab.components.analysis.traits import HIGH, MIDDLING, MOST_TRAITS, SPREAD, Trait, contrasts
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

MOST_VALUES = 2
"""Of one column of categories."""
Weighted = tuple[Floats, Floats]


@dataclass(frozen=True)
class Description:
    sentence: str
    """The cluster's size, and the clustered columns that set it apart."""
    also: str
    """What else it stands out in, among the columns that were not clustered. It may be empty."""


@cached_on(*RUN)
def descriptions(request: Request) -> list[Description]:
    """Of the largest clusters."""
    n_clusters = len(contrasts(request.during(0, 0.4)).strengths)
    by_category, described = breakdowns(request.during(0.4, 0.6)), []
    for cluster in range(n_clusters):
        request.progress(0.6 + 0.4 * cluster / n_clusters)
        described.append(Description(_sentence(request, cluster), _also(request, cluster, by_category)))
    return described


def _sentence(request: Request, cluster: int) -> str:
    run, found = clustering(request).run, contrasts(request)
    size = count(int((run.labels == cluster).sum()), "row")
    size += "" if run.weights is None else f" of weight {amount(run.sizes[cluster])}"
    if len(run.sizes) == 1:
        columns = [
            _column(request, cluster, position) for position in found.positions[found.is_clustered][:MOST_TRAITS]
        ]
        return f"{size}, all in one cluster: {', '.join(f'{name} {_bulk(*own)}' for name, own, _ in columns)}."
    traits = [_trait(request, cluster, trait) for trait in found.traits(cluster)]
    return f"{size}: {', '.join(traits) or 'no column sets them apart'}."


def _also(request: Request, cluster: int, by_category: list[Breakdown]) -> str:
    marked = [each for each in by_category if each.is_over[cluster].any()]
    marked.sort(key=lambda each: -np.subtract(*_shares(each, cluster)))
    parts = [_commoner(each, cluster) for each in marked[:MOST_TRAITS]]
    parts += [_trait(request, cluster, trait) for trait in contrasts(request).other_traits(cluster)]
    return f"Also: {'; '.join(parts)}." if parts else ""


def _column(request: Request, cluster: int, position: int) -> tuple[str, Weighted, Weighted]:
    """A column's name, its values in the cluster, and those in all the other rows."""
    source, weights = dataset(request), row_weights(request)
    values = source.numbers(position)
    is_known, is_own = np.isfinite(values) & (weights > 0), clustering(request).run.labels == cluster
    own, rest = ((values[rows], weights[rows]) for rows in (is_known & is_own, is_known & ~is_own))
    return clipped(column_name(source.frame, position)), own, rest


def _trait(request: Request, cluster: int, trait: Trait) -> str:
    """The cluster's median against that of all the other rows, or whatever else shows the difference."""
    (name, own, rest), kind = _column(request, cluster, trait.position), trait.kind
    if kind == MIDDLING:
        return f"middling {name} ({_bulk(*own)})"
    if kind == SPREAD:
        return f"widely spread {name} ({_bulk(*own)}, against {_bulk(*rest)})"
    means = np.array([np.average(each, weights=masses) for each, masses in (own, rest)])
    if all(np.isin(values, (0, 1)).all() for values, _ in (own, rest)):
        return f"{name} in {percent(means[0])} (against {percent(means[1])})"
    medians = np.array([quantiles(*own, 0.5), quantiles(*rest, 0.5)])
    # Counts and grades can differ plainly and still have the same median.
    is_shown = medians[0] > medians[1] if kind == HIGH else medians[0] < medians[1]
    first, second = distinguishable(medians if is_shown else means)
    return f"{kind} {name} ({'' if is_shown else 'mean '}{first} against {second})"


def _bulk(values: Floats, weights: Floats) -> str:
    low, high = distinguishable(quantiles(values, weights, [0.1, 0.9]))
    return low if low == high else f"mostly {low} to {high}"


def _shares(breakdown: Breakdown, cluster: int) -> tuple[float, float]:
    """Of the cluster's most over-represented values: in it, and elsewhere."""
    values = breakdown.over_represented(cluster)[:MOST_VALUES]
    return breakdown.shares[cluster, values].sum(), breakdown.elsewhere[cluster, values].sum()


def _commoner(breakdown: Breakdown, cluster: int) -> str:
    values = breakdown.over_represented(cluster)[:MOST_VALUES]
    own, rest = map(percent, _shares(breakdown, cluster))
    texts = (breakdown.values[value] for value in values)
    which = " or ".join("blank" if text == BLANK else f"“{clipped(text)}”" for text in texts)
    return f"{clipped(breakdown.name)} is {which} in {own} (against {rest})"


def distinguishable(values: Floats) -> list[str]:
    """With more digits where values such as 1000.2 and 1000.4 would read alike, and no zeros that the table lacks."""
    known = values[np.isfinite(values)]
    extra = np.log10(np.abs(known).max() / np.ptp(known)) if len(known) and np.ptp(known) else 0
    texts = (number(value, 3 + int(np.clip(extra, 0, 9))) for value in values)
    return [text.rstrip("0").rstrip(".") if "." in text and "e" not in text else text for text in texts]


def reason_of(found: Clustering) -> str:
    """Why the method chose this answer, without the page's advice on what to click."""
    return getattr(found.result, "reason", found.reason)

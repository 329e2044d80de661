"""The verdict on a cut, and its reason in a user's words."""

from typing import Literal

import numpy as np

from ..types import Ints
from .tree import ClusterTree, cut_tree
from .tuning import MOST

Verdict = Literal["separated", "overlapping", "single"]


def explain(tree: ClusterTree, cluster: Ints, agreement: float) -> tuple[Verdict, str]:
    """`cluster` is each node's, and `agreement` is the share of the scales that found as many valleys."""
    leaves = tree.order < 0
    chosen = cluster[leaves]
    by_valleys = cut_tree(tree, 1 + int(tree.is_valley.sum()), (), ())[1][leaves]
    suggested = cut_tree(tree, tree.suggested, (), ())[1][leaves]
    count = len(set(chosen))
    is_suggested = _holds_whole(chosen, suggested) and _holds_whole(suggested, chosen)
    own_choice = "" if is_suggested else f" Auto itself suggests {_other(tree.suggested, count)}."

    if count == 1:
        if not is_suggested:
            return "single", f"One cluster, as you chose.{own_choice}"
        if tree.most_clusters == 1:
            return "single", "One cluster: every row that counts is at the same place."
        return "single", "One cluster: no gap parts the rows, and no division of them stands out from chance."
    if _holds_whole(chosen, by_valleys):
        found = f"{count:,} separate clusters, with real dips in the density between them."
        if not is_suggested:
            return "separated", found + own_choice
        if agreement < 0.5:
            return "separated", f"{found} The number is tentative, as it depends on how closely one looks."
        is_close = np.nanmin(tree.strengths[tree.is_valley]) < 0.5 or agreement < MOST
        return "separated", f"{found} {'At least one dip is a close call.' if is_close else 'The evidence is clear.'}"

    n_apart = _count_apart(chosen, by_valleys)
    if n_apart == 1:
        found = f"{count:,} overlapping groups: a division of one connected cloud, with no gap between them."
    else:
        found = f"{count:,} groups, some of which overlap: they are a division of {n_apart:,} separate clusters."
    if is_suggested:
        sure = "The rows are more uneven than chance would make them, but other borders or numbers could serve as well."
        return "overlapping", f"{found} {sure}"
    if _holds_whole(chosen, suggested):
        return "overlapping", found + own_choice
    return (
        "overlapping",
        f"{found} Auto found no evidence for this division, and suggests {_other(tree.suggested, count)}.",
    )


def _holds_whole(coarse: Ints, fine: Ints) -> bool:
    """Whether each group of `fine` lies within one of `coarse`."""
    return len(set(zip(coarse, fine, strict=True))) == len(set(fine))


def _count_apart(chosen: Ints, by_valleys: Ints) -> int:
    """The number of clusters left when those that share a valley's cluster are merged."""
    merged = chosen.copy()
    for label in set(by_valleys):
        touched = merged[by_valleys == label]
        merged[np.isin(merged, touched)] = touched[0]
    return len(set(merged))


def _other(suggested: int, count: int) -> str:
    if suggested == 1:
        return "one cluster"
    return f"{'a different ' if suggested == count else ''}{suggested:,}"

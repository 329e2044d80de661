"""The verdict on a cut, and its reason in a user's words."""

from typing import Literal

import numpy as np

from ..types import Ints
from .tree import ClusterTree, cut_tree

Verdict = Literal["separated", "overlapping", "single"]


def explain(tree: ClusterTree, cluster: Ints, agreement: float) -> tuple[Verdict, str]:
    """`cluster` is each node's, and `agreement` is the share of the values of K that found as many valleys."""
    leaves = tree.order < 0
    chosen = cluster[leaves]
    by_valleys = cut_tree(tree, 1 + int(tree.is_valley.sum()), (), ())[1][leaves]
    suggested = cut_tree(tree, tree.suggested, (), ())[1][leaves]
    count = len(set(chosen))
    is_coarser = _holds_whole(chosen, suggested)
    is_suggested = is_coarser and count == tree.suggested
    advice = "one cluster" if tree.suggested == 1 else f"{'another ' * (count == tree.suggested)}{tree.suggested:,}"
    own_choice = f"This is your choice; Auto suggests {advice}."

    if tree.most_clusters == 1:
        return "single", "One cluster: every row that counts is at the same place."
    if count == 1:
        found = "One cluster: no gap parts the rows, and no division of them stands out from chance."
        return "single", found if is_suggested else f"One cluster. {own_choice}"
    if _holds_whole(chosen, by_valleys):
        found = f"{count:,} separate clusters, with dips in the density between them."
        return "separated", f"{found} {_sureness(tree, agreement) if is_suggested else own_choice}"

    if (n_apart := _count_apart(chosen, by_valleys)) == 1:
        found = f"{count:,} overlapping groups: a division of one connected cloud, with no clear gap."
    else:
        found = f"{count:,} groups, some overlapping: a division of {n_apart:,} separate clusters."
    if is_suggested:
        caveat = "The rows are more uneven than chance, but skew alone can do that, and other borders may do as well."
    elif is_coarser:
        caveat = own_choice
    else:
        caveat = f"Auto found no evidence for this division, and suggests {advice}."
    return "overlapping", f"{found} {caveat}"


def _sureness(tree: ClusterTree, agreement: float) -> str:
    if agreement < 0.5:
        return "The number is tentative, as it depends on how closely one looks."
    weakest = tree.strengths[tree.is_valley].min()
    has_twice_enough = weakest >= 2 * (1 - weakest)
    return "The evidence is clear." if has_twice_enough else "At least one dip is a close call."


def _holds_whole(coarse: Ints, fine: Ints) -> bool:
    """Whether each group of `fine` lies within one of `coarse`."""
    return len(set(zip(coarse, fine, strict=True))) == len(set(fine))


def _count_apart(chosen: Ints, by_valleys: Ints) -> int:
    """The number of clusters left when those with no valley between them are merged."""
    merged = chosen.copy()
    for label in set(by_valleys):
        touched = merged[by_valleys == label]
        merged[np.isin(merged, touched)] = touched[0]
    return len(set(merged))

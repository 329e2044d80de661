"""The tree of nested clusterings, its cuts, and the verdict on a cut."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from numbers import Integral
from typing import Literal, TypeVar

import numpy as np

from ..checks import as_whole
from ..types import Bools, Floats, Ints
from .tuning import CLEAR_STRENGTH

Verdict = Literal["separated", "overlapping", "single"]
_Item = TypeVar("_Item")


@dataclass(frozen=True)
class ClusterTree:
    """Auto's nested clusterings. Node 0 is all the rows, and the split of order i makes the nodes 2i + 1 and 2i + 2.

    The cut into g clusters makes the splits of order below g − 1. Every valley comes before every division.

    Attributes
    ----------
    children : ndarray of shape (nodes, 2)
        The larger half first. Both are −1 for a node that is not split.
    sizes : ndarray of shape (nodes,)
        Each node's total weight.
    is_valley : ndarray of bool
        Whether a valley in the density parts a node's halves. If not, they are a division of overlapping groups.
    strengths : ndarray of shape (nodes,)
        The evidence for a dip in the density between the halves, from 0 to 1: at least 0.5 for a valley, at most 0.5
        for a division, and NaN for a node that is not split.
    suggested : int
        The number of clusters that Auto chooses.

    Examples
    --------
    >>> tree = core.auto([0, 1, 2, 10, 11, 12, 13]).tree
    >>> tree.sizes[tree.children[0]].tolist(), bool(tree.is_valley[0]), tree.suggested
    ([4.0, 3.0], True, 2)
    """

    children: Ints
    sizes: Floats
    is_valley: Bools
    strengths: Floats
    suggested: int

    def __repr__(self) -> str:
        return f"ClusterTree({self.suggested} suggested, up to {self.most_clusters} clusters)"

    @property
    def most_clusters(self) -> int:
        """The largest number of clusters on offer."""
        return (len(self.sizes) + 1) // 2

    @property
    def order(self) -> Ints:
        """When each node is split, from 0; −1 if it never is."""
        return self.children[:, 0] // 2

    @property
    def parents(self) -> Ints:
        """The node that each is a half of; −1 for the root."""
        parents = np.full(len(self.sizes), -1)
        split = np.flatnonzero(self.order >= 0)
        parents[self.children[split]] = split[:, None]
        return parents

    def lineage(self, node: int) -> set[int]:
        """A node and those above it, which have lower numbers."""
        parents, nodes = self.parents, {node}
        while node:
            nodes.add(node := parents.item(node))
        return nodes


def cut_tree(
    tree: ClusterTree, n_clusters: int, splits: Iterable[int], joins: Iterable[Iterable[int]]
) -> tuple[Ints, Ints]:
    """For each node its part and its cluster, or −1 for a node that is split.

    A part is a node that is not split while its parent is. A cluster is one part or several joined, and is named by
    the largest.
    """
    parents, order = tree.parents, tree.order
    is_split = (order >= 0) & (order < as_whole("n_clusters", n_clusters, 1, tree.most_clusters) - 1)
    for node in _nodes(tree, "splits", splits):
        if order[node] < 0:
            raise ValueError(f"Node {node} cannot be split: the tree goes no further there.")
        is_split[list(tree.lineage(node))] = True
    part = np.where(is_split, -1, np.arange(len(order)))
    for node in range(1, len(order)):
        if not is_split[parents[node]]:
            part[node] = part[parents[node]]
    cluster = part.copy()
    for join in _listed("joins", joins):
        pair = _nodes(tree, "each join", join)
        if len(pair) != 2 or pair[0] == pair[1]:
            raise ValueError(f"Each join must be two different nodes, not {join!r}.")
        inside = [node for node in np.flatnonzero(part >= 0).tolist() if set(pair) & tree.lineage(node)]
        names = np.unique(cluster[inside])
        cluster[np.isin(cluster, names)] = names[tree.sizes[names].argmax()]
    return part, cluster


def _nodes(tree: ClusterTree, name: str, values: Iterable[int]) -> list[int]:
    nodes = _listed(name, values)
    for node in nodes:
        if not isinstance(node, Integral) or not 0 <= node < len(tree.sizes):
            raise ValueError(f"The tree has the nodes 0 to {len(tree.sizes) - 1}, so {name} cannot hold {node!r}.")
    return [int(node) for node in nodes]


def _listed(name: str, values: Iterable[_Item]) -> list[_Item]:
    try:
        return list(values)
    except TypeError:
        raise ValueError(f"Give {name} as a sequence, not as {values!r}.") from None


def explain(tree: ClusterTree, cluster: Ints, agreement: float) -> tuple[Verdict, str]:
    """The verdict on a cut, and its reason in a user's words.

    `cluster` is each node's, and `agreement` is the share of the values of K that found as many valleys.
    """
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
        found = f"{count:,} separate clusters, with {'a dip' if count == 2 else 'dips'} in the density between them."
        return "separated", f"{found} {_sureness(tree, agreement) if is_suggested else own_choice}"

    if (n_apart := _count_apart(chosen, by_valleys)) == 1:
        found = f"{count:,} overlapping groups: a division of one connected cloud, with no clear gap."
    else:
        found = f"{count:,} groups, some overlapping: a division of {n_apart:,} separate clusters."
    # A division that is made has no cluster of its own, and its strength is 0.5 if it is all but a valley.
    is_dip = (cluster < 0) & ~tree.is_valley & (tree.strengths == 0.5)
    if is_suggested and is_dip.any():
        caveat = "The density dips in places, but too little to be sure, and other borders may do as well."
    elif is_suggested:
        caveat = "The rows are more uneven than chance, but skew alone can do that, and other borders may do as well."
    elif is_coarser or is_dip[tree.order >= tree.suggested - 1].any():
        caveat = own_choice
    else:
        caveat = f"Auto found no evidence for this division, and suggests {advice}."
    return "overlapping", f"{found} {caveat}"


def _sureness(tree: ClusterTree, agreement: float) -> str:
    if agreement < 0.5:
        return "The number is tentative, as it depends on how closely one looks."
    strengths = tree.strengths[tree.is_valley]
    if strengths.min() >= CLEAR_STRENGTH:
        return "The evidence is clear."
    return f"{'The' if len(strengths) == 1 else 'At least one'} dip is a close call."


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

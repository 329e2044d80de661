"""The tree of nested clusterings, and its cuts."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from numbers import Integral
from typing import TypeVar

import numpy as np

from ..checks import as_whole
from ..types import Bools, Floats, Ints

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

"""Auto's entry point and its result."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import ArrayLike

from ..checks import MOST_ROWS, as_points, as_weights, as_whole, column_names
from ..numerics import compact, members, nearest, squared_lengths, totals
from ..progress import Progress, ignore_progress, part_of
from ..run import Run, StepState, assemble, gather
from ..types import Bools, Floats, Ints
from .graph import Graph, Slopes, neighbour_graph
from .growth import Sample, grow
from .prepare import Draws, draw, varying_columns
from .small_clusters import add_small_clusters
from .tree import ClusterTree, Verdict, cut_tree, explain
from .tuning import FIRST_SIZE, RESOLUTION, SAMPLE_SIZE
from .valleys import ladder, vote


@dataclass(frozen=True, repr=False)
class Auto:
    """What `auto` found: one cut of its tree.

    Attributes
    ----------
    labels : ndarray of shape (n,)
        Each row's cluster, numbered from 0 by falling size.
    modes : ndarray of shape (g, d)
        Each cluster's densest row.
    outliers : ndarray of bool
        Which rows are far from every cluster. They have the nearest one's label, and are the same for every cut.
    verdict : str
        "separated" if valleys in the density part all the clusters, "overlapping" if some are only the best division
        of a connected cloud, and "single" for one cluster.
    reason : str
        What was found and how sure it is, in a sentence or two.
    run : Run
        Its steps are hops within each cluster, then one step that carries every peak to its cluster's mode.
    k : int
        The number of neighbours that the points climbed with.
    tree : ClusterTree
        All the clusterings on offer.
    nodes : ndarray of shape (g,)
        Each cluster's node in the tree; after a join, that of its largest part.
    parts : tuple of tuple of int
        Each cluster's nodes, of which there are several only after a join.

    Examples
    --------
    >>> points = data.load_sample("blobs").frame[["x", "y"]]
    >>> best = core.auto(points)
    >>> best.modes.shape, best.verdict
    ((4, 2), 'separated')
    """

    run: Run
    verdict: Verdict
    reason: str
    nodes: Ints
    parts: tuple[tuple[int, ...], ...]
    _grown: _Grown = field(compare=False)

    def __repr__(self) -> str:
        return f"Auto({len(self.labels)} rows, {len(self.modes)} clusters, {self.verdict})"

    @property
    def labels(self) -> Ints:
        return self.run.labels

    @property
    def modes(self) -> Floats:
        return self.run.modes

    @property
    def outliers(self) -> Bools:
        return self._grown.outliers

    @property
    def k(self) -> int:
        return self._grown.slopes.neighbours.shape[1]

    @property
    def tree(self) -> ClusterTree:
        return self._grown.tree

    @property
    def nbytes(self) -> int:
        slopes = self._grown.slopes
        return self.run.nbytes + sum(a.nbytes for a in (self.outliers, slopes.guide, slopes.neighbours, slopes.misses))

    def predict(self, points: ArrayLike, *, progress: Progress = ignore_progress) -> Ints:
        """The cluster of each new row, as `Run.predict` gives it."""
        return self.run.predict(points, progress=progress)

    def cut(
        self, n_clusters: int | None = None, *, splits: Iterable[int] = (), joins: Iterable[Iterable[int]] = ()
    ) -> Auto:
        """Another cut of the same tree, which is quick. It owes nothing to this one.

        Parameters
        ----------
        n_clusters, splits, joins : optional
            As for `auto`, but with at most `tree.most_clusters` clusters.

        Returns
        -------
        Auto
            What `auto` gives for the same data and these options.

        Examples
        --------
        >>> best = core.auto(data.load_sample("blobs").frame[["x", "y"]])
        >>> len(best.cut(2).modes), len(best.cut(splits=[best.nodes[0]]).modes)
        (2, 5)
        """
        return self._grown.cut(n_clusters, splits, joins)


def auto(
    points: ArrayLike,
    *,
    weights: ArrayLike | None = None,
    n_clusters: int | None = None,
    splits: Iterable[int] = (),
    joins: Iterable[Iterable[int]] = (),
    progress: Progress = ignore_progress,
) -> Auto:
    """Find clusters with no parameter: those that valleys in the density part, groups that overlap, or only one.

    Put the columns on one scale first.

    Parameters
    ----------
    points : array_like of shape (n, d)
        One row a point. A flat sequence is one column.
    weights : array_like of shape (n,), optional
        How many observations each row stands for.
    n_clusters : int, optional
        Where to cut the tree. By default Auto chooses.
    splits : sequence of int, optional
        Nodes of the tree to split after that cut, each with any node above it that is still whole.
    joins : sequence of pairs of int, optional
        Applied last. Any two nodes, neighbours or not: the clusters that hold their rows become one.
    progress : callable, optional
        Called with the fraction done. Raise from it to stop.

    Returns
    -------
    Auto
        The clusters, how sure they are, their run and the tree.

    Examples
    --------
    >>> points = data.load_sample("blobs").frame[["x", "y"]]
    >>> len(core.auto(points).modes), len(core.auto(points, n_clusters=3).modes)
    (4, 3)
    """
    columns, points = column_names(points), as_points(points)
    masses = as_weights(weights, len(points))
    at_least = 1 if n_clusters is None else as_whole("n_clusters", n_clusters, 1, MOST_ROWS)
    progress(0)
    grown = _grow(points, None if weights is None else masses, gather(points, masses), at_least, progress)
    result = replace(grown, columns=columns).cut(n_clusters, splits, joins)
    progress(1)
    return result


@dataclass(frozen=True)
class _Grown:
    """All that the cuts of one tree share."""

    points: Floats
    weights: Floats | None
    tree: ClusterTree
    leaf: Ints
    """The deepest node of each point of the sample."""
    slopes: Slopes
    outliers: Bools
    agreement: float = 1.0
    approximation: str | None = None
    columns: tuple[str, ...] | None = None

    def cut(self, n_clusters: int | None, splits: Iterable[int], joins: Iterable[Iterable[int]]) -> Auto:
        tree = self.tree
        part, cluster = cut_tree(tree, tree.suggested if n_clusters is None else n_clusters, splits, joins)
        steps = self.slopes.steps(compact(cluster[self.leaf]))
        run = assemble(self.points, self.weights, steps, approximation=self.approximation)
        nodes = cluster[self.leaf[self.slopes.guide[self.slopes.start.parent[members(run.labels)]]]]
        parts = tuple(tuple(np.unique(part[cluster == node]).tolist()) for node in nodes)
        verdict, reason = explain(tree, cluster, self.agreement)
        return Auto(replace(run, columns=self.columns), verdict, reason, nodes, parts, self)


def _grow(points: Floats, weights: Floats | None, start: StepState, at_least: int, progress: Progress) -> _Grown:
    present = np.flatnonzero(start.masses)
    if not varying_columns(start.places[present]).any():
        return _one_place(points, weights, start, present[:1])
    draws = draw(start.places, start.masses, part_of(progress, 0, 0.05))
    taking_part = np.arange(min(len(draws.points), SAMPLE_SIZE))
    n_neighbours = max(ladder(len(taking_part))[-1], FIRST_SIZE)
    graph = neighbour_graph(draws.points[taking_part], n_neighbours, part_of(progress, 0.05, 0.15))
    valleys = vote(graph, part_of(progress, 0.15, 0.45))
    labels, guide = valleys.labels, _guides(draws, taking_part, part_of(progress, 0.45, 0.55))
    is_sampled = len(draws.points) > len(taking_part)
    if is_sampled:
        told = part_of(progress, 0.55, 0.65)
        taking_part, labels = add_small_clusters(draws.points, guide[draws.source], graph, labels, told)
    if len(taking_part) > len(graph.points):
        graph = neighbour_graph(draws.points[taking_part], n_neighbours, part_of(progress, 0.65, 0.65))
        guide = _guides(draws, taking_part, part_of(progress, 0.65, 0.7))

    source = draws.source[taking_part]
    labels = compact(labels[guide[source]])
    is_outlier = _outliers(graph, labels, guide, squared_lengths(draws.rows - draws.rows[source[guide]]))
    masses = totals(guide, start.masses, len(source))
    sample = Sample(graph, draws.rows[source], guide[source], masses, is_outlier[source])
    tree, leaf = grow(sample, labels, at_least, part_of(progress, 0.7, 1))

    approximation = None
    if is_sampled or len(np.unique(source)) < len(present):
        kind = "sample" if is_sampled else "weighted sample"
        approximation = f"Auto worked on a {kind} of {len(source):,} points, which the rest follow."
    slopes = Slopes.of(graph, valleys.k, start, guide, source)
    return _Grown(points, weights, tree, leaf, slopes, is_outlier[start.parent], valleys.agreement, approximation)


def _one_place(points: Floats, weights: Floats | None, start: StepState, place: Ints) -> _Grown:
    """The tree of rows that are all equal, but for those with no weight."""
    tree = ClusterTree(np.full((1, 2), -1), start.masses.sum(keepdims=True), np.zeros(1, bool), np.full(1, np.nan), 1)
    first = np.zeros(1, dtype=np.intp)
    slopes = Slopes(start, first.repeat(len(start.places)), place, first[None], np.full((1, 1), np.inf), np.ones(1))
    return _Grown(points, weights, tree, first, slopes, np.zeros(len(points), dtype=bool))


def _guides(draws: Draws, taking_part: Ints, progress: Progress) -> Ints:
    """The point that each distinct row follows: the most central of its own draws, or else the nearest row's."""
    source = draws.source[taking_part]
    central_first = np.argsort(squared_lengths(draws.points[taking_part] - draws.rows[source]))
    drawn, first = np.unique(source[central_first], return_index=True)
    closest = nearest(draws.rows, draws.rows[drawn], progress=progress)
    closest[drawn] = np.arange(len(drawn))
    return central_first[first][closest]


def _outliers(graph: Graph, labels: Ints, guide: Ints, squared_to_guide: Floats) -> Bools:
    """Which rows are farther from their few nearest points than twice their cluster's radius and spacing."""
    limits = np.empty(labels.max() + 1)
    for label in range(len(limits)):
        own = graph.points[labels == label]
        radius = np.median(np.linalg.norm(own - np.median(own, axis=0), axis=1))
        limits[label] = 2 * (radius + np.sqrt(np.median(graph.spacing[labels == label])))
    return np.sqrt(np.maximum(graph.spacing[guide], squared_to_guide)) > limits[labels[guide]] + np.sqrt(RESOLUTION)

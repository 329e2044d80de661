"""Auto: points climb at many scales, valleys decide which basins are joined, and the scales vote."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import combinations

import numpy as np
from numpy.typing import ArrayLike

from ..checks import as_points, as_weights
from ..numerics import nearest, totals
from ..progress import Progress, ignore_progress, part_of
from ..run import Run, StepState, Window, assemble, gather
from ..scores import adjusted_rand
from ..types import Ints
from .join_basins import Basins, find_basins
from .knn_graph import neighbour_graph
from .prepare import draw
from .small_clusters import add_small_clusters

SAMPLE_SIZE = 6000
_LADDER = (1, 2, 3, 4, 6, 8, 11, 16, 23, 32, 45, 64, 90, 128)


@dataclass(frozen=True)
class Auto:
    """What `auto` found.

    Attributes
    ----------
    labels : ndarray of shape (n,)
        Each row's cluster.
    run : Run
        Its steps are the hops, then one step that carries each basin's peak to its cluster's.
    k : int
        The number of neighbours that the points climbed with.
    reason : str
        Why this answer was chosen, in one sentence.

    Examples
    --------
    >>> points = data.load_sample("blobs").frame[["x", "y"]]
    >>> core.auto(points).run.modes.shape
    (4, 2)
    """

    run: Run
    k: int
    reason: str

    @property
    def labels(self) -> Ints:
        return self.run.labels


def auto(points: ArrayLike, *, weights: ArrayLike | None = None, progress: Progress = ignore_progress) -> Auto:
    """Find the clusters that real valleys in the density set apart, which may be only one.

    It is a bad choice for groups that overlap so much that no valley parts them. Put the columns on one scale first.

    Parameters
    ----------
    points : array_like of shape (n, d)
        One row a point. A flat sequence is one column.
    weights : array_like of shape (n,), optional
        How many observations each row stands for.
    progress : callable, optional
        Called with the fraction done. Raise from it to stop.

    Returns
    -------
    Auto
        The clusters, their run and the reason for them.

    Examples
    --------
    >>> points = data.load_sample("blobs").frame[["x", "y"]]
    >>> len(set(core.auto(points).labels))
    4
    """
    points = as_points(points)
    masses = as_weights(weights, len(points))
    given_weights = None if weights is None else masses
    progress(0)
    start = gather(points, masses)
    if np.count_nonzero(start.masses) == 1:
        only = np.zeros(1, dtype=np.intp)
        steps = _steps(start, np.flatnonzero(start.masses), only.repeat(len(start.places)), Basins(1, only, only))
        reason = "One cluster: every row that counts is at the same place."
        return Auto(assemble(points, given_weights, steps), 1, reason)

    draws = draw(start.places, start.masses, part_of(progress, 0, 0.05))
    graph = neighbour_graph(draws.points[:SAMPLE_SIZE], _LADDER[-1], part_of(progress, 0.05, 0.2))
    ladder = _ladder(len(graph.points))
    shares = np.linspace(0.2, 0.7, len(ladder) + 1).tolist()
    rungs = [find_basins(graph, k, part_of(progress, *shares[i : i + 2])) for i, k in enumerate(ladder)]
    chosen = _vote(rungs)

    taking_part, basins = np.arange(len(graph.points)), chosen
    guide = nearest(draws.rows, graph.points, progress=part_of(progress, 0.7, 0.9))
    is_sampled = len(draws.points) > SAMPLE_SIZE
    if is_sampled:
        taking_part, basins, guide = add_small_clusters(draws, graph, chosen, guide, part_of(progress, 0.9, 1))

    source = draws.source[taking_part]
    approximation = None
    if is_sampled or len(np.unique(source)) < np.count_nonzero(start.masses):
        search = ", and searched the most remote of the rest for small clusters" if is_sampled else ", by weight"
        approximation = (
            f"Auto worked on a seeded sample of {len(source):,} points{search}; every row follows the nearest of them."
        )
    steps = _steps(start, source, guide, basins)
    run = assemble(points, given_weights, steps, approximation=approximation)
    progress(1)
    return Auto(run, chosen.k, _reason(run, len(steps[-2].places), chosen, rungs))


def _ladder(n_points: int) -> list[int]:
    """The values of K to try: at most ten, up to a third of the points, and under 4 only when there are few others."""
    fitting = [k for k in _LADDER if k <= max(1, n_points / 3)]
    return [k for k in fitting[-10:] if k >= 4 or k in fitting[-4:]]


def _vote(rungs: list[Basins]) -> Basins:
    """One cluster unless several values of K find more; then the most typical of their answers.

    The coarsest answers have no vote, since a K larger than a cluster cannot see it.
    """
    splits = [rung for rung in rungs if rung.n_clusters > 1]
    if len(splits) < min(3, len(rungs) // 2 + 1):
        return next(rung for rung in reversed(rungs) if rung.n_clusters == 1)
    fewest = np.quantile([rung.n_clusters for rung in splits], 0.3, method="lower")
    finer = [rung for rung in reversed(splits) if rung.n_clusters >= fewest]
    support = np.zeros(len(finer))
    for a, b in combinations(range(len(finer)), 2):
        support[[a, b]] += adjusted_rand(finer[a].summit, finer[b].summit)
    return finer[int(support.round(9).argmax())]


def _steps(start: StepState, source: Ints, guide: Ints, basins: Basins) -> list[StepState]:
    """Each row hops as its `guide` among the draws does, landing on the row that a draw came from."""
    states, at = [start], guide
    while len(states) == 1 or (basins.hop[at] != at).any():
        at, parent = np.unique(basins.hop[at], return_inverse=True)
        masses = totals(parent, states[-1].masses)
        states.append(StepState(start.places[source[at]], masses, parent, Window(k=basins.k, statistic="hop")))
    summits = start.places[source[basins.summit[at]]]
    return [*states, gather(summits, states[-1].masses, Window(k=basins.k, statistic="join"))]


def _reason(run: Run, n_peaks: int, chosen: Basins, rungs: list[Basins]) -> str:
    n_clusters = len(run.modes)
    alike = sum(rung.n_clusters == chosen.n_clusters for rung in rungs)
    votes = f"{alike} of the {len(rungs)} values of K" if alike < len(rungs) else f"all {alike} values of K"
    votes = "the only K" if len(rungs) == 1 else votes
    climb = f"the points climbed to {n_peaks:,} {'peak' if n_peaks == 1 else 'peaks'}"
    if n_clusters == 1:
        if chosen.n_clusters > 1:
            return "One cluster: no evidence of more, as the only dips in the density lie between tied rows."
        return f"One cluster: no evidence of more, as {votes} tried found no real valley in the density."
    if n_peaks > n_clusters:
        outcome = "and those with no real valley between them were joined"
    else:
        outcome = "with real valleys between them"
    found = f"{chosen.n_clusters:,} clusters"
    if n_clusters > chosen.n_clusters:
        found += f" in the sample, and a search of the other rows found {n_clusters - chosen.n_clusters:,} more"
    doubt = ", so the number is tentative" if 2 * alike < len(rungs) else ""
    return f"With K = {chosen.k} {climb}, {outcome}; {votes} tried found {found}{doubt}."

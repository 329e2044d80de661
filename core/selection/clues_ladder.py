"""CLUES (Wang, Qiu and Zamar 2007): shrink with ever more neighbours, and keep the partition that scores best."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from ..checks import EXACT_ROWS, as_points, as_weights, column_names
from ..engine import shrink
from ..numerics import adjusted_rand_of_codes, count_observations, nearest
from ..progress import Progress, ignore_progress, part_of
from ..run import POOLED_POINTS, Run, StepState, Stop, assemble, describe_pooling, extend, gather
from ..types import Floats, Ints
from .reduced_data import WHOLE_ROWS, ReducedData, reduced

INDICES = ("silhouette", "ch")
_ALPHA = 0.05
_STEPS_A_RUNG = 20
_TOLERANCE = 1e-4  # Of the root mean square column deviation.
_TIE = 1e-10  # Scores this close, relatively, differ only by rounding.


@dataclass(frozen=True)
class Rung:
    k: int
    clusters: int
    silhouette: float
    ch: float
    pass_number: int
    """1 for the coarse pass, 2 for the fine one."""
    won: bool


@dataclass(frozen=True, repr=False)
class Clues:
    """What `clues` found.

    Attributes
    ----------
    labels : ndarray of shape (n,)
        Each row's cluster.
    modes : ndarray of shape (g, d)
        Where each cluster's paths end.
    k : int
        The number of neighbours at the chosen rung.
    score : float
        Its Silhouette or CH.
    run : Run
        The steps of every rung that led to this one. No single K need give the same clusters.
    rungs : tuple of Rung
        Every rung, in the order in which they were tried.

    Examples
    --------
    >>> points = data.load_sample("blobs").frame[["x", "y"]]
    >>> best = core.clues(points)
    >>> best.k in [rung.k for rung in best.rungs]
    True
    """

    labels: Ints
    k: int
    score: float
    run: Run
    rungs: tuple[Rung, ...]

    def __repr__(self) -> str:
        return f"Clues({len(self.labels)} rows, {len(self.modes)} clusters, K = {self.k}, score {self.score:.3g})"

    @property
    def modes(self) -> Floats:
        return self.run.modes

    def predict(self, points: ArrayLike, *, progress: Progress = ignore_progress) -> Ints:
        """The cluster of each new row, as `Run.predict` gives it."""
        return self.run.predict(points, progress=progress)


@dataclass(frozen=True, eq=False)
class _Shrunk:
    """The points after a rung, with every step that led there."""

    k: int
    states: tuple[StepState, ...]
    labels: Ints
    has_settled: bool = True

    @property
    def clusters(self) -> int:
        return len(self.states[-1].places)


def clues(
    points: ArrayLike,
    *,
    index: str = "silhouette",
    weights: ArrayLike | None = None,
    rung: int | None = None,
    progress: Progress = ignore_progress,
) -> Clues:
    """Shrink the points with ever more neighbours, and keep the partition that scores best (CLUES).

    Both indices prefer round clusters, and neither can vote for a single one. Above 10,000 rows the ladder is climbed
    on pooled points, and `run.approximation` says how well that agrees with a coarser pooling.

    Parameters
    ----------
    points : array_like of shape (n, d)
        One row a point. A flat sequence is one column.
    index : {"silhouette", "ch"}
        The score that chooses.
    weights : array_like of shape (n,), optional
        How many observations each row stands for.
    rung : int, optional
        Take this position in `Clues.rungs` in place of the best.
    progress : callable, optional
        Called with the fraction done. Raise from it to stop.

    Returns
    -------
    Clues
        The chosen rung, and all that were tried.

    Examples
    --------
    >>> points = data.load_sample("blobs").frame[["x", "y"]]
    >>> len(set(core.clues(points).labels))
    4
    """
    if index not in INDICES:
        raise ValueError(f'The index must be "silhouette" or "ch", not {index!r}.')
    data = as_points(points)
    masses = as_weights(weights, len(data))
    if count_observations(masses) < 3:
        raise ValueError("CLUES needs at least 3 rows. Add rows, or choose a bandwidth instead.")
    counts = masses * (count_observations(masses) / masses.sum())

    def climbed(size: int, watch: Progress) -> _Ladder:
        ladder = _Ladder(reduced(data, counts, WHOLE_ROWS, size, part_of(watch, 0, 0.3)), index)
        ladder.climb(part_of(watch, 0.3, 1))
        return ladder

    ladder = climbed(POOLED_POINTS, part_of(progress, 0, 0.7))
    if rung is not None and not 0 <= rung < len(ladder.rungs):
        raise ValueError(f"This ladder has the rungs 0 to {len(ladder.rungs) - 1}, so there is no rung {rung}.")
    chosen = ladder.best if rung is None else ladder.rungs[rung]
    given = None if weights is None else masses
    stop: Stop = "converged" if chosen.has_settled else "limit"
    pool = ladder.data.pool
    if len(pool.points) == len(data):
        run = assemble(data, given, chosen.states, stop=stop)
    else:
        guide = np.empty(len(data), dtype=np.intp)
        guide[masses > 0] = pool.cell_of
        if not masses.all():
            guide[masses == 0] = nearest(data[masses == 0], pool.points)
        run = extend(assemble(pool.points, pool.masses, chosen.states, stop=stop), data, given, guide)
    if ladder.data.is_pooled:
        coarser = climbed(POOLED_POINTS // 2, part_of(progress, 0.7, 1))
        check = coarser.best if rung is None else min(coarser.rungs, key=lambda other: abs(other.k - chosen.k))
        ours, theirs = chosen.labels[pool.cell_of], check.labels[coarser.data.pool.cell_of]
        agreement = adjusted_rand_of_codes(ours, theirs, ladder.data.row_weights)
        run = replace(run, approximation=describe_pooling(len(data), agreement))
    return Clues(
        run.labels, chosen.k, ladder.score(chosen), replace(run, columns=column_names(points)), ladder.report()
    )


class _Ladder:
    def __init__(self, data: ReducedData, index: str) -> None:
        self.data, self._index = data, index
        points, masses = data.pool.points, data.pool.masses
        self._n = _round(masses.sum())
        offsets = points - np.average(points, axis=0, weights=masses)
        self._tolerance = _TOLERANCE * float(np.sqrt(np.average(offsets**2, axis=0, weights=masses).mean()))
        self._scores: dict[_Shrunk, dict[str, float]] = {}
        self.rungs: list[_Shrunk] = []

    def climb(self, progress: Progress) -> None:
        state = gather(self.data.pool.points, self.data.pool.masses)
        ground = _Shrunk(0, (state,), state.parent)
        start = _round(_ALPHA * self._n)
        coarse = self._shrink(ground, range(max(start, 1), self._n - 1, max(start, 5)), part_of(progress, 0, 0.7))
        self._score(coarse)
        self._n_coarse = len(coarse)
        # With no score defined, the first rung left every point alone or the last made one cluster of them.
        self.best = coarse[-1]
        leaders: list[_Shrunk] = []
        for rung in coarse:
            if not np.isnan(self.score(rung)):
                if not leaders or self._beats(rung, self.best):
                    self.best = rung
                if not self._beats(self.best, rung):
                    leaders.append(rung)
        if not leaders:
            return
        g, increment = self.best.clusters, max(1, _round(_ALPHA * self._n / 10))
        first, last = np.flatnonzero([rung.clusters == g for rung in coarse])[[0, -1]]
        fine = []
        if first > 0 and coarse[first - 1].clusters > g + 1:
            source = [ground, *leaders][leaders.index(self.best)]
            ks = range(coarse[first - 1].k, coarse[first].k, increment)
            fine += self._shrink(source, ks, part_of(progress, 0.7, 0.9))
        if last + 1 < len(coarse) and coarse[last + 1].clusters < g - 1:
            ks = range(coarse[last].k, coarse[last + 1].k, increment)
            fine += self._shrink(leaders[-1], ks, part_of(progress, 0.9, 1))
        self._score(fine)
        for rung in fine:
            if self._beats(rung, self.best):
                self.best = rung

    def score(self, rung: _Shrunk) -> float:
        return self._scores[rung][self._index]

    def report(self) -> tuple[Rung, ...]:
        return tuple(
            Rung(
                rung.k,
                rung.clusters,
                **self._scores[rung],
                pass_number=1 + (i >= self._n_coarse),
                won=rung is self.best,
            )
            for i, rung in enumerate(self.rungs)
        )

    def _beats(self, rung: _Shrunk, other: _Shrunk) -> bool:
        return self.score(rung) > self.score(other) + _TIE * abs(self.score(other))

    def _shrink(self, source: _Shrunk, ks: Iterable[int], progress: Progress) -> list[_Shrunk]:
        """Each rung starts where the one before left the points."""
        rungs = []
        for i, k in enumerate(ks):
            # Later rungs have far fewer places to move.
            watch = part_of(progress, 1 - 2.0**-i, 1 - 2.0 ** -(i + 1))
            steps = shrink(source.states[-1], k=k, tolerance=self._tolerance, limit=_STEPS_A_RUNG, progress=watch)
            states, labels = (*source.states, *steps), source.labels
            for step in steps:
                labels = step.parent[labels]
            move = np.abs(states[-1].places[states[-1].parent] - states[-2].places).max()
            source = _Shrunk(k, states, labels, bool(move <= self._tolerance))
            rungs.append(source)
            if source.clusters <= 2:
                break
        self.rungs += rungs
        return rungs

    def _score(self, rungs: list[_Shrunk]) -> None:
        distinct = {rung.labels.tobytes(): rung.labels for rung in rungs}
        n_scored = EXACT_ROWS if self.data.is_pooled else WHOLE_ROWS
        by_silhouette, by_ch = self.data.scores(list(distinct.values()), n_scored)
        scores = {
            key: {"silhouette": float(silhouette), "ch": float(ch)}
            for key, silhouette, ch in zip(distinct, by_silhouette, by_ch, strict=True)
        }
        self._scores.update({rung: scores[rung.labels.tobytes()] for rung in rungs})


def _round(value: float) -> int:
    """Half up, as the authors round, and not misled by a product such as 0.05 x 70 falling just short of a half."""
    return int(value + 0.5 + 1e-9)
